//! Fills a pattern table by breadth-first search, a block at a time.
//!
//! All entries of a block have distances of one parity. So at each depth half the blocks pull new
//! entries from the frontiers of the other half, and one array holds both frontiers.

use super::layout::{Index, Layout, Shift};
use super::pages::Pages;
use super::pattern::Pattern;
use crate::puzzle::geometry::bitboard::{CellSet, members};
use crate::runtime::simd::{prefetch, run_fastest};
use crate::runtime::{MemoryBudget, yield_now};

/// Scratch space, as a multiple of the table's own size.
pub(super) const SCRATCH_FACTOR: u64 = 2;

/// The table's bits, unless the memory for building it is lacking.
pub(super) async fn build(
    layout: &Layout,
    pattern: Pattern,
    memory: &MemoryBudget,
) -> Option<Pages> {
    let pages = || Pages::zeroed(layout.words(), memory);
    let (mut bits, mut seen, mut frontier) = (pages()?, pages()?, pages()?);
    for pages in [&mut bits, &mut seen, &mut frontier] {
        pages.touch().await;
    }
    let _reservation = memory.reserve((layout.blocks * size_of::<Block>()) as u64)?;
    let mut wave = Wave {
        layout,
        index: layout.index(),
        bits: bits.words_mut(),
        seen: seen.words_mut(),
        frontier: frontier.words_mut(),
        blocks: describe_blocks(layout).await,
        due: [vec![0; layout.blocks.div_ceil(64)], vec![0; layout.blocks.div_ceil(64)]],
        found: vec![0; layout.block_words],
        sources: Vec::new(),
        depth: 0,
    };
    wave.start(layout.index().block(pattern.homes, pattern.blank));
    while wave.deepen().await {}
    for word in bits.words_mut().iter_mut().filter(|_| cfg!(target_endian = "big")) {
        *word = word.to_le();
    }
    Some(bits)
}

struct Wave<'a> {
    layout: &'a Layout,
    index: Index<'a>,
    bits: &'a mut [u64],
    seen: &'a mut [u64],
    frontier: &'a mut [u64],
    blocks: Vec<Block>,
    /// By parity of the depth, a bit for each block that lies next to a frontier.
    due: [Vec<u64>; 2],
    /// The entries that the block in hand gains.
    found: Vec<u64>,
    /// The blocks next to the block in hand.
    sources: Vec<(usize, Shift)>,
    depth: u16,
}

#[derive(Clone, Copy, Default)]
struct Block {
    occupied: CellSet,
    /// The cells of the blank's region that a tile can move into.
    reach: CellSet,
    unseen: u16,
    frontier_size: u16,
    frontier_depth: u16,
}

async fn describe_blocks(layout: &Layout) -> Vec<Block> {
    let mut blocks = Vec::with_capacity(layout.blocks);
    for (count, occupied) in layout.sets().enumerate() {
        for blank in members(layout.grid.dilate(occupied) & !occupied) {
            let index = layout.index().block(occupied, blank);
            if index >= blocks.len() {
                blocks.resize(
                    index + 1,
                    Block { occupied, unseen: layout.orders as u16, ..Block::default() },
                );
            }
            blocks[index].reach |= 1 << blank;
        }
        if count % 1024 == 0 {
            yield_now().await;
        }
    }
    blocks
}

