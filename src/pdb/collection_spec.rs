//! Which PDB collections there are for a shape. They form *tiers*, from cheap to strong.

use itertools::Itertools;

use super::database::Pattern;
use super::limits::{MAX_PARTITIONS, MAX_PATTERN_TILES, MAX_TABLE_BYTES};
use super::partition::{self, Partition};
use super::ranking::Ranking;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, Symmetry};

/// The specification of some tables, before any is made.
#[derive(Clone, Debug)]
pub(crate) struct CollectionSpec {
    pub grid: Bitboard,
    /// Each database, with its estimated size in bytes. The largest is first.
    pub tables: Vec<(Pattern, u64)>,
    /// The standard partitions that use them. A pool has none.
    pub standard: Option<StandardPartitions>,
}

/// The partitions with which every board starts whose blank ends on `blank_home`.
#[derive(Clone, Debug)]
pub(crate) struct StandardPartitions {
    pub blank_home: Cell,
    pub partitions: Vec<Partition>,
    pub slots: Vec<SlotSpec>,
}

/// One pattern, and the database that has its distances. Congruent patterns share a database.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotSpec {
    pub homes: CellSet,
    pub pattern: Pattern,
    /// Maps the board's cells to the database's.
    pub symmetry: Symmetry,
}

impl CollectionSpec {
    /// The collections for boards whose blank ends on `blank_home`, from cheap to strong.
    pub fn tiers(grid: &Bitboard, blank_home: Cell) -> Vec<Self> {
        // Partitions are chosen for the lowest cell that a symmetry maps the blank's home to, so
        // that all such homes share their tables.
        let symmetries = grid.symmetries();
        let canonical_home =
            symmetries.iter().map(|symmetry| symmetry.cell(blank_home)).min().unwrap_or(blank_home);
        let mapping = |from, to| {
            symmetries.iter().copied().filter(|symmetry| symmetry.cell(from) == to).collect_vec()
        };
        let (mirrors, onto_board) =
            (mapping(canonical_home, canonical_home), mapping(canonical_home, blank_home));

        let tuned = parse_tiers(include_str!("tuned.txt"), grid, canonical_home);
        let largest_tuned =
            tuned.iter().flatten().take(1).flatten().map(|homes| homes.count_ones() as usize).max();
        let tiles = grid.shape().cell_count() - 1;
        let sizes = (tiles.min(4)..=largest_pattern(grid))
            .take_while(|&size| largest_tuned.is_none_or(|tuned| size < tuned));
        // A partition with more patterns misses more conflicts, so its tier needs more partitions.
        let count = |size| (2 * tiles.div_ceil(size) - 2).clamp(1, size - 2);
        let derived =
            sizes.map(|size| partition::derive(grid, canonical_home, &mirrors, size, count(size)));

        let spec = |partitions: Vec<Partition>| {
            let images =
                partitions.iter().flat_map(|partition| partition::images(partition, &onto_board));
            Self::new(grid, blank_home, &symmetries, images.unique())
        };
        derived.chain(tuned).map(spec).collect()
    }

    /// A collection of the first [`MAX_PARTITIONS`] of `partitions`.
    pub(super) fn new(
        grid: &Bitboard,
        blank_home: Cell,
        symmetries: &[Symmetry],
        partitions: impl Iterator<Item = Partition>,
    ) -> Self {
        let partitions = partitions.take(MAX_PARTITIONS).collect_vec();
        let slot = |&homes| SlotSpec::new(grid, blank_home, symmetries, homes);
        let slots = partitions.iter().flatten().unique().map(slot).collect_vec();
        let spec = Self::of_tables(grid, slots.iter().map(|slot| slot.pattern));
        Self { standard: Some(StandardPartitions { blank_home, partitions, slots }), ..spec }
    }

    pub(super) fn of_tables(grid: &Bitboard, patterns: impl Iterator<Item = Pattern>) -> Self {
        let by_size = patterns.unique().into_group_map_by(Pattern::tiles);
        let sized = by_size.into_iter().flat_map(|(tiles, patterns)| {
            patterns.into_iter().zip(std::iter::repeat(Ranking::estimate_bytes(grid, tiles)))
        });
        let tables = sized.sorted_by_key(|&(_, bytes)| std::cmp::Reverse(bytes)).collect();
        Self { grid: grid.clone(), tables, standard: None }
    }

    pub fn bytes(&self) -> u64 {
        self.tables.iter().map(|(_, bytes)| bytes).sum()
    }
}

impl SlotSpec {
    pub fn new(grid: &Bitboard, blank_home: Cell, symmetries: &[Symmetry], homes: CellSet) -> Self {
        let region = grid.region(homes, blank_home);
        let mapped_by = |symmetry: &Symmetry| {
            let pattern = Pattern {
                homes: symmetry.cells(homes),
                blank: symmetry.cells(region).trailing_zeros() as Cell,
            };
            Self { homes, pattern, symmetry: *symmetry }
        };
        symmetries.iter().map(mapped_by).min_by_key(|slot| slot.pattern).expect("the identity")
    }
}

/// The most tiles that a pattern of this shape may have.
pub(super) fn largest_pattern(grid: &Bitboard) -> usize {
    let sizes = 1..=MAX_PATTERN_TILES.min(grid.shape().cell_count() - 1);
    sizes.take_while(|&size| Ranking::estimate_bytes(grid, size) <= MAX_TABLE_BYTES).count()
}

/// The partitions of each tier that `text`, in the format of `tuned.txt`, has for a shape and home.
pub(super) fn parse_tiers(text: &str, grid: &Bitboard, blank_home: Cell) -> Vec<Vec<Partition>> {
    let shape = grid.shape().to_string();
    let lines = text.lines().filter(|line| !line.starts_with('#')).collect_vec();
    let spec = |paragraph: &[&str]| {
        let (_, rows) = paragraph.split_first().filter(|(heading, _)| **heading == shape)?;
        let partition = |index| {
            let letters =
                rows.iter().filter_map(|row| row.split(' ').nth(index)).flat_map(str::chars);
            let mut patterns = letters
                .zip(0..)
                .map(|(letter, cell)| (letter, 1 << cell))
                .into_grouping_map()
                .sum();
            (patterns.remove(&'.') == Some(1 << blank_home))
                .then(|| patterns.into_values().collect())
        };
        (0..rows[0].split(' ').count()).map(partition).collect()
    };
    lines.split(|line| line.is_empty()).filter_map(spec).collect()
}
