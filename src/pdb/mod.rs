//! Pattern databases (PDBs) and move pruning: the tables that IDA* looks things up in.
//!
//! Tables depend on the shape and on the blank's home, never on one puzzle. A *home* is the cell
//! that a tile has in the goal, and tiles are named by their homes. Read these in order:
//!
//! - [`database`]: one PDB, and why a sum of PDBs is admissible.
//! - [`collection`]: the heuristic, which is the maximum over several such sums.
//! - [`collection_spec`]: which collections there are for a shape, from cheap to strong.
//! - [`upgrade_policy`]: when a stronger collection is worth its cost.
//! - [`loader`]: how its tables are loaded from the [`cache`] or built.

mod build;
mod cache;
mod collection;
mod collection_spec;
mod database;
mod huge_pages;
mod limits;
mod loader;
mod move_pruning;
mod partition;
mod ranking;
mod resampling;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(feature = "tuning")]
pub mod tuning;
mod upgrade_policy;

pub(crate) use cache::{Cache, CachedTable};
pub(crate) use collection::{PdbCollection, SlotMask, SlotReader};
pub(crate) use collection_spec::MAX_SLOTS;
pub(crate) use database::AbstractState;
pub(crate) use move_pruning::{AutomatonState, PRUNED};
pub(crate) use ranking::{BlankRegions, binomial};
pub(crate) use resampling::{Weighted, resample};
pub(crate) use upgrade_policy::{LoadedTables, PdbRegistry, ShapePdbs, Upgrades};
