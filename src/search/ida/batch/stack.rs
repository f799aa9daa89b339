//! The hot loop, which expands a batch of nodes at a time.
//!
//! Nearly every look-up misses the cache. So each stage first works out where all its entries lie
//! and asks for them, and only then reads any. Lists grow by a condition rather than under a
//! branch, which could not be predicted.

use super::Root;
use super::node::{Node, Step};
use crate::search::ida::subtrees::Subtrees;
use crate::search::ida::walker::{Harvest, Horizon, Stack};
use crate::tables::cpu::{Cpu, prefetch};
use crate::tables::{Guide, Open, PRUNED, Placement, Regions};

/// Nodes expanded together.
const BATCH: usize = 16;

/// A stack of nodes. They stay where they were written, and only their indices move.
pub(super) struct Batches<C, const PARTS: usize> {
    root: Root<C, PARTS>,
    horizon: Horizon,
    nodes: Vec<Node<PARTS>>,
    free: Vec<usize>,
    stack: Vec<usize>,
}

/// The work in hand on one batch.
struct Bench<'g, const PARTS: usize> {
    guide: &'g Guide,
    lookups: [Open<'g>; PARTS],
    parents: Vec<usize>,
    /// Each with the node that it leaves, and later with the node that it makes.
    steps: Vec<(usize, Step)>,
    placements: Vec<Placement>,
    /// For each look-up under way: its lookup, its regions, and then its entry.
    probes: Vec<Probe<'g>>,
}

#[derive(Clone, Copy)]
struct Probe<'g> {
    lookup: usize,
    regions: Regions<'g>,
    entry: &'g u8,
}

impl<C: Cpu, const PARTS: usize> Stack for Batches<C, PARTS> {
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, harvest: &mut Harvest) -> bool {
        let guide = self.root.guide.clone();
        let most_steps = BATCH * guide.grid.steps().len();
        let mut bench = Bench {
            guide: &guide,
            lookups: guide.open(),
            parents: Vec::with_capacity(BATCH),
            steps: vec![Default::default(); most_steps],
            placements: vec![Placement::default(); most_steps],
            probes: vec![
                Probe { lookup: 0, regions: Regions::NONE, entry: &0 };
                most_steps * guide.views
            ],
        };
        harvest.profile.resize(1 << u8::BITS, 0);
        self.root.cpu.run(
            #[inline(always)]
            || {
                let mut spent = 0;
                while spent < effort && harvest.solution.is_none() {
                    if self.stack.len() < BATCH
                        && let Some(prefix) = todo.0.pop()
                    {
                        self.admit(&prefix, &bench, harvest);
                        spent += prefix.len() as u64;
                    } else if self.stack.is_empty() {
                        break;
                    } else {
                        spent += self.expand_batch(&mut bench, harvest);
                    }
                }
            },
        );
        self.stack.is_empty() && todo.is_empty()
    }

    fn open(&self) -> Subtrees {
        self.subtrees_of(&self.stack)
    }

    /// Every other one of the oldest nodes, which have the largest subtrees.
    fn donate(&mut self) -> Subtrees {
        let oldest = self.stack.len().saturating_sub(2 * BATCH).min(2 * BATCH);
        let mut alternate = [true, false].into_iter().cycle();
        let given: Vec<_> =
            self.stack.extract_if(..oldest, |_| alternate.next() == Some(true)).collect();
        self.free.extend(&given);
        self.subtrees_of(&given)
    }

    fn stop_overshooting(&mut self) {
        self.horizon.overshoot_depth = Horizon::NO_OVERSHOOT;
    }
}

impl<C: Cpu, const PARTS: usize> Batches<C, PARTS> {
    pub fn new(root: Root<C, PARTS>, horizon: Horizon) -> Self {
        Self { root, horizon, nodes: Vec::new(), free: Vec::new(), stack: Vec::new() }
    }

    #[inline(always)]
    fn expand_batch(&mut self, bench: &mut Bench<PARTS>, harvest: &mut Harvest) -> u64 {
        bench.parents.clear();
        bench.parents.extend(self.stack.drain(self.stack.len().saturating_sub(BATCH)..));
        let steps = self.list_steps(bench, harvest);
        let steps = self.keep_steps_that_one_view_allows(bench, steps);
        self.make_children(bench, steps);
        self.ask_for_entries(bench, steps);
        self.free.extend(&bench.parents);
        self.keep_children_that_all_views_allow(bench, steps, harvest);
        harvest.nodes += bench.parents.len() as u64;
        bench.parents.len() as u64
    }

    /// Lists the moves that the automaton allows.
    #[inline(always)]
    fn list_steps(&self, bench: &mut Bench<PARTS>, harvest: &mut Harvest) -> usize {
        let (guide, steps) = (bench.guide, &mut bench.steps[..]);
        let (rows, directions) = (guide.automaton.rows(), guide.grid.steps().len());
        let mut count = 0;
        for &parent in &bench.parents {
            let core = &self.nodes[parent].core;
            let is_within_bound =
                (u64::from(core.depth) < self.horizon.overshoot_depth) | (core.tight == 0);
            harvest.profile[usize::from(core.depth)] += u64::from(is_within_bound);
            for (direction, &state) in rows[core.state as usize..][..directions].iter().enumerate()
            {
                steps[count] = (parent, core.step(guide, direction as u8, state));
                count += usize::from(state != PRUNED);
            }
        }
        count
    }

