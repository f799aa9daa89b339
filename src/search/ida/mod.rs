//! IDA* for one blank and distinct tiles, on any number of threads and machines.
//!
//! An iteration searches depth first, and prunes every node with g + h above a threshold. If it
//! finds no solution, the threshold rises by 2, because all solutions have the same parity.
//!
//! The calls from the portfolio to the hot loop are:
//!
//! 1. [`IdaWithPdbs::work`] builds pattern databases when they are due, lets the [`chooser`] pick
//!    partitions and a direction for a hard board, or else calls
//! 2. [`iterations::Ida::work`], which searches queued subtrees, and starts the next iteration when
//!    none are left. It calls
//! 3. [`dfs::Dfs::expand`], which has two implementations: [`pdb_dfs`] is the hot loop, and
//!    [`linear_conflict_dfs`] runs where there are no pattern databases.
//!
//! The *canonical* solution is the shortest one that comes first in the order of the directions. No
//! admissible heuristic and no pruning automaton removes it, and a subtree is named only by the
//! path to its root. So the subtrees of one iteration may be searched with different tables.

mod chooser;
mod dfs;
mod estimator;
mod forecast;
mod frontier;
mod greedy;
mod iterations;
mod linear_conflict;
mod linear_conflict_dfs;
mod pdb_dfs;
mod proof_time;
#[cfg(feature = "cluster")]
mod remote;
mod stack_memory;
mod subtrees;
#[cfg(test)]
mod tests;
mod tree_sample;
#[cfg(feature = "cluster")]
mod unit_search;
mod with_pdbs;
mod work_queue;

pub(crate) use estimator::{ProofEstimate, ProofEstimator, SolveContext};
pub(crate) use iterations::Ida;
pub(crate) use stack_memory::{StackBudget, stack_bytes};
pub(crate) use with_pdbs::IdaWithPdbs;
#[cfg(feature = "cluster")]
pub(crate) use {
    frontier::Frontier, remote::RemoteLease, unit_search::UnitSearch, work_queue::LeaseId,
};
