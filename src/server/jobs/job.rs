//! One job, as its clients see it.

use std::sync::{Arc, OnceLock, Weak};

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::deadline::Deadline;
use super::error::Error;
use super::memory_queue::Grant;
use super::result::{HeldMoves, JobResult};
use super::search::ScheduledSearch;
use super::status::{JobStatus, JobSummary};
use crate::engine::{Progress, StopCause};
use crate::server::job_spec::{JobOutcome, JobSpec};

pub(crate) struct Job {
    /// Ids sort by the time of submission, which they contain.
    pub id: Uuid,
    pub spec: JobSpec,
    phase: watch::Sender<JobPhase>,
    stop: OnceLock<StopRequest>,
    stopping: CancellationToken,
    /// The number of [`JobGuard`]s. It stays locked while the last guard stops the job, so that
    /// whoever takes the next guard sees that the job is stopping.
    guards: Mutex<usize>,
    /// The memory of `spec`.
    pub(super) memory: Grant,
    /// The snapshot or stored solution that readers hold now, so that more readers can share it.
    /// It is locked while one is being made.
    pub(super) shared_moves: tokio::sync::Mutex<Weak<HeldMoves>>,
}

/// A job goes from `Admitting` to `Running` to `Ended`, unless it is dropped on the way.
#[derive(Clone)]
pub(super) enum JobPhase {
    /// Not yet on disk, if it is detached.
    Admitting,
    Running(Arc<ScheduledSearch>),
    /// The search is over, but the last attempt to store its result failed. To clients the job is
    /// unfinished, since a crash would resume it. It goes back to `Running` for the next attempt.
    Unsaved(Arc<ScheduledSearch>, Error),
    Ended(JobResult),
    /// It could not be stored, or the daemon is stopping.
    Dropped(Error),
}

/// Why a job is asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StopRequest {
    Cancellation,
    Disconnection,
    Deadline,
}

/// Each submitter holds one. An attached job is stopped when its last guard is dropped.
pub(crate) struct JobGuard {
    job: Arc<Job>,
    on_drop: StopRequest,
}

impl Job {
    pub(super) fn new(id: Uuid, spec: JobSpec, memory: Grant) -> Arc<Self> {
        Arc::new(Self {
            id,
            spec,
            phase: watch::Sender::new(JobPhase::Admitting),
            stop: OnceLock::new(),
            stopping: CancellationToken::new(),
            guards: Mutex::new(0),
            memory,
            shared_moves: Default::default(),
        })
    }

    pub fn status(&self) -> JobStatus {
        match &*self.phase.borrow() {
            JobPhase::Admitting | JobPhase::Dropped(_) => {
                JobStatus::Unfinished(Progress::default())
            }
            JobPhase::Running(search) | JobPhase::Unsaved(search, _) => {
                JobStatus::Unfinished(search.handle().progress())
            }
            JobPhase::Ended(result) => JobStatus::Ended(result.outcome.clone()),
        }
    }

    pub fn summary(&self) -> JobSummary {
        JobSummary {
            id: self.id,
            shape: Some(self.spec.puzzle.shape().clone()),
            priority: self.spec.priority,
            detached: self.spec.detached,
            request_id: self.spec.request_id.clone(),
            label: self.spec.label.clone(),
            status: self.status(),
        }
    }

    /// Waits for the job's end, or until its result turns out to be impossible to store.
    pub async fn result(&self) -> Result<JobResult, Error> {
        self.wait_for(|phase| match phase {
            JobPhase::Admitting | JobPhase::Running(_) => None,
            JobPhase::Ended(result) => Some(Ok(result.clone())),
            JobPhase::Unsaved(_, error) | JobPhase::Dropped(error) => Some(Err(error.clone())),
        })
        .await
    }

    /// Stops the job, which keeps its best solution, and waits for its end.
    pub(super) async fn cancel(&self) -> Result<(), Error> {
        self.stop(StopRequest::Cancellation);
        self.retry_saving();
        self.result().await.map(drop)
    }

