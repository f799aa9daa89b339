//! A height for each cell that the blank may stand on, which levels the score's false slopes.

use super::guide::{Guide, Score};
use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::{Grid, Region};

/// Where most tiles are bound one way, the blank gains by going the other way, and must pay it all
/// back to return. On a spacious board a beam takes that for progress, and sinks into a corner or
/// into a pit of its own digging.
///
/// The heights cancel the part of the gains that sums to nothing around every loop. They solve a
/// Poisson equation, by a few sweeps of over-relaxation each time the board has changed.
pub(super) struct Relief {
    heights: Vec<f32>,
    surveys: usize,
}

impl Relief {
    /// Layers between surveys.
    pub const PERIOD: usize = 16;

    /// Flat until it is surveyed.
    pub fn new(cells: usize) -> Self {
        Self { heights: vec![0.0; cells], surveys: 0 }
    }

    pub fn height(&self, cell: Cell) -> Score {
        self.heights[cell] as Score
    }

    /// Adjusts the heights to `board`: around the blank, and now and then everywhere.
    pub fn survey(&mut self, grid: &Grid, guide: &Guide, board: &[u8], blank: Cell) {
        const NEARBY: usize = 150;
        /// Spaces the surveys of the whole board, so that they average this many cells a time.
        const SHARE: usize = 256;
        const OVER_RELAXATION: f32 = 1.7;
        let region = match self.surveys.is_multiple_of(self.heights.len().div_ceil(SHARE)) {
            true => Region::whole(grid),
            false => Region::around(grid, blank, NEARBY),
        };
        let sweeps = if self.surveys == 0 { 64 } else { 4 };
        self.surveys += 1;

        let shift = |from: Cell, to: Cell| {
            let home = guide.home(board, from);
            if from == blank { 0 } else { guide.travel(to, home) - guide.travel(from, home) }
        };
        // Half of what the blank would pay to leave a cell, less what it would pay to enter it.
        let source = |cell: Cell| {
            let slopes = grid.neighbours(cell).map(|next| shift(next, cell) - shift(cell, next));
            (cell, slopes.sum::<i32>() as f32 / 2.0, 1.0 / grid.exits(cell).count() as f32)
        };
        let sources: Vec<_> = region.cells(grid).into_iter().map(source).collect();
        for &(cell, source, share) in std::iter::repeat_n(&sources, sweeps).flatten() {
            let around: f32 = grid.neighbours(cell).map(|next| self.heights[next]).sum();
            self.heights[cell] +=
                OVER_RELAXATION * ((source + around) * share - self.heights[cell]);
        }
    }
}
