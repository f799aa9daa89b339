//! IDA* for one blank and distinct tiles, on any number of threads and machines.
//!
//! An iteration searches depth first, and prunes every node with g + h above a threshold. If it
//! finds no solution, the threshold rises by 2, because all solutions have the same parity.
//!
//! The calls from the portfolio to the hot loop are:
//!
//! 1. [`IdaWithPdbs::work`] builds pattern databases when they are due, or else calls
//! 2. [`iterations::Ida::work`], which takes a work item and starts the next iteration. It calls
//! 3. [`dfs::Dfs::expand`], which has two implementations: `BatchedDfs` in [`pdb_dfs`] is the hot
//!    loop, and [`linear_conflict_dfs`] runs where there are no pattern databases.
//!
//! A subtree is named by its path alone, and every admissible heuristic and every pruning automaton
//! keeps the canonical solution. So the searches of one iteration may differ in both.

mod dfs;
mod estimator;
mod forecast;
mod frontier;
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
mod with_pdbs;
mod work_queue;

pub(crate) use estimator::{ProofEstimate, ProofEstimator, SolveContext};
pub(crate) use iterations::Ida;
pub(crate) use stack_memory::{StackBudget, stack_bytes};
pub(crate) use with_pdbs::IdaWithPdbs;
#[cfg(feature = "cluster")]
pub(crate) use {frontier::Frontier, work_queue::LeaseId};
