//! The bounds, memory and yield counter that a search coroutine works with.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::puzzle::Puzzle;
use crate::puzzle::geometry::grid::GridGraph;
use crate::runtime::coroutine::{Coroutine, YieldCounter, yield_now};
use crate::runtime::{MemoryBudget, Reservation};
use crate::search::bounds::Bounds;

/// How long a search waits for memory in all. There is a limit because searches keep their states
/// while they wait, so they may be waiting for each other.
const MAX_MEMORY_WAIT: Duration = Duration::from_secs(10);

/// The searches of a single solve can fill a smaller budget, and would then wait for each other.
const MIN_SHARED_BUDGET: u64 = 4 << 20;

/// Makes the coroutine with which one more thread joins a search.
pub(super) type Invitation = Box<dyn Fn(SearchContext) -> Coroutine<()> + Send>;

pub(crate) struct SearchContext {
    /// The puzzle's box, which all its subproblems share.
    pub grid: Arc<GridGraph>,
    pub bounds: Arc<Bounds>,
    pub counter: YieldCounter,
    pub memory: MemoryBudget,
    /// The most that one reservation may hold, so that other work keeps some room.
    pub max_bytes: u64,
    wait_left: Duration,
    pub(super) is_paused: Arc<AtomicBool>,
    pub(super) invitation: Arc<Mutex<Option<Invitation>>>,
}

impl SearchContext {
    pub fn new(
        puzzle: &Puzzle,
        bounds: &Arc<Bounds>,
        memory: &MemoryBudget,
        max_bytes: u64,
    ) -> Self {
        Self::on_grid(
            Arc::new(GridGraph::new(puzzle.shape().squeezed())),
            bounds,
            memory,
            max_bytes,
        )
    }

    /// A context for another coroutine on the same puzzle.
    pub fn fork(&self) -> Self {
        Self::on_grid(self.grid.clone(), &self.bounds, &self.memory, self.max_bytes)
    }

    fn on_grid(
        grid: Arc<GridGraph>,
        bounds: &Arc<Bounds>,
        memory: &MemoryBudget,
        max_bytes: u64,
    ) -> Self {
        Self {
            grid,
            bounds: bounds.clone(),
            counter: YieldCounter::default(),
            memory: memory.clone(),
            max_bytes,
            wait_left: MAX_MEMORY_WAIT,
            is_paused: Arc::default(),
            invitation: Arc::default(),
        }
    }

    /// Reserves memory that the search can do without, and so never waits.
    pub fn try_reserve(&self, bytes: u64) -> Option<Reservation> {
        if bytes > self.max_bytes { None } else { self.memory.reserve(bytes) }
    }

    /// Reserves memory that the search needs, and [waits](Self::wait_for) for it if that may help.
    pub async fn resize(&mut self, reservation: &mut Reservation, bytes: u64) -> bool {
        while bytes > self.max_bytes || !reservation.resize(bytes) {
            if self.wait_for(bytes).await.is_none() {
                return false;
            }
        }
        true
    }

    /// Pauses after a reservation of `bytes` was refused, or returns none if waiting is of no use.
    /// If at most half of `max_bytes` is refused, other solves must be holding the budget.
    pub async fn wait_for(&mut self, bytes: u64) -> Option<()> {
        let is_shared = self.memory.limit() >= MIN_SHARED_BUDGET;
        if !is_shared || bytes > self.max_bytes / 2 || self.wait_left.is_zero() {
            return None;
        }
        let began = Instant::now();
        self.pause().await;
        self.wait_left = self.wait_left.saturating_sub(began.elapsed());
        Some(())
    }

    /// Gives the thread back, because this coroutine has nothing to do just now.
    pub async fn pause(&mut self) {
        self.is_paused.store(true, Relaxed);
        yield_now().await;
        self.is_paused.store(false, Relaxed);
    }

    /// From now on, each thread that finds the task's coroutines busy starts a `helper`.
    pub fn invite_helpers<F>(&self, helper: impl Fn(SearchContext) -> F + Send + 'static)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        *self.invitation.lock() = Some(Box::new(move |context| Coroutine::new(helper(context))));
    }

    /// Runs `work` here and on each thread that comes by, and returns when all have ended. They
    /// must share one supply of work, and end when it is used up.
    pub async fn run_with_helpers<F>(&mut self, work: impl Fn(Self) -> F + Send + Sync + 'static)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let work = Arc::new(work);
        let (shared, invitation) = (work.clone(), Arc::downgrade(&self.invitation));
        self.invite_helpers(move |context| {
            let (work, invitation) = (shared.clone(), invitation.clone());
            async move {
                work(context).await;
                drop(invitation.upgrade().and_then(|invitation| invitation.lock().take()));
            }
        });
        work(self.fork()).await;
        self.stop_inviting();
        while Arc::strong_count(&work) > 1 {
            self.pause().await;
        }
    }

    pub fn stop_inviting(&self) {
        self.invitation.lock().take();
    }
}
