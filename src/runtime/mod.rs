//! How work runs: in time slices, as coroutines, within a memory budget.

mod contention;
pub(crate) mod coroutine;
mod huge_pages;
mod memory_budget;
mod shared_coroutine;
pub(crate) mod simd;
mod threads;
mod time_slice;

use std::time::Duration;

pub(crate) use coroutine::yield_now;
pub(crate) use huge_pages::HugePages;
pub(crate) use memory_budget::{MemoryBudget, Reclaim, Reservation};
pub(crate) use shared_coroutine::SharedCoroutine;
pub(crate) use threads::run_on_threads;
pub(crate) use time_slice::{SLICE, SliceStatus, StopFlag, TimeSlice};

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

    /// What is left after some work.
    pub(crate) fn less(self, time: Duration, nodes: u64) -> Self {
        Self {
            time: self.time.map(|left| left.saturating_sub(time)),
            nodes: self.nodes.map(|left| left.saturating_sub(nodes)),
        }
    }
}
