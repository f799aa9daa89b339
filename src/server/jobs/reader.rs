//! Reading a job's solutions: the best so far, each shorter one, and a stored one.
//!
//! Readers of the same solution share one copy, and wait for memory before they get it. The waiting
//! is done in a task of its own, because a stream whose client does not read is not polled, and
//! would hold up everyone who waits behind it.

use std::sync::Arc;
use std::time::Duration;

use futures::Stream;
use tokio_util::task::AbortOnDropHandle;

use super::error::{Error, Fault};
use super::job::Job;
use super::limits::{MAX_SOLUTION_OVERDRAFT, UNBUDGETED_BYTES};
use super::memory_queue::Grant;
use super::queue::Jobs;
use super::result::{HeldMoves, JobResult, outcome_of};
use crate::engine::{Outcome, Progress, StopCause};
use crate::puzzle::{Path, Solution};
use crate::runtime::coroutine::Coroutine;
use crate::server::job_spec::{AnswerSummary, JobOutcome};

/// One client's view of a job.
#[derive(Clone)]
pub(crate) struct JobReader {
    pub jobs: Arc<Jobs>,
    pub job: Arc<Job>,
}

impl JobReader {
    /// What the job would end with if it stopped now; none if it has ended.
    pub async fn snapshot(&self) -> Result<Option<JobResult>, Error> {
        in_task(self.clone().take_snapshot()).await
    }

    /// The best solution so far and then shorter ones, until the job ends. Each is the newest at
    /// the time when it is asked for.
    pub fn solutions(&self) -> impl Stream<Item = Result<JobResult, Error>> {
        async_stream::try_stream! {
            let lengths = self.job.admitted().await?.map(|search| search.watch_best_length());
            let Some(mut lengths) = lengths else { return };
            let mut last = u64::MAX;
            while lengths.wait_for(|best| best.is_some_and(|best| best < last)).await.is_ok() {
                let Some(result) = self.snapshot().await? else { return };
                last = result.length().expect("a search never loses its best solution");
                yield result;
            }
        }
    }

    /// `result` with its moves, which are loaded if they are only in the store.
    pub async fn with_moves(&self, result: JobResult) -> Result<JobResult, Error> {
        match result.length() {
            Some(length) if result.solution().is_none() => {
                Ok(JobResult { moves: in_task(self.clone().load_moves(length)).await?, ..result })
            }
            _ => Ok(result),
        }
    }

    async fn take_snapshot(self) -> Result<Option<JobResult>, Error> {
        let mut shared = self.job.shared_moves.lock().await;
        let progress = self.job.admitted().await?.map(|search| search.handle().progress());
        let Some(progress) = progress else { return Ok(None) };
        if let Some(moves) = shared.upgrade()
            && let Some(solution) = &moves.solution
            && progress.best_length == Some(solution.length())
            && progress.lower_bound < solution.length()
        {
            return Ok(Some(JobResult { outcome: bounded(&progress), moves }));
        }
        // The search may drop this solution at any time, so the reader counts it as its own. A
        // move takes about a byte, and the solution can only get shorter during the wait.
        let memory = self.wait_for_memory(progress.best_length.unwrap_or(0)).await?;
        let snapshot = self.job.admitted().await?.map(|search| search.handle().snapshot());
        let Some(snapshot) = snapshot else { return Ok(None) };
        let answer = self.run_in_slices(snapshot).await?;
        let outcome = outcome_of(&answer);
        let moves =
            Arc::new(HeldMoves { solution: answer.solution, memory, is_over_budget: false });
        *shared = Arc::downgrade(&moves);
        Ok(Some(JobResult { outcome, moves }))
    }

    /// Replays the stored moves, so that a damaged solution is never served.
    async fn load_moves(self, length: u64) -> Result<Arc<HeldMoves>, Error> {
        let mut shared = self.job.shared_moves.lock().await;
        if let Some(moves) = shared.upgrade() {
            return Ok(moves);
        }
        let (store, entry) = self.jobs.stored(self.job.id).await?;
        let memory = self.wait_for_memory(entry.moves_bytes).await?;
        let Some(bytes) = store.moves(self.job.id).await? else {
            return Err(self.jobs.why_unreadable(self.job.id).await);
        };
        let puzzle = self.job.spec.puzzle.clone();
        let replay = async move {
            let path = Path::from_bytes_in_slices(puzzle.shape(), bytes).await?;
            Solution::replay_in_slices(&puzzle, Arc::new(path)).await
        };
        let solution = self.run_in_slices(replay).await?;
        if solution.as_ref().map(Solution::length) != Some(length) {
            return Err(Fault("the stored solution is damaged".into()).into());
        }
        let moves = Arc::new(HeldMoves { solution, memory, is_over_budget: false });
        *shared = Arc::downgrade(&moves);
        Ok(moves)
    }

    async fn wait_for_memory(&self, bytes: u64) -> Result<Grant, Error> {
        let memory = &self.jobs.runner.compute.memory;
        if bytes <= UNBUDGETED_BYTES {
            return Ok(Grant::default());
        }
        if bytes > MAX_SOLUTION_OVERDRAFT.max(memory.budget.limit() - memory.headroom) {
            return Err(Error::OutOfMemory);
        }
        Ok(memory.solutions.acquire(bytes, MAX_SOLUTION_OVERDRAFT, Duration::ZERO).await)
    }

    async fn run_in_slices<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Fault> {
        let mut work = Coroutine::new(work);
        self.jobs.pool().advance(move |slice| work.advance(slice)).await
    }
}

/// The outcome of a search that is stopped with a solution and no proof.
fn bounded(progress: &Progress) -> JobOutcome {
    JobOutcome::Finished(AnswerSummary {
        outcome: Outcome::Bounded,
        length: progress.best_length,
        lower_bound: progress.lower_bound,
        reason: None,
        stopped_by: StopCause::Cancellation,
        nodes: progress.nodes,
        time: progress.time,
        remembered: false,
    })
}

async fn in_task<T: Send + 'static>(
    work: impl Future<Output = Result<T, Error>> + Send + 'static,
) -> Result<T, Error> {
    let joined = AbortOnDropHandle::new(tokio::spawn(work)).await;
    joined.map_err(|error| Fault(error.to_string()))?
}
