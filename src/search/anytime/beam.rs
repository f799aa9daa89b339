//! Breadth-first search that keeps only the most promising boards of each layer.

use std::ops::Range;

use itertools::Itertools;

use super::guide::{Guide, Score};
use super::keys::Keys;
use super::problem::Stage;
use super::relief::Relief;
use super::trail::{Trail, Trails};
use crate::puzzle::geometry::grid::{Direction, Directions};

/// A beam search on one stage, advanced a few boards at a time.
///
/// Each board has a slot. Its last child takes the slot over, and its other children are copied
/// into the slots of boards that have none, so most boards are never copied.
pub(super) struct Beam {
    stage: Stage,
    guide: Guide,
    keys: Keys,
    relief: Relief,
    /// The most slots there may be, and how many the next layer should fill.
    capacity: usize,
    width: usize,
    nodes: Vec<Node>,
    boards: Vec<u8>,
    board_bytes: usize,
    /// In the order of their parents.
    children: Vec<Child>,
    vacant: Vec<u32>,
    /// A few bits of the hashes met lately. Forgetting one costs only time.
    seen: Vec<u16>,
    trails: Trails,
    phase: Phase,
    /// How far the phase has got.
    cursor: usize,
    depth: usize,
    /// The best board so far, and its depth.
    record: (Node, usize),
    narrowed: bool,
}

/// How a beam ended: on the goal, or else on the best board it met.
pub(super) struct Ending {
    pub route: Vec<Direction>,
    pub solved: bool,
    /// No board was dropped for want of width, so no wider beam would do better.
    pub exhaustive: bool,
}

#[derive(Clone, Copy)]
struct Node {
    score: Score,
    hash: u64,
    trail: Trail,
    blank: u16,
    /// Where the blank may go next. Nowhere, if the slot is vacant.
    ways: Directions,
}

impl Node {
    fn is_live(&self) -> bool {
        self.ways != Directions::default()
    }
}

#[derive(Clone, Copy)]
struct Child {
    /// The score with the blank's height, above [`TIE_BITS`] of the hash.
    rank: Score,
    parent: u32,
    way: Direction,
}

const TIE_BITS: u32 = 16;

#[derive(Clone, Copy)]
enum Phase {
    Expand,
    /// `kept` children so far rank no worse than `cutoff`, and have moved to the front.
    Select {
        cutoff: Score,
        kept: usize,
        read: usize,
    },
    Settle,
}

impl Beam {
    /// Work between two returns from [`Beam::advance`], in boards.
    const CHUNK: usize = 128;
    const SEEN_PER_SLOT: usize = 8;

    /// About what each unit of width takes.
    pub fn slot_bytes(cells: usize, axes: usize) -> usize {
        let children = (2 * axes - 1) * size_of::<Child>();
        Guide::board_bytes(cells) + size_of::<Node>() + children + 4 * Self::SEEN_PER_SLOT
    }

