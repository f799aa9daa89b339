//! How jobs divide the memory budget.
//!
//! | Use | At most | When there is no room |
//! |---|---|---|
//! | Boards of jobs, and checkpoints of suspended searches | 2/3 | A new job is refused |
//! | The fixed working memory of searches | 1/4 | The search waits |
//! | Solutions that are being sent | 1/2 | The reader waits |
//! | Checkpoints that are being written | 1/4 | The checkpoint waits |
//! | Items of Hint, Scramble and Verify | 1/4 | The item waits |
//!
//! All of these also count against the whole budget, as do tables and what searches reserve as
//! they grow. The last sixteenth of the budget, the headroom, is for small work alone.

use super::limits::{
    MAX_HEADROOM, SEARCH_ALLOWANCE, SPARE_BYTES, TRANSFER_ALLOWANCE, UNBUDGETED_BYTES,
};
use super::memory_queue::{Grant, MemoryQueue};
use crate::puzzle::Puzzle;
use crate::runtime::MemoryBudget;

pub(super) struct JobMemory {
    pub budget: MemoryBudget,
    pub headroom: u64,
    /// The share for jobs that are not searching. Its bytes are also reserved from `budget`.
    pub queued: MemoryBudget,
    pub searches: MemoryQueue,
    /// For the smallest searches, when they find even the headroom full.
    pub tiny_searches: MemoryQueue,
    pub solutions: MemoryQueue,
    pub checkpoints: MemoryQueue,
    pub items: MemoryQueue,
    spare: MemoryBudget,
}

impl JobMemory {
    pub fn new(budget: &MemoryBudget) -> Self {
        let limit = budget.limit();
        let headroom = (limit / 16).min(MAX_HEADROOM);
        budget.keep_headroom(headroom);
        let with_headroom = budget.for_small_work(Default::default());
        Self {
            budget: budget.clone(),
            headroom,
            queued: MemoryBudget::new(limit / 3 * 2),
            searches: MemoryQueue::new(budget, limit / 4, SEARCH_ALLOWANCE),
            tiny_searches: MemoryQueue::new(&with_headroom, headroom / 2, TRANSFER_ALLOWANCE),
            solutions: MemoryQueue::new(budget, limit / 2, TRANSFER_ALLOWANCE),
            checkpoints: MemoryQueue::new(budget, limit / 4, TRANSFER_ALLOWANCE),
            items: MemoryQueue::new(budget, limit / 4, TRANSFER_ALLOWANCE),
            spare: MemoryBudget::new(SPARE_BYTES),
        }
    }

    /// Memory for the boards and texts of a new job.
    pub fn reserve_job(&self, bytes: u64) -> Option<Grant> {
        let reserve =
            || Some(Grant(vec![self.queued.reserve(bytes)?, self.budget.reserve(bytes)?]));
        // Large jobs are refused before they can fill the spare memory.
        self.reserve_or_spare(bytes, bytes <= SPARE_BYTES / 256, reserve)
    }

    /// Memory for the checkpoint of a search that is being suspended. It does not need room in the
    /// whole budget, because the search is about to free more than that.
    pub fn reserve_checkpoint(&self, bytes: u64) -> Option<Grant> {
        let reserve =
            || Some(Grant(vec![self.queued.reserve(bytes)?, self.budget.overdraw(bytes)]));
        self.reserve_or_spare(bytes, bytes <= SPARE_BYTES / 256, reserve)
    }

    /// Memory for a job that has ended.
    pub fn reserve_ended(&self, bytes: u64) -> Option<Grant> {
        let reserve = || self.budget.reserve(bytes).map(Grant::from);
        self.reserve_or_spare(bytes, bytes <= SPARE_BYTES / 16, reserve)
    }

    fn reserve_or_spare(
        &self,
        bytes: u64,
        may_use_spare: bool,
        reserve: impl FnOnce() -> Option<Grant>,
    ) -> Option<Grant> {
        if bytes <= UNBUDGETED_BYTES {
            return Some(Grant::default());
        }
        match reserve() {
            None if may_use_spare => self.spare.reserve(bytes).map(Grant::from),
            grant => grant,
        }
    }
}

/// The memory of a puzzle's start and goal.
pub(super) fn puzzle_bytes(puzzle: &Puzzle) -> u64 {
    2 * size_of_val(puzzle.start().cells()) as u64
}
