//! Fills a table of the multi-tile metric, by breadth-first search from its goal.
//!
//! A set of boards has a bitmap over the ranks for each cell of the blank. A push along a row keeps
//! the rank, so one OR makes it on 64 boards. Only pushes along columns are made board by board.

use super::slide_table::{
    ColouredGoal, Colours, SequenceRanking, UNREACHED, with_blank, with_tile_moved,
};
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::simd::Cpu;
use crate::runtime::{HugePages, MemoryBudget};

/// The words of each bitmap that are expanded together. Their entries fit the second-level cache.
const BLOCK_WORDS: usize = 64;

struct Search<'a> {
    sides: [usize; 2],
    ranking: &'a SequenceRanking,
    /// The sequence of each rank.
    sequences: &'a [u32],
    entries: &'a mut [u8],
    /// The length of one bitmap. In the sets below, that of blank b begins at b * `words`.
    words: usize,
    seen: &'a mut [u64],
    /// The new layer in the words that this pass has done, and the last layer in the others.
    layer: &'a mut [u64],
    /// The boards that a push along a column makes of the last layer, and of the new one.
    pushed: [&'a mut [u64]; 2],
    /// Boards whose columns are yet to be pushed.
    parents: Vec<Colours>,
}

pub(super) async fn build(
    goal: ColouredGoal,
    ranking: &SequenceRanking,
    memory: &MemoryBudget,
) -> Option<HugePages> {
    let (cells, words) = (goal.sides[0] * goal.sides[1], ranking.len().div_ceil(64));
    let mut table = HugePages::zeroed(2 * ranking.len(), memory)?;
    // Four sets, and half a word for the sequence of each rank.
    let mut scratch = HugePages::zeroed((4 * cells + 32) * words, memory)?;
    let mut counter = YieldCounter::default();
    scratch.touch().await;
    for chunk in table.bytes_mut().chunks_mut(1 << 16) {
        chunk.fill(UNREACHED << 2);
        counter.spend(256).await;
    }
    let (sets, sequences) = scratch.words_mut().split_at_mut(4 * cells * words);
    let sequences: &mut [u32] = bytemuck::cast_slice_mut(sequences);
    let mut all = ranking.sequences();
    for chunk in sequences.chunks_mut(1 << 12) {
        chunk.iter_mut().zip(&mut all).for_each(|(slot, sequence)| *slot = sequence);
        counter.spend(64).await;
    }
    let mut sets = sets.chunks_mut(cells * words);
    let [seen, layer, last, new] = std::array::from_fn(|_| sets.next().expect("four sets"));
    let mut search = Search {
        sides: goal.sides,
        ranking,
        sequences,
        entries: table.bytes_mut(),
        words,
        seen,
        layer,
        pushed: [last, new],
        parents: vec![0; 64 * BLOCK_WORDS],
    };
    search.start_at(&goal);
    for depth in 1..UNREACHED {
        search.pushed.swap(0, 1);
        let mut reached = 0;
        for first in (0..words).step_by(BLOCK_WORDS) {
            let count = Cpu::fastest().run(
                #[inline(always)]
                |_| search.expand_block(first, depth),
            );
            reached += count;
            counter.spend(32 + count / 16).await;
        }
        if reached == 0 {
            break;
        }
    }
    Some(table)
}

