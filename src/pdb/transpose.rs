//! Turns the result of a table's breadth-first search into the finished database.
//!
//! The search leaves bit 1 of each distance d, in a row for each block. The database has the parity
//! of the excess e, in a row for each permutation. Since d = m + 2e, where m is the Manhattan
//! distance, that parity is bit 1 of d xor bit 1 of m.

use super::database::Pattern;
use super::limits::MAX_PATTERN_TILES;
use super::permutations::Permutation;
use super::ranking::Ranking;
use crate::puzzle::geometry::bitboard::{CellSet, members};
use crate::runtime::coroutine::YieldCounter;

/// `occupied` has the cells of each block. It works on 64 blocks at a time, one in each bit.
pub(super) async fn transpose(
    ranking: &Ranking,
    pattern: Pattern,
    permutations: &[Permutation],
    occupied: &[CellSet],
    by_block: &[u64],
    by_permutation: &mut [u64],
) {
    let (grid, block_words) = (&ranking.grid, permutations.len().div_ceil(64));
    let from_homes = |cell| members(pattern.homes).map(move |it| grid.shape().distance(cell, it));
    let distances: Vec<Vec<_>> = members(grid.all()).map(|it| from_homes(it).collect()).collect();
    let mut counter = YieldCounter::default();
    for (group, (sets, rows)) in
        occupied.chunks(64).zip(by_block.chunks(64 * block_words)).enumerate()
    {
        // Bits 0 and 1 of the distance from each position to each tile's home.
        let mut terms = [[[0; 2]; MAX_PATTERN_TILES]; MAX_PATTERN_TILES];
        for (block, &set) in sets.iter().enumerate() {
            for (of_position, cell) in terms.iter_mut().zip(members(set)) {
                for ([low, high], &distance) in of_position.iter_mut().zip(&distances[cell]) {
                    *low |= (distance as u64 & 1) << block;
                    *high |= (distance as u64 >> 1 & 1) << block;
                }
            }
        }
        for (word, permutations) in permutations.chunks(64).enumerate() {
            let mut square = [0; 64];
            square.iter_mut().zip(rows.chunks(block_words)).for_each(|(it, row)| *it = row[word]);
            transpose_bits(&mut square);
            for (index, (permutation, bits)) in permutations.iter().zip(square).enumerate() {
                let (mut low, mut high) = (0, 0);
                for (of_position, &tile) in terms.iter().zip(&permutation[..ranking.tiles]) {
                    let [term_low, term_high] = of_position[usize::from(tile)];
                    (low, high) = (low ^ term_low, high ^ term_high ^ low & term_low);
                }
                by_permutation[(64 * word + index) * ranking.row_words + group] =
                    (bits ^ high).to_le();
            }
            counter.spend(8).await;
        }
    }
}

/// Transposes a 64 x 64 bit matrix by swapping ever smaller blocks.
fn transpose_bits(rows: &mut [u64; 64]) {
    for width in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << width) + 1);
        for pair in rows.chunks_mut(2 * width) {
            let (upper, lower) = pair.split_at_mut(width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> width ^ *lower) & low_halves;
                *upper ^= difference << width;
                *lower ^= difference;
            }
        }
    }
}
