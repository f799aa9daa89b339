//! Scoped threads that repeat a slice of work. The daemon has a scheduler instead.

use std::thread;
use std::time::Duration;

use super::time_slice::{SliceStatus, StopFlag};

/// How long a thread without work sleeps before it asks again.
const IDLE_SLEEP: Duration = Duration::from_micros(200);

/// Calls `work` on `threads` threads until it is finished, and `report` on the calling thread
/// after each of its slices. The other threads start only if one slice was not enough.
pub(crate) fn run_on_threads(
    threads: usize,
    work: impl Fn() -> SliceStatus + Sync,
    mut report: impl FnMut(),
) {
    if work() == SliceStatus::Finished {
        return;
    }
    let has_panicked = StopFlag::default();
    let repeat = |report: &mut dyn FnMut()| {
        // Otherwise the other threads would wait for ever for the work that this one holds.
        let _guard = RaiseOnPanic(&has_panicked);
        while !has_panicked.is_raised() {
            match work() {
                SliceStatus::Worked => {}
                SliceStatus::Idle => thread::sleep(IDLE_SLEEP),
                SliceStatus::Finished => break,
            }
            report();
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system has no thread to give, the work is merely slower.
            let _ = thread::Builder::new().spawn_scoped(scope, || repeat(&mut || ()));
        }
        repeat(&mut report);
    });
}

struct RaiseOnPanic<'f>(&'f StopFlag);

impl Drop for RaiseOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.raise();
        }
    }
}
