//! The root node of a search over pattern databases.

use std::sync::Arc;

use super::node::{NodeHeader, PdbNode};
use crate::pdb::{AbstractState, PdbCollection};
use crate::puzzle::Classic;
use crate::puzzle::geometry::bitboard::PerCell;
use crate::runtime::simd::Cpu;
use crate::search::ida::dfs::Threshold;

/// The root node, and what all searches from it share.
#[derive(Clone)]
pub(super) struct PdbRoot<C, const SLOTS: usize> {
    pub cpu: C,
    pub pdbs: Arc<PdbCollection>,
    pub node: PdbNode<SLOTS>,
    pub goal: PerCell,
}

impl<C: Cpu, const SLOTS: usize> PdbRoot<C, SLOTS> {
    pub fn new(cpu: C, classic: &Classic, pdbs: Arc<PdbCollection>) -> Self {
        let goal: PerCell = std::array::from_fn(|cell| cell as u8);
        let board =
            goal.map(|cell| classic.homes.get(usize::from(cell)).map_or(cell, |&home| home as u8));
        let mut states = [AbstractState::default(); SLOTS];
        for (state, slot) in states.iter_mut().zip(&pdbs.slots) {
            *state = slot.locate(&board[..classic.homes.len()], classic.blank);
        }
        let header = NodeHeader::new(board, classic.blank, &pdbs);
        Self { node: PdbNode { states, header }, cpu, pdbs, goal }
    }

    /// The root with its slack in each partition. None if the root itself is pruned.
    #[inline(always)]
    pub fn within(&self, threshold: Threshold) -> Option<PdbNode<SLOTS>> {
        let mut node = self.node;
        let h_values = self.pdbs.h_values(&node.states);
        for (slack, &h) in node.header.slack.iter_mut().zip(&h_values[..self.pdbs.partition_count])
        {
            *slack = (threshold.limit_at(0).checked_sub(h.into())? / 2) as u8;
        }
        node.header.drop_loose_partitions(self.cpu);
        Some(node)
    }
}
