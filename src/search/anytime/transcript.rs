//! From the working blank's route to the moves of the real puzzle.

use super::problem::Problem;
use crate::puzzle::geometry::grid::Direction;
use crate::puzzle::{Cell, Content, Path, Step};

/// Leaves out the moves from one blank into another, and all that follow once the goal is met.
pub(super) struct Transcript {
    held: Vec<Content>,
    blank: Cell,
    unmet: usize,
    path: Path,
}

impl Transcript {
    pub fn new(problem: &Problem) -> Self {
        let mut transcript = Self {
            held: problem.puzzle.start().cells().to_vec(),
            blank: problem.start.blank(),
            unmet: 0,
            path: Path::new(problem.grid.shape()),
        };
        let wanted = problem.puzzle.goal().cells();
        transcript.unmet = problem.grid.cells().map(|cell| transcript.fault(wanted, cell)).sum();
        if let Some(step) = problem.prelude {
            transcript.record(wanted, step);
        }
        transcript
    }

    pub fn extend(&mut self, problem: &Problem, route: impl Iterator<Item = Direction>) {
        let wanted = problem.puzzle.goal().cells();
        for direction in route {
            let source = problem.grid.step(self.blank, direction);
            self.record(wanted, Step { source, target: self.blank });
            self.blank = source;
        }
    }

    pub fn is_complete(&self) -> bool {
        self.unmet == 0
    }

    pub fn bytes(&self) -> usize {
        self.path.as_bytes().len()
    }

    /// None unless it ends on the goal.
    pub fn into_path(self) -> Option<Path> {
        self.is_complete().then_some(self.path)
    }

    fn record(&mut self, wanted: &[Content], step @ Step { source, target }: Step) {
        if self.is_complete() || self.held[source] == Content::Blank {
            return;
        }
        self.unmet -= self.fault(wanted, source) + self.fault(wanted, target);
        self.held.swap(source, target);
        self.unmet += self.fault(wanted, source) + self.fault(wanted, target);
        self.path.push(step);
    }

    fn fault(&self, wanted: &[Content], cell: Cell) -> usize {
        usize::from(wanted[cell] != self.held[cell] && wanted[cell] != Content::Any)
    }
}