impl Search<'_> {
    fn start_at(&mut self, goal: &ColouredGoal) {
        let rank = self.ranking.rank(goal.colours, goal.blank as u8);
        let (word, bit) = (goal.blank * self.words + rank / 64, 1 << (rank % 64));
        (self.seen[word], self.layer[word]) = (bit, bit);
        self.entries[16 * rank + goal.blank] = 0b11;
        self.parents[0] = goal.colours;
        self.push_columns(goal.blank, 1);
    }

    /// Finds the boards at `depth` from word `first` on, and returns their number.
    #[inline(always)]
    fn expand_block(&mut self, first: usize, depth: u8) -> usize {
        let ([rows, columns], mut count) = (self.sides, 0);
        let len = BLOCK_WORDS.min(self.words - first);
        for row in 0..rows {
            let (blanks, mut in_row) = (row * columns..(row + 1) * columns, [0; BLOCK_WORDS]);
            for blank in blanks.clone() {
                let layer = &self.layer[blank * self.words + first..][..len];
                in_row.iter_mut().zip(layer).for_each(|(all, word)| *all |= word);
            }
            for blank in blanks {
                count += self.visit(blank, first, &in_row[..len], depth);
            }
        }
        count
    }

    /// Enters and expands the new boards among `in_row` and the pushed ones, and counts them.
    #[inline(always)]
    fn visit(&mut self, blank: usize, first: usize, in_row: &[u64], depth: u8) -> usize {
        let (mut count, mut kept) = (0, 0);
        for (word, &in_row) in (first..).zip(in_row) {
            let at = blank * self.words + word;
            let in_column = std::mem::take(&mut self.pushed[0][at]);
            let mut new = (in_row | in_column) & !self.seen[at];
            (self.layer[at], self.seen[at]) = (new, self.seen[at] | new);
            count += new.count_ones() as usize;
            while new != 0 {
                let bit = new.trailing_zeros() as usize;
                let axes = (in_row >> bit & 1) << 1 | in_column >> bit & 1;
                self.entries[16 * (64 * word + bit) + blank] = depth << 2 | axes as u8;
                // A board that came along a column has nothing new in that column.
                self.parents[kept] = with_blank(self.sequences[64 * word + bit], blank);
                (kept, new) = (kept + usize::from(axes & 1 == 0), new & (new - 1));
            }
        }
        self.push_columns(blank, kept);
        count
    }

    /// Makes every push along the blank's column, on the first `count` parents.
    #[inline(always)]
    fn push_columns(&mut self, blank: usize, count: usize) {
        let ([rows, columns], parents) = (self.sides, &mut self.parents[..count]);
        // The blank goes up to the edge, and from there down to the other.
        let column = (blank % columns..rows * columns).step_by(columns);
        let mut at = blank;
        for next in column.clone().rev().filter(|&it| it < blank).chain(column.skip(1)) {
            parents.iter_mut().for_each(|it| *it = with_tile_moved(*it, next as u8, at as u8));
            if next < at.min(blank) || next > blank {
                let pushed = &mut self.pushed[1][next * self.words..][..self.words];
                for &colours in &*parents {
                    let rank = self.ranking.rank(colours, next as u8);
                    pushed[rank / 64] |= 1 << (rank % 64);
                }
            }
            at = next;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, VecDeque};

    use super::*;
    use crate::runtime::coroutine::run_to_completion;

    /// The distance and the axes of every board, by a plain search over lists of cells.
    fn plain_search(sides: [usize; 2], goal: Vec<Option<u32>>) -> HashMap<Vec<Option<u32>>, u8> {
        let (mut entries, mut queue) = (HashMap::from([(goal.clone(), 3)]), VecDeque::from([goal]));
        while let Some(board) = queue.pop_front() {
            let distance = (entries[&board] >> 2) + 1;
            let blank = board.iter().position(Option::is_none).unwrap();
            for (axis, way) in [(0, -1), (0, 1), (1, -1), (1, 1)] {
                let (mut next, mut at) = (board.clone(), [blank / sides[1], blank % sides[1]]);
                while let Some(to) = at[axis].checked_add_signed(way).filter(|&it| it < sides[axis])
                {
                    let from = at[0] * sides[1] + at[1];
                    at[axis] = to;
                    next.swap(from, at[0] * sides[1] + at[1]);
                    let entry = entries.entry(next.clone()).or_insert_with(|| {
                        queue.push_back(next.clone());
                        distance << 2
                    });
                    *entry |= u8::from(*entry >> 2 == distance) << axis;
                }
            }
        }
        entries
    }

    #[test]
    fn a_table_has_the_entries_of_a_plain_search() {
        // `_` is the blank. The first three have several blocks of ranks.
        for (sides, goal) in [
            ([3, 4], "_00011112222"),
            ([4, 3], "0001_1112222"),
            ([2, 8], "000000001111111_"),
            ([2, 2], "12_3"),
        ] {
            let colours = |board: &[Option<u32>]| {
                board.iter().rfold(0, |colours, colour| colours << 2 | colour.unwrap_or(0))
            };
            let board: Vec<_> = goal.chars().map(|it| it.to_digit(4)).collect();
            let goal =
                ColouredGoal { sides, colours: colours(&board), blank: goal.find('_').unwrap() };
            let (ranking, memory) = (SequenceRanking::new(&goal), MemoryBudget::new(1 << 30));
            let table = run_to_completion(build(goal, &ranking, &memory)).unwrap();
            let mut expected = vec![UNREACHED << 2; table.bytes().len()];
            for (board, entry) in plain_search(sides, board) {
                let blank = board.iter().position(Option::is_none).unwrap();
                expected[ranking.index(colours(&board), blank as u8)] = entry;
            }
            assert!(table.bytes() == expected, "{sides:?}");
        }
    }
}
