//! The trained weights, unpacked for fast look-ups.
//!
//! A `.weights` file is one little-endian `i16` for each set of symmetric features.

use std::sync::{Arc, OnceLock};

use itertools::iproduct;

use super::features::{BLANK, Dimensions, TILE_CODES, TileCode};

/// A difference in score of this much makes a board e times less likely to lead to the best path.
pub(crate) const UNIT: f32 = 512.0;

/// A value for each feature.
pub(crate) struct Weights(Vec<i16>);

impl Weights {
    /// The weights that the `train-weights` tool wrote.
    pub fn trained(dimensions: Dimensions, is_large: bool) -> Arc<Self> {
        static UNPACKED: [OnceLock<Arc<Weights>>; 4] = [const { OnceLock::new() }; 4];
        let (file, packed): (usize, &[u8]) = match dimensions {
            Dimensions::Two if is_large => (0, include_bytes!("2d-large.weights")),
            Dimensions::Two => (1, include_bytes!("2d.weights")),
            Dimensions::Three => (2, include_bytes!("3d.weights")),
            Dimensions::Higher => (3, &[]),
        };
        let weight = |index: u16| {
            packed.as_chunks().0.get(usize::from(index)).copied().map_or(0, i16::from_le_bytes)
        };
        let unpack =
            || Self::new(dimensions, dimensions.weight_indices().into_iter().map(weight).collect());
        UNPACKED[file].get_or_init(|| Arc::new(unpack())).clone()
    }

    /// Replaces each pair's weight w(a, b) by w(a, b) - w(blank, b). A move then needs no look-ups
    /// for the blank.
    pub fn new(dimensions: Dimensions, mut values: Vec<i16>) -> Self {
        for (code, partner) in iproduct!(0..TILE_CODES as TileCode, 0..dimensions.neighbours()) {
            let rows = [code, BLANK].map(|code| dimensions.pair(code, partner, 0));
            if let Ok([own, blank]) = values.get_disjoint_mut(rows.map(|row| row..row + TILE_CODES))
            {
                own.iter_mut().zip(blank).for_each(|(own, blank)| *own -= *blank);
            }
        }
        Self(values)
    }

    pub fn get(&self, feature: usize) -> i32 {
        self.0[feature].into()
    }

    /// The `N` rows of pair features from `feature` on, each indexed by the partner's code.
    pub fn rows<const N: usize>(&self, feature: usize) -> &[[i16; TILE_CODES]; N] {
        self.0[feature..].as_chunks().0.first_chunk().expect("the rows are within the table")
    }
}
