//! The hot loop, which expands a batch of nodes at a time so that their cache misses overlap.
//!
//! The processor cannot predict whether a move is pruned. So lists are filtered without a branch:
//! each item is written, and the length grows by 0 or 1.

use std::slice;

use super::node::{PdbNode, PdbRoot};
use super::probe::{CandidateMove, Prober};
use crate::pdb::{PRUNED, PdbCollection, SlotMask, Weighted};
use crate::runtime::simd::{Cpu, prefetch};
use crate::search::ida::dfs::{
    Dfs, DfsFactory, Expansion, LAYER_BYTES, Layer, LayerNode, Threshold,
};
use crate::search::ida::subtrees::{Prefix, Subtrees};

/// Nodes expanded together.
const BATCH: usize = 32;

/// A depth-first search. Nodes stay where they were written in `nodes`; `stack` and `free` hold
/// their indices.
struct BatchedDfs<C, const SLOTS: usize> {
    root: PdbRoot<C, SLOTS>,
    threshold: Threshold,
    nodes: Vec<PdbNode<SLOTS>>,
    free: Vec<usize>,
    stack: Vec<usize>,
}

/// Buffers for expanding one batch.
struct Batch<'g, const SLOTS: usize> {
    pdbs: &'g PdbCollection,
    prober: Prober<'g, SLOTS>,
    parents: Vec<usize>,
    moves: Vec<CandidateMove>,
    /// For each candidate that passed the first look-up, the index of its child node.
    children: Vec<usize>,
}

impl<'g, const SLOTS: usize> Batch<'g, SLOTS> {
    #[inline(always)]
    fn new(pdbs: &'g PdbCollection) -> Self {
        Self {
            pdbs,
            prober: Prober::new(pdbs),
            parents: Vec::with_capacity(BATCH),
            moves: vec![CandidateMove::default(); BATCH * pdbs.grid.steps().len()],
            children: Vec::new(),
        }
    }
}

impl<C: Cpu, const SLOTS: usize> DfsFactory for PdbRoot<C, SLOTS> {
    fn root_h(&self) -> u64 {
        self.pdbs.h(&self.node.states).into()
    }

    fn max_depth(&self) -> u64 {
        // The deepest node makes its children before they are pruned, which takes one more move.
        self.node.header.max_depth() as u64 - 1
    }

    fn new_dfs(&self, threshold: Threshold) -> Box<dyn Dfs> {
        let (nodes, free, stack) = Default::default();
        Box::new(BatchedDfs { root: self.clone(), threshold, nodes, free, stack })
    }

    fn root_layer(&self, threshold: Threshold) -> Box<dyn Layer> {
        let nodes = vec![self.within(threshold).expect("no threshold is below the root's h")];
        let (free, stack) = Default::default();
        Box::new(BatchedDfs { root: self.clone(), threshold, nodes, free, stack })
    }
}

/// Sampling for the progress estimate. It calls `expand_batch` too, so it sees the same tree.
impl<C: Cpu, const SLOTS: usize> Layer for BatchedDfs<C, SLOTS> {
    fn width(&self) -> usize {
        let bytes = size_of::<PdbNode<SLOTS>>() * self.root.pdbs.grid.steps().len();
        (LAYER_BYTES / bytes).min(1024)
    }

    fn advance(&mut self, parents: &[Weighted<LayerNode>]) -> Vec<Weighted<LayerNode>> {
        let mut weights = vec![None; self.nodes.len()];
        parents.iter().for_each(|parent| weights[parent.item.id] = Some(parent.weight));
        self.free = (0..weights.len()).filter(|&id| weights[id].is_none()).collect();
        let pdbs = self.root.pdbs.clone();
        let (mut batch, mut children) = (Batch::new(&pdbs), Vec::new());
        let mut result =
            Expansion { nodes_by_depth: vec![0; 1 << u8::BITS], ..Expansion::default() };
        for parents in parents.chunks(BATCH) {
            self.stack.extend(parents.iter().map(|parent| parent.item.id));
            self.root.cpu.run(
                #[inline(always)]
                || self.expand_batch(&mut batch, &mut result),
            );
            // The stack now has the children that were not pruned, in the order of the batch.
            let mut kept = self.stack.drain(..).peekable();
            for (id, candidate) in batch.children.iter().zip(&batch.moves) {
                if let (Some(id), Some(weight)) = (kept.next_if_eq(id), weights[candidate.parent]) {
                    let slack = self.nodes[id].header.least_slack().into();
                    children.push(Weighted { item: LayerNode { id, slack }, weight });
                }
            }
        }
        children
    }

