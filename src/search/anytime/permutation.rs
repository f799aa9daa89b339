//! A board as a permutation.

use std::iter::successors;

use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::GridGraph;

/// One blank and distinct tiles, each identified by its *home*: the cell on which it has to end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Permutation {
    /// For each cell, the home of what stands on it.
    homes: Vec<u16>,
    /// The inverse of `homes`.
    positions: Vec<u16>,
    blank: Cell,
}

impl Permutation {
    /// `homes` has, for each cell, the home of what stands on it, the blank included.
    pub fn new(homes: Vec<u16>, blank: Cell) -> Self {
        let mut positions = vec![0; homes.len()];
        for (cell, &home) in (0..).zip(&homes) {
            positions[usize::from(home)] = cell;
        }
        Self { homes, positions, blank }
    }

    /// The puzzle of getting from the goal to here.
    pub fn reversed(&self) -> Self {
        Self {
            homes: self.positions.clone(),
            positions: self.homes.clone(),
            blank: self.blank_home(),
        }
    }

    pub fn blank(&self) -> Cell {
        self.blank
    }

    pub fn blank_home(&self) -> Cell {
        self.home(self.blank)
    }

    /// The home of what stands on `cell`.
    pub fn home(&self, cell: Cell) -> Cell {
        self.homes[cell].into()
    }

    /// The cell on which the tile with this `home` stands.
    pub fn position(&self, home: Cell) -> Cell {
        self.positions[home].into()
    }

    /// Moves the blank to its neighbour `cell`.
    pub fn slide(&mut self, cell: Cell) {
        self.swap_homes(self.blank, cell);
        self.blank = cell;
    }

    /// Exchanges the homes of what stands on `a` and on `b`.
    pub fn swap_homes(&mut self, a: Cell, b: Cell) {
        let (home_a, home_b) = (self.homes[a], self.homes[b]);
        (self.homes[a], self.homes[b]) = (home_b, home_a);
        self.positions[usize::from(home_a)] = b as u16;
        self.positions[usize::from(home_b)] = a as u16;
    }

    /// Whether the permutation has the parity of the blank's distance from home.
    pub fn is_solvable(&self, grid: &GridGraph) -> bool {
        let mut seen = vec![false; self.homes.len()];
        let mut exchanges = 0;
        for first in grid.cells() {
            let cycle = successors(Some(first), |&cell| Some(self.home(cell)));
            let unseen = cycle.take_while(|&cell| !std::mem::replace(&mut seen[cell], true));
            exchanges += unseen.skip(1).count();
        }
        exchanges % 2 == grid.distance(self.blank, self.blank_home()) % 2
    }
}
