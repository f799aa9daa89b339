//! Lines and rings, where tiles cannot pass each other.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Solvability::{self, Solvable, Undecided, Unsolvable};
use super::{Region, named, without_blanks};
use crate::puzzle::Content;

/// Divided by the square of a ring's length, the rotations that can be tried in milliseconds.
const RING_EFFORT: usize = 1 << 26;

pub(super) fn on_line(region: &Region, held: &[Content], wanted: &[Content]) -> Solvability {
    if spreads_over(&without_blanks(held), wanted) {
        return Solvable;
    }
    let (from, to) = (region.name(0), region.name(held.len() - 1));
    Unsolvable(format!(
        "tiles cannot pass each other on the line from {from} to {to}, and their order does not \
         fit the goal"
    ))
}

/// Decides a ring with several blanks, by cutting it at a tile that the goal names.
pub(super) fn on_ring(region: &Region, held: &[Content], wanted: &[Content]) -> Solvability {
    let tiles = without_blanks(held);
    let copies = tiles.iter().copied().counts();
    let anchors = named(wanted).filter(|&(_, content)| content != Content::Blank);
    let Some((cut, anchor)) = anchors.min_by_key(|(_, tile)| copies[tile]) else {
        return Solvable;
    };
    let from = |ring: &[Content], first: usize| [&ring[first..], &ring[..first]].concat();
    let wanted = from(wanted, cut);
    let tries = RING_EFFORT / held.len().pow(2) + 1;
    let mut firsts = tiles.iter().positions(|&tile| tile == anchor).take(tries);
    if firsts.any(|first| spreads_over(&from(&tiles, first), &wanted)) {
        Solvable
    } else if copies[&anchor] > tries {
        Undecided
    } else {
        Unsolvable(ring_refusal(&region.name(cut)))
    }
}

pub(super) fn ring_refusal(cell: &str) -> String {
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

    // Each rotation allows the blank an interval of cells.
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
fn spreads_over(tiles: &[Content], wanted: &[Content]) -> bool {
    let mut cursors = Cursors::new(tiles, 1);
    for &content in wanted {
        match content {
            Content::Blank => {}
            Content::Any => cursors.advance(Stay::Also),
            tile => {
                cursors.keep_on(tile, |_| {});
                cursors.advance(Stay::Never);
            }
        }
    }
    cursors.live[tiles.len() / 64] >> (tiles.len() % 64) & 1 == 1
}

/// For each rotation of `tiles`, how many of them meet `wanted` before the first that does not.
fn matching_lengths<'a>(
    tiles: &[Content],
    wanted: impl Iterator<Item = &'a Content>,
) -> Vec<usize> {
    let mut lengths = vec![tiles.len(); tiles.len()];
    let mut cursors = Cursors::new(&tiles.repeat(2), tiles.len());
    for (length, &content) in wanted.take(tiles.len()).enumerate() {
        if content != Content::Any {
            cursors.keep_on(content, |place| lengths[place - length] = length);
        }
        cursors.advance(Stay::Never);
    }
    lengths
}

/// A set of places in a sequence of tiles, matched against a goal 64 at a time.
struct Cursors {
    live: Vec<u64>,
    /// Where each tile stands, as the non-zero words of a bit set.
    places: FxHashMap<Content, Vec<(usize, u64)>>,
}

#[derive(PartialEq)]
enum Stay {
    Also,
    Never,
}

impl Cursors {
    /// Cursors on the first `count` places.
    fn new(tiles: &[Content], count: usize) -> Self {
        let mut places = FxHashMap::<_, Vec<_>>::default();
        for (place, &tile) in tiles.iter().enumerate() {
            let words = places.entry(tile).or_default();
            match words.last_mut() {
                Some((word, bits)) if *word == place / 64 => *bits |= 1 << (place % 64),
                _ => words.push((place / 64, 1u64 << (place % 64))),
            }
        }
        let mut live = vec![0; tiles.len() / 64 + 1];
        (0..count).for_each(|place| live[place / 64] |= 1 << (place % 64));
        Self { live, places }
    }

    /// Drops the cursors that are not on `tile`, and reports their places.
    fn keep_on(&mut self, tile: Content, mut dropped: impl FnMut(usize)) {
        let mut places = self.places.get(&tile).into_iter().flatten().peekable();
        for (word, live) in self.live.iter_mut().enumerate() {
            let allowed = places.next_if(|(at, _)| *at == word).map_or(0, |(_, bits)| *bits);
            while *live & !allowed != 0 {
                let bit = (*live & !allowed).trailing_zeros() as usize;
                dropped(64 * word + bit);
                *live ^= 1 << bit;
            }
        }
    }

    fn advance(&mut self, stay: Stay) {
        let mut carry = 0;
        for live in &mut self.live {
            let staying = if stay == Stay::Also { *live } else { 0 };
            (*live, carry) = (staying | *live << 1 | carry, *live >> 63);
        }
    }
}
