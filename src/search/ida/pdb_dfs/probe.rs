//! Pattern database look-ups, many at a time.
//!
//! Most look-ups miss the processor's cache twice: for the blank's region, and for the entry. So
//! they are done in three passes, each of which prefetches all that the next one will read.

use std::hint::select_unpredictable;

use super::node::{BlankMove, PdbNode};
use crate::pdb::{AbstractState, BlankRegions, PdbCollection, SlotMask, SlotReader};

/// A move that has not been pruned so far.
#[derive(Clone, Copy, Default)]
pub(super) struct CandidateMove {
    /// The index of the node that it leaves.
    pub parent: usize,
    pub step: BlankMove,
    /// The slots to look up for this move.
    pub slots: SlotMask,
    /// The partitions whose h the look-ups so far have shown to rise.
    pub h_increased: u32,
}

/// The look-up of one candidate move in one slot.
#[derive(Clone, Copy)]
pub(super) struct Probe<'g> {
    pub state: AbstractState,
    regions: BlankRegions<'g>,
    entry: &'g u8,
    candidate: u16,
    slot: u8,
    blank: u8,
}

impl Probe<'_> {
    #[inline(always)]
    pub fn candidate(&self) -> usize {
        self.candidate.into()
    }

    #[inline(always)]
    pub fn slot(&self) -> usize {
        self.slot.into()
    }
}

/// A collection's databases, and a buffer for the look-ups in progress.
pub(super) struct Prober<'g, const SLOTS: usize> {
    slots: [SlotReader<'g>; SLOTS],
    probes: Vec<Probe<'g>>,
}

impl<'g, const SLOTS: usize> Prober<'g, SLOTS> {
    pub fn new(pdbs: &'g PdbCollection) -> Self {
        Self { slots: pdbs.readers(), probes: Vec::new() }
    }

    /// Looks up the `slots` of each candidate, which must have at least one, and adds to its
    /// `h_increased`. Returns the new abstract states.
    #[inline(always)]
    pub fn probe(&mut self, moves: &mut [CandidateMove], nodes: &[PdbNode<SLOTS>]) -> &[Probe<'g>] {
        debug_assert!(moves.iter().all(|candidate| candidate.slots != 0));
        let count = moves.iter().map(|candidate| candidate.slots.count_ones() as usize).sum();
        if self.probes.len() < count {
            let (state, regions) = (AbstractState::default(), BlankRegions::NONE);
            let filler = Probe { state, regions, entry: &0, candidate: 0, slot: 0, blank: 0 };
            self.probes.resize(count, filler);
        }
        let probes = &mut self.probes[..count];

        // One flat loop, because the processor would mispredict the end of an inner loop over
        // slots.
        let (mut index, mut done) = (0, 0);
        for probe in &mut *probes {
            let CandidateMove { parent, step, slots, .. } = moves[index];
            let left = slots & !done;
            let slot = left.trailing_zeros() as usize;
            let before = nodes[parent].states[slot];
            (probe.state, probe.regions) =
                self.slots[slot].slide(before, step.source(), step.target());
            (probe.candidate, probe.slot, probe.blank) =
                (index as u16, slot as u8, step.source() as u8);
            let is_last = left & (left - 1) == 0;
            let up_to_this_one = left ^ (left - 1);
            done = select_unpredictable(is_last, 0, up_to_this_one);
            index += usize::from(is_last);
        }
        for probe in &mut *probes {
            let slot = &self.slots[probe.slot()];
            probe.entry = slot.entry(&probe.state, probe.regions, probe.blank.into());
        }
        for probe in &mut *probes {
            let h_increased = probe.state.apply_entry(*probe.entry);
            let partition_mask = self.slots[probe.slot()].partition_mask;
            moves[probe.candidate()].h_increased |= partition_mask * u32::from(h_increased);
        }
        probes
    }
}
