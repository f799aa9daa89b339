//! The arrays of an A* search, reused from one search to the next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) struct Frontier {
    /// For each node: its cost, its predecessor, and the round in which those were written.
    /// Zeroed tuples, because the system hands those out without touching them.
    labels: Vec<(u64, u32, u32)>,
    round: u32,
    /// The latest entry that beat all others. A well-guided search rarely needs the heap.
    front: Option<Entry>,
    queue: BinaryHeap<Reverse<Entry>>,
}

/// From the top bits down: the estimated total, the estimate of the rest, and the node.
type Entry = u128;

impl Frontier {
    /// With room for a fourth of the nodes to wait at once, far more than a plane's frontier.
    pub const BYTES_PER_NODE: usize = size_of::<(u64, u32, u32)>() + size_of::<Entry>() / 4;

    pub fn new(nodes: usize) -> Self {
        Self { labels: vec![(0, 0, 0); nodes], round: 0, front: None, queue: BinaryHeap::new() }
    }

    pub fn restart(&mut self) {
        self.front = None;
        self.queue.clear();
        self.round = self.round.checked_add(1).unwrap_or_else(|| {
            self.labels.fill((0, 0, 0));
            1
        });
    }

    /// The lowest cost offered for `node`, or `u64::MAX`.
    pub fn cost(&self, node: usize) -> u64 {
        let (cost, _, round) = self.labels[node];
        if round == self.round { cost } else { u64::MAX }
    }

    pub fn predecessor(&self, node: usize) -> usize {
        self.labels[node].1 as usize
    }

    /// Queues `node`, unless it was offered as cheaply before.
    #[inline]
    pub fn offer(&mut self, node: usize, cost: u64, from: usize, rest: impl FnOnce() -> u32) {
        if cost >= self.cost(node) {
            return;
        }
        self.labels[node] = (cost, from as u32, self.round);
        let rest = rest();
        let entry =
            Entry::from(cost + u64::from(rest)) << 64 | Entry::from(rest) << 32 | node as Entry;
        if self.least().is_some_and(|least| least < entry) {
            self.queue.push(Reverse(entry));
        } else if let Some(beaten) = self.front.replace(entry) {
            self.queue.push(Reverse(beaten));
        }
    }

    /// No path through a waiting node costs less.
    pub fn least_total(&self) -> u64 {
        self.least().map_or(u64::MAX, |entry| (entry >> 64) as u64)
    }

    /// The most promising node and its cost, if its estimated total is at most `limit`.
    #[inline]
    pub fn pop_within(&mut self, limit: u64) -> Option<(usize, u64)> {
        while self.least_total() <= limit {
            let entry = self.front.take().or_else(|| Some(self.queue.pop()?.0))?;
            let (total, rest, node) = ((entry >> 64) as u64, (entry >> 32) as u32, entry as u32);
            let cost = total - u64::from(rest);
            if cost == self.labels[node as usize].0 {
                return Some((node as usize, cost));
            }
        }
        None
    }

    fn least(&self) -> Option<Entry> {
        self.front.or_else(|| Some(self.queue.peek()?.0))
    }
}
