//! The anytime search with one working blank, for boards without fixed cells.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::beam_run::{BeamConfig, BeamRun};
use super::eval::Evaluator;
use super::reduction::Reduction;
use super::restarts::RestartPolicy;
use crate::puzzle::{Path, Puzzle};
use crate::runtime::{MemoryBudget, Reservation, SliceStatus, TimeSlice};
use crate::search::astar::context::SearchContext;
use crate::search::bounds::Bounds;

/// Finds ever shorter solutions to a solvable puzzle without fixed cells, on a box with at least
/// two axes longer than 1.
///
/// Each thread works on a run of its own, and parks it between slices for any thread to continue.
pub(super) struct BeamSearch {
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

/// The solution of a single run of this width. None if memory runs out.
pub(super) async fn solve_once(
    puzzle: &Puzzle,
    width: usize,
    context: &mut SearchContext,
) -> Option<Path> {
    let reduction = Arc::new(Reduction::new(puzzle)?);
    let width = if Evaluator::suits(reduction.grid.shape()) { width } else { 0 };
    let config = BeamConfig { width, ..BeamConfig::default() };
    let (mut run, bounds) = (BeamRun::new(&reduction, config, &context.memory), Bounds::new(None));
    loop {
        let nodes_before = bounds.nodes();
        let step = run.advance(&TimeSlice::new(Duration::ZERO, bounds.stop_flag()), &bounds);
        context.bounds.add_nodes(bounds.nodes() - nodes_before);
        if step.is_ready() {
            return bounds.incumbent().map(Arc::unwrap_or_clone);
        }
        context.counter.spend(256).await;
    }
}
