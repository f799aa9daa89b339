//! The movable cells as a graph.

use super::{Grid, Position};
use crate::puzzle::Cell;
use crate::runtime::coroutine::YieldCounter;

/// Up, down, left or right: `side ^ 1` is the opposite, and `side / 2` the axis.
pub(super) type Side = usize;

/// A set of sides.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sides(u8);

impl Sides {
    pub fn without(self, side: Side) -> Self {
        Self(self.0 & !(1 << side))
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// The lowest side of a set that is not empty.
    pub fn first(self) -> Side {
        self.0.trailing_zeros() as Side
    }
}

impl Iterator for Sides {
    type Item = Side;

    fn next(&mut self) -> Option<Side> {
        let side = (self.0 != 0).then(|| self.first())?;
        self.0 &= self.0 - 1;
        Some(side)
    }
}

/// A cell and one of its sides. As a state of the game: the piece's cell, and where the blank is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Port(u32);

impl Port {
    /// Equal to no port of any board.
    pub const NONE: Self = Self(u32::MAX);

    pub fn new(cell: Cell, side: Side) -> Self {
        Self::from_index(4 * cell + side)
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

    pub fn side(self) -> Side {
        self.index() % 4
    }
}

pub(super) struct Floor {
    columns: u32,
    offsets: [isize; 4],
    exits: Vec<Sides>,
}

impl Floor {
    pub async fn new(grid: &Grid, pace: &mut YieldCounter) -> Self {
        let (movable, columns) = (grid.cells(), grid.columns());
        let mut exits = Vec::with_capacity(movable.len());
        for (cell, column) in (0..movable.len()).zip((0..columns).cycle()) {
            let open = [
                cell >= columns && movable[cell - columns],
                movable.get(cell + columns) == Some(&true),
                column > 0 && movable[cell - 1],
                column + 1 < columns && movable[cell + 1],
            ];
            let sides = (0..4).map(|side| u8::from(open[side] && movable[cell]) << side);
            exits.push(Sides(sides.sum()));
            pace.step().await;
        }
        let down = columns as isize;
        Self { columns: columns as u32, offsets: [-down, down, -1, 1], exits }
    }

    pub fn cell_count(&self) -> usize {
        self.exits.len()
    }

    /// The sides with a movable neighbour; none for a fixed cell.
    pub fn exits(&self, cell: Cell) -> Sides {
        self.exits[cell]
    }

    pub fn beside(&self, cell: Cell, side: Side) -> Cell {
        cell.wrapping_add_signed(self.offsets[side % 4])
    }

    /// The neighbour's port that faces `port`.
    pub fn across(&self, port: Port) -> Port {
        Port::new(self.beside(port.cell(), port.side()), port.side() ^ 1)
    }

    pub fn position(&self, cell: Cell) -> Position {
        Position::new(cell as u32 / self.columns, cell as u32 % self.columns)
    }
}
