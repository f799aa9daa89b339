//! Builds a pattern database by breadth-first search from the goal, one block of entries at a time.
//! [`super::ranking`] defines blocks.
//!
//! The entries of a block have their tiles on the same cells, so their distances have one parity.
//! At each depth, the blocks of that parity gain entries from the frontiers of the others. One bit
//! array therefore holds both the old frontier and the new one.
//!
//! A move takes all states of a block to one other block, so the search keeps a block's entries
//! together. [`super::transpose`] then puts them into the order of the finished database.

use super::database::Pattern;
use super::permutations::{self, Transitions, factorial};
use super::ranking::Ranking;
use super::transpose::transpose;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{CellSet, members};
use crate::runtime::HugePages;
use crate::runtime::simd::{Cpu, prefetch};
use crate::runtime::{MemoryBudget, yield_now};

/// Scratch space, as a multiple of the table's own size.
pub(super) const SCRATCH_FACTOR: u64 = 2;

/// The table's bits, or `None` if there is not enough memory to build it.
pub(super) async fn build(
    ranking: &Ranking,
    pattern: Pattern,
    memory: &MemoryBudget,
) -> Option<HugePages> {
    let block_words = factorial(ranking.tiles).div_ceil(64);
    let pages = || HugePages::zeroed(ranking.blocks * block_words, memory);
    let (mut bits, mut seen, mut frontier) = (pages()?, pages()?, pages()?);
    for pages in [&mut bits, &mut seen, &mut frontier] {
        pages.touch().await;
    }
    let block_bytes = (ranking.blocks * size_of::<BlockState>()) as u64;
    let _reservation = memory.reserve(block_bytes + Transitions::bytes(ranking.tiles))?;
    let permutations = permutations::list(ranking.tiles);
    let mut search = BackwardBfs {
        ranking,
        transitions: Transitions::new(&permutations, ranking.tiles).await,
        permutations: permutations.len(),
        bits: bits.words_mut(),
        seen: seen.words_mut(),
        frontier: frontier.words_mut(),
        blocks: describe_blocks(ranking).await,
        pending: [vec![0; ranking.row_words], vec![0; ranking.row_words]],
        found: vec![0; block_words],
        sources: Vec::new(),
        depth: 0,
    };
    search.start(ranking.block(pattern.homes, pattern.blank));
    while search.expand_layer().await {}
    let occupied: Vec<_> = search.blocks.into_iter().map(|block| block.occupied).collect();
    drop((seen, frontier));

    let mut table = HugePages::zeroed(ranking.words(), memory)?;
    table.touch().await;
    let (from, to) = (bits.words_mut(), table.words_mut());
    transpose(ranking, pattern, &permutations, &occupied, from, to).await;
    Some(table)
}

struct BackwardBfs<'a> {
    ranking: &'a Ranking,
    transitions: Transitions,
    permutations: usize,
    /// Bit 1 of each entry's distance.
    bits: &'a mut [u64],
    seen: &'a mut [u64],
    frontier: &'a mut [u64],
    blocks: Vec<BlockState>,
    /// For even and for odd depths, a bit for each block that is one move from a frontier.
    pending: [Vec<u64>; 2],
    /// The entries that the current block gains at this depth.
    found: Vec<u64>,
    /// The blocks that are one move from the current block, each with that move.
    sources: Vec<(usize, TileMove)>,
    depth: u16,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    occupied: CellSet,
    /// The cells of the blank's region that a tile can move into.
    targets: CellSet,
    unseen: u16,
    frontier_size: u16,
    frontier_depth: u16,
}

/// A tile's move: the occupied cells after it, and the tile's position before and after.
#[derive(Clone, Copy)]
struct TileMove {
    occupied: CellSet,
    from_position: usize,
    to_position: usize,
}

impl TileMove {
    #[inline(always)]
    fn new(before: CellSet, from: Cell, to: Cell) -> Self {
        let occupied = before ^ 1 << from ^ 1 << to;
        let position =
            |cells: CellSet, cell: Cell| (cells & !(CellSet::MAX << cell)).count_ones() as usize;
        Self {
            occupied,
            from_position: position(before, from),
            to_position: position(occupied, to),
        }
    }
}

async fn describe_blocks(ranking: &Ranking) -> Vec<BlockState> {
    let unseen = factorial(ranking.tiles) as u16;
    let mut blocks = Vec::with_capacity(ranking.blocks);
    for (count, occupied) in ranking.sets().enumerate() {
        for blank in members(ranking.grid.dilate(occupied) & !occupied) {
            let index = ranking.block(occupied, blank);
            if index >= blocks.len() {
                blocks.resize(index + 1, BlockState { occupied, unseen, ..BlockState::default() });
            }
            blocks[index].targets |= 1 << blank;
        }
        if count % 1024 == 0 {
            yield_now().await;
        }
    }
    blocks
}

