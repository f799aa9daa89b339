//! The heuristic of IDA*: the maximum over several additive partitions.
//!
//! A *partition* splits the tiles into disjoint patterns, and its value h_p is the sum of their
//! distances. Each h_p is admissible (see [`super::database`]), and so is the maximum over any of
//! them. Partitions often have a pattern in common, and then one look-up serves them all.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::database::{PatternDatabase, PlacedPattern};
use super::descent::{Distance, distances, tile_cells};
use super::limits::{MAX_PARTITIONS, MAX_PATTERNS};
use super::move_pruning::PruningAutomaton;
use super::partition::Partition;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, members};
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::puzzle::{Cell, Classic};

/// A set of a collection's partitions: bit `p` stands for partition `p`.
pub(crate) type PartitionMask = u32;

const _: () = assert!(MAX_PARTITIONS == PartitionMask::BITS as usize);

/// A bit for each pattern of each partition. Element `i` has the bits of the `i`-th patterns.
pub(crate) type PatternBits = [PartitionMask; MAX_PATTERNS];

/// Databases of one shape that are in memory, and a pruning automaton to go with them.
#[derive(Clone)]
pub(crate) struct TableSet {
    pub grid: Bitboard,
    pub automaton: PruningAutomaton,
    pub databases: Vec<PatternDatabase>,
}

impl TableSet {
    /// The databases of all `sets`, of which there must be some, and their largest automaton.
    pub fn union(sets: &[Arc<Self>]) -> Self {
        let largest = sets.iter().max_by_key(|set| set.automaton.rows().len()).expect("a set");
        let databases = sets.iter().flat_map(|set| &set.databases).unique_by(|it| it.pattern);
        Self { databases: databases.cloned().collect(), ..Self::clone(largest) }
    }

    /// The number of databases in `sets`, which shows cheaply whether their union has changed.
    pub fn count(sets: &[Arc<Self>]) -> usize {
        sets.iter().map(|set| set.databases.len()).sum()
    }

    /// Every pattern that has a table here if the blank ends on `blank_home`.
    ///
    /// A table has the distances to one region of the blank, so it serves a congruent pattern only
    /// if the symmetry maps the blank's home into that region.
    pub fn placements(&self, blank_home: Cell) -> FxHashMap<CellSet, PlacedPattern> {
        let (symmetries, mut placed) = (self.grid.symmetries(), FxHashMap::default());
        for table in &self.databases {
            let goal_region = self.grid.region(table.pattern.homes, table.pattern.blank);
            for symmetry in
                symmetries.iter().filter(|it| goal_region >> it.cell(blank_home) & 1 == 1)
            {
                let homes = symmetry.preimage(&self.grid, table.pattern.homes);
                placed.entry(homes).or_insert_with(|| PlacedPattern::new(table, *symmetry));
            }
        }
        placed
    }
}

/// Up to [`MAX_PARTITIONS`] partitions for one home of the blank, with their tables.
pub(crate) struct PdbCollection {
    pub grid: Bitboard,
    pub blank_home: Cell,
    pub automaton: PruningAutomaton,
    /// The different patterns of the partitions.
    pub patterns: Vec<PlacedPattern>,
    /// Each partition, as indices into `patterns`.
    pub partitions: Vec<Vec<usize>>,
    of_tile: Box<[TilePatterns; MAX_TABLE_CELLS]>,
}

/// The patterns that contain one tile, of which each partition has one.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct TilePatterns {
    pub bits: PatternBits,
    /// For each partition, all the partitions that have the same pattern.
    pub shared_by: [PartitionMask; MAX_PARTITIONS],
    /// For each partition, the pattern's index in the collection.
    pub index: [u16; MAX_PARTITIONS],
}

impl PdbCollection {
    /// `place` finds the database for a pattern.
    pub fn new(
        tables: &TableSet,
        blank_home: Cell,
        partitions: &[Partition],
        place: impl Fn(CellSet) -> PlacedPattern,
    ) -> Self {
        let distinct = partitions.iter().flatten().copied().unique().collect_vec();
        let index_of = |homes| distinct.iter().position(|it| it == homes).expect("it is listed");
        let empty = TilePatterns { bits: [0; _], shared_by: [0; _], index: [0; _] };
        let mut of_tile = Box::new([empty; _]);
        for (number, partition) in partitions.iter().enumerate() {
            for (place, homes) in partition.iter().enumerate() {
                let shared_by = partitions.iter().positions(|other| other.contains(homes));
                let (shared_by, index) = (shared_by.map(|it| 1 << it).sum(), index_of(homes));
                for tile in members(*homes) {
                    let patterns: &mut TilePatterns = &mut of_tile[tile];
                    patterns.bits[place] |= 1 << number;
                    (patterns.shared_by[number], patterns.index[number]) =
                        (shared_by, index as u16);
                }
            }
        }
        Self {
            grid: tables.grid.clone(),
            blank_home,
            automaton: tables.automaton.clone(),
            partitions: partitions.iter().map(|it| it.iter().map(index_of).collect()).collect(),
            patterns: distinct.iter().copied().map(place).collect(),
            of_tile,
        }
    }

    #[inline(always)]
    pub fn of_tile(&self, tile: u8) -> &TilePatterns {
        &self.of_tile[usize::from(tile) % MAX_TABLE_CELLS]
    }

    /// The homes of each partition's patterns.
    #[cfg(feature = "cluster")]
    pub fn partition_homes(&self) -> Vec<Partition> {
        let homes = |&index: &usize| self.patterns[index].homes;
        self.partitions.iter().map(|partition| partition.iter().map(homes).collect()).collect()
    }

    /// The distance of each pattern on a solvable board.
    pub fn distances(&self, board: &Classic) -> Vec<Distance> {
        distances(&self.grid, &self.patterns, &tile_cells(board), board.blank)
    }

    /// h_p for each partition p, given the distance of each pattern.
    pub fn h_values(&self, distances: &[Distance]) -> impl Iterator<Item = u64> {
        let moves = |&index: &usize| u64::from(distances[index].moves);
        self.partitions.iter().map(move |partition| partition.iter().map(moves).sum())
    }
}
