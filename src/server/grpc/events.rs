//! Jobs on the wire: their descriptions, and their streams of events.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::Stream;
use tokio::time::timeout;

use super::call::yielding_stream;
use super::convert::{duration, lower_bound, sides, wire_move};
use super::error::{Error, clipped};
use super::huarong::in_chunks;
use super::pb::watch_job_response::Kind as Watched;
use super::pb::{self, JobState};
use crate::engine::{Progress, StopCause};
use crate::puzzle::{Goal, Solution};
use crate::server::job_spec::{AnswerSummary, JobOutcome};
use crate::server::jobs::limits::PROGRESS_INTERVAL;
use crate::server::jobs::{Fault, Job, JobGuard, JobResult, JobStatus, JobSummary, Jobs};

/// One event of a job.
pub(crate) type Event = pb::solve_nk_response::Kind;

/// Which call opened the stream.
pub(super) enum Subscription {
    /// `SolveNk`, with the notes on its request. The stream holds the guard for as long as it lives.
    Submitted(JobGuard, Vec<String>),
    /// `WatchJob`
    Joined { first_move_index: u64, snapshot: bool },
}

/// The job's events, each made when the client is ready for it. So nothing piles up for a client
/// that does not read, and it misses only progress that is out of date.
pub(super) fn stream(
    jobs: Arc<Jobs>,
    job: Arc<Job>,
    subscription: Subscription,
) -> impl Stream<Item = Result<Event, Error>> {
    let (guard, notes, first_move_index, snapshot) = match subscription {
        Subscription::Submitted(guard, notes) => (Some(guard), notes, 0, false),
        Subscription::Joined { first_move_index, snapshot } => {
            (None, vec![], first_move_index, snapshot)
        }
    };
    async_stream::try_stream! {
        yield Event::Accepted(accepted(&job, notes));
        if guard.is_none() {
            yield Event::Progress(progress(&job.status()));
        }
        let so_far = if snapshot { jobs.snapshot(&job).await? } else { None };
        let is_snapshot = so_far.is_some();
        let JobResult { outcome, solution, .. } = &match so_far {
            Some(result) => result,
            None => loop {
                match timeout(PROGRESS_INTERVAL, job.result()).await {
                    Ok(result) => break result?,
                    Err(_) => yield Event::Progress(progress(&job.status())),
                }
            },
        };
        let mut result = match outcome {
            JobOutcome::Finished(answer) => wire_result(answer),
            JobOutcome::Failed(failure) => Err(Fault(failure.clone()))?,
        };
        if is_snapshot && matches!(result.outcome(), pb::Outcome::Bounded | pb::Outcome::Unknown) {
            result.set_stopped_by(pb::StopCause::Unspecified);
        }
        if let Some(solution) = solution {
            let moves = moves(&jobs, solution, first_move_index).await?;
            for await chunk in yielding_stream(in_chunks(moves)) {
                yield Event::Moves(chunk);
            }
        }
        yield Event::Result(result);
    }
}

async fn moves(
    jobs: &Jobs,
    solution: &Solution,
    first_index: u64,
) -> Result<impl Iterator<Item = pb::Move> + use<>, Fault> {
    let mut moves = (0..).zip(solution.moves());
    if let Some(last_skipped) = first_index.min(solution.length()).checked_sub(1) {
        let skip = move || {
            moves.nth(last_skipped as usize);
            moves
        };
        moves = jobs.pool().call(skip).await?;
    }
    Ok(moves.map(|(index, played)| wire_move(index, &played)))
}

fn accepted(job: &Job, notes: Vec<String>) -> pb::Accepted {
    let (start, goal) = (job.spec.puzzle.start(), job.spec.puzzle.goal());
    let named = Goal::NAMED.into_iter().find(|named| named.board_for(start).as_ref() == Ok(goal));
    pb::Accepted {
        job_id: job.id.to_string(),
        start: Some(start.into()),
        goal: Some(goal.into()),
        goal_name: named.and_then(|named| named.name()).unwrap_or_default().to_owned(),
        notes,
    }
}

