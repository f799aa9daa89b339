//! The open list of an A* search, with each node's g value and parent. It is cleared in constant
//! time, so one serves many searches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) struct IndexedOpenList {
    /// For each node: g, its parent, and the generation in which those were written. These are
    /// tuples because `vec!` gets zeroed tuples from the system without touching their pages.
    labels: Vec<(u64, u32, u32)>,
    generation: u32,
    /// The least entry, if it is not in the heap. With a good heuristic, the node that was pushed
    /// last is usually popped next, and then the heap is not needed.
    front: Option<PackedEntry>,
    heap: BinaryHeap<Reverse<PackedEntry>>,
}

/// `f << 64 | h << 32 | node`, so that the least f comes first, and the least h breaks ties.
type PackedEntry = u128;

impl IndexedOpenList {
    /// Allows for a quarter of the nodes to be open at once, which is ample on a grid.
    pub const BYTES_PER_NODE: usize = size_of::<(u64, u32, u32)>() + size_of::<PackedEntry>() / 4;

    pub fn new(nodes: usize) -> Self {
        Self { labels: vec![(0, 0, 0); nodes], generation: 0, front: None, heap: BinaryHeap::new() }
    }

    pub fn clear(&mut self) {
        self.front = None;
        self.heap.clear();
        if self.generation == u32::MAX {
            self.labels.fill((0, 0, 0));
            self.generation = 0;
        }
        self.generation += 1;
    }

    /// The cost of the cheapest known path to `node`, or `u64::MAX`.
    pub fn g(&self, node: usize) -> u64 {
        let (g, _, generation) = self.labels[node];
        if generation == self.generation { g } else { u64::MAX }
    }

    pub fn parent(&self, node: usize) -> usize {
        self.labels[node].1 as usize
    }

    /// Opens `node` if `g` is less than it had. Even an expanded node is opened again, so `h` has
    /// to be admissible but need not be consistent.
    #[inline]
    pub fn relax(&mut self, node: usize, g: u64, parent: usize, h: impl FnOnce() -> u32) {
        if g >= self.g(node) {
            return;
        }
        self.labels[node] = (g, parent as u32, self.generation);
        let h = h();
        let entry = u128::from(g + u64::from(h)) << 64 | u128::from(h) << 32 | node as u128;
        if self.least().is_some_and(|least| least < entry) {
            self.heap.push(Reverse(entry));
        } else if let Some(displaced) = self.front.replace(entry) {
            self.heap.push(Reverse(displaced));
        }
    }

    /// Removes the node with the least f, if that is at most `f_limit`, and gives it with its g.
    #[inline]
    pub fn pop(&mut self, f_limit: u64) -> Option<(usize, u64)> {
        while (self.least()? >> 64) as u64 <= f_limit {
            let entry = self.front.take().or_else(|| Some(self.heap.pop()?.0))?;
            let (f, h, node) = ((entry >> 64) as u64, (entry >> 32) as u32, entry as u32);
            let g = f - u64::from(h);
            // Otherwise a cheaper path was found after this entry was pushed.
            if g == self.labels[node as usize].0 {
                return Some((node as usize, g));
            }
        }
        None
    }

    fn least(&self) -> Option<PackedEntry> {
        self.front.or_else(|| Some(self.heap.peek()?.0))
    }
}
