//! Lists the partitions of the tiles into connected patterns.

use std::collections::{BTreeSet, BinaryHeap};

use itertools::Itertools;

use super::options::TuningOptions;
use crate::pdb::collection_spec::SlotSpec;
use crate::pdb::partition::{self, Partition};
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, members};

/// A partition with its mirror images. A collection has all of them or none.
pub(super) struct Candidate {
    pub images: Vec<Partition>,
    /// The different patterns of the images.
    pub slots: Vec<SlotSpec>,
}

/// The candidates, and how many partitions were found before mirror images were merged.
pub(super) fn list(
    grid: &Bitboard,
    home: Cell,
    options: &TuningOptions,
) -> (Vec<Candidate>, usize) {
    let symmetries = grid.symmetries();
    let mirrors = symmetries.iter().copied().filter(|it| it.cell(home) == home).collect_vec();
    let partitions = connected_partitions(grid, home, options);
    let images = |it| partition::images(it, &mirrors).sorted().dedup().collect_vec();
    let candidates = partitions.iter().map(images).unique().map(|images| {
        let patterns = images.iter().flatten().unique();
        let slots = patterns.map(|&homes| SlotSpec::new(grid, home, &symmetries, homes)).collect();
        Candidate { images, slots }
    });
    (candidates.collect(), partitions.len())
}

/// All partitions that `options` ask for, or the most compact ones if there are too many.
pub(super) fn connected_partitions(
    grid: &Bitboard,
    home: Cell,
    options: &TuningOptions,
) -> Vec<Partition> {
    let tiles = grid.all() & !(1 << home);
    let spread = |&set: &CellSet| -> usize {
        members(set)
            .cartesian_product(members(set).collect_vec())
            .map(|(a, b)| grid.shape().distance(a, b))
            .sum()
    };
    let mut search = BranchAndBound {
        options,
        patterns: vec![Vec::new(); CellSet::BITS as usize],
        best: BinaryHeap::new(),
    };
    let mut sets: BTreeSet<CellSet> = members(tiles).map(|cell| 1 << cell).collect();
    for _ in 0..options.tiles {
        let least = sets.iter().map(spread).min().unwrap_or(0);
        for set in &sets {
            search.patterns[set.trailing_zeros() as usize].push((spread(set) - least, *set));
        }
        let grow = |&set: &CellSet| {
            members(grid.dilate(set) & tiles & !set).map(move |cell| set | 1 << cell)
        };
        sets = sets.iter().flat_map(grow).collect();
    }
    search.patterns.iter_mut().for_each(|patterns| patterns.sort());
    search.cover(tiles, 0, &mut Partition::new());
    search.best.into_sorted_vec().into_iter().map(|(_, partition)| partition).collect()
}

/// Finds the partitions of least cost. A pattern's cost is the sum of the distances between its
/// cells, less that sum for the most compact pattern of its size.
struct BranchAndBound<'a> {
    options: &'a TuningOptions,
    /// For each cell, the connected patterns whose lowest cell it is, with their costs, ascending.
    patterns: Vec<Vec<(usize, CellSet)>>,
    best: BinaryHeap<(usize, Partition)>,
}

impl BranchAndBound<'_> {
    /// Completes `partition`, which has cost `cost`, with patterns that cover the cells `left`.
    fn cover(&mut self, left: CellSet, cost: usize, partition: &mut Partition) {
        let (missing, wanted) =
            (self.options.patterns - partition.len(), self.options.candidates.get());
        if !(missing..=missing.saturating_mul(self.options.tiles))
            .contains(&(left.count_ones() as usize))
        {
            return;
        }
        if left == 0 {
            self.best.push((cost, partition.clone()));
            if self.best.len() > wanted {
                self.best.pop();
            }
            return;
        }
        let first = left.trailing_zeros() as usize;
        for index in 0..self.patterns[first].len() {
            let (extra, pattern) = self.patterns[first][index];
            if self.best.len() == wanted && self.best.peek().is_some_and(|it| cost + extra >= it.0)
            {
                break;
            }
            if pattern & !left == 0 {
                partition.push(pattern);
                self.cover(left ^ pattern, cost + extra, partition);
                partition.pop();
            }
        }
    }
}
