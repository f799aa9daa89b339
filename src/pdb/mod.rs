//! Pattern databases and pruning automata: laid out, built, chosen and cached.
//!
//! Tables depend on geometry alone, never on one puzzle.

mod automaton;
mod build;
mod cache;
mod guide;
mod layout;
mod library;
pub(crate) mod limits;
mod pages;
mod partition;
mod pattern;
mod plan;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(feature = "tuning")]
pub mod tuning;
mod workshop;

pub(crate) use crate::puzzle::geometry::bitboard::PerCell;
pub(crate) use automaton::{PRUNED, State};
pub(crate) use cache::{Cache, CachedTable};
pub(crate) use guide::{Guide, Lookups, Open};
pub(crate) use layout::Regions;
pub(crate) use library::{Account, PdbRegistry, Stocking};
pub(crate) use pattern::Placement;
pub(crate) use plan::MAX_PARTS;
