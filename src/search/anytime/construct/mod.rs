//! A solution without search. It fills one *slab* after another, that is, an outer layer of the
//! box, until only a 2x2 *core* around the blank's home is left.

mod last_two_tiles;
mod mover;

use std::iter::successors;
use std::sync::Arc;

use itertools::Itertools;

use super::permutation::Permutation;
use super::reduction::{Reduction, Subproblem};
use super::sub_box::SubBox;
use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::Direction;
use last_two_tiles::LastTwoTiles;
use mover::TileMover;

const CORE_CELLS: usize = 4;

/// Brings the tiles home one at a time, and locks them there.
///
/// The unlocked cells stay biconnected, so the blank can always get around the tile it carries.
/// Only a slab's last cell would be a dead end, so the last two are filled together.
pub(super) struct ConstructiveSolver {
    reduction: Arc<Reduction>,
    mover: TileMover,
    /// The unsolved box, without the current slab.
    sub_box: SubBox,
    /// The slab's unfilled cells, the next one last.
    slab: Vec<Cell>,
    /// The direction from the slab into that box.
    inward: Direction,
    /// Whether a home's tile has been chosen for good.
    claimed: Vec<bool>,
    /// For each class, how many of its homes are unclaimed.
    unclaimed: Vec<u16>,
}

impl ConstructiveSolver {
    pub fn new(reduction: Arc<Reduction>, tiles: Permutation) -> Self {
        let mut unclaimed = vec![0; reduction.classes.len()];
        for &class in &reduction.classes {
            unclaimed[usize::from(class)] += 1;
        }
        Self {
            mover: TileMover::new(reduction.clone(), tiles),
            sub_box: SubBox::whole(&reduction.grid),
            slab: Vec::new(),
            inward: 0,
            claimed: vec![false; unclaimed.len()],
            unclaimed,
            reduction,
        }
    }

    /// Fills the next cell or two, and says whether any are left.
    pub fn advance(&mut self) -> bool {
        if self.slab.is_empty() {
            if self.sub_box.cell_count() == CORE_CELLS {
                self.solve_core();
                return false;
            }
            let (grid, tiles) = (&self.reduction.grid, &self.mover.tiles);
            let (slab, inward) = self.sub_box.peel(grid, tiles.blank_home());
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
    pub fn subproblem(&self) -> Option<Subproblem> {
        let is_box = self.slab.is_empty() && self.sub_box.cell_count() > CORE_CELLS;
        is_box.then(|| self.reduction.subproblem(&self.mover.tiles, &self.sub_box))
    }

    /// Makes moves within the current [`ConstructiveSolver::subproblem`].
    pub fn follow(&mut self, route: &[Direction]) {
        route.iter().for_each(|&direction| self.mover.slide(direction));
    }

    /// The blank's moves so far.
    pub fn route(&self) -> &[Direction] {
        &self.mover.route
    }

    /// Fills the last two cells of a slab. It parks one of their tiles on `next`, brings the other
    /// into the window of [`LastTwoTiles`], and makes the moves that its table gives.
    fn fill_pair(&mut self, next: Cell, last: Cell) {
        self.claim(next);
        self.claim(last);
        let (grid, mover) = (&self.reduction.grid, &mut self.mover);
        let window = LastTwoTiles::new(grid, [next, last], self.inward, |cell| mover.exits(cell));
        let (parked, other) =
            if mover.tiles.home(next) == next { (next, last) } else { (last, next) };
        mover.carry(parked, next);
        mover.lock(next);
        if mover.tiles.position(last) != last {
            let [below_next, below_last] = window.middle_row();
            while !window.contains(mover.tiles.position(other)) {
                mover.step_toward(other, below_next);
            }
            let position = mover.tiles.position(other);
            if !window.contains(mover.tiles.blank()) {
                mover.walk(if position == below_next { below_last } else { below_next }, position);
            }
            while let Some(cell) = window.next_cell(&mover.tiles) {
                mover.slide_to(cell);
            }
        }
        mover.lock(last);
    }

    /// Gives `home` the nearest tile of its class.
    ///
    /// Exchanging two homes would flip the parity, so three tiles rotate their homes. The last two
    /// of a class therefore keep the homes that they have.
    fn claim(&mut self, home: Cell) {
        let classes = &self.reduction.classes;
        let unclaimed = &mut self.unclaimed[usize::from(classes[home])];
        if *unclaimed >= 3 {
            let assigned = self.mover.tiles.position(home);
            let fits = |other: Cell| classes[other] == classes[home] && !self.claimed[other];
            let nearest = self.mover.nearest(home, fits);
            if nearest != assigned {
                let taken = [home, self.mover.tiles.home(nearest)];
                let third =
                    self.mover.nearest(home, |other| fits(other) && !taken.contains(&other));
                self.mover.tiles.swap_homes(assigned, nearest);
                self.mover.tiles.swap_homes(assigned, third);
            }
        }
        *unclaimed -= 1;
        self.claimed[home] = true;
    }

    /// The 12 solvable states of the core form one cycle, so go around it the shorter way.
    fn solve_core(&mut self) {
        const STATES: usize = 12;
        let (grid, mover) = (&self.reduction.grid, &mut self.mover);
        let core = self.sub_box.cells(grid);
        let moves_around = |first: Direction| {
            let state = (mover.tiles.clone(), first);
            let states = successors(Some(state), |(tiles, direction)| {
                let mut tiles = tiles.clone();
                tiles.slide(grid.step(tiles.blank(), *direction));
                let onward = mover.exits(tiles.blank()).without(direction ^ 1).next()?;
                Some((tiles, onward))
            });
            let unsolved = |tiles: &Permutation| core.iter().any(|&cell| tiles.home(cell) != cell);
            let states = states.take(STATES).take_while(|(tiles, _)| unsolved(tiles));
            states.map(|(_, direction)| direction).collect_vec()
        };
        let shorter = mover.exits(mover.tiles.blank()).map(moves_around).min_by_key(Vec::len);
        shorter.into_iter().flatten().for_each(|direction| mover.slide(direction));
    }
}
