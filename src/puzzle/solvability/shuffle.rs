//! Uniformly random boards among those that sliding can reach.
//!
//! A seed must give the same scramble in every release, so the order of the draws must not change.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::common::{count_blanks, without_blanks};
use super::component::{Component, ComponentKind};
use super::several_blanks::HubMap;
use crate::puzzle::board::Board;
use crate::puzzle::cell::Content;

/// A board that `board`, which has no `?`, can slide to; each is equally likely.
///
/// `below(n)` draws uniformly from `0..n`.
pub(crate) fn shuffle(board: &Board, below: &mut impl FnMut(usize) -> usize) -> Board {
    let mut cells = board.cells().to_vec();
    for part in Component::all(board) {
        let mut held = part.read(board);
        match (count_blanks(&held), part.kind()) {
            (0, _) => {}
            (1, ComponentKind::Branched) => shuffle_blocks(&part, &mut held, below),
            (_, kind) => held = shuffle_classes(&part, kind, &held, below),
        }
        part.nodes.iter().zip(held).for_each(|(node, content)| cells[node.cell] = content);
    }
    board.refilled(|cell| cells[cell])
}

/// A Fisher-Yates shuffle, which says whether its permutation is odd.
pub(crate) fn permute<T>(items: &mut [T], below: &mut impl FnMut(usize) -> usize) -> bool {
    (1..items.len()).rev().fold(false, |odd, last| {
        let chosen = below(last + 1);
        items.swap(chosen, last);
        odd ^ (chosen != last)
    })
}

/// Rotates the tiles of each ring and gives those of every other block an even permutation. Then
/// walks the blank from the root to a random node.
fn shuffle_blocks(part: &Component, held: &mut [Content], below: &mut impl FnMut(usize) -> usize) {
    for block in part.blocks() {
        let mut tiles = block.nodes[1..].iter().map(|&node| held[node]).collect_vec();
        if block.is_ring() {
            let rotation = below(tiles.len());
            tiles.rotate_left(rotation);
        } else if permute(&mut tiles, below) {
            tiles.swap(0, 1);
        }
        block.nodes[1..].iter().zip(tiles).for_each(|(&node, tile)| held[node] = tile);
    }
    let upwards = |&node: &usize| (node > 0).then(|| part.nodes[node].parent);
    let path = std::iter::successors(Some(below(held.len())), upwards).collect_vec();
    path.into_iter().rev().tuple_windows().for_each(|(from, to)| held.swap(from, to));
}

/// Puts the blanks anywhere, and the tiles around them in any order that sliding allows.
fn shuffle_classes(
    part: &Component,
    kind: ComponentKind,
    held: &[Content],
    below: &mut impl FnMut(usize) -> usize,
) -> Vec<Content> {
    let mut shuffled = held.to_vec();
    permute(&mut shuffled, below);
    let mut tiles = without_blanks(held);
    if kind == ComponentKind::Branched {
        let hubs = HubMap::new(part, count_blanks(held));
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (node, class) in hubs.classes(held) {
            classes.entry(class).or_default().push(held[node]);
        }
        for tiles in classes.values_mut() {
            permute(tiles, below);
        }
        let next_of = |(_, class)| classes.get_mut(&class).and_then(Vec::pop);
        let assigned: Option<_> = hubs.classes(&shuffled).map(next_of).collect();
        tiles = assigned.expect("a class has as many cells wherever the blanks are");
    } else if kind == ComponentKind::Ring && !tiles.is_empty() {
        let rotation = below(tiles.len());
        tiles.rotate_left(rotation);
    }
    let cells = shuffled.iter_mut().filter(|content| **content != Content::Blank);
    cells.zip(tiles).for_each(|(cell, tile)| *cell = tile);
    shuffled
}
