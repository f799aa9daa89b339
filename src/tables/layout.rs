//! Where each placement of a pattern's tiles is kept in its table.
//!
//! A table is a row of blocks, one for each set of occupied cells and region of the blank. A block
//! has a bit for each order of the tiles, read along ascending cells. A move takes a whole block
//! to one other block, and reorders its bits in a way that depends only on how many tiles the
//! moving one passes.

use super::cpu::run_fastest;
use super::grid::{Cells, Grid, members};
use crate::budget::limits::MAX_PATTERN_TILES;
use crate::budget::{Memory, Reservation, pause};
use crate::puzzle::Cell;

/// The layout that all patterns of one size on one grid share.
pub(crate) struct Layout {
    pub(super) grid: Grid,
    /// Orders in a block.
    pub(super) orders: usize,
    pub(super) block_words: usize,
    pub(super) blocks: usize,
    tiles: usize,
    /// A set's rank is `rank_by_high[its high bits] + rank_by_low[its low bits]`.
    low_bits: u32,
    rank_by_low: Vec<u16>,
    rank_by_high: Vec<u32>,
    /// By rank of the set.
    regions: Vec<Regions>,
    /// By a tile's place among the tiles before a move, its place after, and the order before.
    reorderings: Vec<u16>,
    _reservation: Reservation,
}

/// The blocks of one set of occupied cells.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Regions {
    first_block: u32,
    /// Two bits a cell: the region that it belongs to.
    of_cell: u64,
}

/// Further regions count as the last one. That lets the blank jump between them, so the table
/// still never overestimates, and it is too rare to weaken it.
const MAX_REGIONS: u32 = 4;

/// A tile's move, as it changes the places of the tiles among each other.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    pub occupied: Cells,
    pub from_place: usize,
    pub to_place: usize,
}

impl Shift {
    #[inline(always)]
    pub fn new(before: Cells, from: Cell, to: Cell) -> Self {
        let occupied = before ^ 1 << from ^ 1 << to;
        let place =
            |cells: Cells, cell: Cell| (cells & !(Cells::MAX << cell)).count_ones() as usize;
        Self { occupied, from_place: place(before, from), to_place: place(occupied, to) }
    }
}

impl Layout {
    pub async fn new(grid: Grid, tiles: usize, memory: &Memory) -> Option<Self> {
        assert!((1..=MAX_PATTERN_TILES).contains(&tiles));
        let cell_count = grid.shape().cell_count();
        let (orders, sets) = (factorial(tiles), binomial(cell_count, tiles));
        let bytes = sets * size_of::<Regions>() + 2 * tiles * tiles * orders;
        let low_bits = cell_count.div_ceil(2) as u32;
        let mut layout = Self {
            _reservation: memory.reserve(bytes as u64)?,
            reorderings: reorderings(tiles).await,
            regions: Vec::with_capacity(sets),
            rank_by_low: vec![0; 1 << low_bits],
            rank_by_high: vec![0; 1 << low_bits],
            block_words: orders.div_ceil(64),
            blocks: 0,
            grid,
            orders,
            tiles,
            low_bits,
        };
        let mut sets = layout.sets();
        while layout.regions.len() < binomial(cell_count, tiles) {
            run_fastest(
                #[inline(always)]
                || sets.by_ref().take(2048).for_each(|set| layout.add(set)),
            );
            pause().await;
        }
        Some(layout)
    }

    /// About how many bytes a table takes, without the cost of laying it out.
    pub fn estimate_bytes(grid: &Grid, tiles: usize) -> u64 {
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
    pub(super) fn sets(&self) -> impl Iterator<Item = Cells> + use<> {
        let all = u64::from(self.grid.all());
        let next = move |&set: &u64| {
            let carried = set + (set & set.wrapping_neg());
            Some(carried | (set ^ carried) >> (set.trailing_zeros() + 2))
                .filter(|&next| next <= all)
        };
        std::iter::successors(Some((1 << self.tiles) - 1), next).map(|set| set as Cells)
    }

    #[inline(always)]
    pub(super) fn block(&self, occupied: Cells, blank: Cell) -> usize {
        let (high, low) = self.halves(occupied);
        let rank = self.rank_by_high[high] as usize + usize::from(self.rank_by_low[low]);
        let Regions { first_block, of_cell } = self.regions[rank];
        first_block as usize + (of_cell >> (2 * blank) & 3) as usize
    }

    /// What each order becomes when the tile in one place moves to another.
    #[inline(always)]
    pub(super) fn reordering(&self, from_place: usize, to_place: usize) -> &[u16] {
        &self.reorderings[(from_place * self.tiles + to_place) * self.orders..][..self.orders]
    }

    #[inline(always)]
    pub(super) fn reorder(&self, order: u16, shift: Shift) -> u16 {
        let row = shift.from_place * self.tiles + shift.to_place;
        self.reorderings[row * self.orders + usize::from(order)]
    }

    #[inline(always)]
    fn halves(&self, set: Cells) -> (usize, usize) {
        ((set >> self.low_bits) as usize, (set & !(Cells::MAX << self.low_bits)) as usize)
    }

    #[inline(always)]
    fn add(&mut self, set: Cells) {
        let (high, low) = self.halves(set);
        let rank = self.regions.len() as u32;
        let first_with_these_high_bits = low & (low + 1) == 0;
        if first_with_these_high_bits {
            self.rank_by_high[high] = rank;
        }
        self.rank_by_low[low] = (rank - self.rank_by_high[high]) as u16;
        let (of_cell, count) = regions_of(&self.grid, set);
        self.regions.push(Regions { first_block: self.blocks as u32, of_cell });
        self.blocks += count as usize;
    }
}

/// Numbers the regions between `occupied` cells, and counts them.
#[inline(always)]
fn regions_of(grid: &Grid, occupied: Cells) -> (u64, u32) {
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
async fn reorderings(tiles: usize) -> Vec<u16> {
    let orders = factorial(tiles);
    let mut table = vec![0; tiles * tiles * orders];
    let swaps: Vec<_> = (1..tiles).map(|place| swap_with_previous(tiles, place)).collect();
    for (from, rows) in table.chunks_mut(tiles * orders).enumerate() {
        rows[from * orders..].iter_mut().zip(0..orders).for_each(|(to, order)| *to = order as u16);
        let rightwards = (from + 1..tiles).map(|to| (to - 1, to));
        for (nearer, to) in rightwards.chain((0..from).rev().map(|to| (to + 1, to))) {
            let swap = &swaps[nearer.min(to)];
            for order in 0..orders {
                rows[to * orders + order] = swap[usize::from(rows[nearer * orders + order])];
            }
        }
        pause().await;
    }
    table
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

fn set_of_rank(mut rank: usize, tiles: usize) -> Cells {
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
