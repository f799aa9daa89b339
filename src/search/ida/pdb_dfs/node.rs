//! A node of the search over pattern databases, and the moves out of it.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::path_tree::{PathId, ROOT_PATH};
use super::slack::Slack;
use crate::pdb::{AutomatonState, PartitionMask, PatternBits, PdbCollection, tile_cells};
use crate::puzzle::Classic;
use crate::puzzle::geometry::bitboard::PerCell;
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::runtime::simd::Cpu;
use crate::search::ida::dfs::Threshold;

/// A search node. A child is a changed copy of its parent, so no move is ever undone.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct PdbNode {
    /// The patterns whose excess is odd: their entries in the databases.
    odd: PatternBits,
    slack: Slack,
    /// The partitions that this subtree still uses. Only their `odd` and `slack` are up to date.
    pub active: PartitionMask,
    /// The active partitions with a slack of 0.
    pub tight: PartitionMask,
    /// The cell of each tile. The blank counts as the tile of its home.
    pub cells: PerCell,
    /// The state of the move pruning automaton.
    pub state: AutomatonState,
    pub path: PathId,
    /// g, the number of moves from the root.
    pub depth: u32,
    blank: u8,
}

/// A move that has not been pruned so far.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Candidate {
    /// The partitions whose h rises. It is right only for those that have been looked up.
    pub rising: PartitionMask,
    /// The partitions that the first look-up has settled.
    pub known: PartitionMask,
    /// The index of the node that it leaves.
    pub parent: u32,
    pub state: AutomatonState,
    pub direction: u8,
    pub tile: u8,
    /// The cell that the tile leaves, where the blank is afterwards.
    pub from: u8,
    manhattan_rises: bool,
}

impl PdbNode {
    /// Fills in a candidate of which only the direction is known. Of the formula in
    /// `pdb/database.rs`, `rising` then lacks only the new entries.
    #[inline(always)]
    pub fn describe(&self, cpu: Cpu, pdbs: &PdbCollection, candidate: &mut Candidate) {
        let steps = &pdbs.grid.steps()[usize::from(candidate.direction)];
        let from = steps[usize::from(self.blank) % MAX_TABLE_CELLS];
        let tile = cpu.position(&self.cells, from) % MAX_TABLE_CELLS;
        let manhattan_rises =
            pdbs.grid.left_behind(from.into(), self.blank.into()) >> tile & 1 == 1;
        let patterns = self.odd.iter().zip(&pdbs.of_tile(tile as u8).bits);
        let was_odd = patterns.fold(0, |all, (odd, with_tile)| all | odd & with_tile);
        candidate.rising = was_odd ^ all_if(manhattan_rises);
        (candidate.tile, candidate.from) = (tile as u8, from);
        candidate.manhattan_rises = manhattan_rises;
    }

    /// The cell of each tile after the one on `from` has moved.
    #[inline(always)]
    pub fn cells_after(&self, from: u8) -> PerCell {
        let mut cells = self.cells;
        for cell in &mut cells {
            let is_swapped = (*cell == from) | (*cell == self.blank);
            *cell ^= if is_swapped { from ^ self.blank } else { 0 };
        }
        cells
    }

    /// Makes a move that was looked up in all active partitions, and was not pruned.
    #[inline(always)]
    pub fn follow(
        &mut self,
        pdbs: &PdbCollection,
        candidate: &Candidate,
        path: PathId,
        threshold: Threshold,
    ) {
        let Candidate { rising, state, tile, from, manhattan_rises, .. } = *candidate;
        self.cells = self.cells_after(from);
        (self.state, self.path, self.depth, self.blank) = (state, path, self.depth + 1, from);
        let excess_changes = rising ^ all_if(manhattan_rises);
        for (odd, with_tile) in self.odd.iter_mut().zip(&pdbs.of_tile(tile).bits) {
            *odd ^= excess_changes & with_tile;
        }
        if u64::from(self.depth) == threshold.overshoot_depth {
            // From here on the threshold is 2 higher, which is 1 more slack.
            self.slack.increment_all();
        }
        self.slack.decrement(rising);
        self.drop_loose_partitions();
    }

    /// Keeps only the partitions with slack <= s, for the smallest s in 0..=2 that leaves at least
    /// 4 (s + 1). If there is no such s, it keeps them all.
    ///
    /// The subtree below is then small, and the others would seldom prune in it. Each partition is
    /// admissible on its own, so dropping some can cost nodes but never a solution.
    #[inline(always)]
    fn drop_loose_partitions(&mut self) {
        let at_most = self.slack.at_most();
        // Downwards, so that the smallest s that qualifies is applied last.
        for (slack, within) in at_most.into_iter().enumerate().rev() {
            let kept = within & self.active;
            let are_enough = kept.count_ones() as usize >= 4 * (slack + 1);
            self.active = select_unpredictable(are_enough, kept, self.active);
        }
        self.tight = at_most[0] & self.active;
    }

    /// The first tight partition if there is one, or else the first active one.
    #[inline(always)]
    pub fn tightest_partition(&self) -> usize {
        select_unpredictable(self.tight == 0, self.active, self.tight).trailing_zeros() as usize
    }

    /// The least slack of an active partition.
    pub fn least_slack(&self) -> u64 {
        self.slack.least(self.active)
    }

    #[inline(always)]
    pub fn is_goal(&self) -> bool {
        self.cells == std::array::from_fn(|cell| cell as u8)
    }
}

#[inline(always)]
pub(super) fn all_if(condition: bool) -> PartitionMask {
    PartitionMask::from(condition).wrapping_neg()
}

/// The root node, and what all searches from it share.
#[derive(Clone)]
pub(in crate::search::ida) struct PdbRoot {
    pub cpu: Cpu,
    pub pdbs: Arc<PdbCollection>,
    /// Its slack depends on the threshold, and is not filled in.
    node: PdbNode,
    pub h_values: Vec<u64>,
}

impl PdbRoot {
    pub fn new(cpu: Cpu, classic: &Classic, pdbs: Arc<PdbCollection>) -> Self {
        let (distances, mut odd) = (pdbs.distances(classic), PatternBits::default());
        for (number, partition) in pdbs.partitions.iter().enumerate() {
            for (odd, &pattern) in odd.iter_mut().zip(partition) {
                *odd |= PartitionMask::from(distances[pattern].is_excess_odd) << number;
            }
        }
        let node = PdbNode {
            odd,
            slack: Slack::default(),
            active: 0,
            tight: 0,
            cells: tile_cells(classic),
            state: pdbs.automaton.start(classic.blank),
            path: ROOT_PATH,
            depth: 0,
            blank: classic.blank as u8,
        };
        Self { h_values: pdbs.h_values(&distances).collect(), node, cpu, pdbs }
    }

    /// The root with its slack in each partition. None if the root itself is pruned.
    pub(super) fn within(&self, threshold: Threshold) -> Option<PdbNode> {
        let mut node = self.node;
        for (partition, &h) in self.h_values.iter().enumerate() {
            let slack = threshold.limit_at(0).checked_sub(h)? / 2;
            // Overshooting may add 1.
            if slack < Slack::MAX {
                node.slack.set(partition, slack);
                node.active |= 1 << partition;
            }
        }
        assert!(node.active != 0, "the threshold is within the factory's limit");
        node.drop_loose_partitions();
        Some(node)
    }
}
