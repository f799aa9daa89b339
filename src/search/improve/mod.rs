//! Short solutions without a proof: one at once, then better ones for as long as there is time.

mod construct;
mod grid;
mod problem;
#[cfg(test)]
mod tests;
mod tiles;
mod transcript;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Bounds, Turn};
use crate::budget::{Memory, Reservation, Slice};
use crate::puzzle::Puzzle;
use construct::Builder;
use problem::Problem;
use transcript::Transcript;

/// Finds ever shorter solutions to a solvable puzzle without fixed cells, on a box with at least
/// two axes longer than 1.
pub(crate) struct Improver {
    puzzle: Puzzle,
    problem: OnceLock<Option<Arc<Problem>>>,
    first: Mutex<(Option<(Builder, Transcript)>, Reservation)>,
}

impl Improver {
    pub fn new(puzzle: &Puzzle, memory: &Memory) -> Self {
        let first = Mutex::new((None, memory.nothing()));
        Self { puzzle: puzzle.clone(), problem: OnceLock::new(), first }
    }

    /// Works for one slice. Any number of threads may call this at once.
    pub fn work(&self, slice: &Slice, bounds: &Bounds) -> Turn {
        let problem = self.problem.get_or_init(|| Problem::new(&self.puzzle).map(Arc::new));
        let Some(problem) = problem else { return Turn::Finished };
        let Some(mut first) = self.first.try_lock() else { return Turn::Idle };
        let (work, held) = &mut *first;
        let (mut builder, mut transcript) = work.take().unwrap_or_else(|| {
            (Builder::new(problem.clone(), problem.start.clone()), Transcript::new(problem))
        });
        while !transcript.is_complete() {
            let more = builder.advance();
            transcript.extend(problem, builder.route());
            builder.route().clear();
            assert!(more || transcript.is_complete(), "construction ends on the goal");
            if !held.resize(transcript.path().as_bytes().len() as u64) {
                return Turn::Finished;
            }
            if slice.is_over() {
                *work = Some((builder, transcript));
                return Turn::Worked;
            }
        }
        bounds.offer(transcript.into_path());
        Turn::Finished
    }
}
