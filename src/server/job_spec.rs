//! What a job is asked to do, and how it ends. The job queue and the store both use these types.

use std::time::Duration;

use crate::engine::{Outcome, StopCause};
use crate::puzzle::Puzzle;
use crate::runtime::Limits;

/// What a client asked of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JobSpec {
    pub puzzle: Puzzle,
    pub limits: Limits,
    pub priority: Priority,
    /// The job is stored, and goes on when its client leaves.
    pub detached: bool,
    /// Search even if the result cache has a proven answer.
    pub fresh: bool,
    pub request_id: Option<String>,
    /// Appended to the answer's reason if the puzzle is unsolvable.
    pub unsolvable_note: Option<String>,
}

/// A job's weight in the sharing of compute threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Priority {
    Low,
    Normal,
    High,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum JobOutcome {
    Finished(AnswerSummary),
    /// The text says what went wrong.
    Failed(String),
}

/// An answer without its moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AnswerSummary {
    pub outcome: Outcome,
    pub length: Option<u64>,
    pub lower_bound: u64,
    pub reason: Option<String>,
    pub stopped_by: StopCause,
    pub nodes: u64,
    pub time: Duration,
    /// The answer came from the result cache.
    pub remembered: bool,
}
