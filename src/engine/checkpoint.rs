//! What a solve keeps across a restart, or knows before it starts.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::puzzle::Path;

/// The state of a solve. Job stores keep its postcard encoding, so that never changes.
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
    /// The solve ends once its lower bound exceeds this. Such solves are never stored.
    #[serde(skip)]
    pub(super) cutoff: Option<u64>,
}

impl Checkpoint {
    /// The start of a solve that is given a proven bound and a solution.
    pub(super) fn seed(lower_bound: u64, best: Option<&Path>) -> Self {
        Self { lower_bound, best: best.map(|path| path.as_bytes().to_vec()), ..Self::default() }
    }

    /// Makes the solve ask only whether `moves` are enough.
    pub(super) fn with_cutoff(self, moves: u64) -> Self {
        Self { cutoff: Some(moves), ..self }
    }
}
