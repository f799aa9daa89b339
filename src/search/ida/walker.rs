//! One thread's share of an iteration, whichever heuristic guides it.

use serde::{Deserialize, Serialize};

use super::subtrees::{Prefix, Subtrees};

/// What an iteration searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Horizon {
    /// No solution is shorter. The iteration finds one of this length, or proves that there is none.
    pub bound: u64,
    /// From this depth on, nodes may exceed the bound by 2.
    ///
    /// A heuristic errs most far from the goal, so a shortest solution often stays within the
    /// bound of the iteration before its own until it is deep in the tree, where nodes are few.
    /// Finding it there saves the last iteration, which costs several times all the others.
    pub overshoot_depth: u64,
}

impl Horizon {
    pub const NO_OVERSHOOT: u64 = u64::MAX;

    /// The longest solution worth looking for below a node at `depth`.
    pub fn limit_at(&self, depth: u64) -> u64 {
        if depth < self.overshoot_depth { self.bound } else { self.bound + 2 }
    }
}

/// A lower bound on the moves that are left, set up for one start.
pub(super) trait Heuristic: Send + Sync {
    fn at_start(&self) -> u64;

    /// The longest path that its stacks can follow.
    fn max_depth(&self) -> u64;

    fn stack(&self, horizon: Horizon) -> Box<dyn Stack>;
}

/// The nodes that a depth-first search has yet to expand.
pub(super) trait Stack: Send {
    /// Expands nodes until it has spent about `effort`, and refills itself from `todo`.
    /// Says whether both are then empty.
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, harvest: &mut Harvest) -> bool;

    /// Covers all that is left on the stack, and perhaps some that is done.
    fn open(&self) -> Subtrees;

    /// Gives away a good part of the work, if it has some to spare.
    fn donate(&mut self) -> Subtrees;

    fn stop_overshooting(&mut self);
}

/// What a stretch of searching yields.
#[derive(Default)]
pub(super) struct Harvest {
    pub nodes: u64,
    /// The nodes within the bound at each depth, if the stack counts them.
    pub profile: Vec<u64>,
    pub solution: Option<Prefix>,
}

impl Harvest {
    pub fn offer(&mut self, solution: Prefix) {
        if self.solution.as_ref().is_none_or(|known| solution.len() < known.len()) {
            self.solution = Some(solution);
        }
    }
}

/// Subtrees that are being searched.
pub(super) struct Walker {
    pub todo: Subtrees,
    pub stack: Box<dyn Stack>,
}

impl Walker {
    pub fn open(&self) -> Subtrees {
        Subtrees([self.todo.0.clone(), self.stack.open().0].concat())
    }

    pub fn donate(&mut self) -> Subtrees {
        match self.todo.0.len() {
            0 => self.stack.donate(),
            1 => std::mem::take(&mut self.todo),
            _ => self.todo.split_off_half(),
        }
    }
}
