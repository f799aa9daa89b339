//! Pattern databases at one bit an entry.
//!
//! An entry is the number of moves of the pattern's own tiles that brings them home, given the
//! region of the blank (Clausecker and Reinefeld, 2019). Each such move changes it by exactly 1,
//! so whoever knows one entry learns the next from its second-lowest bit alone.

use std::iter::successors;
use std::sync::Arc;

use super::layout::{Index, Layout, Regions, Shift, order_of};
use super::pages::Pages;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, PerCell, members};
use crate::runtime::simd::prefetch;

/// Which table: the homes of its tiles, and a cell in the region where the blank ends.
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
pub(crate) struct PatternTable {
    pub(super) pattern: Pattern,
    pub(super) layout: Arc<Layout>,
    pub(super) bits: Arc<Pages>,
}

/// Where a pattern's tiles stand, and their distance from home.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub(crate) struct Placement {
    occupied: CellSet,
    order: u16,
    pub distance: u16,
}

impl Placement {
    /// Corrects a placement from [`Reader::slide`] by its entry, and says whether the move led
    /// away from home.
    #[inline(always)]
    pub fn settle(&mut self, entry: u8) -> bool {
        let error = (u16::from(entry >> (self.order % 8)) << 1 ^ self.distance) & 2;
        self.distance = self.distance.wrapping_add(error);
        error != 0
    }
}

/// A table with every pointer that a look-up follows at hand.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'t> {
    index: Index<'t>,
    bits: &'t [u8],
}

impl<'t> Reader<'t> {
    /// Slides the pattern's tile on `from` into the blank on `to`, and asks for the regions of
    /// the new placement. Until it is settled, that takes the move to be downhill.
    #[inline(always)]
    pub fn slide(&self, before: Placement, from: Cell, to: Cell) -> (Placement, Regions<'t>) {
        let shift = Shift::new(before.occupied, from, to);
        let regions = self.index.regions(shift.occupied);
        regions.prefetch();
        let order = self.index.reorder(before.order, shift);
        let distance = before.distance.wrapping_sub(1);
        (Placement { occupied: shift.occupied, order, distance }, regions)
    }

    /// Asks for a placement's entry, without waiting for it.
    #[inline(always)]
    pub fn entry(&self, placement: &Placement, regions: Regions, blank: Cell) -> &'t u8 {
        let block = regions.block(blank) * self.index.block_bytes;
        let entry = &self.bits[block + usize::from(placement.order / 8)];
        prefetch(entry);
        entry
    }
}

impl PatternTable {
    pub fn reader(&self) -> Reader<'_> {
        Reader { index: self.layout.index(), bits: self.bits.bytes() }
    }

    /// The placement on a solvable board, which has the home of each cell's tile in `homes`.
    pub fn locate(&self, homes: &PerCell, blank: Cell) -> Placement {
        let (grid, reader) = (&self.layout.grid, self.reader());
        let in_pattern = |&cell: &Cell| self.pattern.homes >> homes[cell] & 1 == 1;
        let cells: Vec<Cell> = members(grid.all()).filter(in_pattern).collect();
        let tiles: Vec<Cell> = cells.iter().map(|&cell| homes[cell].into()).collect();

        // The distance has the parity of the Manhattan distance, and the table gives the next bit.
        let manhattan: usize =
            cells.iter().zip(&tiles).map(|(&a, &b)| grid.shape().distance(a, b)).sum();
        let occupied = cells.iter().map(|cell| 1 << cell).sum();
        let mut start = Placement { occupied, order: order_of(&tiles), distance: manhattan as u16 };
        start.settle(*reader.entry(&start, reader.index.regions(occupied), blank));

        // That is enough to tell downhill from uphill, and the way down is as long as the distance.
        let descent =
            successors(Some((start, blank)), |&(at, blank)| reader.downhill(grid, at, blank));
        let moves = descent.skip(1).take(1 << u16::BITS).count();
        Placement { distance: u16::try_from(moves).expect("the way down ends at home"), ..start }
    }
}

impl Reader<'_> {
    /// A placement one move nearer home, and the blank after that move.
    fn downhill(&self, grid: &Bitboard, at: Placement, blank: Cell) -> Option<(Placement, Cell)> {
        let block = self.index.block(at.occupied, blank);
        let beside_tiles = members(grid.dilate(at.occupied) & !at.occupied);
        beside_tiles.filter(|&to| self.index.block(at.occupied, to) == block).find_map(|to| {
            members(grid.dilate(1 << to) & at.occupied).find_map(|from| {
                let (mut next, regions) = self.slide(at, from, to);
                (!next.settle(*self.entry(&next, regions, from))).then_some((next, from))
            })
        })
    }
}
