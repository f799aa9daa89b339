//! Why input is refused.

use super::{Board, Cell};

/// Bad input. The message says where and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Invalid {
    message: String,
    culprit: Option<Culprit>,
}

/// The cell at fault, which a reader of text turns into a line and a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Culprit {
    pub side: Side,
    pub cell: Cell,
}

/// One of a puzzle's two boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Start,
    Goal,
}

impl Invalid {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), culprit: None }
    }

    pub(super) fn at(side: Side, board: &Board, cell: Cell, problem: &str) -> Self {
        let name = match side {
            Side::Start => "start",
            Side::Goal => "goal",
        };
        let message = format!("{name} cell {}: {problem}", board.shape().name(cell));
        Self { message, culprit: Some(Culprit { side, cell }) }
    }

    /// Says first in which field, file or line the fault lies.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    pub(crate) fn culprit(&self) -> Option<Culprit> {
        self.culprit
    }
}
