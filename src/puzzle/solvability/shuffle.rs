//! Uniformly random boards among those that sliding can reach.
//!
//! Scrambles are promised to stay the same, so the order of the draws here is part of the contract.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::several_blanks::Layout;
use super::{Form, Region, count_blanks, without_blanks};
use crate::puzzle::{Board, Content};

/// A board that `board`, which has no `?`, can slide to; each is equally likely.
///
/// `below(n)` draws uniformly from `0..n`.
pub(crate) fn shuffle(board: &Board, below: &mut impl FnMut(usize) -> usize) -> Board {
    let mut cells = board.cells().to_vec();
    for region in Region::all(board) {
        let mut held = region.read(board);
        match (count_blanks(&held), region.form()) {
            (0, _) => {}
            (1, Form::Branched) => shuffle_blocks(&region, &mut held, below),
            (_, form) => held = shuffle_classes(&region, form, &held, below),
        }
        region.nodes.iter().zip(held).for_each(|(node, content)| cells[node.cell] = content);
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

/// Mixes each block's own tiles, and then walks the blank from the root to any node.
fn shuffle_blocks(region: &Region, held: &mut [Content], below: &mut impl FnMut(usize) -> usize) {
    for block in region.blocks() {
        let mut tiles = block.nodes[1..].iter().map(|&node| held[node]).collect_vec();
        if block.is_ring() {
            let turn = below(tiles.len());
            tiles.rotate_left(turn);
        } else if permute(&mut tiles, below) {
            tiles.swap(0, 1);
        }
        block.nodes[1..].iter().zip(tiles).for_each(|(&node, tile)| held[node] = tile);
    }
    let upwards = |&node: &usize| (node > 0).then(|| region.nodes[node].parent);
    let way = std::iter::successors(Some(below(held.len())), upwards).collect_vec();
    way.into_iter().rev().tuple_windows().for_each(|(from, to)| held.swap(from, to));
}

/// Puts the blanks anywhere, and the tiles around them in any order that sliding allows.
fn shuffle_classes(
    region: &Region,
    form: Form,
    held: &[Content],
    below: &mut impl FnMut(usize) -> usize,
) -> Vec<Content> {
    let mut shuffled = held.to_vec();
    permute(&mut shuffled, below);
    let mut tiles = without_blanks(held);
    if form == Form::Branched {
        let layout = Layout::new(region, count_blanks(held));
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (node, class) in layout.classes(held) {
            classes.entry(class).or_default().push(held[node]);
        }
        for tiles in classes.values_mut() {
            permute(tiles, below);
        }
        let next_of = |(_, class)| classes.get_mut(&class).and_then(Vec::pop);
        let dealt: Option<_> = layout.classes(&shuffled).map(next_of).collect();
        tiles = dealt.expect("a class has as many places wherever the blanks are");
    } else if form == Form::Ring && !tiles.is_empty() {
        let turn = below(tiles.len());
        tiles.rotate_left(turn);
    }
    let places = shuffled.iter_mut().filter(|content| **content != Content::Blank);
    places.zip(tiles).for_each(|(place, tile)| *place = tile);
    shuffled
}
