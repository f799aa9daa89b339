//! Turns a job's stream of events into its answers.

use std::sync::Arc;

use anyhow::{Context, ensure};
use tokio_util::sync::CancellationToken;
use tonic::Streaming;

use super::connect::retry_while_queue_full;
use super::interrupt::RunningSearch;
use super::limits::RECONNECT_DELAY;
use super::progress::JobProgress;
use crate::engine::Outcome;
use crate::puzzle::{Board, Goal, Move, Path, Puzzle, Shape, Solution, Step};
use crate::server::grpc::{Client, Event, pb};

/// A job's final answer, or one of its live solutions.
pub(super) struct ReceivedAnswer {
    pub puzzle: Puzzle,
    pub outcome: Outcome,
    /// Replayed here, so that a faulty daemon cannot make this process print a wrong solution.
    /// None if there is no solution, or if its moves were not asked for.
    pub solution: Option<Solution>,
    pub result: pb::JobResult,
    pub is_final: bool,
    /// Present if the solutions were to be counted.
    pub total: Option<SolutionTotal>,
}

/// The number of shortest solutions, or what kept it from being known.
pub(super) struct SolutionTotal {
    pub solutions: Option<String>,
    pub stopped_by: pb::StopCause,
}

/// Runs a job to its end, and calls `on_live` with each live solution. Once `interrupted`, the job
/// is cancelled, and ends with its best solution.
pub(super) async fn solve(
    mut client: Client,
    request: pb::SolveNkRequest,
    interrupted: &CancellationToken,
    progress: Option<JobProgress>,
    mut on_live: impl FnMut(&ReceivedAnswer) -> anyhow::Result<()>,
) -> anyhow::Result<ReceivedAnswer> {
    let (mut search, wants_moves) = (Some(RunningSearch::new()), !request.omit_moves);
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
    let mut follower = Follower::new(accepted, wants_moves, progress)?;
    loop {
        tokio::select! {
            biased;
            () = interrupted.cancelled(), if job_id.is_some() => {
                let job_id = job_id.take().unwrap_or_default();
                // The job may have just ended; either way, its stream tells.
                let _ = client.cancel_job(pb::CancelJobRequest { job_id }).await;
            }
            event = events.message() => {
                match follower.take(event?.and_then(|event| event.kind))? {
                    Some(answer) if answer.is_final => return Ok(answer),
                    Some(answer) => on_live(&answer)?,
                    None => drop(search.take_if(|_| follower.final_moves_taken() > 0)),
                }
            }
        }
    }
}

/// Queues a job, and gives the events that follow its acceptance.
pub(super) async fn submit(
    client: &mut Client,
    request: pb::SolveNkRequest,
) -> anyhow::Result<(pb::Accepted, Streaming<pb::SolveNkResponse>)> {
    let has_rules = request.puzzle.as_ref().is_some_and(|puzzle| {
        (puzzle.pieces(), puzzle.metric()) != (pb::Pieces::Tiles, pb::Metric::Step)
    });
    let mut events =
        retry_while_queue_full(async || client.solve_nk(request.clone()).await).await?.into_inner();
    match events.message().await?.and_then(|event| event.kind) {
        Some(Event::Accepted(accepted)) if has_rules && accepted.pieces().given().is_none() => {
            anyhow::bail!("the daemon is too old for --pieces and --metric")
        }
        Some(Event::Accepted(accepted)) => Ok((accepted, events)),
        _ => anyhow::bail!("the service did not accept the job"),
    }
}

/// Takes in the events of one job, from one stream or, after a broken connection, from several.
pub(super) struct Follower {
    pub puzzle: Puzzle,
    wants_moves: bool,
    final_path: Path,
    /// The live solution whose moves are arriving.
    live: Option<(pb::LiveSolution, Path)>,
    /// The length of the last live solution. A new stream may repeat it.
    shortest_live: u64,
    progress: Option<JobProgress>,
}

impl Follower {
    pub fn new(
        accepted: pb::Accepted,
        wants_moves: bool,
        progress: Option<JobProgress>,
    ) -> anyhow::Result<Self> {
        let board = |board: Option<pb::Board>| Board::try_from(board.unwrap_or_default());
        let pieces = accepted.pieces().given().unwrap_or_default();
        let metric = accepted.metric().given().unwrap_or(pieces.default_metric());
        let (start, goal) = (board(accepted.start)?, Goal::Board(board(accepted.goal)?));
        let puzzle = Puzzle::with_pieces(start, goal, pieces)?.with_metric(metric)?;
        let final_path = Path::new(puzzle.shape());
        Ok(Self { puzzle, wants_moves, final_path, live: None, shortest_live: u64::MAX, progress })
    }

    pub fn final_moves_taken(&self) -> u64 {
        self.final_path.len()
    }

    /// Takes the next event, or none at the end of the stream, and gives the answer that it completes.
    pub fn take(&mut self, event: Option<Event>) -> anyhow::Result<Option<ReceivedAnswer>> {
        match event.context("the job's stream ended without a result")? {
            Event::Accepted(_) => self.live = None,
            Event::Progress(progress) => self.progress.iter_mut().for_each(|it| it.show(&progress)),
            Event::Solution(live) => self.live = Some((live, Path::new(self.puzzle.shape()))),
            Event::Moves(chunk) => {
                let path = self.live.as_mut().map_or(&mut self.final_path, |(_, path)| path);
                for sent in &chunk.moves {
                    path.push(step_of(self.puzzle.shape(), sent)?);
                }
            }
            Event::Result(result) => {
                self.progress = None;
                let path = std::mem::replace(&mut self.final_path, Path::new(self.puzzle.shape()));
                return self.answer(result, path, true).map(Some);
            }
        }
        let is_whole = |(live, path): &mut (pb::LiveSolution, Path)| {
            !self.wants_moves || path.len() >= live.steps.max(live.length)
        };
        match self.live.take_if(is_whole) {
            Some((live, path)) if live.length < self.shortest_live => {
                self.shortest_live = live.length;
                self.answer(result_so_far(live), path, false).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn answer(
        &self,
        result: pb::JobResult,
        path: Path,
        is_final: bool,
    ) -> anyhow::Result<ReceivedAnswer> {
        let outcome = result.outcome().settled().context("the service sent no outcome")?;
        let length = result.length.filter(|_| self.wants_moves);
        let solution = length.and_then(|_| Solution::replay(&self.puzzle, Arc::new(path)));
        ensure!(
            solution.as_ref().map(Solution::length) == length,
            "the service sent moves that do not solve the puzzle"
        );
        Ok(ReceivedAnswer {
            puzzle: self.puzzle.clone(),
            outcome,
            solution,
            result,
            is_final,
            total: None,
        })
    }
}

fn result_so_far(live: pb::LiveSolution) -> pb::JobResult {
    let pb::LiveSolution { length, lower_bound, nodes, work_time, .. } = live;
    let outcome = if length == lower_bound { pb::Outcome::Optimal } else { pb::Outcome::Bounded };
    pb::JobResult {
        outcome: outcome.into(),
        length: Some(length),
        lower_bound: Some(lower_bound),
        nodes,
        work_time,
        ..Default::default()
    }
}

pub(super) fn move_of(shape: &Shape, sent: &pb::Move) -> anyhow::Result<Move> {
    Ok(Move::new(shape.clone(), sent.tile, step_of(shape, sent)?, sent.turn()))
}

pub(super) fn step_of(shape: &Shape, sent: &pb::Move) -> anyhow::Result<Step> {
    sent.step(shape).context("the service sent an impossible move")
}
