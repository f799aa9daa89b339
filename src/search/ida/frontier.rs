//! The unfinished part of a proof, in a form that can leave the process.

use serde::{Deserialize, Serialize};

use super::Ida;
use super::subtrees::Subtrees;
use super::walker::Horizon;
use crate::puzzle::Classic;
use crate::search::Bounds;

/// Changes with anything that decides which shortest solution is the first, and so survives
/// pruning: the numbering of directions, or the order among walks.
const PRUNING_VERSION: u32 = 1;

/// What is left of an iteration, or of a part of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Frontier {
    pub(super) fingerprint: u128,
    pub(super) horizon: Horizon,
    pub(super) open: Vec<Subtrees>,
}

impl Frontier {
    /// Whether it was cut from this puzzle's tree, under the pruning that this program does.
    pub fn fits(&self, classic: &Classic) -> bool {
        self.fingerprint == fingerprint(classic)
            && self.horizon.bound < u64::from(u32::MAX)
            && (self.horizon.bound + classic.manhattan()).is_multiple_of(2)
            && self.open.iter().all(|subtrees| subtrees.fit(classic))
    }
}

pub(super) fn fingerprint(classic: &Classic) -> u128 {
    let identity = (PRUNING_VERSION, classic.shape.sides(), &classic.homes, classic.blank);
    xxhash_rust::xxh3::xxh3_128(&postcard::to_stdvec(&identity).expect("plain numbers"))
}

impl Ida {
    /// All that is left of the current iteration.
    pub fn frontier(&self) -> Frontier {
        let state = &mut *self.state.lock();
        for leased in &state.parked {
            state.ledger.narrow(leased.lease, leased.walker.open());
        }
        let open = state.ledger.open().cloned().collect();
        Frontier { fingerprint: fingerprint(&self.classic), horizon: state.horizon, open }
    }

    /// Skips what an earlier run of the current iteration has finished. A frontier that does
    /// not fit is ignored, and the iteration is done again.
    pub fn skip_to(&self, frontier: Frontier, bounds: &Bounds) {
        let mut state = self.state.lock();
        if frontier.fits(&self.classic) && frontier.horizon.bound == state.horizon.bound {
            state.aim_at(frontier.horizon, &self.classic);
            frontier.open.into_iter().for_each(|subtrees| state.ledger.enqueue(subtrees));
            state.advance_if_exhausted(&self.classic, bounds);
        }
    }
}
