//! Limits and defaults of the gRPC service and its listener.

use std::time::Duration;

/// The most queries in one `Query` call.
pub const MAX_QUERIES: usize = 100_000;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:50051";

/// The most threads that wait for the disk at once.
pub const BLOCKING_THREADS: usize = 8;

/// When a client that found the queue full should try again.
pub const QUEUE_RETRY_DELAY: Duration = Duration::from_millis(500);

/// The most Huarong Dao boards that stay prepared in memory.
pub const LOADED_BOARDS: usize = 4096;

/// A request up to this size is parsed on the tokio thread, and a larger one on a compute thread.
pub const INLINE_TEXT_BYTES: usize = 4096;

/// The fewest queries that are worth a thread of their own.
pub const QUERIES_PER_THREAD: usize = 128;

/// The longest time between two sweeps for expired jobs and boards.
pub const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);

/// The time limit for each item of Hint, Scramble and Verify, unless the request has its own.
pub const DEFAULT_ITEM_TIME: Duration = Duration::from_secs(5);

/// How long a shutdown waits for checkpoints and for clients.
pub const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

pub const MAX_REQUEST_BYTES: usize = 64 << 20;

/// Requests up to this size are decoded without counting their items first.
pub const UNCOUNTED_REQUEST_BYTES: usize = 128 << 10;

pub const MAX_REQUEST_ID_BYTES: usize = 128;

/// The longest `id` of a Verify item.
pub const MAX_ITEM_ID_BYTES: usize = 1024;

/// An error message travels in a header, and most clients accept only 8 KiB of headers.
pub const MAX_ERROR_BYTES: usize = 1000;

/// The most moves in one reply. With 16 axes, that is a few dozen kilobytes.
pub const MOVES_PER_CHUNK: usize = 1024;

pub const MAX_STREAMS_PER_CONNECTION: u32 = 4096;

/// Each end pings a peer that has been silent for this long, and gives up after as long again.
pub const KEEPALIVE: Duration = Duration::from_secs(20);

/// The HTTP/2 window of a stream at our client: what the daemon may send ahead of a slow reader.
pub const REPLY_WINDOW: u32 = 1 << 20;

/// How long a client waits for a connection, and again for its TLS handshake.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
