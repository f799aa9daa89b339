//! What reading a text gives.

use super::written::WrittenBoard;
use crate::puzzle::{Goal, Puzzle};
use crate::runtime::Limits;

/// A puzzle, and all else that its text says.
#[derive(Clone, Debug)]
pub(crate) struct ParsedPuzzle {
    pub puzzle: Puzzle,
    pub limits: Limits,
    pub show: Show,
    /// What was skipped or assumed, for the user to see.
    pub notes: Vec<String>,
    /// To be added to the reason, should the puzzle prove unsolvable.
    pub unsolvable_note: Option<&'static str>,
}

impl From<Puzzle> for ParsedPuzzle {
    fn from(puzzle: Puzzle) -> Self {
        let (limits, show, notes, unsolvable_note) = Default::default();
        Self { puzzle, limits, show, notes, unsolvable_note }
    }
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
    pub start: WrittenBoard<'a>,
    pub goal: Option<WrittenGoal<'a>>,
    pub limits: Limits,
    pub show: Show,
}

/// What a text says of its goal.
#[derive(Clone)]
pub(super) enum WrittenGoal<'a> {
    Board(WrittenBoard<'a>),
    Named(Goal, &'a str),
    /// Prose that seems to describe a goal other than the default.
    Described(&'a str),
}

impl<'a> UncheckedPuzzle<'a> {
    pub fn new(start: WrittenBoard<'a>, goal: Option<WrittenBoard<'a>>) -> Self {
        let goal = goal.map(WrittenGoal::Board);
        Self { start, goal, limits: Limits::default(), show: Show::default() }
    }
}