    fn prefix(&self, node: LayerNode) -> Prefix {
        self.nodes[node.id].header.prefix()
    }
}

impl<C: Cpu, const SLOTS: usize> Dfs for BatchedDfs<C, SLOTS> {
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, result: &mut Expansion) -> bool {
        let pdbs = self.root.pdbs.clone();
        let mut batch = Batch::new(&pdbs);
        result.nodes_by_depth.resize(1 << u8::BITS, 0);
        self.root.cpu.run(
            #[inline(always)]
            || {
                let mut spent = 0;
                while spent < effort && result.solution.is_none() {
                    if self.stack.len() < BATCH
                        && let Some(prefix) = todo.0.pop()
                    {
                        self.push_subtree(&prefix, &mut batch, result);
                        spent += prefix.len() as u64;
                    } else if self.stack.is_empty() {
                        break;
                    } else {
                        spent += self.expand_batch(&mut batch, result);
                    }
                }
            },
        );
        self.stack.is_empty() && todo.is_empty()
    }

    fn open(&self) -> Subtrees {
        self.subtrees_of(&self.stack)
    }

    /// Gives away every second node from the bottom of the stack, where subtrees are largest.
    fn split_off(&mut self) -> Subtrees {
        let oldest = self.stack.len().saturating_sub(2 * BATCH).min(2 * BATCH);
        let mut alternate = [true, false].into_iter().cycle();
        let given: Vec<_> =
            self.stack.extract_if(..oldest, |_| alternate.next() == Some(true)).collect();
        self.free.extend(&given);
        self.subtrees_of(&given)
    }

    fn stop_overshooting(&mut self) {
        self.threshold.overshoot_depth = Threshold::NO_OVERSHOOT;
    }
}

impl<C: Cpu, const SLOTS: usize> BatchedDfs<C, SLOTS> {
    /// Replaces the top nodes of the stack by their children that are not pruned. Returns the
    /// number of nodes expanded.
    #[inline(always)]
    fn expand_batch(&mut self, batch: &mut Batch<SLOTS>, result: &mut Expansion) -> u64 {
        batch.parents.clear();
        batch.parents.extend(self.stack.drain(self.stack.len().saturating_sub(BATCH)..));
        let count = self.list_moves(batch, result);
        let count = self.prune_by_one_partition(batch, count);
        self.make_children(batch, count);
        self.free.extend(&batch.parents);
        self.prune_by_all_partitions(batch, result);
        result.nodes += batch.parents.len() as u64;
        batch.parents.len() as u64
    }

    /// Lists the moves that the automaton allows.
    #[inline(always)]
    fn list_moves(&self, batch: &mut Batch<SLOTS>, result: &mut Expansion) -> usize {
        let (pdbs, moves) = (batch.pdbs, &mut batch.moves[..]);
        let (rows, directions) = (pdbs.automaton.rows(), pdbs.grid.steps().len());
        let mut count = 0;
        for &parent in &batch.parents {
            let header = &self.nodes[parent].header;
            let is_within_limit =
                (u64::from(header.depth) < self.threshold.overshoot_depth) | (header.tight == 0);
            result.nodes_by_depth[usize::from(header.depth)] += u64::from(is_within_limit);
            let tightest = pdbs.slots_in(header.tightest_partitions());
            for (direction, &state) in
                rows[header.state as usize..][..directions].iter().enumerate()
            {
                let step = header.step(pdbs, direction as u8, state);
                let slots = first_of(tightest & pdbs.slots_of_tile(step.tile));
                moves[count] = CandidateMove { parent, step, slots, h_increased: 0 };
                count += usize::from(state != PRUNED);
            }
        }
        count
    }

