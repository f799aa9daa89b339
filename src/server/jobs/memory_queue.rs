//! Waiting for memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::limits::MEMORY_RETRY_INTERVAL;
use crate::runtime::{MemoryBudget, Reservation};

/// The same bytes, reserved from each budget that they count against. Dropping it frees them.
#[derive(Default)]
pub(super) struct Grant(pub Vec<Reservation>);

/// Hands out memory of one kind, by weighted fair queuing.
///
/// Waiters are served in the order of `virtual_now + cost` at their arrival. Each grant adds
/// `cost / waiters` to `virtual_now`, so cheap requests overtake costly ones, but not for ever.
/// Requests of equal cost are served in the order of arrival.
///
/// The first waiter may wait for as long as a client does not read. So the allowance goes to the
/// first *small* waiter, which is one that fits it, even if larger ones are ahead.
pub(super) struct MemoryQueue {
    budget: MemoryBudget,
    /// The part of `budget` that this kind may hold.
    share: MemoryBudget,
    /// A little memory beside the budget, which is used first.
    allowance: MemoryBudget,
    waiters: Mutex<Waiters>,
}

#[derive(Default)]
struct Waiters {
    queue: BTreeMap<WaiterKey, Arc<Notify>>,
    /// The small waiters, which are in `queue` too.
    small: BTreeSet<WaiterKey>,
    virtual_now: Duration,
    arrivals: u64,
}

type WaiterKey = (Duration, u64);

/// Leaves the queue when it is dropped, and wakes whoever is then first.
struct Waiter<'a>(&'a Mutex<Waiters>, WaiterKey);

impl Grant {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Reservation> for Grant {
    fn from(reservation: Reservation) -> Self {
        Self(vec![reservation])
    }
}

impl MemoryQueue {
    pub fn new(budget: &MemoryBudget, share: u64, allowance: u64) -> Self {
        let (share, allowance) = (MemoryBudget::new(share), MemoryBudget::new(allowance));
        Self { budget: budget.clone(), share, allowance, waiters: Mutex::default() }
    }

    pub fn has_waiters(&self) -> bool {
        !self.waiters.lock().queue.is_empty()
    }

    /// Takes `bytes` if that needs no waiting. Only the allowance is open while others wait.
    pub fn try_acquire(&self, bytes: u64) -> Option<Grant> {
        match self.allowance.reserve(bytes) {
            Some(reservation) => Some(reservation.into()),
            None if self.has_waiters() => None,
            None => self.reserve(bytes),
        }
    }

    /// Waits for `bytes`. So that the queue always moves, a sole holder may exceed the share, and
    /// may take up to `max_overdraft` bytes that the budget does not have.
    ///
    /// The future must be polled until it is dropped, since others wait behind it.
    pub async fn acquire(&self, bytes: u64, max_overdraft: u64, cost: Duration) -> Grant {
        if let Some(grant) = self.try_acquire(bytes) {
            return grant;
        }
        let became_first = Arc::new(Notify::new());
        let is_small = bytes <= self.allowance.limit();
        let key = self.waiters.lock().add(cost, is_small, became_first.clone());
        let _waiter = Waiter(&self.waiters, key);
        loop {
            let must_poll = {
                let mut waiters = self.waiters.lock();
                let is_first = waiters.queue.keys().next() == Some(&key);
                if is_first && let Some(grant) = self.reserve_for_first(bytes, max_overdraft) {
                    let step = cost / waiters.queue.len() as u32;
                    waiters.virtual_now += step;
                    return grant;
                }
                let is_first_small = waiters.small.first() == Some(&key);
                if is_first_small && let Some(reservation) = self.allowance.reserve(bytes) {
                    return reservation.into();
                }
                is_first || is_first_small
            };
            // Searches and tables free memory without telling anyone, so waiters have to poll.
            if must_poll {
                tokio::time::sleep(MEMORY_RETRY_INTERVAL).await;
            } else {
                became_first.notified().await;
            }
        }
    }

