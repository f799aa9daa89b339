//! Carrying one tile across the unlocked cells.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::{Direction, Directions, Grid};
use crate::search::anytime::problem::Problem;
use crate::search::anytime::tiles::Tiles;

/// A board on which some cells are locked, and the moves made on it.
pub(super) struct Mover {
    pub tiles: Tiles,
    pub route: Vec<Direction>,
    problem: Arc<Problem>,
    /// For each cell, the directions of its unlocked neighbours.
    exits: Vec<Directions>,
    flood: Flood,
}

impl Mover {
    pub fn new(problem: Arc<Problem>, tiles: Tiles) -> Self {
        let exits = problem.grid.cells().map(|cell| problem.grid.exits(cell)).collect_vec();
        let flood = Flood { arrivals: vec![None; exits.len()], queue: Vec::new() };
        Self { tiles, route: Vec::new(), problem, exits, flood }
    }

    pub fn exits(&self, cell: Cell) -> Directions {
        self.exits[cell]
    }

    pub fn lock(&mut self, cell: Cell) {
        for direction in self.exits[cell] {
            let exits = &mut self.exits[self.problem.grid.step(cell, direction)];
            *exits = exits.without(direction ^ 1);
        }
    }

    /// Takes the tile that is bound for `home` to `target`.
    pub fn carry(&mut self, home: Cell, target: Cell) {
        while self.tiles.place(home) != target {
            self.nudge(home, target);
        }
    }

    /// Moves the tile that is bound for `home` one cell toward `target`.
    ///
    /// It zigzags while it can: a turn costs three moves, and going straight on five.
    pub fn nudge(&mut self, home: Cell, target: Cell) {
        let (grid, place) = (&self.problem.grid, self.tiles.place(home));
        let to_blank = grid.toward(place, self.tiles.blank());
        let merit = |&way: &Direction| {
            (to_blank.contains(way), !to_blank.is_only(way ^ 1), grid.ahead(place, target, way))
        };
        let ways = grid.toward(place, target).within(self.exits[place]);
        let way = best(ways, merit).expect("cells are locked in an order that leaves a way");
        self.walk(grid.step(place, way), place);
        self.slide(way ^ 1);
    }

    /// Takes the blank to `target` without passing `avoided`, helping other tiles where it can.
    pub fn walk(&mut self, target: Cell, avoided: Cell) {
        // One step aside gets round the avoided cell. It may not be taken back at once.
        let (mut may_sidestep, mut back) = (true, None);
        while self.tiles.blank() != target {
            let (grid, blank) = (&self.problem.grid, self.tiles.blank());
            let mut open = self.exits[blank];
            for barred in open.filter(|&way| grid.step(blank, way) == avoided).chain(back.take()) {
                open = open.without(barred);
            }
            // The tile that makes room goes the opposite way. The farther it has to go, the better.
            let merit = |&way: &Direction| {
                let cell = grid.step(blank, way);
                Reverse(grid.ahead(cell, self.tiles.home(cell), way))
            };
            if let Some(way) = best(grid.toward(blank, target).within(open), merit) {
                self.slide(way);
            } else if may_sidestep && let Some(way) = best(open, merit) {
                self.slide(way);
                (may_sidestep, back) = (false, Some(way ^ 1));
            } else {
                return self.detour(target, avoided);
            }
        }
    }

    pub fn slide(&mut self, direction: Direction) {
        self.tiles.slide(self.problem.grid.step(self.tiles.blank(), direction));
        self.route.push(direction);
    }

    pub fn slide_to(&mut self, neighbour: Cell) {
        self.problem.grid.toward(self.tiles.blank(), neighbour).for_each(|way| self.slide(way));
    }

    /// The unlocked cell nearest to `from` whose tile has a home that `fits`.
    pub fn nearest(&mut self, from: Cell, fits: impl Fn(Cell) -> bool) -> Cell {
        let Self { tiles, problem, exits, flood, .. } = self;
        flood.spread(&problem.grid, exits, from, None, |cell| fits(tiles.home(cell)))
    }

    /// Walks by breadth-first search, where heading for the target does not do.
    fn detour(&mut self, target: Cell, avoided: Cell) {
        let Self { tiles, problem, exits, flood, .. } = self;
        let blank = tiles.blank();
        flood.spread(&problem.grid, exits, target, Some(avoided), |cell| cell == blank);
        while self.tiles.blank() != target {
            self.slide(self.flood.arrivals[self.tiles.blank()].expect("it was flooded") ^ 1);
        }
    }
}

/// The best of `ways`. Most often there is just one, and no need to weigh it.
fn best<K: Ord>(ways: Directions, merit: impl Fn(&Direction) -> K) -> Option<Direction> {
    ways.reduce(|a, b| std::cmp::max_by_key(a, b, &merit))
}

/// A breadth-first search whose cost is only that of the cells it reaches.
struct Flood {
    /// The direction in which each reached cell was entered.
    arrivals: Vec<Option<Direction>>,
    queue: Vec<Cell>,
}

impl Flood {
    /// The first cell that is `sought`. There must be one.
    fn spread(
        &mut self,
        grid: &Grid,
        exits: &[Directions],
        from: Cell,
        avoided: Option<Cell>,
        sought: impl Fn(Cell) -> bool,
    ) -> Cell {
        self.queue.drain(..).for_each(|cell| self.arrivals[cell] = None);
        self.queue.push(from);
        let mut head = 0;
        while !sought(self.queue[head]) {
            let cell = self.queue[head];
            for direction in exits[cell] {
                let next = grid.step(cell, direction);
                if next != from && Some(next) != avoided && self.arrivals[next].is_none() {
                    self.arrivals[next] = Some(direction);
                    self.queue.push(next);
                }
            }
            head += 1;
        }
        self.queue[head]
    }
}
