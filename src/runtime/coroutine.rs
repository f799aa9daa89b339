//! Straight-line code that advances in slices.
//!
//! An `async` block keeps its own place, loops and calls included, so long work needs no
//! hand-written state machine. No executor or waker is involved.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use crate::runtime::TimeSlice;

/// Work that pauses whenever its [`YieldCounter`] says so.
pub(crate) struct Coroutine<T>(Pin<Box<dyn Future<Output = T> + Send>>);

impl<T> Coroutine<T> {
    pub fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self(Box::pin(work))
    }

    /// Works until the result is ready or the slice is over. Not to be called once it was ready.
    pub fn advance(&mut self, slice: &TimeSlice) -> Poll<T> {
        loop {
            let poll = self.resume();
            if poll.is_ready() || slice.is_over() {
                return poll;
            }
        }
    }

    /// Works until the next pause.
    pub fn resume(&mut self) -> Poll<T> {
        self.0.as_mut().poll(&mut Context::from_waker(Waker::noop()))
    }
}

/// Does paced work to its end.
pub(crate) fn run_to_completion<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// Counts steps of at most some hundred nanoseconds, and pauses after each thousand or so.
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

/// Hands the thread back, after a step too long for a [`YieldCounter`] to count.
pub(crate) fn yield_now() -> Yield {
    Yield(true)
}

/// Hands the thread back once, if that is due.
#[must_use]
pub(crate) struct Yield(bool);

impl Future for Yield {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<()> {
        if std::mem::take(&mut self.0) { Poll::Pending } else { Poll::Ready(()) }
    }
}
