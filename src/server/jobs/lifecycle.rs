//! A job's tokio task, which takes the job through its phases.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::{debug, error, info, warn};

use super::error::{Error, Fault};
use super::job::{Job, JobPhase};
use super::limits::CHECKPOINT_INTERVAL;
use super::metrics::JobMetrics;
use super::registry::JobRegistry;
use super::result::JobResult;
use super::result_cache::ResultCache;
use super::search::{Compute, RemoteExecutor, ScheduledSearch};
use crate::engine::{Checkpoint, Engine};
use crate::server::job_spec::{AnswerSummary, JobOutcome, JobSpec};
use crate::server::store::Store;

/// What the tasks of all jobs share.
pub(super) struct JobRunner {
    pub compute: Compute,
    pub store: Option<Store>,
    pub remote: Option<Box<dyn RemoteExecutor>>,
    pub registry: Arc<JobRegistry>,
    pub metrics: JobMetrics,
    pub closing: CancellationToken,
    pub cache: Arc<ResultCache>,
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
        let (compute, cache) = (Compute::new(engine), Arc::new(ResultCache::new()));
        let (registry, metrics, closing): (Arc<JobRegistry>, _, _) = Default::default();
        compute.memory.queued.reclaim_from(Arc::downgrade(&registry) as _);
        compute.memory.budget.reclaim_from(Arc::downgrade(&registry) as _);
        compute.memory.budget.reclaim_from(Arc::downgrade(&cache) as _);
        Self { compute, store, remote: None, registry, metrics, closing, cache }
    }

    /// Takes `job` from admission to its end. It holds its `permit` of the queue until then.
    pub async fn run_job(&self, job: &Job, origin: Origin, permit: Option<OwnedSemaphorePermit>) {
        let store = self.store.as_ref().filter(|_| job.spec.detached);
        let solved = AssertUnwindSafe(self.solve(job, origin, store)).catch_unwind().await;
        let mut result = match solved.unwrap_or_else(|panic| Err(Fault::from(panic).into())) {
            Ok(result) => result,
            Err(Error::Fault(fault)) => JobResult::without_moves(JobOutcome::Failed(fault.0)),
            Err(error) => return self.drop_job(job, error),
        };
        self.cache.insert_if_proven(&job.spec.puzzle, &result);
        if let JobOutcome::Finished(AnswerSummary { reason: Some(reason), .. }) =
            &mut result.outcome
            && let Some(note) = &job.spec.unsolvable_note
        {
            *reason = format!("{reason}; {note}");
        }
        if let Some(store) = store
            && let Err(error) = self.save_result(job, &result, store).await
        {
            return self.drop_job(job, error);
        }
        self.metrics.count(&result.outcome);
        log(&job.spec, &result.outcome);
        drop(permit);
        if store.is_some() || result.moves.is_over_budget {
            self.registry.remove(job.id);
        } else {
            self.registry.keep(job.id, !job.memory.is_empty() || !result.moves.memory.is_empty());
        }
        job.set_phase(JobPhase::Ended(result));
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
        let search =
            ScheduledSearch::new(&self.compute, puzzle, *limits, *priority, origin.checkpoint());
        job.set_phase(JobPhase::Running(search.clone()));
        if !fresh && let Some(result) = self.cache.get(puzzle) {
            return Ok(result);
        }
        // Workers report their nodes too late for a node limit, so such a job stays in the daemon.
        let remote = self.remote.as_deref().filter(|_| limits.nodes.is_none());
        let answer = tokio::select! {
            biased;
            answer = self.compute.run(&search, remote, job.stopped()) => answer?,
            () = self.keep_checkpointing(job, &search, store) => return Err(Error::ShuttingDown),
        };
        Ok(JobResult::from_answer(answer, puzzle, &self.compute.memory))
    }

    /// Returns when the daemon shuts down, after a last checkpoint.
    async fn keep_checkpointing(
        &self,
        job: &Job,
        search: &Arc<ScheduledSearch>,
        store: Option<&Store>,
    ) {
        let Some(store) = store else { return self.closing.cancelled().await };
        let mut saved = search.handle().progress();
        loop {
            let is_closing = timeout(CHECKPOINT_INTERVAL, self.closing.cancelled()).await.is_ok();
            let progress = search.handle().progress();
            if progress != saved {
                match self.checkpoint(job, search.clone(), store).await {
                    Ok(()) => saved = progress,
                    // The job goes on, and only a crash would cost it anything.
                    Err(error) => warn!(%error, "no checkpoint"),
                }
            }
            if is_closing {
                return;
            }
        }
    }

    async fn checkpoint(
        &self,
        job: &Job,
        search: Arc<ScheduledSearch>,
        store: &Store,
    ) -> anyhow::Result<()> {
        // The moves are copied twice: into the checkpoint, and into its encoding.
        let bytes = 2 * search.handle().progress().best_length.unwrap_or(0);
        let _memory =
            self.compute.memory.checkpoints.acquire(bytes, u64::MAX, Duration::ZERO).await;
        let encode = move || postcard::to_stdvec(&search.handle().checkpoint());
        Ok(store.checkpoint_job(job.id, self.compute.pool.call(encode).await??).await?)
    }

    /// The store has the result before any client does, so that a crash cannot change it. This
    /// tries until that succeeds or the daemon shuts down.
    async fn save_result(&self, job: &Job, result: &JobResult, store: &Store) -> Result<(), Error> {
        loop {
            let is_last_try = self.closing.is_cancelled();
            let saved = store
                .finish_job(job.id, &job.spec, &result.outcome, result.solution().cloned())
                .await;
            let Err(error) = saved else { return Ok(()) };
            warn!(%error, "the job stays unfinished until its result can be stored");
            if is_last_try {
                return Err(error.into());
            }
            // Only a job that failed before its search was made is still being admitted.
            if let Some(Ok(Some(search))) = job.admitted().now_or_never() {
                job.set_phase(JobPhase::Unsaved(search, error.into()));
            }
            let retry = job.wait_for(|phase| matches!(phase, JobPhase::Running(_)).then_some(()));
            _ = timeout(CHECKPOINT_INTERVAL, self.closing.run_until_cancelled(retry)).await;
        }
    }

    fn drop_job(&self, job: &Job, error: Error) {
        self.registry.remove(job.id);
        job.set_phase(JobPhase::Dropped(error));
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
            // In quotes and escaped, since it is a client's text.
            label = (!spec.label.is_empty()).then_some(tracing::field::debug(&spec.label)),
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
