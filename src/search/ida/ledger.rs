//! Who holds which subtrees of the current iteration.
//!
//! The first shortest solution, if it is within the bound, always lies under a subtree that is
//! queued or leased. So the bound is proven exactly when there is none of either.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::subtrees::Subtrees;

/// Names some subtrees while they are being searched. A search never uses a name twice.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub(crate) struct Lease(u64);

#[derive(Default)]
pub(super) struct Ledger {
    queue: VecDeque<Subtrees>,
    /// For each lease, subtrees that cover what its holder has left.
    leased: BTreeMap<Lease, Subtrees>,
    last_lease: Lease,
}

impl Ledger {
    /// Forgets all subtrees, which voids all leases.
    pub fn clear(&mut self) {
        self.queue.clear();
        self.leased.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.leased.is_empty()
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn enqueue(&mut self, subtrees: Subtrees) {
        if !subtrees.is_empty() {
            self.queue.push_back(subtrees);
        }
    }

    pub fn lease(&mut self) -> Option<(Lease, Subtrees)> {
        let subtrees = self.queue.pop_front()?;
        self.last_lease.0 += 1;
        self.leased.insert(self.last_lease, subtrees.clone());
        Some((self.last_lease, subtrees))
    }

    pub fn holds(&self, lease: Lease) -> bool {
        self.leased.contains_key(&lease)
    }

    /// Records that the holder has only `open` left.
    pub fn narrow(&mut self, lease: Lease, open: Subtrees) {
        self.leased.entry(lease).and_modify(|subtrees| *subtrees = open);
    }

    /// Ends a lease, and gives what it was last known to cover. None if it was void already.
    pub fn end(&mut self, lease: Lease) -> Option<Subtrees> {
        self.leased.remove(&lease)
    }

    pub fn open(&self) -> impl Iterator<Item = &Subtrees> {
        self.leased.values().chain(&self.queue)
    }
}
