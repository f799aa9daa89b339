//! Limits and defaults of the job queue.

use std::time::Duration;

/// Unfinished jobs, together with Hint, Scramble and Verify calls.
pub const DEFAULT_MAX_JOBS: u32 = 4096;

/// Ended attached jobs that can still be looked up.
pub const RECENT_JOBS: usize = 4096;

/// Proven answers that are remembered.
pub const REMEMBERED_ANSWERS: usize = 4096;

/// Puzzles and answers up to this size are bounded by their number, not by the memory budget, so
/// that a search that fills the budget does not lock small jobs out.
pub const UNBUDGETED_BYTES: usize = 4096;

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
