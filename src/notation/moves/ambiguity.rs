//! Lists that parse, but that have a second plausible reading as a whole.

use itertools::Itertools;

use super::list::MoveList;
use super::parser::Parser;
use super::phrase::{Kind, Phrase};
use super::play::{Game, Motion, ParsedMove};
use super::style::MoveStyle;
use super::token::RIGHT;
use crate::notation::source::Source;
use crate::puzzle::{Invalid, Puzzle};

/// Reads `text`, a slice of `source`, as a list, unless it could be two and `flag` does not choose.
pub(super) fn read_unambiguous<'a>(
    source: &Source,
    text: &'a str,
    puzzle: &'a Puzzle,
    flag: Option<MoveStyle>,
) -> Result<MoveList<'a>, Invalid> {
    let (list, parser) = MoveList::parse(source, text, puzzle, flag)?;
    let mut check = Check { source, first: parser.first_move.unwrap_or(text), list, parser, flag };
    match check.parser.kind {
        Some(Kind::Tile) => check.check_tiles()?,
        Some(Kind::TileAndDirection) => check.check_tiles_with_directions()?,
        Some(Kind::Direction | Kind::Arrow) => check.check_directions()?,
        _ => {}
    }
    Ok(check.list)
}

struct Check<'s, 'a> {
    source: &'s Source<'s>,
    list: MoveList<'a>,
    parser: Parser<'a>,
    /// The text of the first move, to which messages point.
    first: &'a str,
    flag: Option<MoveStyle>,
}

impl Check<'_, '_> {
    fn is_legal(&self, mut moves: impl Iterator<Item = ParsedMove>) -> bool {
        let mut game = Game::new(self.list.puzzle);
        moves.all(|parsed| game.play(parsed).is_ok())
    }

    fn numbers(&self) -> impl Iterator<Item = u64> {
        self.list.phrases().filter_map(|phrase| phrase.tile.map(u64::from))
    }

    /// Numbers can be other things than tiles. A list whose moves are all legal is taken as meant.
    fn check_tiles(&self) -> Result<(), Invalid> {
        if let Some(title) = &self.parser.surroundings.numeric_title
            && let Some([_, number]) = title.tiles
        {
            let as_move = ParsedMove { tile: number.try_into().ok(), motion: Motion::IntoBlank };
            let is_missed =
                self.is_legal([as_move].into_iter()) && !self.is_legal(self.list.iter().take(1));
            let is_labelled = title.names_list && title.ends_in_value() && number != self.list.len;
            if title.lists_tiles || is_missed || is_labelled {
                let readings = [("a title", "remove it"), ("moves", "remove its words")];
                return Err(self.source.ambiguous(title.text, readings));
            }
        }
        if self.flag.is_some() || self.is_legal(self.list.iter()) {
            return Ok(());
        }
        let pairs = self.list.len / 2;
        let is_one_pair_a_line = pairs > 1 && pairs == self.parser.line_count;
        let other = if self.list.len.is_multiple_of(2)
            && (pairs > 2 || is_one_pair_a_line || self.parser.numbering.is_doubtful)
            && counts_up(self.numbers().step_by(2))
        {
            ("a numbered list", "write one step a line, as `1. 7`")
        } else if self.parser.line_count > 1
            && self.list.len > 2
            && self.numbers().next() == Some(self.list.len - 1)
        {
            ("a count and then the tiles", "remove the count")
        } else if self.list.text.contains(|c: char| c.is_alphabetic() || matches!(c, '/' | '|'))
            && self.numbers().contains(&0)
        {
            ("a board or cells, since it has a 0", "give only the moves")
        } else {
            return Ok(());
        };
        Err(self
            .source
            .ambiguous(self.first, [("a list of tiles", "give --move-style tiles"), other]))
    }

    /// The number in `2 down` may also be a step number or a count.
    fn check_tiles_with_directions(&mut self) -> Result<(), Invalid> {
        let is_settled =
            self.flag == Some(MoveStyle::Tiles) || self.list.phrases().any(|it| it.says_tile);
        let is_one_command = self.list.len == 1 && !self.first.starts_with('1');
        if is_settled || is_one_command || self.is_legal(self.list.iter()) {
            return Ok(());
        }
        let longest_side =
            self.list.puzzle.shape().sides().iter().max().map_or(0, |&side| side as u64);
        let other = if counts_up(self.numbers()) {
            if self.flag.is_some() {
                self.list
                    .notes
                    .push("read the numbers before the directions as step numbers".into());
                self.list.ignores_tiles = true;
                return Ok(());
            }
            ("numbered directions", "give --move-style tile-directions")
        } else if self.numbers().all(|count| count < longest_side) {
            ("counts and directions", "put each count after its letter, as in D2")
        } else {
            return Ok(());
        };
        Err(self.source.ambiguous(
            self.first,
            [("tiles and their directions", "give --move-style tiles"), other],
        ))
    }

    fn check_directions(&self) -> Result<(), Invalid> {
        if self.flag.is_some() {
            return Ok(());
        }
        // A remark may mention the blank in passing, so it counts only if the moves are illegal.
        let around = &self.parser.surroundings;
        let remark = around.blank_remark.filter(|_| !self.is_legal(self.list.iter()));
        if let Some(prose) = around.blank_title.or(remark) {
            let readings = [
                ("directions of the blank", "give --move-style blank-directions"),
                ("of the tiles", "give --move-style tile-directions"),
            ];
            return Err(self.source.ambiguous(prose, readings));
        }
        let is_right = |phrase: Phrase| phrase.directions().eq([(RIGHT, 1)]);
        if self.parser.kind == Some(Kind::Arrow)
            && self.list.len > 3
            && !self.list.len.is_multiple_of(2)
            && self.list.phrases().skip(1).step_by(2).all(is_right)
            && !self.is_legal(self.list.iter())
        {
            let readings = [
                ("a list in which → is a move", "give --move-style tile-directions"),
                ("one in which it separates moves", "use commas"),
            ];
            return Err(self.source.ambiguous(self.first, readings));
        }
        Ok(())
    }
}

/// Whether the numbers are 0, 1, 2, ... or 1, 2, 3, ...
fn counts_up(numbers: impl Iterator<Item = u64>) -> bool {
    let mut numbers = numbers.peekable();
    let first = numbers.peek().map_or(0, |&first| first.min(1));
    numbers.zip(first..).all(|(number, due)| number == due)
}
