//! The fitted weights, unpacked for look-up.

use std::sync::{Arc, OnceLock};

use itertools::iproduct;

use super::terms::{BLANK, Family, LOOKS, Look};

/// A difference in score of this much makes a board e times less likely to lead to the best path.
pub(super) const UNIT: f32 = 512.0;

/// A value for each term of a family.
pub(super) struct Weights(Vec<i16>);

impl Weights {
    /// The weights that `fit` wrote.
    pub fn fitted(family: Family) -> Arc<Self> {
        static UNPACKED: [OnceLock<Arc<Weights>>; 3] = [const { OnceLock::new() }; 3];
        let packed: &[u8] = match family {
            Family::Plane => include_bytes!("plane.weights"),
            Family::Solid => include_bytes!("solid.weights"),
            Family::Higher => &[],
        };
        let weight = |number: u16| {
            packed.as_chunks().0.get(usize::from(number)).copied().map_or(0, i16::from_le_bytes)
        };
        let unpack =
            || Self::new(family, family.weight_numbers().into_iter().map(weight).collect());
        UNPACKED[family as usize].get_or_init(|| Arc::new(unpack())).clone()
    }

    /// Restates each pair as what it adds over having the blank in the first tile's place. A move
    /// then needs no look-ups for the blank.
    pub fn new(family: Family, mut values: Vec<i16>) -> Self {
        for (look, partner) in iproduct!(0..LOOKS as Look, 0..family.neighbours()) {
            let rows = [look, BLANK].map(|look| family.pair(look, partner, 0));
            if let Ok([own, blank]) = values.get_disjoint_mut(rows.map(|row| row..row + LOOKS)) {
                own.iter_mut().zip(blank).for_each(|(own, blank)| *own -= *blank);
            }
        }
        Self(values)
    }

    pub fn get(&self, term: usize) -> i32 {
        self.0[term].into()
    }

    /// The `N` rows of pair terms from `term` on, each indexed by the partner's look.
    pub fn rows<const N: usize>(&self, term: usize) -> &[[i16; LOOKS]; N] {
        self.0[term..].as_chunks().0.first_chunk().expect("the rows are within the table")
    }
}
