//! The time during which a job is being worked on.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Runs while at least one thread is at work, however many there are.
pub(super) struct Clock(Mutex<State>);

struct State {
    /// The time up to `since`.
    counted: Duration,
    since: Instant,
    workers: usize,
}

/// Keeps the clock running until it is dropped.
pub(super) struct Running<'c>(&'c Clock);

impl Clock {
    pub fn starting_at(counted: Duration) -> Self {
        Self(Mutex::new(State { counted, since: Instant::now(), workers: 0 }))
    }

    pub fn elapsed(&self) -> Duration {
        self.0.lock().catch_up()
    }

    pub fn run(&self) -> Running<'_> {
        let mut state = self.0.lock();
        state.catch_up();
        state.workers += 1;
        Running(self)
    }
}

impl State {
    fn catch_up(&mut self) -> Duration {
        let now = Instant::now();
        if self.workers > 0 {
            self.counted = self.counted.saturating_add(now - self.since);
        }
        self.since = now;
        self.counted
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        state.catch_up();
        state.workers -= 1;
    }
}
