//! Numbers for the orders in which a pattern's tiles can stand.
//!
//! A pattern's tiles are counted from 0 in the order of their homes. A *permutation* lists them in
//! the order of their cells, and a tile's *position* is its index in that list. The rank is
//!
//! ```text
//! sum over the tiles i of  i! * (the number of tiles j < i on a higher cell than tile i)
//! ```
//!
//! The goal has rank 0. Further tiles on higher cells change nothing, so patterns of different
//! sizes can be ranked by the same vector instructions.

use super::limits::MAX_PATTERN_TILES;
use crate::runtime::yield_now;

/// The tile in each position.
pub(super) type Permutation = [u8; MAX_PATTERN_TILES];

/// The rank of the permutation in which tile i stands on `cells[i]`.
#[inline(always)]
pub(super) fn rank(cells: &[i32]) -> u32 {
    let mut rank = 0;
    for (tile, cell) in cells.iter().enumerate().skip(1).rev() {
        rank *= tile as u32 + 1;
        for earlier in &cells[..tile] {
            rank += u32::from(earlier > cell);
        }
    }
    rank
}

/// All permutations of `tiles` tiles, by rank.
pub(super) fn list(tiles: usize) -> Vec<Permutation> {
    let mut permutations = vec![0_u64];
    for tile in 0..tiles as u64 {
        let insert = |(position, &others): (u64, &u64)| {
            let before = others & !(u64::MAX << (8 * position));
            before | (others - before) << 8 | tile << (8 * position)
        };
        permutations = itertools::iproduct!((0..=tile).rev(), &permutations).map(insert).collect();
    }
    permutations.into_iter().map(u64::to_le_bytes).collect()
}

/// What each rank becomes when a tile moves from one position to another.
pub(super) struct Transitions {
    tiles: usize,
    permutations: usize,
    ranks: Vec<u16>,
}

impl Transitions {
    pub fn bytes(tiles: usize) -> u64 {
        (tiles * tiles * factorial(tiles) * size_of::<u16>()) as u64
    }

    /// A move by several positions is a series of adjacent swaps. A swap changes only the term of
    /// the greater tile i, by i!.
    pub async fn new(permutations: &[Permutation], tiles: usize) -> Self {
        let factorials: [u16; MAX_PATTERN_TILES] = std::array::from_fn(|it| factorial(it) as u16);
        let swap = |rank: u16, left: usize| {
            let permutation = permutations[usize::from(rank)];
            let (first, second) = (permutation[left], permutation[left + 1]);
            let change = factorials[usize::from(first.max(second))];
            if first < second { rank + change } else { rank - change }
        };
        let count = permutations.len();
        let mut ranks = vec![0; tiles * tiles * count];
        for (from, rows) in ranks.chunks_mut(tiles * count).enumerate() {
            (0..count).for_each(|rank| rows[from * count + rank] = rank as u16);
            let rightwards = (from + 1..tiles).map(|to| (to - 1, to));
            for (nearer, to) in rightwards.chain((0..from).rev().map(|to| (to + 1, to))) {
                for rank in 0..count {
                    rows[to * count + rank] = swap(rows[nearer * count + rank], nearer.min(to));
                }
                yield_now().await;
            }
        }
        Self { tiles, permutations: count, ranks }
    }

    #[inline(always)]
    pub fn of_move(&self, from_position: usize, to_position: usize) -> &[u16] {
        &self.ranks[(from_position * self.tiles + to_position) * self.permutations..]
            [..self.permutations]
    }
}

pub(super) fn factorial(n: usize) -> usize {
    (1..=n).product()
}
