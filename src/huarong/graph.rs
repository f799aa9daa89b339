//! The movable cells as a graph.
//!
//! `GridGraph` is not used here: a board may have 4 million cells, so this keeps one byte for each.

use super::grid::{Grid, Position};
use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::{Direction, Directions};
use crate::runtime::coroutine::YieldCounter;

/// A cell and a direction: 0 is up, 1 down, 2 left and 3 right.
///
/// As a search state, it is the piece's cell and the direction from there to the blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HalfEdge(u32);

impl HalfEdge {
    /// Equal to no half-edge of any board.
    pub const NONE: Self = Self(u32::MAX);

    pub fn new(cell: Cell, direction: Direction) -> Self {
        Self::from_index(4 * cell + usize::from(direction))
    }

    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn cell(self) -> Cell {
        self.index() / 4
    }

    pub fn direction(self) -> Direction {
        (self.0 % 4) as Direction
    }
}

pub(super) struct CellGraph {
    columns: u32,
    /// What a step in each direction adds to a cell.
    offsets: [isize; 4],
    /// For each cell, the bits of its [`Directions`].
    exits: Vec<u8>,
}

impl CellGraph {
    pub async fn new(grid: &Grid, counter: &mut YieldCounter) -> Self {
        let (movable, columns) = (grid.cells(), grid.columns());
        let mut exits = Vec::with_capacity(movable.len());
        for (cell, column) in (0..movable.len()).zip((0..columns).cycle()) {
            let open = [
                cell >= columns && movable[cell - columns],
                movable.get(cell + columns) == Some(&true),
                column > 0 && movable[cell - 1],
                column + 1 < columns && movable[cell + 1],
            ];
            exits.push((0..4).map(|bit| u8::from(open[bit] && movable[cell]) << bit).sum());
            counter.step().await;
        }
        let down = columns as isize;
        Self { columns: columns as u32, offsets: [-down, down, -1, 1], exits }
    }

    pub fn cell_count(&self) -> usize {
        self.exits.len()
    }

    pub fn columns(&self) -> usize {
        self.columns as usize
    }

    /// The directions in which `cell` has a movable neighbour. A fixed cell has none.
    pub fn exits(&self, cell: Cell) -> Directions {
        Directions(self.exits[cell].into())
    }

    pub fn step(&self, cell: Cell, direction: Direction) -> Cell {
        cell.wrapping_add_signed(self.offsets[usize::from(direction % 4)])
    }

    /// The other half of the same edge. As a state, it is `edge` after one step of the piece.
    pub fn twin(&self, edge: HalfEdge) -> HalfEdge {
        HalfEdge::new(self.step(edge.cell(), edge.direction()), edge.direction() ^ 1)
    }

    pub fn position(&self, cell: Cell) -> Position {
        Position::new(cell as u32 / self.columns, cell as u32 % self.columns)
    }
}