    /// Most moves are pruned, and one look-up in a tight partition usually shows it.
    #[inline(always)]
    fn prune_by_one_partition(&self, batch: &mut Batch<SLOTS>, count: usize) -> usize {
        let moves = &mut batch.moves[..count];
        batch.prober.probe(moves, &self.nodes);
        let mut kept = 0;
        for index in 0..count {
            let candidate = moves[index];
            moves[kept] = candidate;
            kept += usize::from(self.nodes[candidate.parent].header.allows(candidate.h_increased));
        }
        kept
    }

    /// Makes each candidate move in a copy of its parent, with look-ups for all active partitions.
    #[inline(always)]
    fn make_children(&mut self, batch: &mut Batch<SLOTS>, count: usize) {
        let (pdbs, moves) = (batch.pdbs, &mut batch.moves[..count]);
        let rows = pdbs.automaton.rows();
        batch.children.clear();
        for CandidateMove { parent, step, slots, .. } in &mut *moves {
            let child = self.allocate();
            batch.children.push(child);
            let [parent, child] =
                self.nodes.get_disjoint_mut([*parent, child]).expect("a free node");
            *child = *parent;
            child.header.slide(*step);
            prefetch(&rows[step.state as usize]);
            *slots = parent.header.active_slots(pdbs, *step);
        }
        for probe in batch.prober.probe(moves, &self.nodes) {
            self.nodes[batch.children[probe.candidate()]].states[probe.slot()] = probe.state;
        }
    }

    /// Pushes the children that no tight partition prunes, and records any that is the goal.
    #[inline(always)]
    fn prune_by_all_partitions(&mut self, batch: &Batch<SLOTS>, result: &mut Expansion) {
        for (&node, &CandidateMove { h_increased, .. }) in batch.children.iter().zip(&batch.moves) {
            let header = &mut self.nodes[node].header;
            if !header.allows(h_increased) {
                self.free.push(node);
                continue;
            }
            header.consume_slack(self.root.cpu, h_increased, self.threshold);
            if u64::from(header.depth) >= self.threshold.f_limit && header.board == self.root.goal {
                result.record_solution(header.prefix());
                self.free.push(node);
            } else {
                self.stack.push(node);
            }
        }
    }

    #[inline(always)]
    fn push_subtree(&mut self, prefix: &[u8], batch: &mut Batch<SLOTS>, result: &mut Expansion) {
        let Some(node) = self.replay(prefix, batch) else { return };
        if node.header.board == self.root.goal {
            return result.record_solution(prefix.to_vec());
        }
        let index = self.allocate();
        self.nodes[index] = node;
        self.stack.push(index);
    }

    /// The node at the end of `prefix`, just as the search would make it, unless it is pruned.
    #[inline(always)]
    fn replay(&self, prefix: &[u8], batch: &mut Batch<SLOTS>) -> Option<PdbNode<SLOTS>> {
        let (pdbs, mut node) = (batch.pdbs, self.root.within(self.threshold)?);
        for &direction in prefix {
            let state = pdbs.automaton.rows()[node.header.state as usize + usize::from(direction)];
            if state == PRUNED {
                return None;
            }
            let step = node.header.step(pdbs, direction, state);
            let slots = node.header.active_slots(pdbs, step);
            let mut candidate = CandidateMove { parent: 0, step, slots, h_increased: 0 };
            for probe in batch.prober.probe(slice::from_mut(&mut candidate), slice::from_ref(&node))
            {
                node.states[probe.slot()] = probe.state;
            }
            if !node.header.allows(candidate.h_increased) {
                return None;
            }
            node.header.slide(step);
            node.header.consume_slack(self.root.cpu, candidate.h_increased, self.threshold);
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
        Subtrees(indices.iter().map(|&index| self.nodes[index].header.prefix()).collect())
    }
}

/// The lowest set bit.
#[inline(always)]
fn first_of(slots: SlotMask) -> SlotMask {
    slots & slots.wrapping_neg()
}
