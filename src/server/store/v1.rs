//! Format version 1, which is read only to migrate it.
//!
//! Its encoding is postcard's, which identifies fields and variants by position, so the types
//! here never change.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::Duration;

use redb::{ReadTransaction, ReadableTable, TableDefinition};
use serde::Deserialize;

use super::records::{EndRecord, GridRecord, JobRecord, board_id};
use super::tables::{StoreTables, now};
use crate::engine::{Outcome, StopCause};
use crate::puzzle::{Board, Content, Goal, Puzzle, Shape};
use crate::runtime::Limits;
use crate::server::job_spec::{AnswerSummary, JobOutcome, JobSpec, Priority};

const SPECS: TableDefinition<u128, &[u8]> = TableDefinition::new("orders");
const CHECKPOINTS: TableDefinition<u128, &[u8]> = TableDefinition::new("checkpoints");
const OUTCOMES: TableDefinition<u128, &[u8]> = TableDefinition::new("endings");
const PATHS: TableDefinition<u128, &[u8]> = TableDefinition::new("paths");
const END_TIMES: TableDefinition<(u64, u128), ()> = TableDefinition::new("end_times");
const BOARDS: TableDefinition<&str, &[u8]> = TableDefinition::new("boards");
const USE_TIMES: TableDefinition<&str, u64> = TableDefinition::new("use_times");

/// Copies every job and board from `old` to `new`.
pub(super) fn migrate(old: &ReadTransaction, new: &mut StoreTables) -> anyhow::Result<()> {
    let mut end_times = HashMap::new();
    for entry in old.open_table(END_TIMES)?.iter()? {
        let (time, id) = entry?.0.value();
        end_times.insert(id, time);
    }
    let (outcomes, paths) = (old.open_table(OUTCOMES)?, old.open_table(PATHS)?);
    let checkpoints = old.open_table(CHECKPOINTS)?;
    for entry in old.open_table(SPECS)?.iter()? {
        let (id, spec) = entry?;
        let id = id.value();
        let Some(spec) = decode_spec(spec.value()) else {
            new.add_damaged_job(id, JobRecord::default(), "this job's record is lost")?;
            continue;
        };
        let outcome = outcomes.get(id)?.map(|outcome| postcard::from_bytes(outcome.value()));
        let Ok(outcome) = outcome.transpose() else {
            new.add_damaged_job(id, JobRecord::new(&spec), "this job's result is lost")?;
            continue;
        };
        new.add_job(id, &spec)?;
        if let Some(StoredOutcomeV1(outcome)) = outcome {
            let path = paths.get(id)?;
            let moves = path.as_ref().map_or(&[][..], |path| path.value());
            let time = end_times.get(&id).copied().unwrap_or_else(now);
            new.finish_job(id, EndRecord::new(&outcome, moves.len(), time), moves)?;
        } else if let Some(checkpoint) = checkpoints.get(id)? {
            new.checkpoint_job(id, checkpoint.value())?;
        }
    }

    let use_times = old.open_table(USE_TIMES)?;
    for entry in old.open_table(BOARDS)?.iter()? {
        let (name, grid) = entry?;
        let (Some(id), Ok((rows, columns, movable))) =
            (board_id(name.value()), postcard::from_bytes(grid.value()))
        else {
            tracing::error!(board = name.value(), "the store was damaged, and this board is lost");
            continue;
        };
        let used = use_times.get(name.value())?.map_or_else(now, |used| used.value());
        new.add_board(id, &GridRecord { rows, columns, movable }, used)?;
    }
    Ok(())
}

fn decode_spec(bytes: &[u8]) -> Option<JobSpec> {
    let spec: SpecV1 = postcard::from_bytes(bytes).ok()?;
    let shape = Shape::new(&spec.sides).ok()?;
    let board = |cells: &[CellV1]| Board::new(shape.clone(), cells.iter().map(|cell| cell.0)).ok();
    Some(JobSpec {
        puzzle: Puzzle::new(board(&spec.start)?, Goal::Board(board(&spec.goal)?)).ok()?,
        limits: Limits { time: spec.time_limit, nodes: spec.node_limit },
        priority: spec.priority,
        detached: spec.detached,
        fresh: spec.fresh,
        request_id: spec.request_id,
        label: String::new(),
        unsolvable_note: spec.unsolvable_note,
    })
}

#[derive(Deserialize)]
struct SpecV1 {
    sides: Vec<usize>,
    start: Vec<CellV1>,
    goal: Vec<CellV1>,
    time_limit: Option<Duration>,
    node_limit: Option<u64>,
    #[serde(with = "PriorityV1")]
    priority: Priority,
    detached: bool,
    fresh: bool,
    request_id: Option<String>,
    unsolvable_note: Option<String>,
}

#[derive(Deserialize)]
struct CellV1(#[serde(with = "ContentV1")] Content);

#[derive(Deserialize)]
#[serde(remote = "Content")]
enum ContentV1 {
    Tile(NonZeroU32),
    Blank,
    Fixed,
    Any,
}

#[derive(Deserialize)]
#[serde(remote = "Priority")]
enum PriorityV1 {
    Low,
    Normal,
    High,
}

#[derive(Deserialize)]
struct StoredOutcomeV1(#[serde(with = "JobOutcomeV1")] JobOutcome);

#[derive(Deserialize)]
#[serde(remote = "JobOutcome")]
enum JobOutcomeV1 {
    Finished(#[serde(with = "AnswerV1")] AnswerSummary),
    Failed(String),
}

#[derive(Deserialize)]
#[serde(remote = "AnswerSummary")]
struct AnswerV1 {
    #[serde(with = "OutcomeV1")]
    outcome: Outcome,
    length: Option<u64>,
    lower_bound: u64,
    reason: Option<String>,
    #[serde(with = "StopCauseV1")]
    stopped_by: StopCause,
    nodes: u64,
    time: Duration,
    remembered: bool,
}

#[derive(Deserialize)]
#[serde(remote = "Outcome")]
enum OutcomeV1 {
    Optimal,
    Bounded,
    Unsolvable,
    Unknown,
}

#[derive(Deserialize)]
#[serde(remote = "StopCause")]
enum StopCauseV1 {
    Proof,
    Time,
    Nodes,
    Memory,
    Cancellation,
}
