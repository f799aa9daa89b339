//! Text to boards and moves, and back.
//!
//! This is the only module that parses. Text with two plausible readings is refused, by
//! `Source::ambiguous`, and whatever is skipped or assumed gets a note.
//!
//! A puzzle is read in these steps, which `reader` joins:
//!
//! 1. `normalize` folds the ways to type a sign into one.
//! 2. `layout` finds the rows of cells, and the prose around them.
//! 3. `board` makes a shape and a list of words of the rows.
//! 4. `document` decides which board is the start and which the goal.
//! 5. `numbering` decides which word is the blank, and numbers the tiles.
//!
//! A JSON object or a line of a `batch` first becomes a `record`, whose fields take those steps.
//! Blocks and cars take `drawing` in place of steps 2 to 5.

mod batch;
mod board;
mod burns;
mod cell;
mod document;
mod drawing;
mod encoding;
mod format;
mod json;
mod label;
mod layout;
pub(crate) mod limits;
pub(crate) mod moves;
mod muncher;
mod nested;
pub(crate) mod noip;
mod normalize;
mod numbering;
mod options;
mod parsed;
mod reader;
mod record;
mod rows;
mod source;
mod split;
#[cfg(test)]
mod tests;
mod title;
mod written;

use std::fmt;
use std::str::FromStr;

pub(crate) use batch::{BatchReader, Item};
pub(crate) use drawing::{is_drawn_word, read_drawn_goal};
pub(crate) use encoding::{decode, decode_stream};
pub(crate) use format::Format;
pub(crate) use label::named_goal;
pub use moves::MoveStyle;
pub(crate) use moves::{write_corners, write_move_line};
pub(crate) use options::{GoalInput, ReadOptions};
pub(crate) use parsed::{ParsedPuzzle, Show};
pub(crate) use reader::read_goal;
pub(crate) use record::Expected;
use source::{Source, extended, lines};

use crate::notation::limits::{MAX_PUZZLE_BYTES, MAX_RUNS};
use crate::puzzle::{Board, Goal, Invalid, Metric, Pieces, Puzzle};

/// Reads one puzzle in any notation.
pub(crate) fn read_puzzle(text: &str, options: &ReadOptions) -> Result<ParsedPuzzle, Invalid> {
    Ok(read(text, options, 1)?.swap_remove(0))
}

/// Reads a text in any notation. Only a PuzzleMuncher file holds more than one puzzle.
pub(crate) fn read_puzzles(
    text: &str,
    options: &ReadOptions,
) -> Result<Vec<ParsedPuzzle>, Invalid> {
    read(text, options, MAX_RUNS)
}

/// Text that makes no puzzle may be a batch. A batch of one, such as a line from `scramble`, is
/// read as its puzzle, and a longer one gets that advice.
fn read(text: &str, options: &ReadOptions, most: usize) -> Result<Vec<ParsedPuzzle>, Invalid> {
    let source = Source::new(text);
    let error = match reader::read(&source, options, most) {
        Err(error) if text.len() <= MAX_PUZZLE_BYTES && !source.is_ambiguous() => error,
        result => return result,
    };
    let mut batch = BatchReader::new(options.clone()).items(text.as_bytes());
    let mut items: Vec<Item> = batch.by_ref().take(3).flatten().collect();
    // A lone list with a number too many is more likely a slip than a board with an id.
    let has_fields = lines(text).nth(1).is_some() || batch::has_labels(text);
    match &mut items[..] {
        [Item { reading: Ok(puzzle), notes, expected, .. }]
            if has_fields && !batch.has_skipped_prose() =>
        {
            puzzle.notes = [std::mem::take(notes), batch.take_notes()].concat();
            let unchecked =
                if expected.is_some() { "; only --batch checks its length" } else { "" };
            puzzle.notes.push(format!("read the text as a batch of one puzzle{unchecked}"));
            Ok(vec![puzzle.clone()])
        }
        items if items.iter().filter(|item| item.reading.is_ok()).count() > 1 => {
            Err(extended(&error, "; if these are several puzzles, give --batch"))
        }
        _ => Err(error),
    }
}

/// Reads a start, and the goal that the text gives, or else [`Goal::Last`].
///
/// ```
/// let puzzle: slided::Puzzle = "Start: 1 2/0 3\nGoal: 0 2/1 3".parse()?;
/// assert_eq!(puzzle.goal().to_string(), "[[0,2],[1,3]]");
/// # Ok::<(), slided::Invalid>(())
/// ```
impl FromStr for Puzzle {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Ok(read_puzzle(text, &ReadOptions::default())?.puzzle)
    }
}

impl Puzzle {
    /// Reads a text with this kind of pieces. Parsing alone recognises only the usual boards of
    /// Klotski and Rush Hour.
    ///
    /// ```
    /// use slided::{Pieces, Puzzle};
    ///
    /// let puzzle = Puzzle::parse_with("AAB/..B/C..\nGoal: ???/???/?AA", Pieces::Blocks)?;
    /// assert_eq!(puzzle.goal().to_string(), "[[?,?,?],[?,?,?],[?,1,1]]");
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn parse_with(text: &str, pieces: Pieces) -> Result<Self, Invalid> {
        Ok(read_puzzle(text, &ReadOptions { pieces: Some(pieces), ..ReadOptions::default() })?
            .puzzle)
    }
}

impl FromStr for Pieces {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        format::by_name(text, "a kind of pieces", &Self::ALL, Self::name)
    }
}

impl FromStr for Metric {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        format::by_name(text, "a metric", &Self::ALL, Self::name)
    }
}

/// Reads a board in any notation. A flat list of a square count is a square board.
///
/// Of a text with a start and a goal, this is the start. Parse a [`Puzzle`] to get both.
impl FromStr for Board {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        reader::read_board(text)
            .or_else(|error| text.parse().map(|it: Puzzle| it.start().clone()).map_err(|_| error))
    }
}

/// Prints nested lists, outermost axis first: `[[1,2],[3,0]]`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        nested::write(f, self.shape().sides(), self.cells())
    }
}

/// Reads `last`, `first`, `snail`, `exit`, or a board in any notation.
impl FromStr for Goal {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        read_goal(text, None, None)
    }
}

/// Prints the name, or the board.
impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Board(board) => board.fmt(f),
            named => f.pad(named.name().unwrap_or_default()),
        }
    }
}
