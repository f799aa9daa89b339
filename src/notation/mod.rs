//! Text to boards and moves, and back.
//!
//! This is the only module that parses. It reads whatever is unambiguous; otherwise its error
//! gives line and column, the cause, and the flag that settles it. Whatever it skips, it notes.

mod batch;
mod board;
mod burns;
mod cell;
mod encoding;
mod format;
pub(crate) mod limits;
pub(crate) mod moves;
mod muncher;
mod nested;
pub(crate) mod noip;
mod options;
mod parsed;
mod reader;
mod rows;
mod source;
mod spanned;
#[cfg(test)]
mod tests;
mod title;

use std::fmt;
use std::str::FromStr;

pub(crate) use batch::{BatchReader, Expected, Item};
pub(crate) use encoding::{decode, decode_stream};
pub(crate) use format::Format;
pub use moves::MoveStyle;
pub(crate) use moves::write_move_line;
pub(crate) use options::{GoalInput, ReadOptions};
pub(crate) use parsed::{ParsedPuzzle, ParsedPuzzle as Reading, Show};
pub(crate) use reader::{named_goal, read_goal};
use reader::{read, read_one, read_unchecked};
use source::Source;

use crate::notation::limits::{MAX_PUZZLE_BYTES, MAX_RUNS};
use crate::puzzle::{Board, Goal, Invalid};

/// Reads one puzzle in any notation.
pub(crate) fn read_puzzle(text: &str, options: &ReadOptions) -> Result<ParsedPuzzle, Invalid> {
    read_one(&Source::new(text), text, options).map_err(|error| suggest_batch(error, text, options))
}

/// Reads a text in any notation. Only a PuzzleMuncher file holds more than one puzzle.
pub(crate) fn read_puzzles(
    text: &str,
    options: &ReadOptions,
) -> Result<Vec<ParsedPuzzle>, Invalid> {
    read(&Source::new(text), text, options, MAX_RUNS)
        .map_err(|error| suggest_batch(error, text, options))
}

/// Several puzzles, one a line, make a poor board, and its fault would only mislead.
fn suggest_batch(error: Invalid, text: &str, options: &ReadOptions) -> Invalid {
    if text.len() <= MAX_PUZZLE_BYTES && batch::is_batch(text, options) {
        Invalid::new(format!("{error}; if each line is a puzzle, give --batch"))
    } else {
        error
    }
}

/// Reads a board in any notation. A flat list of a square count is a square board.
impl FromStr for Board {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Ok(read_unchecked(&Source::new(text), text, None, None, 1)?.swap_remove(0).start.board)
    }
}

/// Prints nested lists, outermost axis first: `[[1,2],[3,0]]`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        nested::write(f, self.shape().sides(), self.cells())
    }
}

/// Reads `last`, `first`, `snail`, or a board in any notation.
impl FromStr for Goal {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        read_goal(text, None)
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
