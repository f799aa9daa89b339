//! A perfect hash from the abstract states of a pattern to the bits of its database.
//!
//! The cells that the pattern's tiles occupy divide the other cells into connected *regions*. A
//! database has one *block* for each set of occupied cells and each region that the blank may be
//! in. A block has one bit for each *permutation*, which is the order of the tiles when the
//! occupied cells are read in ascending order. A tile's *position* is its index in that order.
//!
//! ```text
//! bit = 64 * block_words * block(occupied cells, blank) + rank of the permutation
//! ```
//!
//! A move takes all states of a block to one other block. The new permutation depends only on the
//! old one and on the tile's positions before and after, so it is looked up, not computed.

use std::fmt::Debug;

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};

use super::huge_pages::HugePages;
use super::limits::MAX_PATTERN_TILES;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, members};
use crate::runtime::simd::prefetch;
use crate::runtime::{MemoryBudget, yield_now};

/// The ranking that all patterns of one size on one shape share.
pub(crate) struct Ranking {
    pub(super) grid: Bitboard,
    /// The entries in a block: `tiles` factorial.
    pub(super) permutations: usize,
    pub(super) block_words: usize,
    pub(super) blocks: usize,
    tiles: usize,
    /// A set's rank is `rank_by_high[its high bits] + rank_by_low[its low bits]`.
    low_bits: u32,
    rank_by_low: Box<HalfRanks<u16>>,
    rank_by_high: Box<HalfRanks<u32>>,
    /// The [`BlankRegions`] of each set of occupied cells, by rank.
    regions: HugePages,
    /// The permutation after a move, indexed by the tile's position before the move, its position
    /// after the move, and the permutation before the move.
    transitions: HugePages,
}

/// A rank for each value of one half of a `CellSet`. Any `u16` indexes it without a bounds check.
type HalfRanks<T> = [T; 1 << 16];

fn half_ranks<T: Clone + Debug + Default>() -> Box<HalfRanks<T>> {
    vec![T::default(); 1 << 16].try_into().expect("its length")
}

/// The blocks of one set of occupied cells: the first one's number, and then two bits a cell for
/// the region that the cell belongs to.
#[derive(Clone, Copy)]
pub(crate) struct BlankRegions<'l>(&'l [u8; REGIONS_BYTES]);

const REGIONS_BYTES: usize = 12;

impl BlankRegions<'_> {
    /// Filler for buffers.
    pub const NONE: Self = Self(&[0; _]);

    #[inline(always)]
    pub(super) fn prefetch(self) {
        prefetch(&self.0[4]);
    }

    #[inline(always)]
    pub(super) fn block(self, blank: Cell) -> usize {
        let first_block: u32 = pod_read_unaligned(&self.0[..4]);
        let of_cell: u64 = pod_read_unaligned(&self.0[4..]);
        first_block as usize + (of_cell >> (2 * blank) & 3) as usize
    }
}

/// A [`Ranking`] with its pointers resolved, for the hot loop.
#[derive(Clone, Copy)]
pub(super) struct Ranker<'l> {
    pub block_bytes: usize,
    permutations: usize,
    low_bits: u32,
    rank_by_low: &'l HalfRanks<u16>,
    rank_by_high: &'l HalfRanks<u32>,
    regions: &'l [[u8; REGIONS_BYTES]],
    transitions: &'l [u16],
}

impl<'l> Ranker<'l> {
    #[inline(always)]
    pub fn block(&self, occupied: CellSet, blank: Cell) -> usize {
        self.regions(occupied).block(blank)
    }

    #[inline(always)]
    pub fn regions(&self, occupied: CellSet) -> BlankRegions<'l> {
        let (high, low) = halves(occupied, self.low_bits);
        let rank = self.rank_by_high[high] + u32::from(self.rank_by_low[low]);
        BlankRegions(&self.regions[rank as usize])
    }

    /// What each permutation becomes when a tile moves from one position to another.
    #[inline(always)]
    pub fn transitions(&self, from_position: usize, to_position: usize) -> &'l [u16] {
        &self.transitions[(from_position * MAX_PATTERN_TILES + to_position) * self.permutations..]
            [..self.permutations]
    }

    #[inline(always)]
    pub fn permutation_after(&self, permutation: u16, tile_move: TileMove) -> u16 {
        let row = tile_move.from_position * MAX_PATTERN_TILES + tile_move.to_position;
        self.transitions[row * self.permutations + usize::from(permutation)]
    }
}

