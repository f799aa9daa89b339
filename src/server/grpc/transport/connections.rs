//! The open connections, and the memory that each one holds.
//!
//! Memory comes first from an allowance that searches cannot take, and then from the memory budget.
//! Large charges may fill 1/2 of the allowance, small ones 3/4 and new connections 7/8, so that
//! each leaves room for the next. What fits nowhere is refused. A charge that must not be refused
//! overdraws the allowance instead, and the connections that hold the most are then closed.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::task::Waker;
use std::time::Instant;

use futures::task::AtomicWaker;
use parking_lot::Mutex;
use tonic::Status;
use tracing::{debug, warn};

use super::limits::{
    CONNECTION_BYTES, GUARANTEED_BYTES, GUARANTEED_STEP, MIN_IDLE_TIME, SMALL_CHARGE,
    SPARE_DESCRIPTORS, allowance,
};
use crate::runtime::{MemoryBudget, Reservation};
use crate::server::grpc::error::Error;

/// All the connections of a daemon, on its gRPC port and its metrics port.
pub(crate) struct Connections {
    budget: MemoryBudget,
    allowance: u64,
    allowance_used: AtomicU64,
    max_open: usize,
    next_id: AtomicU64,
    open: Mutex<HashMap<u64, Weak<Connection>>>,
}

pub(crate) struct Connection {
    id: u64,
    all: Arc<Connections>,
    /// The sum of its charges, and the part of that which is in the allowance.
    held: AtomicU64,
    allowance_held: AtomicU64,
    usage: Mutex<ConnectionUsage>,
    is_closed: AtomicBool,
    socket_task: AtomicWaker,
}

struct ConnectionUsage {
    /// Whether a whole request has ever arrived.
    has_requested: bool,
    /// Whether a request stream was ever opened, which may rightly be empty for a long time.
    has_streamed: bool,
    calls: usize,
    /// When the connection was opened, or its last call ended.
    idle_since: Instant,
}

/// Memory that a connection holds until this is dropped.
pub(crate) struct Charge {
    connection: Arc<Connection>,
    in_allowance: u64,
    in_budget: u64,
    reservation: Reservation,
}

/// Marks a connection as busy until this is dropped.
pub(super) struct OpenCall(Arc<Connection>);

impl Connections {
    pub fn new(budget: MemoryBudget) -> Arc<Self> {
        #[cfg(unix)]
        let descriptors = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        #[cfg(not(unix))]
        let descriptors: Option<u64> = None;
        let max_open = descriptors.map(|limit| limit - SPARE_DESCRIPTORS.min(limit / 2));
        Arc::new(Self {
            allowance: allowance(budget.limit()),
            budget,
            allowance_used: AtomicU64::new(0),
            max_open: max_open.and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX),
            next_id: AtomicU64::new(0),
            open: Mutex::default(),
        })
    }

    /// Adds a connection, if there is a file descriptor and memory for it.
    pub(super) fn try_open(self: &Arc<Self>) -> Option<Charge> {
        if self.open.lock().len() >= self.max_open {
            return None;
        }
        let usage = ConnectionUsage {
            has_requested: false,
            has_streamed: false,
            calls: 0,
            idle_since: Instant::now(),
        };
        let connection = Arc::new(Connection {
            id: self.next_id.fetch_add(1, Relaxed),
            all: self.clone(),
            held: AtomicU64::new(0),
            allowance_held: AtomicU64::new(0),
            usage: Mutex::new(usage),
            is_closed: AtomicBool::new(false),
            socket_task: AtomicWaker::new(),
        });
        let mut charge = connection.empty_charge();
        if !charge.add_if_it_fits(CONNECTION_BYTES, self.allowance / 8 * 7) {
            return None;
        }
        self.open.lock().insert(connection.id, Arc::downgrade(&connection));
        Some(charge)
    }

    /// Makes room for a new connection. It closes the oldest one that never made a request, or else
    /// the one that has been idle for longest, or else those that hold more than their guarantee.
    /// Returns true if an idle one was closed, so that the next try is likely to succeed.
    pub(super) fn make_room(&self) -> bool {
        let idle = self.list().into_iter().filter_map(|connection| {
            let ConnectionUsage { has_requested, has_streamed, calls, idle_since } =
                *connection.usage.lock();
            let is_busy = calls > 0 && (has_requested || has_streamed);
            (!is_busy).then_some(((has_requested, idle_since), connection))
        });
        let Some(((_, idle_since), idlest)) = idle.min_by_key(|(order, _)| *order) else {
            self.close_largest(self.allowance / 8 * 7 - CONNECTION_BYTES, GUARANTEED_BYTES);
            return false;
        };
        if idle_since.elapsed() < MIN_IDLE_TIME {
            return false;
        }
        debug!("closing an idle connection, to make room for a new one");
        idlest.close();
        true
    }

    /// Closes the connections that hold the most, until the others use at most `target` bytes of
    /// the allowance. It spares those that hold at most `spared` bytes.
    fn close_largest(&self, target: u64, spared: u64) {
        let mut open = self.list();
        open.sort_by_cached_key(|connection| Reverse(connection.held.load(Relaxed)));
        // `allowance_used` also counts closed connections, which are about to free their memory.
        let mut used: u64 = open.iter().map(|open| open.allowance_held.load(Relaxed)).sum();
        for connection in open {
            let bytes = connection.held.load(Relaxed);
            if used <= target || bytes <= spared {
                break;
            }
            warn!(bytes, "out of memory: closing the connection that holds the most");
            used = used.saturating_sub(connection.allowance_held.load(Relaxed));
            connection.close();
        }
    }

    fn list(&self) -> Vec<Arc<Connection>> {
        self.open.lock().values().filter_map(Weak::upgrade).collect()
    }
}

