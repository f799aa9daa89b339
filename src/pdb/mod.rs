//! Pattern databases (PDBs) and move pruning: the tables that IDA* looks things up in.
//!
//! Tables depend on the shape and on the blank's home, never on one puzzle. A *home* is the cell
//! that a tile has in the goal, and tiles are named by their homes. Read these in order:
//!
//! - [`database`]: one PDB, and why a sum of PDBs is admissible.
//! - [`ranking`] and [`lookup`]: where an entry lies, and how many are read at once.
//! - [`collection`]: the heuristic, which is the maximum over several such sums.
//! - [`collection_spec`]: which collections there are for a shape, from cheap to strong.
//! - [`pool`] and [`candidates`]: further tables, and the partitions that they offer a hard board.
//! - [`upgrade_policy`]: when more tables are worth their cost.
//! - [`loader`]: how they are loaded from the [`cache`] or built.
//! - [`slide_table`], [`slide_build`] and [`slide_heuristic`]: the tables of the multi-tile metric.

mod build;
mod build_plan;
mod cache;
mod candidates;
mod collection;
mod collection_spec;
mod covers;
mod database;
mod descent;
mod limits;
mod load_speed;
mod loader;
mod lookup;
mod move_pruning;
mod partition;
mod permutations;
mod pool;
mod ranking;
mod resampling;
mod slide_build;
mod slide_heuristic;
mod slide_table;
#[cfg(test)]
pub(crate) mod tests;
mod tracker;
mod transpose;
#[cfg(feature = "tuning")]
pub mod tuning;
mod upgrade_policy;

pub(crate) use cache::{Cache, CachedTable};
pub(crate) use candidates::Candidates;
pub(crate) use collection::{PartitionMask, PatternBits, PdbCollection, TableSet};
pub(crate) use descent::{Distance, tile_cells};
pub(crate) use limits::MAX_PARTITIONS;
pub(crate) use lookup::Lookups;
pub(crate) use move_pruning::{AutomatonState, PRUNED};
#[cfg(feature = "cluster")]
pub(crate) use partition::{Partition, is_partition_of};
pub(crate) use ranking::binomial;
pub(crate) use resampling::{Weighted, resample};
pub(crate) use slide_heuristic::{SlideHeuristic, SlidePdbs, VIEWS};
pub(crate) use slide_table::{Colours, UNREACHED, with_tile_moved};
pub(crate) use upgrade_policy::{LoadedTables, PdbRegistry, Purpose, ShapePdbs, Upgrades};
