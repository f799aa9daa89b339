//! The unfinished part of an iteration, in the form that checkpoints and work units store.

use serde::{Deserialize, Serialize};

use super::dfs::Threshold;
use super::subtrees::Subtrees;
use crate::puzzle::Classic;

/// Must change with anything that decides which shortest solution is the canonical one, which
/// survives move pruning: the numbering of directions, or the order among move sequences.
const PRUNING_VERSION: u32 = 1;

/// What is left of an iteration, or of a part of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Frontier {
    pub(super) fingerprint: u128,
    pub(super) threshold: Threshold,
    pub(super) open: Vec<Subtrees>,
}

impl Frontier {
    /// Whether it comes from this puzzle's tree, under the move pruning that this version does.
    pub fn is_valid_for(&self, classic: &Classic) -> bool {
        self.fingerprint == fingerprint(classic)
            && self.threshold.f_limit < u64::from(u32::MAX)
            && (self.threshold.f_limit + classic.manhattan()).is_multiple_of(2)
            && self.open.iter().all(|subtrees| subtrees.stay_on_board(classic))
    }
}

pub(super) fn fingerprint(classic: &Classic) -> u128 {
    let identity = (PRUNING_VERSION, classic.shape.sides(), &classic.homes, classic.blank);
    xxhash_rust::xxh3::xxh3_128(&postcard::to_stdvec(&identity).expect("plain numbers"))
}
