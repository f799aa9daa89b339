//! Hint, Scramble and Verify on the wire.

use std::fmt::Write;
use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt};
use itertools::Itertools;
use tonic::Streaming;

use crate::engine::{self, Scramble, Scrambled, Verdict};
use crate::notation::{MoveStyle, Reading};
use crate::puzzle::{Goal, Invalid, Puzzle};
use crate::runtime::Limits;
use crate::server::grpc::error::{Error, clipped};
use crate::server::grpc::pb::puzzle::GoalForm;
use crate::server::grpc::pb::scramble_request::GoalForm as ScrambleGoal;
use crate::server::grpc::pb::verify_request::MovesForm;
use crate::server::grpc::service::read;
use crate::server::grpc::{convert, pb};
use crate::server::jobs::{Deadline, Jobs, UnlistedSolver};
use crate::server::limits::{DEFAULT_ITEM_TIME, MAX_LABEL_BYTES};

pub(super) async fn hint(
    jobs: &Arc<Jobs>,
    request: pb::HintRequest,
    deadline: Option<Deadline>,
) -> Result<pb::HintResponse, Error> {
    let solver = UnlistedSolver::new(jobs, deadline)?;
    let Reading { puzzle, limits, unsolvable_note, .. } =
        read(jobs.pool(), request, |request| convert::reading(request.puzzle, request.limits))
            .await?;
    let mut limits = for_one_item(limits);
    if let Some(deadline) = deadline {
        limits.time = limits.time.min(Some(deadline.time_for_work(0)));
    }
    let hint = engine::hint(&solver, &puzzle, limits).await?;
    let reason = hint.reason.map(|reason| [&*reason].into_iter().chain(unsolvable_note).join("; "));
    Ok(pb::HintResponse {
        outcome: pb::Outcome::from(hint.outcome).into(),
        distance: hint.distance,
        lower_bound: convert::lower_bound(hint.outcome, hint.lower_bound),
        moves: hint.moves.iter().map(|next| convert::wire_move(0, next)).collect(),
        proven: hint.proven,
        complete: hint.complete,
        reason: reason.unwrap_or_default(),
        ..Default::default()
    })
}

pub(super) async fn scramble(
    jobs: Arc<Jobs>,
    request: pb::ScrambleRequest,
) -> Result<impl Stream<Item = Result<pb::ScrambleResponse, Error>>, Error> {
    let solver = Arc::new(UnlistedSolver::new(&jobs, None)?);
    let (count, limits) =
        (request.count.unwrap_or(1), for_one_item(convert::limits(request.limits)?));
    let recipe = jobs.pool().call(|| recipe(request)).await??;
    let threads = jobs.pool().size();
    let board = move |index| {
        let (jobs, solver, recipe) = (jobs.clone(), solver.clone(), recipe.clone());
        let make = async move { engine::scramble(&*solver, &recipe, index, limits).await };
        async move {
            let Scrambled { board, distance, .. } = jobs.pool().drive(make).await??;
            let text = board.as_ref().map(ToString::to_string).unwrap_or_default();
            let board = board.as_ref().map(Into::into);
            Ok(pb::ScrambleResponse { index: Some(index), board, text, distance })
        }
    };
    Ok(futures::stream::iter(0..count).map(board).buffered(threads))
}

fn recipe(request: pb::ScrambleRequest) -> Result<Scramble, Invalid> {
    let shape = convert::optional_shape(&request.shape)?;
    let goal_form = request.goal_form.map(|form| match form {
        ScrambleGoal::Goal(text) => GoalForm::Goal(text),
        ScrambleGoal::GoalBoard(board) => GoalForm::GoalBoard(board),
    });
    let goal = convert::goal(goal_form, shape.as_ref())?;
    let shape = match (shape, &goal) {
        (Some(shape), _) => shape,
        (None, Goal::Board(board)) => board.shape().clone(),
        (None, _) => return Err(Invalid::new("shape: a named goal needs one")),
    };
    let scramble = Scramble::new(&shape, goal, request.seed)?;
    match request.distance {
        Some(distance) => scramble.at_distance(distance),
        None => Ok(scramble),
    }
}

