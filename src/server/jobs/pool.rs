//! The compute threads, which do all long work, one time slice at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::{Notify, oneshot};

use super::error::Fault;
use super::limits::INLINE_WORK;
use super::scheduler::{FairScheduler, Parallelism, WorkClass, WorkId};
use crate::runtime::{SLICE, SliceStatus, StopFlag, TimeSlice};
use crate::server::job_spec::Priority;

/// The class of all work other than the searches of jobs.
const NON_SEARCH_CLASS: WorkClass = WorkClass { priority: Priority::Normal, size: 0 };

/// A fixed number of threads, started as they are needed.
///
/// Work is awaited, and dropping its future cancels it: no thread begins another slice of it.
pub(crate) struct Pool(Arc<PoolInner>);

/// Works for one time slice.
type Work = Arc<dyn Fn() -> SliceStatus + Send + Sync>;

struct PoolInner {
    size: usize,
    state: Mutex<PoolState>,
    wake: Condvar,
}

struct PoolState {
    scheduler: FairScheduler<Work>,
    started: usize,
    closed: bool,
}

impl Pool {
    pub fn new(size: usize) -> Self {
        let state =
            Mutex::new(PoolState { scheduler: FairScheduler::new(), started: 0, closed: false });
        Self(Arc::new(PoolInner { size, state, wake: Condvar::new() }))
    }

    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Calls `work`, which cannot be sliced and must be short.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Fault> {
        let mut work = Some(work);
        self.poll_until_ready(move || Poll::Ready(work.take().expect("it is polled once")())).await
    }

    /// Calls `advance` until it is ready: for [`INLINE_WORK`] on the caller's thread, which is
    /// often enough, and then on one compute thread at a time.
    pub async fn advance<T: Send + 'static>(
        &self,
        mut advance: impl FnMut(&TimeSlice) -> Poll<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let never = StopFlag::default();
        if let Poll::Ready(value) = advance(&TimeSlice::new(INLINE_WORK, &never)) {
            return Ok(value);
        }
        self.poll_until_ready(move || advance(&TimeSlice::new(SLICE, &never))).await
    }

    /// Awaits a future that computes between its awaits, by polling it on the compute threads.
    pub async fn drive<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Fault> {
        let (mut future, woken) = (Box::pin(future), Arc::new(NotifyWaker(Notify::new())));
        loop {
            let waker = Waker::from(woken.clone());
            let runtime = tokio::runtime::Handle::current();
            let poll = move || {
                let _timers = runtime.enter();
                (future.as_mut().poll(&mut Context::from_waker(&waker)), future)
            };
            future = match self.call(poll).await? {
                (Poll::Ready(value), _) => return Ok(value),
                (Poll::Pending, future) => future,
            };
            woken.0.notified().await;
        }
    }

    /// Calls `work` on any number of threads at once, until it is finished.
    #[cfg(feature = "cluster")]
    pub async fn share(
        &self,
        work: impl Fn(std::time::Duration) -> SliceStatus + Send + Sync + 'static,
    ) -> Result<(), Fault> {
        self.schedule(NON_SEARCH_CLASS, Parallelism::Any, move || work(SLICE)).await
    }

    /// Calls `poll` on one compute thread at a time, until it is ready.
    async fn poll_until_ready<T: Send + 'static>(
        &self,
        poll: impl FnMut() -> Poll<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let (poll, result) = (Mutex::new(poll), Arc::new(Mutex::new(None)));
        let output = result.clone();
        let work = move || {
            let Poll::Ready(value) = poll.lock()() else { return SliceStatus::Worked };
            *output.lock() = Some(value);
            SliceStatus::Finished
        };
        self.schedule(NON_SEARCH_CLASS, Parallelism::One, work).await?;
        Ok(result.lock().take().expect("finished work has left its result"))
    }

    /// Calls `work` once for each time slice that the scheduler gives it, until it is finished.
    pub(super) async fn schedule(
        &self,
        class: WorkClass,
        parallelism: Parallelism,
        work: impl Fn() -> SliceStatus + Send + Sync + 'static,
    ) -> Result<(), Fault> {
        let (sender, receiver) = oneshot::channel();
        let sender = Mutex::new(Some(sender));
        let work = Arc::new(move || {
            let result = match catch_unwind(AssertUnwindSafe(&work)) {
                Ok(SliceStatus::Finished) => Ok(()),
                Ok(status) => return status,
                Err(panic) => Err(Fault::from(panic)),
            };
            if let Some(sender) = sender.lock().take() {
                _ = sender.send(result);
            }
            SliceStatus::Finished
        });
        let (id, has_threads) = {
            let mut state = self.0.state.lock();
            let id = state.scheduler.add(work, class, parallelism, Instant::now());
            self.0.wake_thread(&mut state);
            (id, state.started > 0)
        };
        let _cancel = CancelOnDrop { pool: &self.0, id };
        if !has_threads {
            return Err(Fault("cannot start a thread".into()));
        }
        receiver.await.expect("scheduled work ends by sending")
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.0.state.lock().closed = true;
        self.0.wake.notify_all();
    }
}

/// Removes work from the scheduler when nobody awaits it any more.
struct CancelOnDrop<'a> {
    pool: &'a PoolInner,
    id: WorkId,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        // Named, so that it is freed after the lock is released.
        let _work = self.pool.state.lock().scheduler.remove(self.id);
    }
}

struct NotifyWaker(Notify);

impl Wake for NotifyWaker {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

impl PoolInner {
    /// Wakes a sleeping thread, or starts one if the pool is not full.
    fn wake_thread(self: &Arc<Self>, state: &mut PoolState) {
        if self.wake.notify_one() || state.started == self.size {
            return;
        }
        let pool = self.clone();
        match thread::Builder::new().name("compute".into()).spawn(move || pool.run_thread()) {
            Ok(_) => state.started += 1,
            Err(error) => tracing::warn!(%error, "cannot start a compute thread"),
        }
    }

    /// The loop of each compute thread.
    fn run_thread(self: &Arc<Self>) {
        let mut state = self.state.lock();
        while !state.closed {
            let began = Instant::now();
            let Some((id, work)) = state.scheduler.take(began) else {
                match state.scheduler.next_due() {
                    Some(due) => _ = self.wake.wait_until(&mut state, due),
                    None => self.wake.wait(&mut state),
                }
                continue;
            };
            if state.scheduler.has_ready() {
                self.wake_thread(&mut state);
            }
            let status = MutexGuard::unlocked(&mut state, move || work());
            let ended = Instant::now();
            let finished = state.scheduler.report(id, status, ended - began, ended);
            if finished.is_some() {
                MutexGuard::unlocked(&mut state, || drop(finished));
            }
        }
    }
}
