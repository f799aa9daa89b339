//! A solve on the compute threads, which runs only while it has its working memory.
//!
//! When memory is short, searches use it in rotation. One that has had its quantum of thread time
//! while another waits is *suspended*: it is replaced by a solve that resumes from its checkpoint,
//! which frees everything but the bounds, the best solution and the frontier. It then waits for
//! memory again. The quantum doubles each time, so the work that is lost is at most half of all.
//!
//! A search that looks small does not wait. It begins in the headroom, the part of the budget that
//! is kept for small work, and queues for memory only if it runs for long. A burst of such searches
//! can fill the headroom, so tiny ones have a queue of their own for that case.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::{Mutex, RwLock};
use tokio::sync::{Semaphore, watch};

use super::error::Fault;
use super::limits::{FIRST_QUANTUM, HEAD_START, MAX_UNINTERRUPTED_TIME};
use super::memory::JobMemory;
use super::memory_queue::Grant;
use super::pool::Pool;
use super::scheduler::{Parallelism, WorkClass, cost};
use crate::engine::{Answer, Checkpoint, Engine, SolveHandle, StopCause};
use crate::puzzle::{Content, Puzzle};
use crate::runtime::{Limits, SLICE, SliceStatus, StopFlag};
use crate::server::job_spec::Priority;

/// A search is presumed small for its head start if no more cells than this differ from the goal.
const MAX_SMALL_MISPLACED: usize = 64;

/// A node limit up to this ends a search within milliseconds.
const MAX_SMALL_NODES: u64 = 100_000;

/// Boards up to this size have so few states that they count as small work for [`TINY_TIME`].
const MAX_TINY_CELLS: usize = 10;
const TINY_TIME: Duration = Duration::from_secs(5);

/// Other machines that can work on a job, besides the compute threads.
pub(crate) trait RemoteExecutor: Send + Sync {
    /// Helps with the solve, if it can, until the future is dropped.
    fn assist<'a>(&'a self, handle: &'a SolveHandle) -> BoxFuture<'a, Infallible>;

    /// The number of workers that have reported lately.
    fn active_workers(&self) -> usize;
}

/// The threads and the memory that all searches share.
pub(super) struct Compute {
    pub engine: Engine,
    pub pool: Pool,
    pub memory: Arc<JobMemory>,
    /// A search that is stopped while it waits for memory needs a little to make its answer. Each
    /// holds one of these permits meanwhile, so that cancelling thousands has a bounded cost.
    answer_permits: Semaphore,
}

pub(super) struct ScheduledSearch {
    /// Its budget includes the headroom until `is_large` is raised.
    engine: Engine,
    memory: Arc<JobMemory>,
    puzzle: Puzzle,
    limits: Limits,
    class: WorkClass,
    working_memory: u64,
    /// The thread time for which it may use the headroom.
    small_time: Duration,
    /// It has at most [`MAX_TINY_CELLS`] misplaced cells, or a limit that keeps it short.
    is_tiny: bool,
    is_large: Arc<StopFlag>,
    /// Replaced by each suspension.
    handle: Mutex<SolveHandle>,
    /// Each slice holds the read lock. A suspension takes the write lock, and so waits for them.
    slices: RwLock<()>,
    run: Mutex<RunState>,
    /// The length of the best solution that has been replayed.
    best_length: watch::Sender<Option<u64>>,
}

#[derive(Default)]
struct RunState {
    /// The number of slices so far, times their length.
    worked: Duration,
    quantum: Duration,
    memory: SearchMemory,
    checkpoint_memory: Grant,
    is_finished: bool,
}

/// Where a search has its working memory from.
#[derive(Default)]
enum SearchMemory {
    /// It has none, and asks for it in its first slice.
    #[default]
    NotBegun,
    Headroom {
        _grant: Grant,
    },
    /// It may keep the memory at least until it has worked for `until`.
    Granted {
        _grant: Grant,
        until: Duration,
    },
    /// It gets no more slices, and holds its memory only until it has been suspended.
    Suspending {
        _previous: Box<SearchMemory>,
    },
    Suspended,
}

impl Compute {
    pub fn new(engine: Engine) -> Self {
        Self {
            pool: Pool::new(engine.threads()),
            memory: Arc::new(JobMemory::new(engine.memory())),
            answer_permits: Semaphore::new(2 * engine.threads()),
            engine,
        }
    }

