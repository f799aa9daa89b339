//! The `Scramble` call.

use std::sync::Arc;

use futures::{Stream, StreamExt};

use super::limits::item_limits;
use crate::engine::{self, Scramble, Scrambled};
use crate::puzzle::{Goal, Invalid};
use crate::server::grpc::error::Error;
use crate::server::grpc::pb::puzzle::GoalForm;
use crate::server::grpc::pb::scramble_request::GoalForm as ScrambleGoal;
use crate::server::grpc::{convert, pb};
use crate::server::jobs::{Jobs, UnlistedSolver};

pub(crate) async fn scramble(
    jobs: Arc<Jobs>,
    request: pb::ScrambleRequest,
) -> Result<impl Stream<Item = Result<pb::ScrambleResponse, Error>>, Error> {
    let solver = Arc::new(UnlistedSolver::new(&jobs, None)?);
    let (count, limits) =
        (request.count.unwrap_or(1), item_limits(convert::limits(request.limits)?));
    let series = jobs.pool().call(|| read_series(request)).await??;
    let threads = jobs.pool().size();
    let board = move |index| {
        let (jobs, solver, series) = (jobs.clone(), solver.clone(), series.clone());
        let make = async move { engine::scramble(&*solver, &series, index, limits).await };
        async move {
            let Scrambled { board, distance, .. } = jobs.pool().drive(make).await??;
            let text = board.as_ref().map(ToString::to_string).unwrap_or_default();
            let board = board.as_ref().map(Into::into);
            Ok(pb::ScrambleResponse { index: Some(index), board, text, distance })
        }
    };
    Ok(futures::stream::iter(0..count).map(board).buffered(threads))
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
