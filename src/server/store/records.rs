//! The records of format version 2.
//!
//! They are Protocol Buffers messages, so a field with a new tag can be added without a
//! migration. They mirror the types of other modules, which are thus free to change.

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, bail};
use prost::Message;
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::{Outcome, StopCause};
use crate::huarong::Grid;
use crate::puzzle::{Board, Content, Goal, Invalid, Metric, Pieces, Puzzle, Shape};
use crate::runtime::Limits;
use crate::server::job_spec::{AnswerSummary, JobOutcome, JobSpec, Priority};

/// `tests/fixtures` keeps a store of each version.
pub(super) const FORMAT_VERSION: u64 = 2;

/// What the store holds as of one commit. A repair compares what it finds with this.
#[derive(Clone, PartialEq, Message)]
pub(super) struct Manifest {
    #[prost(uint64, tag = "1")]
    pub format_version: u64,
    /// The highest sequence number of any chunk.
    #[prost(uint64, tag = "2")]
    pub sequence: u64,
    #[prost(message, required, tag = "3")]
    pub jobs: IdSetDigest,
    #[prost(message, required, tag = "4")]
    pub unfinished_jobs: IdSetDigest,
    /// The lowest job id, big-endian. Deleted jobs below it need no tombstones.
    #[prost(bytes = "vec", tag = "5")]
    pub lowest_id: Vec<u8>,
    #[prost(message, optional, tag = "6")]
    pub last_repair: Option<RepairRecord>,
}

/// Stands for a set of ids: equal sets have equal digests, and others almost surely do not.
#[derive(Clone, Copy, PartialEq, Message)]
pub(super) struct IdSetDigest {
    #[prost(uint64, tag = "1")]
    pub count: u64,
    /// The XOR of the ids' hashes.
    #[prost(fixed64, tag = "2")]
    hash: u64,
}

impl IdSetDigest {
    pub fn insert(&mut self, id: u128) {
        self.count += 1;
        self.hash ^= xxh3_64(&id.to_le_bytes());
    }

