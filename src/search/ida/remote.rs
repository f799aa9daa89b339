//! Work items that another machine searches: the coordinator's side and the worker's.

use itertools::Itertools;

use super::frontier::{Frontier, fingerprint};
use super::iterations::Ida;
use super::subtrees::Subtrees;
use super::work_queue::LeaseId;
use crate::pdb::Partition;
use crate::puzzle::Classic;
use crate::search::bounds::Bounds;
use crate::search::limits::MAX_QUEUED_FOR_SPLIT;

/// A work item, with all that another machine needs to search it.
pub(crate) struct RemoteLease {
    pub id: LeaseId,
    /// The puzzle that is searched: the one that was asked, or its reverse.
    pub board: Classic,
    pub partitions: Vec<Partition>,
    pub frontier: Frontier,
}

impl Ida {
    /// Leases a work item to another machine. If none is queued, the local searches soon split some
    /// off.
    pub fn lease_remote(&self) -> Option<RemoteLease> {
        let mut state = self.state.lock();
        state.wanted_items = state.wanted_items.max(2);
        let (id, subtrees) = state.queue.lease()?;
        let (fingerprint, threshold) = (fingerprint(&state.board), state.threshold);
        Some(RemoteLease {
            id,
            board: Classic::clone(&state.board),
            partitions: state.pdbs.as_ref().map(|it| it.partition_homes()).unwrap_or_default(),
            frontier: Frontier { fingerprint, threshold, open: vec![subtrees] },
        })
    }

    pub fn holds(&self, lease: LeaseId) -> bool {
        self.state.lock().queue.holds(lease)
    }

    /// How many work items are left of the iteration, queued or leased.
    pub fn work_items(&self) -> usize {
        self.state.lock().queue.open().count()
    }

    /// Cancels a lease, and queues its subtrees again.
    pub fn revoke(&self, lease: LeaseId) {
        let mut state = self.state.lock();
        let subtrees = state.queue.end(lease).unwrap_or_default();
        state.queue.enqueue(subtrees);
    }

    /// Ends a lease of which only `left` is unsearched. False if the lease or `left` is invalid.
    /// Any solution found under the lease must be in `bounds` already.
    pub fn complete_lease(&self, lease: LeaseId, left: Frontier, bounds: &Bounds) -> bool {
        let mut state = self.state.lock();
        let is_valid =
            left.is_valid_for(&state.board) && left.threshold.f_limit == state.threshold.f_limit;
        if !is_valid || state.queue.end(lease).is_none() {
            return false;
        }
        // The item was too large for one work unit, so split it, unless the queue is long already.
        let mut rest = Subtrees(left.open.into_iter().flat_map(|subtrees| subtrees.0).collect());
        if state.queue.queued() < MAX_QUEUED_FOR_SPLIT {
            state.queue.enqueue(rest.split_off_half());
        }
        state.queue.enqueue(rest);
        if state.needs_next_iteration(bounds) {
            state.start_next_iteration(bounds);
        }
        true
    }

    /// Adds a worker's nodes to the measured speed, from which the time to a proof is estimated.
    pub fn add_remote_nodes(&self, nodes: u64) {
        self.state.lock().forecast.add_remote_nodes(nodes);
    }

    /// Makes this a worker's search of `frontier` alone, which must be valid for the puzzle.
    pub(super) fn restrict_to(&self, frontier: Frontier) {
        let mut state = self.state.lock();
        state.owns_proof = false;
        state.reset_iteration(frontier.threshold, frontier.open);
    }

    /// Whether nothing is left of what it was restricted to.
    pub fn is_exhausted(&self) -> bool {
        self.state.lock().queue.is_empty()
    }
}

impl Frontier {
    /// Covers at least the same subtrees within `bytes`, by replacing the deepest with ancestors.
    pub fn coarsened(self, bytes: usize) -> Self {
        let mut prefixes = self.open.into_iter().flat_map(|subtrees| subtrees.0).collect_vec();
        while prefixes.iter().map(Vec::len).sum::<usize>() > bytes {
            let longest = prefixes.iter().map(Vec::len).max().unwrap_or(0);
            prefixes.iter_mut().for_each(|prefix| prefix.truncate(longest * 7 / 8));
            prefixes = prefixes.into_iter().unique().collect();
        }
        Self { open: vec![Subtrees(prefixes)], ..self }
    }
}
