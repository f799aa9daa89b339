//! Limits and defaults of the job queue.

use std::time::Duration;

/// Unfinished jobs, together with Hint, Scramble and Verify calls.
pub const DEFAULT_MAX_JOBS: u32 = 4096;

/// Ended attached jobs that can still be looked up.
pub const RECENT_JOBS: usize = 4096;

/// Proven answers that are remembered.
pub const REMEMBERED_ANSWERS: usize = 4096;

/// A job or an answer up to this size reserves no memory. The counts above limit their total.
pub const UNBUDGETED_BYTES: u64 = 1024;

/// Memory beside the budget for jobs and answers that find it full.
pub const SPARE_BYTES: u64 = 3 << 20;

/// Memory beside the budget for searches, so that a tiny budget still runs several at once.
pub const SEARCH_ALLOWANCE: u64 = 4 << 20;

/// Memory beside the budget for each other `MemoryQueue`.
pub const TRANSFER_ALLOWANCE: u64 = 1 << 20;

/// A solution up to this size can be read even if the budget is full, though only one at a time.
pub const MAX_SOLUTION_OVERDRAFT: u64 = 32 << 20;

/// A sixteenth of the budget, but at most this, is kept for small work.
pub const MAX_HEADROOM: u64 = 32 << 20;

/// How often the waiter at the head of a `MemoryQueue` tries again.
pub const MEMORY_RETRY_INTERVAL: Duration = Duration::from_millis(5);

/// How much thread time a search gets before it must give its memory to one that waits.
pub const FIRST_QUANTUM: Duration = Duration::from_secs(1);

/// A search with a time limit up to this keeps its memory to the end.
pub const MAX_UNINTERRUPTED_TIME: Duration = Duration::from_secs(60);

/// New work is scheduled ahead of older work until it has had this much thread time.
pub const HEAD_START: Duration = Duration::from_millis(20);

/// Work that had nothing for a thread to do is not scheduled again for this long.
pub const IDLE_BACKOFF: Duration = Duration::from_millis(1);

/// Huarong Dao work this short costs less than handing it to a compute thread.
pub const INLINE_WORK: Duration = Duration::from_micros(100);

/// How long `accepted` is held back, so that all the events of a quick job leave in one write.
pub const ACCEPTED_DELAY: Duration = Duration::from_millis(3);

pub const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

pub const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);

/// A job stops ahead of its deadline by a tenth of the time it was given, within these bounds.
pub const DEADLINE_MARGIN: (Duration, Duration) =
    (Duration::from_millis(50), Duration::from_secs(1));

/// It stops earlier still by this much for each move that it has to send.
pub const DEADLINE_MARGIN_PER_MOVE: Duration = Duration::from_micros(1);

pub const DEFAULT_PAGE_SIZE: usize = 100;

pub const MAX_PAGE_SIZE: usize = 1000;

/// Id prefixes in one filter.
pub const MAX_ID_PREFIXES: usize = 1000;

pub const MAX_JOB_LABEL_BYTES: usize = 1024;