    /// If the result could not be stored, has the job's task try again now. A new call does this
    /// first, so that it is not told of a failure that is over.
    pub(super) fn retry_saving(&self) {
        self.phase.send_if_modified(|phase| {
            let JobPhase::Unsaved(search, _) = phase else { return false };
            *phase = JobPhase::Running(search.clone());
            true
        });
    }

    /// Waits until the job may be acknowledged, and returns its search unless it has ended.
    pub(super) async fn admitted(&self) -> Result<Option<Arc<ScheduledSearch>>, Error> {
        self.wait_for(|phase| match phase {
            JobPhase::Admitting => None,
            JobPhase::Running(search) | JobPhase::Unsaved(search, _) => {
                Some(Ok(Some(search.clone())))
            }
            JobPhase::Ended(_) => Some(Ok(None)),
            JobPhase::Dropped(error) => Some(Err(error.clone())),
        })
        .await
    }

    pub(super) fn set_phase(&self, phase: JobPhase) {
        self.phase.send_replace(phase);
    }

    /// The first reason given is the one that counts.
    fn stop(&self, request: StopRequest) {
        if self.stop.set(request).is_ok() {
            self.stopping.cancel();
        }
    }

    /// Waits until the job is asked to stop.
    pub(super) async fn stopped(&self) -> StopCause {
        self.stopping.cancelled().await;
        match self.stop.get() {
            Some(StopRequest::Deadline) => StopCause::Time,
            _ => StopCause::Cancellation,
        }
    }

    /// Whether the job's work was cut short by its client going away.
    pub(super) fn was_abandoned(&self) -> bool {
        let cut_short = match self.status() {
            JobStatus::Unfinished(_) => true,
            JobStatus::Ended(JobOutcome::Finished(answer)) => {
                answer.stopped_by == StopCause::Cancellation
            }
            JobStatus::Ended(JobOutcome::Failed(_)) => false,
        };
        cut_short && self.stop.get() == Some(&StopRequest::Disconnection)
    }

    pub(super) async fn wait_for<T>(&self, wanted: impl Fn(&JobPhase) -> Option<T>) -> T {
        let mut phases = self.phase.subscribe();
        loop {
            if let Some(value) = wanted(&phases.borrow_and_update()) {
                return value;
            }
            phases.changed().await.expect("the job holds the sender");
        }
    }
}

impl JobGuard {
    pub(super) fn new(job: Arc<Job>) -> Self {
        *job.guards.lock() += 1;
        Self { job, on_drop: StopRequest::Disconnection }
    }

    pub fn job(&self) -> &Arc<Job> {
        &self.job
    }

    /// Holds the job until the returned future is dropped, or until it is time to send an answer
    /// before `deadline`. The future completes if the job then goes on for other submitters.
    pub fn hold_until(mut self, deadline: Option<Deadline>) -> BoxFuture<'static, ()> {
        let Some(deadline) = deadline.filter(|_| !self.job.spec.detached) else {
            return std::future::pending().map(|()| drop(self)).boxed();
        };
        // A task of its own keeps the time even while the client does not read its stream.
        let release = AbortOnDropHandle::new(tokio::spawn(async move {
            let job = self.job.clone();
            let moves = || match job.status() {
                JobStatus::Unfinished(progress) => progress.best_length.unwrap_or(0),
                JobStatus::Ended(_) => 0,
            };
            deadline.near(moves).await;
            self.on_drop = StopRequest::Deadline;
            drop(self);
            job.stop.get().is_none()
        }));
        Box::pin(async move {
            if !matches!(release.await, Ok(true)) {
                std::future::pending().await
            }
        })
    }
}

impl Drop for JobGuard {
    fn drop(&mut self) {
        let mut guards = self.job.guards.lock();
        *guards -= 1;
        if *guards == 0 && !self.job.spec.detached {
            self.job.stop(self.on_drop);
        }
    }
}
