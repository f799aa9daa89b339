//! A coroutine that several threads share.

use std::sync::OnceLock;
use std::task::Poll;

use parking_lot::Mutex;

use super::Slice;
use super::coroutine::{Coroutine, pause};

/// A computation that any thread can carry a little further, one thread at a time.
pub(crate) struct Sliced<T> {
    rest: Mutex<Option<Coroutine<T>>>,
    output: OnceLock<T>,
}

impl<T> Sliced<T> {
    pub fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self { rest: Mutex::new(Some(Coroutine::new(work))), output: OnceLock::new() }
    }

    pub fn output(&self) -> Option<&T> {
        self.output.get()
    }

    /// Works until the slice is over or the output is there. False if there was nothing to do,
    /// or if another thread is doing it.
    pub fn advance(&self, slice: &Slice) -> bool {
        self.try_to(|work| work.advance(slice))
    }

    /// The output, for another coroutine that depends on it.
    pub async fn finish(&self) -> &T {
        loop {
            self.try_to(Coroutine::resume);
            match self.output() {
                Some(output) => return output,
                None => pause().await,
            }
        }
    }

    fn try_to(&self, advance: impl FnOnce(&mut Coroutine<T>) -> Poll<T>) -> bool {
        let Some(mut rest) = self.rest.try_lock() else { return false };
        let Some(work) = rest.as_mut() else { return false };
        if let Poll::Ready(output) = advance(work) {
            self.output.get_or_init(|| output);
            *rest = None;
        }
        true
    }
}
