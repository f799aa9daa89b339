//! What reading a text gives.

use super::spanned::SpannedBoard;
use crate::puzzle::Puzzle;
use crate::runtime::Limits;

/// A puzzle, and all else that its text says.
#[derive(Clone, Debug)]
pub(crate) struct ParsedPuzzle {
    pub puzzle: Puzzle,
    pub limits: Limits,
    pub show: Show,
    /// What was skipped, for the user to see.
    pub notes: Vec<String>,
    /// To be added to the reason, should the puzzle prove unsolvable.
    pub unsolvable_note: Option<&'static str>,
}

/// What a PuzzleMuncher file asks to have printed. Asking for nothing leaves the usual output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Show {
    pub length: bool,
    pub moves: bool,
    pub states: bool,
    pub nodes: bool,
}

/// The boards of one puzzle as a text gives them, not yet checked against each other.
#[derive(Clone)]
pub(super) struct UncheckedPuzzle<'a> {
    pub start: SpannedBoard<'a>,
    pub goal: Option<SpannedBoard<'a>>,
    pub limits: Limits,
    pub show: Show,
}

impl<'a> UncheckedPuzzle<'a> {
    pub fn new(start: SpannedBoard<'a>, goal: Option<SpannedBoard<'a>>) -> Self {
        Self { start, goal, limits: Limits::default(), show: Show::default() }
    }
}
