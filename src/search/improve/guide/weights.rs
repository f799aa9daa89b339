//! The fitted weights, unpacked for look-up.

use std::sync::{Arc, OnceLock};

use itertools::iproduct;

use super::terms::{BLANK, Family, LOOKS, Look};

/// A difference in score of this much makes a board e times less likely to lead to the best path.
pub(super) const UNIT: f32 = 512.0;

/// A value for each term of a family.
pub(in crate::search::improve) struct Weights(Vec<i16>);

impl Weights {
    /// The weights that `fit` wrote, for a box with this many axes.
    pub fn fitted(axes: usize) -> Arc<Self> {
        static UNPACKED: [OnceLock<Arc<Weights>>; 3] = [const { OnceLock::new() }; 3];
        let family = Family::of(axes);
        let packed: &[u8] = match family {
            Family::Plane => include_bytes!("plane.weights"),
            Family::Solid => include_bytes!("solid.weights"),
            Family::Higher => include_bytes!("higher.weights"),
        };
        let weight = |number: u16| i16::from_le_bytes(packed.as_chunks().0[usize::from(number)]);
        let unpack =
            || Self::new(family, family.weight_numbers().into_iter().map(weight).collect());
        UNPACKED[family as usize].get_or_init(|| Arc::new(unpack())).clone()
    }

    /// Restates each pair as what it adds over having the blank in the first tile's place. A move
    /// then needs no look-ups for the blank.
    pub(super) fn new(family: Family, mut values: Vec<i16>) -> Self {
        for (look, partner) in iproduct!(0..LOOKS as Look, 0..family.neighbours()) {
            let rows = [look, BLANK].map(|look| family.pair(look, partner, 0));
            if let Ok([own, blank]) = values.get_disjoint_mut(rows.map(|row| row..row + LOOKS)) {
                own.iter_mut().zip(blank).for_each(|(own, blank)| *own -= *blank);
            }
        }
        Self(values)
    }

    pub(super) fn get(&self, term: usize) -> i32 {
        self.0[term].into()
    }

    /// The `N` rows of pair terms from `term` on, each indexed by the partner's look.
    pub(super) fn rows<const N: usize>(&self, term: usize) -> &[[i16; LOOKS]; N] {
        self.0[term..].as_chunks().0.first_chunk().expect("the rows are within the table")
    }
}
