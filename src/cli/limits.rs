//! Limits and defaults of the command line.

use std::time::Duration;

/// Bytes in a file that is read whole.
pub const MAX_INPUT_BYTES: u64 = 256 << 20;

/// Cells of a goal that a summary repeats.
pub const MAX_ECHOED_CELLS: usize = 100;

/// Characters of an id that a message repeats.
pub const MAX_ID_CHARS_IN_MESSAGE: usize = 40;

/// An item of a batch that ends within this time is quick: many such may run at once.
pub const QUICK_ITEM: Duration = Duration::from_millis(10);

/// How many quick items of a batch may run in the place of one slow item.
pub const QUICK_ITEMS_PER_SLOW_ITEM: usize = 8;

/// Slow items of a batch that run at once on a daemon.
pub const REMOTE_BATCH_CONCURRENCY: usize = 16;

/// Bytes of a batch's items that are read before they can start. Once the last item is among them,
/// the progress bar knows the total.
pub const MAX_READ_AHEAD_BYTES: u32 = 8 << 20;

/// Bytes of answers that a batch holds while an earlier item runs on.
pub const MAX_HELD_BYTES: usize = 24 << 20;

/// How long `jobs watch` waits before it reconnects to a lost daemon.
pub const RECONNECT_DELAY: Duration = Duration::from_millis(500);

/// Interrupts this close together count as one: `timeout` signals a process and then its group.
pub const REPEATED_SIGNAL: Duration = Duration::from_millis(300);

/// How long a command has after Ctrl-C to end by itself.
pub const INTERRUPT_GRACE: Duration = Duration::from_secs(1);

/// What shells report for a process that SIGINT ended: 128 + 2.
pub const INTERRUPTED_EXIT_CODE: u8 = 130;
