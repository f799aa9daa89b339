//! The bounds, memory and yield counter that an A* coroutine works with, and the task that runs
//! such a coroutine.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::puzzle::Puzzle;
use crate::puzzle::geometry::grid::GridGraph;
use crate::runtime::coroutine::{YieldCounter, yield_now};
use crate::runtime::{MemoryBudget, Reservation, SharedCoroutine, SliceStatus, TimeSlice};
use crate::search::bounds::Bounds;

/// How long a search waits for memory in all. There is a limit because searches keep their states
/// while they wait, so they may be waiting for each other.
const MAX_MEMORY_WAIT: Duration = Duration::from_secs(10);

pub(crate) struct SearchContext {
    /// The puzzle's box, which all its subproblems share.
    pub grid: Arc<GridGraph>,
    pub bounds: Arc<Bounds>,
    pub counter: YieldCounter,
    pub memory: MemoryBudget,
    /// The most that one reservation may hold, so that other work keeps some room.
    pub max_bytes: u64,
    wait_left: Duration,
    is_waiting: Arc<AtomicBool>,
}

impl SearchContext {
    pub fn new(
        puzzle: &Puzzle,
        bounds: &Arc<Bounds>,
        memory: &MemoryBudget,
        max_bytes: u64,
    ) -> Self {
        Self {
            grid: Arc::new(GridGraph::new(puzzle.shape().squeezed())),
            bounds: bounds.clone(),
            counter: YieldCounter::default(),
            memory: memory.clone(),
            max_bytes,
            wait_left: MAX_MEMORY_WAIT,
            is_waiting: Arc::default(),
        }
    }

    /// Reserves memory that the search can do without, and so never waits.
    pub fn try_reserve(&self, bytes: u64) -> Option<Reservation> {
        if bytes > self.max_bytes { None } else { self.memory.reserve(bytes) }
    }

    /// Reserves memory that the search needs. If at most half of `max_bytes` is refused, other
    /// solves must be holding the budget, so it waits for them to free some.
    pub async fn resize(&mut self, reservation: &mut Reservation, bytes: u64) -> bool {
        while bytes > self.max_bytes || !reservation.resize(bytes) {
            if bytes > self.max_bytes / 2 || self.wait_left.is_zero() {
                return false;
            }
            let began = Instant::now();
            self.is_waiting.store(true, Relaxed);
            yield_now().await;
            self.is_waiting.store(false, Relaxed);
            self.wait_left = self.wait_left.saturating_sub(began.elapsed());
        }
        true
    }
}

/// A search that any thread can continue, but only one thread at a time.
pub(crate) struct AStarTask {
    /// Its output is the reservation for the path that it found, which outlives the search.
    coroutine: SharedCoroutine<Reservation>,
    is_waiting: Arc<AtomicBool>,
}

impl AStarTask {
    pub fn new<F>(context: SearchContext, search: impl FnOnce(SearchContext) -> F) -> Self
    where
        F: Future<Output = Reservation> + Send + 'static,
    {
        let is_waiting = context.is_waiting.clone();
        Self { coroutine: SharedCoroutine::new(search(context)), is_waiting }
    }

    /// Works until the slice is over. It is `Idle` while it waits for memory, or if another thread
    /// is at work, and `Finished` if it had ended before the call.
    pub fn advance(&self, slice: &TimeSlice) -> SliceStatus {
        let one_step = slice.at_most(Duration::ZERO);
        loop {
            let status = self.coroutine.advance(&one_step);
            if self.is_waiting.load(Relaxed) {
                return SliceStatus::Idle;
            }
            let has_ended = self.coroutine.output().is_some();
            if status != SliceStatus::Worked || has_ended || slice.is_over() {
                return status;
            }
        }
    }
}
