//! Limits and defaults of the daemon.

use std::time::Duration;

/// Queries in one batch.
pub const MAX_QUERIES: usize = 100_000;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:50051";

/// How long the results of detached jobs, and unused boards, stay in the store.
pub const DEFAULT_RETENTION: &str = "30days";

/// Unfinished jobs, together with Hint, Scramble and Verify calls.
pub const DEFAULT_MAX_JOBS: u32 = 4096;

/// When a client that found the queue full should try again.
pub const QUEUE_RETRY_DELAY: Duration = Duration::from_millis(500);

/// Ended attached jobs that can still be looked up.
pub const RECENT_JOBS: usize = 4096;

/// Proven answers that are remembered.
pub const REMEMBERED_ANSWERS: usize = 4096;

/// Huarong Dao boards that stay prepared.
pub const LOADED_BOARDS: usize = 4096;

/// Puzzles and answers up to this size are bounded by their number, not by the memory budget, so
/// that a search that fills the budget does not lock small jobs out.
pub const UNBUDGETED_BYTES: usize = 4096;

/// Work goes first until it has had this much thread time.
pub const HEAD_START: Duration = Duration::from_millis(20);

/// How long work that had nothing for a thread is left alone.
pub const IDLE_REST: Duration = Duration::from_millis(1);

/// Huarong Dao work this short costs less than handing it to a compute thread.
pub const INLINE_WORK: Duration = Duration::from_micros(100);

/// Text up to this size is read in about [`INLINE_WORK`].
pub const INLINE_TEXT_BYTES: usize = 4096;

/// The fewest queries that are worth a thread of their own.
pub const QUERIES_PER_THREAD: usize = 128;

/// How long `accepted` is held back, so that all the events of a quick job leave in one write.
pub const LINGER: Duration = Duration::from_millis(3);

pub const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

pub const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);

/// The longest time between two sweeps for expired jobs and boards.
pub const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);

/// The store's page cache.
pub const STORE_CACHE_BYTES: usize = 4 << 20;

/// For each item of Hint, Scramble and Verify, unless the request has a time limit.
pub const DEFAULT_ITEM_TIME: Duration = Duration::from_secs(5);

/// A job stops ahead of its deadline by a tenth of the time it was given, within these bounds.
pub const DEADLINE_MARGIN: (Duration, Duration) =
    (Duration::from_millis(50), Duration::from_secs(1));

/// It stops earlier still by this much for each move that it has to send.
pub const DEADLINE_MARGIN_PER_MOVE: Duration = Duration::from_micros(1);

/// How long a shutdown waits for checkpoints and for clients.
pub const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

pub const MAX_REQUEST_BYTES: usize = 64 << 20;

/// Requests up to this size are decoded without counting their items first.
pub const UNCOUNTED_REQUEST_BYTES: usize = 128 << 10;

pub const MAX_REQUEST_ID_BYTES: usize = 128;

/// The label of an item of Verify.
pub const MAX_LABEL_BYTES: usize = 1024;

/// An error message travels in a header, of which clients accept 8 KiB.
pub const MAX_ERROR_BYTES: usize = 1000;

/// Moves in one reply. With 16 axes, that is a few dozen kilobytes.
pub const MOVES_PER_CHUNK: usize = 1024;

pub const DEFAULT_PAGE_SIZE: usize = 100;

pub const MAX_PAGE_SIZE: usize = 1000;

pub const MAX_STREAMS_PER_CONNECTION: u32 = 4096;

/// A silent peer is pinged after this long, and dropped after as long again.
pub const KEEPALIVE: Duration = Duration::from_secs(20);

/// For a connection, and for its TLS handshake.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The pause after a failure to accept a connection, such as a lack of file descriptors.
pub const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);
