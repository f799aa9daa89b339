//! A list of moves that has been read, and the lists that are refused for having two readings.

use std::borrow::Cow;
use std::iter::{from_fn, repeat_n};

use itertools::Itertools;

use super::limits::{MAX_ECHO_BYTES, MAX_MOVES};
use super::parser::{Parser, Skipped, Surroundings};
use super::phrase::{Kind, Phrase};
use super::play::{Game, Motion, ParsedMove};
use super::style::{LETTERS, MoveStyle};
use super::token::{RIGHT, Token, Tokens};
use crate::notation::source::{Source, quote};
use crate::puzzle::{Board, Invalid};

/// It holds only the text, and parses that again on each pass, so a long list takes no memory.
pub(crate) struct MoveList<'a> {
    /// The style in which the list was understood.
    pub style: MoveStyle,
    pub len: u64,
    /// What was skipped.
    pub notes: Vec<String>,
    text: Cow<'a, str>,
    start: &'a Board,
    kind: Option<Kind>,
    /// The numbers in `1 down 2 left` are step numbers.
    ignores_tiles: bool,
}

impl<'a> MoveList<'a> {
    /// Reads `text`, a slice of `source` that is a list from start to end.
    pub(super) fn read(
        source: &Source,
        text: &'a str,
        start: &'a Board,
        flag: Option<MoveStyle>,
    ) -> Result<Self, Invalid> {
        let mut parser = Parser::new(text, start);
        let mut first = None;
        while let Some(phrase) =
            parser.next_phrase().map_err(|it| source.error(it.at, it.message))?
        {
            first.get_or_insert(phrase.text);
            if parser.move_count > MAX_MOVES {
                let problem = format!("the list is over the limit of {MAX_MOVES} moves");
                return Err(source.error(phrase.text, problem));
            }
        }
        let (kind, first) = (parser.kind, first.unwrap_or(text));
        let style = style_of(kind, flag).map_err(|problem| source.error(first, problem))?;
        if kind.is_some() || flag.is_some() {
            style.check(start)?;
        }
        if kind == Some(Kind::TileAndDirection) {
            MoveStyle::TileDirections.check(start)?;
        }
        let (len, notes, text) = (parser.move_count, Vec::new(), text.into());
        let mut list = Self { style, len, notes, text, start, kind, ignores_tiles: false };
        match kind {
            Some(Kind::Tile) => list.check_tiles(source, first, &parser, flag)?,
            Some(Kind::TileAndDirection) => {
                list.check_tiles_with_directions(source, first, flag)?
            }
            Some(Kind::Direction | Kind::Arrow) => {
                list.check_directions(source, first, &parser, flag)?
            }
            _ => {}
        }
        note_skipped(source, &parser.surroundings);
        list.notes = source.take_notes();
        Ok(list)
    }