impl Wave<'_> {
    fn start(&mut self, goal: usize) {
        self.list_sources(goal);
        self.found[0] = 1;
        self.record(goal);
    }

    /// Finds the entries of the next depth, and says whether there may be deeper ones.
    async fn deepen(&mut self) -> bool {
        const WORDS_BETWEEN_PAUSES: usize = 4096;
        self.depth += 1;
        let parity = usize::from(self.depth % 2);
        let (mut any_due, mut words) = (false, 0);
        for group in 0..self.due[parity].len() {
            let mut due = std::mem::take(&mut self.due[parity][group]);
            while due != 0 {
                let block = 64 * group + due.trailing_zeros() as usize;
                due &= due - 1;
                any_due = true;
                run_fastest(
                    #[inline(always)]
                    || self.visit(block),
                );
                words += 4 + self.layout.block_words;
                if words >= WORDS_BETWEEN_PAUSES {
                    words = 0;
                    yield_now().await;
                }
            }
        }
        any_due
    }

    #[inline(always)]
    fn visit(&mut self, block: usize) {
        if self.blocks[block].unseen == 0 {
            return;
        }
        self.list_sources(block);
        let words = self.layout.block_words;
        let of = |block: usize| block * words..(block + 1) * words;
        let seen = &self.seen[of(block)];
        let found = &mut self.found[..words];
        let has_frontier =
            |block: &Block| block.frontier_depth + 1 == self.depth && block.frontier_size > 0;
        let sources = self.sources.iter().filter(|(source, _)| has_frontier(&self.blocks[*source]));

        // Moves that keep the order come first: they are cheap, and leave less to look for.
        found.copy_from_slice(seen);
        for &(source, _) in sources.clone().filter(|(_, shift)| shift.from_place == shift.to_place)
        {
            found.iter_mut().zip(&self.frontier[of(source)]).for_each(|(word, new)| *word |= new);
        }
        for &(source, shift) in sources.filter(|(_, shift)| shift.from_place != shift.to_place) {
            let frontier = &self.frontier[of(source)];
            let missing = self.layout.orders - count_ones(found);
            if usize::from(self.blocks[source].frontier_size) < missing {
                push(frontier, self.index.reordering(shift.to_place, shift.from_place), found);
            } else {
                pull(frontier, self.index.reordering(shift.from_place, shift.to_place), found);
            }
        }
        found.iter_mut().zip(seen).for_each(|(word, seen)| *word &= !seen);
        self.record(block);
    }

    #[inline(always)]
    fn list_sources(&mut self, block: usize) {
        let Block { occupied, reach, .. } = self.blocks[block];
        self.sources.clear();
        for step in self.layout.grid.steps() {
            for from in members(occupied) {
                let to = usize::from(step[from]);
                if reach >> to & 1 == 1 {
                    let shift = Shift::new(occupied, from, to);
                    let source = self.index.block(shift.occupied, from);
                    prefetch(&self.blocks[source]);
                    prefetch(&self.frontier[source * self.layout.block_words]);
                    self.sources.push((source, shift));
                }
            }
        }
    }

    /// Makes `found` the frontier of `block`.
    #[inline(always)]
    fn record(&mut self, block: usize) {
        let size = count_ones(&self.found) as u16;
        if size == 0 {
            return;
        }
        let words = block * self.found.len()..(block + 1) * self.found.len();
        let add_to = |words: &mut [u64]| {
            words.iter_mut().zip(&self.found).for_each(|(word, new)| *word |= new)
        };
        add_to(&mut self.seen[words.clone()]);
        if self.depth & 2 != 0 {
            add_to(&mut self.bits[words.clone()]);
        }
        self.frontier[words].copy_from_slice(&self.found);
        let state = &mut self.blocks[block];
        (state.frontier_size, state.frontier_depth) = (size, self.depth);
        state.unseen -= size;
        let due_next = &mut self.due[usize::from(1 - self.depth % 2)];
        self.sources.iter().for_each(|&(source, _)| due_next[source / 64] |= 1 << (source % 64));
    }
}

/// Marks in `found` where each entry of `frontier` leads.
#[inline(always)]
fn push(frontier: &[u64], leads_to: &[u16], found: &mut [u64]) {
    for (mut word, leads_to) in frontier.iter().copied().zip(leads_to.chunks(64)) {
        while word != 0 {
            let order = usize::from(leads_to[word.trailing_zeros() as usize]);
            found[order / 64] |= 1 << (order % 64);
            word &= word - 1;
        }
    }
}

/// Marks each entry missing from `found` that leads into `frontier`.
#[inline(always)]
fn pull(frontier: &[u64], leads_to: &[u16], found: &mut [u64]) {
    for (word, leads_to) in found.iter_mut().zip(leads_to.chunks(64)) {
        let mut missing = !*word & u64::MAX >> (64 - leads_to.len());
        while missing != 0 {
            let bit = missing.trailing_zeros();
            let order = usize::from(leads_to[bit as usize]);
            *word |= (frontier[order / 64] >> (order % 64) & 1) << bit;
            missing &= missing - 1;
        }
    }
}

#[inline(always)]
fn count_ones(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}
