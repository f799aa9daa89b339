//! What clients can do with jobs: submit, find, list, cancel and delete them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use futures::future::join_all;
use itertools::Itertools;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};
use tokio_util::task::TaskTracker;
use tracing::{Instrument, info_span};
use uuid::Uuid;

use super::error::{Error, Fault};
use super::job::{Job, JobGuard, JobPhase};
use super::lifecycle::{JobRunner, Origin};
use super::memory::puzzle_bytes;
use super::metrics::JobMetrics;
use super::pool::Pool;
use super::result::JobResult;
use super::status::{Activity, JobSelection, JobStatus, JobSummary};
use crate::engine::{Answer, Engine};
use crate::puzzle::Puzzle;
use crate::server::job_spec::{AnswerSummary, JobOutcome, JobSpec};
use crate::server::store::{JobEntry, Store};

/// Every job of one daemon, or of one in-process service.
pub(crate) struct Jobs {
    pub(super) runner: JobRunner,
    capacity: usize,
    /// Each unfinished job holds one of these `capacity` permits.
    queue_permits: Arc<Semaphore>,
    /// Held from looking a request id up until its job is registered.
    request_id_lock: Mutex<()>,
    /// The ended jobs that have been loaded from the store, for as long as clients read them.
    loaded: parking_lot::Mutex<HashMap<Uuid, Weak<Job>>>,
    tasks: TaskTracker,
}

/// The state of the queue as a whole.
pub(crate) struct QueueStatus {
    pub queued: usize,
    pub running: usize,
    pub capacity: usize,
    /// Absent without a broker.
    pub workers: Option<usize>,
    /// Empty if the store is healthy.
    pub store_problem: String,
}

impl Jobs {
    /// A queue for `capacity` unfinished jobs. It starts no thread.
    pub fn new(engine: Engine, store: Option<Store>, capacity: usize) -> Self {
        Self {
            runner: JobRunner::new(engine, store),
            capacity,
            queue_permits: Arc::new(Semaphore::new(capacity)),
            request_id_lock: Mutex::new(()),
            loaded: Default::default(),
            tasks: TaskTracker::new(),
        }
    }

    #[cfg(feature = "cluster")]
    pub fn with_remote(mut self, remote: impl super::search::RemoteExecutor + 'static) -> Self {
        self.runner.remote = Some(Box::new(remote));
        self
    }

    /// Restarts the stored jobs that had not ended, and returns their number.
    pub async fn resume(self: &Arc<Self>) -> Result<usize, Error> {
        let Some(store) = &self.runner.store else { return Ok(0) };
        let mut count = 0;
        for id in store.unfinished_ids().await? {
            let Some(spec) = store.spec(id).await? else { continue };
            let origin = Origin::Store(store.checkpoint(id).await?);
            // They were acknowledged, so they run even if the limits have been lowered since.
            let memory = self.runner.compute.memory.reserve_job(spec_bytes(&spec));
            self.spawn(
                Job::new(id, spec, memory.unwrap_or_default()),
                origin,
                self.take_permit().ok(),
            );
            count += 1;
        }
        Ok(count)
    }

