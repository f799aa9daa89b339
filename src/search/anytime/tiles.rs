//! A board as a permutation.

use std::iter::successors;

use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::Grid;

/// One blank and distinct tiles, each known by its home: the cell it is bound for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tiles {
    homes: Vec<u16>,
    places: Vec<u16>,
    blank: Cell,
}

impl Tiles {
    /// `homes` has, for each cell, the home of what stands on it, the blank included.
    pub fn new(homes: Vec<u16>, blank: Cell) -> Self {
        let mut places = vec![0; homes.len()];
        for (cell, &home) in (0..).zip(&homes) {
            places[usize::from(home)] = cell;
        }
        Self { homes, places, blank }
    }

    /// The puzzle of getting from the goal to here.
    pub fn reversed(&self) -> Self {
        Self { homes: self.places.clone(), places: self.homes.clone(), blank: self.blank_home() }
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

    /// Where the tile that is bound for `home` stands.
    pub fn place(&self, home: Cell) -> Cell {
        self.places[home].into()
    }

    /// Moves the blank to its neighbour `cell`.
    pub fn slide(&mut self, cell: Cell) {
        self.exchange(self.blank, cell);
        self.blank = cell;
    }

    /// Gives what stands on `a` the home of what stands on `b`, and the other way round.
    pub fn exchange(&mut self, a: Cell, b: Cell) {
        let (home_a, home_b) = (self.homes[a], self.homes[b]);
        (self.homes[a], self.homes[b]) = (home_b, home_a);
        self.places[usize::from(home_a)] = b as u16;
        self.places[usize::from(home_b)] = a as u16;
    }

    /// Whether the permutation has the parity of the blank's distance from home.
    pub fn is_solvable(&self, grid: &Grid) -> bool {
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
