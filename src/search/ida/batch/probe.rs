//! Table look-ups, many at a time.
//!
//! Most look-ups miss the cache twice: for the blank's region, and for the entry. So each stage
//! asks for all that the next one will read.

use std::hint::select_unpredictable;

use super::node::{Node, Step};
use crate::pdb::{Guide, Lookups, Open, Placement, Regions};

/// A step that is being tried.
#[derive(Clone, Copy, Default)]
pub(super) struct Trial {
    /// The index of the node that it leaves.
    pub parent: usize,
    pub step: Step,
    /// The lookups to put it to.
    pub lookups: Lookups,
    /// The views in which it has been seen to lead uphill.
    pub uphill: u32,
}

/// What one trial does to one lookup.
#[derive(Clone, Copy)]
pub(super) struct Probe<'g> {
    pub placement: Placement,
    regions: Regions<'g>,
    entry: &'g u8,
    trial: u16,
    lookup: u8,
    blank: u8,
}

impl Probe<'_> {
    #[inline(always)]
    pub fn trial(&self) -> usize {
        self.trial.into()
    }

    #[inline(always)]
    pub fn lookup(&self) -> usize {
        self.lookup.into()
    }
}

/// A guide's tables, and room for the look-ups that are under way.
pub(super) struct Prober<'g, const PARTS: usize> {
    lookups: [Open<'g>; PARTS],
    probes: Vec<Probe<'g>>,
}

impl<'g, const PARTS: usize> Prober<'g, PARTS> {
    pub fn new(guide: &'g Guide) -> Self {
        Self { lookups: guide.open(), probes: Vec::new() }
    }

    /// Makes the look-ups of each trial, which must have at least one.
    #[inline(always)]
    pub fn probe(&mut self, trials: &mut [Trial], nodes: &[Node<PARTS>]) -> &[Probe<'g>] {
        debug_assert!(trials.iter().all(|trial| trial.lookups != 0));
        let count = trials.iter().map(|trial| trial.lookups.count_ones() as usize).sum();
        if self.probes.len() < count {
            let (placement, regions) = (Placement::default(), Regions::NONE);
            let filler = Probe { placement, regions, entry: &0, trial: 0, lookup: 0, blank: 0 };
            self.probes.resize(count, filler);
        }
        let probes = &mut self.probes[..count];

        // One flat loop, for the end of each trial's look-ups could not be predicted.
        let (mut index, mut done) = (0, 0);
        for probe in &mut *probes {
            let Trial { parent, step, lookups, .. } = trials[index];
            let left = lookups & !done;
            let lookup = left.trailing_zeros() as usize;
            let before = nodes[parent].placements[lookup];
            (probe.placement, probe.regions) =
                self.lookups[lookup].slide(before, step.source(), step.target());
            (probe.trial, probe.lookup, probe.blank) =
                (index as u16, lookup as u8, step.source() as u8);
            let is_last = left & (left - 1) == 0;
            let up_to_this_one = left ^ (left - 1);
            done = select_unpredictable(is_last, 0, up_to_this_one);
            index += usize::from(is_last);
        }
        for probe in &mut *probes {
            let lookup = &self.lookups[probe.lookup()];
            probe.entry = lookup.entry(&probe.placement, probe.regions, probe.blank.into());
        }
        for probe in &mut *probes {
            let is_uphill = probe.placement.settle(*probe.entry);
            let views = self.lookups[probe.lookup()].views;
            trials[probe.trial()].uphill |= views * u32::from(is_uphill);
        }
        probes
    }
}
