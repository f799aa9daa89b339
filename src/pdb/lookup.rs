//! Pattern database look-ups, many at a time.
//!
//! A look-up computes its index from the cells of the tiles alone, so a search node needs no state
//! for each pattern. Each pass runs over all look-ups: one ranks them with vector instructions, one
//! prefetches their entries, and the last one reads them.

use super::database::PlacedPattern;
use super::limits::MAX_PATTERN_TILES;
use super::permutations;
use super::ranking::{Regions, SetSplitter};
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, PerCell};
use crate::runtime::simd::{Cpu, prefetch};

/// The most look-ups that can wait at once.
pub(crate) const MAX_LOOKUPS: usize = 512;

/// Look-ups that are ranked together, in the 32-bit lanes of a vector.
const LANES: usize = 16;

/// Look-ups that wait to be made. Each has a tag of type `T`, which comes back with its result.
pub(crate) struct Lookups<'t, T> {
    splitter: SetSplitter,
    /// The most tiles in any pattern.
    tiles: usize,
    len: usize,
    pending: [Pending<'t, T>; MAX_LOOKUPS],
    /// The cell of each tile, a byte each, on the database's board.
    cells: [u64; MAX_LOOKUPS],
    occupied: [[u16; 2]; MAX_LOOKUPS],
    regions: [&'t Regions; MAX_LOOKUPS],
    permutations: [u32; MAX_LOOKUPS],
}

#[derive(Clone, Copy)]
struct Pending<'t, T> {
    pattern: &'t PlacedPattern,
    entry: &'t u8,
    tag: T,
    blank: u8,
    bit: u8,
}

impl<'t, T: Copy + Default> Lookups<'t, T> {
    /// For look-ups in any of `patterns`, of which there must be at least one.
    pub fn new(grid: &Bitboard, patterns: &'t [PlacedPattern]) -> Self {
        let pattern = patterns.iter().max_by_key(|it| it.homes.count_ones()).expect("a pattern");
        Self {
            splitter: SetSplitter::new(grid),
            tiles: pattern.table.pattern.tiles(),
            len: 0,
            pending: [Pending { pattern, entry: &0, tag: T::default(), blank: 0, bit: 0 }; _],
            cells: [0; _],
            occupied: [[0; 2]; _],
            regions: [&Regions::NONE; _],
            permutations: [0; _],
        }
    }

    /// How many more look-ups can be added.
    #[inline(always)]
    pub fn room(&self) -> usize {
        MAX_LOOKUPS - self.len
    }

    /// Adds a look-up in each of `patterns`, for the board on which tile t stands on `cells[t]`.
    #[inline(always)]
    pub fn add(
        &mut self,
        cpu: Cpu,
        cells: &PerCell,
        blank: u8,
        patterns: impl IntoIterator<Item = (&'t PlacedPattern, T)>,
    ) {
        let mut len = self.len;
        for (pattern, tag) in patterns {
            let on_board = cpu.shuffle(cells, pattern.tiles);
            let in_table = cpu.shuffle(pattern.symmetry.images(), on_board);
            self.cells[len] = u64::from_le_bytes(in_table) | pattern.padding;
            let pending = &mut self.pending[len];
            (pending.pattern, pending.tag) = (pattern, tag);
            pending.blank = pattern.symmetry.cell(blank.into()) as u8;
            len += 1;
        }
        self.len = len;
    }

    /// Makes the look-ups. `report` gets each one's tag, and whether its excess is odd.
    #[inline(always)]
    pub fn resolve(&mut self, mut report: impl FnMut(T, bool)) {
        let len = std::mem::take(&mut self.len);
        match self.tiles {
            ..=6 => self.rank::<6>(len),
            _ => self.rank::<MAX_PATTERN_TILES>(len),
        }
        for ((pending, &occupied), regions) in
            self.pending[..len].iter().zip(&self.occupied).zip(&mut self.regions)
        {
            *regions = pending.pattern.table.ranking.regions_of_halves(occupied);
            prefetch(*regions);
        }
        let ranks = self.regions.iter().zip(&self.permutations);
        for (pending, (regions, &permutation)) in self.pending[..len].iter_mut().zip(ranks) {
            let table = &pending.pattern.table;
            let block = regions.block(pending.blank.into());
            let row = permutation as usize * table.ranking.row_words;
            pending.entry = &table.bits.mapped()[8 * row + block / 8];
            pending.bit = block as u8;
            prefetch(pending.entry);
        }
        for pending in &self.pending[..len] {
            report(pending.tag, u32::from(*pending.entry) >> (pending.bit % 8) & 1 == 1);
        }
    }

    /// The compiler turns this loop into vector instructions. Ranking a few stale look-ups too
    /// spares it a scalar loop for the rest.
    #[inline(always)]
    fn rank<const TILES: usize>(&mut self, len: usize) {
        let splitter = self.splitter;
        for index in 0..(len.div_ceil(LANES) * LANES).min(MAX_LOOKUPS) {
            let words = [self.cells[index] as u32, (self.cells[index] >> 32) as u32];
            let (mut cells, mut occupied) = ([0; TILES], 0);
            for (tile, cell) in cells.iter_mut().enumerate() {
                *cell = (words[tile / 4] >> (8 * (tile % 4)) & 0xff) as i32;
                occupied |= CellSet::unbounded_shl(1, *cell as u32);
            }
            self.occupied[index] = splitter.halves(occupied);
            self.permutations[index] = permutations::rank(&cells);
        }
    }
}
