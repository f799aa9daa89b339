//! Straight-line code that advances in slices.
//!
//! The compiler turns an `async` block into a state machine, so long work can stop at any `.await`
//! and continue later, on any thread. It is polled by hand: no executor or waker is involved.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use super::time_slice::TimeSlice;

/// Work that yields its thread now and then, through a [`YieldCounter`] or [`yield_now`].
pub(crate) struct Coroutine<T>(Pin<Box<dyn Future<Output = T> + Send>>);

impl<T> Coroutine<T> {
    pub fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self(Box::pin(work))
    }

    /// Works until the result is ready or the slice is over. Do not call it again after `Ready`.
    pub fn advance(&mut self, slice: &TimeSlice) -> Poll<T> {
        loop {
            let poll = self.resume();
            if poll.is_ready() || slice.is_over() {
                return poll;
            }
        }
    }

    /// Works until the next yield.
    pub fn resume(&mut self) -> Poll<T> {
        self.0.as_mut().poll(&mut Context::from_waker(Waker::noop()))
    }
}

/// Runs a coroutine to its end on this thread.
pub(crate) fn run_to_completion<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// Counts short steps, of up to a few hundred nanoseconds each, and yields once every 1,024.
#[derive(Debug, Default)]
pub(crate) struct YieldCounter {
    steps: u64,
}

impl YieldCounter {
    pub fn step(&mut self) -> Yield {
        self.spend(1)
    }

    pub fn spend(&mut self, steps: usize) -> Yield {
        let before = self.steps;
        self.steps += steps as u64;
        Yield(before / 1024 != self.steps / 1024)
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }
}

/// Yields at once. It is for steps that are too long for a [`YieldCounter`].
pub(crate) fn yield_now() -> Yield {
    Yield(true)
}

/// A future that is pending once if it holds `true`.
#[must_use]
pub(crate) struct Yield(bool);

impl Future for Yield {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<()> {
        if std::mem::take(&mut self.0) { Poll::Pending } else { Poll::Ready(()) }
    }
}