impl BackwardBfs<'_> {
    fn start(&mut self, goal: usize) {
        self.list_sources(goal);
        self.found[0] = 1;
        self.record(goal);
    }

    /// Finds the entries of the next depth, and says whether there may be deeper ones.
    async fn expand_layer(&mut self) -> bool {
        const WORDS_BETWEEN_YIELDS: usize = 4096;
        self.depth += 1;
        let (cpu, parity) = (Cpu::fastest(), usize::from(self.depth % 2));
        let (mut any_pending, mut words) = (false, 0);
        for group in 0..self.pending[parity].len() {
            let mut pending = std::mem::take(&mut self.pending[parity][group]);
            while pending != 0 {
                let block = 64 * group + pending.trailing_zeros() as usize;
                pending &= pending - 1;
                any_pending = true;
                cpu.run(
                    #[inline(always)]
                    |_| self.visit(block),
                );
                words += 4 + self.found.len();
                if words >= WORDS_BETWEEN_YIELDS {
                    words = 0;
                    yield_now().await;
                }
            }
        }
        any_pending
    }

    #[inline(always)]
    fn visit(&mut self, block: usize) {
        if self.blocks[block].unseen == 0 {
            return;
        }
        self.list_sources(block);
        let words = self.found.len();
        let words_of = |block: usize| block * words..(block + 1) * words;
        let seen = &self.seen[words_of(block)];
        let found = &mut self.found[..words];
        let has_frontier =
            |block: &BlockState| block.frontier_depth + 1 == self.depth && block.frontier_size > 0;
        let sources = self.sources.iter().filter(|(source, _)| has_frontier(&self.blocks[*source]));

        // Moves that keep the permutation come first: they are a plain OR, and leave fewer entries
        // to look for. For the others, loop over the frontier or over the missing entries,
        // whichever are fewer.
        found.copy_from_slice(seen);
        for &(source, _) in sources
            .clone()
            .filter(|(_, tile_move)| tile_move.from_position == tile_move.to_position)
        {
            found
                .iter_mut()
                .zip(&self.frontier[words_of(source)])
                .for_each(|(word, new)| *word |= new);
        }
        for &(source, tile_move) in
            sources.filter(|(_, tile_move)| tile_move.from_position != tile_move.to_position)
        {
            let frontier = &self.frontier[words_of(source)];
            let missing = self.permutations - count_ones(found);
            if usize::from(self.blocks[source].frontier_size) < missing {
                push(
                    frontier,
                    self.transitions.of_move(tile_move.to_position, tile_move.from_position),
                    found,
                );
            } else {
                pull(
                    frontier,
                    self.transitions.of_move(tile_move.from_position, tile_move.to_position),
                    found,
                );
            }
        }
        found.iter_mut().zip(seen).for_each(|(word, seen)| *word &= !seen);
        self.record(block);
    }

    #[inline(always)]
    fn list_sources(&mut self, block: usize) {
        let BlockState { occupied, targets, .. } = self.blocks[block];
        self.sources.clear();
        for step in self.ranking.grid.steps() {
            for from in members(occupied) {
                let to = usize::from(step[from]);
                if targets >> to & 1 == 1 {
                    let tile_move = TileMove::new(occupied, from, to);
                    let source = self.ranking.block(tile_move.occupied, from);
                    prefetch(&self.blocks[source]);
                    prefetch(&self.frontier[source * self.found.len()]);
                    self.sources.push((source, tile_move));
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
        let pending_next = &mut self.pending[usize::from(1 - self.depth % 2)];
        self.sources
            .iter()
            .for_each(|&(source, _)| pending_next[source / 64] |= 1 << (source % 64));
    }
}

/// Marks in `found` where each entry of `frontier` leads.
#[inline(always)]
fn push(frontier: &[u64], leads_to: &[u16], found: &mut [u64]) {
    for (mut word, leads_to) in frontier.iter().copied().zip(leads_to.chunks(64)) {
        while word != 0 {
            let permutation = usize::from(leads_to[word.trailing_zeros() as usize]);
            found[permutation / 64] |= 1 << (permutation % 64);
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
            let permutation = usize::from(leads_to[bit as usize]);
            *word |= (frontier[permutation / 64] >> (permutation % 64) & 1) << bit;
            missing &= missing - 1;
        }
    }
}

#[inline(always)]
fn count_ones(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}
