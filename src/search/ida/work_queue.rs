//! The unfinished work items of the current iteration. An item is a set of subtrees.
//!
//! Invariant: if the canonical solution is within the threshold and has not been found, it lies in
//! an item that is queued or leased. So an empty queue proves that there is no such solution.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::subtrees::Subtrees;

/// Identifies a work item while a thread or another machine searches it. No id is used twice.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub(crate) struct LeaseId(u64);

#[derive(Default)]
pub(super) struct WorkQueue {
    queued: VecDeque<Subtrees>,
    /// For each lease, subtrees that cover what its holder has left.
    leased: BTreeMap<LeaseId, Subtrees>,
    last_lease: LeaseId,
}

impl WorkQueue {
    /// Drops all items. Leases that are still held become invalid.
    pub fn clear(&mut self) {
        self.queued.clear();
        self.leased.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.queued.is_empty() && self.leased.is_empty()
    }

    pub fn queued(&self) -> usize {
        self.queued.len()
    }

    pub fn enqueue(&mut self, subtrees: Subtrees) {
        if !subtrees.is_empty() {
            self.queued.push_back(subtrees);
        }
    }

    pub fn lease(&mut self) -> Option<(LeaseId, Subtrees)> {
        let subtrees = self.queued.pop_front()?;
        self.last_lease.0 += 1;
        self.leased.insert(self.last_lease, subtrees.clone());
        Some((self.last_lease, subtrees))
    }

    pub fn holds(&self, lease: LeaseId) -> bool {
        self.leased.contains_key(&lease)
    }

    /// Records that the holder has only `open` left.
    pub fn narrow(&mut self, lease: LeaseId, open: Subtrees) {
        self.leased.entry(lease).and_modify(|subtrees| *subtrees = open);
    }

    /// Ends a lease, and returns what it was last known to cover. None if it was invalid.
    pub fn end(&mut self, lease: LeaseId) -> Option<Subtrees> {
        self.leased.remove(&lease)
    }

    pub fn open(&self) -> impl Iterator<Item = &Subtrees> {
        self.leased.values().chain(&self.queued)
    }
}
