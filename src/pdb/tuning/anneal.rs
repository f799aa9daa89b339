//! Simulated annealing over sets of candidates, for the fewest unpruned nodes.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::candidates::Candidate;
use super::options::TuningOptions;
use super::sample::NodeSample;
use crate::pdb::collection::PdbCollection;

/// A step that multiplies the nodes by r > 1 is accepted with probability r^(-1 / temperature). The
/// temperature falls geometrically from the first value to the second.
const TEMPERATURES: (f64, f64) = (0.05, 0.001);

/// The share of the steps that add a candidate with a pattern that is in use already. Few others
/// fit the limits on slots and tables.
const RELATED_SHARE: f64 = 0.8;

/// How much of each limit a collection takes.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub partitions: usize,
    pub slots: usize,
    pub tables: usize,
}

impl Usage {
    pub fn of<'a>(candidates: impl IntoIterator<Item = &'a Candidate, IntoIter: Clone>) -> Self {
        let candidates = candidates.into_iter();
        let slots = candidates.clone().flat_map(|candidate| &candidate.slots);
        Self {
            partitions: candidates.map(|candidate| candidate.images.len()).sum(),
            slots: slots.clone().unique_by(|slot| slot.homes).count(),
            tables: slots.unique_by(|slot| slot.pattern).count(),
        }
    }

    pub fn of_collection(pdbs: &PdbCollection, tables: usize) -> Self {
        Self { partitions: pdbs.partitions.len(), slots: pdbs.patterns.len(), tables }
    }

    pub fn is_within(self, limits: &TuningOptions) -> bool {
        self.partitions <= limits.max_partitions
            && self.slots <= limits.max_slots
            && self.tables <= limits.max_tables
    }
}

/// The best set found. Each candidate must be within the limits on its own.
///
/// A step adds a candidate, and removes random others until the set is within the limits again.
pub(super) fn choose<'c>(
    candidates: &'c [Candidate],
    sample: &NodeSample,
    options: &TuningOptions,
    rng: &mut impl Rng,
) -> Vec<&'c Candidate> {
    let unpruned = candidates.iter().map(|it| sample.unpruned(&it.images)).collect_vec();
    let nodes_with = |set: &[usize]| {
        let mut nodes = unpruned[set[0]].clone();
        for &other in &set[1..] {
            nodes.iter_mut().zip(&unpruned[other]).for_each(|(word, other)| *word &= other);
        }
        sample.weight_of(&nodes)
    };
    let slots_of = |index: usize| candidates[index].slots.iter().map(move |it| (it.homes, index));
    let with_pattern = (0..candidates.len()).flat_map(slots_of).into_group_map();

    let mut current = (nodes_with(&[0]), vec![0]);
    let mut best = current.clone();
    for step in 0..options.steps.get() {
        let added = if rng.random_bool(RELATED_SHARE) {
            let member = &candidates[*current.1.choose(rng).expect("it is never empty")];
            let slot = member.slots.choose(rng).expect("a partition has a pattern");
            *with_pattern[&slot.homes].choose(rng).expect("the member has it")
        } else {
            rng.random_range(0..candidates.len())
        };
        if current.1.contains(&added) {
            continue;
        }
        let mut set = [&[added], &current.1[..]].concat();
        while !Usage::of(set.iter().map(|&index| &candidates[index])).is_within(options) {
            set.swap_remove(rng.random_range(1..set.len()));
        }
        let (hot, cold) = TEMPERATURES;
        let temperature = hot * (cold / hot).powf(step as f64 / options.steps.get() as f64);
        let nodes = nodes_with(&set);
        if rng.random::<f64>() < (current.0 / nodes).powf(1.0 / temperature) {
            current = (nodes, set);
        }
        if current.0 < best.0 {
            best = current.clone();
        }
    }
    best.1.into_iter().sorted().map(|index| &candidates[index]).collect()
}
