//! Table look-ups, many at a time.
//!
//! Most look-ups miss the cache twice: for the blank's region, and for the entry. So each stage
//! asks for all that the next one will read.

use super::node::{Node, Step};
use crate::tables::{Guide, Lookups, Open, Placement, Regions};

/// A step that is being tried.
#[derive(Clone, Copy, Default)]
pub(super) struct Trial {
    /// The index of the node that it leaves, and later of the node that it makes.
    pub node: usize,
    pub step: Step,
    /// The lookups that it has yet to be put to.
    pub pending: Lookups,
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

    /// Makes the pending look-ups of each trial, which must have at least one.
    #[inline(always)]
    pub fn probe(&mut self, trials: &mut [Trial], nodes: &[Node<PARTS>]) -> &[Probe<'g>] {
        let count = trials.iter().map(|trial| trial.pending.count_ones() as usize).sum();
        if self.probes.len() < count {
            let (placement, regions) = (Placement::default(), Regions::NONE);
            let filler = Probe { placement, regions, entry: &0, trial: 0, lookup: 0, blank: 0 };
            self.probes.resize(count, filler);
        }
        let probes = &mut self.probes[..count];

        // One flat loop, for the end of each trial's look-ups could not be predicted.
        let mut index = 0;
        for probe in &mut *probes {
            let Trial { node, step, pending, .. } = &mut trials[index];
            let lookup = pending.trailing_zeros() as usize;
            let before = nodes[*node].placements[lookup];
            (probe.placement, probe.regions) =
                self.lookups[lookup].slide(before, step.source(), step.target());
            (probe.trial, probe.lookup, probe.blank) =
                (index as u16, lookup as u8, step.source() as u8);
            *pending &= *pending - 1;
            index += usize::from(*pending == 0);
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