fn progress(status: &JobStatus) -> pb::Progress {
    let (state, progress) = match *status {
        JobStatus::Unfinished(progress) if progress.building_tables => {
            (JobState::BuildingTables, progress)
        }
        JobStatus::Unfinished(progress) if progress.time.is_zero() => (JobState::Queued, progress),
        JobStatus::Unfinished(progress) => (JobState::Searching, progress),
        JobStatus::Ended(JobOutcome::Failed(_)) => (JobState::Failed, Progress::default()),
        JobStatus::Ended(JobOutcome::Finished(AnswerSummary {
            lower_bound,
            length,
            nodes,
            time,
            ..
        })) => {
            let last =
                Progress { lower_bound, best_length: length, nodes, time, ..Progress::default() };
            (JobState::Finished, last)
        }
    };
    let Progress { lower_bound, best_length, nodes, time, proof_is_far, .. } = progress;
    pb::Progress {
        state: state.into(),
        lower_bound,
        best_length,
        nodes,
        nodes_per_second: if time.is_zero() { 0.0 } else { nodes as f64 / time.as_secs_f64() },
        work_time: Some(duration(time)),
        proof_is_far,
        ..Default::default()
    }
}

fn wire_result(answer: &AnswerSummary) -> pb::JobResult {
    let stopped_by = match answer.stopped_by {
        StopCause::Proof => pb::StopCause::Proof,
        StopCause::Time => pb::StopCause::Time,
        StopCause::Nodes => pb::StopCause::Nodes,
        StopCause::Memory => pb::StopCause::Memory,
        StopCause::Cancellation => pb::StopCause::Cancellation,
    };
    pb::JobResult {
        outcome: pb::Outcome::from(answer.outcome).into(),
        length: answer.length,
        lower_bound: lower_bound(answer.outcome, answer.lower_bound),
        reason: answer.reason.clone().unwrap_or_default(),
        stopped_by: stopped_by.into(),
        nodes: answer.nodes,
        work_time: Some(duration(answer.time)),
        remembered: answer.remembered,
    }
}

impl From<JobSummary> for pb::Job {
    fn from(job: JobSummary) -> Self {
        let progress = Some(progress(&job.status));
        let (result, failure) = match job.status {
            JobStatus::Unfinished(_) => (None, String::new()),
            JobStatus::Ended(JobOutcome::Finished(answer)) => {
                (Some(wire_result(&answer)), String::new())
            }
            JobStatus::Ended(JobOutcome::Failed(failure)) => (None, clipped(failure)),
        };
        let submitted = job.id.get_timestamp().map(|time| time.to_unix());
        let submitted = submitted.map(|(seconds, nanos)| Duration::new(seconds, nanos));
        Self {
            job_id: job.id.to_string(),
            shape: sides(&job.shape),
            priority: pb::Priority::from(job.priority).into(),
            detached: job.detached,
            request_id: job.request_id.unwrap_or_default(),
            submit_time: submitted.map(|since| (SystemTime::UNIX_EPOCH + since).into()),
            progress,
            result,
            failure,
            ..Default::default()
        }
    }
}

impl From<Watched> for Event {
    fn from(event: Watched) -> Self {
        match event {
            Watched::Accepted(accepted) => Self::Accepted(accepted),
            Watched::Progress(progress) => Self::Progress(progress),
            Watched::Moves(moves) => Self::Moves(moves),
            Watched::Result(result) => Self::Result(result),
            Watched::Solution(solution) => Self::Solution(solution),
        }
    }
}

impl From<Event> for Watched {
    fn from(event: Event) -> Self {
        match event {
            Event::Accepted(accepted) => Self::Accepted(accepted),
            Event::Progress(progress) => Self::Progress(progress),
            Event::Moves(moves) => Self::Moves(moves),
            Event::Result(result) => Self::Result(result),
            Event::Solution(solution) => Self::Solution(solution),
        }
    }
}
