//! Short solutions without a proof: one at once, then better ones for as long as there is time.
//!
//! `docs/short-solutions.md` describes the method.

mod attempt;
mod beam;
mod construct;
mod guide;
mod keys;
mod problem;
mod relief;
mod schedule;
#[cfg(test)]
mod tests;
mod throttle;
mod tiles;
mod trail;
#[cfg(feature = "tuning")]
pub mod training;
mod transcript;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Bounds;
pub(crate) use super::astar::weighted as weighted_astar;
use crate::puzzle::Puzzle;
use crate::runtime::{MemoryBudget, Reservation, SliceStatus, TimeSlice};
use attempt::Attempt;
use problem::Problem;
use schedule::Schedule;

/// Finds ever shorter solutions to a solvable puzzle without fixed cells, on a box with at least
/// two axes longer than 1.
///
/// Each thread works on an attempt of its own, and parks it between slices.
pub(crate) struct BeamSearch {
    puzzle: Puzzle,
    memory: MemoryBudget,
    /// Set up by the first slice. None if the puzzle is unsolvable after all.
    workshop: OnceLock<Option<Workshop>>,
}

struct Workshop {
    problem: Arc<Problem>,
    schedule: Mutex<Schedule>,
    parked: Mutex<VecDeque<Attempt>>,
    /// Covers the best path.
    held: Mutex<Reservation>,
}

impl BeamSearch {
    pub fn new(puzzle: &Puzzle, memory: &MemoryBudget) -> Self {
        Self { puzzle: puzzle.clone(), memory: memory.clone(), workshop: OnceLock::new() }
    }

    /// Works for one slice, or until an attempt ends. Any number of threads may call this at once.
    ///
    /// `time_left` is what remains of the job's time limit. The last attempts end just before it.
    pub fn work_within(
        &self,
        slice: &TimeSlice,
        bounds: &Bounds,
        time_left: Option<Duration>,
    ) -> SliceStatus {
        let called = Instant::now();
        let Some(Workshop { problem, schedule, parked, held }) = self.workshop() else {
            return SliceStatus::Finished;
        };
        let resumed = parked.lock().pop_front();
        let mut attempt = match resumed {
            Some(attempt) => attempt,
            None => {
                let mut schedule = schedule.lock();
                match schedule.next(time_left) {
                    Some(plan) => Attempt::new(problem, plan, &self.memory),
                    None if schedule.has_more() => return SliceStatus::Idle,
                    None => return SliceStatus::Finished,
                }
            }
        };
        if let Some(left) = time_left {
            attempt.keep_pace(left);
        }
        match attempt.advance(slice, bounds) {
            Poll::Pending => parked.lock().push_back(attempt),
            Poll::Ready(report) => {
                let left = time_left.map(|left| left.saturating_sub(called.elapsed()));
                let plan = attempt.plan;
                drop(attempt); // The schedule asks who else holds memory.
                schedule.lock().end(plan, report, left);
                let bytes = bounds.incumbent().map_or(0, |path| path.as_bytes().len() as u64);
                // The path exists already: if others have just taken its room, it stays uncounted.
                let _ = held.lock().resize(bytes);
            }
        }
        SliceStatus::Worked
    }

    fn workshop(&self) -> &Option<Workshop> {
        self.workshop.get_or_init(|| {
            let problem = Arc::new(Problem::new(&self.puzzle)?);
            let schedule = Mutex::new(Schedule::new(&problem, &self.memory));
            Some(Workshop {
                problem,
                schedule,
                parked: Mutex::default(),
                held: Mutex::new(self.memory.empty_reservation()),
            })
        })
    }
}