    /// The same list with its own copy of the text.
    pub(super) fn into_owned<'b>(self, start: &'b Board) -> MoveList<'b> {
        let Self { style, len, notes, text, kind, ignores_tiles, .. } = self;
        MoveList { style, len, notes, text: text.into_owned().into(), start, kind, ignores_tiles }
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
        let (mut own_game, mut other_game) = (Game::new(self.start), Game::new(self.start));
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
        let (mut echo, shape) = (String::new(), self.start.shape());
        let moves =
            self.phrases().flat_map(|it| self.moves_of(&it).map(move |parsed| (it.text, parsed)));
        for (index, (text, ParsedMove { tile, motion })) in moves.enumerate() {
            let tile = tile.map(|tile| format!(" {tile}")).unwrap_or_default();
            let written = match motion {
                Motion::Step(step) => {
                    let [source, target] = [step.source, step.target].map(|cell| shape.name(cell));
                    format!("MOVE {index}: {source} -> {target}\n")
                }
                Motion::OffBoard => format!("MOVE {index}: {}\n", plain_cells(text)),
                Motion::Blank(direction) => format!("{tile}{}", LETTERS[direction ^ self.flip()]),
                Motion::IntoBlank => tile,
            };
            if echo.len() + written.len() > MAX_ECHO_BYTES {
                break;
            }
            echo += if index == 0 { written.trim_start() } else { &written };
        }
        echo
    }

    fn phrases(&self) -> impl Iterator<Item = Phrase<'_>> {
        let mut parser = Parser::new(&self.text, self.start);
        from_fn(move || parser.next_phrase().expect("the text has been read before"))
    }

    fn moves_of<'p>(&self, phrase: &Phrase<'p>) -> impl Iterator<Item = ParsedMove> + use<'p> {
        let (tile, flip) = (phrase.tile.filter(|_| !self.ignores_tiles), self.flip());
        let directions = phrase.directions().flat_map(move |(direction, count)| {
            repeat_n(Motion::Blank(direction ^ flip), count as usize)
        });
        let other = matches!(phrase.kind, Kind::Cells | Kind::Tile).then_some(phrase.motion);
        directions.chain(other).map(move |motion| ParsedMove { tile, motion })
    }

    /// A written direction XOR this is the direction of the blank.
    fn flip(&self) -> usize {
        usize::from(self.style != MoveStyle::BlankDirections)
    }

    fn is_legal(&self, mut moves: impl Iterator<Item = ParsedMove>) -> bool {
        let mut game = Game::new(self.start);
        moves.all(|parsed| game.play(parsed).is_ok())
    }

    fn numbers(&self) -> impl Iterator<Item = u64> {
        self.phrases().filter_map(|phrase| phrase.tile.map(u64::from))
    }

    /// Numbers can be other things than tiles. A list whose moves are all legal is taken as meant.
    fn check_tiles(
        &self,
        source: &Source,
        first: &str,
        parser: &Parser,
        flag: Option<MoveStyle>,
    ) -> Result<(), Invalid> {
        if let Some(title) = &parser.surroundings.numeric_title
            && let Some([_, number]) = title.tiles
        {
            let as_move = ParsedMove { tile: number.try_into().ok(), motion: Motion::IntoBlank };
            let is_missed =
                self.is_legal([as_move].into_iter()) && !self.is_legal(self.iter().take(1));
            let is_labelled = title.names_list && title.ends_in_value() && number != self.len;
            if title.lists_tiles || is_missed || is_labelled {
                let readings = [("a title", "remove it"), ("moves", "remove its words")];
                return Err(source.ambiguous(title.text, readings));
            }
        }
        if flag.is_some() || self.is_legal(self.iter()) {
            return Ok(());
        }
        let pairs = self.len / 2;
        let is_one_pair_a_line = pairs > 1 && pairs == parser.line_count;
        let other = if self.len.is_multiple_of(2)
            && (pairs > 2 || is_one_pair_a_line || parser.numbering.is_doubtful)
            && counts_up(self.numbers().step_by(2))
        {
            ("a numbered list", "write one step a line, as `1. 7`")
        } else if parser.line_count > 1
            && self.len > 2
            && self.numbers().next() == Some(self.len - 1)
        {
            ("a count and then the tiles", "remove the count")
        } else if self.text.contains(|c: char| c.is_alphabetic() || matches!(c, '/' | '|'))
            && self.numbers().contains(&0)
        {
            ("a board or cells, since it has a 0", "give only the moves")
        } else {
            return Ok(());
        };
        Err(source.ambiguous(first, [("a list of tiles", "give --move-style tiles"), other]))
    }

    /// The number in `2 down` may also be a step number or a count.
    fn check_tiles_with_directions(
        &mut self,
        source: &Source,
        first: &str,
        flag: Option<MoveStyle>,
    ) -> Result<(), Invalid> {
        let is_settled = flag == Some(MoveStyle::Tiles) || self.phrases().any(|it| it.says_tile);
        let is_one_command = self.len == 1 && !first.starts_with('1');
        if is_settled || is_one_command || self.is_legal(self.iter()) {
            return Ok(());
        }
        let longest_side = self.start.shape().sides().iter().max().map_or(0, |&side| side as u64);
        let other = if counts_up(self.numbers()) {
            if flag.is_some() {
                source.note(first, "read the numbers before the directions as step numbers");
                self.ignores_tiles = true;
                return Ok(());
            }
            ("numbered directions", "give --move-style tile-directions")
        } else if self.numbers().all(|count| count < longest_side) {
            ("counts and directions", "put each count after its letter, as in D2")
        } else {
            return Ok(());
        };
        Err(source
            .ambiguous(first, [("tiles and their directions", "give --move-style tiles"), other]))
    }

    fn check_directions(
        &self,
        source: &Source,
        first: &str,
        parser: &Parser,
        flag: Option<MoveStyle>,
    ) -> Result<(), Invalid> {
        if flag.is_some() {
            return Ok(());
        }
        if let Some(title) = parser.surroundings.blank_title {
            let readings = [
                ("directions of the blank", "give --move-style blank-directions"),
                ("of the tiles", "give --move-style tile-directions"),
            ];
            return Err(source.ambiguous(title, readings));
        }
        let is_right = |phrase: Phrase| phrase.directions().eq([(RIGHT, 1)]);
        if self.kind == Some(Kind::Arrow)
            && self.len > 3
            && !self.len.is_multiple_of(2)
            && self.phrases().skip(1).step_by(2).all(is_right)
            && !self.is_legal(self.iter())
        {
            let readings = [
                ("a list in which → is a move", "give --move-style tile-directions"),
                ("one in which it separates moves", "use commas"),
            ];
            return Err(source.ambiguous(first, readings));
        }
        Ok(())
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

/// Whether the numbers are 0, 1, 2, ... or 1, 2, 3, ...
fn counts_up(numbers: impl Iterator<Item = u64>) -> bool {
    let mut numbers = numbers.peekable();
    let first = numbers.peek().map_or(0, |&first| first.min(1));
    numbers.zip(first..).all(|(number, due)| number == due)
}

/// The cells of a phrase as `[3,0] -> [2,0]`, for those that the shape cannot name.
fn plain_cells(phrase: &str) -> String {
    let (mut tokens, mut cells) = (Tokens::new(phrase), Vec::<Vec<String>>::new());
    let mut sign = "";
    while tokens.token != Token::End {
        match (tokens.token, cells.last_mut()) {
            (Token::Open, _) => cells.push(Vec::new()),
            (Token::Number(number), Some(cell)) => cell.push(format!("{sign}{number}")),
            _ => {}
        }
        sign = if tokens.token == Token::Dash { "-" } else { "" };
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
