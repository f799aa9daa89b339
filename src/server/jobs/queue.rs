//! What clients can do with jobs: submit, find, list and cancel them.

use std::sync::Arc;

use itertools::Itertools;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};
use tokio_util::task::TaskTracker;
use tracing::{Instrument, info_span};
use uuid::Uuid;

use super::deadline::Deadline;
use super::error::Error;
use super::job::{Job, JobGuard, JobPhase, JobStatus, JobSummary, StopRequest};
use super::lifecycle::{JobRunner, Origin};
use super::metrics::JobMetrics;
use super::pool::Pool;
use super::result::{JobResult, reserve_if_large};
use crate::engine::{Engine, Progress};
use crate::runtime::coroutine::Coroutine;
use crate::server::job_spec::{JobOutcome, JobSpec};
use crate::server::store::{Store, StoredJob};

/// Every job of one daemon, or of one in-process service.
pub(crate) struct Jobs {
    pub(super) runner: JobRunner,
    capacity: usize,
    /// Each unfinished job holds one of these `capacity` permits.
    queue_permits: Arc<Semaphore>,
    /// Held from looking a request id up until its job is registered.
    request_id_lock: Mutex<()>,
    tasks: TaskTracker,
}

impl Jobs {
    /// A queue for `capacity` unfinished jobs. It starts no thread.
    pub fn new(engine: Engine, store: Option<Store>, capacity: usize) -> Self {
        Self {
            runner: JobRunner::new(engine, store),
            capacity,
            queue_permits: Arc::new(Semaphore::new(capacity)),
            request_id_lock: Mutex::new(()),
            tasks: TaskTracker::new(),
        }
    }

    #[cfg(feature = "cluster")]
    pub fn with_remote(mut self, remote: impl super::lifecycle::RemoteExecutor + 'static) -> Self {
        self.runner.remote = Some(Box::new(remote));
        self
    }

    /// Restarts the stored jobs that had not ended, and returns their number.
    pub async fn resume(self: &Arc<Self>) -> Result<usize, Error> {
        let Some(store) = &self.runner.store else { return Ok(0) };
        let unfinished = store.unfinished_jobs().await?;
        let count = unfinished.len();
        for (StoredJob { id, order: spec, .. }, checkpoint) in unfinished {
            // They were acknowledged, so they run even if the limits have been lowered since.
            let memory = reserve_if_large(self.engine().memory(), &spec.puzzle, 0).ok().flatten();
            let job = Job::new(id, spec, memory);
            self.spawn(job, Origin::Store(checkpoint), self.take_permit().ok());
        }
        Ok(count)
    }

    /// Queues a job, or joins the one with the same request id. A detached job is on disk when
    /// this returns; an attached one stops in time for `deadline`.
    pub async fn submit(
        self: &Arc<Self>,
        spec: JobSpec,
        deadline: Option<Deadline>,
    ) -> Result<JobGuard, Error> {
        let guard = match &spec.request_id {
            None => self.admit(spec)?,
            Some(request_id) => {
                let _lock = self.request_id_lock.lock().await;
                let earlier = self.find_by_request_id(request_id, spec.detached).await?;
                if let Some(other) = earlier.as_ref().filter(|job| job.spec != spec) {
                    return Err(Error::RequestIdReused(other.id));
                }
                match earlier.map(JobGuard::new) {
                    Some(guard) if !guard.job().was_abandoned() => guard,
                    _ => self.admit(spec)?,
                }
            }
        };
        if guard.job().spec.detached {
            guard.job().admitted().await?;
        } else if let Some(deadline) = deadline {
            tokio::spawn(stop_before(deadline, guard.job().clone()));
        }
        Ok(guard)
    }

    /// The job with its moves, which for a stored one means replaying them.
    pub async fn get(&self, id: Uuid) -> Result<Arc<Job>, Error> {
        if let Some(job) = self.runner.registry.get(id) {
            return Ok(job);
        }
        let (store, spec, outcome) = self.stored(id).await?;
        let (path, memory) = (store.path(id).await?, self.engine().memory().clone());
        let mut replay = Coroutine::new(async move {
            let result = JobResult::from_stored(outcome, path, &spec.puzzle, &memory).await;
            let job = Job::new(id, spec, None);
            job.set_phase(JobPhase::Ended(result));
            job
        });
        Ok(self.pool().advance(move |slice| replay.advance(slice)).await?)
    }

    pub async fn summary(&self, id: Uuid) -> Result<JobSummary, Error> {
        if let Some(job) = self.runner.registry.get(id) {
            return Ok(job.summary());
        }
        let (_, spec, outcome) = self.stored(id).await?;
        Ok(JobSummary::new(id, &spec, JobStatus::Ended(outcome)))
    }

    /// Stops the job, which keeps its best solution, and waits for its end.
    pub async fn cancel(&self, id: Uuid) -> Result<JobSummary, Error> {
        let Some(job) = self.runner.registry.get(id) else { return self.summary(id).await };
        job.cancel().await?;
        Ok(job.summary())
    }

