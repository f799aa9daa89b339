//! The phrases of a list, and everything that may stand around them.
//!
//! ```text
//! list = title* [label] ([step number] phrase | separator | board | comment)* closing remark*
//! ```
//!
//! Prose between two moves is always an error.

use super::numbering::{ListPosition, Numbering};
use super::phrase::{Kind, Phrase, expected};
use super::prose::{Prose, foreign_letters, is_list_noun};
use super::token::MoveToken::*;
use super::token::{SyntaxError, Tokens};
use super::words::{Word as W, after_runs};
use crate::notation::source::quote;
use crate::puzzle::{Content, Puzzle};

/// Skipped parts of one kind.
#[derive(Clone, Copy, Default)]
pub(super) struct Skipped<'a> {
    pub first: &'a str,
    pub count: u64,
}

impl<'a> Skipped<'a> {
    fn add(&mut self, text: &'a str) {
        if self.count == 0 {
            self.first = text;
        }
        self.count += 1;
    }
}

/// What the parser has passed over so far.
#[derive(Default)]
pub(super) struct Surroundings<'a> {
    pub titles: Skipped<'a>,
    pub comments: Skipped<'a>,
    pub boards: Skipped<'a>,
    pub remarks: Skipped<'a>,
    /// The last title with a number that could be a tile.
    pub numeric_title: Option<Prose<'a>>,
    /// The last title that speaks of the blank.
    pub blank_title: Option<&'a str>,
    /// The last comment or closing remark that speaks of the blank.
    pub blank_remark: Option<&'a str>,
}

pub(super) struct Parser<'a> {
    pub kind: Option<Kind>,
    pub first_move: Option<&'a str>,
    pub move_count: u64,
    /// The lines that hold moves.
    pub line_count: u64,
    pub numbering: Numbering<'a>,
    pub surroundings: Surroundings<'a>,
    tokens: Tokens<'a>,
    puzzle: &'a Puzzle,
    largest_tile: u64,
    is_line_start: bool,
    line_has_move: bool,
    /// The list follows a label such as `Legal moves:`, so it must end with that line.
    is_labelled: bool,
    /// Whether the first two tiles were joined by an arrow or a dash.
    are_tiles_joined: Option<bool>,
    /// The first thing that shows that the text is not meant as an empty list.
    sign_of_moves: Option<Tokens<'a>>,
    gap: Gap<'a>,
}

/// What the parser has met since the last move.
#[derive(Default)]
struct Gap<'a> {
    has_step_number: bool,
    has_comma: bool,
    has_dash: bool,
    has_punctuation: bool,
    /// An arrow, which a move must follow.
    link: Option<&'a str>,
    /// A remark or an ellipsis, which no move may follow.
    ending: Option<&'a str>,
}

