//! A node of the guided search, and the moves out of it.

use crate::budget::limits::MAX_TABLE_CELLS;
use crate::search::ida::subtrees::Prefix;
use crate::tables::cpu::Lanes;
use crate::tables::{Guide, PerCell, Placement, State};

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
    /// The views without slack.
    pub tight: u32,
    pub state: State,
    pub depth: u8,
    blank: u8,
    /// The bits that a direction takes in the trail.
    move_bits: u8,
}

/// What is left of two cache lines.
const TRAIL_BYTES: usize = 52;

impl Core {
    pub fn new(board: PerCell, blank: usize, guide: &Guide) -> Self {
        Self {
            board,
            slack: Lanes::default(),
            trail: [0; _],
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

    /// Makes a move in all but the heuristic.
    #[inline(always)]
    pub fn slide(&mut self, step: Step) {
        let bit = usize::from(self.depth) * usize::from(self.move_bits);
        self.trail[bit / 8] |= step.direction << (bit % 8);
        self.board.swap(cell(step.from), cell(step.to));
        (self.blank, self.state, self.depth) = (step.from, step.state, self.depth + 1);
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
