//! Short detours, by a breadth-first search of a window around the piece, with one bit for each cell.

use std::array::from_fn;

use super::grid::{Grid, Position};
use crate::puzzle::geometry::grid::Direction;
use crate::runtime::coroutine::YieldCounter;

/// The number of words for a window of 7x7 cells, and for one of 15x15.
pub(super) const SMALL: usize = 1;
pub(super) const LARGE: usize = 4;

/// A lower bound on every detour that the small window does not give. Costs are even. A detour of
/// exactly [`max_cost`] that leaves the window goes out and back in on adjacent lines. Its two
/// cells on the window's edge are neighbours, so there is a shorter one inside.
pub(super) const MIN_FAR_COST: u32 = max_cost(SMALL) + 2;

const MARGIN: usize = radius(LARGE);

/// One bit for each cell, set if it is movable, with a margin of fixed cells all round.
pub(super) struct CellBits {
    bits: Vec<u8>,
    bits_per_row: usize,
}

impl CellBits {
    /// On a board of one row, the margin takes most of it.
    pub const BYTES_PER_CELL: usize = 2;

    pub async fn new(grid: &Grid, counter: &mut YieldCounter) -> Self {
        let bits_per_row = grid.columns() + MARGIN;
        let mut bits = vec![0; (grid.rows() + 2 * MARGIN + 1) * bits_per_row / 8 + 4];
        for (row, cells) in grid.cells().chunks(grid.columns()).enumerate() {
            for (bit, &movable) in ((row + MARGIN) * bits_per_row + MARGIN..).zip(cells) {
                bits[bit / 8] |= u8::from(movable) << (bit % 8);
                counter.step().await;
            }
        }
        Self { bits, bits_per_row }
    }

    /// The cost of the detour between two neighbours of `piece`, if the window proves it.
    pub fn detour_cost<const WORDS: usize>(
        &self,
        piece: Position,
        [from, to]: [Direction; 2],
    ) -> Option<u32> {
        let stride = const { stride(WORDS) };
        let centre = const { radius(WORDS) } * (stride + 1);
        let neighbours = [centre - stride, centre + stride, centre - 1, centre + 1];
        let [start, goal] = [from, to].map(|direction| neighbours[usize::from(direction)]);

        let mut open = self.window::<WORDS>(piece);
        open[centre / 64] &= !(1 << (centre % 64));
        let mut reached: [u64; WORDS] =
            from_fn(|word| u64::from(word == start / 64) << (start % 64));
        let are_opposite = from ^ 1 == to;
        (1..=const { max_cost(WORDS) } + 2 * u32::from(are_opposite)).find(|_| {
            reached = from_fn(|word| {
                let above = if word > 0 { reached[word - 1] >> (64 - stride) } else { 0 };
                let below = reached.get(word + 1).map_or(0, |next| next << (64 - stride));
                let bits = reached[word];
                (above | below | bits << stride | bits >> stride | bits << 1 | bits >> 1)
                    & open[word]
            });
            reached[goal / 64] >> (goal % 64) & 1 == 1
        })
    }

    /// The movable cells around `centre`, row after row.
    fn window<const WORDS: usize>(&self, centre: Position) -> [u64; WORDS] {
        let (stride, radius) = const { (stride(WORDS), radius(WORDS)) };
        let [top, left] = [centre.row, centre.column].map(|at| at as usize + MARGIN - radius);
        let mut words = [0; WORDS];
        for row in 0..=2 * radius {
            let bit = (top + row) * self.bits_per_row + left;
            let bytes = self.bits[bit / 8..].first_chunk().expect("the bits are padded");
            let cells = u32::from_le_bytes(*bytes) >> (bit % 8) & ((1 << (2 * radius + 1)) - 1);
            words[row * stride / 64] |= u64::from(cells) << (row * stride % 64);
        }
        words
    }
}

/// The bits for each row of a window. The last stays clear, and keeps the rows apart.
const fn stride(words: usize) -> usize {
    (64 * words).isqrt()
}

/// A window has this many cells in each direction from the piece.
const fn radius(words: usize) -> usize {
    stride(words) / 2 - 1
}

/// A detour that leaves the window has at least this many moves, or 2 more if its ends are opposite
/// each other. So one that the search finds within that length is a shortest one.
const fn max_cost(words: usize) -> u32 {
    2 * (radius(words) as u32 + 1)
}
