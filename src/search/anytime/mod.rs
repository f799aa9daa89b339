//! The anytime searches, which prove nothing. They find a solution early, and then shorter ones for
//! as long as there is time.
//!
//! [`BeamSearch`] is for boards without fixed cells, and [`weighted_astar`] for boards with them.
//! `docs/short-solutions.md` describes both.

mod beam;
mod beam_run;
mod blank_potential;
mod construct;
mod eval;
mod incremental_hash;
mod path_arena;
mod path_writer;
mod permutation;
mod reduction;
mod restarts;
mod sub_box;
#[cfg(test)]
mod tests;
#[cfg(any(test, feature = "tuning"))]
pub mod training;
mod weighted;
mod width_controller;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::astar;
use super::bounds::Bounds;
use crate::puzzle::{Content, Puzzle};
use crate::runtime::{MemoryBudget, Reservation, SliceStatus, TimeSlice};
use beam_run::BeamRun;
use reduction::Reduction;
use restarts::RestartPolicy;
pub(crate) use weighted::weighted_astar;

/// An upper estimate of the bytes that the anytime search holds without reserving them.
pub(crate) fn working_memory(puzzle: &Puzzle) -> u64 {
    if puzzle.start().cells().contains(&Content::Fixed) {
        // The state spaces of the whole puzzle, and of one subgoal or window.
        return 2 * astar::working_memory(puzzle);
    }
    // The reduction. Each run reserves all that is its own.
    let shape = puzzle.shape().squeezed();
    ((4 << 10) + shape.cell_count() * (48 + 4 * shape.axes())) as u64
}

/// Finds ever shorter solutions to a solvable puzzle without fixed cells, on a box with at least
/// two axes longer than 1.
///
/// Each thread works on a run of its own, and parks it between slices for any thread to continue.
pub(crate) struct BeamSearch {
    puzzle: Puzzle,
    memory: MemoryBudget,
    /// Set up by the first slice. None if the puzzle is unsolvable after all.
    shared: OnceLock<Option<SharedBeamState>>,
}

struct SharedBeamState {
    reduction: Arc<Reduction>,
    restarts: Mutex<RestartPolicy>,
    parked: Mutex<VecDeque<BeamRun>>,
    /// The reservation for the incumbent's path.
    incumbent_memory: Mutex<Reservation>,
}

impl BeamSearch {
    pub fn new(puzzle: &Puzzle, memory: &MemoryBudget) -> Self {
        Self { puzzle: puzzle.clone(), memory: memory.clone(), shared: OnceLock::new() }
    }

    /// Works for one slice, or until a run ends. Any number of threads may call this at once.
    ///
    /// `time_left` is what remains of the job's time limit. The last runs end just before it.
    pub fn work(
        &self,
        slice: &TimeSlice,
        bounds: &Bounds,
        time_left: Option<Duration>,
    ) -> SliceStatus {
        let called = Instant::now();
        let Some(SharedBeamState { reduction, restarts, parked, incumbent_memory }) = self.shared()
        else {
            return SliceStatus::Finished;
        };
        let resumed = parked.lock().pop_front();
        let mut run = match resumed {
            Some(run) => run,
            None => {
                let mut restarts = restarts.lock();
                match restarts.next(time_left) {
                    Some(config) => BeamRun::new(reduction, config, &self.memory),
                    None if restarts.has_more() => return SliceStatus::Idle,
                    None => return SliceStatus::Finished,
                }
            }
        };
        if let Some(left) = time_left {
            run.adjust_width(left);
        }
        match run.advance(slice, bounds) {
            Poll::Pending => parked.lock().push_back(run),
            Poll::Ready(end) => {
                let left = time_left.map(|left| left.saturating_sub(called.elapsed()));
                let (config, mut reservation) = (run.config, run.into_reservation());
                // If this run found the incumbent, its reservation only shrinks, which cannot fail.
                let mut incumbent_memory = incumbent_memory.lock();
                let bytes = bounds.incumbent().map_or(0, |path| path.as_bytes().len() as u64);
                if reservation.resize(bytes) {
                    *incumbent_memory = reservation;
                }
                restarts.lock().end(config, end, left);
            }
        }
        SliceStatus::Worked
    }

    fn shared(&self) -> &Option<SharedBeamState> {
        self.shared.get_or_init(|| {
            let reduction = Arc::new(Reduction::new(&self.puzzle)?);
            let restarts = Mutex::new(RestartPolicy::new(&reduction, &self.memory));
            Some(SharedBeamState {
                reduction,
                restarts,
                parked: Mutex::default(),
                incumbent_memory: Mutex::new(self.memory.empty_reservation()),
            })
        })
    }
}