    /// The newest `count` jobs older than `before`.
    pub async fn list(&self, before: Uuid, count: usize) -> Result<Vec<JobSummary>, Error> {
        // Memory first, since a job leaves it only after its end is stored.
        let in_memory = self
            .runner
            .registry
            .before(before, count)
            .iter()
            .map(|job| job.summary())
            .collect_vec();
        let summarise = |StoredJob { id, order: spec, ending: outcome }| {
            let queued = JobStatus::Unfinished(Progress::default());
            JobSummary::new(id, &spec, outcome.map_or(queued, JobStatus::Ended))
        };
        let stored = match &self.runner.store {
            Some(store) => store.jobs_before(before, count, summarise).await?,
            None => Vec::new(),
        };
        let newest_first = in_memory.into_iter().merge_by(stored, |a, b| a.id >= b.id);
        Ok(newest_first.dedup_by(|a, b| a.id == b.id).take(count).collect())
    }

    /// What `job` would end with if it stopped now; none if it has ended.
    pub async fn snapshot(&self, job: &Job) -> Result<Option<JobResult>, Error> {
        let Some(handle) = job.admitted().await? else { return Ok(None) };
        let mut snapshot = Coroutine::new(handle.snapshot());
        let answer = self.pool().advance(move |slice| snapshot.advance(slice)).await?;
        Ok(Some(JobResult::from_answer(answer, &job.spec.puzzle, self.engine().memory())))
    }

    /// Drops attached jobs, and returns when the detached ones are checkpointed.
    pub async fn shut_down(&self) {
        self.runner.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Waits until the shutdown begins.
    pub async fn closing(&self) {
        self.runner.closing.cancelled().await;
    }

    pub fn engine(&self) -> &Engine {
        &self.runner.engine
    }

    pub fn pool(&self) -> &Pool {
        &self.runner.pool
    }

    pub fn metrics(&self) -> &JobMetrics {
        &self.runner.metrics
    }

    /// The number of unfinished jobs, with the Hint, Scramble and Verify calls that are open.
    pub fn unfinished(&self) -> usize {
        self.capacity - self.queue_permits.available_permits()
    }

    /// A job that has ended and left memory.
    async fn stored(&self, id: Uuid) -> Result<(&Store, JobSpec, JobOutcome), Error> {
        let store = self.runner.store.as_ref().ok_or(Error::UnknownJob)?;
        let StoredJob { order: spec, ending: outcome, .. } =
            store.job(id).await?.ok_or(Error::UnknownJob)?;
        // A stored job that has not ended is in memory, unless a shutdown has dropped it.
        Ok((store, spec, outcome.ok_or(Error::ShuttingDown)?))
    }

    fn admit(self: &Arc<Self>, spec: JobSpec) -> Result<JobGuard, Error> {
        if spec.detached && self.runner.store.is_none() {
            return Err(Error::NoStore);
        }
        let permit = self.take_permit()?;
        let memory = reserve_if_large(self.engine().memory(), &spec.puzzle, 0)?;
        let guard = JobGuard::new(Job::new(Uuid::now_v7(), spec, memory));
        self.spawn(guard.job().clone(), Origin::Client, Some(permit));
        Ok(guard)
    }

    pub(super) fn take_permit(&self) -> Result<OwnedSemaphorePermit, Error> {
        if self.runner.closing.is_cancelled() {
            return Err(Error::ShuttingDown);
        }
        self.queue_permits.clone().try_acquire_owned().map_err(|_| Error::QueueFull(self.capacity))
    }

    /// Storing happens in the job's task, so that a caller who leaves cannot stop it half way.
    fn spawn(
        self: &Arc<Self>,
        job: Arc<Job>,
        origin: Origin,
        permit: Option<OwnedSemaphorePermit>,
    ) {
        self.runner.registry.add(job.clone());
        let (jobs, span) = (self.clone(), info_span!(parent: None, "job", id = %job.id));
        self.tasks
            .spawn(async move { jobs.runner.run_job(&job, origin, permit).await }.instrument(span));
    }

    async fn find_by_request_id(
        &self,
        request_id: &str,
        detached: bool,
    ) -> Result<Option<Arc<Job>>, Error> {
        let in_memory = self.runner.registry.find_by_request_id(request_id);
        let (None, Some(store)) = (&in_memory, &self.runner.store) else { return Ok(in_memory) };
        let stored = async {
            let id = store.job_of_request(request_id.to_owned()).await?;
            self.get(id.ok_or(Error::UnknownJob)?).await
        };
        match stored.await {
            Err(Error::UnknownJob) => Ok(None),
            // Attached jobs do not depend on the disk.
            Err(Error::Store(_)) if !detached => Ok(None),
            found => found.map(Some),
        }
    }
}

async fn stop_before(deadline: Deadline, job: Arc<Job>) {
    let moves = || match job.status() {
        JobStatus::Unfinished(progress) => progress.best_length.unwrap_or(0),
        JobStatus::Ended(_) => 0,
    };
    tokio::select! {
        biased;
        _ = job.result() => {}
        () = deadline.near(moves) => job.stop(StopRequest::Deadline),
    }
}