pub(super) fn verify(
    jobs: Arc<Jobs>,
    requests: Streaming<pb::VerifyRequest>,
) -> Result<impl Stream<Item = Result<pb::VerifyResponse, Error>>, Error> {
    let (solver, threads) = (Arc::new(UnlistedSolver::new(&jobs, None)?), jobs.pool().size());
    let judge = move |request| judge(jobs.clone(), solver.clone(), request);
    Ok(requests.map_err(Error::from).map(judge).buffered(threads))
}

async fn judge(
    jobs: Arc<Jobs>,
    solver: Arc<UnlistedSolver>,
    request: Result<pb::VerifyRequest, Error>,
) -> Result<pb::VerifyResponse, Error> {
    let request = request?;
    let id = request.id[..request.id.floor_char_boundary(MAX_LABEL_BYTES)].to_owned();
    let replay_only = request.replay_only;
    // Never here, since a few letters can stand for very many moves.
    let verdict = match jobs.pool().call(|| replay(request)).await? {
        Ok((_, _, verdict)) if replay_only => verdict,
        Ok((puzzle, limits, verdict)) => engine::verify(&*solver, &puzzle, verdict, limits).await?,
        Err(invalid) => {
            let (verdict, reason) = (pb::Verdict::Invalid.into(), clipped(invalid.to_string()));
            return Ok(pb::VerifyResponse { id, verdict, reason, ..Default::default() });
        }
    };
    let (kind, reason) = match &verdict.illegal {
        Some(illegal) => (pb::Verdict::IllegalMove, illegal.reason.clone()),
        None if verdict.reaches_goal => (pb::Verdict::Solved, String::new()),
        None => (pb::Verdict::GoalNotReached, "the moves do not end on the goal".to_owned()),
    };
    Ok(pb::VerifyResponse {
        id,
        verdict: kind.into(),
        reason,
        length: Some(verdict.length),
        illegal_index: verdict.illegal.map(|illegal| illegal.index),
        opposite_convention_solves: verdict.works_reversed,
        lower_bound: verdict.excess.map(|excess| verdict.length - excess),
        excess: verdict.excess,
        excess_is_exact: verdict.excess_is_exact,
        ..Default::default()
    })
}

fn replay(request: pb::VerifyRequest) -> Result<(Puzzle, Limits, Verdict), Invalid> {
    convert::check_size("id", &request.id, MAX_LABEL_BYTES)?;
    let style = convert::known::<pb::MoveNotation>("notation", request.notation)?.style();
    let Reading { puzzle, limits, .. } = convert::reading(request.puzzle, request.limits)?;
    let (text, style) = match request.moves_form {
        None => (String::new(), None),
        Some(MovesForm::MovesText(text)) => (text, style),
        Some(MovesForm::Moves(chunk)) => (move_lines(&chunk.moves), Some(MoveStyle::Lines)),
    };
    let verdict = Verdict::replay(&puzzle, &text, style).map_err(|error| error.within("moves"))?;
    Ok((puzzle, for_one_item(limits), verdict))
}

/// Structured moves are judged as text, so that one reader decides what a legal move is.
fn move_lines(moves: &[pb::Move]) -> String {
    let mut lines = String::new();
    for (index, pb::Move { source, target, .. }) in moves.iter().enumerate() {
        let (source, target) = (source.iter().format(","), target.iter().format(","));
        _ = writeln!(lines, "MOVE {index}: [{source}] -> [{target}]");
    }
    lines
}

fn for_one_item(limits: Limits) -> Limits {
    limits.with_time(limits.time.unwrap_or(DEFAULT_ITEM_TIME))
}
