//! The short turns in which all computing is done.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Tells every thread that works on something to leave it.
#[derive(Debug, Default)]
pub(crate) struct StopFlag(AtomicBool);

impl StopFlag {
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// One thread's turn on one piece of work.
///
/// Work polls [`Slice::is_over`] well under a millisecond apart and keeps its own state, so that
/// any thread can take it up again. It does a little even in a slice that is already over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slice<'a> {
    end: Instant,
    stop: &'a StopFlag,
}

impl<'a> Slice<'a> {
    pub fn new(length: Duration, stop: &'a StopFlag) -> Self {
        Self { end: Instant::now() + length, stop }
    }

    /// The first `length` of what is left of this slice.
    pub fn at_most(&self, length: Duration) -> Self {
        let end = Instant::now().checked_add(length).map_or(self.end, |end| end.min(self.end));
        Self { end, stop: self.stop }
    }

    pub fn is_over(&self) -> bool {
        self.stop.is_raised() || Instant::now() >= self.end
    }
}