#[inline(always)]
fn halves(set: CellSet, low_bits: u32) -> (usize, usize) {
    (usize::from((set >> low_bits) as u16), usize::from((set & !(CellSet::MAX << low_bits)) as u16))
}

/// The most regions for one set of occupied cells. Further ones are merged into the last. That lets
/// the blank jump between them for free, which can only lower a distance, so the database stays
/// admissible. Few sets have so many.
const MAX_REGIONS: u32 = 4;

/// A tile's move: the occupied cells after it, and the tile's position before and after.
#[derive(Clone, Copy)]
pub(super) struct TileMove {
    pub occupied: CellSet,
    pub from_position: usize,
    pub to_position: usize,
}

impl TileMove {
    #[inline(always)]
    pub fn new(before: CellSet, from: Cell, to: Cell) -> Self {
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

impl Ranking {
    pub async fn new(grid: Bitboard, tiles: usize, memory: &MemoryBudget) -> Option<Self> {
        assert!((1..=MAX_PATTERN_TILES).contains(&tiles));
        let cell_count = grid.shape().cell_count();
        let (permutations, sets) = (factorial(tiles), binomial(cell_count, tiles) as usize);
        let mut ranking = Self {
            transitions: HugePages::zeroed(
                (tiles * MAX_PATTERN_TILES * permutations).div_ceil(4),
                memory,
            )?,
            regions: HugePages::zeroed((sets * REGIONS_BYTES).div_ceil(8), memory)?,
            rank_by_low: half_ranks(),
            rank_by_high: half_ranks(),
            low_bits: cell_count.div_ceil(2) as u32,
            block_words: permutations.div_ceil(64),
            blocks: 0,
            grid,
            permutations,
            tiles,
        };
        fill_transitions(cast_slice_mut(ranking.transitions.bytes_mut()), tiles).await;
        for (rank, set) in ranking.sets().enumerate() {
            ranking.add(rank, set);
            if rank % 2048 == 0 {
                yield_now().await;
            }
        }
        Some(ranking)
    }

    /// About how many bytes a database takes, from a sample of the sets of occupied cells.
    pub fn estimate_bytes(grid: &Bitboard, tiles: usize) -> u64 {
        const SAMPLES: u64 = 64;
        let sets = binomial(grid.shape().cell_count(), tiles);
        let sampled = (0..SAMPLES).map(|sample| set_of_rank(sample * sets / SAMPLES, tiles));
        let regions: u32 = sampled.map(|set| regions_of(grid, set).1).sum();
        sets * factorial(tiles).div_ceil(64) as u64 * 8 * u64::from(regions) / SAMPLES
    }

    /// The size of its own look-up tables.
    pub fn bytes(&self) -> usize {
        self.regions.bytes().len() + self.transitions.bytes().len()
    }

    pub fn words(&self) -> usize {
        self.blocks * self.block_words
    }

    /// Every set of occupied cells, in ascending order (Gosper's hack), which is that of the
    /// blocks.
    pub(super) fn sets(&self) -> impl Iterator<Item = CellSet> + use<> {
        let all = u64::from(self.grid.all());
        let next = move |&set: &u64| {
            let carried = set + (set & set.wrapping_neg());
            Some(carried | (set ^ carried) >> (set.trailing_zeros() + 2))
                .filter(|&next| next <= all)
        };
        std::iter::successors(Some((1 << self.tiles) - 1), next).map(|set| set as CellSet)
    }

    #[inline(always)]
    pub(super) fn ranker(&self) -> Ranker<'_> {
        Ranker {
            block_bytes: 8 * self.block_words,
            permutations: self.permutations,
            low_bits: self.low_bits,
            rank_by_low: &self.rank_by_low,
            rank_by_high: &self.rank_by_high,
            regions: self.regions.bytes().as_chunks().0,
            transitions: cast_slice(self.transitions.bytes()),
        }
    }

    fn add(&mut self, rank: usize, set: CellSet) {
        let (high, low) = halves(set, self.low_bits);
        let is_first_with_these_high_bits = low & (low + 1) == 0;
        if is_first_with_these_high_bits {
            self.rank_by_high[high] = rank as u32;
        }
        self.rank_by_low[low] = (rank as u32 - self.rank_by_high[high]) as u16;
        let (of_cell, count) = regions_of(&self.grid, set);
        let regions = &mut self.regions.bytes_mut().as_chunks_mut::<REGIONS_BYTES>().0[rank];
        regions[..4].copy_from_slice(&(self.blocks as u32).to_ne_bytes());
        regions[4..].copy_from_slice(&of_cell.to_ne_bytes());
        self.blocks += count as usize;
    }
}

/// The region of each cell, at two bits a cell, and the number of regions.
#[inline(always)]
fn regions_of(grid: &Bitboard, occupied: CellSet) -> (u64, u32) {
    let (mut of_cell, mut count) = (0, 0);
    let mut left = grid.all() & !occupied;
    while left != 0 {
        let last = count + 1 == MAX_REGIONS;
        let region = if last { left } else { grid.region(occupied, left.trailing_zeros() as Cell) };
        if count > 0 {
            members(region).for_each(|cell| of_cell |= u64::from(count) << (2 * cell));
        }
        left &= !region;
        count += 1;
    }
    (of_cell, count)
}

/// The rank of a permutation in lexicographic order, from its Lehmer code.
pub(super) fn permutation_rank(tiles: &[Cell]) -> u16 {
    let digit = |position: usize| {
        tiles[position..].iter().filter(|&&later| later < tiles[position]).count()
    };
    (0..tiles.len())
        .fold(0, |permutation, position| permutation * (tiles.len() - position) + digit(position))
        as u16
}

/// Fills [`Ranking::transitions`]. A move by several positions is a series of adjacent swaps.
async fn fill_transitions(table: &mut [u16], tiles: usize) {
    let permutations = factorial(tiles);
    let swaps: Vec<_> = (1..tiles).map(|position| swap_with_previous(tiles, position)).collect();
    for (from, rows) in table.chunks_mut(MAX_PATTERN_TILES * permutations).enumerate() {
        rows[from * permutations..]
            .iter_mut()
            .zip(0..permutations)
            .for_each(|(to, permutation)| *to = permutation as u16);
        let rightwards = (from + 1..tiles).map(|to| (to - 1, to));
        for (nearer, to) in rightwards.chain((0..from).rev().map(|to| (to + 1, to))) {
            let swap = &swaps[nearer.min(to)];
            for permutation in 0..permutations {
                rows[to * permutations + permutation] =
                    swap[usize::from(rows[nearer * permutations + permutation])];
            }
        }
        yield_now().await;
    }
}

/// What each permutation becomes when the tiles at `position` and `position - 1` are swapped. Only
/// those two digits of the Lehmer code change.
fn swap_with_previous(tiles: usize, position: usize) -> Vec<u16> {
    let (radix, unit) = (tiles - position, factorial(tiles - position - 1));
    let mut swapped = Vec::with_capacity(factorial(tiles));
    while swapped.len() < factorial(tiles) {
        let base = swapped.len();
        for (first, second) in itertools::iproduct!(0..=radix, 0..radix) {
            let (first, second) =
                if first > second { (second, first - 1) } else { (second + 1, first) };
            let start = base + (first * radix + second) * unit;
            swapped.extend((start..start + unit).map(|permutation| permutation as u16));
        }
    }
    swapped
}

/// The set of `tiles` cells with this rank, in the combinatorial number system.
fn set_of_rank(mut rank: u64, tiles: usize) -> CellSet {
    let highest = |count| {
        let cell = (count..).find(|&cell| binomial(cell, count) > rank).expect("they grow") - 1;
        rank -= binomial(cell, count);
        1 << cell
    };
    (1..=tiles).rev().map(highest).sum()
}

fn factorial(n: usize) -> usize {
    (1..=n).product()
}

/// n choose k. It is `u64::MAX` if the computation overflows.
pub(crate) fn binomial(n: usize, k: usize) -> u64 {
    let next =
        |ways: u64, i: usize| Some(ways.checked_mul(n.saturating_sub(i) as u64)? / (i as u64 + 1));
    (0..k).try_fold(1, next).unwrap_or(u64::MAX)
}
