//! Limits on text.

/// Bytes in the text of one puzzle. The largest board, indented in 16 axes, still fits.
pub const MAX_PUZZLE_BYTES: usize = 2 << 20;

/// Bytes in a line of a batch, which may hold millions of moves beside its puzzle.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// `Run` commands in one PuzzleMuncher file.
pub const MAX_RUNS: usize = 1_000;

/// Times that one direction letter is repeated by a count, as in `D2`. No side is longer.
pub const MAX_RUN_LENGTH: u32 = crate::puzzle::limits::MAX_CELLS as u32;

/// Characters of a user's text that a message quotes.
pub const MAX_QUOTED_CHARS: usize = 24;
