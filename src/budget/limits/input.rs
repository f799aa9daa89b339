//! Limits on text, pictures, and the work around a solve.

/// Bytes in a file that is read whole.
pub const MAX_INPUT_BYTES: u64 = 256 << 20;

/// Bytes in the text of one puzzle. The largest board, indented in 16 axes, takes a fifth of it.
pub const MAX_PUZZLE_BYTES: usize = 8 << 20;

/// `Run` commands in one PuzzleMuncher file.
pub const MAX_RUNS: usize = 1_000;

/// Times that one direction letter is repeated by a count, as in `D2`. No side is longer.
pub const MAX_RUN_LENGTH: u32 = super::MAX_CELLS as u32;

/// Characters of a user's text that a message quotes.
pub const MAX_QUOTED_CHARS: usize = 24;
