//! The stream of a job's events, for `SolveNk` and `WatchJob`.

use std::pin::pin;

use futures::future::BoxFuture;
use futures::{Stream, StreamExt};
use tokio::time::{Instant, sleep_until};

use super::call::yielding_stream;
use super::convert::{duration, lower_bound, wire_move};
use super::error::Error;
use super::huarong::in_chunks;
use super::pb::watch_job_response::Kind as Watched;
use super::pb::{self, JobState};
use crate::engine::Progress;
use crate::runtime::coroutine::{Coroutine, YieldCounter};
use crate::server::job_spec::{AnswerSummary, JobOutcome};
use crate::server::jobs::limits::PROGRESS_INTERVAL;
use crate::server::jobs::{Activity, Fault, Job, JobReader, JobResult, JobStatus};

/// One event of a job.
pub(crate) type Event = pb::solve_nk_response::Kind;

/// What a client wants of a job's stream.
#[derive(Default)]
pub(super) struct Subscription {
    /// For `SolveNk`: the future of `JobGuard::hold_until`, which lives as long as the stream.
    pub submitter: Option<BoxFuture<'static, ()>>,
    /// The notes on the request's text.
    pub notes: Vec<String>,
    pub first_move_index: u64,
    pub snapshot: bool,
    pub live: bool,
    pub omit_moves: bool,
}

impl Subscription {
    /// The most solutions that are still to be sent when the search stops. A live stream finishes
    /// the one that it has begun, announces the answer, and then sends the answer.
    pub fn copies_of_moves(&self) -> u32 {
        match (self.omit_moves, self.live) {
            (true, _) => 0,
            (false, false) => 1,
            (false, true) => 3,
        }
    }
}

/// What a stream has waited for.
enum Update {
    Progress,
    Solution(JobResult),
    /// The submitter's deadline is near, and the job goes on for others.
    Deadline,
    End,
}

/// The job's events, each made when the client is ready for it. So nothing piles up for a client
/// that does not read, and it misses only progress and solutions that are out of date.
pub(super) fn stream(
    reader: JobReader,
    subscription: Subscription,
) -> impl Stream<Item = Result<Event, Error>> {
    let Subscription { submitter, notes, first_move_index, snapshot, live, omit_moves } =
        subscription;
    async_stream::try_stream! {
        let job = &reader.job;
        yield Event::Accepted(accepted(job, notes));
        if submitter.is_none() {
            yield Event::Progress(progress(&job.status()));
        }
        let mut deadline = submitter.unwrap_or_else(|| Box::pin(std::future::pending()));
        let mut announced = u64::MAX;
        // `Some` if the stream ends before the job does, with the cause to report.
        let mut early_end = snapshot.then_some(pb::StopCause::Unspecified);
        if !snapshot {
            let mut solutions = pin!(reader.solutions());
            let mut progress_due = Instant::now() + PROGRESS_INTERVAL;
            loop {
                let update = tokio::select! {
                    biased;
                    result = job.result() => result.map(|_| Update::End),
                    () = &mut deadline => Ok(Update::Deadline),
                    () = sleep_until(progress_due) => Ok(Update::Progress),
                    Some(result) = solutions.next(), if live => result.map(Update::Solution),
                };
                match update? {
                    Update::Progress => {
                        yield Event::Progress(progress(&job.status()));
                        progress_due = Instant::now() + PROGRESS_INTERVAL;
                    }
                    Update::Solution(result) => {
                        announced = result.length().unwrap_or(announced);
                        for await event in live_solution(&reader, &result, omit_moves) {
                            yield event?;
                        }
                    }
                    Update::Deadline => {
                        early_end = Some(pb::StopCause::Time);
                        break;
                    }
                    Update::End => break,
                }
            }
        }

        let so_far = if early_end.is_some() { reader.snapshot().await? } else { None };
        let early_end = early_end.filter(|_| so_far.is_some());
        let mut result = match so_far {
            Some(result) => result,
            None => job.result().await?,
        };
        let mut summary = match &result.outcome {
            JobOutcome::Finished(answer) => wire_result(answer),
            JobOutcome::Failed(failure) => Err(Fault(failure.clone()))?,
        };
        if let (Some(cause), pb::Outcome::Bounded | pb::Outcome::Unknown) = (early_end, summary.outcome()) {
            summary.set_stopped_by(cause);
        }
        if !omit_moves {
            result = reader.with_moves(result).await?;
        }
        if live && result.length().is_some_and(|length| length < announced) {
            for await event in live_solution(&reader, &result, omit_moves) {
                yield event?;
            }
        }
        if !omit_moves {
            for await event in moves(&reader, &result, first_move_index) {
                yield event?;
            }
        }
        yield Event::Result(summary);
    }
}

