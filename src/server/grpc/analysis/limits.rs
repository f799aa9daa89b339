//! The limits of one hint, scramble or verdict.

use crate::runtime::Limits;
use crate::server::grpc::error::clipped;
use crate::server::limits::DEFAULT_ITEM_TIME;

/// Notes in one reply. A file can have a note for each of thousands of lines.
const MAX_NOTES: usize = 64;

/// Boards in a scramble without repeats, each of which is remembered.
pub(super) const MAX_UNIQUE_BOARDS: u64 = 10_000_000;

/// These calls cannot be watched or resumed like jobs, so they always have a time limit.
pub(super) fn item_limits(requested: Limits) -> Limits {
    requested.with_time(requested.time.unwrap_or(DEFAULT_ITEM_TIME))
}

pub(super) fn clipped_notes(mut notes: Vec<String>) -> Vec<String> {
    if notes.len() > MAX_NOTES {
        let left_out = notes.drain(MAX_NOTES - 1..).len();
        notes.push(format!("{left_out} more notes are left out"));
    }
    notes.into_iter().map(clipped).collect()
}
