//! A job's tokio task, which takes the job through its phases.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::{debug, error, info, warn};

use super::error::{Error, Fault};
use super::job::{Job, JobPhase};
use super::limits::CHECKPOINT_INTERVAL;
use super::metrics::JobMetrics;
use super::pool::Pool;
use super::registry::JobRegistry;
use super::result::{Footprint, JobResult, ResultCache};
use super::scheduler::Parallelism;
use crate::engine::{Answer, Checkpoint, Engine, SolveHandle, StopCause};
use crate::runtime::SLICE;
use crate::server::job_spec::{AnswerSummary, JobOutcome, JobSpec, Priority};
use crate::server::store::Store;

/// What the tasks of all jobs share.
pub(super) struct JobRunner {
    pub engine: Engine,
    pub store: Option<Store>,
    pub pool: Pool,
    pub remote: Option<Box<dyn RemoteExecutor>>,
    pub registry: Arc<JobRegistry>,
    pub metrics: JobMetrics,
    pub closing: CancellationToken,
    cache: Arc<ResultCache>,
}

/// Other machines that can work on a job, besides the compute threads.
pub(crate) trait RemoteExecutor: Send + Sync {
    /// Helps with the solve, if it can, until the future is dropped.
    fn assist<'a>(&'a self, handle: &'a SolveHandle) -> BoxFuture<'a, Infallible>;
}

/// Where a job comes from.
pub(super) enum Origin {
    Client,
    /// With its checkpoint, which may be empty.
    Store(Vec<u8>),
}

/// Shorter attached jobs are logged at debug level only: there may be thousands a second.
const MIN_LOGGED_TIME: Duration = Duration::from_secs(1);

impl JobRunner {
    pub fn new(engine: Engine, store: Option<Store>) -> Self {
        let (registry, cache) = (Arc::<JobRegistry>::default(), Arc::new(ResultCache::new()));
        engine.memory().reclaim_from(Arc::downgrade(&registry) as _);
        engine.memory().reclaim_from(Arc::downgrade(&cache) as _);
        let (pool, (metrics, closing)) = (Pool::new(engine.threads()), Default::default());
        Self { engine, store, pool, remote: None, registry, metrics, closing, cache }
    }

    /// Takes `job` from admission to its end. It holds its `permit` of the queue until then.
    pub async fn run_job(&self, job: &Job, origin: Origin, permit: Option<OwnedSemaphorePermit>) {
        let store = self.store.as_ref().filter(|_| job.spec.detached);
        let solved = AssertUnwindSafe(self.solve(job, origin, store)).catch_unwind().await;
        let mut result = match solved {
            Ok(Ok(result)) => result,
            Ok(Err(Error::Fault(fault))) => JobResult::from_failure(fault.0),
            Err(panic) => JobResult::from_failure(Fault::from(panic).0),
            Ok(Err(error)) => {
                self.registry.remove(job.id);
                return job.set_phase(JobPhase::Dropped(error));
            }
        };
        self.cache.insert_if_proven(&job.spec.puzzle, &result);
        if let JobOutcome::Finished(AnswerSummary { reason: Some(reason), .. }) =
            &mut result.outcome
            && let Some(note) = &job.spec.unsolvable_note
        {
            *reason = format!("{reason}; {note}");
        }
        self.metrics.count(&result.outcome);
        log(&job.spec, &result.outcome);
        drop(permit);
        match store {
            Some(store) => self.end_on_disk(job, result, store).await,
            None => self.end_in_memory(job, result),
        }
    }

    async fn solve(
        &self,
        job: &Job,
        origin: Origin,
        store: Option<&Store>,
    ) -> Result<JobResult, Error> {
        let JobSpec { puzzle, limits, priority, fresh, .. } = &job.spec;
        if let (Origin::Client, Some(store)) = (&origin, store) {
            store.add_job(job.id, &job.spec).await?;
        }
        if !fresh && let Some(result) = self.cache.get(puzzle) {
            return Ok(result);
        }
        let handle = match origin.checkpoint() {
            Some(checkpoint) => self.engine.resume(puzzle, *limits, checkpoint),
            None => self.engine.start(puzzle, *limits),
        };
        job.set_phase(JobPhase::Running(handle.clone()));

        let answer = tokio::select! {
            biased;
            answer = self.search(&handle, *priority, job.stopped()) => answer?,
            () = self.keep_checkpointing(job, &handle, store) => {
                self.checkpoint(job, &handle, store).await;
                return Err(Error::ShuttingDown);
            }
            never = self.run_remote(job, &handle) => match never {},
        };
        Ok(JobResult::from_answer(answer, puzzle, self.engine.memory()))
    }

