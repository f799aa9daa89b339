//! Results, and the memory they hold.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use super::error::Error;
use super::limits::{REMEMBERED_ANSWERS, UNBUDGETED_BYTES};
use crate::engine::{Answer, Outcome};
use crate::puzzle::{Path, Puzzle, Solution};
use crate::runtime::{MemoryBudget, Reclaim, Reservation};
use crate::server::job_spec::{AnswerSummary, JobOutcome};

/// What a job ends with, moves and all. Clones share the moves.
#[derive(Clone)]
pub(crate) struct JobResult {
    pub outcome: JobOutcome,
    pub solution: Option<Solution>,
    pub(super) footprint: Footprint,
}

/// How a result counts against the memory budget, which decides how long it is kept.
#[derive(Clone)]
pub(super) enum Footprint {
    Small,
    /// It is kept until the memory is needed for something else.
    Reserved {
        _memory: Arc<Reservation>,
    },
    /// It goes to those who wait for it, and is not kept.
    OverBudget,
}

impl JobResult {
    pub(super) fn from_answer(answer: Answer, puzzle: &Puzzle, memory: &MemoryBudget) -> Self {
        let length = answer.length();
        let Answer { outcome, solution, lower_bound, reason, stopped_by, nodes, time } = answer;
        let remembered = false;
        let answer = AnswerSummary {
            outcome,
            length,
            lower_bound,
            reason,
            stopped_by,
            nodes,
            time,
            remembered,
        };
        Self::new(JobOutcome::Finished(answer), solution, puzzle, memory)
    }

    pub(super) fn from_failure(message: String) -> Self {
        Self { outcome: JobOutcome::Failed(message), solution: None, footprint: Footprint::Small }
    }

    /// Replays the stored moves, so that a damaged solution is never served.
    pub(super) async fn from_stored(
        outcome: JobOutcome,
        path: Vec<u8>,
        puzzle: &Puzzle,
        memory: &MemoryBudget,
    ) -> Self {
        let JobOutcome::Finished(AnswerSummary { length: Some(length), .. }) = outcome else {
            return Self::new(outcome, None, puzzle, memory);
        };
        let solution = async {
            let path = Path::from_bytes_in_slices(puzzle.shape(), path).await?;
            Solution::replay_in_slices(puzzle, Arc::new(path)).await
        };
        match solution.await.filter(|solution| solution.length() == length) {
            Some(solution) => Self::new(outcome, Some(solution), puzzle, memory),
            None => Self::from_failure("the stored solution is damaged".into()),
        }
    }

    fn new(
        outcome: JobOutcome,
        solution: Option<Solution>,
        puzzle: &Puzzle,
        memory: &MemoryBudget,
    ) -> Self {
        let mut result = Self { outcome, solution, footprint: Footprint::Small };
        match reserve_if_large(memory, puzzle, result.packed_moves().len()) {
            Ok(None) => {}
            Ok(Some(held)) => result.footprint = Footprint::Reserved { _memory: held.into() },
            Err(_) => result.footprint = Footprint::OverBudget,
        }
        result
    }

    pub(super) fn packed_moves(&self) -> &[u8] {
        self.solution.as_ref().map_or(&[], |solution| solution.path().as_bytes())
    }
}

/// Sets memory aside for `puzzle` and `extra` bytes, unless that is too little to count.
pub(super) fn reserve_if_large(
    memory: &MemoryBudget,
    puzzle: &Puzzle,
    extra: usize,
) -> Result<Option<Reservation>, Error> {
    let bytes = 2 * size_of_val(puzzle.start().cells()) + extra;
    if bytes <= UNBUDGETED_BYTES {
        return Ok(None);
    }
    memory.reserve(bytes as u64).map(Some).ok_or(Error::OutOfMemory)
}

/// The proven answers that were used last.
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
            && !matches!(result.footprint, Footprint::OverBudget)
        {
            let mut remembered = result.clone();
            remembered.outcome =
                JobOutcome::Finished(AnswerSummary { remembered: true, ..answer.clone() });
            self.0.lock().put(puzzle.clone(), remembered);
        }
    }
}

impl Reclaim for ResultCache {
    fn evict_one(&self) -> bool {
        let mut answers = self.0.lock();
        let is_large = |kept: &JobResult| matches!(kept.footprint, Footprint::Reserved { .. });
        let oldest = answers.iter().rev().find(|(_, kept)| is_large(kept));
        oldest.map(|(puzzle, _)| puzzle.clone()).and_then(|puzzle| answers.pop(&puzzle)).is_some()
    }
}
