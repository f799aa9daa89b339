//! What the two depth-first searches have in common: the one over pattern databases, and the one
//! over linear conflicts.

use serde::{Deserialize, Serialize};

use super::subtrees::{Prefix, Subtrees};
use crate::pdb::Weighted;

/// The limit on f = g + h in one iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Threshold {
    /// A node with a greater f is pruned. No solution is shorter than this, so the iteration either
    /// finds one of this length or proves that there is none.
    pub f_limit: u64,
    /// From this depth on, nodes with f = `f_limit` + 2 are searched too.
    ///
    /// A heuristic errs most far from the goal. So along a solution of length `f_limit` + 2, f
    /// often stays within `f_limit` until deep in the tree, where nodes are few. Finding the
    /// solution there saves the last iteration, which costs several times as much as all the
    /// others.
    pub overshoot_depth: u64,
}

impl Threshold {
    pub const NO_OVERSHOOT: u64 = u64::MAX;

    pub fn new(f_limit: u64) -> Self {
        Self { f_limit, overshoot_depth: Self::NO_OVERSHOOT }
    }

    /// The greatest f that a node at `depth` may have.
    pub fn limit_at(&self, depth: u64) -> u64 {
        if depth < self.overshoot_depth { self.f_limit } else { self.f_limit + 2 }
    }
}

/// Makes depth-first searches of one puzzle with one admissible heuristic.
pub(super) trait DfsFactory: Send + Sync {
    /// The heuristic's value at the start.
    fn root_h(&self) -> u64;

    /// The greatest `f_limit` that its searches can count up to. No iteration gets near it.
    fn max_threshold(&self) -> u64;

    fn new_dfs(&self, threshold: Threshold) -> Box<dyn Dfs>;

    /// The first layer of the tree that such a search expands: the root, which has the id 0.
    fn root_layer(&self, threshold: Threshold) -> Box<dyn Layer>;
}

/// Some nodes of one depth, for sampling a tree breadth first.
pub(super) trait Layer: Send {
    /// How many nodes may be expanded at once within [`LAYER_BYTES`].
    fn max_width(&self) -> usize;

    /// Replaces all nodes by the children of `parents` that are not pruned. A child has the weight
    /// of its parent.
    fn advance(&mut self, parents: &[Weighted<LayerNode>]) -> Vec<Weighted<LayerNode>>;

    fn prefix(&self, node: LayerNode) -> Prefix;
}

/// The memory that a [`Layer`] may use.
pub(super) const LAYER_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct LayerNode {
    pub id: usize,
    /// (f_limit - g - h) / 2.
    pub slack: u64,
}

/// A depth-first search that can be paused and split.
pub(super) trait Dfs: Send {
    /// Expands about `effort` nodes, and takes further subtrees from `todo` as its stack runs low.
    /// True if the stack and `todo` are then both empty.
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, result: &mut Expansion) -> bool;

    /// Subtrees that cover all that is left on the stack, and perhaps some that is done.
    fn open(&self) -> Subtrees;

    /// Removes a large part of the work for another thread, if there is some to spare.
    fn split_off(&mut self) -> Subtrees;

    /// Stops searching nodes with f > `f_limit`. See [`Threshold::overshoot_depth`].
    fn stop_overshooting(&mut self);
}

/// What one call of [`Dfs::expand`] found.
#[derive(Default)]
pub(super) struct Expansion {
    pub nodes: u64,
    /// The nodes with f <= `f_limit` at each depth, if the search counts them.
    pub nodes_by_depth: Vec<u64>,
    pub solution: Option<Prefix>,
}

impl Expansion {
    pub fn record_solution(&mut self, solution: Prefix) {
        if self.solution.as_ref().is_none_or(|known| solution.len() < known.len()) {
            self.solution = Some(solution);
        }
    }
}

/// One work item in progress: the subtrees not yet begun, and the search of the others.
pub(super) struct SubtreeSearch {
    pub todo: Subtrees,
    pub dfs: Box<dyn Dfs>,
}

impl SubtreeSearch {
    pub fn open(&self) -> Subtrees {
        Subtrees([self.todo.0.clone(), self.dfs.open().0].concat())
    }

    pub fn split_off(&mut self) -> Subtrees {
        match self.todo.0.len() {
            0 => self.dfs.split_off(),
            1 => std::mem::take(&mut self.todo),
            _ => self.todo.split_off_half(),
        }
    }
}
