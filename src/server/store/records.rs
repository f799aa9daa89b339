//! What the store keeps.
//!
//! The encoding is postcard's, which identifies fields and variants by position: any change here
//! is a new format version. Types of other modules are mirrored, so that they are free to change.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::{Outcome, StopCause};
use crate::huarong::Grid;
use crate::puzzle::{Invalid, Puzzle};
use crate::runtime::Limits;
use crate::server::job_spec::{AnswerSummary, JobOutcome, JobSpec, Priority};

#[derive(Serialize, Deserialize)]
pub(super) struct SpecRecord(#[serde(with = "SpecFields")] pub JobSpec);

#[derive(Serialize, Deserialize)]
pub(super) struct JobOutcomeRecord(#[serde(with = "JobOutcomeFields")] pub JobOutcome);

#[derive(Serialize, Deserialize)]
#[serde(remote = "JobSpec")]
struct SpecFields {
    #[serde(with = "puzzle")]
    puzzle: Puzzle,
    #[serde(with = "LimitsRecord")]
    limits: Limits,
    #[serde(with = "PriorityRecord")]
    priority: Priority,
    detached: bool,
    fresh: bool,
    request_id: Option<String>,
    #[serde(skip)]
    label: String,
    unsolvable_note: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Priority")]
enum PriorityRecord {
    Low,
    Normal,
    High,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "JobOutcome")]
enum JobOutcomeFields {
    Finished(#[serde(with = "AnswerRecord")] AnswerSummary),
    Failed(String),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "AnswerSummary")]
struct AnswerRecord {
    #[serde(with = "OutcomeRecord")]
    outcome: Outcome,
    length: Option<u64>,
    lower_bound: u64,
    reason: Option<String>,
    #[serde(with = "StopCauseRecord")]
    stopped_by: StopCause,
    nodes: u64,
    time: Duration,
    remembered: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Limits")]
struct LimitsRecord {
    time: Option<Duration>,
    nodes: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome")]
enum OutcomeRecord {
    Optimal,
    Bounded,
    Unsolvable,
    Unknown,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "StopCause")]
enum StopCauseRecord {
    Proof,
    Time,
    Nodes,
    Memory,
    Cancellation,
}

/// A Huarong Dao board, at one bit a cell.
#[derive(Serialize, Deserialize)]
pub(super) struct GridRecord {
    rows: usize,
    columns: usize,
    movable: Vec<u8>,
}

impl GridRecord {
    pub fn of(grid: &Grid) -> Self {
        let pack = |cells: &[bool]| cells.iter().rfold(0, |bits, &cell| bits << 1 | u8::from(cell));
        let movable = grid.cells().chunks(8).map(pack).collect();
        Self { rows: grid.rows(), columns: grid.columns(), movable }
    }

    pub fn grid(&self) -> Result<Grid, Invalid> {
        let cells =
            self.movable.iter().flat_map(|bits| (0..8).map(move |bit| bits >> bit & 1 == 1));
        Grid::new(self.rows, self.columns, cells.take(self.rows.saturating_mul(self.columns)))
    }
}

/// A puzzle is checked again as it is read.
mod puzzle {
    use std::num::NonZeroU32;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::puzzle::{Board, Content, Goal, Invalid, Puzzle, Shape};

    #[derive(Serialize, Deserialize)]
    struct PuzzleRecord {
        sides: Vec<usize>,
        start: Vec<CellRecord>,
        goal: Vec<CellRecord>,
    }

    #[derive(Serialize, Deserialize)]
    struct CellRecord(#[serde(with = "ContentRecord")] Content);

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "Content")]
    enum ContentRecord {
        Tile(NonZeroU32),
        Blank,
        Fixed,
        Any,
    }

    pub fn serialize<S: Serializer>(puzzle: &Puzzle, serializer: S) -> Result<S::Ok, S::Error> {
        let cells = |board: &Board| board.cells().iter().copied().map(CellRecord).collect();
        let (start, goal) = (cells(puzzle.start()), cells(puzzle.goal()));
        PuzzleRecord { sides: puzzle.shape().sides().to_vec(), start, goal }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Puzzle, D::Error> {
        checked(&PuzzleRecord::deserialize(deserializer)?).map_err(D::Error::custom)
    }

    fn checked(record: &PuzzleRecord) -> Result<Puzzle, Invalid> {
        let shape = Shape::new(&record.sides)?;
        let board = |cells: &[CellRecord]| Board::new(shape.clone(), cells.iter().map(|c| c.0));
        Puzzle::new(board(&record.start)?, Goal::Board(board(&record.goal)?))
    }
}