    pub fn remove(&mut self, id: u128) {
        self.count -= 1;
        self.hash ^= xxh3_64(&id.to_le_bytes());
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct RepairRecord {
    /// The name under which the damaged file is kept in the data folder.
    #[prost(string, tag = "1")]
    pub damaged_file: String,
    /// What the repair could not restore, in words.
    #[prost(string, tag = "2")]
    pub losses: String,
}

/// A job without its boards and moves.
#[derive(Clone, PartialEq, Message)]
pub(super) struct JobRecord {
    /// Empty if damage has left nothing but the job's id.
    #[prost(uint32, repeated, tag = "1")]
    sides: Vec<u32>,
    #[prost(uint32, tag = "2")]
    priority: u32,
    #[prost(string, tag = "3")]
    pub label: String,
    #[prost(string, optional, tag = "4")]
    pub request_id: Option<String>,
    #[prost(bool, tag = "5")]
    fresh: bool,
    #[prost(message, optional, tag = "6")]
    time_limit: Option<DurationRecord>,
    #[prost(uint64, optional, tag = "7")]
    node_limit: Option<u64>,
    #[prost(string, optional, tag = "8")]
    unsolvable_note: Option<String>,
    #[prost(message, optional, tag = "9")]
    pub end: Option<EndRecord>,
}

/// How and when a job ended.
#[derive(Clone, PartialEq, Message)]
pub(super) struct EndRecord {
    /// Milliseconds since 1970.
    #[prost(uint64, tag = "1")]
    pub time: u64,
    #[prost(uint64, tag = "2")]
    pub moves_bytes: u64,
    /// Absent if the job failed.
    #[prost(message, optional, tag = "3")]
    answer: Option<AnswerRecord>,
    #[prost(string, tag = "4")]
    failure: String,
    /// The job failed because a record of it was lost. It has no puzzle any more.
    #[prost(bool, tag = "5")]
    pub damaged: bool,
}

#[derive(Clone, PartialEq, Message)]
struct AnswerRecord {
    #[prost(uint32, tag = "1")]
    outcome: u32,
    #[prost(uint64, optional, tag = "2")]
    length: Option<u64>,
    #[prost(uint64, tag = "3")]
    lower_bound: u64,
    #[prost(string, optional, tag = "4")]
    reason: Option<String>,
    #[prost(uint32, tag = "5")]
    stopped_by: u32,
    #[prost(uint64, tag = "6")]
    nodes: u64,
    #[prost(message, required, tag = "7")]
    time: DurationRecord,
    #[prost(bool, tag = "8")]
    remembered: bool,
}

#[derive(Clone, Copy, PartialEq, Message)]
struct DurationRecord {
    #[prost(uint64, tag = "1")]
    seconds: u64,
    #[prost(uint32, tag = "2")]
    nanoseconds: u32,
}

/// A cell is its tile's number, 0 for a blank, -1 for a fixed cell, or -2 for any content.
#[derive(Clone, PartialEq, Message)]
pub(super) struct PuzzleRecord {
    #[prost(sint64, repeated, tag = "1")]
    start: Vec<i64>,
    #[prost(sint64, repeated, tag = "2")]
    goal: Vec<i64>,
    #[prost(uint32, tag = "3")]
    pieces: u32,
    #[prost(uint32, tag = "4")]
    metric: u32,
}

/// A Huarong Dao board.
#[derive(Clone, PartialEq, Message)]
pub(super) struct GridRecord {
    #[prost(uint32, tag = "1")]
    pub rows: u32,
    #[prost(uint32, tag = "2")]
    pub columns: u32,
    /// One bit a cell, lowest bit first.
    #[prost(bytes = "vec", tag = "3")]
    pub movable: Vec<u8>,
}

/// What the store can tell about a job without loading its boards or its moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JobEntry {
    pub id: Uuid,
    /// `None` if damage has left nothing but the job's id.
    pub shape: Option<Shape>,
    pub priority: Priority,
    pub request_id: Option<String>,
    pub label: String,
    /// `None` until the job has ended.
    pub outcome: Option<JobOutcome>,
    /// The memory that its moves take when they are loaded.
    pub moves_bytes: u64,
    /// A record of the job was lost, so it has no spec, and its outcome is a failure.
    pub damaged: bool,
}

/// An enum whose variants are stored as numbers.
trait Numbered: Sized {
    fn number(self) -> u32;
    fn from_number(number: u32) -> anyhow::Result<Self>;
}

macro_rules! numbered {
    ($name:ident: $($variant:ident = $number:literal),+) => {
        impl Numbered for $name {
            fn number(self) -> u32 {
                match self {
                    $(Self::$variant => $number),+
                }
            }

            fn from_number(number: u32) -> anyhow::Result<Self> {
                match number {
                    $($number => Ok(Self::$variant),)+
                    _ => bail!("a record has the unknown {} {number}", stringify!($name)),
                }
            }
        }
    };
}

numbered!(Pieces: Tiles = 0, Blocks = 1, Cars = 2);
numbered!(Metric: Step = 0, Slide = 1, Piece = 2);
numbered!(Priority: Normal = 0, Low = 1, High = 2);
numbered!(Outcome: Unknown = 0, Bounded = 1, Optimal = 2, Unsolvable = 3);
numbered!(StopCause: Proof = 0, Time = 1, Nodes = 2, Memory = 3, Cancellation = 4);

impl JobRecord {
    pub fn new(spec: &JobSpec) -> Self {
        Self {
            sides: spec.puzzle.shape().sides().iter().map(|&side| side as u32).collect(),
            priority: spec.priority.number(),
            label: spec.label.clone(),
            request_id: spec.request_id.clone(),
            fresh: spec.fresh,
            time_limit: spec.limits.time.map(DurationRecord::from),
            node_limit: spec.limits.nodes,
            unsolvable_note: spec.unsolvable_note.clone(),
            end: None,
        }
    }

    /// The puzzle is validated again as it is read.
    pub fn spec(self, puzzle: &PuzzleRecord) -> anyhow::Result<JobSpec> {
        let shape = self.shape()?;
        let (start, goal) = (board(&shape, &puzzle.start)?, board(&shape, &puzzle.goal)?);
        let (pieces, metric) =
            (Pieces::from_number(puzzle.pieces)?, Metric::from_number(puzzle.metric)?);
        Ok(JobSpec {
            puzzle: Puzzle::with_pieces(start, Goal::Board(goal), pieces)?.with_metric(metric)?,
            limits: Limits { time: self.time_limit.map(Duration::from), nodes: self.node_limit },
            priority: Priority::from_number(self.priority)?,
            detached: true,
            fresh: self.fresh,
            request_id: self.request_id,
            label: self.label,
            unsolvable_note: self.unsolvable_note,
        })
    }

