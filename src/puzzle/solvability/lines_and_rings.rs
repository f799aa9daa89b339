//! Lines and rings, where tiles cannot pass each other.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::common::Solvability::{self, Solvable, Undecided, Unsolvable};
use super::common::{constraints, without_blanks};
use super::component::Component;
use crate::puzzle::cell::Content;

/// A ring of n cells is tried in at most `RING_EFFORT / n^2 + 1` rotations, which takes
/// milliseconds.
const RING_EFFORT: usize = 1 << 26;

pub(super) fn on_line(part: &Component, held: &[Content], wanted: &[Content]) -> Solvability {
    if fits_in_order(&without_blanks(held), wanted) {
        return Solvable;
    }
    let (from, to) = (part.name(0), part.name(held.len() - 1));
    Unsolvable(format!(
        "tiles cannot pass each other on the line from {from} to {to}, and their order does not \
         fit the goal"
    ))
}

/// Decides a ring with several blanks, by cutting it into a line at the rarest tile of the goal,
/// and trying each rotation that brings such a tile there.
pub(super) fn on_ring(part: &Component, held: &[Content], wanted: &[Content]) -> Solvability {
    let tiles = without_blanks(held);
    let copies = tiles.iter().copied().counts();
    let anchors = constraints(wanted).filter(|&(_, content)| content != Content::Blank);
    let Some((cut, anchor)) = anchors.min_by_key(|(_, tile)| copies[tile]) else {
        return Solvable;
    };
    let rotated = |ring: &[Content], first: usize| [&ring[first..], &ring[..first]].concat();
    let wanted = rotated(wanted, cut);
    let tries = RING_EFFORT / held.len().pow(2) + 1;
    let mut firsts = tiles.iter().positions(|&tile| tile == anchor).take(tries);
    if firsts.any(|first| fits_in_order(&rotated(&tiles, first), &wanted)) {
        Solvable
    } else if copies[&anchor] > tries {
        Undecided
    } else {
        Unsolvable(ring_reason(&part.name(cut)))
    }
}

pub(super) fn ring_reason(cell: &str) -> String {
    format!(
        "tiles can only circle on the ring of cells through {cell}, and their cyclic order does \
         not fit the goal"
    )
}

/// For each cell of a ring with one blank, whether the others can meet the goal while the blank
/// is on it.
pub(super) fn ring_exits(held: &[Content], wanted: &[Content]) -> Vec<bool> {
    let mut tiles = without_blanks(held);
    let count = tiles.len();
    let before = matching_lengths(&tiles, wanted.iter());
    tiles.reverse();
    let after = matching_lengths(&tiles, wanted.iter().rev());

    // With each rotation, the blank may be on an interval of cells: those for which the tiles
    // match the goal both before and after it.
    let mut interval_end = vec![0; held.len()];
    for (rotation, before) in before.into_iter().enumerate() {
        let first = count - after[(count - rotation) % count];
        interval_end[first] = interval_end[first].max(before + 1);
    }
    let mut end = 0;
    let covered = |(cell, next_end): (usize, usize)| {
        end = next_end.max(end);
        cell < end
    };
    interval_end.into_iter().enumerate().map(covered).collect()
}

/// Whether `tiles`, in order and with blanks anywhere among them, can meet `wanted`.
fn fits_in_order(tiles: &[Content], wanted: &[Content]) -> bool {
    let mut matcher = Matcher::new(tiles, 1);
    for &content in wanted {
        match content {
            Content::Blank => {}
            Content::Any => matcher.advance(true),
            tile => {
                matcher.require(tile, |_| {});
                matcher.advance(false);
            }
        }
    }
    matcher.live[tiles.len() / 64] >> (tiles.len() % 64) & 1 == 1
}

/// For each rotation of `tiles`, how many of them meet `wanted` before the first that does not.
fn matching_lengths<'a>(
    tiles: &[Content],
    wanted: impl Iterator<Item = &'a Content>,
) -> Vec<usize> {
    let mut lengths = vec![tiles.len(); tiles.len()];
    let mut matcher = Matcher::new(&tiles.repeat(2), tiles.len());
    for (length, &content) in wanted.take(tiles.len()).enumerate() {
        if content != Content::Any {
            matcher.require(content, |index| lengths[index - length] = length);
        }
        matcher.advance(false);
    }
    lengths
}

/// Bit-parallel pattern matching (shift-and) of a goal against a sequence of tiles.
struct Matcher {
    /// Bit i is set if some partial match has used up the tiles before index i.
    live: Vec<u64>,
    /// Where each tile stands, as the non-zero words of a bit set.
    positions: FxHashMap<Content, Vec<(usize, u64)>>,
}

impl Matcher {
    /// Starts a match at each of the first `count` tiles.
    fn new(tiles: &[Content], count: usize) -> Self {
        let mut positions = FxHashMap::<_, Vec<_>>::default();
        for (index, &tile) in tiles.iter().enumerate() {
            let words = positions.entry(tile).or_default();
            match words.last_mut() {
                Some((word, bits)) if *word == index / 64 => *bits |= 1 << (index % 64),
                _ => words.push((index / 64, 1u64 << (index % 64))),
            }
        }
        let mut live = vec![0; tiles.len() / 64 + 1];
        (0..count).for_each(|index| live[index / 64] |= 1 << (index % 64));
        Self { live, positions }
    }

    /// Drops the matches whose next tile is not `tile`, and reports their indices.
    fn require(&mut self, tile: Content, mut dropped: impl FnMut(usize)) {
        let mut positions = self.positions.get(&tile).into_iter().flatten().peekable();
        for (word, live) in self.live.iter_mut().enumerate() {
            let allowed = positions.next_if(|(at, _)| *at == word).map_or(0, |(_, bits)| *bits);
            while *live & !allowed != 0 {
                let bit = (*live & !allowed).trailing_zeros() as usize;
                dropped(64 * word + bit);
                *live ^= 1 << bit;
            }
        }
    }

    /// Moves every match on by one tile. If the cell may hold a blank, each also stays where it is.
    fn advance(&mut self, may_be_blank: bool) {
        let mut carry = 0;
        for live in &mut self.live {
            let staying = if may_be_blank { *live } else { 0 };
            (*live, carry) = (staying | *live << 1 | carry, *live >> 63);
        }
    }
}
