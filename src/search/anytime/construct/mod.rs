//! A solution without search: slab by slab, down to a 2x2 core around the blank's home.

mod ladder;
mod mover;

use std::iter::successors;
use std::sync::Arc;

use itertools::Itertools;

use super::problem::{Problem, Stage};
use super::tiles::Tiles;
use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::{Direction, Region};
use ladder::Ladder;
use mover::Mover;

const CORE_CELLS: usize = 4;

/// Brings the tiles home one at a time, and locks them there.
///
/// The unlocked cells stay biconnected, so the blank can always get around the tile it carries.
/// Only a slab's last cell would be a dead end, so the last two are filled together.
pub(super) struct Builder {
    problem: Arc<Problem>,
    mover: Mover,
    /// All that lies beyond the current slab.
    region: Region,
    /// The slab's unfilled cells, the next one last.
    slab: Vec<Cell>,
    inward: Direction,
    /// Whether a home's tile has been chosen for good.
    claimed: Vec<bool>,
    /// For each kind, how many of its homes are unclaimed.
    unclaimed: Vec<u16>,
}

impl Builder {
    pub fn new(problem: Arc<Problem>, tiles: Tiles) -> Self {
        let mut unclaimed = vec![0; problem.kinds.len()];
        for &kind in &problem.kinds {
            unclaimed[usize::from(kind)] += 1;
        }
        Self {
            mover: Mover::new(problem.clone(), tiles),
            region: Region::whole(&problem.grid),
            slab: Vec::new(),
            inward: 0,
            claimed: vec![false; unclaimed.len()],
            unclaimed,
            problem,
        }
    }

    /// Fills the next cell or two, and says whether any are left.
    pub fn advance(&mut self) -> bool {
        if self.slab.is_empty() {
            if self.region.cell_count() == CORE_CELLS {
                self.turn_core();
                return false;
            }
            let (grid, tiles) = (&self.problem.grid, &self.mover.tiles);
            let (slab, inward) = self.region.peel(grid, tiles.blank_home());
            (self.slab, self.inward) = (slab.cells_toward(grid, tiles.blank()), inward);
        }
        if let [last, next] = self.slab[..] {
            self.slab.clear();
            self.fill_pair(next, last);
        } else if let Some(home) = self.slab.pop() {
            self.claim(home);
            self.mover.carry(home, home);
            self.mover.lock(home);
        }
        true
    }

    /// What is left to solve, if that is a box larger than the core.
    pub fn stage(&self) -> Option<Stage> {
        let is_box = self.slab.is_empty() && self.region.cell_count() > CORE_CELLS;
        is_box.then(|| self.problem.stage(&self.mover.tiles, &self.region))
    }

    /// Makes moves within the current [`Builder::stage`].
    pub fn follow(&mut self, route: &[Direction]) {
        route.iter().for_each(|&direction| self.mover.slide(direction));
    }

    /// The blank's moves so far.
    pub fn route(&self) -> &[Direction] {
        &self.mover.route
    }

    /// Parks either tile on `next`, brings the other near, and lets the ladder do the rest.
    fn fill_pair(&mut self, next: Cell, last: Cell) {
        self.claim(next);
        self.claim(last);
        let (grid, mover) = (&self.problem.grid, &mut self.mover);
        let ladder = Ladder::new(grid, [next, last], self.inward, |cell| mover.exits(cell));
        let (parked, other) =
            if mover.tiles.home(next) == next { (next, last) } else { (last, next) };
        mover.carry(parked, next);
        mover.lock(next);
        if mover.tiles.place(last) != last {
            let [door, side_door] = ladder.middle_rung();
            while !ladder.contains(mover.tiles.place(other)) {
                mover.nudge(other, door);
            }
            let place = mover.tiles.place(other);
            if !ladder.contains(mover.tiles.blank()) {
                mover.walk(if place == door { side_door } else { door }, place);
            }
            while let Some(cell) = ladder.next_cell(&mover.tiles) {
                mover.slide_to(cell);
            }
        }
        mover.lock(last);
    }

    /// Gives `home` the nearest tile of its kind.
    ///
    /// Three tiles trade homes, which keeps the parity. So the last two of a kind have no choice.
    fn claim(&mut self, home: Cell) {
        let kinds = &self.problem.kinds;
        let unclaimed = &mut self.unclaimed[usize::from(kinds[home])];
        if *unclaimed >= 3 {
            let assigned = self.mover.tiles.place(home);
            let fits = |other: Cell| kinds[other] == kinds[home] && !self.claimed[other];
            let nearest = self.mover.nearest(home, fits);
            if nearest != assigned {
                let taken = [home, self.mover.tiles.home(nearest)];
                let third =
                    self.mover.nearest(home, |other| fits(other) && !taken.contains(&other));
                self.mover.tiles.exchange(assigned, nearest);
                self.mover.tiles.exchange(assigned, third);
            }
        }
        *unclaimed -= 1;
        self.claimed[home] = true;
    }

    /// The 12 solvable states of the core form one ring: go round it the shorter way.
    fn turn_core(&mut self) {
        const STATES: usize = 12;
        let (grid, mover) = (&self.problem.grid, &mut self.mover);
        let core = self.region.cells(grid);
        let circle = |first: Direction| {
            let state = (mover.tiles.clone(), first);
            let states = successors(Some(state), |(tiles, direction)| {
                let mut tiles = tiles.clone();
                tiles.slide(grid.step(tiles.blank(), *direction));
                let onward = mover.exits(tiles.blank()).without(direction ^ 1).next()?;
                Some((tiles, onward))
            });
            let unsolved = |tiles: &Tiles| core.iter().any(|&cell| tiles.home(cell) != cell);
            let states = states.take(STATES).take_while(|(tiles, _)| unsolved(tiles));
            states.map(|(_, direction)| direction).collect_vec()
        };
        let shorter = mover.exits(mover.tiles.blank()).map(circle).min_by_key(Vec::len);
        shorter.into_iter().flatten().for_each(|direction| mover.slide(direction));
    }
}
