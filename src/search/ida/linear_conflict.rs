//! Manhattan distance plus linear conflicts, updated incrementally as tiles move.
//!
//! ```text
//! h = Manhattan distance + 2 * sum over all lines of (n - LIS)
//! ```
//!
//! Here n counts the tiles on a line whose homes are on it too, and LIS is the length of a longest
//! increasing subsequence of those homes.
//!
//! **This is admissible.** Tiles that never leave a line cannot pass each other, so at most LIS of
//! the n tiles stay on it. Each of the others moves off the line and back. The Manhattan distance
//! counts neither move, because the tile's coordinates across the line are already right.
//!
//! No move is counted for two lines. Only a tile at home lies on more than one line with its home.
//! With two axes, leaving its row and leaving its column take different moves. With more axes, one
//! move can leave two lines, so a tile at home counts only on its line along the first axis.

use std::sync::Arc;

use crate::puzzle::geometry::grid::{Direction, Directions, GridGraph};
use crate::puzzle::{Cell, Classic, Shape};

/// A board and its h value.
#[derive(Clone)]
pub(super) struct LinearConflicts {
    grid: Arc<GridGraph>,
    homes: Vec<u16>,
    blank: Cell,
    h: u64,
    /// Cells looked at so far: a measure of time, since long lines make for slow moves.
    pub effort: u64,
    /// Scratch space: for each length, the least last element of an increasing subsequence.
    ends: Vec<u16>,
}

impl LinearConflicts {
    pub fn new(classic: &Classic) -> Self {
        let Classic { shape, homes, blank } = classic.clone();
        let grid = Arc::new(GridGraph::new(shape));
        let h = classic.manhattan();
        let mut board = Self { grid, homes, blank, h, effort: 0, ends: Vec::new() };
        for (cell, axis) in itertools::iproduct!(0..board.homes.len(), 0..classic.shape.axes()) {
            if board.grid.coordinates(cell)[axis] == 0 {
                board.h += board.extra_moves(cell, axis);
            }
        }
        board
    }

    /// Never more than the moves that are left, and 0 only at the goal.
    pub fn h(&self) -> u64 {
        self.h
    }

    pub fn shape(&self) -> &Shape {
        self.grid.shape()
    }

    /// The directions in which the blank can move.
    pub fn moves(&self) -> Directions {
        self.grid.exits(self.blank)
    }

    /// Moves the blank, which has a neighbour that way.
    pub fn slide(&mut self, direction: Direction) {
        let (from, to) = (self.grid.step(self.blank, direction), self.blank);
        let (home, axis) = (Cell::from(self.homes[from]), usize::from(direction / 2));
        let at = |cell| self.grid.coordinates(cell)[axis];
        let distance = |cell| u64::from(at(cell).abs_diff(at(home)));
        let manhattan = self.h + distance(to) - distance(from);
        let changed = self.lines_counting(from, home) ^ self.lines_counting(to, home);
        let before = self.extra_moves_through(home, changed);
        self.homes.swap(from, to);
        self.blank = from;
        self.h = manhattan + self.extra_moves_through(home, changed) - before;
    }

    /// Takes back the last move, before which the value was `h`.
    pub fn undo(&mut self, direction: Direction, h: u64) {
        let back = self.grid.step(self.blank, direction ^ 1);
        self.homes.swap(self.blank, back);
        (self.blank, self.h) = (back, h);
    }

    /// A bit for each axis whose line through `home` counts the tile of that home when it is on
    /// `cell`.
    fn lines_counting(&self, cell: Cell, home: Cell) -> u32 {
        let pairs = self.grid.coordinates(cell).iter().zip(self.grid.coordinates(home)).enumerate();
        match pairs.map(|(axis, (a, b))| u32::from(a != b) << axis).sum::<u32>() {
            // The tile is at home. See the admissibility argument above.
            0 if self.grid.shape().axes() == 2 => 0b11,
            0 => 1,
            differing if differing.is_power_of_two() => differing,
            _ => 0,
        }
    }

    fn extra_moves_through(&mut self, cell: Cell, mut axes: u32) -> u64 {
        let mut extra_moves = 0;
        while axes != 0 {
            extra_moves += self.extra_moves(cell, axes.trailing_zeros() as usize);
            axes &= axes - 1;
        }
        extra_moves
    }

    /// 2 * (n - LIS) for the line through `cell` along `axis`.
    fn extra_moves(&mut self, cell: Cell, axis: usize) -> u64 {
        let (side, stride) = (self.grid.shape().sides()[axis], self.grid.shape().strides()[axis]);
        let first = cell - usize::from(self.grid.coordinates(cell)[axis]) * stride;
        let mut counted = 0;
        self.ends.clear();
        self.effort += side as u64;
        for cell in (first..).step_by(stride).take(side) {
            let home = self.homes[cell];
            if cell != self.blank && self.lines_counting(cell, home.into()) >> axis & 1 == 1 {
                counted += 1;
                match self.ends.partition_point(|&end| end < home) {
                    length if length == self.ends.len() => self.ends.push(home),
                    length => self.ends[length] = home,
                }
            }
        }
        2 * (counted - self.ends.len() as u64)
    }
}
