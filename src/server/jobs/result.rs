//! What a job ends with, and the memory that it holds.

use std::sync::Arc;

use super::memory::{JobMemory, puzzle_bytes};
use super::memory_queue::Grant;
use crate::engine::Answer;
use crate::puzzle::{Puzzle, Solution};
use crate::server::job_spec::{AnswerSummary, JobOutcome};

/// What a job ends with, or would end with if it stopped now. Clones share the moves.
#[derive(Clone)]
pub(crate) struct JobResult {
    pub outcome: JobOutcome,
    pub(super) moves: Arc<HeldMoves>,
}

/// A solution, if there is one, which counts against the budget for as long as anyone holds it.
#[derive(Default)]
pub(super) struct HeldMoves {
    pub solution: Option<Solution>,
    pub memory: Grant,
    /// The budget had no room. The result goes to those who wait for it, and is not kept.
    pub is_over_budget: bool,
}

impl JobResult {
    /// The result of a search that has ended.
    pub(super) fn from_answer(answer: Answer, puzzle: &Puzzle, memory: &JobMemory) -> Self {
        let moves = answer.solution.as_ref().map_or(0, |solution| solution.path().as_bytes().len());
        let bytes = puzzle_bytes(puzzle) + moves as u64;
        let grant = memory.reserve_ended(bytes);
        let is_over_budget = grant.is_none();
        // Until it has been read, such a result takes the place of the search that made it.
        let memory = grant.unwrap_or_else(|| memory.searches.overdraw(bytes));
        let outcome = outcome_of(&answer);
        Self {
            outcome,
            moves: Arc::new(HeldMoves { solution: answer.solution, memory, is_over_budget }),
        }
    }

    /// A failure, or a stored result whose moves have not been loaded.
    pub(super) fn without_moves(outcome: JobOutcome) -> Self {
        Self { outcome, moves: Arc::default() }
    }

    pub fn solution(&self) -> Option<&Solution> {
        self.moves.solution.as_ref()
    }

    /// The number of moves, which is known even if they have not been loaded.
    pub fn length(&self) -> Option<u64> {
        match &self.outcome {
            JobOutcome::Finished(answer) => answer.length,
            JobOutcome::Failed(_) => None,
        }
    }
}

pub(super) fn outcome_of(answer: &Answer) -> JobOutcome {
    JobOutcome::Finished(AnswerSummary::of(answer))
}
