//! Limits of connections and calls.

use std::time::Duration;

use crate::server::limits::KEEPALIVE;

/// The memory for connections and calls, beside a memory budget of `budget` bytes. It is part of
/// the margin in the daemon's promise: resident memory <= 1.15 * budget + 64 MiB.
pub fn allowance(budget: u64) -> u64 {
    (20 << 20) + budget / 10
}

/// The buffers of one connection, for HTTP and TLS.
pub const CONNECTION_BYTES: u64 = 64 << 10;

/// The most that HTTP/1 buffers in each direction, and so the limit for a request's headers.
pub const HTTP1_BUFFER_BYTES: usize = 32 << 10;

/// How long an HTTP/1 connection may take to send the headers of its next request. It has no pings
/// that would show whether the client is still there.
pub const HTTP1_IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// How long after a deadline the transport ends a call, so that its handler can answer first.
pub const DEADLINE_GRACE: Duration = Duration::from_millis(50);

/// Before each gRPC message come a flag for compression, and the length as a big-endian `u32`.
pub const HEADER_BYTES: usize = 5;

/// The task and the HTTP/2 state of one call, with [`UNSENT_BYTES`].
pub const CALL_BYTES: u64 = 11 << 10;

/// The replies of one call that may wait in h2's queue. One reply of any size always may.
pub const UNSENT_BYTES: usize = 4 << 10;

/// The state of a gzip decoder.
pub const GZIP_BYTES: u64 = 96 << 10;

/// A charge up to this size may use the part of the allowance that larger ones cannot.
pub const SMALL_CHARGE: u64 = CALL_BYTES + (4 << 10);

/// A connection that holds at most this much may always grow by up to [`GUARANTEED_STEP`] more.
pub const GUARANTEED_BYTES: u64 = 256 << 10;
pub const GUARANTEED_STEP: u64 = 1 << 20;

/// The largest request to the health and reflection services, which need no token.
pub const MAX_PUBLIC_REQUEST_BYTES: usize = 16 << 10;

/// What h2 counts for each frame in its queues.
pub const FRAME_BYTES: usize = 256;

/// The HTTP/2 window of a stream at the daemon: what a client may send ahead of the handler.
pub const REQUEST_WINDOW: u32 = 64 << 10;

/// The HTTP/2 window of a whole connection, at both ends: the most that the protocol allows.
///
/// h2 charges `FRAME_BYTES - length` for each unread frame that is shorter than `FRAME_BYTES`, and
/// closes the connection (`too_many_data_frames`) when the sum passes half of this window. The
/// smallest message has 5 bytes, so a stream with window w can cost 251 / 5 * w. This window must
/// therefore be far larger than those of its streams, which are what bounds the memory.
pub const MAX_WINDOW: u32 = (1 << 31) - 1;

/// The length of HTTP/2's connection preface. Every gRPC client sends at least this much at once.
pub const PREFACE_BYTES: usize = 24;

/// How long a new connection may be silent before it has sent [`PREFACE_BYTES`].
pub const PREFACE_TIMEOUT: Duration = Duration::from_secs(8);

/// How long it may be silent after that, until its first request. This is as long as a ping may go
/// unanswered, because a client with one thread answers none while it computes.
pub const SILENCE_TIMEOUT: Duration = KEEPALIVE.saturating_mul(2);

/// How long a client may pause in the middle of a request.
pub const STALL_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a connection must have been idle before it is closed to make room for a new one.
pub const MIN_IDLE_TIME: Duration = Duration::from_secs(1);

/// File descriptors that connections leave for the store and the table cache.
pub const SPARE_DESCRIPTORS: u64 = 64;

/// The pause before another try, when there is no room for a new connection.
pub const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);