    pub fn new(stage: Stage, guide: Guide, capacity: usize) -> Self {
        let (grid, blank) = (&stage.grid, stage.tiles.blank());
        let keys = Keys::new(&stage);
        let (hash, trail) = (keys.start, Trail::default());
        let root = Node { score: 0, hash, trail, blank: blank as u16, ways: grid.exits(blank) };
        let mut boards = guide.board(&stage);
        boards.reserve_exact(boards.len() * capacity);
        Self {
            relief: Relief::new(grid.cells().len()),
            board_bytes: boards.len(),
            nodes: vec![root],
            children: Vec::new(),
            vacant: Vec::new(),
            seen: vec![0; (Self::SEEN_PER_SLOT * capacity).next_power_of_two().max(1 << 12)],
            trails: Trails::new(grid.shape().directions().len()),
            phase: Phase::Expand,
            cursor: 0,
            depth: 0,
            record: (root, 0),
            narrowed: false,
            width: capacity,
            stage,
            guide,
            keys,
            capacity,
            boards,
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn bytes(&self) -> usize {
        let shape = self.stage.grid.shape();
        self.capacity * Self::slot_bytes(shape.cell_count(), shape.axes()) + self.trails.bytes()
    }

    /// Sets the width of the layers to come, up to the capacity.
    pub fn set_width(&mut self, width: usize) {
        self.width = width.min(self.capacity);
    }

    /// Does a little work, and adds the boards that it expanded to `expanded`.
    pub fn advance(&mut self, expanded: &mut u64) -> Option<Ending> {
        match self.phase {
            _ if self.keys.start == self.keys.goal => return Some(self.ending(Vec::new(), true)),
            Phase::Expand => {
                let slots = self.chunk(self.nodes.len());
                *expanded +=
                    self.nodes[slots.clone()].iter().filter(|node| node.is_live()).count() as u64;
                if let Some(ending) = self.expand(slots) {
                    return Some(ending);
                }
                if self.cursor == self.nodes.len() {
                    self.enter(Phase::Select { cutoff: self.cutoff(), kept: 0, read: 0 });
                }
            }
            Phase::Select { cutoff, kept, read } => self.select(cutoff, kept, read),
            Phase::Settle => {
                self.chunk(self.children.len()).for_each(|index| self.settle(index));
                if self.cursor == self.children.len() {
                    self.depth += 1;
                    if self.is_stuck() {
                        let (Node { trail, .. }, depth) = self.record;
                        return Some(self.ending(self.trails.route(trail, depth), false));
                    }
                    if self.guide.is_spacious() && self.depth % Relief::PERIOD == 1 {
                        self.survey();
                    }
                    self.children.clear();
                    self.vacant.clear();
                    self.enter(Phase::Expand);
                }
            }
        }
        None
    }

    fn enter(&mut self, phase: Phase) {
        (self.phase, self.cursor) = (phase, 0);
    }

    fn chunk(&mut self, end: usize) -> Range<usize> {
        let chunk = self.cursor..end.min(self.cursor + Self::CHUNK);
        self.cursor = chunk.end;
        chunk
    }

    /// Scores the new children of `slots`, unless one is the goal. It takes three passes, so that
    /// the cache misses in `seen` overlap.
    fn expand(&mut self, slots: Range<usize>) -> Option<Ending> {
        let (grid, size) = (&self.stage.grid, self.board_bytes);
        let first = self.children.len();
        for slot in slots {
            let (node, board) = (&self.nodes[slot], &self.boards[slot * size..][..size]);
            for way in node.ways {
                let (blank, source) = (node.blank.into(), grid.step(node.blank.into(), way));
                let hash =
                    self.keys.slide(node.hash, self.guide.home(board, source), source, blank);
                if hash == self.keys.goal {
                    let mut route = self.trails.route(node.trail, self.depth);
                    route.push(way);
                    return Some(self.ending(route, true));
                }
                let rank = self.keys.with_blank(hash, source) as Score;
                self.children.push(Child { rank, parent: slot as u32, way });
            }
        }

        let (mut fresh, mask) = (first, self.seen.len() - 1);
        for index in first..self.children.len() {
            let child = self.children[index];
            let (place, tag) = ((child.rank >> 16) as usize & mask, (child.rank >> 48) as u16 | 1);
            self.children[fresh] = child;
            fresh += usize::from(std::mem::replace(&mut self.seen[place], tag) != tag);
        }
        self.children.truncate(fresh);

        for child in &mut self.children[first..] {
            let slot = child.parent as usize;
            let (node, board) = (&self.nodes[slot], &mut self.boards[slot * size..][..size]);
            let (blank, source) = (node.blank.into(), grid.step(node.blank.into(), child.way));
            let change = self.guide.change(board, source, blank);
            let score = node.score + change + self.relief.height(source);
            child.rank = score << TIE_BITS | child.rank & ((1 << TIE_BITS) - 1);
        }
        None
    }

    /// The rank that lets about `width` children through, judged by a sample.
    fn cutoff(&self) -> Score {
        const SAMPLE: usize = 2048;
        if self.children.len() <= self.width {
            return Score::MAX;
        }
        let stride = self.children.len().div_ceil(SAMPLE);
        let mut ranks = self.children.iter().step_by(stride).map(|child| child.rank).collect_vec();
        // A sample errs, and what overflows the capacity is dropped whatever its rank.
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
                self.nodes[slot].ways = Directions::default();
                self.vacant.push(slot as u32);
            }
        }
        self.phase = Phase::Select { cutoff, kept, read };
        if self.cursor == self.nodes.len() {
            self.narrowed |= kept < read;
            self.children.truncate(kept);
            self.enter(Phase::Settle);
        }
    }

    /// Gives a chosen child a slot, and makes its move.
    fn settle(&mut self, index: usize) {
        let Child { rank, parent, way } = self.children[index];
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
        let (blank, source) = (node.blank.into(), self.stage.grid.step(node.blank.into(), way));
        let child = Node {
            score: (rank >> TIE_BITS) - self.relief.height(source),
            hash: self.keys.slide(node.hash, self.guide.home(board, source), source, blank),
            trail: self.trails.extend(node.trail, self.depth, way),
            blank: source as u16,
            ways: self.stage.grid.exits(source).without(way ^ 1),
        };
        self.guide.slide(board, source, blank);
        self.nodes[slot] = child;
        if child.score < self.record.0.score {
            self.record = (child, self.depth + 1);
        }
    }

    /// Levels the relief for one of the best boards. The others are much like it.
    fn survey(&mut self) {
        let Some(best) = self.children.iter().min_by_key(|child| child.rank) else { return };
        let slot = best.parent as usize;
        let board = &self.boards[slot * self.board_bytes..][..self.board_bytes];
        self.relief.survey(&self.stage.grid, &self.guide, board, self.nodes[slot].blank.into());
    }

    /// Whether the blank has had time to go anywhere and back, and has found nothing better.
    fn is_stuck(&self) -> bool {
        /// Keeps the work of handing over a route short.
        const LONGEST: usize = 1 << 21;
        let patience = 30 + 2 * self.stage.grid.shape().sides().iter().sum::<usize>();
        self.children.is_empty() || self.depth > LONGEST.min(self.record.1 + patience)
    }

    fn ending(&self, route: Vec<Direction>, solved: bool) -> Ending {
        Ending { route, solved, exhaustive: solved && !self.narrowed }
    }

    /// The score and the board in a slot, unless it is vacant. For use between layers.
    #[cfg(test)]
    pub fn sample(&self, draw: usize) -> Option<(Score, &[u8])> {
        let (slot, size) = (draw % self.nodes.len(), self.board_bytes);
        let node = &self.nodes[slot];
        node.is_live().then(|| (node.score, &self.boards[slot * size..][..size]))
    }
}
