//! A plan with its tables: all that a search needs, ready to use.

use super::automaton::Automaton;
use super::grid::{Grid, PerCell, Symmetry, members};
use super::layout::Regions;
use super::pattern::{Pattern, PatternTable, Placement, Reader};
use super::plan::{MAX_VIEWS, Plan};
use crate::budget::limits::MAX_TABLE_CELLS;
use crate::puzzle::Cell;

/// A heuristic and a pruning automaton for one grid and home of the blank.
pub(crate) struct Guide {
    pub grid: Grid,
    pub automaton: Automaton,
    pub views: usize,
    pub lookups: Vec<Lookup>,
    /// For each tile, the lookups that it takes part in.
    of_tile: [Vec<u8>; MAX_TABLE_CELLS],
    /// For each tile and view, the one lookup that they share.
    of_tile_in_view: [[u8; MAX_VIEWS]; MAX_TABLE_CELLS],
}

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
            of_tile_in_view: Default::default(),
        };
        for (part, index) in plan.parts.iter().zip(0..) {
            guide.lookups.push(Lookup {
                views: part.views,
                frame: part.frame,
                table: table(part.pattern),
            });
            for tile in members(part.homes) {
                guide.of_tile[tile].push(index);
                members(part.views).for_each(|view| guide.of_tile_in_view[tile][view] = index);
            }
        }
        guide
    }

    /// The lookups, ready for a stretch of searching; repeated to fill the array.
    pub fn open<const N: usize>(&self) -> [Open<'_>; N] {
        std::array::from_fn(|index| self.lookups[index % self.lookups.len()].open())
    }

    /// The lookups whose distance changes when `tile` moves.
    #[inline(always)]
    pub fn lookups_of(&self, tile: u8) -> &[u8] {
        &self.of_tile[usize::from(tile) % MAX_TABLE_CELLS]
    }

    /// The lookup of `view` whose distance changes when `tile` moves.
    #[inline(always)]
    pub fn lookup_in_view(&self, tile: u8, view: usize) -> usize {
        self.of_tile_in_view[usize::from(tile) % MAX_TABLE_CELLS][view % MAX_VIEWS].into()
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
