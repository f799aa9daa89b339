//! The `ListSolutions` call.

use std::sync::Arc;

use futures::Stream;
use parking_lot::Mutex;

use super::call::{AnalysisCall, puzzle_bytes};
use super::limits::clipped_notes;
use crate::engine::{AllSolutions, Checkpoint, Solver};
use crate::notation::ParsedPuzzle;
use crate::runtime::TimeSlice;
use crate::server::grpc::call::yielding_stream;
use crate::server::grpc::error::Error;
use crate::server::grpc::events::wire_result;
use crate::server::grpc::huarong::in_chunks;
use crate::server::grpc::pb::list_solutions_response::Kind;
use crate::server::grpc::request::read;
use crate::server::grpc::{convert, pb};
use crate::server::job_spec::AnswerSummary;
use crate::server::jobs::{Deadline, Jobs};

/// The search goes on only while the client reads, so nothing piles up.
pub(crate) async fn list_solutions(
    jobs: Arc<Jobs>,
    request: pb::ListSolutionsRequest,
    deadline: Option<Deadline>,
) -> Result<impl Stream<Item = Result<Kind, Error>>, Error> {
    let (call, lists) = (AnalysisCall::new(jobs.clone(), deadline)?, !request.count_only);
    let memory = call.reserve(puzzle_bytes(request.puzzle.as_ref())).await;
    let ParsedPuzzle { puzzle, limits, notes, .. } =
        read(jobs.pool(), request, |request| convert::reading(request.puzzle, request.limits))
            .await?;
    Ok(async_stream::try_stream! {
        let _held_by_the_stream = memory;
        let remembered = jobs.remembered(&puzzle);
        let is_remembered = remembered.is_some();
        let answer = match remembered {
            Some(answer) => answer,
            None => call.solver.solve(puzzle.clone(), limits, Checkpoint::default()).await?,
        };
        let mut left = if is_remembered { limits } else { answer.limits_left(limits) };
        if let Some(time) = deadline.map(|deadline| deadline.time_for_work(0)) {
            left.time = Some(left.time.map_or(time, |limit| limit.min(time)));
        }
        let all = Arc::new(Mutex::new(AllSolutions::new(jobs.engine(), &puzzle, left, answer, lists)));
        loop {
            let search = all.clone();
            let next = jobs.pool().advance(move |slice: &TimeSlice| search.lock().advance(slice));
            let Some(solution) = next.await? else { break };
            let (length, steps) = (solution.length(), solution.path().len());
            yield Kind::Solution(pb::ListedSolution { length, steps });
            for await chunk in yielding_stream(in_chunks(convert::wire_moves(&solution))) {
                yield Kind::Moves(chunk);
            }
            tokio::task::yield_now().await;
        }
        let total = all.lock().total().clone();
        let summary = AnswerSummary { remembered: is_remembered, ..AnswerSummary::of(&total.answer) };
        yield Kind::Total(pb::SolutionTotal {
            result: Some(wire_result(&summary)),
            solutions: total.solutions,
            stopped_by: pb::StopCause::from(total.stopped_by).into(),
            notes: clipped_notes(notes),
        });
    })
}