impl Connection {
    pub fn empty_charge(self: &Arc<Self>) -> Charge {
        let reservation = self.all.budget.empty_reservation();
        Charge { connection: self.clone(), in_allowance: 0, in_budget: 0, reservation }
    }

    /// The largest charge that is sure to fit an idle daemon, so that a retry is worth while.
    pub(super) fn max_charge(&self) -> u64 {
        self.all.allowance / 4 + self.all.budget.limit() / 2
    }

    pub(super) fn open_call(self: &Arc<Self>, is_request_stream: bool) -> OpenCall {
        let mut usage = self.usage.lock();
        usage.calls += 1;
        usage.has_streamed |= is_request_stream;
        OpenCall(self.clone())
    }

    pub(super) fn record_request(&self) {
        self.usage.lock().has_requested = true;
    }

    pub(super) fn has_requested(&self) -> bool {
        self.usage.lock().has_requested
    }

    /// Makes the socket's next read or write fail, which ends all the connection's calls.
    pub(super) fn close(&self) {
        self.all.open.lock().remove(&self.id);
        self.is_closed.store(true, Relaxed);
        self.socket_task.wake();
    }

    /// Whether the connection was closed. If not, `socket_task` is woken when it is.
    pub(super) fn poll_closed(&self, socket_task: &Waker) -> bool {
        self.socket_task.register(socket_task);
        self.is_closed.load(Relaxed)
    }
}

impl Charge {
    pub fn connection(&self) -> &Arc<Connection> {
        &self.connection
    }

    pub fn bytes(&self) -> u64 {
        self.in_allowance + self.in_budget
    }

    /// Holds at least `bytes` from now on, or returns false and changes nothing.
    #[must_use]
    pub fn try_grow_to(&mut self, bytes: u64) -> bool {
        let (step, allowance) = (bytes.saturating_sub(self.bytes()), self.connection.all.allowance);
        if step == 0 {
            return true;
        }
        if bytes > SMALL_CHARGE && self.bytes() <= SMALL_CHARGE {
            // A charge that becomes large gives up its part of the room for small ones.
            let mut large = self.connection.empty_charge();
            if large.add_if_it_fits(bytes, allowance / 2) {
                *self = large;
                return true;
            }
        } else {
            let ceiling = if bytes <= SMALL_CHARGE { allowance / 4 * 3 } else { allowance / 2 };
            if self.add_if_it_fits(step, ceiling) {
                return true;
            }
        }
        if step > GUARANTEED_STEP || self.connection.held.load(Relaxed) > GUARANTEED_BYTES {
            return false;
        }
        self.grow_to(bytes);
        true
    }

