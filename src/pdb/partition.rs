//! Derives partitions of the tiles into patterns, for any shape.
//!
//! A pattern accounts only for the conflicts among its own tiles, and tiles conflict most when
//! their homes are close or on one line. So a partition keeps such tiles together, and each further
//! partition favours the pairs that the earlier ones have separated.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, Symmetry, members};
use crate::puzzle::limits::MAX_TABLE_CELLS;

/// The homes of each pattern's tiles. Every tile is in exactly one.
pub(crate) type Partition = Vec<CellSet>;

/// Whether each of `tiles` is in exactly one of a few `patterns`, and nothing else is. Only then is
/// the sum of their distances admissible, and 0 only in the goal.
#[cfg(any(test, feature = "cluster"))]
pub(crate) fn is_partition_of(patterns: &[CellSet], tiles: CellSet) -> bool {
    patterns.len() <= super::limits::MAX_PATTERNS
        && patterns.iter().flat_map(|&homes| members(homes)).sorted().eq(members(tiles))
}

/// About `count` different partitions into patterns of up to `size` tiles, with their images under
/// `mirrors`. A small shape may have fewer.
pub(super) fn derive(
    grid: &Bitboard,
    blank_home: Cell,
    mirrors: &[Symmetry],
    size: usize,
    count: usize,
) -> Vec<Partition> {
    let mut affinity = Affinity::new(grid);
    let mut partitions: Vec<Partition> = Vec::new();
    for _ in 0..count {
        let mut partition = affinity.grow(grid, blank_home, size);
        while affinity.improve(&mut partition) {}
        for image in images(&partition, mirrors) {
            affinity.discount(&image);
            if !partitions.contains(&image) {
                partitions.push(image);
            }
        }
        if partitions.len() >= count {
            break;
        }
    }
    partitions
}

/// The partition under each of `symmetries`.
pub(super) fn images(
    partition: &Partition,
    symmetries: &[Symmetry],
) -> impl Iterator<Item = Partition> {
    symmetries
        .iter()
        .map(|symmetry| partition.iter().map(|&homes| symmetry.cells(homes)).sorted().collect())
}

/// The gain from keeping two tiles in one pattern: proportional to 1 / (distance of their homes)^2,
/// and 1.5 times that if the homes are on one line.
pub(super) struct Affinity([[i64; MAX_TABLE_CELLS]; MAX_TABLE_CELLS]);

impl Affinity {
    pub fn new(grid: &Bitboard) -> Self {
        let shape = grid.shape();
        let mut affinity = Self([[0; _]; _]);
        for (a, b) in
            members(grid.all()).cartesian_product(0..shape.cell_count()).filter(|(a, b)| a != b)
        {
            let in_line =
                shape.coordinates(a).zip(shape.coordinates(b)).filter(|(a, b)| a != b).count() == 1;
            let distance = shape.distance(a, b) as i64;
            affinity.0[a][b] = if in_line { 3 << 20 } else { 2 << 20 } / (distance * distance);
        }
        affinity
    }

    /// The total over all pairs of `cells`, each counted twice.
    pub fn within(&self, cells: CellSet) -> i64 {
        members(cells).map(|cell| self.between(cell, cells)).sum()
    }

    fn between(&self, cell: Cell, cells: CellSet) -> i64 {
        members(cells).map(|other| self.0[cell][other]).sum()
    }

    /// Grows full patterns greedily, farthest from the blank first. So the one smaller pattern lies
    /// beside the blank.
    fn grow(&self, grid: &Bitboard, blank_home: Cell, size: usize) -> Partition {
        let mut left = grid.all() & !(1 << blank_home);
        let mut partition = Partition::new();
        let distance_from_blank = |&cell: &Cell| grid.shape().distance(cell, blank_home);
        while let Some(seed) = members(left).max_by_key(distance_from_blank) {
            let mut homes: CellSet = 1 << seed;
            for _ in 1..size {
                let fit =
                    |cell: &Cell| (self.between(*cell, homes), Reverse(self.between(*cell, left)));
                homes |= members(left & !homes).max_by_key(fit).map_or(0, |cell| 1 << cell);
            }
            left &= !homes;
            partition.push(homes);
        }
        partition
    }

    /// Swaps two tiles of different patterns if that raises the total affinity. False if no swap
    /// does.
    fn improve(&self, partition: &mut Partition) -> bool {
        for (one, other) in
            (0..partition.len()).flat_map(|one| (0..one).map(move |other| (one, other)))
        {
            let (ones, others) = (partition[one], partition[other]);
            let gain_by_moving = |cell| self.between(cell, others) - self.between(cell, ones);
            for a in members(ones) {
                if let Some(b) = members(others)
                    .find(|&b| gain_by_moving(a) - gain_by_moving(b) > 2 * self.0[a][b])
                {
                    partition[one] ^= 1 << a | 1 << b;
                    partition[other] ^= 1 << a | 1 << b;
                    return true;
                }
            }
        }
        false
    }

    /// Lowers the affinity of the pairs that `partition` keeps together by a fifth.
    fn discount(&mut self, partition: &Partition) {
        for &homes in partition {
            for a in members(homes) {
                members(homes).for_each(|b| self.0[a][b] -= self.0[a][b] / 5);
            }
        }
    }
}
