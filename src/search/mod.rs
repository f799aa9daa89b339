//! Exact and anytime searches, and the choice between them. Start reading at [`Portfolio::work`].
//!
//! Nothing here knows of tokio, files or gRPC. A search is a value that advances in time slices.

mod anytime;
mod astar;
mod blocks;
mod bounds;
mod counting;
mod ida;
pub(crate) mod limits;
mod portfolio;
mod slides;
mod time_split;

#[cfg(feature = "tuning")]
pub use anytime::training;
pub(crate) use blocks::{Census, ComponentCache};
pub(crate) use bounds::Bounds;
pub(crate) use counting::{Sink, count_solutions};
pub(crate) use portfolio::{Portfolio, Resources};
#[cfg(feature = "cluster")]
pub(crate) use {ida::Frontier, ida::Ida, ida::LeaseId, ida::RemoteLease, ida::UnitSearch};
