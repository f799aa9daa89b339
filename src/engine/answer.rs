//! What a solve ends with, and what it reports on the way.

use std::fmt;
use std::time::Duration;

use crate::puzzle::Solution;
use crate::runtime::Limits;

/// What is known about a puzzle when the work on it ends.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// What has been found and proven.
    pub outcome: Outcome,
    /// The best solution found; present when the outcome is optimal or bounded.
    pub solution: Option<Solution>,
    /// It is proven that no solution is shorter. It is 0 for an unsolvable puzzle.
    pub lower_bound: u64,
    /// Why the puzzle is unsolvable, if it is.
    pub reason: Option<String>,
    /// What ended the work.
    pub stopped_by: StopCause,
    /// Search nodes expanded, over all threads.
    pub nodes: u64,
    /// The time during which the puzzle was being worked on.
    pub time: Duration,
}

impl Answer {
    /// Whether a later hint could use the solution, and would not prove it again at once.
    pub(super) fn is_worth_remembering(&self) -> bool {
        const QUICK: Duration = Duration::from_millis(5);
        let has_tiles = self.solution.as_ref().is_some_and(|it| !it.puzzle().pieces().are_rigid());
        has_tiles && (self.outcome == Outcome::Bounded || self.time > QUICK)
    }

    pub(crate) fn limits_left(&self, limits: Limits) -> Limits {
        limits.less(self.time, self.nodes)
    }

    /// The number of moves in the best solution.
    pub fn length(&self) -> Option<u64> {
        self.solution.as_ref().map(Solution::length)
    }
}

/// What has been found and proven about a puzzle. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// A solution, proven shortest.
    Optimal,
    /// A solution, and a proven lower bound below its length.
    Bounded,
    /// Proven to have no solution.
    Unsolvable,
    /// Stopped before any solution was found.
    Unknown,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Optimal => "optimal",
            Self::Bounded => "bounded",
            Self::Unsolvable => "unsolvable",
            Self::Unknown => "unknown",
        })
    }
}

/// What ended the work on a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopCause {
    /// The answer is proven.
    Proof,
    /// The time limit.
    Time,
    /// The node limit.
    Nodes,
    /// No search could go on within the memory budget.
    Memory,
    /// The caller cancelled the solve.
    Cancellation,
}

/// Where a running solve stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Whether pattern databases for this shape are being built or loaded.
    pub building_tables: bool,
    /// It is proven that no solution is shorter.
    pub lower_bound: u64,
    /// The length of the best solution so far.
    pub best_length: Option<u64>,
    /// Search nodes expanded, over all threads.
    pub nodes: u64,
    /// The time during which the puzzle was being worked on.
    pub time: Duration,
    /// Whether the proof looks more than an hour away.
    pub proof_is_far: bool,
    /// The estimated share, from 0 to 1, of the current IDA* iteration that is done. It starts
    /// again whenever `lower_bound` rises, and never falls in between. None if the search has no
    /// iterations, or this one has not been measured yet.
    pub iteration_done: Option<f64>,
    /// The estimated work time until the answer is proven, whatever the limits are. None while
    /// there is no sound basis for an estimate.
    pub time_to_proof: Option<Duration>,
}
