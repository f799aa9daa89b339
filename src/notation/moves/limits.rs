//! Limits on move lists, and what a list can cost before it has been read.

use crate::notation::limits::MAX_RUN_LENGTH;

/// Moves in one list. Without a limit, counts such as `U9999` could keep a replay busy for hours.
pub const MAX_MOVES: u64 = 100_000_000;

/// Parts of one text that are marked as its answer. Each is read, to see whether they agree.
pub const MAX_ANSWERS: usize = 16;

/// The moves as read, in a verdict. This keeps a reply under the 4 MiB that gRPC clients accept.
pub const MAX_ECHO_BYTES: usize = 1 << 20;

/// A list in JSON, as plain text. It is the one form that is copied in order to be read.
pub const MAX_JSON_LIST_BYTES: usize = 16 << 20;

/// The most memory that reading `text` takes: a list in JSON is held about three times.
pub fn reading_bytes(text: &str) -> usize {
    if text.contains('"') { 3 * (2 * text.len()).min(MAX_JSON_LIST_BYTES) } else { 0 }
}

/// An upper bound on the number of moves in `text`, capped at `enough`. Any number in it may be a count.
pub fn max_move_count(text: &str, enough: usize) -> usize {
    if text.len() >= enough {
        return enough;
    }
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok());
    let counts = numbers.filter(|&count| count <= MAX_RUN_LENGTH);
    counts.fold(text.len(), |sum, count: u32| sum.saturating_add(count as usize))
}
