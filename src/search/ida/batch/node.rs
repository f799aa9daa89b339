//! A node of the guided search, and the moves out of it.

use std::hint::select_unpredictable;

use crate::pdb::{Guide, Lookups, PerCell, Placement, State};
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::runtime::simd::{Cpu, Lanes};
use crate::search::ida::subtrees::Prefix;
use crate::search::ida::walker::Horizon;

/// A board, with all that is known about it. Children are copies, so there is no undoing.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Node<const PARTS: usize> {
    /// One for each lookup of the guide.
    pub placements: [Placement; PARTS],
    pub core: Core,
}

/// The part of a node that is the same size for all guides.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Core {
    /// The home of each cell's tile.
    pub board: PerCell,
    /// For each view, how many more moves may lead uphill before it passes the bound.
    pub slack: Lanes,
    /// The directions that led here, packed.
    trail: [u8; TRAIL_BYTES],
    /// The views that are still followed. Only their slack and their placements are up to date.
    pub live: u32,
    /// The live views without slack.
    pub tight: u32,
    pub state: State,
    pub depth: u8,
    blank: u8,
    /// The bits that a direction takes in the trail.
    move_bits: u8,
}

/// What is left of two cache lines.
const TRAIL_BYTES: usize = 48;

impl Core {
    pub fn new(board: PerCell, blank: usize, guide: &Guide) -> Self {
        Self {
            board,
            slack: Lanes::default(),
            trail: [0; _],
            live: u32::MAX >> (u32::BITS as usize - guide.views),
            tight: 0,
            state: guide.automaton.start(blank),
            depth: 0,
            blank: blank as u8,
            move_bits: if guide.grid.shape().axes() == 2 { 2 } else { 4 },
        }
    }

    pub fn max_depth(&self) -> usize {
        8 * TRAIL_BYTES / usize::from(self.move_bits)
    }

    /// The move in `direction`, which takes the automaton to `state`.
    #[inline(always)]
    pub fn step(&self, guide: &Guide, direction: u8, state: State) -> Step {
        let from = guide.grid.steps()[usize::from(direction)][cell(self.blank)];
        Step { state, direction, tile: self.board[cell(from)], from, to: self.blank }
    }

    /// The lookups that `step` changes, and that a live view needs.
    #[inline(always)]
    pub fn live_lookups(&self, guide: &Guide, step: Step) -> Lookups {
        guide.lookups_in(self.live) & guide.lookups_of(step.tile)
    }

    /// Makes a move in all but the heuristic.
    #[inline(always)]
    pub fn slide(&mut self, step: Step) {
        let bit = usize::from(self.depth) * usize::from(self.move_bits);
        self.trail[bit / 8] |= step.direction << (bit % 8);
        self.board.swap(cell(step.from), cell(step.to));
        (self.blank, self.state, self.depth) = (step.from, step.state, self.depth + 1);
    }

    /// Whether a move that leads `uphill` in those views stays within the bound.
    #[inline(always)]
    pub fn allows(&self, uphill: u32) -> bool {
        uphill & self.tight == 0
    }

    /// Takes slack from the views in which the last move, which was allowed, led `uphill`.
    #[inline(always)]
    pub fn climb(&mut self, cpu: impl Cpu, uphill: u32, horizon: Horizon) {
        if u64::from(self.depth) == horizon.overshoot_depth {
            // From here on the bound is 2 higher, which is one more move uphill.
            self.slack = self.slack.map(|slack| slack + 1);
        }
        cpu.decrement(&mut self.slack, uphill & self.live);
        self.review(cpu);
    }

    /// Once enough views have little slack, drops those with more for this node's whole subtree.
    ///
    /// That subtree is small, and they would seldom prune in it. Any one view is a lower bound, so
    /// this can cost nodes but never a solution.
    #[inline(always)]
    pub fn review(&mut self, cpu: impl Cpu) {
        const ENOUGH_VIEWS: u32 = 6;
        const LITTLE_SLACK: u8 = 2;
        // The least slack that enough views reach has the last word.
        for slack in (0..=LITTLE_SLACK).rev() {
            let strict = cpu.at_most(&self.slack, slack) & self.live;
            self.live =
                select_unpredictable(strict.count_ones() >= ENOUGH_VIEWS, strict, self.live);
        }
        self.tight = cpu.at_most(&self.slack, 0) & self.live;
    }

    /// The tight views if there are any, or else all that are live.
    #[inline(always)]
    pub fn strictest_views(&self) -> u32 {
        select_unpredictable(self.tight == 0, self.live, self.tight)
    }

    pub fn prefix(&self) -> Prefix {
        let bits = (0..).step_by(self.move_bits.into()).take(self.depth.into());
        bits.map(|bit: usize| self.trail[bit / 8] >> (bit % 8) & ((1 << self.move_bits) - 1))
            .collect()
    }
}

/// A move out of a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub state: State,
    pub tile: u8,
    direction: u8,
    from: u8,
    to: u8,
}

impl Step {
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

/// The remainder changes nothing, but spares a bounds check.
#[inline(always)]
fn cell(cell: u8) -> usize {
    usize::from(cell) % MAX_TABLE_CELLS
}