    /// Holds at least `bytes` from now on, or says whether the client should try again.
    pub fn reserve(&mut self, bytes: u64) -> Result<(), Status> {
        if self.try_grow_to(bytes) {
            Ok(())
        } else if bytes > self.connection.max_charge() {
            Err(Error::RequestTooLarge.into())
        } else {
            Err(Error::Overloaded.into())
        }
    }

    /// Holds at least `bytes` from now on, even if connections must be closed for it.
    pub fn grow_to(&mut self, bytes: u64) {
        let (step, allowance) = (bytes.saturating_sub(self.bytes()), self.connection.all.allowance);
        if step > 0 && !self.add_if_it_fits(step, allowance / 4 * 3) {
            self.add_if_it_fits(step, u64::MAX);
            if self.connection.all.allowance_used.load(Relaxed) > allowance {
                self.connection.all.close_largest(allowance, 0);
            }
        }
    }

    /// Holds at most `bytes` from now on.
    pub fn shrink_to(&mut self, bytes: u64) {
        let excess = self.bytes().saturating_sub(bytes);
        if excess == 0 {
            return;
        }
        let from_budget = excess.min(self.in_budget);
        let from_allowance = excess - from_budget;
        self.in_budget -= from_budget;
        self.in_allowance -= from_allowance;
        _ = self.reservation.resize(self.in_budget);
        self.connection.held.fetch_sub(excess, Relaxed);
        self.connection.allowance_held.fetch_sub(from_allowance, Relaxed);
        self.connection.all.allowance_used.fetch_sub(from_allowance, Relaxed);
    }

    /// Takes `bytes` from the allowance if that stays within `ceiling`, or else from the budget.
    fn add_if_it_fits(&mut self, bytes: u64, ceiling: u64) -> bool {
        let fits = |used: u64| Some(used + bytes).filter(|&total| total <= ceiling);
        if self.connection.all.allowance_used.fetch_update(Relaxed, Relaxed, fits).is_ok() {
            self.in_allowance += bytes;
            self.connection.allowance_held.fetch_add(bytes, Relaxed);
        } else if self.reservation.resize(self.in_budget + bytes) {
            self.in_budget += bytes;
        } else {
            return false;
        }
        self.connection.held.fetch_add(bytes, Relaxed);
        true
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        let mut usage = self.0.usage.lock();
        usage.calls -= 1;
        if usage.has_requested {
            usage.idle_since = Instant::now();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fills a connection with charges of `bytes` until one is refused.
    fn fill(connection: &Arc<Connection>, bytes: u64) -> Vec<Charge> {
        let next = || {
            let mut charge = connection.empty_charge();
            charge.try_grow_to(bytes).then_some(charge)
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn large_charges_leave_room_for_small_ones_and_for_other_clients() {
        let budget = MemoryBudget::new(16 << 20);
        let all = Connections::new(budget.clone());
        let greedy = all.try_open().unwrap();
        let large = fill(greedy.connection(), 1 << 20);
        let small = fill(greedy.connection(), 1 << 10);
        assert!(large.len() > 16 && small.len() > 1000);

        let other = all.try_open().unwrap();
        assert!(other.connection().empty_charge().try_grow_to(100 << 10));
        assert_eq!(all.list().len(), 2);
        drop((greedy, large, small, other));
        assert_eq!((budget.used(), all.allowance_used.load(Relaxed)), (0, 0));
    }

    #[test]
    fn an_overdraft_closes_only_the_connection_that_holds_the_most() {
        let all = Connections::new(MemoryBudget::new(0));
        let [mut large, mut small] = [(); 2].map(|()| all.try_open().unwrap());
        large.grow_to(all.allowance - small.bytes());
        assert_eq!(all.list().len(), 2);
        small.grow_to(1 << 20);
        small.grow_to(2 << 20);
        assert!(large.connection().poll_closed(Waker::noop()));
        assert!(!small.connection().poll_closed(Waker::noop()));
    }

    #[test]
    fn a_busy_connection_that_fills_the_allowance_gives_way_to_a_new_one() {
        let all = Connections::new(MemoryBudget::new(0));
        let mut greedy = all.try_open().unwrap();
        let _call = greedy.connection().open_call(true);
        greedy.grow_to(all.allowance);
        assert!(all.try_open().is_none());
        all.make_room();
        assert!(greedy.connection().poll_closed(Waker::noop()));
    }
}
