//! The flags, or fields of a request, that say how to read a text.

use super::format::Format;
use crate::puzzle::{Goal, Metric, Pieces, Shape};

/// What the user says besides the text.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions<'a> {
    pub shape: Option<Shape>,
    /// It overrides a goal in the text.
    pub goal: Option<GoalInput<'a>>,
    pub format: Option<Format>,
    /// How the blank is written.
    pub blank: Option<&'a str>,
    pub pieces: Option<Pieces>,
    pub metric: Option<Metric>,
}

#[derive(Clone, Debug)]
pub(crate) enum GoalInput<'a> {
    /// A name or a board, to be read with the shape of the start.
    Text(&'a str),
    Value(Goal),
}
