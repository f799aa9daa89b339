//! Where each placement of a pattern's tiles is kept in its table.
//!
//! A table is a row of blocks, one for each set of occupied cells and region of the blank. A block
//! has a bit for each order of the tiles, read along ascending cells. A move takes a whole block
//! to one other block, and reorders its bits in a way that depends only on how many tiles the
//! moving one passes.

use std::fmt::Debug;

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};

use super::pages::Pages;
use crate::pdb::limits::MAX_PATTERN_TILES;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, members};
use crate::runtime::simd::prefetch;
use crate::runtime::{MemoryBudget, yield_now};

/// The layout that all patterns of one size on one grid share.
pub(crate) struct Layout {
    pub(super) grid: Bitboard,
    /// Orders in a block.
    pub(super) orders: usize,
    pub(super) block_words: usize,
    pub(super) blocks: usize,
    tiles: usize,
    /// A set's rank is `rank_by_high[its high bits] + rank_by_low[its low bits]`.
    low_bits: u32,
    rank_by_low: Box<HalfRanks<u16>>,
    rank_by_high: Box<HalfRanks<u32>>,
    /// The [`Regions`] of each set, by rank.
    regions: Pages,
    /// By a tile's place among the tiles before a move, its place after, and the order before.
    reorderings: Pages,
}

/// Long enough for any half of a set, so that it needs no bounds check.
type HalfRanks<T> = [T; 1 << 16];

fn half_ranks<T: Clone + Debug + Default>() -> Box<HalfRanks<T>> {
    vec![T::default(); 1 << 16].try_into().expect("its length")
}

/// The blocks of one set of occupied cells: the first one's number, and then two bits a cell for
/// the region that the cell belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Regions<'l>(&'l [u8; REGIONS_BYTES]);

const REGIONS_BYTES: usize = 12;

impl Regions<'_> {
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

/// A layout with its tables at hand.
#[derive(Clone, Copy)]
pub(super) struct Index<'l> {
    pub block_bytes: usize,
    orders: usize,
    low_bits: u32,
    rank_by_low: &'l HalfRanks<u16>,
    rank_by_high: &'l HalfRanks<u32>,
    regions: &'l [[u8; REGIONS_BYTES]],
    reorderings: &'l [u16],
}

impl<'l> Index<'l> {
    #[inline(always)]
    pub fn block(&self, occupied: CellSet, blank: Cell) -> usize {
        self.regions(occupied).block(blank)
    }

    #[inline(always)]
    pub fn regions(&self, occupied: CellSet) -> Regions<'l> {
        let (high, low) = halves(occupied, self.low_bits);
        let rank = self.rank_by_high[high] + u32::from(self.rank_by_low[low]);
        Regions(&self.regions[rank as usize])
    }

    /// What each order becomes when the tile in one place moves to another.
    #[inline(always)]
    pub fn reordering(&self, from_place: usize, to_place: usize) -> &'l [u16] {
        &self.reorderings[(from_place * MAX_PATTERN_TILES + to_place) * self.orders..]
            [..self.orders]
    }

    #[inline(always)]
    pub fn reorder(&self, order: u16, shift: Shift) -> u16 {
        let row = shift.from_place * MAX_PATTERN_TILES + shift.to_place;
        self.reorderings[row * self.orders + usize::from(order)]
    }
}

#[inline(always)]
fn halves(set: CellSet, low_bits: u32) -> (usize, usize) {
    (usize::from((set >> low_bits) as u16), usize::from((set & !(CellSet::MAX << low_bits)) as u16))
}

/// Further regions count as the last one. That lets the blank jump between them, so the table
/// still never overestimates, and it is too rare to weaken it.
const MAX_REGIONS: u32 = 4;

/// A tile's move, as it changes the places of the tiles among each other.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    pub occupied: CellSet,
    pub from_place: usize,
    pub to_place: usize,
}

impl Shift {
    #[inline(always)]
    pub fn new(before: CellSet, from: Cell, to: Cell) -> Self {
        let occupied = before ^ 1 << from ^ 1 << to;
        let place =
            |cells: CellSet, cell: Cell| (cells & !(CellSet::MAX << cell)).count_ones() as usize;
        Self { occupied, from_place: place(before, from), to_place: place(occupied, to) }
    }
}

