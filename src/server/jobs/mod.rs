//! The job queue: admission, scheduling, cancellation and durability.
//!
//! A job is a tokio task ([`life`]) that hands turns to a fixed [`Pool`] of compute threads and
//! publishes its state on a watch channel. No search runs on a tokio worker, and no reader,
//! however slow, holds a search back.

mod deadline;
mod job;
mod lifecycle;
pub(crate) mod limits;
mod metrics;
mod pool;
mod registry;
mod result;
mod scheduler;
mod unlisted_solver;

use std::convert::Infallible;
use std::sync::Arc;

use futures::future::BoxFuture;
use itertools::Itertools;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::{Instrument, info_span};
use uuid::Uuid;

use crate::engine::{Engine, Progress, SolveHandle};
use crate::runtime::coroutine::Coroutine;
use crate::server::store::{self, Store, StoredJob};
pub(crate) use crate::server::store::{AnswerSummary, JobOutcome, JobSpec, Priority};
pub(crate) use deadline::Deadline;
pub(crate) use job::{Job, JobGuard, JobStatus, Summary};
use job::{State, Stop};
use lifecycle::Origin;
use metrics::JobMetrics;
pub(crate) use pool::{Fault, Pool};
use registry::JobRegistry;
pub(crate) use result::JobResult;
use result::{ResultCache, reserve_if_large};
pub(crate) use unlisted_solver::UnlistedSolver;

/// Every job of one daemon, or of one in-process service.
pub(crate) struct Jobs {
    engine: Engine,
    store: Option<Store>,
    pool: Pool,
    assistant: Option<Box<dyn RemoteExecutor>>,
    capacity: usize,
    places: Arc<Semaphore>,
    register: Arc<JobRegistry>,
    remembered: Arc<ResultCache>,
    /// Held from looking a request id up until its job is registered.
    naming: Mutex<()>,
    tally: JobMetrics,
    closing: CancellationToken,
    tasks: TaskTracker,
}

/// Something beyond the compute threads that can work on a job.
pub(crate) trait RemoteExecutor: Send + Sync {
    /// Helps with `task`, if it can, until the future is dropped.
    fn assist<'a>(&'a self, task: &'a SolveHandle) -> BoxFuture<'a, Infallible>;
}

