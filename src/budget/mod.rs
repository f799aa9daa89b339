//! What work may spend: limits, memory and time.
//!
//! Every limit and default of the product has its one home in [`limits`].

pub(crate) mod coroutine;
pub(crate) mod limits;
mod memory;
mod slice;
mod sliced;

use std::time::Duration;

pub(crate) use coroutine::pause;
pub(crate) use memory::{Memory, Reclaim, Reservation};
pub(crate) use slice::{Slice, StopFlag};
pub(crate) use sliced::Sliced;

/// When to stop looking for a proof and settle for the best solution so far.
///
/// The default is no limit at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Time during which the puzzle is being worked on, table builds included.
    pub time: Option<Duration>,
    /// Search nodes, summed over all threads.
    pub nodes: Option<u64>,
}

impl Limits {
    /// Stops after `time`.
    pub fn with_time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Stops after about `nodes` search nodes.
    pub fn with_nodes(self, nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..self }
    }
}
