//! One pattern database for the multi-tile metric, in which a move pushes any part of a row.
//!
//! One push moves the tiles of several patterns, so their distances cannot be added. A table
//! therefore covers all tiles, but tells only up to four *colours* of them apart. Any solution also
//! sorts the colours, so the fewest moves that do that are an admissible bound.
//!
//! Shortest solutions alternate between the two axes. An entry has the distance d, and a bit for
//! each axis along which some shortest way begins. If the next move has to be along an axis without
//! that bit, at least d + 1 moves are left.

use std::sync::Arc;

use itertools::Itertools;

use crate::puzzle::Cell;
use crate::runtime::HugePages;

/// Cells in a board: the colours of all of them are one 32-bit word.
pub(crate) const MAX_SLIDE_CELLS: usize = 16;

/// The distance of a board that was not reached. No search may go this deep.
pub(crate) const UNREACHED: u8 = 63;

/// Two bits for each cell: the colour of its tile, or 0 for the blank.
pub(crate) type Colours = u32;

/// The board whose distances a table has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ColouredGoal {
    pub sides: [usize; 2],
    pub colours: Colours,
    pub blank: Cell,
}

#[derive(Clone)]
pub(super) struct SlideTable {
    pub ranking: Arc<SequenceRanking>,
    /// For each sequence of the tiles' colours, a byte for each of 16 cells of the blank. A move
    /// along a row keeps the sequence, and so stays in one cache line.
    pub entries: Arc<HugePages>,
}

/// Numbers the sequences that have the same colours as a given one, in ascending order.
pub(super) struct SequenceRanking {
    /// For each high part, the rank of its first sequence.
    first_ranks: Vec<u32>,
    /// For each low part, its index among those with the same colours.
    offsets: Vec<u16>,
    /// Each high part that occurs, with the low parts that complete it.
    parts: Vec<(u32, Arc<[u16]>)>,
    len: usize,
}

/// The bits of a sequence's low part. Both parts' tables then fit the second-level cache.
const LOW_BITS: u32 = 14;

impl ColouredGoal {
    fn tiles(&self) -> usize {
        self.sides[0] * self.sides[1] - 1
    }

    /// The size of its table: 16 times the multinomial coefficient of its colours.
    pub fn bytes(&self) -> u64 {
        let factorial = |count: usize| (1..=count as u64).product::<u64>();
        let counts = count_colours(sequence(self.colours, self.blank), self.tiles());
        16 * factorial(self.tiles()) / counts.map(|it| factorial(it.into())).iter().product::<u64>()
    }

    pub fn name(&self) -> String {
        let Self { sides: [rows, columns], colours, blank } = self;
        format!("{rows}x{columns}-{}tiles-{colours:08x}-{blank}-slides", self.tiles())
    }
}

/// The board after the tile on `source` has gone into the blank on `target`.
#[inline(always)]
pub(crate) fn with_tile_moved(colours: Colours, source: u8, target: u8) -> Colours {
    let colour = colours >> (2 * source) & 3;
    colours ^ colour << (2 * source) ^ colour << (2 * target)
}

/// The colours without the blank.
#[inline(always)]
fn sequence(colours: Colours, blank: Cell) -> u32 {
    let before = !(u32::MAX << (2 * blank));
    colours & before | colours >> 2 & !before
}

/// The inverse of [`sequence`].
#[inline(always)]
pub(super) fn with_blank(sequence: u32, blank: Cell) -> Colours {
    let before = !(u32::MAX << (2 * blank));
    sequence & before | (sequence & !before) << 2
}

fn count_colours(sequence: u32, len: usize) -> [u8; 4] {
    let mut counts = [0; 4];
    (0..len).for_each(|index| counts[(sequence >> (2 * index) & 3) as usize] += 1);
    counts
}

impl SequenceRanking {
    pub fn new(goal: &ColouredGoal) -> Self {
        let low_len = goal.tiles().min(LOW_BITS as usize / 2);
        let (high_len, mut offsets) = (goal.tiles() - low_len, vec![0; 1 << (2 * low_len)]);
        let lows =
            (0..offsets.len() as u16).into_group_map_by(|&it| count_colours(it.into(), low_len));
        let lows: Vec<(_, Arc<[u16]>)> =
            lows.into_iter().map(|(key, it)| (key, it.into())).collect();
        for (_, lows) in &lows {
            lows.iter().zip(0..).for_each(|(&low, index)| offsets[usize::from(low)] = index);
        }
        let all = count_colours(sequence(goal.colours, goal.blank), goal.tiles());
        let rest = |counts: [u8; 4]| [0, 1, 2, 3].map(|it| all[it].wrapping_sub(counts[it]));
        let completions: rustc_hash::FxHashMap<_, _> =
            lows.into_iter().map(|(counts, lows)| (rest(counts), lows)).collect();
        let (mut first_ranks, mut parts, mut len) = (Vec::new(), Vec::new(), 0);
        for high in 0..1 << (2 * high_len) {
            first_ranks.push(len as u32);
            if let Some(lows) = completions.get(&count_colours(high, high_len)) {
                parts.push((high, lows.clone()));
                len += lows.len();
            }
        }
        Self { first_ranks, offsets, parts, len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Every sequence, in the order of their ranks.
    pub fn sequences(&self) -> impl Iterator<Item = u32> {
        self.parts
            .iter()
            .flat_map(|(high, lows)| lows.iter().map(move |&low| high << LOW_BITS | u32::from(low)))
    }

    /// The index of a board's entry.
    #[inline(always)]
    pub fn index(&self, colours: Colours, blank: u8) -> usize {
        16 * self.rank(colours, blank) + usize::from(blank)
    }

    #[inline(always)]
    pub fn rank(&self, colours: Colours, blank: u8) -> usize {
        let sequence = sequence(colours, blank.into()) as usize;
        let (high, low) = (sequence >> LOW_BITS, sequence % (1 << LOW_BITS));
        self.first_ranks[high] as usize + usize::from(self.offsets[low])
    }
}

/// The bound that an entry gives if the next move is along `axis`.
#[inline(always)]
pub(super) fn bound(entry: u8, axis: u8) -> u8 {
    (entry >> 2) + (!entry >> axis & 1)
}
