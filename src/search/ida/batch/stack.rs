//! The hot loop, which expands a batch of nodes at a time.
//!
//! Whether a move survives cannot be predicted, so lists grow by a condition, not under a branch.

use std::slice;

use super::Root;
use super::node::Node;
use super::probe::{Prober, Trial};
use crate::pdb::{Guide, Lookups, PRUNED};
use crate::runtime::simd::{Cpu, prefetch};
use crate::search::ida::subtrees::Subtrees;
use crate::search::ida::walker::{Harvest, Horizon, Stack};

/// Nodes expanded together.
const BATCH: usize = 32;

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
    prober: Prober<'g, PARTS>,
    parents: Vec<usize>,
    trials: Vec<Trial>,
    /// For each trial that got so far, the node that it makes.
    children: Vec<usize>,
}

impl<C: Cpu, const PARTS: usize> Stack for Batches<C, PARTS> {
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, harvest: &mut Harvest) -> bool {
        let guide = self.root.guide.clone();
        let mut bench = Bench {
            guide: &guide,
            prober: Prober::new(&guide),
            parents: Vec::with_capacity(BATCH),
            trials: vec![Trial::default(); BATCH * guide.grid.steps().len()],
            children: Vec::new(),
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
                        self.admit(&prefix, &mut bench, harvest);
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
        let count = self.list_trials(bench, harvest);
        let count = self.keep_trials_that_one_view_allows(bench, count);
        self.make_children(bench, count);
        self.free.extend(&bench.parents);
        self.keep_children_that_all_views_allow(bench, harvest);
        harvest.nodes += bench.parents.len() as u64;
        bench.parents.len() as u64
    }

    /// Lists the moves that the automaton allows.
    #[inline(always)]
    fn list_trials(&self, bench: &mut Bench<PARTS>, harvest: &mut Harvest) -> usize {
        let (guide, trials) = (bench.guide, &mut bench.trials[..]);
        let (rows, directions) = (guide.automaton.rows(), guide.grid.steps().len());
        let mut count = 0;
        for &parent in &bench.parents {
            let core = &self.nodes[parent].core;
            let is_within_bound =
                (u64::from(core.depth) < self.horizon.overshoot_depth) | (core.tight == 0);
            harvest.profile[usize::from(core.depth)] += u64::from(is_within_bound);
            let strictest = guide.lookups_in(core.strictest_views());
            for (direction, &state) in rows[core.state as usize..][..directions].iter().enumerate()
            {
                let step = core.step(guide, direction as u8, state);
                let lookups = first_of(strictest & guide.lookups_of(step.tile));
                trials[count] = Trial { parent, step, lookups, uphill: 0 };
                count += usize::from(state != PRUNED);
            }
        }
        count
    }

    /// Most moves fail, and a view without slack usually shows it in one look-up.
    #[inline(always)]
    fn keep_trials_that_one_view_allows(&self, bench: &mut Bench<PARTS>, count: usize) -> usize {
        let trials = &mut bench.trials[..count];
        bench.prober.probe(trials, &self.nodes);
        let mut kept = 0;
        for index in 0..count {
            let trial = trials[index];
            trials[kept] = trial;
            kept += usize::from(self.nodes[trial.parent].core.allows(trial.uphill));
        }
        kept
    }

    /// Makes each trial's step in a copy of its node, with the look-ups of all live views.
    #[inline(always)]
    fn make_children(&mut self, bench: &mut Bench<PARTS>, count: usize) {
        let (guide, trials) = (bench.guide, &mut bench.trials[..count]);
        let rows = guide.automaton.rows();
        bench.children.clear();
        for Trial { parent, step, lookups, .. } in &mut *trials {
            let child = self.allocate();
            bench.children.push(child);
            let [parent, child] =
                self.nodes.get_disjoint_mut([*parent, child]).expect("a free node");
            *child = *parent;
            child.core.slide(*step);
            prefetch(&rows[step.state as usize]);
            *lookups = parent.core.live_lookups(guide, *step);
        }
        for probe in bench.prober.probe(trials, &self.nodes) {
            self.nodes[bench.children[probe.trial()]].placements[probe.lookup()] = probe.placement;
        }
    }

    #[inline(always)]
    fn keep_children_that_all_views_allow(&mut self, bench: &Bench<PARTS>, harvest: &mut Harvest) {
        for (&node, &Trial { uphill, .. }) in bench.children.iter().zip(&bench.trials) {
            let core = &mut self.nodes[node].core;
            if !core.allows(uphill) {
                self.free.push(node);
                continue;
            }
            core.climb(self.root.cpu, uphill, self.horizon);
            if u64::from(core.depth) >= self.horizon.bound && core.board == self.root.goal {
                harvest.offer(core.prefix());
                self.free.push(node);
            } else {
                self.stack.push(node);
            }
        }
    }

    #[inline(always)]
    fn admit(&mut self, prefix: &[u8], bench: &mut Bench<PARTS>, harvest: &mut Harvest) {
        match self.descend(prefix, bench) {
            Some(node) if node.core.board == self.root.goal => harvest.offer(prefix.to_vec()),
            Some(node) => {
                let index = self.allocate();
                self.nodes[index] = node;
                self.stack.push(index);
            }
            None => {}
        }
    }

    /// The node at the end of `prefix`, just as the search would make it, unless it is pruned.
    #[inline(always)]
    fn descend(&self, prefix: &[u8], bench: &mut Bench<PARTS>) -> Option<Node<PARTS>> {
        let (guide, mut node) = (bench.guide, self.root.within(self.horizon)?);
        for &direction in prefix {
            let state = guide.automaton.rows()[node.core.state as usize + usize::from(direction)];
            if state == PRUNED {
                return None;
            }
            let step = node.core.step(guide, direction, state);
            let lookups = node.core.live_lookups(guide, step);
            let mut trial = Trial { parent: 0, step, lookups, uphill: 0 };
            for probe in bench.prober.probe(slice::from_mut(&mut trial), slice::from_ref(&node)) {
                node.placements[probe.lookup()] = probe.placement;
            }
            if !node.core.allows(trial.uphill) {
                return None;
            }
            node.core.slide(step);
            node.core.climb(self.root.cpu, trial.uphill, self.horizon);
        }
        Some(node)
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

#[inline(always)]
fn first_of(lookups: Lookups) -> Lookups {
    lookups & lookups.wrapping_neg()
}
