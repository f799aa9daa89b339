//! What a task keeps across a restart.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The state of a task. Job stores keep its postcard encoding, so its fields never change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(super) lower_bound: u64,
    /// The best path, packed.
    pub(super) best: Option<Vec<u8>>,
    pub(super) nodes: u64,
    pub(super) time: Duration,
    /// The unfinished subtrees, encoded apart: a version that cannot read them, or that prunes
    /// differently, keeps all the rest and does that iteration again.
    pub(super) frontier: Vec<u8>,
}
