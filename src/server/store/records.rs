//! What the store keeps.
//!
//! The encoding is postcard's, which knows fields and variants by their order: any change here
//! is a new format version. Types of other modules are mirrored, so that they are free to change.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::{Outcome, StopCause};
use crate::huarong::Grid;
use crate::puzzle::{Invalid, Puzzle};
use crate::runtime::Limits;

/// What a client asked of a job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct JobSpec {
    #[serde(with = "puzzle")]
    pub puzzle: Puzzle,
    #[serde(with = "LimitsRecord")]
    pub limits: Limits,
    pub priority: Priority,
    pub detached: bool,
    /// Ignore remembered answers.
    pub fresh: bool,
    pub request_id: Option<String>,
    /// Added to the reason, should the puzzle be unsolvable.
    pub unsolvable_note: Option<String>,
}

/// A claim on the compute threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Priority {
    Low,
    Normal,
    High,
}

/// How a job ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum JobOutcome {
    Finished(AnswerSummary),
    /// With what went wrong.
    Failed(String),
}

/// An answer without its moves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AnswerSummary {
    #[serde(with = "OutcomeRecord")]
    pub outcome: Outcome,
    pub length: Option<u64>,
    pub lower_bound: u64,
    pub reason: Option<String>,
    #[serde(with = "StopCauseRecord")]
    pub stopped_by: StopCause,
    pub nodes: u64,
    pub time: Duration,
    /// An earlier job did the work.
    pub remembered: bool,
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
