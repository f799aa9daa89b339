//! Depth-first search over pattern databases: the hot loop of IDA*.
//!
//! # How a node is pruned
//!
//! A *partition* p splits the tiles into patterns, and h_p is the sum of those patterns' distances
//! in their databases. Each h_p is admissible, as `pdb/database.rs` shows. So a node is pruned if
//! g + h_p > f_limit for any p, where f_limit is the threshold of the iteration. Instead of h_p,
//! the node stores
//!
//! ```text
//! slack_p = (f_limit - g - h_p) / 2
//! ```
//!
//! A move adds 1 to g, and changes h_p by 1 through the one pattern of p that has the moved tile.
//! If h_p falls, slack_p stays the same. If h_p rises, slack_p falls by 1. So a move is pruned
//! exactly if it raises h_p for a *tight* partition, which is one with a slack of 0.
//!
//! `Batch::surviving_moves` in [`batch`] puts each move through three tests, cheapest first:
//!
//! 1. The automaton of `pdb/move_pruning.rs` rejects a move that leaves the board, or that ends a
//!    sequence of moves for which it knows an equivalent one that is searched instead.
//! 2. One look-up in one tight partition rejects most of the others.
//! 3. The other active partitions are looked up, and any tight one may reject the move.
//!
//! Two refinements make the search prune less, and so cannot lose a solution. A subtree stops using
//! the partitions that have much slack, and those that it keeps are called *active*. And the
//! deepest nodes get 1 more slack: see `Threshold::overshoot_depth`.

mod batch;
mod node;
mod path_tree;
mod search;
mod slack;

pub(super) use node::PdbRoot;
