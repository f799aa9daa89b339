//! Why input is refused.

use super::cell::Cell;

/// Bad input. The message says where and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Invalid {
    message: String,
    faulty_cell: Option<FaultyCell>,
    line_and_column: Option<(u64, u64)>,
}

/// The cell at fault, which a reader of text turns into a line and a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultyCell {
    Start(Cell),
    Goal(Cell),
}

impl Invalid {
    /// The line of the text on which the fault lies, counted from 1. It is `None` if the input was
    /// not text, or if the fault has no one place.
    pub fn line(&self) -> Option<u64> {
        self.line_and_column.map(|(line, _)| line)
    }

    /// The column in that line, counted in characters from 1.
    pub fn column(&self) -> Option<u64> {
        self.line_and_column.map(|(_, column)| column)
    }

    pub(crate) fn located(self, line: u64, column: u64) -> Self {
        Self { line_and_column: Some((line, column)), ..self }
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), faulty_cell: None, line_and_column: None }
    }

    pub(super) fn caused_by(self, cell: FaultyCell) -> Self {
        Self { faulty_cell: Some(cell), ..self }
    }

    /// Starts the message with the field, file or line in which the fault lies.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    pub(crate) fn faulty_cell(&self) -> Option<FaultyCell> {
        self.faulty_cell
    }
}