    /// Most moves fail, and a view without slack usually shows it in one look-up.
    #[inline(always)]
    fn keep_steps_that_one_view_allows(&self, bench: &mut Bench<PARTS>, count: usize) -> usize {
        let (nodes, steps) = (&self.nodes[..], &mut bench.steps[..count]);
        let (placements, probes) = (&mut bench.placements[..count], &mut bench.probes[..count]);
        for index in 0..count {
            let (parent, step) = (&nodes[steps[index].0], steps[index].1);
            let view = parent.core.tight.trailing_zeros() as usize;
            let lookup = bench.guide.lookup_in_view(step.tile, view) % PARTS;
            probes[index].lookup = lookup;
            (placements[index], probes[index].regions) = bench.lookups[lookup].slide(
                parent.placements[lookup],
                step.source(),
                step.target(),
            );
        }
        for (index, Probe { lookup, regions, entry }) in probes.iter_mut().enumerate() {
            *entry = bench.lookups[*lookup % PARTS].entry(
                &placements[index],
                *regions,
                steps[index].1.source(),
            );
        }
        let mut kept = 0;
        for index in 0..count {
            let is_uphill = placements[index].settle(*probes[index].entry);
            steps[kept] = steps[index];
            kept += usize::from(!is_uphill | (nodes[steps[index].0].core.tight == 0));
        }
        kept
    }

    /// Makes each step in a copy of its node, and asks for the entries that will settle it.
    #[inline(always)]
    fn make_children(&mut self, bench: &mut Bench<PARTS>, count: usize) {
        let (guide, mut probes) = (bench.guide, &mut bench.probes[..]);
        let rows = guide.automaton.rows();
        for (node, step) in &mut bench.steps[..count] {
            let (index, step) = (self.allocate(), *step);
            let [parent, child] = self.nodes.get_disjoint_mut([*node, index]).expect("a free node");
            *node = index;
            child.placements = parent.placements;
            child.core = parent.core;
            child.core.slide(step);
            prefetch(&rows[step.state as usize]);
            let mine;
            let lookups = guide.lookups_of(step.tile);
            (mine, probes) = probes.split_at_mut(lookups.len());
            for (&lookup, probe) in lookups.iter().zip(mine) {
                let lookup = usize::from(lookup) % PARTS;
                (child.placements[lookup], probe.regions) = bench.lookups[lookup].slide(
                    parent.placements[lookup],
                    step.source(),
                    step.target(),
                );
            }
        }
    }

    #[inline(always)]
    fn ask_for_entries(&self, bench: &mut Bench<PARTS>, count: usize) {
        let mut probes = &mut bench.probes[..];
        for &(index, step) in &bench.steps[..count] {
            let (placements, lookups) =
                (&self.nodes[index].placements, bench.guide.lookups_of(step.tile));
            let mine;
            (mine, probes) = probes.split_at_mut(lookups.len());
            for (&lookup, probe) in lookups.iter().zip(mine) {
                let lookup = usize::from(lookup) % PARTS;
                probe.entry =
                    bench.lookups[lookup].entry(&placements[lookup], probe.regions, step.source());
            }
        }
    }

    #[inline(always)]
    fn keep_children_that_all_views_allow(
        &mut self,
        bench: &Bench<PARTS>,
        count: usize,
        harvest: &mut Harvest,
    ) {
        let mut probes = &bench.probes[..];
        for &(index, step) in &bench.steps[..count] {
            let Node { placements, core } = &mut self.nodes[index];
            let mine;
            let lookups = bench.guide.lookups_of(step.tile);
            (mine, probes) = probes.split_at(lookups.len());
            let mut uphill = 0;
            for (&lookup, probe) in lookups.iter().zip(mine) {
                let lookup = usize::from(lookup) % PARTS;
                uphill |= bench.lookups[lookup].views
                    * u32::from(placements[lookup].settle(*probe.entry));
            }
            if uphill & core.tight != 0 {
                self.free.push(index);
                continue;
            }
            if u64::from(core.depth) == self.horizon.overshoot_depth {
                core.slack = core.slack.map(|slack| slack + 1);
            }
            core.tight = self.root.cpu.decrement(&mut core.slack, uphill);
            if u64::from(core.depth) >= self.horizon.bound && core.board == self.root.goal {
                harvest.offer(core.prefix());
                self.free.push(index);
            } else {
                self.stack.push(index);
            }
        }
    }

    #[inline(always)]
    fn admit(&mut self, prefix: &[u8], bench: &Bench<PARTS>, harvest: &mut Harvest) {
        match self.root.descend(prefix, self.horizon, &bench.lookups) {
            Some(node) if node.core.board == self.root.goal => harvest.offer(prefix.to_vec()),
            Some(node) => {
                let index = self.allocate();
                self.nodes[index] = node;
                self.stack.push(index);
            }
            None => {}
        }
    }

    #[inline(always)]
    fn allocate(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| {
            self.nodes.push(self.root.node);
            self.nodes.len() - 1
        })
    }

    fn subtrees_of(&self, indices: &[usize]) -> Subtrees {
        Subtrees(indices.iter().map(|&index| self.nodes[index].core.prefix()).collect())
    }
}