type Checked<'a, T = ()> = Result<T, SyntaxError<'a>>;

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, puzzle: &'a Puzzle) -> Self {
        let tiles = puzzle.start().cells().iter().filter_map(|cell| match cell {
            Content::Tile(tile) => Some(tile.get().into()),
            _ => None,
        });
        Self {
            kind: None,
            first_move: None,
            move_count: 0,
            line_count: 0,
            numbering: Numbering::default(),
            surroundings: Surroundings::default(),
            tokens: Tokens::new(text),
            puzzle,
            largest_tile: tiles.max().unwrap_or(0),
            is_line_start: true,
            line_has_move: false,
            is_labelled: false,
            are_tiles_joined: None,
            sign_of_moves: None,
            gap: Gap::default(),
        }
    }

    pub fn next_phrase(&mut self) -> Checked<'a, Option<Phrase<'a>>> {
        while self.tokens.token != End {
            let at = self.tokens;
            let position = ListPosition {
                is_line_start: self.is_line_start,
                is_list_start: self.kind.is_none(),
                follows_step_number: self.gap.has_step_number,
            };
            if self.numbering.take(&mut self.tokens, position) {
                if self.gap.has_step_number {
                    return Err(expected("a move", &at));
                }
                (self.gap.has_step_number, self.is_line_start) = (true, false);
            } else if let Some(phrase) =
                Phrase::take(&mut self.tokens, self.puzzle, self.gap.has_step_number)?
            {
                self.accept(&phrase)?;
                return Ok(Some(phrase));
            } else if !self.skip_board() && !self.skip_separator()? {
                self.skip_prose()?;
            }
        }
        if self.gap.has_step_number || self.gap.link.is_some() {
            return Err(expected("a move", &self.tokens));
        }
        match self.sign_of_moves {
            Some(sign) if self.kind.is_none() => Err(self.unexpected(&sign)),
            _ => Ok(None),
        }
    }

    /// Checks that `phrase` fits into the list so far.
    fn accept(&mut self, phrase: &Phrase<'a>) -> Checked<'a> {
        let error = |message: &str| Err(SyntaxError::new(phrase.text, message));
        let (gap, is_first) = (std::mem::take(&mut self.gap), self.kind.is_none());
        let kind = *self.kind.get_or_insert(phrase.kind);
        if let Some(ending) = gap.ending {
            return Err(SyntaxError::new(
                ending,
                format!("expected a move, found {}", quote(ending)),
            ));
        }
        // `Blank up, up, right` names the blank only once.
        if phrase.kind != kind && (kind, phrase.kind) != (Kind::BlankAndDirection, Kind::Direction)
        {
            let found = quote(phrase.text);
            return error(&format!("expected {}, like the first move, found {found}", kind.name()));
        }
        // The numbers of MOVE lines are free, so that solutions can be cut and joined.
        if kind != Kind::Cells
            && let Some(error) = self.numbering.error.take()
        {
            return Err(error);
        }
        if self.is_labelled && !is_first && !self.line_has_move {
            return error("this may or may not continue the list that has a label above");
        }
        if kind == Kind::Tile && !is_first {
            if self.numbering.is_numbered() && !gap.has_step_number && !self.line_has_move {
                return error("this line has no step number, so it may be a row of a board");
            }
            let is_joined = gap.link.is_some() || gap.has_dash;
            if *self.are_tiles_joined.get_or_insert(is_joined) != is_joined {
                return error("only some numbers are joined; write cells as `[1,0] -> [2,0]`");
            }
        }
        self.first_move.get_or_insert(phrase.text);
        self.move_count += phrase.move_count();
        self.line_count += u64::from(!self.line_has_move);
        (self.line_has_move, self.is_line_start) = (true, false);
        Ok(())
    }

    /// Skips a board in nested brackets, as `--states` prints it.
    fn skip_board(&mut self) -> bool {
        let (shape, mut ahead) = (self.puzzle.shape(), self.tokens);
        let (mut depth, mut cells, mut has_blank) = (0, 0, false);
        loop {
            match ahead.token {
                Open if depth < shape.axes() => depth += 1,
                Close if depth > 0 => depth -= 1,
                Comma | LineEnd if depth > 0 => {}
                Number(_) | Other if depth == shape.axes() => {
                    cells += 1;
                    has_blank |= ahead.token == Number(0);
                }
                _ => return false,
            }
            ahead.advance();
            if depth == 0 {
                break;
            }
        }
        let is_board = has_blank && cells == shape.cell_count();
        if is_board {
            // Several boards without moves between them are a solution in a form that is not read.
            if self.surroundings.boards.count > 0 {
                self.sign_of_moves.get_or_insert(self.tokens);
            }
            self.surroundings.boards.add(self.tokens.up_to(&ahead));
            self.tokens = ahead;
        }
        is_board
    }

    fn skip_separator(&mut self) -> Checked<'a, bool> {
        let (at, gap) = (self.tokens, &mut self.gap);
        match at.token {
            LineEnd => (self.is_line_start, self.line_has_move) = (true, false),
            Comment => self.skip_comment(),
            Open => gap.has_punctuation = true,
            Close => (self.is_line_start, gap.has_punctuation) = (false, true),
            // A bullet, or the `>` of a quotation.
            Dash | Link if self.is_line_start && !matches!(at.text(), "->" | "→") => {}
            // An arrow that joins nothing may be a move to the right.
            Link | Comma if gap.link.is_some() => return Err(expected("a move", &at)),
            Link if gap.has_comma && !self.is_line_start => return Err(expected("a move", &at)),
            Link => gap.link = Some(at.text()),
            Comma => (gap.has_comma, gap.has_punctuation) = (true, true),
            Dash => (gap.has_dash, gap.has_punctuation) = (true, true),
            Stop | Bar | Bullet => gap.has_punctuation = true,
            // The rule under the header of a Markdown table.
            Colon if self.is_line_start => {}
            Ellipsis => gap.ending = Some(at.text()),
            Word(W::Then) if self.leads_to_move() => {}
            _ => return Ok(false),
        }
        if !matches!(at.token, LineEnd | Comment | Open | Close | Comma) {
            self.sign_of_moves.get_or_insert(at);
        }
        self.tokens.advance();
        Ok(true)
    }

    fn skip_comment(&mut self) {
        let comment = self.tokens.text();
        self.surroundings.comments.add(comment);
        let mut words = Tokens::new(comment.trim_start_matches('#'));
        let prose = Prose::take(&mut words, 0, self.largest_tile);
        if prose.names_blank {
            self.surroundings.blank_remark = Some(comment);
        }
        if self.kind.is_none() && (prose.names_move || prose.tiles.is_some()) {
            self.sign_of_moves.get_or_insert(self.tokens);
        }
    }

    /// Whether a move follows a few words such as `and then,`.
    fn leads_to_move(&self) -> bool {
        let mut ahead = self.tokens;
        for _ in 0..4 {
            ahead.take(&[Word(W::Then), Comma]);
        }
        self.starts_move(ahead)
    }

    fn starts_move(&self, mut tokens: Tokens) -> bool {
        !matches!(Phrase::take(&mut tokens, self.puzzle, false), Ok(None))
    }

    /// Skips a title, a label or a closing remark. Any other words are an error.
    fn skip_prose(&mut self) -> Checked<'a> {
        let at = self.tokens;
        let follows_move = self.line_has_move;
        if self.gap.has_step_number
            || self.gap.link.is_some()
            || follows_move && !self.gap.has_punctuation
        {
            return Err(self.unexpected(&at));
        }
        if self.kind.is_some() && !follows_move && at.token == Word(W::Explanation) {
            self.surroundings.remarks.add(at.rest);
            self.tokens = Tokens::new(&at.rest[at.rest.len()..]);
            return Ok(());
        }
        let label_end = if self.kind.is_none() { self.after_label() } else { None };
        let rest_len = label_end.map_or(0, |end| end.rest.len());
        let prose = Prose::take(&mut self.tokens, rest_len, self.largest_tile);
        if !prose.has_words || prose.names_move {
            return Err(self.unexpected(&at));
        }
        if self.kind.is_some() {
            return self.skip_remark(&at, &prose);
        }
        self.sign_of_moves.get_or_insert(at);
        self.is_labelled = label_end.is_some();
        self.is_line_start = true;
        self.surroundings.titles.add(prose.text);
        if prose.names_blank {
            self.surroundings.blank_title = Some(prose.text);
        }
        if prose.tiles.is_some() {
            // One title that lists tiles is enough to refuse a list of tiles, so keep it.
            self.surroundings.numeric_title.take_if(|earlier| !earlier.lists_tiles);
            self.surroundings.numeric_title.get_or_insert(prose);
        }
        Ok(())
    }

    fn skip_remark(&mut self, at: &Tokens<'a>, remark: &Prose<'a>) -> Checked<'a> {
        // A number other than the length may be a tile, or a count as in `down (2 steps)`.
        let tiles = remark.tiles.filter(|_| self.line_has_move || self.kind == Some(Kind::Tile));
        let count = remark.count.filter(|_| self.line_has_move);
        let mut numbers = tiles.into_iter().flatten().chain(count);
        if !remark.sums_up || numbers.any(|number| number != self.move_count) {
            return Err(self.unexpected(at));
        }
        if remark.names_blank {
            self.surroundings.blank_remark = Some(remark.text);
        }
        self.surroundings.remarks.add(remark.text);
        self.gap.ending.get_or_insert(remark.text);
        Ok(())
    }

    /// Where the moves begin on a line such as `Here is my solution: DDLUUL`.
    fn after_label(&self) -> Option<Tokens<'a>> {
        let (mut ahead, mut names_list) = (self.tokens, false);
        while !ahead.is_at_line_end() {
            let token = ahead.token;
            ahead.advance();
            names_list |= matches!(token, Word(word) if is_list_noun(word));
            if token == Colon && names_list {
                let mut list = ahead;
                list.skip(&[Open, Dash, Bullet]);
                // In `Number of moves: 6`, the number is no tile.
                let mut after = list;
                let is_lone_number = after.take_number().is_some() && {
                    after.take(&[Stop]);
                    after.is_at_line_end()
                };
                let is_list = self.starts_move(list) || list.token == Word(W::Step);
                if is_list && !is_lone_number {
                    return Some(ahead);
                }
            }
        }
        None
    }

    fn unexpected(&self, at: &Tokens<'a>) -> SyntaxError<'a> {
        let word = at.text();
        if matches!(at.token, Word(W::Unknown)) && 2 * foreign_letters(word) < word.len() {
            let typo = after_runs(at.rest);
            return expected(Kind::Direction.name(), &Tokens::new(typo));
        }
        let mut error = expected(self.kind.map_or("a move", Kind::name), at);
        if matches!(at.token, Word(_)) {
            error.message += "; free prose is not read, so put the moves in <answer>...</answer>";
        }
        error
    }
}
