//! Manhattan distance with linear conflicts, kept up to date as tiles move.
//!
//! Tiles that are in their home line but out of order cannot all stay in it. All but a longest
//! increasing subsequence must step out and back, at two moves each.

use std::sync::Arc;

use crate::puzzle::{Cell, Classic, Shape};

/// A board that knows its own estimate.
#[derive(Clone)]
pub(super) struct Conflicts {
    shape: Shape,
    /// Each cell's coordinates, one cell after another.
    coordinates: Arc<[u16]>,
    homes: Vec<u16>,
    blank: Cell,
    estimate: u64,
    /// Cells looked at so far: a measure of time, since long lines make for slow moves.
    pub effort: u64,
    /// For each length, the least end of an increasing subsequence.
    ends: Vec<u16>,
}

impl Conflicts {
    pub fn new(classic: &Classic) -> Self {
        let Classic { shape, homes, blank } = classic.clone();
        let coordinates =
            (0..homes.len()).flat_map(|cell| shape.coordinates(cell)).map(|at| at as u16).collect();
        let estimate = classic.manhattan();
        let mut board =
            Self { shape, coordinates, homes, blank, estimate, effort: 0, ends: Vec::new() };
        for (cell, axis) in itertools::iproduct!(0..board.homes.len(), 0..board.shape.axes()) {
            if board.at(cell)[axis] == 0 {
                board.estimate += board.detours(cell, axis);
            }
        }
        board
    }

    /// Never more than the moves that are left, and 0 only at the goal.
    pub fn estimate(&self) -> u64 {
        self.estimate
    }

    /// The cell of the blank's neighbour in `direction`.
    pub fn beside_blank(&self, direction: u8) -> Option<Cell> {
        let axis = usize::from(direction / 2);
        let (at, stride) = (usize::from(self.at(self.blank)[axis]), self.shape.strides()[axis]);
        if direction.is_multiple_of(2) {
            (at > 0).then(|| self.blank - stride)
        } else {
            (at + 1 < self.shape.sides()[axis]).then(|| self.blank + stride)
        }
    }

    /// Moves the blank, which has a neighbour that way.
    pub fn slide(&mut self, direction: u8) {
        let (from, to) = (self.beside_blank(direction).expect("a neighbour"), self.blank);
        let (home, axis) = (Cell::from(self.homes[from]), usize::from(direction / 2));
        let distance = |cell| u64::from(self.at(cell)[axis].abs_diff(self.at(home)[axis]));
        let manhattan = self.estimate + distance(to) - distance(from);
        let changed = self.lines_counting(from, home) ^ self.lines_counting(to, home);
        let before = self.detours_through(home, changed);
        self.homes.swap(from, to);
        self.blank = from;
        self.estimate = manhattan + self.detours_through(home, changed) - before;
    }

    /// Takes back the last move, before which the estimate was `estimate`.
    pub fn undo(&mut self, direction: u8, estimate: u64) {
        let back = self.beside_blank(direction ^ 1).expect("the way back");
        self.homes.swap(self.blank, back);
        (self.blank, self.estimate) = (back, estimate);
    }

    fn at(&self, cell: Cell) -> &[u16] {
        &self.coordinates[cell * self.shape.axes()..][..self.shape.axes()]
    }

    /// A bit for each axis whose line through `home` counts a tile of that home on `cell`.
    fn lines_counting(&self, cell: Cell, home: Cell) -> u32 {
        let pairs = self.at(cell).iter().zip(self.at(home)).enumerate();
        match pairs.map(|(axis, (a, b))| u32::from(a != b) << axis).sum::<u32>() {
            // With a third axis, one step aside would clear two lines at once: count only one.
            0 if self.shape.axes() == 2 => 0b11,
            0 => 1,
            differing if differing.is_power_of_two() => differing,
            _ => 0,
        }
    }

    fn detours_through(&mut self, cell: Cell, mut axes: u32) -> u64 {
        let mut detours = 0;
        while axes != 0 {
            detours += self.detours(cell, axes.trailing_zeros() as usize);
            axes &= axes - 1;
        }
        detours
    }

    /// The moves that conflicts add on the line through `cell` along `axis`.
    fn detours(&mut self, cell: Cell, axis: usize) -> u64 {
        let (side, stride) = (self.shape.sides()[axis], self.shape.strides()[axis]);
        let first = cell - usize::from(self.at(cell)[axis]) * stride;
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
