//! A list of moves that has been read.

use std::borrow::Cow;
use std::iter::{from_fn, repeat_n};

use itertools::Itertools;

use super::limits::{MAX_ECHO_BYTES, MAX_MOVES};
use super::parser::{Parser, Skipped, Surroundings};
use super::phrase::{Kind, Phrase};
use super::play::{Game, Motion, ParsedMove};
use super::style::{LETTERS, MoveStyle};
use super::token::{MoveToken, Tokens};
use crate::notation::source::{Source, quote};
use crate::puzzle::{Invalid, Puzzle};

/// It holds only the text, and parses that again on each pass, so a long list takes no memory.
pub(crate) struct MoveList<'a> {
    /// The style in which the list was understood.
    pub style: MoveStyle,
    /// The number of steps.
    pub len: u64,
    /// What was skipped.
    pub notes: Vec<String>,
    pub(super) text: Cow<'a, str>,
    pub(super) puzzle: &'a Puzzle,
    kind: Option<Kind>,
    /// The numbers in `1 down 2 left` are step numbers.
    pub(super) ignores_tiles: bool,
}

impl<'a> MoveList<'a> {
    /// Reads `text`, a slice of `source` that is a list from start to end. The parser has seen all of it.
    pub(super) fn parse(
        source: &Source,
        text: &'a str,
        puzzle: &'a Puzzle,
        flag: Option<MoveStyle>,
    ) -> Result<(Self, Parser<'a>), Invalid> {
        let mut parser = Parser::new(text, puzzle);
        while let Some(phrase) =
            parser.next_phrase().map_err(|it| source.error(it.at, it.message))?
        {
            if parser.move_count > MAX_MOVES {
                let problem = format!("the list is over the limit of {MAX_MOVES} moves");
                return Err(source.error(phrase.text, problem));
            }
        }
        let (kind, first) = (parser.kind, parser.first_move.unwrap_or(text));
        let style = style_of(kind, flag).map_err(|problem| source.error(first, problem))?;
        if kind.is_some() || flag.is_some() {
            style.check(puzzle)?;
        }
        if kind == Some(Kind::TileAndDirection) {
            MoveStyle::TileDirections.check(puzzle)?;
        }
        let (len, notes, text) = (parser.move_count, Vec::new(), text.into());
        let mut list = Self { style, len, notes, text, puzzle, kind, ignores_tiles: false };
        note_skipped(source, &parser.surroundings);
        list.notes = source.take_notes();
        Ok((list, parser))
    }

