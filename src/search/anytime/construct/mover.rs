//! Moves one tile across the unlocked cells.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::{Direction, Directions, GridGraph};
use crate::search::anytime::permutation::Permutation;
use crate::search::anytime::reduction::Reduction;

/// A board on which some cells are locked, and the moves made on it.
pub(super) struct TileMover {
    pub tiles: Permutation,
    pub route: Vec<Direction>,
    reduction: Arc<Reduction>,
    /// For each cell, the directions of its unlocked neighbours.
    exits: Vec<Directions>,
    bfs: LocalBfs,
}

impl TileMover {
    pub fn new(reduction: Arc<Reduction>, tiles: Permutation) -> Self {
        let exits = reduction.grid.cells().map(|cell| reduction.grid.exits(cell)).collect_vec();
        let bfs = LocalBfs { entered_by: vec![None; exits.len()], queue: Vec::new() };
        Self { tiles, route: Vec::new(), reduction, exits, bfs }
    }

    pub fn exits(&self, cell: Cell) -> Directions {
        self.exits[cell]
    }

    pub fn lock(&mut self, cell: Cell) {
        for direction in self.exits[cell] {
            let exits = &mut self.exits[self.reduction.grid.step(cell, direction)];
            *exits = exits.without(direction ^ 1);
        }
    }

    /// Takes the tile with this `home` to `target`.
    pub fn carry(&mut self, home: Cell, target: Cell) {
        while self.tiles.position(home) != target {
            self.step_toward(home, target);
        }
    }

    /// Moves the tile with this `home` one cell toward `target`.
    ///
    /// It zigzags while it can: a turn costs three moves, and going straight on five.
    pub fn step_toward(&mut self, home: Cell, target: Cell) {
        let (grid, position) = (&self.reduction.grid, self.tiles.position(home));
        let to_blank = grid.toward(position, self.tiles.blank());
        let preference = |&dir: &Direction| {
            (to_blank.contains(dir), !to_blank.is_only(dir ^ 1), grid.ahead(position, target, dir))
        };
        let directions = grid.toward(position, target).within(self.exits[position]);
        let dir = best(directions, preference).expect("the order of locking leaves a way");
        self.walk(grid.step(position, dir), position);
        self.slide(dir ^ 1);
    }

    /// Takes the blank to `target` without passing `avoided`, and prefers steps that move tiles
    /// homeward.
    pub fn walk(&mut self, target: Cell, avoided: Cell) {
        // One step aside gets round the avoided cell. It may not be taken back at once.
        let (mut may_sidestep, mut back) = (true, None);
        while self.tiles.blank() != target {
            let (grid, blank) = (&self.reduction.grid, self.tiles.blank());
            let mut open = self.exits[blank];
            for excluded in open.filter(|&dir| grid.step(blank, dir) == avoided).chain(back.take())
            {
                open = open.without(excluded);
            }
            // The displaced tile moves in the opposite direction to the blank. Prefer the tile that
            // has farthest to go in that direction.
            let preference = |&dir: &Direction| {
                let cell = grid.step(blank, dir);
                Reverse(grid.ahead(cell, self.tiles.home(cell), dir))
            };
            if let Some(dir) = best(grid.toward(blank, target).within(open), preference) {
                self.slide(dir);
            } else if may_sidestep && let Some(dir) = best(open, preference) {
                self.slide(dir);
                (may_sidestep, back) = (false, Some(dir ^ 1));
            } else {
                return self.detour(target, avoided);
            }
        }
    }

    pub fn slide(&mut self, direction: Direction) {
        self.tiles.slide(self.reduction.grid.step(self.tiles.blank(), direction));
        self.route.push(direction);
    }

    pub fn slide_to(&mut self, neighbour: Cell) {
        self.reduction.grid.toward(self.tiles.blank(), neighbour).for_each(|dir| self.slide(dir));
    }

    /// The unlocked cell nearest to `from` whose tile has a home that `fits`.
    pub fn nearest(&mut self, from: Cell, fits: impl Fn(Cell) -> bool) -> Cell {
        let Self { tiles, reduction, exits, bfs, .. } = self;
        bfs.find(&reduction.grid, exits, from, None, |cell| fits(tiles.home(cell)))
    }

    /// Walks by breadth-first search, for when no greedy step is left.
    fn detour(&mut self, target: Cell, avoided: Cell) {
        let Self { tiles, reduction, exits, bfs, .. } = self;
        let blank = tiles.blank();
        bfs.find(&reduction.grid, exits, target, Some(avoided), |cell| cell == blank);
        while self.tiles.blank() != target {
            self.slide(self.bfs.entered_by[self.tiles.blank()].expect("it was reached") ^ 1);
        }
    }
}

/// The best of `directions`. Most often there is just one, and then no key is computed.
fn best<K: Ord>(directions: Directions, preference: impl Fn(&Direction) -> K) -> Option<Direction> {
    directions.reduce(|a, b| std::cmp::max_by_key(a, b, &preference))
}

/// A breadth-first search whose cost is only that of the cells it reaches.
struct LocalBfs {
    /// The direction in which each reached cell was entered.
    entered_by: Vec<Option<Direction>>,
    queue: Vec<Cell>,
}

impl LocalBfs {
    /// The nearest cell for which `is_target` holds. There must be one.
    fn find(
        &mut self,
        grid: &GridGraph,
        exits: &[Directions],
        from: Cell,
        avoided: Option<Cell>,
        is_target: impl Fn(Cell) -> bool,
    ) -> Cell {
        self.queue.drain(..).for_each(|cell| self.entered_by[cell] = None);
        self.queue.push(from);
        let mut head = 0;
        while !is_target(self.queue[head]) {
            let cell = self.queue[head];
            for direction in exits[cell] {
                let next = grid.step(cell, direction);
                if next != from && Some(next) != avoided && self.entered_by[next].is_none() {
                    self.entered_by[next] = Some(direction);
                    self.queue.push(next);
                }
            }
            head += 1;
        }
        self.queue[head]
    }
}
