//! Time slices: all computing is done a few milliseconds at a time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The usual length of a slice, and so the longest that new work waits for a busy thread.
pub(crate) const SLICE: Duration = Duration::from_millis(2);

/// Tells every thread that works on something to stop.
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

/// The time that one thread may spend on one piece of work before it returns.
///
/// Work calls [`TimeSlice::is_over`] several times a millisecond, and keeps its own state, so that
/// any thread can continue it. It makes some progress even in a slice that is already over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeSlice<'a> {
    end: Instant,
    stop: &'a StopFlag,
}

impl<'a> TimeSlice<'a> {
    pub fn new(length: Duration, stop: &'a StopFlag) -> Self {
        Self { end: Instant::now() + length, stop }
    }

    /// A slice that ends after `length`, or with this one if that is sooner.
    pub fn at_most(&self, length: Duration) -> Self {
        let end = Instant::now().checked_add(length).map_or(self.end, |end| end.min(self.end));
        Self { end, stop: self.stop }
    }

    pub fn is_over(&self) -> bool {
        self.stop.is_raised() || Instant::now() >= self.end
    }
}

/// How a slice of work ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SliceStatus {
    /// Some work was done, and there may be more.
    Worked,
    /// There is nothing for this thread just now, because other threads hold all the work.
    Idle,
    /// Nothing is left to do.
    Finished,
}
