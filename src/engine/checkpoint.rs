//! What a solve keeps across a restart.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The state of a solve. Job stores keep its postcard encoding, so its fields never change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(super) lower_bound: u64,
    /// The best path, packed.
    pub(super) best: Option<Vec<u8>>,
    pub(super) nodes: u64,
    pub(super) time: Duration,
    /// The unfinished subtrees, encoded separately. A version that cannot read them, or that prunes
    /// differently, keeps the other fields and repeats that iteration.
    pub(super) frontier: Vec<u8>,
}
