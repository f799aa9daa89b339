//! Shortest ways between cells.

use std::iter::successors;
use std::sync::Arc;

use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::GridGraph;

pub(super) struct Router {
    pub grid: Arc<GridGraph>,
    /// For each cell that the last search reached, the one before it. The first is its own.
    parents: Vec<Option<Cell>>,
    queue: Vec<Cell>,
    reached: usize,
}

impl Router {
    pub fn new(grid: &Arc<GridGraph>) -> Self {
        let parents = vec![None; grid.cells().len()];
        Self { grid: grid.clone(), parents, queue: Vec::new(), reached: 0 }
    }

    /// The cells from `from` to the nearest one that `is_end`, through cells that are open.
    pub fn way(
        &mut self,
        from: Cell,
        is_open: impl Fn(Cell) -> bool,
        is_end: impl Fn(Cell) -> bool,
    ) -> Option<Vec<Cell>> {
        self.queue.drain(..).for_each(|cell| self.parents[cell] = None);
        self.parents[from] = Some(from);
        self.queue.push(from);
        let mut read = 0;
        while !is_end(*self.queue.get(read)?) {
            let cell = self.queue[read];
            for next in self.grid.neighbours(cell) {
                if self.parents[next].is_none() && is_open(next) {
                    self.parents[next] = Some(cell);
                    self.queue.push(next);
                }
            }
            (read, self.reached) = (read + 1, self.reached + 1);
        }
        let before = |&cell: &Cell| self.parents[cell].filter(|_| cell != from);
        let mut way: Vec<_> = successors(Some(self.queue[read]), before).collect();
        way.reverse();
        Some(way)
    }

    /// The distance of each cell from `from` through open cells, or 0 if there is no way.
    pub fn distances(&mut self, from: Cell, is_open: impl Fn(Cell) -> bool) -> Vec<usize> {
        self.way(from, is_open, |_| false);
        let mut distances = vec![0; self.parents.len()];
        for &cell in &self.queue[1..] {
            distances[cell] = 1 + distances[self.parents[cell].expect("it was reached")];
        }
        distances
    }

    /// The work of the searches since the last call, in the steps of a `YieldCounter`.
    pub fn take_work(&mut self) -> usize {
        1 + std::mem::take(&mut self.reached) / 8
    }
}