/// A `solution` event, and then its moves.
fn live_solution(
    reader: &JobReader,
    result: &JobResult,
    omit_moves: bool,
) -> impl Stream<Item = Result<Event, Error>> {
    async_stream::try_stream! {
        let JobOutcome::Finished(answer) = &result.outcome else { return };
        yield Event::Solution(pb::LiveSolution {
            length: answer.length.unwrap_or_default(),
            lower_bound: answer.lower_bound,
            nodes: answer.nodes,
            work_time: Some(duration(answer.time)),
            steps: result.solution().filter(|_| !omit_moves).map_or(0, |it| it.path().len()),
        });
        if !omit_moves {
            for await event in moves(reader, result, 0) {
                yield event?;
            }
        }
    }
}

/// The moves of `result` from `first_index` on. They are unpacked one chunk at a time.
fn moves(
    reader: &JobReader,
    result: &JobResult,
    first_index: u64,
) -> impl Stream<Item = Result<Event, Error>> {
    async_stream::try_stream! {
        let Some(solution) = result.solution() else { return };
        let has_turns = !solution.puzzle().has_default_rules();
        let mut moves = (0..).zip(solution.moves());
        if first_index > 0 {
            let mut skip = Coroutine::new(async move {
                let mut yields = YieldCounter::default();
                while yields.steps() < first_index && moves.next().is_some() {
                    yields.step().await;
                }
                moves
            });
            moves = reader.jobs.pool().advance(move |slice| skip.advance(slice)).await?;
        }
        let moves = moves.map(|(index, played)| wire_move(index, &played, has_turns));
        for await chunk in yielding_stream(in_chunks(moves)) {
            yield Event::Moves(chunk);
        }
    }
}

fn accepted(job: &Job, notes: Vec<String>) -> pb::Accepted {
    let puzzle = &job.spec.puzzle;
    pb::Accepted {
        job_id: job.id.to_string(),
        start: Some(puzzle.start().into()),
        goal: Some(puzzle.goal().into()),
        goal_name: puzzle.named_goal().name().unwrap_or_default().to_owned(),
        pieces: pb::Pieces::from(puzzle.pieces()).into(),
        metric: pb::Metric::from(puzzle.metric()).into(),
        notes,
    }
}

pub(super) fn progress(status: &JobStatus) -> pb::Progress {
    let (state, progress) = match *status {
        JobStatus::Unfinished(progress) => match Activity::of(&progress) {
            Activity::Queued => (JobState::Queued, progress),
            Activity::BuildingTables => (JobState::BuildingTables, progress),
            Activity::Searching => (JobState::Searching, progress),
        },
        JobStatus::Ended(JobOutcome::Failed(_)) => (JobState::Failed, Progress::default()),
        JobStatus::Ended(JobOutcome::Finished(ref answer)) => {
            let AnswerSummary { lower_bound, length: best_length, nodes, time, .. } = *answer;
            let last = Progress { lower_bound, best_length, nodes, time, ..Progress::default() };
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
        iteration_done: progress.iteration_done,
        time_to_proof: progress.time_to_proof.map(duration),
    }
}

pub(super) fn wire_result(answer: &AnswerSummary) -> pb::JobResult {
    pb::JobResult {
        outcome: pb::Outcome::from(answer.outcome).into(),
        length: answer.length,
        lower_bound: lower_bound(answer.outcome, answer.lower_bound),
        reason: answer.reason.clone().unwrap_or_default(),
        stopped_by: pb::StopCause::from(answer.stopped_by).into(),
        nodes: answer.nodes,
        work_time: Some(duration(answer.time)),
        remembered: answer.remembered,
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
