//! Tells a search whether others like it took the memory that it lacked.
//!
//! Searches that keep their states while they wait for memory may be waiting for each other. Those
//! that need much therefore drop everything, and start again one at a time.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::time_slice::StopFlag;

/// The searches that share one budget.
#[derive(Default)]
pub(crate) struct Contention {
    contenders: Mutex<Vec<Weak<Contender>>>,
    /// The reservations that were refused while several searches ran.
    conflicts: AtomicU64,
}

/// A search, which counts until it is stopped or this is dropped.
pub(crate) struct Contender {
    stop: Arc<StopFlag>,
    is_waiting: AtomicBool,
    earlier_conflicts: AtomicU64,
}

impl Contention {
    pub fn enter(&self, stop: &Arc<StopFlag>) -> Arc<Contender> {
        let contender = Arc::new(Contender {
            stop: stop.clone(),
            is_waiting: false.into(),
            earlier_conflicts: self.conflicts.load(Relaxed).into(),
        });
        let mut contenders = self.contenders.lock();
        contenders.retain(|it| it.strong_count() > 0);
        contenders.push(Arc::downgrade(&contender));
        contender
    }

    /// Whether the budget has run short since `contender` last started, while several searches ran.
    pub fn has_affected(&self, contender: &Contender) -> bool {
        self.conflicts.load(Relaxed) != contender.earlier_conflicts.load(Relaxed)
    }

    /// Lets `contender`, which has freed its memory, start again if no other search is running.
    /// Otherwise it counts as waiting.
    pub fn try_restart(&self, contender: &Contender) -> bool {
        let contenders = self.contenders.lock();
        contender.is_waiting.store(true, Relaxed);
        let is_alone = active(&contenders).all(|it| it.is_waiting.load(Relaxed));
        contender.is_waiting.store(!is_alone, Relaxed);
        contender.earlier_conflicts.store(self.conflicts.load(Relaxed), Relaxed);
        is_alone
    }

    pub fn has_waiters(&self) -> bool {
        active(&self.contenders.lock()).any(|it| it.is_waiting.load(Relaxed))
    }

    pub(super) fn record_refusal(&self) {
        let contenders = self.contenders.lock();
        let running = active(&contenders).filter(|it| !it.is_waiting.load(Relaxed)).count();
        self.conflicts.fetch_add((running > 1).into(), Relaxed);
    }
}

fn active(contenders: &[Weak<Contender>]) -> impl Iterator<Item = Arc<Contender>> {
    contenders.iter().filter_map(Weak::upgrade).filter(|it| !it.stop.is_raised())
}
