//! The memory budget, from which every large allocation is reserved before it is made.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::contention::Contention;
use super::time_slice::StopFlag;

/// A limit, and the number of bytes reserved within it. Clones refer to the same budget.
#[derive(Clone)]
pub(crate) struct MemoryBudget {
    state: Arc<BudgetState>,
    /// If present, reservations may use the headroom until the flag is raised.
    small_until: Option<Arc<StopFlag>>,
}

struct BudgetState {
    limit: u64,
    /// The last bytes below the limit, which only small work may reserve.
    headroom: AtomicU64,
    used: AtomicU64,
    caches: Mutex<Vec<Weak<dyn Reclaim>>>,
    contention: Contention,
    /// The budget that this one is a [share](MemoryBudget::share) of.
    whole: Option<MemoryBudget>,
}

/// A cache that gives memory back when the budget runs short.
pub(crate) trait Reclaim: Send + Sync {
    /// Drops the least valuable entry, and returns whether there was one.
    ///
    /// Any reservation may call this, so a cache never reserves while it holds its own lock.
    fn evict_one(&self) -> bool;
}

impl MemoryBudget {
    pub fn new(limit: u64) -> Self {
        Self::within(None, limit)
    }

    /// A budget of at most `limit`, whose reservations count against this one too.
    pub fn share(&self, limit: u64) -> Self {
        Self::within(Some(self.clone()), limit)
    }

    fn within(whole: Option<Self>, limit: u64) -> Self {
        let (headroom, used, caches, contention) = Default::default();
        let state = Arc::new(BudgetState { limit, headroom, used, caches, contention, whole });
        Self { state, small_until: None }
    }

    pub fn limit(&self) -> u64 {
        self.state.limit
    }

    pub fn used(&self) -> u64 {
        self.state.used.load(Relaxed)
    }

    pub fn contention(&self) -> &Contention {
        &self.state.contention
    }

    /// Lets reservations evict from `cache`. Caches added later are asked first.
    pub fn reclaim_from(&self, cache: Weak<dyn Reclaim>) {
        let mut caches = self.state.caches.lock();
        caches.retain(|cache| cache.strong_count() > 0);
        caches.push(cache);
    }

    /// Sets `bytes` aside until the reservation is dropped, evicting cached things if need be.
    pub fn reserve(&self, bytes: u64) -> Option<Reservation> {
        let mut reservation = self.empty_reservation();
        reservation.resize(bytes).then_some(reservation)
    }

    /// An empty reservation, to be resized.
    pub fn empty_reservation(&self) -> Reservation {
        Reservation { memory: self.clone(), bytes: 0 }
    }

    fn take(&self, bytes: u64) -> bool {
        let BudgetState { limit, headroom, used, caches, contention, whole } = &*self.state;
        let is_small = self.small_until.as_ref().is_some_and(|flag| !flag.is_raised());
        let ceiling = if is_small { *limit } else { limit - headroom.load(Relaxed) };
        let fits = |used: u64| used.checked_add(bytes).filter(|&total| total <= ceiling);
        while used.fetch_update(Relaxed, Relaxed, fits).is_err() {
            let caches: Vec<_> = caches.lock().iter().filter_map(Weak::upgrade).collect();
            if bytes > ceiling || !caches.iter().rev().any(|cache| cache.evict_one()) {
                contention.record_refusal();
                return false;
            }
        }
        let is_granted = whole.as_ref().is_none_or(|whole| whole.take(bytes));
        if !is_granted {
            used.fetch_sub(bytes, Relaxed);
        }
        is_granted
    }

    fn give_back(&self, bytes: u64) {
        self.state.used.fetch_sub(bytes, Relaxed);
        self.state.whole.iter().for_each(|whole| whole.give_back(bytes));
    }
}

/// What the job queue needs in order to run many searches at once.
#[cfg(feature = "server")]
impl MemoryBudget {
    /// Keeps the last `bytes` of the budget for [small work](Self::for_small_work).
    pub fn keep_headroom(&self, bytes: u64) {
        self.state.headroom.store(bytes.min(self.limit()), Relaxed);
    }

    /// The same budget, for work that may also use the headroom until `is_large` is raised.
    pub fn for_small_work(&self, is_large: Arc<StopFlag>) -> Self {
        Self { state: self.state.clone(), small_until: Some(is_large) }
    }

    /// Counts `bytes` even if that passes the limit. This is for memory that is in use already.
    pub fn overdraw(&self, bytes: u64) -> Reservation {
        self.state.used.fetch_add(bytes, Relaxed);
        Reservation { memory: self.clone(), bytes }
    }

    /// Whether the headroom is all free, after evicting cached things if need be.
    pub fn has_headroom(&self) -> bool {
        self.take(0)
    }
}

/// Bytes set aside in a [`MemoryBudget`], and given back on drop.
pub(crate) struct Reservation {
    memory: MemoryBudget,
    bytes: u64,
}

impl Reservation {
    /// Holds `bytes` from now on, or returns false and changes nothing if they do not fit.
    #[must_use]
    pub fn resize(&mut self, bytes: u64) -> bool {
        if bytes <= self.bytes {
            self.memory.give_back(self.bytes - bytes);
        } else if !self.memory.take(bytes - self.bytes) {
            return false;
        }
        self.bytes = bytes;
        true
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.memory.give_back(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Reclaim for Mutex<Vec<Reservation>> {
        fn evict_one(&self) -> bool {
            self.lock().pop().is_some()
        }
    }

    #[test]
    fn reservations_never_pass_the_limit_and_are_given_back() {
        let memory = MemoryBudget::new(100);
        let mut held = memory.reserve(60).unwrap();
        assert!(memory.reserve(41).is_none());
        assert!(!held.resize(u64::MAX));
        assert!(held.resize(10));
        assert_eq!(memory.used(), 10);
        drop(held);
        assert_eq!(memory.used(), 0);
    }

    #[test]
    fn a_share_is_held_to_its_own_limit_and_to_the_whole() {
        let whole = MemoryBudget::new(100);
        let share = whole.share(50);
        let mut held = share.reserve(30).unwrap();
        assert!(!held.resize(51));
        let _other = whole.reserve(60).unwrap();
        assert!(!held.resize(41) && held.resize(40));
        assert_eq!((share.used(), whole.used()), (40, 100));
        drop(held);
        assert_eq!((share.used(), whole.used()), (0, 60));
    }

    #[cfg(feature = "server")]
    #[test]
    fn only_work_that_is_still_small_may_use_the_headroom() {
        let (memory, is_large) = (MemoryBudget::new(100), Arc::<StopFlag>::default());
        memory.keep_headroom(10);
        let _large = memory.reserve(90).unwrap();
        assert!(memory.reserve(1).is_none() && memory.has_headroom());
        let mut small = memory.for_small_work(is_large.clone()).reserve(5).unwrap();
        assert!(small.resize(6) && !small.resize(11) && !memory.has_headroom());
        is_large.raise();
        assert!(!small.resize(7));
    }

    #[test]
    fn caches_give_way_no_further_than_needed() {
        let memory = MemoryBudget::new(100);
        let cache = Arc::new(Mutex::new(Vec::from([30; 3].map(|n| memory.reserve(n).unwrap()))));
        memory.reclaim_from(Arc::downgrade(&cache) as _);
        assert!(memory.reserve(101).is_none());
        assert_eq!(cache.lock().len(), 3);
        assert!(memory.reserve(50).is_some());
        assert_eq!(cache.lock().len(), 1);
    }
}
