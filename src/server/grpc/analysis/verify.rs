//! The `Verify` and `VerifyOne` calls.

use std::sync::Arc;

use futures::{Stream, TryStreamExt};
use itertools::Itertools;
use prost::Message;
use tonic::Streaming;

use super::call::{AnalysisCall, puzzle_bytes, spawn};
use super::limits::{clipped_notes, item_limits};
use crate::engine::{self, Verdict};
use crate::notation::ParsedPuzzle;
use crate::notation::moves::{
    MAX_ECHO_BYTES, ParsedMove, max_move_count, reading_bytes, write_move_line,
};
use crate::puzzle::{Invalid, Puzzle};
use crate::runtime::Limits;
use crate::server::grpc::error::{Error, clipped};
use crate::server::grpc::pb::verify_request::MovesForm;
use crate::server::grpc::{codec, convert, pb};
use crate::server::jobs::Jobs;
use crate::server::limits::MAX_ITEM_ID_BYTES;

pub(crate) fn verify(
    jobs: Arc<Jobs>,
    requests: Streaming<pb::VerifyRequest>,
) -> Result<impl Stream<Item = Result<pb::VerifyResponse, Error>>, Error> {
    let threads = jobs.pool().size();
    let call = AnalysisCall::new(jobs, None)?;
    // Memory is reserved in the order of the items, and held until the reply is taken.
    let start = move |request: pb::VerifyRequest| {
        let call = call.clone();
        async move {
            let memory = call.reserve(item_bytes(&request)).await;
            Ok(spawn(async move { Ok((grade(&call, request).await?, memory)) }))
        }
    };
    let graded = requests.map_err(Error::from).and_then(start).try_buffered(threads);
    Ok(graded.map_ok(|(response, _memory)| response))
}

pub(crate) async fn verify_one(
    jobs: Arc<Jobs>,
    request: pb::VerifyOneRequest,
) -> Result<pb::VerifyOneResponse, Error> {
    let (call, item) = (AnalysisCall::new(jobs, None)?, request.item.unwrap_or_default());
    let _memory = call.reserve(item_bytes(&item)).await;
    Ok(pb::VerifyOneResponse { item: Some(grade(&call, item).await?) })
}

/// An upper estimate of the memory that an item needs, its request included.
fn item_bytes(request: &pb::VerifyRequest) -> u64 {
    /// A decoded move, with its two lists of coordinates.
    const MOVE_BYTES: usize = 150;
    /// The moves as read and the replayed path, in buffers that grow by doubling.
    const MAX_REPLAY_BYTES: usize = 2 * MAX_ECHO_BYTES + (1 << 20);

    let (decoded, replayed) = match &request.moves_form {
        None => (0, 0),
        Some(MovesForm::Moves(chunk)) => (chunk.moves.len() * MOVE_BYTES, 16 * chunk.encoded_len()),
        Some(MovesForm::MovesText(text)) => {
            (reading_bytes(text), 8 * max_move_count(text, MAX_REPLAY_BYTES))
        }
    };
    let bytes = request.encoded_len() + decoded + replayed.min(MAX_REPLAY_BYTES);
    bytes as u64 + puzzle_bytes(request.puzzle.as_ref())
}

async fn grade(
    call: &AnalysisCall,
    request: pb::VerifyRequest,
) -> Result<pb::VerifyResponse, Error> {
    let id = request.id[..request.id.floor_char_boundary(MAX_ITEM_ID_BYTES)].to_owned();
    let replay_only = request.replay_only;
    // Even a short request goes to a compute thread, since `U9999` stands for many moves.
    let verdict = match call.jobs.pool().call(|| replay(request)).await? {
        Ok((_, _, verdict)) if replay_only => verdict,
        Ok((puzzle, limits, verdict)) => {
            engine::verify(&call.solver, &puzzle, verdict, limits).await?
        }
        Err(invalid) => {
            let (verdict, reason) = (pb::Verdict::Invalid.into(), clipped(invalid.to_string()));
            return Ok(pb::VerifyResponse { id, verdict, reason, ..Default::default() });
        }
    };
    Ok(response(id, verdict))
}

fn response(id: String, verdict: Verdict) -> pb::VerifyResponse {
    let (kind, reason) = match &verdict.illegal {
        Some(illegal) => (pb::Verdict::IllegalMove, illegal.reason.clone()),
        None if verdict.reaches_goal => (pb::Verdict::Solved, String::new()),
        None => (pb::Verdict::GoalNotReached, "the moves do not end on the goal".to_owned()),
    };
    pb::VerifyResponse {
        id,
        verdict: kind.into(),
        reason,
        length: Some(verdict.length),
        illegal_index: verdict.illegal.map(|illegal| illegal.index),
        opposite_convention_solves: verdict.works_reversed,
        lower_bound: verdict.excess.map(|excess| verdict.length - excess),
        excess: verdict.excess,
        excess_is_exact: verdict.excess_is_exact,
        notes: clipped_notes(verdict.notes),
        moves_read: verdict.moves_read,
        notation: pb::MoveNotation::from(verdict.style).into(),
        final_board: Some((&verdict.final_board).into()),
        remaining_distance: verdict.remaining_distance,
        remaining_lower_bound: verdict.remaining_lower_bound,
        first_wasted_index: verdict.first_wasted_index,
    }
}

fn replay(request: pb::VerifyRequest) -> Result<(Puzzle, Limits, Verdict), Invalid> {
    if let Some(refusal) = codec::refusal(&request) {
        return Err(refusal);
    }
    convert::check_size("id", &request.id, MAX_ITEM_ID_BYTES)?;
    let style = convert::known::<pb::MoveNotation>("notation", request.notation)?.style();
    let ParsedPuzzle { puzzle, limits, notes, .. } =
        convert::reading(request.puzzle, request.limits)?;
    let verdict = match request.moves_form {
        None => Verdict::of_text(&puzzle, "", None),
        Some(MovesForm::MovesText(text)) => Verdict::of_text(&puzzle, &text, style),
        Some(MovesForm::Moves(chunk)) => replay_structured(&puzzle, &chunk.moves),
    };
    let mut verdict = verdict.map_err(|error| error.within("moves"))?;
    verdict.notes.splice(..0, notes);
    Ok((puzzle, item_limits(limits), verdict))
}

fn replay_structured(puzzle: &Puzzle, moves: &[pb::Move]) -> Result<Verdict, Invalid> {
    let shape = puzzle.shape();
    let is_malformed = |it: &pb::Move| [it.source.len(), it.target.len()] != [shape.axes(); 2];
    if let Some(index) = moves.iter().position(is_malformed) {
        return Err(Invalid::new(format!("move {index}: expected a coordinate for each axis")));
    }
    let cell = |coordinates: &[u32]| coordinates.iter().map(|&at| at as usize).collect_vec();
    let parsed =
        moves.iter().map(|it| ParsedMove::between(shape, &cell(&it.source), &cell(&it.target)));
    let mut verdict = Verdict::of_moves(puzzle, moves.len() as u64, parsed);
    for (index, it) in (0..).zip(moves) {
        let mut line = Vec::new();
        write_move_line(&mut line, index, &it.source, &it.target).expect("a Vec takes any write");
        if verdict.moves_read.len() + line.len() > MAX_ECHO_BYTES {
            break;
        }
        verdict.moves_read += &String::from_utf8_lossy(&line);
    }
    Ok(verdict)
}