    /// The same list with its own copy of the text.
    pub(super) fn into_owned<'b>(self, puzzle: &'b Puzzle) -> MoveList<'b> {
        let Self { style, len, notes, text, kind, ignores_tiles, .. } = self;
        MoveList { style, len, notes, text: text.into_owned().into(), puzzle, kind, ignores_tiles }
    }

    /// Whether the list has directions, and does not say whether they are the tiles' or the blank's.
    pub fn is_reversible(&self) -> bool {
        self.style.opposite().is_some() && self.kind != Some(Kind::BlankAndDirection)
    }

    pub fn iter(&self) -> impl Iterator<Item = ParsedMove> {
        self.phrases().flat_map(|phrase| self.moves_of(&phrase))
    }

    /// Whether this list has moves, and they are not those of `other`, in whatever notation.
    pub(super) fn contradicts(&self, other: &MoveList) -> bool {
        let (mut own_game, mut other_game) = (Game::new(self.puzzle), Game::new(self.puzzle));
        let mut steps = self
            .iter()
            .zip(other.iter())
            .map(|(a, b)| (own_game.play(a).ok(), other_game.play(b).ok()));
        let is_same = self.len == other.len
            && (self.iter().eq(other.iter())
                || steps.all(|(own, other)| own.is_some() && own == other));
        self.len > 0 && !is_same
    }

    /// The moves without decoration, up to [`MAX_ECHO_BYTES`].
    pub fn echo(&self) -> String {
        let mut echo = String::new();
        for (index, phrase) in self.phrases().enumerate() {
            let complete_len = echo.len();
            if phrase.kind == Kind::Cells {
                echo += &format!("MOVE {index}: {}\n", plain_cells(phrase.text));
            } else if let Some(tile) = phrase.tile.filter(|_| !self.ignores_tiles) {
                echo += &format!("{}{tile}", if index == 0 { "" } else { " " });
            }
            if echo.len() >= MAX_ECHO_BYTES {
                echo.truncate(complete_len);
                break;
            }
            for (direction, count) in phrase.directions() {
                let count = (count as usize).min(MAX_ECHO_BYTES - echo.len());
                echo += &LETTERS[direction].to_string().repeat(count);
            }
        }
        echo
    }

    pub(super) fn phrases(&self) -> impl Iterator<Item = Phrase<'_>> {
        let mut parser = Parser::new(&self.text, self.puzzle);
        from_fn(move || parser.next_phrase().expect("the text has been read before"))
    }

    fn moves_of<'p>(&self, phrase: &Phrase<'p>) -> impl Iterator<Item = ParsedMove> + use<'a, 'p> {
        let (tile, flip) = (phrase.tile.filter(|_| !self.ignores_tiles), self.flip());
        let directions = phrase.directions().flat_map(move |(direction, count)| {
            repeat_n(Motion::Blank(direction ^ flip), count as usize)
        });
        directions.chain(phrase.motions(self.puzzle)).map(move |motion| ParsedMove { tile, motion })
    }

    /// A written direction XOR this is the direction of the blank.
    fn flip(&self) -> usize {
        usize::from(self.style != MoveStyle::BlankDirections)
    }
}

/// The style of a list of this `kind`, or why it cannot have the style that the user gave.
fn style_of(kind: Option<Kind>, flag: Option<MoveStyle>) -> Result<MoveStyle, String> {
    use MoveStyle::*;
    let Some(kind) = kind else { return Ok(flag.unwrap_or_default()) };
    // The first is the default.
    let styles: &[_] = match kind {
        Kind::Cells => &[Lines],
        Kind::Tile => &[Tiles],
        Kind::TileAndDirection => &[TileDirections, BlankDirections, Tiles],
        Kind::BlankAndDirection => &[BlankDirections],
        Kind::Direction | Kind::Arrow => &[TileDirections, BlankDirections],
    };
    match flag {
        Some(flag) if !styles.contains(&flag) => Err(format!(
            "expected a move in the style {flag}, found one in the style {}",
            styles[0]
        )),
        _ => Ok(flag.unwrap_or(styles[0])),
    }
}

/// The cells of a phrase as `[3,0] -> [2,0]`, from its text since they may be off the board.
fn plain_cells(phrase: &str) -> String {
    let (mut tokens, mut cells) = (Tokens::new(phrase), Vec::<Vec<String>>::new());
    let mut sign = "";
    while tokens.token != MoveToken::End {
        match (tokens.token, cells.last_mut()) {
            (MoveToken::Open, _) => cells.push(Vec::new()),
            (MoveToken::Number(number), Some(cell)) => cell.push(format!("{sign}{number}")),
            _ => {}
        }
        sign = if tokens.token == MoveToken::Dash { "-" } else { "" };
        tokens.advance();
    }
    cells.iter().map(|cell| format!("[{}]", cell.join(","))).join(" -> ")
}

fn note_skipped(source: &Source, surroundings: &Surroundings) {
    let Surroundings { titles, comments, boards, remarks, .. } = *surroundings;
    for (what, Skipped { first, count }) in
        [("title", titles), ("comment", comments), ("board", boards), ("remark", remarks)]
    {
        match count {
            0 => {}
            1 => source.note(first, format!("skipped the {what} {}", quote(first))),
            _ => source.note(first, format!("skipped {count} {what}s, the first {}", quote(first))),
        }
    }
}