impl Layout {
    pub async fn new(grid: Bitboard, tiles: usize, memory: &MemoryBudget) -> Option<Self> {
        assert!((1..=MAX_PATTERN_TILES).contains(&tiles));
        let cell_count = grid.shape().cell_count();
        let (orders, sets) = (factorial(tiles), binomial(cell_count, tiles));
        let mut layout = Self {
            reorderings: Pages::zeroed((tiles * MAX_PATTERN_TILES * orders).div_ceil(4), memory)?,
            regions: Pages::zeroed((sets * REGIONS_BYTES).div_ceil(8), memory)?,
            rank_by_low: half_ranks(),
            rank_by_high: half_ranks(),
            low_bits: cell_count.div_ceil(2) as u32,
            block_words: orders.div_ceil(64),
            blocks: 0,
            grid,
            orders,
            tiles,
        };
        fill_reorderings(cast_slice_mut(layout.reorderings.bytes_mut()), tiles).await;
        for (rank, set) in layout.sets().enumerate() {
            layout.add(rank, set);
            if rank % 2048 == 0 {
                yield_now().await;
            }
        }
        Some(layout)
    }

    /// About how many bytes a table takes, without the cost of laying it out.
    pub fn estimate_bytes(grid: &Bitboard, tiles: usize) -> u64 {
        const SAMPLES: usize = 64;
        let cell_count = grid.shape().cell_count();
        let sets = binomial(cell_count, tiles);
        let sampled = (0..SAMPLES).map(|sample| set_of_rank(sample * sets / SAMPLES, tiles));
        let regions: u32 = sampled.map(|set| regions_of(grid, set).1).sum();
        (sets * factorial(tiles).div_ceil(64) * 8) as u64 * u64::from(regions) / SAMPLES as u64
    }

    pub fn words(&self) -> usize {
        self.blocks * self.block_words
    }

    /// Every set of occupied cells, in the order of their blocks.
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
    pub(super) fn index(&self) -> Index<'_> {
        Index {
            block_bytes: 8 * self.block_words,
            orders: self.orders,
            low_bits: self.low_bits,
            rank_by_low: &self.rank_by_low,
            rank_by_high: &self.rank_by_high,
            regions: self.regions.bytes().as_chunks().0,
            reorderings: cast_slice(self.reorderings.bytes()),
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

/// Numbers the regions between `occupied` cells, and counts them.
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

/// The number of an order of tiles: its Lehmer code.
pub(super) fn order_of(tiles: &[Cell]) -> u16 {
    let digit = |place: usize| tiles[place..].iter().filter(|&&later| later < tiles[place]).count();
    (0..tiles.len()).fold(0, |order, place| order * (tiles.len() - place) + digit(place)) as u16
}

/// Every move from place to place, composed from swaps of neighbours.
async fn fill_reorderings(table: &mut [u16], tiles: usize) {
    let orders = factorial(tiles);
    let swaps: Vec<_> = (1..tiles).map(|place| swap_with_previous(tiles, place)).collect();
    for (from, rows) in table.chunks_mut(MAX_PATTERN_TILES * orders).enumerate() {
        rows[from * orders..].iter_mut().zip(0..orders).for_each(|(to, order)| *to = order as u16);
        let rightwards = (from + 1..tiles).map(|to| (to - 1, to));
        for (nearer, to) in rightwards.chain((0..from).rev().map(|to| (to + 1, to))) {
            let swap = &swaps[nearer.min(to)];
            for order in 0..orders {
                rows[to * orders + order] = swap[usize::from(rows[nearer * orders + order])];
            }
        }
        yield_now().await;
    }
}

/// What each order becomes when the tiles in `place` and the place before it are swapped.
fn swap_with_previous(tiles: usize, place: usize) -> Vec<u16> {
    let (radix, unit) = (tiles - place, factorial(tiles - place - 1));
    let mut swapped = Vec::with_capacity(factorial(tiles));
    while swapped.len() < factorial(tiles) {
        let base = swapped.len();
        for (first, second) in itertools::iproduct!(0..=radix, 0..radix) {
            let (first, second) =
                if first > second { (second, first - 1) } else { (second + 1, first) };
            let start = base + (first * radix + second) * unit;
            swapped.extend((start..start + unit).map(|order| order as u16));
        }
    }
    swapped
}

fn set_of_rank(mut rank: usize, tiles: usize) -> CellSet {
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

fn binomial(n: usize, k: usize) -> usize {
    (0..k).fold(1, |ways, chosen| ways * n.saturating_sub(chosen) / (chosen + 1))
}
