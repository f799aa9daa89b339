//! The `Verify` call.

use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt};
use itertools::Itertools;
use tonic::Streaming;

use super::limits::item_limits;
use crate::engine::{self, Verdict};
use crate::notation::Reading;
use crate::notation::Written as ParsedMove;
use crate::puzzle::{Invalid, Puzzle, Shape};
use crate::runtime::Limits;
use crate::server::grpc::error::{Error, clipped};
use crate::server::grpc::pb::verify_request::MovesForm;
use crate::server::grpc::{codec, convert, pb};
use crate::server::jobs::{Jobs, UnlistedSolver};
use crate::server::limits::MAX_LABEL_BYTES;

pub(crate) fn verify(
    jobs: Arc<Jobs>,
    requests: Streaming<pb::VerifyRequest>,
) -> Result<impl Stream<Item = Result<pb::VerifyResponse, Error>>, Error> {
    let (solver, threads) = (Arc::new(UnlistedSolver::new(&jobs, None)?), jobs.pool().size());
    let grade = move |request| grade(jobs.clone(), solver.clone(), request);
    Ok(requests.map_err(Error::from).map(grade).buffered(threads))
}

async fn grade(
    jobs: Arc<Jobs>,
    solver: Arc<UnlistedSolver>,
    request: Result<pb::VerifyRequest, Error>,
) -> Result<pb::VerifyResponse, Error> {
    let request = request?;
    let id = request.id[..request.id.floor_char_boundary(MAX_LABEL_BYTES)].to_owned();
    let replay_only = request.replay_only;
    // Even a short request goes to a compute thread, since `U9999` stands for many moves.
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
    if let Some(refusal) = codec::refusal(&request) {
        return Err(refusal);
    }
    convert::check_size("id", &request.id, MAX_LABEL_BYTES)?;
    let style = convert::known::<pb::MoveNotation>("notation", request.notation)?.style();
    let Reading { puzzle, limits, .. } = convert::reading(request.puzzle, request.limits)?;
    let verdict = match request.moves_form {
        None => Verdict::replay(&puzzle, "", None),
        Some(MovesForm::MovesText(text)) => Verdict::replay(&puzzle, &text, style),
        Some(MovesForm::Moves(chunk)) => structured_moves(puzzle.shape(), &chunk.moves)
            .map(|moves| Verdict::of_moves(&puzzle, moves.len() as u64, moves.into_iter())),
    };
    Ok((puzzle, item_limits(limits), verdict.map_err(|error| error.within("moves"))?))
}

fn structured_moves(shape: &Shape, moves: &[pb::Move]) -> Result<Vec<ParsedMove>, Invalid> {
    let convert = |(index, pb::Move { source, target, .. }): (usize, &pb::Move)| {
        if source.len() != shape.axes() || target.len() != shape.axes() {
            return Err(Invalid::new(format!("move {index}: expected a coordinate for each axis")));
        }
        let [source, target] =
            [source, target].map(|cell| cell.iter().map(|&at| at as usize).collect_vec());
        Ok(ParsedMove::between(shape, &source, &target))
    };
    moves.iter().enumerate().map(convert).collect()
}
