//! One job, as its clients see it.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::{Error, JobOutcome, JobResult, JobSpec, Priority};
use crate::engine::{Progress, SolveHandle, StopCause};
use crate::puzzle::Shape;
use crate::runtime::Reservation;

pub(crate) struct Job {
    /// Ids sort by the time of submission, which they contain.
    pub id: Uuid,
    pub order: JobSpec,
    state: watch::Sender<State>,
    stop: OnceLock<Stop>,
    stopping: CancellationToken,
    /// Locked while the last lease stops the job, so that whoever takes the next one sees it.
    leases: Mutex<usize>,
    /// The order's share of the memory budget, if it is large.
    pub(super) memory: Option<Reservation>,
}

/// A job goes from `Admitting` to `Running` to `Ended`, unless it is dropped on the way.
/// Only its own task moves it.
#[derive(Clone)]
pub(super) enum State {
    /// Not yet on disk, if it is detached.
    Admitting,
    Running(SolveHandle),
    Ended(JobResult),
    /// It could not be stored, or the daemon is stopping.
    Dropped(Error),
}

/// Why a job is asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Cancellation,
    Disconnection,
    Deadline,
}

/// A job, without its boards and moves.
pub(crate) struct Summary {
    pub id: Uuid,
    pub shape: Shape,
    pub priority: Priority,
    pub detached: bool,
    pub request_id: Option<String>,
    pub standing: JobStatus,
}

pub(crate) enum JobStatus {
    Unfinished(Progress),
    Ended(JobOutcome),
}

/// A submitter's hold on a job. An attached job is cancelled when its last lease is dropped.
pub(crate) struct JobGuard(Arc<Job>);

impl Job {
    pub(super) fn new(id: Uuid, order: JobSpec, memory: Option<Reservation>) -> Arc<Self> {
        Arc::new(Self {
            id,
            order,
            state: watch::Sender::new(State::Admitting),
            stop: OnceLock::new(),
            stopping: CancellationToken::new(),
            leases: Mutex::new(0),
            memory,
        })
    }

    pub fn standing(&self) -> JobStatus {
        match &*self.state.borrow() {
            State::Admitting | State::Dropped(_) => JobStatus::Unfinished(Progress::default()),
            State::Running(task) => JobStatus::Unfinished(task.progress()),
            State::Ended(conclusion) => JobStatus::Ended(conclusion.ending.clone()),
        }
    }

    pub fn summary(&self) -> Summary {
        Summary::new(self.id, &self.order, self.standing())
    }

    /// Waits for the job's end.
    pub async fn conclusion(&self) -> Result<JobResult, Error> {
        let ended = |state: &State| match state {
            State::Admitting | State::Running(_) => None,
            State::Ended(conclusion) => Some(Ok(conclusion.clone())),
            State::Dropped(error) => Some(Err(error.clone())),
        };
        self.first(ended).await
    }

    /// Stops the job, which keeps its best solution, and waits for its end.
    pub async fn cancel(&self) -> Result<(), Error> {
        self.stop(Stop::Cancellation);
        self.conclusion().await.map(drop)
    }

    /// Waits until the job may be acknowledged, and gives its task unless it has ended.
    pub(super) async fn admitted(&self) -> Result<Option<SolveHandle>, Error> {
        let admitted = |state: &State| match state {
            State::Admitting => None,
            State::Running(task) => Some(Ok(Some(task.clone()))),
            State::Ended(_) => Some(Ok(None)),
            State::Dropped(error) => Some(Err(error.clone())),
        };
        self.first(admitted).await
    }

    pub(super) fn enter(&self, state: State) {
        self.state.send_replace(state);
    }

    /// The first reason given is the one that counts.
    pub(super) fn stop(&self, why: Stop) {
        if self.stop.set(why).is_ok() {
            self.stopping.cancel();
        }
    }

    /// Waits until the job is asked to stop.
    pub(super) async fn stopped(&self) -> StopCause {
        self.stopping.cancelled().await;
        match self.stop.get() {
            Some(Stop::Deadline) => StopCause::Time,
            _ => StopCause::Cancellation,
        }
    }

    /// Whether the job's work was cut short by its client going away.
    pub(super) fn was_abandoned(&self) -> bool {
        let cut_short = match self.standing() {
            JobStatus::Unfinished(_) => true,
            JobStatus::Ended(JobOutcome::Finished(report)) => {
                report.stopped_by == StopCause::Cancellation
            }
            JobStatus::Ended(JobOutcome::Failed(_)) => false,
        };
        cut_short && self.stop.get() == Some(&Stop::Disconnection)
    }

    async fn first<T>(&self, wanted: impl Fn(&State) -> Option<T>) -> T {
        let mut states = self.state.subscribe();
        loop {
            if let Some(value) = wanted(&states.borrow_and_update()) {
                return value;
            }
            states.changed().await.expect("the job holds the sender");
        }
    }
}

impl Summary {
    pub(super) fn new(id: Uuid, order: &JobSpec, standing: JobStatus) -> Self {
        Self {
            id,
            shape: order.puzzle.shape().clone(),
            priority: order.priority,
            detached: order.detached,
            request_id: order.request_id.clone(),
            standing,
        }
    }
}

impl JobGuard {
    pub(super) fn new(job: Arc<Job>) -> Self {
        *job.leases.lock() += 1;
        Self(job)
    }

    pub fn job(&self) -> &Arc<Job> {
        &self.0
    }
}

impl Drop for JobGuard {
    fn drop(&mut self) {
        let mut leases = self.0.leases.lock();
        *leases -= 1;
        if *leases == 0 && !self.0.order.detached {
            self.0.stop(Stop::Disconnection);
        }
    }
}
