//! The time during which a solve is being worked on.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Runs while at least one thread is at work, however many there are.
pub(super) struct SolveClock(Mutex<ClockState>);

struct ClockState {
    /// The time up to `since`.
    counted: Duration,
    since: Instant,
    threads: usize,
}

/// Keeps the clock running until it is dropped.
pub(super) struct ClockGuard<'c>(&'c SolveClock);

impl SolveClock {
    pub fn starting_at(counted: Duration) -> Self {
        Self(Mutex::new(ClockState { counted, since: Instant::now(), threads: 0 }))
    }

    pub fn elapsed(&self) -> Duration {
        self.0.lock().update()
    }

    pub fn run(&self) -> ClockGuard<'_> {
        let mut state = self.0.lock();
        state.update();
        state.threads += 1;
        ClockGuard(self)
    }
}

impl ClockState {
    fn update(&mut self) -> Duration {
        let now = Instant::now();
        if self.threads > 0 {
            self.counted = self.counted.saturating_add(now - self.since);
        }
        self.since = now;
        self.counted
    }
}

impl Drop for ClockGuard<'_> {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        state.update();
        state.threads -= 1;
    }
}
