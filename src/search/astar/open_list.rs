//! The open list of A*, from which several threads take nodes in batches.

use std::collections::BTreeMap;

use super::state_registry::StateId;

/// A state, with the g that it had when it was queued.
#[derive(Clone, Copy)]
pub(super) struct OpenNode {
    pub id: StateId,
    pub g: u32,
    pub h: u32,
}

impl OpenNode {
    pub fn f(self) -> u64 {
        u64::from(self.g) + u64::from(self.h)
    }
}

/// Orders nodes by g + weight × h, then by h, and then takes the latest first.
pub(super) struct OpenList {
    weight_quarters: u64,
    /// The key is (4 × priority, h), so all nodes of a bucket have the same g as well.
    buckets: BTreeMap<(u64, u32), Vec<(StateId, u32)>>,
    /// The f of each batch that has been taken and not yet finished.
    in_progress: Vec<u64>,
}

impl OpenList {
    pub fn new(weight_quarters: u32) -> Self {
        let weight_quarters = weight_quarters.into();
        Self { weight_quarters, buckets: BTreeMap::new(), in_progress: Vec::new() }
    }

    pub fn push(&mut self, OpenNode { id, g, h }: OpenNode) {
        let priority = 4 * u64::from(g) + self.weight_quarters * u64::from(h);
        self.buckets.entry((priority, h)).or_default().push((id, g));
    }

    /// Moves up to `count` of the best nodes with f below `f_limit` into `batch`, and returns the f
    /// that they share. The caller passes that to [`Self::finish`] when it has queued their children.
    pub fn take(&mut self, count: usize, f_limit: u64, batch: &mut Vec<OpenNode>) -> Option<u64> {
        loop {
            let mut bucket = self.buckets.first_entry()?;
            let ((_, h), nodes) = (*bucket.key(), bucket.get_mut());
            let f = u64::from(nodes[0].1) + u64::from(h);
            if f < f_limit {
                let taken = nodes.drain(nodes.len().saturating_sub(count)..);
                batch.extend(taken.map(|(id, g)| OpenNode { id, g, h }));
                self.in_progress.push(f);
                if nodes.is_empty() {
                    bucket.remove();
                } else if nodes.len() < nodes.capacity() / 4 {
                    nodes.shrink_to(2 * nodes.len());
                }
                return Some(f);
            }
            bucket.remove();
        }
    }

    pub fn finish(&mut self, f: u64) {
        let batch = self.in_progress.iter().position(|&other| other == f);
        self.in_progress.swap_remove(batch.expect("the batch was taken"));
    }

    /// The least f of any batch in progress.
    pub fn least_f_in_progress(&self) -> Option<u64> {
        self.in_progress.iter().copied().min()
    }
}
