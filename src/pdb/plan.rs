//! Which tables serve a shape, from cheap to strong.

use itertools::Itertools;

use super::layout::Layout;
use super::partition::{self, Partition};
use super::pattern::Pattern;
use crate::pdb::limits::{MAX_PATTERN_TILES, MAX_TABLE_BYTES};
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, Symmetry};

/// A search tracks a byte for each view in one vector register.
pub(crate) const MAX_VIEWS: usize = 32;

/// A search copies a placement for each part with every node.
pub(crate) const MAX_PARTS: usize = 48;

/// A heuristic on paper: the greatest of several views, each a sum over one partition's parts.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub grid: Bitboard,
    pub views: usize,
    pub parts: Vec<Part>,
    /// Each table that the parts read, with its estimated size in bytes.
    pub tables: Vec<(Pattern, u64)>,
}

/// Some tiles, and how they look up their distance. Congruent parts share a table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub homes: CellSet,
    /// A bit for each view that it belongs to.
    pub views: u32,
    pub pattern: Pattern,
    /// Takes the board's cells to the table's.
    pub frame: Symmetry,
}

impl Plan {
    /// The plans for boards whose blank ends on `blank_home`, from cheap to strong.
    pub fn ladder(grid: &Bitboard, blank_home: Cell) -> Vec<Self> {
        // Partitions are chosen for one of the congruent homes, so that all share their tables.
        let symmetries = grid.symmetries();
        let model_home =
            symmetries.iter().map(|symmetry| symmetry.cell(blank_home)).min().unwrap_or(blank_home);
        let taking = |from, to| {
            symmetries.iter().copied().filter(|symmetry| symmetry.cell(from) == to).collect_vec()
        };
        let (mirrors, onto_board) =
            (taking(model_home, model_home), taking(model_home, blank_home));

        let tuned = tuned(grid, model_home);
        let largest_tuned =
            tuned.iter().flatten().take(1).flatten().map(|homes| homes.count_ones() as usize).max();
        let tiles = grid.shape().cell_count() - 1;
        let sizes = (tiles.min(4)..=tiles.min(MAX_PATTERN_TILES))
            .take_while(|&size| largest_tuned.is_none_or(|tuned| size < tuned))
            .take_while(|&size| Layout::estimate_bytes(grid, size) <= MAX_TABLE_BYTES);
        // The more patterns a partition has, the more of their interplay it misses.
        let views = |size| (2 * tiles.div_ceil(size) - 2).clamp(1, size - 2);
        let mut rungs = sizes.map(|size| (size, views(size))).collect_vec();
        // Once patterns can grow no more, variety still pays on the hardest boards.
        let widest = rungs.last().filter(|&&(size, _)| tuned.is_empty() && tiles > 2 * size);
        rungs.extend(widest.map(|&(size, views)| (size, 3 * views)));
        let derive = |(size, views)| partition::derive(grid, model_home, &mirrors, size, views);
        let derived = rungs.into_iter().map(derive);

        let plan = |partitions: Vec<Partition>| {
            let views =
                partitions.iter().flat_map(|partition| partition::images(partition, &onto_board));
            Self::new(grid, blank_home, &symmetries, views.unique())
        };
        derived.chain(tuned).map(plan).collect()
    }

    /// As many of `views` as a search can track.
    pub(super) fn new(
        grid: &Bitboard,
        blank_home: Cell,
        symmetries: &[Symmetry],
        views: impl Iterator<Item = Partition>,
    ) -> Self {
        let mut plan = Self { grid: grid.clone(), views: 0, parts: Vec::new(), tables: Vec::new() };
        for partition in views.take(MAX_VIEWS) {
            let position =
                |parts: &[Part], homes| parts.iter().position(|part| part.homes == homes);
            let new_parts =
                partition.iter().filter(|&&homes| position(&plan.parts, homes).is_none());
            if plan.parts.len() + new_parts.count() > MAX_PARTS {
                break;
            }
            for homes in partition {
                let index = position(&plan.parts, homes).unwrap_or_else(|| {
                    plan.parts.push(Part::new(grid, blank_home, symmetries, homes));
                    plan.parts.len() - 1
                });
                plan.parts[index].views |= 1 << plan.views;
            }
            plan.views += 1;
        }
        let patterns = plan.parts.iter().map(|part| part.pattern).unique();
        let sized =
            patterns.map(|pattern| (pattern, Layout::estimate_bytes(grid, pattern.tiles())));
        plan.tables = sized.sorted_by_key(|&(_, bytes)| std::cmp::Reverse(bytes)).collect();
        plan
    }

    pub fn bytes(&self) -> u64 {
        self.tables.iter().map(|(_, bytes)| bytes).sum()
    }

    /// How far around each cell the automaton looks, so that it costs a fraction of the tables.
    pub fn automaton_boards(&self) -> usize {
        const TABLE_BYTES_A_BOARD: u64 = 8;
        let boards = self.bytes() / TABLE_BYTES_A_BOARD / self.grid.shape().cell_count() as u64;
        1 << (boards.clamp(1 << 6, 1 << 20).ilog2() & !1)
    }
}

impl Part {
    fn new(grid: &Bitboard, blank_home: Cell, symmetries: &[Symmetry], homes: CellSet) -> Self {
        let region = grid.region(homes, blank_home);
        let seen_through = |frame: &Symmetry| {
            let pattern = Pattern {
                homes: frame.cells(homes),
                blank: frame.cells(region).trailing_zeros() as Cell,
            };
            Self { homes, views: 0, pattern, frame: *frame }
        };
        symmetries.iter().map(seen_through).min_by_key(|part| part.pattern).expect("the identity")
    }
}

/// The partitions of each plan that `tuned.txt` has for this grid and home.
fn tuned(grid: &Bitboard, blank_home: Cell) -> Vec<Vec<Partition>> {
    let shape = grid.shape().to_string();
    let lines =
        include_str!("tuned.txt").lines().filter(|line| !line.starts_with('#')).collect_vec();
    let plan = |paragraph: &[&str]| {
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
    lines.split(|line| line.is_empty()).filter_map(plan).collect()
}
