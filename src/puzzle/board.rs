//! A shape with the content of each cell.

use std::sync::Arc;

use itertools::Itertools;

use super::cell::{Cell, Content};
use super::invalid::{FaultyCell, Invalid};
use super::shape::Shape;

/// A shape with the content of every cell: a start, a goal or a state on the way.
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

    /// The length of each axis.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The cells in row-major order.
    pub fn cells(&self) -> &[Content] {
        &self.cells
    }

    /// A board of the same shape, with `content(cell)` on each cell.
    pub(crate) fn refilled(&self, mut content: impl FnMut(Cell) -> Content) -> Self {
        Self { shape: self.shape.clone(), cells: (0..self.cells.len()).map(&mut content).collect() }
    }

    /// This board with `content` on `cells`.
    pub(crate) fn with(&self, cells: &[Cell], content: Content) -> Self {
        let mut changed = self.cells().to_vec();
        cells.iter().for_each(|&cell| changed[cell] = content);
        self.refilled(|cell| changed[cell])
    }

    /// The cells that hold `content`.
    pub(crate) fn find(&self, content: Content) -> impl Iterator<Item = Cell> + '_ {
        self.cells.iter().positions(move |&held| held == content)
    }

    /// An error that names one cell of this board.
    pub(super) fn invalid(&self, at: FaultyCell, problem: &str) -> Invalid {
        let (board, cell) = match at {
            FaultyCell::Start(cell) => ("start", cell),
            FaultyCell::Goal(cell) => ("goal", cell),
        };
        Invalid::new(format!("{board} cell {}: {problem}", self.shape.name(cell))).caused_by(at)
    }

    /// Whether `cells` satisfy this board, read as a goal.
    pub(crate) fn is_met_by(&self, cells: &[Content]) -> bool {
        self.cells.iter().zip(cells).all(|(wanted, held)| wanted == held || *wanted == Content::Any)
    }
}
