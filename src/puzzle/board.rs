//! What stands on each cell.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use itertools::Itertools;

use super::{Cell, Invalid, Shape};

/// What one cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Content {
    /// A tile. Tiles with equal numbers are interchangeable.
    Tile(NonZeroU32),
    /// No tile; written `0`.
    Blank,
    /// A wall; written `@`.
    Fixed,
    /// In a goal: any tile, or a blank; written `?`.
    Any,
}

impl Content {
    /// The tile with this number, or the blank for 0.
    pub fn from_number(number: u32) -> Self {
        NonZeroU32::new(number).map_or(Self::Blank, Self::Tile)
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tile(number) => number.fmt(f),
            Self::Blank => f.pad("0"),
            Self::Fixed => f.pad("@"),
            Self::Any => f.pad("?"),
        }
    }
}

/// A box with something on every cell: a start, a goal or a state on the way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    shape: Shape,
    cells: Arc<[Content]>,
}

impl Board {
    /// Fills `shape` with `cells`, in row-major order.
    pub fn new(shape: Shape, cells: impl IntoIterator<Item = Content>) -> Result<Self, Invalid> {
        let cells: Arc<[Content]> = cells.into_iter().collect();
        let (expected, found) = (shape.cell_count(), cells.len());
        if found != expected {
            let problem = format!("a {shape} board has {expected} cells, but {found} are given");
            return Err(Invalid::new(problem));
        }
        Ok(Self { shape, cells })
    }

    /// The box.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The cells in row-major order.
    pub fn cells(&self) -> &[Content] {
        &self.cells
    }

    /// A board of the same shape.
    pub(crate) fn refilled(&self, mut content: impl FnMut(Cell) -> Content) -> Self {
        Self { shape: self.shape.clone(), cells: (0..self.cells.len()).map(&mut content).collect() }
    }

    /// The cells that hold `content`.
    pub(crate) fn find(&self, content: Content) -> impl Iterator<Item = Cell> + '_ {
        self.cells.iter().positions(move |&held| held == content)
    }

    /// Whether `cells` satisfy this board, read as a goal.
    pub(crate) fn is_met_by(&self, cells: &[Content]) -> bool {
        self.cells.iter().zip(cells).all(|(wanted, held)| wanted == held || *wanted == Content::Any)
    }
}