    /// Queues a job, or joins the one with the same request id. A detached job is on disk when
    /// this returns.
    pub async fn submit(self: &Arc<Self>, spec: JobSpec) -> Result<JobGuard, Error> {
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
            guard.job().retry_saving();
        }
        Ok(guard)
    }

    /// A job from memory or from the store. A stored job's moves are not loaded yet.
    pub async fn get(&self, id: Uuid) -> Result<Arc<Job>, Error> {
        if let Some(job) = self.runner.registry.get(id) {
            job.retry_saving();
            return Ok(job);
        }
        let (store, entry) = self.stored(id).await?;
        let Some(spec) = store.spec(id).await? else { return Err(self.why_unreadable(id).await) };
        let mut loaded = self.loaded.lock();
        if let Some(job) = loaded.get(&id).and_then(Weak::upgrade) {
            return Ok(job);
        }
        let memory = self.runner.compute.memory.reserve_ended(spec_bytes(&spec));
        let job = Job::new(id, spec, memory.ok_or(Error::MemoryBusy)?);
        let outcome = entry.outcome.ok_or(Error::ShuttingDown)?;
        job.set_phase(JobPhase::Ended(JobResult::without_moves(outcome)));
        loaded.retain(|_, job| job.strong_count() > 0);
        loaded.insert(id, Arc::downgrade(&job));
        Ok(job)
    }

    pub async fn summary(&self, id: Uuid) -> Result<JobSummary, Error> {
        match self.runner.registry.get(id) {
            Some(job) => Ok(job.summary()),
            None => Ok(summary_of(self.stored(id).await?.1)),
        }
    }

    /// Stops the job, which keeps its best solution, and waits for its end.
    pub async fn cancel(&self, id: Uuid) -> Result<JobSummary, Error> {
        let Some(job) = self.runner.registry.get(id) else { return self.summary(id).await };
        job.cancel().await?;
        Ok(job.summary())
    }

    /// Cancels the selected jobs that have not ended, and returns their number.
    pub async fn cancel_all(&self, selection: &JobSelection) -> Result<usize, Error> {
        let unfinished = self
            .in_memory(selection, Uuid::max())
            .filter(|(_, summary)| matches!(summary.status, JobStatus::Unfinished(_)))
            .map(|(job, _)| async move { job.cancel().await });
        join_all(unfinished).await.into_iter().process_results(|cancelled| cancelled.count())
    }

    /// Deletes the selected jobs that have ended. Returns their number, and that of the others.
    pub async fn delete_all(&self, selection: &JobSelection) -> Result<(u64, u64), Error> {
        let (mut deleted, mut unfinished) = (0, 0);
        let in_memory = self.in_memory(selection, Uuid::max()).map(|(_, job)| job).collect_vec();
        if let Some(store) = &self.runner.store
            && selection.filter.detached != Some(false)
        {
            deleted = store.delete_jobs(&selection.filter).await?;
        }
        for job in in_memory {
            match job.status {
                JobStatus::Unfinished(_) => unfinished += 1,
                JobStatus::Ended(_) => deleted += u64::from(self.runner.registry.remove(job.id)),
            }
        }
        Ok((deleted, unfinished))
    }

    /// The newest `count` selected jobs that are older than `before`.
    pub async fn list(
        &self,
        selection: &JobSelection,
        before: Uuid,
        count: usize,
    ) -> Result<Vec<JobSummary>, Error> {
        // Memory first, since a job leaves it only after its end is stored.
        let in_memory =
            self.in_memory(selection, before).map(|(_, job)| job).take(count).collect_vec();
        let stored = match &self.runner.store {
            Some(store) => store.ended_jobs(&selection.filter, before, count).await?,
            None => Vec::new(),
        };
        let stored = stored.into_iter().map(summary_of);
        let newest_first = in_memory.into_iter().merge_by(stored, |a, b| a.id >= b.id);
        Ok(newest_first.dedup_by(|a, b| a.id == b.id).take(count).collect())
    }

    pub fn status(&self) -> QueueStatus {
        let JobRunner { registry, remote, store, .. } = &self.runner;
        let (mut queued, mut running) = (0, 0);
        for job in registry.before(Uuid::max()) {
            match job.status() {
                JobStatus::Unfinished(now) if Activity::of(&now) == Activity::Queued => queued += 1,
                JobStatus::Unfinished(_) => running += 1,
                JobStatus::Ended(_) => {}
            }
        }
        let problem = store.as_ref().map(|store| store.health().borrow().problem().to_owned());
        QueueStatus {
            queued,
            running,
            capacity: self.capacity,
            workers: remote.as_ref().map(|remote| remote.active_workers()),
            store_problem: problem.unwrap_or_default(),
        }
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

    /// The answer that a job has proven lately.
    pub fn remembered(&self, puzzle: &Puzzle) -> Option<Answer> {
        let result = self.runner.cache.get(puzzle)?;
        let solution = result.solution().cloned();
        let JobOutcome::Finished(summary) = result.outcome else { return None };
        let AnswerSummary { outcome, lower_bound, reason, stopped_by, nodes, time, .. } = summary;
        Some(Answer { outcome, solution, lower_bound, reason, stopped_by, nodes, time })
    }

    pub fn engine(&self) -> &Engine {
        &self.runner.compute.engine
    }

    pub fn pool(&self) -> &Pool {
        &self.runner.compute.pool
    }

    pub fn metrics(&self) -> &JobMetrics {
        &self.runner.metrics
    }

    /// The number of unfinished jobs, with the Hint, Scramble and Verify calls that are open.
    pub fn unfinished(&self) -> usize {
        self.capacity - self.queue_permits.available_permits()
    }

    /// A job that has ended and left memory.
    pub(super) async fn stored(&self, id: Uuid) -> Result<(&Store, JobEntry), Error> {
        let store = self.runner.store.as_ref().ok_or(Error::UnknownJob)?;
        let entry = store.entry(id).await?.ok_or(Error::UnknownJob)?;
        // A stored job that has not ended is in memory, unless a shutdown has dropped it.
        if entry.outcome.is_none() {
            return Err(Error::ShuttingDown);
        }
        Ok((store, entry))
    }

    /// Why the store has not given a part of a job: it is damaged, or was deleted just now.
    pub(super) async fn why_unreadable(&self, id: Uuid) -> Error {
        match self.stored(id).await {
            Ok((_, JobEntry { outcome: Some(JobOutcome::Failed(reason)), .. })) => {
                Fault(reason).into()
            }
            Ok(_) => Error::UnknownJob,
            Err(error) => error,
        }
    }

    /// The selected jobs in memory that are older than `before`, newest first.
    fn in_memory(
        &self,
        selection: &JobSelection,
        before: Uuid,
    ) -> impl Iterator<Item = (Arc<Job>, JobSummary)> {
        self.runner.registry.before(before).into_iter().filter_map(|job| {
            let summary = job.summary();
            selection.matches(&summary).then_some((job, summary))
        })
    }

    fn admit(self: &Arc<Self>, spec: JobSpec) -> Result<JobGuard, Error> {
        if spec.detached && self.runner.store.is_none() {
            return Err(Error::NoStore);
        }
        let permit = self.take_permit()?;
        let (bytes, budgets) = (spec_bytes(&spec), &self.runner.compute.memory);
        let could_fit = bytes <= budgets.queued.limit();
        let refusal = if could_fit { Error::MemoryBusy } else { Error::OutOfMemory };
        let memory = budgets.reserve_job(bytes).ok_or(refusal)?;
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

fn spec_bytes(spec: &JobSpec) -> u64 {
    puzzle_bytes(&spec.puzzle) + spec.label.len() as u64
}

fn summary_of(entry: JobEntry) -> JobSummary {
    let JobEntry { id, shape, priority, request_id, label, outcome, .. } = entry;
    let status = outcome.map_or(JobStatus::Unfinished(Default::default()), JobStatus::Ended);
    JobSummary { id, shape, priority, detached: true, request_id, label, status }
}
