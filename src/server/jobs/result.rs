//! Results, and the memory they hold.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use super::{AnswerSummary, Error, JobOutcome};
use crate::engine::{Answer, Outcome};
use crate::puzzle::{Path, Puzzle, Solution};
use crate::runtime::{MemoryBudget, Reclaim, Reservation};
use crate::server::jobs::limits::{REMEMBERED_ANSWERS, UNBUDGETED_BYTES};

/// What a job ends with, moves and all. Clones share the moves.
#[derive(Clone)]
pub(crate) struct JobResult {
    pub ending: JobOutcome,
    pub solution: Option<Solution>,
    pub(super) footprint: Footprint,
}

/// What a conclusion costs, and so how long it may stay.
#[derive(Clone)]
pub(super) enum Footprint {
    Small,
    /// It stays until the memory is wanted.
    Reserved {
        _memory: Arc<Reservation>,
    },
    /// It goes to those who wait for it, and is not kept.
    OverBudget,
}

impl JobResult {
    pub(super) fn of_answer(answer: Answer, puzzle: &Puzzle, memory: &MemoryBudget) -> Self {
        let length = answer.length();
        let Answer { outcome, solution, lower_bound, reason, stopped_by, nodes, time } = answer;
        let remembered = false;
        let report = AnswerSummary {
            outcome,
            length,
            lower_bound,
            reason,
            stopped_by,
            nodes,
            time,
            remembered,
        };
        Self::new(JobOutcome::Finished(report), solution, puzzle, memory)
    }

    pub(super) fn of_failure(message: String) -> Self {
        Self { ending: JobOutcome::Failed(message), solution: None, footprint: Footprint::Small }
    }

    /// Moves from the store are replayed like any others.
    pub(super) async fn of_record(
        ending: JobOutcome,
        path: Vec<u8>,
        puzzle: &Puzzle,
        memory: &MemoryBudget,
    ) -> Self {
        let JobOutcome::Finished(AnswerSummary { length: Some(length), .. }) = ending else {
            return Self::new(ending, None, puzzle, memory);
        };
        let solution = async {
            let path = Path::from_bytes_in_slices(puzzle.shape(), path).await?;
            Solution::replay_in_slices(puzzle, Arc::new(path)).await
        };
        match solution.await.filter(|solution| solution.length() == length) {
            Some(solution) => Self::new(ending, Some(solution), puzzle, memory),
            None => Self::of_failure("the stored solution is damaged".into()),
        }
    }

    fn new(
        ending: JobOutcome,
        solution: Option<Solution>,
        puzzle: &Puzzle,
        memory: &MemoryBudget,
    ) -> Self {
        let mut conclusion = Self { ending, solution, footprint: Footprint::Small };
        match reserve_if_large(memory, puzzle, conclusion.packed_moves().len()) {
            Ok(None) => {}
            Ok(Some(held)) => conclusion.footprint = Footprint::Reserved { _memory: held.into() },
            Err(_) => conclusion.footprint = Footprint::OverBudget,
        }
        conclusion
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

    pub fn recall(&self, puzzle: &Puzzle) -> Option<JobResult> {
        self.0.lock().get(puzzle).cloned()
    }

    /// Keeps `conclusion` if it is proven.
    pub fn offer(&self, puzzle: &Puzzle, conclusion: &JobResult) {
        if let JobOutcome::Finished(report) = &conclusion.ending
            && matches!(report.outcome, Outcome::Optimal | Outcome::Unsolvable)
            && !matches!(conclusion.footprint, Footprint::OverBudget)
        {
            let mut remembered = conclusion.clone();
            remembered.ending =
                JobOutcome::Finished(AnswerSummary { remembered: true, ..report.clone() });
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
