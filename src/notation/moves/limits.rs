//! Limits on move lists.

/// Moves in one list. Without a limit, counts such as `U9999` could keep a replay busy for hours.
pub const MAX_MOVES: u64 = 100_000_000;

/// Parts of one text that are marked as its answer. Each is read, to see whether they agree.
pub const MAX_ANSWERS: usize = 16;

/// The moves as read, in a verdict. This keeps a reply under the 4 MiB that gRPC clients accept.
pub const MAX_ECHO_BYTES: usize = 1 << 20;
