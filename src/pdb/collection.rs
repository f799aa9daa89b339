//! The heuristic of IDA*: the maximum over several additive partitions.
//!
//! A *partition* splits the tiles into disjoint patterns, and its value h_p is the sum of their
//! distances. Each h_p is admissible (see [`super::database`]), and so is the maximum over any of
//! them. Partitions often have a pattern in common, so each distinct pattern has one *slot*, in
//! which a search node keeps that pattern's state.

use super::collection_spec::{CollectionSpec, MAX_PARTITIONS, MAX_SLOTS, SlotSpec};
use super::database::{AbstractState, Pattern, PatternDatabase, PdbReader};
use super::move_pruning::PruningAutomaton;
use super::ranking::BlankRegions;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, PerCell, Symmetry, members};
use crate::puzzle::limits::MAX_TABLE_CELLS;

/// A [`CollectionSpec`] with its tables and its pruning automaton in memory.
pub(crate) struct PdbCollection {
    pub grid: Bitboard,
    pub automaton: PruningAutomaton,
    pub partition_count: usize,
    pub slots: Vec<PatternSlot>,
    /// For each tile, the slots whose pattern contains it.
    of_tile: [SlotMask; MAX_TABLE_CELLS],
    /// For each byte of a partition mask and each value of that byte, the slots of those
    /// partitions.
    of_partitions: [[SlotMask; 256]; MAX_PARTITIONS / 8],
}

/// A set of slots: bit `i` stands for the slot at index `i`.
pub(crate) type SlotMask = u64;

const _: () = assert!(MAX_SLOTS <= SlotMask::BITS as usize);

/// One pattern of a collection, with the database that has its distances.
pub(crate) struct PatternSlot {
    /// A bit for each partition that contains the pattern.
    pub partition_mask: u32,
    /// Maps the board's cells to the database's, so that congruent patterns share a database.
    symmetry: Symmetry,
    table: PatternDatabase,
}

impl PdbCollection {
    pub(super) fn new(
        spec: &CollectionSpec,
        automaton: PruningAutomaton,
        table: impl Fn(Pattern) -> PatternDatabase,
    ) -> Self {
        let mut collection = Self {
            grid: spec.grid.clone(),
            automaton,
            partition_count: spec.partition_count,
            slots: Vec::new(),
            of_tile: Default::default(),
            of_partitions: [[0; _]; _],
        };
        for (index, slot) in spec.slots.iter().enumerate() {
            let SlotSpec { homes, partition_mask, pattern, .. } = *slot;
            collection.slots.push(PatternSlot::new(slot, table(pattern)));
            members(homes).for_each(|tile| collection.of_tile[tile] |= 1 << index);
            for (of_byte, byte) in
                collection.of_partitions.iter_mut().zip(partition_mask.to_le_bytes())
            {
                for (slots, value) in of_byte.iter_mut().zip(0..=u8::MAX) {
                    *slots |= SlotMask::from(value & byte != 0) << index;
                }
            }
        }
        collection
    }

    /// A reader for each slot. If `N` exceeds the number of slots, the rest are unused copies.
    pub fn readers<const N: usize>(&self) -> [SlotReader<'_>; N] {
        std::array::from_fn(|index| self.slots[index % self.slots.len()].reader())
    }

    /// The slots whose distance changes when `tile` moves: one in each partition.
    #[inline(always)]
    pub fn slots_of_tile(&self, tile: u8) -> SlotMask {
        self.of_tile[usize::from(tile) % MAX_TABLE_CELLS]
    }

    /// The slots that belong to any partition in the mask.
    #[inline(always)]
    pub fn slots_in(&self, partition_mask: u32) -> SlotMask {
        let bytes = self.of_partitions.iter().zip(partition_mask.to_le_bytes());
        bytes.fold(0, |all, (of_byte, byte)| all | of_byte[usize::from(byte)])
    }

    /// The heuristic's value, given the state of each slot.
    pub fn h(&self, states: &[AbstractState]) -> u16 {
        self.h_values(states).into_iter().fold(0, u16::max)
    }

    /// h_p for each partition p, given the state of each slot.
    pub fn h_values(&self, states: &[AbstractState]) -> [u16; MAX_PARTITIONS] {
        let mut sums = [0; MAX_PARTITIONS];
        for (slot, state) in self.slots.iter().zip(states) {
            members(slot.partition_mask).for_each(|partition| sums[partition] += state.distance);
        }
        sums
    }
}

impl PatternSlot {
    pub(super) fn new(spec: &SlotSpec, table: PatternDatabase) -> Self {
        Self { partition_mask: spec.partition_mask, symmetry: spec.symmetry, table }
    }

    /// The pattern's state on a solvable board. `homes[cell]` is the home of the tile on `cell`.
    pub fn locate(&self, homes: &[u8], blank: Cell) -> AbstractState {
        let mut mapped = PerCell::default();
        for (cell, &home) in homes.iter().enumerate() {
            mapped[self.symmetry.cell(cell)] = self.symmetry.cell(home.into()) as u8;
        }
        self.table.locate(&mapped, self.symmetry.cell(blank))
    }

    pub(super) fn reader(&self) -> SlotReader<'_> {
        let Self { partition_mask, symmetry, ref table } = *self;
        SlotReader { partition_mask, symmetry, reader: table.reader() }
    }
}

/// A [`PatternSlot`] with its pointers resolved, for the hot loop.
#[derive(Clone, Copy)]
#[repr(align(128))]
pub(crate) struct SlotReader<'g> {
    pub partition_mask: u32,
    symmetry: Symmetry,
    reader: PdbReader<'g>,
}

impl<'g> SlotReader<'g> {
    /// [`PdbReader::slide`], in the board's own cells.
    #[inline(always)]
    pub fn slide(
        &self,
        before: AbstractState,
        from: Cell,
        to: Cell,
    ) -> (AbstractState, BlankRegions<'g>) {
        self.reader.slide(before, self.symmetry.cell(from), self.symmetry.cell(to))
    }

    /// [`PdbReader::entry`], in the board's own cells.
    #[inline(always)]
    pub fn entry(&self, state: &AbstractState, regions: BlankRegions, blank: Cell) -> &'g u8 {
        self.reader.entry(state, regions, self.symmetry.cell(blank))
    }
}
