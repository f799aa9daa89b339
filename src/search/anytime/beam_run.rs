//! One run from the start to a complete solution, with one beam width.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use super::beam::Beam;
use super::construct::ConstructiveSolver;
use super::eval::Evaluator;
use super::path_writer::PathWriter;
use super::reduction::Reduction;
use super::width_controller::WidthController;
use crate::runtime::{MemoryBudget, Reservation, TimeSlice};
use crate::search::bounds::Bounds;

/// Runs a beam until it is stuck, lets the constructive solver fill one slab, runs a beam on the
/// smaller box, and so on. It always reaches the goal. On small boards the first beam does.
pub(super) struct BeamRun {
    reduction: Arc<Reduction>,
    pub config: BeamConfig,
    solver: ConstructiveSolver,
    phase: RunPhase,
    /// The width for now, which a time limit may hold below the configured one.
    width: usize,
    controller: Option<WidthController>,
    expanded: u64,
    exhaustive: bool,
    reservation: Reservation,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BeamConfig {
    /// With 0, the constructive solver does everything.
    pub width: usize,
    /// From the goal to the start.
    pub backwards: bool,
    /// Seeds the noise that makes equal runs find different solutions. 0 means no noise.
    pub variant: u64,
    /// The length that its route is likely to have.
    pub expected_moves: usize,
    /// The job's time that was left at the start, if it has a limit.
    pub time_left: Option<Duration>,
    /// How long a run without beams took, under a time limit.
    pub construction_time: Duration,
}

enum RunPhase {
    Construct,
    Search(Box<Beam>),
    /// The writer has had this many moves of the route.
    WritePath(Box<PathWriter>, usize),
}

pub(super) enum RunEnd {
    Solved {
        /// A wider run would find nothing better.
        exhaustive: bool,
        /// The working blank's moves, those into other blanks included.
        moves: usize,
        expanded: u64,
    },
    OutOfMemory {
        needed: u64,
    },
    /// A beam took another board for the goal, because their 64-bit hashes were equal.
    MissedGoal,
}

impl BeamRun {
    pub fn new(reduction: &Arc<Reduction>, config: BeamConfig, memory: &MemoryBudget) -> Self {
        let BeamConfig { width, backwards, expected_moves, time_left, .. } = config;
        let start = if backwards { reduction.start.reversed() } else { reduction.start.clone() };
        Self {
            reduction: reduction.clone(),
            config,
            solver: ConstructiveSolver::new(reduction.clone(), start),
            phase: RunPhase::Construct,
            width,
            controller: time_left.map(|left| WidthController::new(expected_moves, left)),
            expanded: 0,
            exhaustive: false,
            reservation: memory.empty_reservation(),
        }
    }

    /// Narrows or widens the beam to suit the time that is `left`. If even the narrowest is too slow,
    /// the constructive solver takes over while it still has time to finish.
    pub fn adjust_width(&mut self, left: Duration) {
        if self.width <= WidthController::MIN_WIDTH && left < self.config.construction_time {
            if let RunPhase::Search(beam) = &self.phase {
                self.solver.follow(&beam.best_result().route);
                self.phase = RunPhase::Construct;
            }
            self.width = 0;
        } else if let (Some(controller), RunPhase::Search(beam)) =
            (&mut self.controller, &mut self.phase)
            && let Some(width) =
                controller.width(left, self.expanded, self.solver.route().len() + beam.depth())
        {
            self.width = width;
            beam.set_width(width);
        }
    }

    /// Works for a slice, and publishes the path when it is complete.
    pub fn advance(&mut self, slice: &TimeSlice, bounds: &Bounds) -> Poll<RunEnd> {
        loop {
            let before = self.expanded;
            let done = self.step();
            bounds.add_nodes(self.expanded - before);
            let needed = self.bytes() as u64;
            if !self.reservation.resize(needed) {
                return Poll::Ready(RunEnd::OutOfMemory { needed });
            } else if done {
                return Poll::Ready(self.publish(bounds));
            } else if slice.is_over() {
                return Poll::Pending;
            }
        }
    }

    /// Frees all but the reservation.
    pub fn into_reservation(self) -> Reservation {
        self.reservation
    }

    /// Does a little work, and says whether the path is complete.
    fn step(&mut self) -> bool {
        const BOARDS_PER_STEP: u64 = 256;
        const MOVES_PER_STEP: usize = 4096;
        match &mut self.phase {
            RunPhase::Construct => self.construct(),
            RunPhase::Search(beam) => {
                let mut steps =
                    0..BOARDS_PER_STEP / self.width.min(self.config.width).min(64) as u64;
                let Some(result) = steps.find_map(|_| beam.advance(&mut self.expanded)) else {
                    return false;
                };
                self.exhaustive = result.exhaustive && self.solver.route().is_empty();
                self.solver.follow(&result.route);
                let more = !result.solved && self.solver.advance();
                self.phase = if more { RunPhase::Construct } else { self.start_writing() };
            }
            RunPhase::WritePath(writer, written) => {
                let route = self.solver.route();
                let part = *written..route.len().min(*written + MOVES_PER_STEP);
                *written = part.end;
                let direction = |index: usize| match self.config.backwards {
                    true => route[route.len() - 1 - index] ^ 1,
                    false => route[index],
                };
                writer.extend(&self.reduction, part.map(direction));
                return writer.is_complete() || *written == route.len();
            }
        }
        false
    }

    fn construct(&mut self) {
        if self.width > 0
            && let Some(subproblem) = self.solver.subproblem()
        {
            let evaluator = Evaluator::new(&subproblem, self.config.variant);
            let mut beam = Beam::new(subproblem, evaluator, self.config.width);
            beam.set_width(self.width);
            self.phase = RunPhase::Search(Box::new(beam));
        } else if !self.solver.advance() {
            self.phase = self.start_writing();
        }
    }

    fn start_writing(&self) -> RunPhase {
        RunPhase::WritePath(Box::new(PathWriter::new(&self.reduction)), 0)
    }

    fn bytes(&self) -> usize {
        /// The constructive solver's tables and search queue, and the path writer's board.
        const BYTES_PER_CELL: usize = 48;
        let phase = match &self.phase {
            RunPhase::Construct => 0,
            RunPhase::Search(beam) => beam.bytes(),
            RunPhase::WritePath(writer, _) => writer.bytes(),
        };
        BYTES_PER_CELL * self.reduction.grid.cells().len() + self.solver.route().len() + phase
    }

    fn publish(&mut self, bounds: &Bounds) -> RunEnd {
        if let RunPhase::WritePath(writer, _) =
            std::mem::replace(&mut self.phase, RunPhase::Construct)
            && let Some(path) = writer.into_path()
        {
            bounds.update_incumbent(path);
            let (moves, expanded) = (self.solver.route().len(), self.expanded);
            return RunEnd::Solved { exhaustive: self.exhaustive, moves, expanded };
        }
        RunEnd::MissedGoal
    }
}
