//! Pattern databases at one bit an entry.
//!
//! An entry is the number of moves of the pattern's own tiles that brings them home, given the
//! region of the blank (Clausecker and Reinefeld, 2019). Each such move changes it by exactly 1,
//! so whoever knows one entry learns the next from its second-lowest bit alone.

use std::sync::Arc;

use super::grid::{Cells, PerCell, members};
use super::layout::{Layout, Shift, order_of};
use super::pages::Pages;
use crate::puzzle::Cell;

/// Which table: the homes of its tiles, and a cell in the region where the blank ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Pattern {
    pub homes: Cells,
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
#[repr(align(8))]
pub(crate) struct Placement {
    occupied: Cells,
    order: u16,
    pub distance: u16,
}

/// A move whose entry has been located, but not yet read.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'t> {
    pub entry: &'t u8,
    /// The placement after the move, with the distance before it.
    moved: Placement,
}

impl Probe<'_> {
    /// Filler for buffers.
    pub const NONE: Self =
        Self { entry: &0, moved: Placement { occupied: 0, order: 0, distance: 0 } };

    /// Whether the move leads away from home.
    #[inline(always)]
    pub fn is_uphill(&self) -> bool {
        let Placement { order, distance, .. } = self.moved;
        (u16::from(*self.entry) >> (order % 8) ^ distance.wrapping_add(1) >> 1) & 1 == 0
    }

    #[inline(always)]
    pub fn placement(&self) -> Placement {
        let distance =
            self.moved.distance.wrapping_add(2 * u16::from(self.is_uphill())).wrapping_sub(1);
        Placement { distance, ..self.moved }
    }
}

impl PatternTable {
    /// Locates the entry reached when the pattern's tile on `from` slides into the blank on `to`.
    #[inline(always)]
    pub fn probe(&self, before: Placement, from: Cell, to: Cell) -> Probe<'_> {
        let layout = &*self.layout;
        let shift = Shift::new(before.occupied, from, to);
        let order = layout.reorder(before.order, shift);
        let byte =
            layout.block(shift.occupied, from) * layout.block_words * 8 + usize::from(order / 8);
        let moved = Placement { occupied: shift.occupied, order, distance: before.distance };
        Probe { entry: &self.bits.bytes()[byte], moved }
    }

    /// The placement on a solvable board, which has the home of each cell's tile in `homes`.
    pub fn locate(&self, homes: &PerCell, blank: Cell) -> Placement {
        let in_pattern = |&cell: &Cell| self.pattern.homes >> homes[cell] & 1 == 1;
        let cells: Vec<Cell> = members(self.layout.grid.all()).filter(in_pattern).collect();
        let tiles: Vec<Cell> = cells.iter().map(|&cell| homes[cell].into()).collect();
        // Every move changes the distance's parity, and the table gives its second-lowest bit.
        let shape = self.layout.grid.shape();
        let manhattan: usize = cells.iter().zip(&tiles).map(|(&a, &b)| shape.distance(a, b)).sum();
        let (occupied, order) = (cells.iter().map(|cell| 1 << cell).sum(), order_of(&tiles));
        let byte = self.layout.block(occupied, blank) * self.layout.block_words * 8
            + usize::from(order / 8);
        let second_bit = self.bits.bytes()[byte] >> (order % 8) & 1;
        let modulo_four = Placement {
            occupied,
            order,
            distance: 2 * u16::from(second_bit) + manhattan as u16 % 2,
        };

        let descent = std::iter::successors(Some((modulo_four, blank)), |&(at, blank)| {
            self.downhill(at, blank)
        });
        let distance =
            u16::try_from(descent.take(1 << 17).count() - 1).expect("the way down ends at home");
        Placement { distance, ..modulo_four }
    }

    /// A placement one move nearer home, and the blank after that move.
    fn downhill(&self, at: Placement, blank: Cell) -> Option<(Placement, Cell)> {
        let (layout, grid) = (&self.layout, &self.layout.grid);
        let block = layout.block(at.occupied, blank);
        let beside_tiles = members(grid.around(at.occupied) & !at.occupied);
        beside_tiles.filter(|&to| layout.block(at.occupied, to) == block).find_map(|to| {
            members(grid.around(1 << to) & at.occupied).find_map(|from| {
                let probe = self.probe(at, from, to);
                (!probe.is_uphill()).then(|| (probe.placement(), from))
            })
        })
    }
}
