//! Limits on text.

/// Bytes in the text of one puzzle. The largest board, indented in 16 axes, still fits.
pub const MAX_PUZZLE_BYTES: usize = 2 << 20;

/// Bytes in a line of a batch, which may hold millions of moves beside its puzzle.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// `Run` commands in one PuzzleMuncher file.
pub const MAX_RUNS: usize = 1_000;

/// Times that one direction letter is repeated by a count, as in `D2`. No side is longer.
pub const MAX_RUN_LENGTH: u32 = crate::puzzle::limits::MAX_CELLS as u32;

/// Lines in the text of one puzzle: the largest board, with a cell or a
/// bracket on each line.
pub const MAX_LINES: usize = 10 * crate::puzzle::limits::MAX_CELLS;

/// Columns of a batch, or members of a JSON object: a cell each for start and goal, and some more.
pub const MAX_COLUMNS: usize = 3 * crate::puzzle::limits::MAX_CELLS;

/// Notes on one text.
pub const MAX_NOTES: usize = 20;

/// Characters of a user's text that a message quotes.
pub const MAX_QUOTED_CHARS: usize = 24;
