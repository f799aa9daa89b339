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
//! **One bit is enough.** Moves are reversible, so a move of a pattern's tile changes the distance
//! d by at most 1. It also changes the parity, which is that of the tiles' Manhattan distance. So
//! the new distance is d - 1 or d + 1, and these differ in bit 1. An entry stores only that bit.

use std::iter::successors;
use std::sync::Arc;

use super::huge_pages::HugePages;
use super::ranking::{BlankRegions, Ranker, Ranking, TileMove, permutation_rank};
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, PerCell, members};
use crate::runtime::simd::prefetch;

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

/// Where a pattern's tiles are, and their distance. The search node has the blank's cell.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub(crate) struct AbstractState {
    occupied: CellSet,
    permutation: u16,
    pub distance: u16,
}

impl AbstractState {
    /// Completes [`PdbReader::slide`], which assumed d - 1: adds 2 if bit 1 of the distance
    /// disagrees with the database. `entry` is the byte that holds that bit. True if the distance
    /// rose.
    #[inline(always)]
    pub fn apply_entry(&mut self, entry: u8) -> bool {
        let error = (u16::from(entry >> (self.permutation % 8)) << 1 ^ self.distance) & 2;
        self.distance = self.distance.wrapping_add(error);
        error != 0
    }
}

/// A [`PatternDatabase`] with its pointers resolved, for the hot loop.
#[derive(Clone, Copy)]
pub(crate) struct PdbReader<'t> {
    ranker: Ranker<'t>,
    bits: &'t [u8],
}

impl<'t> PdbReader<'t> {
    /// Slides the pattern's tile on `from` into the blank on `to`, and prefetches the new regions.
    /// The distance is assumed to fall by 1, until [`AbstractState::apply_entry`] corrects it.
    #[inline(always)]
    pub fn slide(
        &self,
        before: AbstractState,
        from: Cell,
        to: Cell,
    ) -> (AbstractState, BlankRegions<'t>) {
        let tile_move = TileMove::new(before.occupied, from, to);
        let regions = self.ranker.regions(tile_move.occupied);
        regions.prefetch();
        let permutation = self.ranker.permutation_after(before.permutation, tile_move);
        let distance = before.distance.wrapping_sub(1);
        (AbstractState { occupied: tile_move.occupied, permutation, distance }, regions)
    }

    /// The byte that holds a state's entry. It is prefetched, not read.
    #[inline(always)]
    pub fn entry(&self, state: &AbstractState, regions: BlankRegions, blank: Cell) -> &'t u8 {
        let block = regions.block(blank) * self.ranker.block_bytes;
        let entry = &self.bits[block + usize::from(state.permutation / 8)];
        prefetch(entry);
        entry
    }
}

impl PatternDatabase {
    pub fn reader(&self) -> PdbReader<'_> {
        PdbReader { ranker: self.ranking.ranker(), bits: self.bits.bytes() }
    }

    /// The pattern's state on a solvable board. `homes[cell]` is the home of the tile on `cell`.
    pub fn locate(&self, homes: &PerCell, blank: Cell) -> AbstractState {
        let (grid, reader) = (&self.ranking.grid, self.reader());
        let in_pattern = |&cell: &Cell| self.pattern.homes >> homes[cell] & 1 == 1;
        let cells: Vec<Cell> = members(grid.all()).filter(in_pattern).collect();
        let tiles: Vec<Cell> = cells.iter().map(|&cell| homes[cell].into()).collect();

        // The distance has the parity of the Manhattan distance, and the table gives the next bit.
        let manhattan: usize =
            cells.iter().zip(&tiles).map(|(&a, &b)| grid.shape().distance(a, b)).sum();
        let occupied = cells.iter().map(|cell| 1 << cell).sum();
        let mut start = AbstractState {
            occupied,
            permutation: permutation_rank(&tiles),
            distance: manhattan as u16,
        };
        start.apply_entry(*reader.entry(&start, reader.ranker.regions(occupied), blank));

        // The distance modulo 4 tells which moves lower it. Follow those to the goal, and count
        // them.
        let descent = successors(Some((start, blank)), |&(at, blank)| {
            reader.step_toward_goal(grid, at, blank)
        });
        let moves = descent.skip(1).take(1 << u16::BITS).count();
        AbstractState {
            distance: u16::try_from(moves).expect("the descent ends at the goal"),
            ..start
        }
    }
}

impl PdbReader<'_> {
    /// A state one move nearer the goal, and the blank's cell after that move. None at the goal.
    fn step_toward_goal(
        &self,
        grid: &Bitboard,
        at: AbstractState,
        blank: Cell,
    ) -> Option<(AbstractState, Cell)> {
        let block = self.ranker.block(at.occupied, blank);
        let beside_tiles = members(grid.dilate(at.occupied) & !at.occupied);
        beside_tiles.filter(|&to| self.ranker.block(at.occupied, to) == block).find_map(|to| {
            members(grid.dilate(1 << to) & at.occupied).find_map(|from| {
                let (mut next, regions) = self.slide(at, from, to);
                (!next.apply_entry(*self.entry(&next, regions, from))).then_some((next, from))
            })
        })
    }
}