    /// Works on `search` until it is finished, or until `stopped`.
    pub async fn run(
        &self,
        search: &Arc<ScheduledSearch>,
        remote: Option<&dyn RemoteExecutor>,
        stopped: impl Future<Output = StopCause>,
    ) -> Result<Answer, Fault> {
        let cause = tokio::select! {
            biased;
            cause = stopped => Some(cause),
            cause = self.run_and_suspend(search, remote) => cause?,
        };
        let Some(cause) = cause else { return Ok(search.handle().answer()) };
        let has_memory = matches!(
            search.run.lock().memory,
            SearchMemory::Headroom { .. } | SearchMemory::Granted { .. }
        );
        let _permit = if has_memory { None } else { Some(self.answer_permits.acquire().await) };
        let handle = search.handle();
        handle.stop(cause);
        // As new work, the slices that make the answer do not wait behind long searches.
        let (class, stopped) =
            (WorkClass { priority: Priority::High, ..search.class }, handle.clone());
        self.pool.schedule(class, Parallelism::Any, move || stopped.work(SLICE, |_| ())).await?;
        Ok(handle.answer())
    }

    /// Returns `None` if the search has finished, and otherwise why it must stop.
    async fn run_and_suspend(
        &self,
        search: &Arc<ScheduledSearch>,
        remote: Option<&dyn RemoteExecutor>,
    ) -> Result<Option<StopCause>, Fault> {
        let mut must_wait = search.small_time.is_zero();
        loop {
            if must_wait {
                search.wait_for_memory().await;
            }
            let (handle, worker) = (search.handle(), search.clone());
            let assist = async move {
                match remote {
                    Some(remote) => remote.assist(&handle).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                biased;
                ended = self.pool.schedule(search.class, Parallelism::Any, move || worker.work()) => ended?,
                never = assist => match never {},
            }
            if search.run.lock().is_finished {
                return Ok(None);
            }
            let search = search.clone();
            if !self.pool.call(move || search.suspend()).await? {
                return Ok(Some(StopCause::Memory));
            }
            must_wait = true;
        }
    }
}

impl ScheduledSearch {
    /// A search that goes on from `checkpoint`. It costs nothing until it is run.
    pub fn new(
        compute: &Compute,
        puzzle: &Puzzle,
        limits: Limits,
        priority: Priority,
        checkpoint: Option<Checkpoint>,
    ) -> Arc<Self> {
        let (memory, is_large) = (compute.memory.clone(), Arc::<StopFlag>::default());
        let engine = compute.engine.with_budget(memory.budget.for_small_work(is_large.clone()));
        let size = estimated_size(puzzle, limits);
        let small_time = if puzzle.shape().cell_count() <= MAX_TINY_CELLS {
            TINY_TIME
        } else if size <= MAX_SMALL_MISPLACED {
            HEAD_START
        } else {
            Duration::ZERO
        };
        // A search that will soon end by itself would only lose work by a suspension.
        let short_limit = limits.time.filter(|&time| time <= MAX_UNINTERRUPTED_TIME);
        let quantum = FIRST_QUANTUM + short_limit.unwrap_or_default() * 2 * engine.threads() as u32;
        let checkpoint_memory = checkpoint.as_ref().and_then(|from| reserve_for(from, &memory));
        let checkpoint_memory = checkpoint_memory.unwrap_or_default();
        let handle = engine.resume(puzzle, limits, checkpoint.unwrap_or_default());
        Arc::new(Self {
            class: WorkClass { priority, size: 1 + (size + 1).ilog2() },
            working_memory: engine.working_memory(puzzle),
            best_length: watch::Sender::new(handle.progress().best_length),
            run: Mutex::new(RunState { quantum, checkpoint_memory, ..RunState::default() }),
            handle: Mutex::new(handle),
            slices: RwLock::new(()),
            puzzle: puzzle.clone(),
            engine,
            memory,
            limits,
            small_time,
            is_tiny: size <= MAX_TINY_CELLS,
            is_large,
        })
    }

    /// The solve as it is now. Do not keep it: a suspension frees memory by dropping it.
    pub fn handle(&self) -> SolveHandle {
        self.handle.lock().clone()
    }

    pub fn watch_best_length(&self) -> watch::Receiver<Option<u64>> {
        self.best_length.subscribe()
    }

    async fn wait_for_memory(&self) {
        if self.is_tiny && !self.is_large.is_raised() {
            let queue = &self.memory.tiny_searches;
            let grant = queue.acquire(self.working_memory, u64::MAX, Duration::ZERO).await;
            self.run.lock().memory = SearchMemory::Headroom { _grant: grant };
            return;
        }
        let expected = self.run.lock().quantum.min(self.limits.time.unwrap_or(Duration::MAX));
        let weighted_time = expected * cost(self.class.priority);
        let grant =
            self.memory.searches.acquire(self.working_memory, u64::MAX, weighted_time).await;
        self.run.lock().grant(grant);
    }

