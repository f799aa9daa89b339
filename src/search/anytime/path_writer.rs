//! Turns the working blank's route into the moves of the real puzzle.

use super::reduction::Reduction;
use crate::puzzle::geometry::grid::Direction;
use crate::puzzle::{Cell, Content, Path, Step};

/// Leaves out the moves from one blank into another, and all that follow once the goal is met.
pub(super) struct PathWriter {
    cells: Vec<Content>,
    blank: Cell,
    /// How many cells differ from the goal.
    mismatches: usize,
    path: Path,
}

impl PathWriter {
    pub fn new(reduction: &Reduction) -> Self {
        let mut writer = Self {
            cells: reduction.puzzle.start().cells().to_vec(),
            blank: reduction.start.blank(),
            mismatches: 0,
            path: Path::new(reduction.grid.shape()),
        };
        let goal = reduction.puzzle.goal().cells();
        writer.mismatches = reduction.grid.cells().map(|cell| writer.mismatch(goal, cell)).sum();
        if let Some(step) = reduction.parity_move {
            writer.record(goal, step);
        }
        writer
    }

    pub fn extend(&mut self, reduction: &Reduction, route: impl Iterator<Item = Direction>) {
        let goal = reduction.puzzle.goal().cells();
        for direction in route {
            let source = reduction.grid.step(self.blank, direction);
            self.record(goal, Step { source, target: self.blank });
            self.blank = source;
        }
    }

    pub fn is_complete(&self) -> bool {
        self.mismatches == 0
    }

    pub fn bytes(&self) -> usize {
        self.path.as_bytes().len()
    }

    /// None unless it ends on the goal.
    pub fn into_path(self) -> Option<Path> {
        self.is_complete().then_some(self.path)
    }

    fn record(&mut self, goal: &[Content], step @ Step { source, target }: Step) {
        if self.is_complete() || self.cells[source] == Content::Blank {
            return;
        }
        self.mismatches -= self.mismatch(goal, source) + self.mismatch(goal, target);
        self.cells.swap(source, target);
        self.mismatches += self.mismatch(goal, source) + self.mismatch(goal, target);
        self.path.push(step);
    }

    fn mismatch(&self, goal: &[Content], cell: Cell) -> usize {
        usize::from(goal[cell] != self.cells[cell] && goal[cell] != Content::Any)
    }
}
