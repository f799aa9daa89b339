//! The hot loop, which expands a batch of nodes at a time so that their cache misses overlap.
//!
//! The processor cannot predict whether a move is pruned. So lists are filtered without a branch:
//! each item is written, and the length grows by 0 or 1.

use std::iter::from_fn;

use super::node::{Candidate, PdbNode, all_if};
use crate::pdb::{Lookups, MAX_PARTITIONS, PRUNED, PartitionMask, PdbCollection};
use crate::runtime::simd::{Cpu, prefetch};

/// Nodes expanded together.
pub(super) const BATCH: usize = 32;

/// The most moves out of a node: a shape of 32 cells has at most 5 axes, or 6 neighbours a cell.
const MAX_MOVES: usize = 8;

const MAX_CANDIDATES: usize = BATCH * MAX_MOVES;

/// Buffers for expanding one batch.
pub(super) struct Batch<'t> {
    pdbs: &'t PdbCollection,
    lookups: Lookups<'t, Tag>,
    candidates: [Candidate; MAX_CANDIDATES],
    len: usize,
}

/// What a look-up is for.
#[derive(Clone, Copy, Default)]
struct Tag {
    partitions: PartitionMask,
    candidate: u32,
}

impl<'t> Batch<'t> {
    #[inline(always)]
    pub fn new(pdbs: &'t PdbCollection) -> Self {
        let lookups = Lookups::new(&pdbs.grid, &pdbs.patterns);
        Self { pdbs, lookups, candidates: [Candidate::default(); _], len: 0 }
    }

    /// The moves out of up to [`BATCH`] nodes that are not pruned.
    #[inline(always)]
    pub fn surviving_moves(&mut self, cpu: Cpu, parents: &[PdbNode]) -> &[Candidate] {
        self.list_moves(parents);
        self.look_up_one_partition(cpu, parents);
        self.retain(|it| it.rising & it.known & parents[it.parent as usize].tight == 0);
        self.look_up_other_partitions(cpu, parents);
        self.retain(|it| it.rising & parents[it.parent as usize].tight == 0);
        &self.candidates[..self.len]
    }

    /// Lists the moves that the automaton allows.
    #[inline(always)]
    fn list_moves(&mut self, parents: &[PdbNode]) {
        let (rows, directions) = (self.pdbs.automaton.rows(), self.pdbs.grid.steps().len());
        let mut len = 0;
        for (node, parent) in parents.iter().zip(0..) {
            for (&state, direction) in rows[node.state as usize..][..directions].iter().zip(0..) {
                let it = &mut self.candidates[len % MAX_CANDIDATES];
                (it.parent, it.state, it.direction) = (parent, state, direction);
                len += usize::from(state != PRUNED);
            }
        }
        self.len = len;
    }

    /// Half of the moves are pruned, and one look-up in a tight partition usually shows it.
    #[inline(always)]
    fn look_up_one_partition(&mut self, cpu: Cpu, parents: &[PdbNode]) {
        let pdbs = self.pdbs;
        for (it, candidate) in self.candidates[..self.len].iter_mut().zip(0..) {
            let node = &parents[it.parent as usize];
            node.describe(cpu, pdbs, it);
            let (of_tile, first) =
                (pdbs.of_tile(it.tile), node.tightest_partition() % MAX_PARTITIONS);
            it.known = of_tile.shared_by[first];
            let pattern = &pdbs.patterns[usize::from(of_tile.index[first])];
            let lookup = (pattern, Tag { partitions: it.known, candidate });
            self.lookups.add(cpu, &node.cells_after(it.from), it.from, [lookup]);
        }
        self.resolve();
    }

    #[inline(always)]
    fn look_up_other_partitions(&mut self, cpu: Cpu, parents: &[PdbNode]) {
        let (pdbs, rows) = (self.pdbs, self.pdbs.automaton.rows());
        let mut candidate = 0;
        while candidate < self.len {
            while candidate < self.len && self.lookups.room() >= MAX_PARTITIONS {
                let it = &self.candidates[candidate % MAX_CANDIDATES];
                prefetch(&rows[it.state as usize]);
                let (node, of_tile) = (&parents[it.parent as usize], pdbs.of_tile(it.tile));
                let mut left = node.active & !it.known;
                let lookups = from_fn(|| {
                    let first = (left != 0).then(|| left.trailing_zeros() as usize)?;
                    let partitions = of_tile.shared_by[first];
                    left &= !partitions;
                    let pattern = &pdbs.patterns[usize::from(of_tile.index[first])];
                    Some((pattern, Tag { partitions, candidate: candidate as u32 }))
                });
                self.lookups.add(cpu, &node.cells_after(it.from), it.from, lookups);
                candidate += 1;
            }
            self.resolve();
        }
    }

    #[inline(always)]
    fn resolve(&mut self) {
        self.lookups.resolve(|Tag { partitions, candidate }, is_odd| {
            self.candidates[candidate as usize % MAX_CANDIDATES].rising ^=
                partitions & all_if(is_odd);
        });
    }

    #[inline(always)]
    fn retain(&mut self, keep: impl Fn(&Candidate) -> bool) {
        let mut kept = 0;
        for index in 0..self.len.min(MAX_CANDIDATES) {
            let candidate = self.candidates[index];
            self.candidates[kept % MAX_CANDIDATES] = candidate;
            kept += usize::from(keep(&candidate));
        }
        self.len = kept;
    }
}
