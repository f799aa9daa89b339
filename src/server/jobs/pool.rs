//! The compute threads, which do all long work, a turn at a time.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::{Notify, oneshot};

use super::Priority;
use super::scheduler::{FairScheduler, Parallelism, Ticket};
use crate::runtime::SLICE;
use crate::runtime::{SliceStatus, StopFlag, TimeSlice};
use crate::server::jobs::limits::INLINE_WORK;

/// A fixed number of threads, started as they are needed.
///
/// Work is awaited, and dropping its future withdraws it: no thread begins another turn on it.
pub(crate) struct Pool(Arc<Shared>);

/// A panic, which ended one piece of work and nothing else.
#[derive(Clone, Debug, thiserror::Error)]
#[error("internal fault: {0}")]
pub(crate) struct Fault(pub String);

/// How one turn on a piece of work ended.
pub(super) enum Step<T> {
    Worked,
    Idle,
    Done(T),
}

impl<T> Step<T> {
    pub fn of(turn: SliceStatus, result: impl FnOnce() -> T) -> Self {
        match turn {
            SliceStatus::Worked => Self::Worked,
            SliceStatus::Idle => Self::Idle,
            SliceStatus::Finished => Self::Done(result()),
        }
    }
}

struct Shared {
    size: usize,
    state: Mutex<State>,
    wake: Condvar,
}

struct State {
    rota: FairScheduler<Arc<dyn Fn() -> SliceStatus + Send + Sync>>,
    started: usize,
    closed: bool,
}

impl Pool {
    pub fn new(size: usize) -> Self {
        let state = Mutex::new(State { rota: FairScheduler::new(), started: 0, closed: false });
        Self(Arc::new(Shared { size, state, wake: Condvar::new() }))
    }

    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Calls `work`, which cannot be sliced and must be short.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Fault> {
        let work = Mutex::new(Some(work));
        let step = move || work.lock().take().map_or(Step::Idle, |work| Step::Done(work()));
        self.schedule(Priority::Normal, Parallelism::One, step).await
    }

    /// Calls `advance` until it is ready: for an instant on the caller's thread, which is often
    /// enough, and then on one compute thread at a time.
    pub async fn advance<T: Send + 'static>(
        &self,
        mut advance: impl FnMut(&TimeSlice) -> Poll<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let never = StopFlag::default();
        if let Poll::Ready(value) = advance(&TimeSlice::new(INLINE_WORK, &never)) {
            return Ok(value);
        }
        let advance = Mutex::new(advance);
        let step = move || match advance.lock()(&TimeSlice::new(SLICE, &never)) {
            Poll::Ready(value) => Step::Done(value),
            Poll::Pending => Step::Worked,
        };
        self.schedule(Priority::Normal, Parallelism::One, step).await
    }

    /// Awaits a future that computes between its awaits, by polling it on the compute threads.
    /// It cannot use tokio's timers there.
    pub async fn drive<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Fault> {
        let (mut future, alarm) = (Box::pin(future), Arc::new(Alarm(Notify::new())));
        loop {
            let waker = Waker::from(alarm.clone());
            let poll = move || (future.as_mut().poll(&mut Context::from_waker(&waker)), future);
            future = match self.call(poll).await? {
                (Poll::Ready(value), _) => return Ok(value),
                (Poll::Pending, future) => future,
            };
            alarm.0.notified().await;
        }
    }

    /// Calls `work` on any number of threads at once, until it is finished.
    #[cfg(feature = "cluster")]
    pub async fn share(
        &self,
        work: impl Fn(std::time::Duration) -> SliceStatus + Send + Sync + 'static,
    ) -> Result<(), Fault> {
        self.schedule(Priority::Normal, Parallelism::Any, move || Step::of(work(SLICE), || ()))
            .await
    }

    /// Calls `step` in turns, until the first that is done.
    pub(super) async fn schedule<T: Send + 'static>(
        &self,
        priority: Priority,
        width: Parallelism,
        step: impl Fn() -> Step<T> + Send + Sync + 'static,
    ) -> Result<T, Fault> {
        let (sender, receiver) = oneshot::channel();
        let sender = Mutex::new(Some(sender));
        let work = Arc::new(move || {
            let result = match catch_unwind(AssertUnwindSafe(&step)) {
                Ok(Step::Worked) => return SliceStatus::Worked,
                Ok(Step::Idle) => return SliceStatus::Idle,
                Ok(Step::Done(value)) => Ok(value),
                Err(panic) => Err(Fault::from(panic)),
            };
            if let Some(sender) = sender.lock().take() {
                _ = sender.send(result);
            }
            SliceStatus::Finished
        });
        let _booking = self.book(work, priority, width)?;
        receiver.await.expect("booked work ends by sending")
    }

    fn book(
        &self,
        work: Arc<dyn Fn() -> SliceStatus + Send + Sync>,
        priority: Priority,
        width: Parallelism,
    ) -> Result<Booking<'_>, Fault> {
        let mut state = self.0.state.lock();
        let ticket = state.rota.add(work, priority, width);
        self.0.summon(&mut state);
        let has_threads = state.started > 0;
        drop(state);
        let booking = Booking { pool: &self.0, ticket };
        has_threads.then_some(booking).ok_or_else(|| Fault("cannot start a thread".into()))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.0.state.lock().closed = true;
        self.0.wake.notify_all();
    }
}

/// Withdraws work when nobody awaits it any more.
struct Booking<'a> {
    pool: &'a Shared,
    ticket: Ticket,
}

impl Drop for Booking<'_> {
    fn drop(&mut self) {
        // Named, so that it is freed after the lock is released.
        let _work = self.pool.state.lock().rota.remove(self.ticket);
    }
}

struct Alarm(Notify);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

impl Shared {
    /// Brings one more thread to the rota, if one is asleep or not yet started.
    fn summon(self: &Arc<Self>, state: &mut State) {
        if self.wake.notify_one() || state.started == self.size {
            return;
        }
        let pool = self.clone();
        match thread::Builder::new().name("compute".into()).spawn(move || pool.serve()) {
            Ok(_) => state.started += 1,
            Err(error) => tracing::warn!(%error, "cannot start a compute thread"),
        }
    }

    fn serve(self: &Arc<Self>) {
        let mut state = self.state.lock();
        while !state.closed {
            let began = Instant::now();
            let Some((ticket, work)) = state.rota.take(began) else {
                match state.rota.next_due(began) {
                    Some(due) => _ = self.wake.wait_until(&mut state, due),
                    None => self.wake.wait(&mut state),
                }
                continue;
            };
            if state.rota.has_ready(began) {
                self.summon(&mut state);
            }
            let turn = MutexGuard::unlocked(&mut state, move || work());
            let ended = Instant::now();
            let finished = state.rota.report(ticket, turn, ended - began, ended);
            if finished.is_some() {
                MutexGuard::unlocked(&mut state, || drop(finished));
            }
        }
    }
}

impl From<Box<dyn Any + Send>> for Fault {
    fn from(panic: Box<dyn Any + Send>) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        Self(formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic").to_owned())
    }
}
