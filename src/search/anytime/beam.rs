//! Breadth-first search that keeps only the most promising boards of each layer.

use std::ops::Range;

use itertools::Itertools;

use super::blank_potential::BlankPotential;
use super::eval::{Evaluator, Score};
use super::incremental_hash::IncrementalHash;
use super::path_arena::{PathArena, PathChunk};
use super::reduction::Subproblem;
use crate::puzzle::Shape;
use crate::puzzle::geometry::grid::{Direction, Directions};

/// A beam search on one subproblem, advanced a few boards at a time.
///
/// Each layer takes three phases: score all children, select the best, and apply their moves.
///
/// Each board has a slot. Its last child takes the slot over, and its other children are copied
/// into the slots of boards without children, so most boards are never copied.
pub(super) struct Beam {
    subproblem: Subproblem,
    evaluator: Evaluator,
    hasher: IncrementalHash,
    potential: BlankPotential,
    /// The most slots there may be, and how many the next layer should fill.
    capacity: usize,
    width: usize,
    nodes: Vec<BeamNode>,
    boards: Vec<u8>,
    board_bytes: usize,
    initial_bytes: usize,
    /// In the order of their parents.
    children: Vec<BeamChild>,
    vacant: Vec<u32>,
    /// A lossy filter for duplicates: 16 bits of each hash that was seen lately.
    seen: Vec<u16>,
    paths: PathArena,
    phase: LayerPhase,
    /// How far the phase has got.
    cursor: usize,
    depth: usize,
    /// The best board so far, and its depth.
    best: (BeamNode, usize),
    /// Whether any child was dropped because the beam was full.
    narrowed: bool,
}

/// How a beam ended: on the goal, or else on the best board that it saw.
pub(super) struct BeamResult {
    pub route: Vec<Direction>,
    pub solved: bool,
    /// It reached the goal without dropping a board, so no wider beam would do better.
    pub exhaustive: bool,
}

#[derive(Clone, Copy)]
struct BeamNode {
    score: Score,
    hash: u64,
    path: PathChunk,
    blank: u16,
    /// Where the blank may go next. Nowhere, if the slot is vacant.
    exits: Directions,
}

impl BeamNode {
    fn is_live(&self) -> bool {
        self.exits != Directions::default()
    }
}

#[derive(Clone, Copy)]
struct BeamChild {
    /// (score + the blank's potential) << [`TIE_BITS`], with bits of the hash to break ties.
    /// Until the child is scored, it is the hash itself.
    rank: Score,
    parent: u32,
    direction: Direction,
}

const TIE_BITS: u32 = 16;

#[derive(Clone, Copy)]
enum LayerPhase {
    Expand,
    /// `kept` children so far rank no worse than `cutoff`, and have moved to the front.
    Select {
        cutoff: Score,
        kept: usize,
        read: usize,
    },
    Apply,
}

impl Beam {
    /// Work between two returns from [`Beam::advance`], in boards.
    const CHUNK: usize = 128;
    const SEEN_PER_SLOT: usize = 8;
    const MIN_SEEN: usize = 1 << 12;

    /// About how many bytes each unit of width takes.
    pub fn slot_bytes(shape: &Shape) -> usize {
        let children = (2 * shape.axes() - 1) * size_of::<BeamChild>();
        let board = Evaluator::board_bytes(shape.cell_count());
        board + size_of::<BeamNode>() + children + 4 * Self::SEEN_PER_SLOT
    }

    /// The size of a new beam. For each cell, the subproblem takes 11 bytes and its coordinates,
    /// the hasher 16 bytes and the potential 4.
    pub fn initial_bytes(shape: &Shape, capacity: usize) -> usize {
        let tables = Evaluator::bytes(shape) + shape.cell_count() * (31 + 2 * shape.axes());
        tables + 2 * Self::MIN_SEEN + (capacity + 1) * Self::slot_bytes(shape)
    }

