//! Limits on text, pictures, and the work around a solve.

use std::time::Duration;

/// Bytes in a file that is read whole.
pub const MAX_INPUT_BYTES: u64 = 256 << 20;

/// Bytes in the text of one puzzle. The largest board, indented in 16 axes, still fits.
pub const MAX_PUZZLE_BYTES: usize = 2 << 20;

/// Bytes in a line of a batch, which may hold millions of moves beside its puzzle.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// `Run` commands in one PuzzleMuncher file.
pub const MAX_RUNS: usize = 1_000;

/// Times that one direction letter is repeated by a count, as in `D2`. No side is longer.
pub const MAX_RUN_LENGTH: u32 = super::MAX_CELLS as u32;

/// Characters of a user's text that a message quotes.
pub const MAX_QUOTED_CHARS: usize = 24;

/// Cells of a goal that a summary repeats.
pub const MAX_ECHOED_CELLS: usize = 100;

/// Cells in a picture.
pub const MAX_PICTURE_CELLS: usize = 10_000;

/// Moves that a picture shows; it says so when there are more.
pub const MAX_PICTURE_MOVES: usize = 5_000;

/// An item of a batch that ends within this time is quick: many such may run at once.
pub const QUICK_ITEM: Duration = Duration::from_millis(10);

/// How many quick items of a batch may run in the place of one slow item.
pub const QUICK_ITEMS_A_PLACE: usize = 8;

/// Slow items of a batch that run at once on a daemon, which does not say how many threads it has.
pub const REMOTE_BATCH_WIDTH: usize = 16;

/// Items of a batch that are read before their turn.
pub const ITEMS_READ_AHEAD: usize = 128;

/// Bytes of answers that a batch holds while an earlier item runs on.
pub const MAX_HELD_BYTES: usize = 128 << 20;

/// How long `jobs watch` waits before it dials a lost daemon again.
pub const RECONNECT_DELAY: Duration = Duration::from_millis(500);

/// Interrupts this close together count as one: `timeout` signals a process and then its group.
pub const REPEATED_SIGNAL: Duration = Duration::from_millis(300);

/// A memory budget below this, written without a unit, is taken for a forgotten unit.
pub const MIN_BARE_MEMORY: u64 = 1 << 20;
