//! A node of the search over pattern databases, and the moves out of it.

use std::hint::select_unpredictable;
use std::sync::Arc;

use crate::pdb::{AbstractState, AutomatonState, PdbCollection, SlotMask};
use crate::puzzle::Classic;
use crate::puzzle::geometry::bitboard::{PerCell, members};
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::runtime::simd::{Cpu, Lanes};
use crate::search::ida::dfs::Threshold;
use crate::search::ida::subtrees::Prefix;

/// A search node. A child starts as a copy of its parent, so no move is ever undone.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct PdbNode<const SLOTS: usize> {
    /// The state of each pattern, by the pattern's slot in the collection.
    pub states: [AbstractState; SLOTS],
    pub header: NodeHeader,
}

/// The part of a node that has the same size for all collections.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct NodeHeader {
    /// The home of each cell's tile.
    pub board: PerCell,
    /// For each partition p, (f_limit - g - h_p) / 2: how many more moves may raise h_p.
    pub slack: Lanes,
    /// The directions of the moves from the root, `move_bits` bits each.
    packed_path: [u8; PATH_BYTES],
    /// The partitions that this subtree still uses. Only their slack and slots are up to date.
    pub active: u32,
    /// The active partitions with a slack of 0.
    pub tight: u32,
    /// The state of the move pruning automaton.
    pub state: AutomatonState,
    /// g, the number of moves from the root.
    pub depth: u8,
    blank: u8,
    /// The bits that a direction takes in `packed_path`.
    move_bits: u8,
}

/// Two cache lines (128 bytes) less the header's other 80 bytes. That holds 192 moves on two axes
/// and 96 on more, and so caps the threshold at 189 and 93. Beyond that, linear conflicts take
/// over.
const PATH_BYTES: usize = 48;

impl NodeHeader {
    pub fn new(board: PerCell, blank: usize, pdbs: &PdbCollection) -> Self {
        Self {
            board,
            slack: Lanes::default(),
            packed_path: [0; _],
            active: u32::MAX >> (u32::BITS as usize - pdbs.partition_count),
            tight: 0,
            state: pdbs.automaton.start(blank),
            depth: 0,
            blank: blank as u8,
            move_bits: if pdbs.grid.shape().axes() == 2 { 2 } else { 4 },
        }
    }

    pub fn max_depth(&self) -> usize {
        8 * PATH_BYTES / usize::from(self.move_bits)
    }

    /// The move in `direction`, which takes the automaton to `state`.
    #[inline(always)]
    pub fn step(&self, pdbs: &PdbCollection, direction: u8, state: AutomatonState) -> BlankMove {
        let from = pdbs.grid.steps()[usize::from(direction)][cell(self.blank)];
        BlankMove { state, direction, tile: self.board[cell(from)], from, to: self.blank }
    }

    /// The slots of active partitions that `step` changes.
    #[inline(always)]
    pub fn active_slots(&self, pdbs: &PdbCollection, step: BlankMove) -> SlotMask {
        pdbs.slots_in(self.active) & pdbs.slots_of_tile(step.tile)
    }

    /// Makes a move, but leaves the slots and the slack as they are.
    #[inline(always)]
    pub fn slide(&mut self, step: BlankMove) {
        let bit = usize::from(self.depth) * usize::from(self.move_bits);
        self.packed_path[bit / 8] |= step.direction << (bit % 8);
        self.board.swap(cell(step.from), cell(step.to));
        (self.blank, self.state, self.depth) = (step.from, step.state, self.depth + 1);
    }

    /// The pruning test: whether g + h stays within the threshold after a move that raises h_p for
    /// the partitions in `h_increased`.
    #[inline(always)]
    pub fn allows(&self, h_increased: u32) -> bool {
        h_increased & self.tight == 0
    }

    /// Takes 1 from the slack of the partitions in `h_increased`, after a move that was allowed.
    #[inline(always)]
    pub fn consume_slack(&mut self, cpu: impl Cpu, h_increased: u32, threshold: Threshold) {
        if u64::from(self.depth) == threshold.overshoot_depth {
            // From here on the threshold is 2 higher, which is 1 more slack.
            self.slack = self.slack.map(|slack| slack + 1);
        }
        cpu.decrement(&mut self.slack, h_increased & self.active);
        self.drop_loose_partitions(cpu);
    }

    /// Keeps only the partitions with slack <= s, for the smallest s in 0..=2 that leaves at least
    /// six. If there is no such s, it keeps them all.
    ///
    /// The subtree below is then small, and the others would seldom prune in it. Each partition is
    /// admissible on its own, so dropping some can cost nodes but never a solution.
    #[inline(always)]
    pub fn drop_loose_partitions(&mut self, cpu: impl Cpu) {
        const MIN_PARTITIONS: u32 = 6;
        const MAX_TIGHT_SLACK: u8 = 2;
        // Downwards, so that the smallest s that qualifies is applied last.
        for slack in (0..=MAX_TIGHT_SLACK).rev() {
            let kept = cpu.at_most(&self.slack, slack) & self.active;
            self.active =
                select_unpredictable(kept.count_ones() >= MIN_PARTITIONS, kept, self.active);
        }
        self.tight = cpu.at_most(&self.slack, 0) & self.active;
    }

    /// The tight partitions if there are any, or else all active ones.
    #[inline(always)]
    pub fn tightest_partitions(&self) -> u32 {
        select_unpredictable(self.tight == 0, self.active, self.tight)
    }

    /// The least slack of an active partition.
    pub fn least_slack(&self) -> u8 {
        members(self.active).map(|partition| self.slack[partition]).min().unwrap_or(0)
    }

    pub fn prefix(&self) -> Prefix {
        let bits = (0..).step_by(self.move_bits.into()).take(self.depth.into());
        bits.map(|bit: usize| self.packed_path[bit / 8] >> (bit % 8) & ((1 << self.move_bits) - 1))
            .collect()
    }
}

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

/// A move out of a node.
#[derive(Clone, Copy, Default)]
pub(super) struct BlankMove {
    pub state: AutomatonState,
    pub tile: u8,
    direction: u8,
    from: u8,
    to: u8,
}

impl BlankMove {
    /// The cell that the tile leaves, where the blank is afterwards.
    #[inline(always)]
    pub fn source(self) -> usize {
        cell(self.from)
    }

    #[inline(always)]
    pub fn target(self) -> usize {
        cell(self.to)
    }
}

/// A cell as an index. The `%` never changes it, but spares a bounds check.
#[inline(always)]
fn cell(cell: u8) -> usize {
    usize::from(cell) % MAX_TABLE_CELLS
}
