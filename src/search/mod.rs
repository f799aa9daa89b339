//! Exact and improving searches, and the choice among them.
//!
//! Nothing here knows of tokio, files or the wire. A search is a value that advances in slices.

mod best_first;
mod bounds;
mod ida;
mod improve;
mod portfolio;
mod prover;
mod shares;

pub(crate) use bounds::Bounds;
pub(crate) use portfolio::{Portfolio, Resources};
#[cfg(feature = "cluster")]
pub(crate) use {ida::Frontier, ida::Ida, ida::Lease, prover::Prover};

/// How a slice of work ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    /// There is more to do.
    Worked,
    /// Nothing for this thread just now: others hold all the work.
    Idle,
    /// Nothing is left to do, ever.
    Finished,
}
