//! A job's events, gathered into its answer.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use indicatif::HumanCount;
use tokio_util::sync::CancellationToken;
use tonic::Streaming;

use super::connect::retry_while_queue_full;
use super::console::{ProgressLine, say};
use crate::cli::limits::RECONNECT_DELAY;
use crate::engine::Outcome;
use crate::puzzle::{Board, Goal, Move, Path, Puzzle, Shape, Solution, Step};
use crate::server::grpc::{Client, Event, pb};

/// What a job ended with.
pub(super) struct ReceivedAnswer {
    pub puzzle: Puzzle,
    pub outcome: Outcome,
    /// Replayed here, so that a faulty daemon cannot make this process print a wrong solution.
    pub solution: Option<Solution>,
    pub result: pb::JobResult,
}

/// Runs a job to its end. Once `interrupted`, it is cancelled, and ends with its best solution.
pub(super) async fn solve(
    mut client: Client,
    request: pb::SolveNkRequest,
    interrupted: &CancellationToken,
    progress: Option<ProgressLine>,
) -> anyhow::Result<ReceivedAnswer> {
    // A job that is about to be accepted still gives its answer; one that waits for room in
    // the queue does not.
    let given_up = async {
        interrupted.cancelled().await;
        tokio::time::sleep(RECONNECT_DELAY).await;
    };
    let (accepted, mut events) = tokio::select! {
        submitted = submit(&mut client, request) => submitted?,
        () = given_up => anyhow::bail!("interrupted before the job had a place in the queue"),
    };
    let mut job_id = Some(accepted.job_id.clone());
    let mut follower = Follower::new(accepted, progress)?;
    loop {
        tokio::select! {
            event = events.message() => {
                let event = event?.and_then(|event| event.kind);
                if let Some(finished) = follower.take(event)? {
                    return Ok(finished);
                }
            }
            () = interrupted.cancelled(), if job_id.is_some() => {
                let job_id = job_id.take().unwrap_or_default();
                // The job may have just ended; either way, its stream tells.
                let _ = client.cancel_job(pb::CancelJobRequest { job_id }).await;
            }
        }
    }
}

/// Queues a job, and gives the events that follow its acceptance.
pub(super) async fn submit(
    client: &mut Client,
    request: pb::SolveNkRequest,
) -> anyhow::Result<(pb::Accepted, Streaming<pb::SolveNkResponse>)> {
    let mut events =
        retry_while_queue_full(async || client.solve_nk(request.clone()).await).await?.into_inner();
    match events.message().await?.and_then(|event| event.kind) {
        Some(Event::Accepted(accepted)) => Ok((accepted, events)),
        _ => anyhow::bail!("the service did not accept the job"),
    }
}

/// Takes in the events of one job, from one stream or from several in turn.
pub(super) struct Follower {
    puzzle: Puzzle,
    path: Path,
    progress: Option<ProgressLine>,
    proof_is_far: bool,
}

impl Follower {
    pub fn new(accepted: pb::Accepted, progress: Option<ProgressLine>) -> anyhow::Result<Self> {
        let board = |board: Option<pb::Board>| Board::try_from(board.unwrap_or_default());
        let puzzle = Puzzle::new(board(accepted.start)?, Goal::Board(board(accepted.goal)?))?;
        Ok(Self { path: Path::new(puzzle.shape()), puzzle, progress, proof_is_far: false })
    }

    pub fn moves_taken(&self) -> u64 {
        self.path.len()
    }

    /// Takes the next event, or none at the end of the stream.
    pub fn take(&mut self, event: Option<Event>) -> anyhow::Result<Option<ReceivedAnswer>> {
        match event.context("the job's stream ended without a result")? {
            Event::Accepted(_) => {}
            Event::Progress(progress) => self.show(&progress),
            Event::Moves(chunk) => {
                for sent in &chunk.moves {
                    self.path.push(step_of(self.puzzle.shape(), sent)?);
                }
            }
            Event::Solution(_) => {}
            Event::Result(result) => return self.finish(result).map(Some),
        }
        Ok(None)
    }

    fn finish(&mut self, result: pb::JobResult) -> anyhow::Result<ReceivedAnswer> {
        self.progress = None;
        let outcome = result.outcome().settled().context("the service sent no outcome")?;
        let path = std::mem::replace(&mut self.path, Path::new(self.puzzle.shape()));
        let solution = result.length.and_then(|_| Solution::replay(&self.puzzle, Arc::new(path)));
        ensure!(
            solution.as_ref().map(Solution::length) == result.length,
            "the service sent moves that do not solve the puzzle"
        );
        Ok(ReceivedAnswer { puzzle: self.puzzle.clone(), outcome, solution, result })
    }

    /// The bar is full when the proven bound meets the best length.
    fn show(&mut self, state: &pb::Progress) {
        let Some(progress) = &self.progress else { return };
        let share = state.best_length.map_or(0.0, |best| state.lower_bound as f64 / best as f64);
        progress.show(share, || {
            let best = state.best_length.map_or("none yet".to_owned(), |best| best.to_string());
            let (doing, bound) = (state_name(state.state()), state.lower_bound);
            let rate = HumanCount(state.nodes_per_second as u64);
            format!("{doing}: at least {bound}, best {best}, {rate} nodes/s")
        });
        if state.proof_is_far && !std::mem::replace(&mut self.proof_is_far, true) {
            say!("note: the proof looks more than an hour away; stopping keeps the best solution");
        }
    }
}

pub(super) fn move_of(shape: &Shape, sent: &pb::Move) -> anyhow::Result<Move> {
    Ok(Move::new(shape.clone(), sent.tile, step_of(shape, sent)?))
}

fn step_of(shape: &Shape, sent: &pb::Move) -> anyhow::Result<Step> {
    let cell = |at: &[u32]| shape.cell_at(&at.iter().map(|&at| at as usize).collect::<Vec<_>>());
    let cells = cell(&sent.source).zip(cell(&sent.target));
    let cells = cells.filter(|&(source, target)| shape.distance(source, target) == 1);
    let (source, target) = cells.context("the service sent an impossible move")?;
    Ok(Step { source, target })
}

pub(super) fn state_name(state: pb::JobState) -> &'static str {
    match state {
        pb::JobState::Unspecified | pb::JobState::Queued => "queued",
        pb::JobState::BuildingTables => "building tables",
        pb::JobState::Searching => "searching",
        pb::JobState::Finished => "finished",
        pb::JobState::Failed => "failed",
    }
}

/// None for a snapshot of a job that runs on.
pub(super) fn cause_name(cause: pb::StopCause) -> Option<&'static str> {
    match cause {
        pb::StopCause::Unspecified => None,
        pb::StopCause::Proof => Some("proof"),
        pb::StopCause::Time => Some("time"),
        pb::StopCause::Nodes => Some("nodes"),
        pb::StopCause::Memory => Some("memory"),
        pb::StopCause::Cancellation => Some("cancellation"),
    }
}

pub(super) fn duration_of(sent: Option<prost_types::Duration>) -> Duration {
    sent.and_then(|sent| sent.try_into().ok()).unwrap_or_default()
}
