//! One job, as its clients see it.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::error::Error;
use super::result::JobResult;
use crate::engine::{Progress, SolveHandle, StopCause};
use crate::puzzle::Shape;
use crate::runtime::Reservation;
use crate::server::job_spec::{JobOutcome, JobSpec, Priority};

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
    /// The memory of the spec's boards, if they are large enough to count.
    pub(super) memory: Option<Reservation>,
}

/// A job goes from `Admitting` to `Running` to `Ended`, unless it is dropped on the way.
/// Only its own task changes its phase.
#[derive(Clone)]
pub(super) enum JobPhase {
    /// Not yet on disk, if it is detached.
    Admitting,
    Running(SolveHandle),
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

/// A job, without its boards and moves.
pub(crate) struct JobSummary {
    pub id: Uuid,
    pub shape: Shape,
    pub priority: Priority,
    pub detached: bool,
    pub request_id: Option<String>,
    pub status: JobStatus,
}

pub(crate) enum JobStatus {
    Unfinished(Progress),
    Ended(JobOutcome),
}

/// Each submitter holds one. An attached job is cancelled when its last guard is dropped.
pub(crate) struct JobGuard(Arc<Job>);

impl Job {
    pub(super) fn new(id: Uuid, spec: JobSpec, memory: Option<Reservation>) -> Arc<Self> {
        Arc::new(Self {
            id,
            spec,
            phase: watch::Sender::new(JobPhase::Admitting),
            stop: OnceLock::new(),
            stopping: CancellationToken::new(),
            guards: Mutex::new(0),
            memory,
        })
    }

    pub fn status(&self) -> JobStatus {
        match &*self.phase.borrow() {
            JobPhase::Admitting | JobPhase::Dropped(_) => {
                JobStatus::Unfinished(Progress::default())
            }
            JobPhase::Running(handle) => JobStatus::Unfinished(handle.progress()),
            JobPhase::Ended(result) => JobStatus::Ended(result.outcome.clone()),
        }
    }

    pub fn summary(&self) -> JobSummary {
        JobSummary::new(self.id, &self.spec, self.status())
    }

    /// Waits for the job's end.
    pub async fn result(&self) -> Result<JobResult, Error> {
        let ended = |phase: &JobPhase| match phase {
            JobPhase::Admitting | JobPhase::Running(_) => None,
            JobPhase::Ended(result) => Some(Ok(result.clone())),
            JobPhase::Dropped(error) => Some(Err(error.clone())),
        };
        self.wait_for(ended).await
    }

    /// Stops the job, which keeps its best solution, and waits for its end.
    pub async fn cancel(&self) -> Result<(), Error> {
        self.stop(StopRequest::Cancellation);
        self.result().await.map(drop)
    }

    /// Waits until the job may be acknowledged, and returns its handle unless it has ended.
    pub(super) async fn admitted(&self) -> Result<Option<SolveHandle>, Error> {
        let admitted = |phase: &JobPhase| match phase {
            JobPhase::Admitting => None,
            JobPhase::Running(handle) => Some(Ok(Some(handle.clone()))),
            JobPhase::Ended(_) => Some(Ok(None)),
            JobPhase::Dropped(error) => Some(Err(error.clone())),
        };
        self.wait_for(admitted).await
    }

    pub(super) fn set_phase(&self, phase: JobPhase) {
        self.phase.send_replace(phase);
    }

    /// The first reason given is the one that counts.
    pub(super) fn stop(&self, request: StopRequest) {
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

    async fn wait_for<T>(&self, wanted: impl Fn(&JobPhase) -> Option<T>) -> T {
        let mut phases = self.phase.subscribe();
        loop {
            if let Some(value) = wanted(&phases.borrow_and_update()) {
                return value;
            }
            phases.changed().await.expect("the job holds the sender");
        }
    }
}

impl JobSummary {
    pub(super) fn new(id: Uuid, spec: &JobSpec, status: JobStatus) -> Self {
        Self {
            id,
            shape: spec.puzzle.shape().clone(),
            priority: spec.priority,
            detached: spec.detached,
            request_id: spec.request_id.clone(),
            status,
        }
    }
}

impl JobGuard {
    pub(super) fn new(job: Arc<Job>) -> Self {
        *job.guards.lock() += 1;
        Self(job)
    }

    pub fn job(&self) -> &Arc<Job> {
        &self.0
    }
}

impl Drop for JobGuard {
    fn drop(&mut self) {
        let mut guards = self.0.guards.lock();
        *guards -= 1;
        if *guards == 0 && !self.0.spec.detached {
            self.0.stop(StopRequest::Disconnection);
        }
    }
}
