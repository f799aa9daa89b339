//! The `Scramble` call.

use std::sync::Arc;

use futures::{Stream, StreamExt};

use super::call::{AnalysisCall, board_bytes, spawn};
use super::limits::{MAX_UNIQUE_BOARDS, item_limits};
use crate::engine::{self, RepeatFilter, Scramble, Scrambled};
use crate::puzzle::{Goal, Invalid, Metric};
use crate::runtime::Limits;
use crate::server::grpc::error::Error;
use crate::server::grpc::pb::puzzle::GoalForm;
use crate::server::grpc::pb::scramble_request::GoalForm as ScrambleGoal;
use crate::server::grpc::{convert, pb};
use crate::server::jobs::Jobs;

/// The boards at one distance of the largest puzzles that are enumerated, with room to spare.
const ENUMERATION_BYTES: u64 = 512 << 10;

/// A hash, in a table that has just doubled while the old one is still there.
const BYTES_PER_UNIQUE_BOARD: u64 = 32;

pub(crate) async fn scramble(
    jobs: Arc<Jobs>,
    request: pb::ScrambleRequest,
) -> Result<impl Stream<Item = Result<pb::ScrambleResponse, Error>>, Error> {
    let call = AnalysisCall::new(jobs, None)?;
    let (count, limits) =
        (request.count.unwrap_or(1), item_limits(convert::limits(request.limits)?));
    let at_once = count.clamp(1, call.jobs.pool().size() as u64);
    // All at once: a call that held a part while it waited for the rest could wait for ever.
    let enumeration_bytes = request.distance.map_or(0, |_| ENUMERATION_BYTES)
        * if request.max_distance.is_some() { 4 } else { 1 };
    let is_unique = request.unique;
    if is_unique && count > MAX_UNIQUE_BOARDS {
        let problem = format!("count: over the limit of {MAX_UNIQUE_BOARDS} unique boards");
        return Err(Invalid::new(problem).into());
    }
    let repeats_bytes = if is_unique { count * BYTES_PER_UNIQUE_BOARD } else { 0 };
    let bytes = at_once * board_bytes(max_cells(&request)) + enumeration_bytes + repeats_bytes;
    let memory = call.reserve(bytes).await;
    let series = call.jobs.pool().call(|| read_series(request)).await??;
    let mut filter = is_unique.then(|| RepeatFilter::new(&series, limits));
    let board = move |index| {
        let _held_by_the_stream = &memory;
        spawn(make_board(call.clone(), series.clone(), index, limits))
    };
    let indices = futures::stream::iter(0..if is_unique { u64::MAX } else { count });
    let mut boards = indices.map(board).buffered(at_once as usize).boxed();
    Ok(async_stream::try_stream! {
        let mut index = 0;
        while index < count && !filter.as_ref().is_some_and(|filter| filter.is_exhausted) {
            let Some(next) = boards.next().await.transpose()? else { break };
            let next = match &mut filter {
                Some(filter) => filter.pass(next),
                None => Some(next),
            };
            let Some(Scrambled { board, distance, reason }) = next else { continue };
            reason.map_or(Ok(()), |reason| Err(Invalid::new(reason)))?;
            let text = board.as_ref().map(ToString::to_string).unwrap_or_default();
            let board = board.as_ref().map(Into::into);
            yield pb::ScrambleResponse { index: Some(index), board, text, distance };
            index += 1;
        }
    })
}

async fn make_board(
    call: Arc<AnalysisCall>,
    series: Scramble,
    index: u64,
    limits: Limits,
) -> Result<Scrambled, Error> {
    let jobs = call.jobs.clone();
    let make = async move { engine::scramble(&call.solver, &series, index, limits).await };
    Ok(jobs.pool().drive(make).await??)
}

/// Without a shape the goal is a board, in which a cell takes at least one byte.
fn max_cells(request: &pb::ScrambleRequest) -> usize {
    let sides = request.shape.iter().map(|&side| side as usize);
    sides.reduce(usize::saturating_mul).unwrap_or_else(|| prost::Message::encoded_len(request))
}

fn read_series(mut request: pb::ScrambleRequest) -> Result<Scramble, Invalid> {
    let distances = match (request.distance, request.max_distance) {
        (None, Some(_)) => return Err(Invalid::new("max_distance: it needs a `distance`")),
        (least, most) => least.map(|least| least..=most.unwrap_or(least)),
    };
    let metric = convert::known::<pb::Metric>("metric", request.metric)?.given();
    let scramble = match request.layout.take() {
        Some(_) if !request.shape.is_empty() || request.goal_form.is_some() || metric.is_some() => {
            return Err(Invalid::new("layout: it has its own shape, goal and metric"));
        }
        Some(layout) => {
            Scramble::of_layout(&convert::reading(Some(layout), None)?.puzzle, request.seed)?
        }
        None => of_tiles(request)?.with_metric(metric.unwrap_or(Metric::Step))?,
    };
    match distances {
        Some(distances) => scramble.at_distances(distances),
        None => Ok(scramble),
    }
}

fn of_tiles(request: pb::ScrambleRequest) -> Result<Scramble, Invalid> {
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
    Scramble::new(&shape, goal, request.seed)
}
