//! A plan with its tables: all that a search needs, ready to use.

use super::automaton::Automaton;
use super::layout::Regions;
use super::pattern::{Pattern, PatternTable, Placement, Reader};
use super::plan::{MAX_PARTS, MAX_VIEWS, Plan};
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, PerCell, Symmetry, members};
use crate::puzzle::limits::MAX_TABLE_CELLS;

/// A heuristic and a pruning automaton for one grid and home of the blank.
pub(crate) struct Guide {
    pub grid: Bitboard,
    pub automaton: Automaton,
    pub views: usize,
    pub lookups: Vec<Lookup>,
    /// For each tile, the lookups that it takes part in.
    of_tile: [Lookups; MAX_TABLE_CELLS],
    /// For each byte of a set of views and each of its values, the lookups of those views.
    of_views: [[Lookups; 256]; MAX_VIEWS / 8],
}

/// A set of lookups: bit `i` stands for the one at index `i`.
pub(crate) type Lookups = u64;

const _: () = assert!(MAX_PARTS <= Lookups::BITS as usize);

/// One part of the plan, with its table.
pub(crate) struct Lookup {
    /// A bit for each view that it belongs to.
    pub views: u32,
    frame: Symmetry,
    table: PatternTable,
}

impl Guide {
    pub(super) fn new(
        plan: &Plan,
        automaton: Automaton,
        table: impl Fn(Pattern) -> PatternTable,
    ) -> Self {
        let mut guide = Self {
            grid: plan.grid.clone(),
            automaton,
            views: plan.views,
            lookups: Vec::new(),
            of_tile: Default::default(),
            of_views: [[0; _]; _],
        };
        for (index, part) in plan.parts.iter().enumerate() {
            guide.lookups.push(Lookup {
                views: part.views,
                frame: part.frame,
                table: table(part.pattern),
            });
            members(part.homes).for_each(|tile| guide.of_tile[tile] |= 1 << index);
            for (of_byte, byte) in guide.of_views.iter_mut().zip(part.views.to_le_bytes()) {
                for (lookups, views) in of_byte.iter_mut().zip(0..=u8::MAX) {
                    *lookups |= Lookups::from(views & byte != 0) << index;
                }
            }
        }
        guide
    }

    /// The lookups, ready for a stretch of searching; repeated to fill the array.
    pub fn open<const N: usize>(&self) -> [Open<'_>; N] {
        std::array::from_fn(|index| self.lookups[index % self.lookups.len()].open())
    }

    /// The lookups whose distance changes when `tile` moves: one in each view.
    #[inline(always)]
    pub fn lookups_of(&self, tile: u8) -> Lookups {
        self.of_tile[usize::from(tile) % MAX_TABLE_CELLS]
    }

    /// The lookups that belong to any of `views`.
    #[inline(always)]
    pub fn lookups_in(&self, views: u32) -> Lookups {
        let bytes = self.of_views.iter().zip(views.to_le_bytes());
        bytes.fold(0, |all, (of_byte, byte)| all | of_byte[usize::from(byte)])
    }

    /// Each view's lower bound, given a placement for each lookup.
    pub fn estimates(&self, placements: &[Placement]) -> [u16; MAX_VIEWS] {
        let mut sums = [0; MAX_VIEWS];
        for (lookup, placement) in self.lookups.iter().zip(placements) {
            members(lookup.views).for_each(|view| sums[view] += placement.distance);
        }
        sums
    }
}

impl Lookup {
    /// The placement on a solvable board, which has the home of each cell's tile in `homes`.
    pub fn locate(&self, homes: &[u8], blank: Cell) -> Placement {
        let mut framed = PerCell::default();
        for (cell, &home) in homes.iter().enumerate() {
            framed[self.frame.cell(cell)] = self.frame.cell(home.into()) as u8;
        }
        self.table.locate(&framed, self.frame.cell(blank))
    }

    fn open(&self) -> Open<'_> {
        Open { views: self.views, frame: self.frame, reader: self.table.reader() }
    }
}

/// A [`Lookup`] with its table at hand.
#[derive(Clone, Copy)]
#[repr(align(128))]
pub(crate) struct Open<'g> {
    pub views: u32,
    frame: Symmetry,
    reader: Reader<'g>,
}

impl<'g> Open<'g> {
    /// [`Reader::slide`], in the board's own cells.
    #[inline(always)]
    pub fn slide(&self, before: Placement, from: Cell, to: Cell) -> (Placement, Regions<'g>) {
        self.reader.slide(before, self.frame.cell(from), self.frame.cell(to))
    }

    /// [`Reader::entry`], in the board's own cells.
    #[inline(always)]
    pub fn entry(&self, placement: &Placement, regions: Regions, blank: Cell) -> &'g u8 {
        self.reader.entry(placement, regions, self.frame.cell(blank))
    }
}