/// Why the queue cannot do what it is asked.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("no such job: it was never submitted, or its result is no longer kept")]
    UnknownJob,
    #[error("this request id belongs to job {0}, which has other content")]
    RequestIdReused(Uuid),
    #[error("the queue is full, at its limit of {0} unfinished jobs")]
    QueueFull(usize),
    #[error("the memory budget has no room for this puzzle")]
    OutOfMemory,
    #[error("a detached job needs a daemon")]
    NoStore,
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("the daemon is shutting down")]
    ShuttingDown,
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl Jobs {
    /// A queue for `capacity` unfinished jobs. It starts no thread.
    pub fn new(engine: Engine, store: Option<Store>, capacity: usize) -> Self {
        let (register, remembered) = (Arc::<JobRegistry>::default(), Arc::new(ResultCache::new()));
        engine.memory().reclaim_from(Arc::downgrade(&register) as _);
        engine.memory().reclaim_from(Arc::downgrade(&remembered) as _);
        Self {
            pool: Pool::new(engine.threads()),
            engine,
            store,
            assistant: None,
            capacity,
            places: Arc::new(Semaphore::new(capacity)),
            register,
            remembered,
            naming: Mutex::new(()),
            tally: JobMetrics::default(),
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }
    }

    #[cfg(feature = "cluster")]
    pub fn with_assistant(self, assistant: impl RemoteExecutor + 'static) -> Self {
        Self { assistant: Some(Box::new(assistant)), ..self }
    }

    /// Takes up the stored jobs that had not ended, and counts them.
    pub async fn resume(self: &Arc<Self>) -> Result<usize, Error> {
        let Some(store) = &self.store else { return Ok(0) };
        let unfinished = store.unfinished_jobs().await?;
        let count = unfinished.len();
        for (StoredJob { id, order, .. }, checkpoint) in unfinished {
            // They were acknowledged, so they run even if the limits have been lowered since.
            let memory = reserve_if_large(self.engine.memory(), &order.puzzle, 0).ok().flatten();
            let job = Job::new(id, order, memory);
            self.spawn(job, Origin::Store(checkpoint), self.take_place().ok());
        }
        Ok(count)
    }

    /// Queues a job, or joins the one with the same request id. A detached job is on disk when
    /// this returns; an attached one stops in time for `deadline`.
    pub async fn submit(
        self: &Arc<Self>,
        order: JobSpec,
        deadline: Option<Deadline>,
    ) -> Result<JobGuard, Error> {
        let lease = match &order.request_id {
            None => self.admit(order)?,
            Some(request_id) => {
                let _naming = self.naming.lock().await;
                let earlier = self.of_request(request_id, order.detached).await?;
                if let Some(other) = earlier.as_ref().filter(|job| job.order != order) {
                    return Err(Error::RequestIdReused(other.id));
                }
                match earlier.map(JobGuard::new) {
                    Some(lease) if !lease.job().was_abandoned() => lease,
                    _ => self.admit(order)?,
                }
            }
        };
        if lease.job().order.detached {
            lease.job().admitted().await?;
        } else if let Some(deadline) = deadline {
            tokio::spawn(stop_before(deadline, lease.job().clone()));
        }
        Ok(lease)
    }

    /// The job with its moves, which for a stored one means replaying them.
    pub async fn get(&self, id: Uuid) -> Result<Arc<Job>, Error> {
        if let Some(job) = self.register.get(id) {
            return Ok(job);
        }
        let (store, order, ending) = self.stored(id).await?;
        let (path, memory) = (store.path(id).await?, self.engine.memory().clone());
        let mut revive = Coroutine::new(async move {
            let conclusion = JobResult::of_record(ending, path, &order.puzzle, &memory).await;
            let job = Job::new(id, order, None);
            job.enter(State::Ended(conclusion));
            job
        });
        Ok(self.pool.advance(move |slice| revive.advance(slice)).await?)
    }

    pub async fn summary(&self, id: Uuid) -> Result<Summary, Error> {
        if let Some(job) = self.register.get(id) {
            return Ok(job.summary());
        }
        let (_, order, ending) = self.stored(id).await?;
        Ok(Summary::new(id, &order, JobStatus::Ended(ending)))
    }

    /// Stops the job, which keeps its best solution, and waits for its end.
    pub async fn cancel(&self, id: Uuid) -> Result<Summary, Error> {
        let Some(job) = self.register.get(id) else { return self.summary(id).await };
        job.cancel().await?;
        Ok(job.summary())
    }

    /// The newest `count` jobs older than `before`.
    pub async fn list(&self, before: Uuid, count: usize) -> Result<Vec<Summary>, Error> {
        // Memory first, since a job leaves it only after its end is stored.
        let live =
            self.register.before(before, count).iter().map(|job| job.summary()).collect_vec();
        let summarise = |StoredJob { id, order, ending }| {
            let queued = JobStatus::Unfinished(Progress::default());
            Summary::new(id, &order, ending.map_or(queued, JobStatus::Ended))
        };
        let stored = match &self.store {
            Some(store) => store.jobs_before(before, count, summarise).await?,
            None => Vec::new(),
        };
        let newest_first = live.into_iter().merge_by(stored, |a, b| a.id >= b.id);
        Ok(newest_first.dedup_by(|a, b| a.id == b.id).take(count).collect())
    }

    /// What `job` would end with if it stopped now; none if it has ended.
    pub async fn snapshot(&self, job: &Job) -> Result<Option<JobResult>, Error> {
        let Some(task) = job.admitted().await? else { return Ok(None) };
        let mut snapshot = Coroutine::new(task.snapshot());
        let answer = self.pool.advance(move |slice| snapshot.advance(slice)).await?;
        Ok(Some(JobResult::of_answer(answer, &job.order.puzzle, self.engine.memory())))
    }

    /// Drops attached jobs, and returns when the detached ones are checkpointed.
    pub async fn shut_down(&self) {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Waits until the shutdown begins.
    pub async fn closing(&self) {
        self.closing.cancelled().await;
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    pub fn tally(&self) -> &JobMetrics {
        &self.tally
    }

    /// The number of places taken in the queue.
    pub fn unfinished(&self) -> usize {
        self.capacity - self.places.available_permits()
    }

    /// A job that has ended and left memory.
    async fn stored(&self, id: Uuid) -> Result<(&Store, JobSpec, JobOutcome), Error> {
        let store = self.store.as_ref().ok_or(Error::UnknownJob)?;
        let StoredJob { order, ending, .. } = store.job(id).await?.ok_or(Error::UnknownJob)?;
        // A stored job that has not ended is in memory, unless the daemon has let go of it.
        Ok((store, order, ending.ok_or(Error::ShuttingDown)?))
    }

    fn admit(self: &Arc<Self>, order: JobSpec) -> Result<JobGuard, Error> {
        if order.detached && self.store.is_none() {
            return Err(Error::NoStore);
        }
        let place = self.take_place()?;
        let memory = reserve_if_large(self.engine.memory(), &order.puzzle, 0)?;
        let lease = JobGuard::new(Job::new(Uuid::now_v7(), order, memory));
        self.spawn(lease.job().clone(), Origin::Client, Some(place));
        Ok(lease)
    }

    fn take_place(&self) -> Result<OwnedSemaphorePermit, Error> {
        if self.closing.is_cancelled() {
            return Err(Error::ShuttingDown);
        }
        self.places.clone().try_acquire_owned().map_err(|_| Error::QueueFull(self.capacity))
    }

    /// Storing happens in the job's task, so that a caller who leaves cannot stop it half way.
    fn spawn(self: &Arc<Self>, job: Arc<Job>, origin: Origin, place: Option<OwnedSemaphorePermit>) {
        self.register.add(job.clone());
        let (jobs, span) = (self.clone(), info_span!(parent: None, "job", id = %job.id));
        self.tasks.spawn(async move { jobs.live(&job, origin, place).await }.instrument(span));
    }

    async fn of_request(
        &self,
        request_id: &str,
        detached: bool,
    ) -> Result<Option<Arc<Job>>, Error> {
        let live = self.register.of_request(request_id);
        let (None, Some(store)) = (&live, &self.store) else { return Ok(live) };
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
    let moves = || match job.standing() {
        JobStatus::Unfinished(progress) => progress.best_length.unwrap_or(0),
        JobStatus::Ended(_) => 0,
    };
    tokio::select! {
        biased;
        _ = job.conclusion() => {}
        () = deadline.near(moves) => job.stop(Stop::Deadline),
    }
}
