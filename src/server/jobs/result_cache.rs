//! The proven answers that were used last.

use std::num::NonZeroUsize;

use lru::LruCache;
use parking_lot::Mutex;

use super::limits::REMEMBERED_ANSWERS;
use super::result::JobResult;
use crate::engine::Outcome;
use crate::puzzle::Puzzle;
use crate::runtime::Reclaim;
use crate::server::job_spec::{AnswerSummary, JobOutcome};

pub(super) struct ResultCache(Mutex<LruCache<Puzzle, JobResult>>);

impl ResultCache {
    pub fn new() -> Self {
        // Not `LruCache::new`, which allocates in full before the first job can start.
        Self(Mutex::new(LruCache::sparse(const { NonZeroUsize::new(REMEMBERED_ANSWERS).unwrap() })))
    }

    pub fn get(&self, puzzle: &Puzzle) -> Option<JobResult> {
        self.0.lock().get(puzzle).cloned()
    }

    pub fn insert_if_proven(&self, puzzle: &Puzzle, result: &JobResult) {
        if let JobOutcome::Finished(answer) = &result.outcome
            && matches!(answer.outcome, Outcome::Optimal | Outcome::Unsolvable)
            && !result.moves.is_over_budget
        {
            let outcome =
                JobOutcome::Finished(AnswerSummary { remembered: true, ..answer.clone() });
            self.0.lock().put(puzzle.clone(), JobResult { outcome, moves: result.moves.clone() });
        }
    }
}

impl Reclaim for ResultCache {
    fn evict_one(&self) -> bool {
        let mut answers = self.0.lock();
        let oldest = answers.iter().rev().find(|(_, kept)| !kept.moves.memory.is_empty());
        oldest.map(|(puzzle, _)| puzzle.clone()).and_then(|puzzle| answers.pop(&puzzle)).is_some()
    }
}