    pub fn new(subproblem: Subproblem, evaluator: Evaluator, capacity: usize) -> Self {
        let (grid, blank) = (&subproblem.grid, subproblem.tiles.blank());
        let hasher = IncrementalHash::new(&subproblem);
        let (hash, path) = (hasher.start, PathChunk::default());
        let root = BeamNode { score: 0, hash, path, blank: blank as u16, exits: grid.exits(blank) };
        let mut boards = evaluator.board(&subproblem);
        boards.reserve_exact(boards.len() * capacity);
        Self {
            potential: BlankPotential::new(grid.cells().len()),
            board_bytes: boards.len(),
            initial_bytes: Self::initial_bytes(grid.shape(), capacity),
            nodes: vec![root],
            children: Vec::new(),
            vacant: Vec::new(),
            seen: vec![0; (Self::SEEN_PER_SLOT * capacity).next_power_of_two().max(Self::MIN_SEEN)],
            paths: PathArena::new(grid.shape().directions().len()),
            phase: LayerPhase::Expand,
            cursor: 0,
            depth: 0,
            best: (root, 0),
            narrowed: false,
            width: capacity,
            subproblem,
            evaluator,
            hasher,
            capacity,
            boards,
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn bytes(&self) -> usize {
        self.initial_bytes + self.paths.bytes()
    }

    /// Sets the width of the layers to come, up to the capacity.
    pub fn set_width(&mut self, width: usize) {
        self.width = width.min(self.capacity);
    }

    /// Does a little work, and adds the boards that it expanded to `expanded`.
    pub fn advance(&mut self, expanded: &mut u64) -> Option<BeamResult> {
        match self.phase {
            _ if self.hasher.start == self.hasher.goal => return Some(self.result(vec![], true)),
            LayerPhase::Expand => {
                let slots = self.chunk(self.nodes.len());
                *expanded +=
                    self.nodes[slots.clone()].iter().filter(|node| node.is_live()).count() as u64;
                if let Some(result) = self.expand(slots) {
                    return Some(result);
                }
                if self.cursor == self.nodes.len() {
                    self.enter(LayerPhase::Select { cutoff: self.cutoff(), kept: 0, read: 0 });
                }
            }
            LayerPhase::Select { cutoff, kept, read } => self.select(cutoff, kept, read),
            LayerPhase::Apply => {
                self.chunk(self.children.len()).for_each(|index| self.apply_move(index));
                if self.cursor == self.children.len() {
                    self.depth += 1;
                    if self.is_stuck() {
                        return Some(self.best_result());
                    }
                    if self.evaluator.is_large()
                        && self.depth % BlankPotential::period(self.width) == 1
                    {
                        self.relax_potential();
                    }
                    self.children.clear();
                    self.vacant.clear();
                    self.enter(LayerPhase::Expand);
                }
            }
        }
        None
    }

    /// How the beam would end if it gave up now.
    pub fn best_result(&self) -> BeamResult {
        let (BeamNode { path, .. }, depth) = self.best;
        self.result(self.paths.route(path, depth), false)
    }

    fn enter(&mut self, phase: LayerPhase) {
        (self.phase, self.cursor) = (phase, 0);
    }

    fn chunk(&mut self, end: usize) -> Range<usize> {
        let chunk = self.cursor..end.min(self.cursor + Self::CHUNK);
        self.cursor = chunk.end;
        chunk
    }

    /// Scores the new children of `slots`, unless one is the goal. It takes three passes, so that
    /// the cache misses in `seen` overlap.
    fn expand(&mut self, slots: Range<usize>) -> Option<BeamResult> {
        let (grid, size) = (&self.subproblem.grid, self.board_bytes);
        let first = self.children.len();
        for slot in slots {
            let (node, board) = (&self.nodes[slot], &self.boards[slot * size..][..size]);
            for direction in node.exits {
                let (blank, source) = (node.blank.into(), grid.step(node.blank.into(), direction));
                let hash =
                    self.hasher.slide(node.hash, self.evaluator.home(board, source), source, blank);
                if hash == self.hasher.goal {
                    let mut route = self.paths.route(node.path, self.depth);
                    route.push(direction);
                    return Some(self.result(route, true));
                }
                let rank = self.hasher.with_blank(hash, source) as Score;
                self.children.push(BeamChild { rank, parent: slot as u32, direction });
            }
        }

        let (mut kept, mask) = (first, self.seen.len() - 1);
        for index in first..self.children.len() {
            let child = self.children[index];
            let (bucket, tag) = ((child.rank >> 16) as usize & mask, (child.rank >> 48) as u16 | 1);
            self.children[kept] = child;
            kept += usize::from(std::mem::replace(&mut self.seen[bucket], tag) != tag);
        }
        self.children.truncate(kept);

        for child in &mut self.children[first..] {
            let slot = child.parent as usize;
            let (node, board) = (&self.nodes[slot], &mut self.boards[slot * size..][..size]);
            let (blank, source) =
                (node.blank.into(), grid.step(node.blank.into(), child.direction));
            let change = self.evaluator.change(board, source, blank);
            let score = node.score + change + self.potential.at(source);
            child.rank = score << TIE_BITS | child.rank & ((1 << TIE_BITS) - 1);
        }
        None
    }

    /// The rank that lets about `width` children through, estimated from a sample.
    fn cutoff(&self) -> Score {
        const SAMPLE: usize = 2048;
        if self.children.len() <= self.width {
            return Score::MAX;
        }
        let stride = self.children.len().div_ceil(SAMPLE);
        let mut ranks = self.children.iter().step_by(stride).map(|child| child.rank).collect_vec();
        // Aim low, because children that overflow the capacity are dropped whatever their rank.
        let width = if stride == 1 { self.width } else { self.width - self.width / 16 };
        *ranks.select_nth_unstable((width - 1) / stride).1
    }

    /// Drops the children beyond the cutoff, and lists the slots that are left without any.
    fn select(&mut self, cutoff: Score, mut kept: usize, mut read: usize) {
        for slot in self.chunk(self.nodes.len()) {
            let before = kept;
            while let Some(&child) = self.children.get(read).filter(|c| c.parent == slot as u32) {
                self.children[kept] = child;
                kept += usize::from(child.rank <= cutoff && kept < self.capacity);
                read += 1;
            }
            if kept == before {
                self.nodes[slot].exits = Directions::default();
                self.vacant.push(slot as u32);
            }
        }
        self.phase = LayerPhase::Select { cutoff, kept, read };
        if self.cursor == self.nodes.len() {
            self.narrowed |= kept < read;
            self.children.truncate(kept);
            self.enter(LayerPhase::Apply);
        }
    }

    /// Gives a chosen child a slot, and makes its move.
    fn apply_move(&mut self, index: usize) {
        let BeamChild { rank, parent, direction } = self.children[index];
        let size = self.board_bytes;
        let (mut slot, node) = (parent as usize, self.nodes[parent as usize]);
        if self.children.get(index + 1).is_some_and(|next| next.parent == parent) {
            let original = slot * size..(slot + 1) * size;
            if let Some(vacant) = self.vacant.pop() {
                slot = vacant as usize;
                self.boards.copy_within(original, slot * size);
            } else {
                slot = self.nodes.len();
                self.boards.extend_from_within(original);
                self.nodes.push(node);
            }
        }
        let board = &mut self.boards[slot * size..][..size];
        let (blank, source) =
            (node.blank.into(), self.subproblem.grid.step(node.blank.into(), direction));
        let child = BeamNode {
            score: (rank >> TIE_BITS) - self.potential.at(source),
            hash: self.hasher.slide(node.hash, self.evaluator.home(board, source), source, blank),
            path: self.paths.extend(node.path, self.depth, direction),
            blank: source as u16,
            exits: self.subproblem.grid.exits(source).without(direction ^ 1),
        };
        self.evaluator.slide(board, source, blank);
        self.nodes[slot] = child;
        if child.score < self.best.0.score {
            self.best = (child, self.depth + 1);
        }
    }

    /// Fits the potential to one of the best boards. The others differ little from it.
    fn relax_potential(&mut self) {
        let Some(best) = self.children.iter().min_by_key(|child| child.rank) else { return };
        let slot = best.parent as usize;
        let board = &self.boards[slot * self.board_bytes..][..self.board_bytes];
        let blank = self.nodes[slot].blank.into();
        self.potential.relax(&self.subproblem.grid, &self.evaluator, board, blank);
    }

    /// Whether the blank has had time to go anywhere and back, and has found nothing better.
    fn is_stuck(&self) -> bool {
        /// Bounds the time that it takes to replay a beam's route, which is done in one step.
        const MAX_DEPTH: usize = 1 << 21;
        let max_stall = 30 + 2 * self.subproblem.grid.shape().sides().iter().sum::<usize>();
        self.children.is_empty() || self.depth > MAX_DEPTH.min(self.best.1 + max_stall)
    }

    fn result(&self, route: Vec<Direction>, solved: bool) -> BeamResult {
        BeamResult { route, solved, exhaustive: solved && !self.narrowed }
    }

    #[cfg(any(test, feature = "tuning"))]
    pub fn potential(&self) -> &BlankPotential {
        &self.potential
    }

    /// The score with the potential, and the board, in slot `draw` modulo the slots, unless that is
    /// vacant. For use between layers.
    #[cfg(any(test, feature = "tuning"))]
    pub fn sample(&self, draw: usize) -> Option<(Score, &[u8])> {
        let (slot, size) = (draw % self.nodes.len(), self.board_bytes);
        let node = &self.nodes[slot];
        node.is_live().then(|| {
            (node.score + self.potential.at(node.blank.into()), &self.boards[slot * size..][..size])
        })
    }
}
