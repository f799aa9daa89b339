//! Subtrees that another machine searches.

use itertools::Itertools;

use super::frontier::fingerprint;
use super::{Frontier, Ida, Lease, Subtrees};
use crate::search::Bounds;
use crate::search::limits::MAX_SPLIT_LOTS;

impl Ida {
    /// Leases subtrees out. If there are none to spare, the walkers split some off shortly.
    pub fn lend(&self) -> Option<(Lease, Frontier)> {
        let mut state = self.state.lock();
        state.demand = state.demand.max(2);
        let (lease, subtrees) = state.ledger.lease()?;
        let fingerprint = fingerprint(&self.classic);
        Some((lease, Frontier { fingerprint, horizon: state.horizon, open: vec![subtrees] }))
    }

    pub fn holds(&self, lease: Lease) -> bool {
        self.state.lock().ledger.holds(lease)
    }

    /// The lots of subtrees that are left of the iteration, queued or in anyone's hands.
    pub fn lots(&self) -> usize {
        self.state.lock().ledger.open().count()
    }

    /// Voids a lease, and queues its subtrees again.
    pub fn recall(&self, lease: Lease) {
        let mut state = self.state.lock();
        let subtrees = state.ledger.end(lease).unwrap_or_default();
        state.ledger.enqueue(subtrees);
    }

    /// Ends a lease of which only `left` is unsearched, and says whether that counted. Any solution
    /// found under it must have been offered before.
    pub fn settle(&self, lease: Lease, left: Frontier, bounds: &Bounds) -> bool {
        let mut state = self.state.lock();
        let is_sound = left.fits(&self.classic) && left.horizon.bound == state.horizon.bound;
        if !is_sound || state.ledger.end(lease).is_none() {
            return false;
        }
        // It proved too large for one unit. But splitting without end would fill the memory.
        let mut rest = Subtrees(left.open.into_iter().flat_map(|subtrees| subtrees.0).collect());
        if state.ledger.queued() < MAX_SPLIT_LOTS {
            state.ledger.enqueue(rest.split_off_half());
        }
        state.ledger.enqueue(rest);
        state.advance_if_exhausted(&self.classic, bounds);
        true
    }

    /// Searches `frontier`, which must fit, and nothing else.
    pub fn confine_to(&self, frontier: Frontier) {
        let mut state = self.state.lock();
        state.owns_proof = false;
        state.aim_at(frontier.horizon, &self.classic);
        frontier.open.into_iter().for_each(|subtrees| state.ledger.enqueue(subtrees));
    }

    /// Whether nothing is left of what it was confined to.
    pub fn is_exhausted(&self) -> bool {
        self.state.lock().ledger.is_empty()
    }
}

impl Frontier {
    /// Covers at least the same subtrees within `bytes`, by naming the deepest by their ancestors.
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