    pub fn entry(self, id: u128) -> anyhow::Result<JobEntry> {
        Ok(JobEntry {
            id: Uuid::from_u128(id),
            shape: self.shape().ok(),
            priority: Priority::from_number(self.priority)?,
            request_id: self.request_id,
            label: self.label,
            moves_bytes: self.end.as_ref().map_or(0, |end| end.moves_bytes),
            damaged: self.end.as_ref().is_some_and(|end| end.damaged),
            outcome: self.end.map(EndRecord::outcome).transpose()?,
        })
    }

    fn shape(&self) -> Result<Shape, Invalid> {
        Shape::new(&self.sides.iter().map(|&side| side as usize).collect::<Vec<_>>())
    }
}

impl EndRecord {
    pub fn new(outcome: &JobOutcome, moves_bytes: usize, time: u64) -> Self {
        let end = Self { time, moves_bytes: moves_bytes as u64, ..Self::default() };
        match outcome {
            JobOutcome::Failed(failure) => Self { failure: failure.clone(), ..end },
            JobOutcome::Finished(answer) => {
                let answer = AnswerRecord {
                    outcome: answer.outcome.number(),
                    length: answer.length,
                    lower_bound: answer.lower_bound,
                    reason: answer.reason.clone(),
                    stopped_by: answer.stopped_by.number(),
                    nodes: answer.nodes,
                    time: answer.time.into(),
                    remembered: answer.remembered,
                };
                Self { answer: Some(answer), ..end }
            }
        }
    }

    pub fn of_damage(failure: String, time: u64) -> Self {
        Self { time, failure, damaged: true, ..Self::default() }
    }

    pub fn is_failure(&self) -> bool {
        self.answer.is_none()
    }

    fn outcome(self) -> anyhow::Result<JobOutcome> {
        let Some(answer) = self.answer else { return Ok(JobOutcome::Failed(self.failure)) };
        Ok(JobOutcome::Finished(AnswerSummary {
            outcome: Outcome::from_number(answer.outcome)?,
            length: answer.length,
            lower_bound: answer.lower_bound,
            reason: answer.reason,
            stopped_by: StopCause::from_number(answer.stopped_by)?,
            nodes: answer.nodes,
            time: answer.time.into(),
            remembered: answer.remembered,
        }))
    }
}

impl From<Duration> for DurationRecord {
    fn from(duration: Duration) -> Self {
        Self { seconds: duration.as_secs(), nanoseconds: duration.subsec_nanos() }
    }
}

impl From<DurationRecord> for Duration {
    fn from(record: DurationRecord) -> Self {
        Self::new(record.seconds, record.nanoseconds)
    }
}

impl PuzzleRecord {
    pub fn new(puzzle: &Puzzle) -> Self {
        let number = |content: &Content| match content {
            Content::Tile(number) => number.get().into(),
            Content::Blank => 0,
            Content::Fixed => -1,
            Content::Any => -2,
        };
        let cells = |board: &Board| board.cells().iter().map(number).collect();
        let (pieces, metric) = (puzzle.pieces().number(), puzzle.metric().number());
        Self { start: cells(puzzle.start()), goal: cells(puzzle.goal()), pieces, metric }
    }
}

fn board(shape: &Shape, cells: &[i64]) -> anyhow::Result<Board> {
    let content = |&number: &i64| match number {
        0 => Some(Content::Blank),
        -1 => Some(Content::Fixed),
        -2 => Some(Content::Any),
        _ => NonZeroU32::new(number.try_into().ok()?).map(Content::Tile),
    };
    let cells: Option<Vec<_>> = cells.iter().map(content).collect();
    Ok(Board::new(shape.clone(), cells.context("a record has an unknown kind of cell")?)?)
}

impl GridRecord {
    pub fn new(grid: &Grid) -> Self {
        let pack = |cells: &[bool]| cells.iter().rfold(0, |bits, &cell| bits << 1 | u8::from(cell));
        let movable = grid.cells().chunks(8).map(pack).collect();
        Self { rows: grid.rows() as u32, columns: grid.columns() as u32, movable }
    }

    pub fn grid(&self) -> Result<Grid, Invalid> {
        let (rows, columns) = (self.rows as usize, self.columns as usize);
        let cells =
            self.movable.iter().flat_map(|bits| (0..8).map(move |bit| bits >> bit & 1 == 1));
        Grid::new(rows, columns, cells.take(rows.saturating_mul(columns)))
    }
}

/// The id under which a board is stored, if `name` is 32 lower-case hexadecimal digits.
pub(super) fn board_id(name: &str) -> Option<u128> {
    u128::from_str_radix(name, 16).ok().filter(|&id| board_name(id) == name)
}

pub(super) fn board_name(id: u128) -> String {
    format!("{id:032x}")
}
