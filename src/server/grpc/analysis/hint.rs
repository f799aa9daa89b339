//! The `Hint` call.

use std::sync::Arc;

use itertools::Itertools;

use super::call::{AnalysisCall, puzzle_bytes};
use super::limits::{clipped_notes, item_limits};
use crate::engine;
use crate::notation::ParsedPuzzle;
use crate::server::grpc::error::Error;
use crate::server::grpc::request::read;
use crate::server::grpc::{convert, pb};
use crate::server::jobs::{Deadline, Jobs};

pub(crate) async fn hint(
    jobs: &Arc<Jobs>,
    request: pb::HintRequest,
    deadline: Option<Deadline>,
) -> Result<pb::HintResponse, Error> {
    let call = AnalysisCall::new(jobs.clone(), deadline)?;
    let _memory = call.reserve(puzzle_bytes(request.puzzle.as_ref())).await;
    let ParsedPuzzle { puzzle, limits, notes, unsolvable_note, .. } =
        read(jobs.pool(), request, |request| convert::reading(request.puzzle, request.limits))
            .await?;
    let mut limits = item_limits(limits);
    if let Some(deadline) = deadline {
        limits.time = limits.time.min(Some(deadline.time_for_work(0)));
    }
    let hint = engine::hint(&call.solver, &puzzle, limits).await?;
    let steps = hint.choices().flat_map(|steps| (0..).zip(steps));
    let moves = steps
        .map(|(index, step)| convert::wire_move(index, step, !puzzle.has_default_rules()))
        .collect();
    let reason = hint.reason.map(|reason| [&*reason].into_iter().chain(unsolvable_note).join("; "));
    Ok(pb::HintResponse {
        outcome: pb::Outcome::from(hint.outcome).into(),
        distance: hint.distance,
        lower_bound: convert::lower_bound(hint.outcome, hint.lower_bound),
        moves,
        proven: hint.proven,
        complete: hint.complete,
        reason: reason.unwrap_or_default(),
        notes: clipped_notes(notes),
    })
}