    /// Counts memory that is in use already, even if it does not fit. Others then wait for it.
    pub fn overdraw(&self, bytes: u64) -> Grant {
        Grant(vec![self.share.overdraw(bytes), self.budget.overdraw(bytes)])
    }

    fn reserve_for_first(&self, bytes: u64, max_overdraft: u64) -> Option<Grant> {
        if let Some(reservation) = self.allowance.reserve(bytes) {
            return Some(reservation.into());
        }
        if self.share.used() > 0 {
            return self.reserve(bytes);
        }
        match self.budget.reserve(bytes) {
            Some(reservation) => Some(Grant(vec![self.share.overdraw(bytes), reservation])),
            None if bytes <= max_overdraft => Some(self.share.overdraw(bytes).into()),
            None => None,
        }
    }

    /// Leaves room for those who hold memory already to grow, or they could not finish.
    fn reserve(&self, bytes: u64) -> Option<Grant> {
        let room_to_grow = self.share.used().min(self.budget.limit() / 8);
        let share = self.share.reserve(bytes)?;
        let mut budget = self.budget.reserve(bytes + room_to_grow)?;
        budget.resize(bytes).then(|| Grant(vec![share, budget]))
    }
}

impl Waiters {
    fn add(&mut self, cost: Duration, is_small: bool, became_first: Arc<Notify>) -> WaiterKey {
        self.arrivals += 1;
        let key = (self.virtual_now + cost, self.arrivals);
        self.queue.insert(key, became_first);
        if is_small {
            self.small.insert(key);
        }
        key
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let mut waiters = self.0.lock();
        waiters.queue.remove(&self.1);
        waiters.small.remove(&self.1);
        for first in waiters.queue.keys().take(1).chain(waiters.small.first()) {
            waiters.queue[first].notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::stream::FuturesUnordered;
    use futures::{FutureExt, StreamExt};

    use super::*;

    #[tokio::test]
    async fn cheap_requests_overtake_costly_ones_but_not_for_ever() {
        let queue = &MemoryQueue::new(&MemoryBudget::new(100), 50, 0);
        let request = async |cost| (cost, queue.acquire(40, 0, Duration::from_secs(cost)).await);
        let (_, mut held) = request(0).await;
        let mut waiting = FuturesUnordered::from_iter([request(4)]);
        let mut served = Vec::new();
        while served.last() != Some(&4) {
            waiting.push(request(1));
            assert!(waiting.next().now_or_never().is_none());
            assert!(queue.try_acquire(10).is_none(), "it fits, but others were there before");
            drop(held);
            let (cost, grant) = waiting.next().await.unwrap();
            served.push(cost);
            held = grant;
        }
        assert_eq!(served, [1, 1, 1, 1, 1, 1, 4]);
    }

    #[tokio::test]
    async fn small_waiters_pass_a_large_one_that_waits_for_a_stalled_holder() {
        let queue = MemoryQueue::new(&MemoryBudget::new(100), 50, 10);
        let acquire = |bytes| Box::pin(queue.acquire(bytes, 0, Duration::ZERO));
        let (_stalled, allowance) = (acquire(40).await, acquire(10).await);
        let mut waiting = FuturesUnordered::from_iter([40, 10, 10].map(acquire));
        assert!(waiting.next().now_or_never().is_none());
        drop(allowance);
        for _ in 0..2 {
            tokio::time::timeout(Duration::from_secs(60), waiting.next()).await.unwrap();
        }
        assert!(waiting.next().now_or_never().is_none() && queue.has_waiters());
    }

    #[tokio::test]
    async fn a_full_budget_is_overdrawn_by_one_holder_at_a_time() {
        let budget = MemoryBudget::new(100);
        let (queue, _full) = (MemoryQueue::new(&budget, 50, 0), budget.reserve(100));
        let acquire = |bytes| queue.acquire(bytes, 60, Duration::ZERO).now_or_never();
        assert!(acquire(70).is_none());
        let _first = acquire(60).unwrap();
        assert!(acquire(1).is_none());
    }
}
