//! Additive, blank-aware pattern databases at one bit an entry (Clausecker and Reinefeld, 2019).
//!
//! A *pattern* is a set of tiles. Its *abstract state* is the cells of those tiles and the region
//! of the other cells that the blank is in. Its *distance* is the least number of moves of the
//! pattern's own tiles that brings them home and the blank into its home's region. Moves of other
//! tiles are free, which is why the blank's cell within its region does not matter.
//!
//! **The sum over disjoint patterns is admissible.** Any solution of the puzzle also takes each
//! abstract state to its goal, so it moves each pattern's tiles at least as often as that pattern's
//! distance. A move slides one tile, which is in at most one of the patterns. So no move is counted
//! twice, and the sum of the distances is at most the solution's length.
//!
//! **One bit is enough.** The distance d has the parity of the tiles' Manhattan distance m, so
//! d = m + 2e for a whole number e, the *excess*. Moves are reversible, so a move of a pattern's
//! tile changes both d and m by exactly 1. They change in the same direction if e stays the same,
//! and in opposite directions if e changes by 1. An entry therefore stores only the parity of e:
//!
//! ```text
//! d rises  =  (m rises) xor (e was odd) xor (e is odd)
//! ```

use std::sync::Arc;

use super::limits::MAX_PATTERN_TILES;
use super::permutations;
use super::ranking::Ranking;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{CellSet, Symmetry, members};
use crate::runtime::HugePages;

/// Identifies a database: the homes of its tiles, and a cell of the region where the blank ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Pattern {
    pub homes: CellSet,
    pub blank: Cell,
}

impl Pattern {
    pub fn tiles(&self) -> usize {
        self.homes.count_ones() as usize
    }
}

/// The distances of one pattern.
#[derive(Clone)]
pub(crate) struct PatternDatabase {
    pub(super) pattern: Pattern,
    pub(super) ranking: Arc<Ranking>,
    pub(super) bits: Arc<HugePages>,
}

/// A pattern of the board, with the database that has its distances. Congruent patterns share one.
#[derive(Clone)]
#[repr(C, align(128))]
pub(crate) struct PlacedPattern {
    /// Maps the board's cells to the database's.
    pub(super) symmetry: Symmetry,
    /// The pattern's tiles, in the order that the database gives them. The rest is padding.
    pub(super) tiles: [u8; MAX_PATTERN_TILES],
    /// [`NO_CELL`] in each byte of `tiles` that is padding.
    pub(super) padding: u64,
    pub(super) table: PatternDatabase,
    pub homes: CellSet,
}

/// Higher than every cell, so it adds nothing to a set of cells or to the rank of a permutation.
const NO_CELL: u8 = 0x7f;

impl PlacedPattern {
    /// One entry, for the board on which tile t stands on `cells[t]`. Searches that need speed make
    /// many [`Lookups`](super::Lookups) at a time.
    pub fn is_excess_odd(&self, cells: &[u16], blank: Cell) -> bool {
        let (table, count) = (&self.table, self.table.pattern.tiles());
        let in_table =
            self.tiles.map(|tile| self.symmetry.cell(cells[usize::from(tile)].into()) as i32);
        let occupied = in_table[..count].iter().map(|cell| 1 << cell).sum();
        let block = table.ranking.block(occupied, self.symmetry.cell(blank));
        let row = permutations::rank(&in_table[..count]) as usize * table.ranking.row_words;
        table.bits.bytes()[8 * row + block / 8] >> (block % 8) & 1 == 1
    }

    /// The pattern that `symmetry` maps to the table's.
    pub(super) fn new(table: &PatternDatabase, symmetry: Symmetry) -> Self {
        let homes = symmetry.preimage(&table.ranking.grid, table.pattern.homes);
        let (mut tiles, mut padding) = ([0; _], [NO_CELL; _]);
        for tile in members(homes) {
            let earlier = table.pattern.homes & !(CellSet::MAX << symmetry.cell(tile));
            let index = earlier.count_ones() as usize;
            (tiles[index], padding[index]) = (tile as u8, 0);
        }
        Self { symmetry, tiles, padding: u64::from_le_bytes(padding), table: table.clone(), homes }
    }
}
