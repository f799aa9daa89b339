//! A potential for the cell of the blank, which cancels gains in score that cannot last.

use super::eval::{Evaluator, Score};
use super::sub_box::SubBox;
use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::GridGraph;

/// Where most tiles have to go one way, the blank lowers the score by going the other way, and
/// raises it as much when it returns. On a large board a beam takes that for progress, and stays in
/// a corner.
///
/// So the beam ranks boards by score + p(blank), where p cancels the gradient part of the gains.
/// Let shift(a, b) be the change in displacement cost if the tile on cell a moves to b. A step of
/// the blank from c to n then costs about w(c, n) = (shift(n, c) - shift(c, n)) / 2. The p that
/// minimises the sum of (w(c, n) + p(n) - p(c))² solves the discrete Poisson equation
///
/// ```text
/// degree(c) * p(c) = the sum, over the neighbours n of c, of p(n) + w(c, n)
/// ```
///
/// A few sweeps of successive over-relaxation keep p near the solution as the board changes.
#[derive(Clone)]
pub(super) struct BlankPotential {
    values: Vec<f32>,
    updates: usize,
}

impl BlankPotential {
    /// Layers between updates. In a very narrow beam, frequent ones would take most of the time.
    pub fn period(width: usize) -> usize {
        if width < 8 { 64 } else { 16 }
    }

    /// It is 0 everywhere until the first update.
    pub fn new(cells: usize) -> Self {
        Self { values: vec![0.0; cells], updates: 0 }
    }

    pub fn at(&self, cell: Cell) -> Score {
        self.values[cell] as Score
    }

    /// Updates the potential for `board`: around the blank, and now and then everywhere.
    pub fn relax(&mut self, grid: &GridGraph, evaluator: &Evaluator, board: &[u8], blank: Cell) {
        const NEARBY_CELLS: usize = 150;
        /// Updates of the whole board are so far apart that they average this many cells an update.
        const CELLS_PER_UPDATE: usize = 256;
        const OVER_RELAXATION: f32 = 1.7;
        let sub_box =
            match self.updates.is_multiple_of(self.values.len().div_ceil(CELLS_PER_UPDATE)) {
                true => SubBox::whole(grid),
                false => SubBox::around(grid, blank, NEARBY_CELLS),
            };
        let sweeps = if self.updates == 0 { 64 } else { 4 };
        self.updates += 1;

        let shift = |from: Cell, to: Cell| {
            let home = evaluator.home(board, from);
            if from == blank {
                0
            } else {
                evaluator.displacement_cost(to, home) - evaluator.displacement_cost(from, home)
            }
        };
        // A cell, its sum of w(c, n), and 1 / degree.
        let source = |cell: Cell| {
            let costs = grid.neighbours(cell).map(|next| shift(next, cell) - shift(cell, next));
            (cell, costs.sum::<i32>() as f32 / 2.0, 1.0 / grid.exits(cell).count() as f32)
        };
        let sources: Vec<_> = sub_box.cells(grid).into_iter().map(source).collect();
        for &(cell, source, inverse_degree) in std::iter::repeat_n(&sources, sweeps).flatten() {
            let around: f32 = grid.neighbours(cell).map(|next| self.values[next]).sum();
            self.values[cell] +=
                OVER_RELAXATION * ((source + around) * inverse_degree - self.values[cell]);
        }
    }
}