    /// Has the compute threads work on `handle` until it is finished, or until `stopped`.
    pub async fn search(
        &self,
        handle: &SolveHandle,
        priority: Priority,
        stopped: impl Future<Output = StopCause>,
    ) -> Result<Answer, Fault> {
        let run = |priority| {
            let handle = handle.clone();
            self.pool.schedule(priority, Parallelism::Any, move || handle.work(SLICE, |_| ()))
        };
        tokio::select! {
            biased;
            finished = run(priority) => return finished.map(|()| handle.answer()),
            cause = stopped => handle.stop(cause),
        }
        // Scheduled as new work, the slice that makes the answer does not wait behind long searches.
        run(Priority::High).await.map(|()| handle.answer())
    }

    async fn run_remote(&self, job: &Job, handle: &SolveHandle) -> Infallible {
        match &self.remote {
            // Nodes elsewhere are counted too late to keep to a limit.
            Some(remote) if job.spec.limits.nodes.is_none() => remote.assist(handle).await,
            _ => std::future::pending().await,
        }
    }

    /// Returns when the daemon shuts down.
    async fn keep_checkpointing(&self, job: &Job, handle: &SolveHandle, store: Option<&Store>) {
        if store.is_none() {
            return self.closing.cancelled().await;
        }
        let mut saved = handle.progress();
        while timeout(CHECKPOINT_INTERVAL, self.closing.cancelled()).await.is_err() {
            let progress = handle.progress();
            if progress != saved && self.checkpoint(job, handle, store).await {
                saved = progress;
            }
        }
    }

    /// Returns whether it was stored. If not, the job goes on, and only a crash would cost it anything.
    async fn checkpoint(&self, job: &Job, handle: &SolveHandle, store: Option<&Store>) -> bool {
        let (Some(store), handle) = (store, handle.clone()) else { return false };
        let save = async {
            let bytes = self.pool.call(move || postcard::to_stdvec(&handle.checkpoint())).await??;
            anyhow::Ok(store.checkpoint_job(job.id, bytes).await?)
        };
        save.await.inspect_err(|error| warn!(%error, "no checkpoint")).is_ok()
    }

    /// The store has the result before any client does, so that a crash cannot change it.
    async fn end_on_disk(&self, job: &Job, result: JobResult, store: &Store) {
        let save = || store.end_job(job.id, &result.outcome, result.packed_moves());
        let mut saved = save().await;
        job.set_phase(JobPhase::Ended(result.clone()));
        while let Err(error) = saved {
            warn!(%error, "the result is in memory only, until it can be stored");
            let is_last_try = timeout(CHECKPOINT_INTERVAL, self.closing.cancelled()).await.is_ok();
            saved = save().await;
            if is_last_try {
                break;
            }
        }
        self.registry.remove(job.id);
    }

    fn end_in_memory(&self, job: &Job, result: JobResult) {
        match result.footprint {
            Footprint::Small => self.registry.keep(job.id, job.memory.is_some()),
            Footprint::Reserved { .. } => self.registry.keep(job.id, true),
            Footprint::OverBudget => self.registry.remove(job.id),
        }
        job.set_phase(JobPhase::Ended(result));
    }
}

impl Origin {
    fn checkpoint(self) -> Option<Checkpoint> {
        match self {
            Self::Store(bytes) if !bytes.is_empty() => postcard::from_bytes(&bytes)
                .inspect_err(|error| warn!(%error, "unreadable checkpoint: starting afresh"))
                .ok(),
            _ => None,
        }
    }
}

fn log(spec: &JobSpec, outcome: &JobOutcome) {
    match outcome {
        JobOutcome::Failed(failure) => error!(?failure, "failed"),
        JobOutcome::Finished(answer) if spec.detached || answer.time >= MIN_LOGGED_TIME => info!(
            shape = %spec.puzzle.shape(),
            outcome = %answer.outcome,
            length = answer.length,
            lower_bound = answer.lower_bound,
            stopped_by = ?answer.stopped_by,
            nodes = answer.nodes,
            seconds = answer.time.as_secs_f64(),
            "finished"
        ),
        JobOutcome::Finished(answer) => {
            debug!(outcome = %answer.outcome, answer.length, "finished")
        }
    }
}
