//! A job's own task, which makes every change of its state.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;
use tracing::{debug, error, info, warn};

use super::job::State;
use super::pool::Step;
use super::result::Footprint;
use super::scheduler::Parallelism;
use super::{AnswerSummary, Error, Fault, Job, JobOutcome, JobResult, JobSpec, Jobs, Priority};
use crate::engine::{Answer, Checkpoint, SolveHandle, StopCause};
use crate::runtime::SLICE;
use crate::server::jobs::limits::CHECKPOINT_INTERVAL;
use crate::server::store::Store;

/// Where a job comes from.
pub(super) enum Origin {
    Client,
    /// With its checkpoint, which may be empty.
    Store(Vec<u8>),
}

/// Shorter attached jobs are logged at debug level only: there may be thousands a second.
const NOTEWORTHY: Duration = Duration::from_secs(1);

impl Jobs {
    /// Takes `job` from admission to its end. It holds `place` in the queue until then.
    pub(super) async fn live(
        &self,
        job: &Job,
        origin: Origin,
        place: Option<OwnedSemaphorePermit>,
    ) {
        let store = self.store.as_ref().filter(|_| job.order.detached);
        let concluded = AssertUnwindSafe(self.conclude(job, origin, store)).catch_unwind().await;
        let mut conclusion = match concluded {
            Ok(Ok(conclusion)) => conclusion,
            Ok(Err(Error::Fault(fault))) => JobResult::of_failure(fault.0),
            Err(panic) => JobResult::of_failure(Fault::from(panic).0),
            Ok(Err(error)) => {
                self.register.remove(job.id);
                return job.enter(State::Dropped(error));
            }
        };
        self.remembered.offer(&job.order.puzzle, &conclusion);
        if let JobOutcome::Finished(AnswerSummary { reason: Some(reason), .. }) =
            &mut conclusion.ending
            && let Some(note) = &job.order.unsolvable_note
        {
            *reason = format!("{reason}; {note}");
        }
        self.tally.count(&conclusion.ending);
        log(&job.order, &conclusion.ending);
        drop(place);
        match store {
            Some(store) => self.end_on_disk(job, conclusion, store).await,
            None => self.end_in_memory(job, conclusion),
        }
    }

    async fn conclude(
        &self,
        job: &Job,
        origin: Origin,
        store: Option<&Store>,
    ) -> Result<JobResult, Error> {
        let JobSpec { puzzle, limits, priority, fresh, .. } = &job.order;
        if let (Origin::Client, Some(store)) = (&origin, store) {
            store.add_job(job.id, &job.order).await?;
        }
        if !fresh && let Some(conclusion) = self.remembered.recall(puzzle) {
            return Ok(conclusion);
        }
        let task = match origin.checkpoint() {
            Some(checkpoint) => self.engine.resume(puzzle, *limits, checkpoint),
            None => self.engine.start(puzzle, *limits),
        };
        job.enter(State::Running(task.clone()));

        let answer = tokio::select! {
            biased;
            answer = self.search(&task, *priority, job.stopped()) => answer?,
            () = self.keep_checkpointing(job, &task, store) => {
                self.checkpoint(job, &task, store).await;
                return Err(Error::ShuttingDown);
            }
            never = self.be_assisted(job, &task) => match never {},
        };
        Ok(JobResult::of_answer(answer, puzzle, self.engine.memory()))
    }

    /// Has the compute threads work on `task` until it is finished, or until `stopped`.
    pub(super) async fn search(
        &self,
        task: &SolveHandle,
        priority: Priority,
        stopped: impl Future<Output = StopCause>,
    ) -> Result<Answer, Fault> {
        let turns = |priority| {
            let task = task.clone();
            self.pool.schedule(priority, Parallelism::Any, move || {
                Step::of(task.work(SLICE, |_| ()), || task.answer())
            })
        };
        tokio::select! {
            biased;
            answer = turns(priority) => return answer,
            cause = stopped => task.stop(cause),
        }
        // As new work, the last turn does not wait behind other long searches.
        turns(Priority::High).await
    }

    async fn be_assisted(&self, job: &Job, task: &SolveHandle) -> Infallible {
        match &self.assistant {
            // Nodes elsewhere are counted too late to keep to a limit.
            Some(assistant) if job.order.limits.nodes.is_none() => assistant.assist(task).await,
            _ => std::future::pending().await,
        }
    }

    /// Returns when the daemon shuts down.
    async fn keep_checkpointing(&self, job: &Job, task: &SolveHandle, store: Option<&Store>) {
        if store.is_none() {
            return self.closing.cancelled().await;
        }
        let mut saved = task.progress();
        while timeout(CHECKPOINT_INTERVAL, self.closing.cancelled()).await.is_err() {
            let progress = task.progress();
            if progress != saved && self.checkpoint(job, task, store).await {
                saved = progress;
            }
        }
    }

    /// Says whether it worked. If not, the job goes on, and only a crash would cost it anything.
    async fn checkpoint(&self, job: &Job, task: &SolveHandle, store: Option<&Store>) -> bool {
        let (Some(store), task) = (store, task.clone()) else { return false };
        let save = async {
            let bytes = self.pool.call(move || postcard::to_stdvec(&task.checkpoint())).await??;
            anyhow::Ok(store.checkpoint_job(job.id, bytes).await?)
        };
        save.await.inspect_err(|error| warn!(%error, "no checkpoint")).is_ok()
    }

    /// The store has the result before any client does, so that a crash cannot change it.
    async fn end_on_disk(&self, job: &Job, conclusion: JobResult, store: &Store) {
        let save = || store.end_job(job.id, &conclusion.ending, conclusion.packed_moves());
        let mut saved = save().await;
        job.enter(State::Ended(conclusion.clone()));
        while let Err(error) = saved {
            warn!(%error, "the result is in memory only, until it can be stored");
            let is_last_try = timeout(CHECKPOINT_INTERVAL, self.closing.cancelled()).await.is_ok();
            saved = save().await;
            if is_last_try {
                break;
            }
        }
        self.register.remove(job.id);
    }

    fn end_in_memory(&self, job: &Job, conclusion: JobResult) {
        match conclusion.footprint {
            Footprint::Small => self.register.keep(job.id, job.memory.is_some()),
            Footprint::Reserved { .. } => self.register.keep(job.id, true),
            Footprint::OverBudget => self.register.remove(job.id),
        }
        job.enter(State::Ended(conclusion));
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

fn log(order: &JobSpec, ending: &JobOutcome) {
    match ending {
        JobOutcome::Failed(failure) => error!(?failure, "failed"),
        JobOutcome::Finished(report) if order.detached || report.time >= NOTEWORTHY => info!(
            shape = %order.puzzle.shape(),
            outcome = %report.outcome,
            length = report.length,
            lower_bound = report.lower_bound,
            stopped_by = ?report.stopped_by,
            nodes = report.nodes,
            seconds = report.time.as_secs_f64(),
            "finished"
        ),
        JobOutcome::Finished(report) => {
            debug!(outcome = %report.outcome, report.length, "finished")
        }
    }
}
