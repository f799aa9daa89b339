//! The `ReadPuzzle` and `Draw` calls, which search nothing.

use std::sync::Arc;

use super::call::{AnalysisCall, puzzle_bytes};
use super::limits::clipped_notes;
use crate::notation::ParsedPuzzle;
use crate::puzzle::{Invalid, Path, Replay};
use crate::render::Animation;
use crate::render::limits::MAX_PICTURE_BYTES;
use crate::server::grpc::error::Error;
use crate::server::grpc::request::read;
use crate::server::grpc::{convert, pb};
use crate::server::jobs::Jobs;

pub(crate) async fn read_puzzle(
    jobs: &Arc<Jobs>,
    request: pb::ReadPuzzleRequest,
) -> Result<pb::ReadPuzzleResponse, Error> {
    let call = AnalysisCall::new(jobs.clone(), None)?;
    let _memory = call.reserve(puzzle_bytes(request.puzzle.as_ref())).await;
    let ParsedPuzzle { puzzle, notes, .. } =
        read(jobs.pool(), request, |request| convert::reading(request.puzzle, None)).await?;
    Ok(pb::ReadPuzzleResponse {
        start: Some(puzzle.start().into()),
        goal: Some(puzzle.goal().into()),
        goal_name: puzzle.named_goal().name().unwrap_or_default().to_owned(),
        notes: clipped_notes(notes),
        pieces: pb::Pieces::from(puzzle.pieces()).into(),
        metric: pb::Metric::from(puzzle.metric()).into(),
    })
}

pub(crate) async fn draw(
    jobs: &Arc<Jobs>,
    request: pb::DrawRequest,
) -> Result<pb::DrawResponse, Error> {
    let call = AnalysisCall::new(jobs.clone(), None)?;
    let _memory = call.reserve(MAX_PICTURE_BYTES).await;
    Ok(pb::DrawResponse { svg: jobs.pool().call(|| picture(request)).await?? })
}

fn picture(request: pb::DrawRequest) -> Result<String, Invalid> {
    let puzzle = convert::reading(request.puzzle, None)?.puzzle;
    let (mut replay, mut path) = (Replay::of(&puzzle), Path::new(puzzle.shape()));
    for (index, sent) in request.moves.unwrap_or_default().moves.iter().enumerate() {
        let step = sent.step(puzzle.shape()).filter(|&step| replay.slide(step).is_some());
        path.push(step.ok_or_else(|| Invalid::new(format!("moves: step {index} is not legal")))?);
    }
    Ok(Animation::of_path(&puzzle, &path).to_string())
}
