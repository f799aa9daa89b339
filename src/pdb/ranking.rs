//! A perfect hash from the abstract states of a pattern to the bits of its database.
//!
//! The cells that the pattern's tiles occupy divide the other cells into connected *regions*. A
//! *block* is a set of occupied cells together with the region that the blank is in. A state is a
//! block and a [permutation](super::permutations) of the tiles on its cells:
//!
//! ```text
//! bit = 64 * row_words * rank of the permutation + block(occupied cells, blank)
//! ```
//!
//! Most moves keep the permutation and lead to a block with a similar number. So the entries that a
//! search needs lie in few cache lines and few pages.

use std::fmt::Debug;

use bytemuck::{Pod, Zeroable, from_bytes};

use super::limits::MAX_PATTERN_TILES;
use super::permutations::factorial;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, members};
use crate::runtime::HugePages;
use crate::runtime::{MemoryBudget, yield_now};

/// The most regions for one set of occupied cells. Further ones are merged into the last. That lets
/// the blank jump between them for free, which can only lower a distance, so the database stays
/// admissible. Few sets have so many.
const MAX_REGIONS: u32 = 4;

/// The blocks of one set of occupied cells.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Regions {
    first_block: u32,
    /// Two bits for each cell, with the region that it belongs to.
    of_cell: u64,
}

const REGIONS_BYTES: usize = size_of::<Regions>();

impl Regions {
    pub const NONE: Self = Self { first_block: 0, of_cell: 0 };

    #[inline(always)]
    pub fn block(self, blank: Cell) -> usize {
        self.first_block as usize + (self.of_cell >> (2 * blank) & 3) as usize
    }
}

/// The ranking that all patterns of one size on one shape share.
pub(crate) struct Ranking {
    pub(super) grid: Bitboard,
    pub(super) tiles: usize,
    pub(super) blocks: usize,
    /// The words for one permutation, which have a bit for each block.
    pub(super) row_words: usize,
    splitter: SetSplitter,
    /// A set's rank is `rank_by_high[its high half] + rank_by_low[its low half]`.
    rank_by_low: Box<HalfRanks<u16>>,
    rank_by_high: Box<HalfRanks<u32>>,
    /// The regions of each set of occupied cells, by rank.
    regions: HugePages,
}

/// A rank for each value of one half of a `CellSet`. Any `u16` indexes it without a bounds check.
type HalfRanks<T> = [T; 1 << 16];

fn half_ranks<T: Clone + Debug + Default>() -> Box<HalfRanks<T>> {
    vec![T::default(); 1 << 16].try_into().expect("its length")
}

/// Splits the sets of cells of one shape into a high and a low half.
#[derive(Clone, Copy)]
pub(super) struct SetSplitter {
    low_bits: u32,
}

impl SetSplitter {
    pub fn new(grid: &Bitboard) -> Self {
        Self { low_bits: grid.shape().cell_count().div_ceil(2) as u32 }
    }

    #[inline(always)]
    pub fn halves(self, set: CellSet) -> [u16; 2] {
        [(set >> self.low_bits) as u16, (set & !(CellSet::MAX << self.low_bits)) as u16]
    }
}

impl Ranking {
    pub async fn new(grid: Bitboard, tiles: usize, memory: &MemoryBudget) -> Option<Self> {
        assert!((1..=MAX_PATTERN_TILES).contains(&tiles));
        let sets = binomial(grid.shape().cell_count(), tiles) as usize;
        let mut ranking = Self {
            regions: HugePages::zeroed((sets * REGIONS_BYTES).div_ceil(8), memory)?,
            rank_by_low: half_ranks(),
            rank_by_high: half_ranks(),
            splitter: SetSplitter::new(&grid),
            blocks: 0,
            row_words: 0,
            grid,
            tiles,
        };
        for (rank, set) in ranking.sets().enumerate() {
            ranking.add(rank, set);
            if rank % 2048 == 0 {
                yield_now().await;
            }
        }
        ranking.row_words = ranking.blocks.div_ceil(64);
        Some(ranking)
    }

    /// About how many bytes a database takes, from a sample of the sets of occupied cells.
    pub fn estimate_bytes(grid: &Bitboard, tiles: usize) -> u64 {
        const SAMPLES: u64 = 64;
        let sets = binomial(grid.shape().cell_count(), tiles);
        let sampled = (0..SAMPLES).map(|sample| set_of_rank(sample * sets / SAMPLES, tiles));
        let regions: u32 = sampled.map(|set| regions_of(grid, set).1).sum();
        (sets * u64::from(regions) / SAMPLES).div_ceil(64) * 8 * factorial(tiles) as u64
    }

    /// The size of its own look-up table.
    pub fn bytes(&self) -> usize {
        self.regions.bytes().len()
    }

    /// The size of a database.
    pub fn words(&self) -> usize {
        self.row_words * factorial(self.tiles)
    }

    #[inline(always)]
    pub(super) fn block(&self, occupied: CellSet, blank: Cell) -> usize {
        self.regions_of_halves(self.splitter.halves(occupied)).block(blank)
    }

    #[inline(always)]
    pub(super) fn regions_of_halves(&self, [high, low]: [u16; 2]) -> &Regions {
        let rank = self.rank_by_high[usize::from(high)] as usize
            + usize::from(self.rank_by_low[usize::from(low)]);
        from_bytes(&self.regions.mapped()[rank * REGIONS_BYTES..(rank + 1) * REGIONS_BYTES])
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

    fn add(&mut self, rank: usize, set: CellSet) {
        let [high, low] = self.splitter.halves(set).map(usize::from);
        let is_first_with_these_high_bits = low & (low + 1) == 0;
        if is_first_with_these_high_bits {
            self.rank_by_high[high] = rank as u32;
        }
        self.rank_by_low[low] = (rank as u32 - self.rank_by_high[high]) as u16;
        let (of_cell, count) = regions_of(&self.grid, set);
        let regions = Regions { first_block: self.blocks as u32, of_cell };
        self.regions.bytes_mut()[rank * REGIONS_BYTES..][..REGIONS_BYTES]
            .copy_from_slice(bytemuck::bytes_of(&regions));
        self.blocks += count as usize;
    }
}

/// The region of each free cell, in two bits a cell, and the number of regions.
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

/// The set of `tiles` cells with this rank, in the combinatorial number system.
fn set_of_rank(mut rank: u64, tiles: usize) -> CellSet {
    let highest = |count| {
        let cell = (count..).find(|&cell| binomial(cell, count) > rank).expect("they grow") - 1;
        rank -= binomial(cell, count);
        1 << cell
    };
    (1..=tiles).rev().map(highest).sum()
}

/// n choose k. It is `u64::MAX` if the computation overflows.
pub(crate) fn binomial(n: usize, k: usize) -> u64 {
    let next =
        |ways: u64, i: usize| Some(ways.checked_mul(n.saturating_sub(i) as u64)? / (i as u64 + 1));
    (0..k).try_fold(1, next).unwrap_or(u64::MAX)
}
