//! Long computations, written straight and run in slices.
//!
//! An `async` block is the one coroutine that stable Rust has. No runtime is involved: whoever
//! has a slice to give polls it.

use std::pin::Pin;
use std::sync::OnceLock;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;

use super::Slice;

/// A computation that any thread can carry a little further, one thread at a time.
pub(crate) struct Sliced<T> {
    rest: Mutex<Option<Pin<Box<dyn Future<Output = T> + Send>>>>,
    output: OnceLock<T>,
}

impl<T> Sliced<T> {
    /// `work` awaits [`pause`] well under a millisecond apart, and waits for nothing else.
    pub fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self { rest: Mutex::new(Some(Box::pin(work))), output: OnceLock::new() }
    }

    pub fn output(&self) -> Option<&T> {
        self.output.get()
    }

    /// Works until the slice is over or the output is there. False if there was nothing to do,
    /// or if another thread is doing it.
    pub fn advance(&self, slice: &Slice) -> bool {
        self.advance_while(|| !slice.is_over())
    }

    /// The output, for another sliced computation that depends on it.
    pub async fn finish(&self) -> &T {
        loop {
            self.advance_while(|| false);
            match self.output() {
                Some(output) => return output,
                None => pause().await,
            }
        }
    }

    fn advance_while(&self, go_on: impl Fn() -> bool) -> bool {
        let Some(mut rest) = self.rest.try_lock() else { return false };
        let Some(work) = rest.as_mut() else { return false };
        loop {
            match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Pending if go_on() => {}
                Poll::Pending => return true,
                Poll::Ready(output) => {
                    self.output.get_or_init(|| output);
                    *rest = None;
                    return true;
                }
            }
        }
    }
}

/// A point at which a [`Sliced`] computation may be left.
pub(crate) async fn pause() {
    let mut paused = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut paused, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