    /// Works for one slice. `Finished` means that the search has finished or must be suspended.
    fn work(&self) -> SliceStatus {
        let _slice = self.slices.read();
        if !self.may_work() {
            return SliceStatus::Finished;
        }
        let status = self.handle().work(SLICE, |solution| {
            self.best_length.send_replace(Some(solution.length()));
        });
        if status == SliceStatus::Finished {
            self.run.lock().is_finished = true;
        }
        status
    }

    /// Makes sure that the search has memory for one more slice.
    fn may_work(&self) -> bool {
        let (mut run, JobMemory { budget, searches, .. }) = (self.run.lock(), &*self.memory);
        run.worked += SLICE;
        // The last slice of the head start gives the headroom back. As older work, the search could
        // wait long for another.
        let is_small = run.worked < self.small_time;
        if !is_small {
            self.is_large.raise();
        }
        match run.memory {
            SearchMemory::Suspending { .. } | SearchMemory::Suspended => return false,
            SearchMemory::Headroom { .. } if is_small => return true,
            SearchMemory::Granted { until, .. } => {
                if run.worked < until || !searches.has_waiters() {
                    return true;
                }
            }
            SearchMemory::NotBegun | SearchMemory::Headroom { .. } => {
                // Whatever this search has taken from the headroom must not stay there for long.
                if budget.has_headroom()
                    && let Some(grant) = searches.try_acquire(self.working_memory)
                {
                    run.grant(grant);
                    return true;
                }
                if is_small
                    && let Some(reservation) = self.engine.memory().reserve(self.working_memory)
                {
                    run.memory = SearchMemory::Headroom { _grant: reservation.into() };
                    return true;
                }
            }
        }
        run.memory =
            SearchMemory::Suspending { _previous: Box::new(std::mem::take(&mut run.memory)) };
        false
    }

    /// Frees the search's memory. Returns false if there is no room for what it would keep.
    fn suspend(&self) -> bool {
        let _no_slices = self.slices.write();
        let checkpoint = self.handle().checkpoint();
        self.run.lock().checkpoint_memory = Grant::default();
        let Some(checkpoint_memory) = reserve_for(&checkpoint, &self.memory) else { return false };
        let resumed = self.engine.resume(&self.puzzle, self.limits, checkpoint);
        let old = std::mem::replace(&mut *self.handle.lock(), resumed);
        drop(old);
        let mut run = self.run.lock();
        (run.memory, run.checkpoint_memory) = (SearchMemory::Suspended, checkpoint_memory);
        // A slice may have finished the old solve just now. The new one must get there itself.
        run.is_finished = false;
        true
    }
}

impl RunState {
    fn grant(&mut self, grant: Grant) {
        self.memory = SearchMemory::Granted { _grant: grant, until: self.worked + self.quantum };
        self.quantum *= 2;
    }
}

fn reserve_for(checkpoint: &Checkpoint, memory: &JobMemory) -> Option<Grant> {
    let bytes = postcard::experimental::serialized_size(checkpoint).ok()?;
    memory.reserve_checkpoint(bytes as u64)
}

/// A cheap guess at the length of a search: the number of cells that differ from the goal, or 0 if
/// a limit keeps the search short. It decides only which queue the search begins in.
fn estimated_size(puzzle: &Puzzle, limits: Limits) -> usize {
    if limits.time.is_some_and(|time| time <= HEAD_START)
        || limits.nodes.is_some_and(|nodes| nodes <= MAX_SMALL_NODES)
    {
        return 0;
    }
    let cells = puzzle.start().cells().iter().zip(puzzle.goal().cells());
    cells.filter(|&(start, goal)| start != goal && *goal != Content::Any).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Config, Outcome};
    use crate::puzzle::Goal;
    use crate::server::jobs::limits::SEARCH_ALLOWANCE;

    #[tokio::test]
    async fn a_tiny_search_does_not_wait_for_long_ones_that_have_filled_the_headroom() {
        let compute = Compute::new(Engine::new(Config::default().with_threads(1).without_cache()));
        let JobMemory { budget, searches, .. } = &*compute.memory;
        let _long = (searches.try_acquire(SEARCH_ALLOWANCE), searches.overdraw(budget.limit()));

        let puzzle = Puzzle::new("4 1 3/7 2 6/0 5 8".parse().unwrap(), Goal::Last).unwrap();
        let search =
            ScheduledSearch::new(&compute, &puzzle, Limits::default(), Priority::Normal, None);
        let run = compute.run(&search, None, std::future::pending());
        let answer = tokio::time::timeout(Duration::from_secs(60), run).await.unwrap().unwrap();
        assert_eq!((answer.outcome, answer.length()), (Outcome::Optimal, Some(6)));
    }
}
