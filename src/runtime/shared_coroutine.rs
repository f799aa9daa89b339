//! A coroutine that several threads share.

use std::sync::OnceLock;
use std::task::Poll;

use parking_lot::Mutex;

use super::coroutine::{Coroutine, yield_now};
use super::time_slice::{SliceStatus, TimeSlice};

/// A computation that any thread can continue, but only one thread at a time.
pub(crate) struct SharedCoroutine<T> {
    /// None once it has finished.
    coroutine: Mutex<Option<Coroutine<T>>>,
    output: OnceLock<T>,
}

impl<T> SharedCoroutine<T> {
    pub fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self { coroutine: Mutex::new(Some(Coroutine::new(work))), output: OnceLock::new() }
    }

    pub fn output(&self) -> Option<&T> {
        self.output.get()
    }

    /// Works until the slice is over or the output is ready. It is `Idle` if another thread is at
    /// work, and `Finished` if the output was ready before the call.
    pub fn advance(&self, slice: &TimeSlice) -> SliceStatus {
        self.try_with(|coroutine| coroutine.advance(slice))
    }

    /// The output, for another coroutine that depends on it and so helps to compute it.
    pub async fn finish(&self) -> &T {
        loop {
            self.try_with(Coroutine::resume);
            match self.output() {
                Some(output) => return output,
                None => yield_now().await,
            }
        }
    }

    fn try_with(&self, advance: impl FnOnce(&mut Coroutine<T>) -> Poll<T>) -> SliceStatus {
        let Some(mut slot) = self.coroutine.try_lock() else { return SliceStatus::Idle };
        let Some(coroutine) = slot.as_mut() else { return SliceStatus::Finished };
        if let Poll::Ready(output) = advance(coroutine) {
            self.output.get_or_init(|| output);
            *slot = None;
        }
        SliceStatus::Worked
    }
}
