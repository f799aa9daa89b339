//! Boards and queries, as callers state them.

use std::fmt;
use std::sync::Arc;

use super::limits::MAX_BOARD_CELLS;
use crate::puzzle::{Cell, Invalid};

/// Which cells of a rectangle are movable. The others are fixed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Grid {
    columns: usize,
    movable: Arc<[bool]>,
}

impl Grid {
    /// A grid from its cells in row-major order, if it is within the limit on cells.
    pub fn new(
        rows: usize,
        columns: usize,
        movable: impl IntoIterator<Item = bool>,
    ) -> Result<Self, Invalid> {
        Self::check_size(rows, columns)?;
        let expected = rows * columns;
        let movable: Arc<[bool]> = movable.into_iter().take(expected + 1).collect();
        let found = match movable.len() {
            found if found == expected => return Ok(Self { columns, movable }),
            found if found < expected => found.to_string(),
            _ => "more".to_owned(),
        };
        let problem =
            format!("a {rows}x{columns} board has {expected} cells, but {found} are given");
        Err(Invalid::new(problem))
    }

    pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), Invalid> {
        match rows.saturating_mul(columns) {
            0 => Err(Invalid::new("a board has at least one row and one column")),
            1..=MAX_BOARD_CELLS => Ok(()),
            _ => Err(Invalid::new(format!(
                "{rows}x{columns} is over the limit of {MAX_BOARD_CELLS} cells"
            ))),
        }
    }

    /// The height.
    pub fn rows(&self) -> usize {
        self.movable.len() / self.columns
    }

    /// The width.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether each cell is movable, in row-major order.
    pub fn cells(&self) -> &[bool] {
        &self.movable
    }

    pub(super) fn validate(&self, query: Query) -> Result<ValidQuery, BadQuery> {
        let cell = |Position { row, column }, role| {
            let (row, column) = (row as usize, column as usize);
            let inside = row < self.rows() && column < self.columns;
            inside.then(|| row * self.columns + column).ok_or(BadQuery::OffBoard(role))
        };
        let valid = ValidQuery {
            blank: cell(query.blank, Role::Blank)?,
            piece: cell(query.piece, Role::Piece)?,
            target: cell(query.target, Role::Target)?,
        };
        if !self.movable[valid.blank] {
            Err(BadQuery::OnFixedCell(Role::Blank))
        } else if !self.movable[valid.piece] {
            Err(BadQuery::OnFixedCell(Role::Piece))
        } else if valid.blank == valid.piece {
            Err(BadQuery::SameCell)
        } else {
            Ok(valid)
        }
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({}x{})", self.rows(), self.columns)
    }
}

/// A cell, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// From the top.
    pub row: u32,
    /// From the left.
    pub column: u32,
}

impl Position {
    /// The cell in this row and column.
    pub fn new(row: u32, column: u32) -> Self {
        Self { row, column }
    }

    /// The Manhattan distance.
    pub(super) fn distance(self, other: Self) -> u32 {
        self.row.abs_diff(other.row) + self.column.abs_diff(other.column)
    }
}

/// A start and a target on a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    /// Where the blank starts.
    pub blank: Position,
    /// Where the marked piece starts.
    pub piece: Position,
    /// Where it should end. A fixed cell is valid, but cannot be reached.
    pub target: Position,
}

/// A query whose positions are on the board, with the blank and the piece on two movable cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct ValidQuery {
    pub blank: Cell,
    pub piece: Cell,
    pub target: Cell,
}

/// Why a query is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum BadQuery {
    /// A position lies outside the grid.
    #[error("the {0} is off the board")]
    OffBoard(Role),
    /// The blank or the piece starts on a fixed cell.
    #[error("the {0} is on a fixed cell")]
    OnFixedCell(Role),
    /// The blank and the piece start on one cell.
    #[error("the blank and the piece are on the same cell")]
    SameCell,
}

/// One of a query's positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// [`Query::blank`].
    Blank,
    /// [`Query::piece`].
    Piece,
    /// [`Query::target`].
    Target,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Blank => "blank",
            Self::Piece => "piece",
            Self::Target => "target",
        })
    }
}
