//! The `Scramble` call.

use std::sync::Arc;

use futures::{Stream, StreamExt};

use super::call::{AnalysisCall, board_bytes, spawn};
use super::limits::item_limits;
use crate::engine::{self, Scramble, Scrambled};
use crate::puzzle::{Goal, Invalid};
use crate::runtime::Limits;
use crate::server::grpc::error::Error;
use crate::server::grpc::pb::puzzle::GoalForm;
use crate::server::grpc::pb::scramble_request::GoalForm as ScrambleGoal;
use crate::server::grpc::{convert, pb};
use crate::server::jobs::Jobs;

/// The boards at one distance of the largest puzzles that are enumerated, with room to spare.
const ENUMERATION_BYTES: u64 = 512 << 10;

pub(crate) async fn scramble(
    jobs: Arc<Jobs>,
    request: pb::ScrambleRequest,
) -> Result<impl Stream<Item = Result<pb::ScrambleResponse, Error>>, Error> {
    let call = AnalysisCall::new(jobs, None)?;
    let (count, limits) =
        (request.count.unwrap_or(1), item_limits(convert::limits(request.limits)?));
    let at_once = count.clamp(1, call.jobs.pool().size() as u64);
    // All at once: a call that held a part while it waited for the rest could wait for ever.
    let enumeration_bytes = request.distance.map_or(0, |_| ENUMERATION_BYTES);
    let memory = call.reserve(at_once * board_bytes(max_cells(&request)) + enumeration_bytes).await;
    let series = call.jobs.pool().call(|| read_series(request)).await??;
    let board = move |index| {
        let _held_by_the_stream = &memory;
        spawn(make_board(call.clone(), series.clone(), index, limits))
    };
    Ok(futures::stream::iter(0..count).map(board).buffered(at_once as usize))
}

async fn make_board(
    call: Arc<AnalysisCall>,
    series: Scramble,
    index: u64,
    limits: Limits,
) -> Result<pb::ScrambleResponse, Error> {
    let jobs = call.jobs.clone();
    let make = async move { engine::scramble(&call.solver, &series, index, limits).await };
    let Scrambled { board, distance, .. } = jobs.pool().drive(make).await??;
    let text = board.as_ref().map(ToString::to_string).unwrap_or_default();
    let board = board.as_ref().map(Into::into);
    Ok(pb::ScrambleResponse { index: Some(index), board, text, distance })
}

/// Without a shape the goal is a board, in which a cell takes at least one byte.
fn max_cells(request: &pb::ScrambleRequest) -> usize {
    let sides = request.shape.iter().map(|&side| side as usize);
    sides.reduce(usize::saturating_mul).unwrap_or_else(|| prost::Message::encoded_len(request))
}

fn read_series(request: pb::ScrambleRequest) -> Result<Scramble, Invalid> {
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
