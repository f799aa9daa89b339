//! Solvability with one blank.
//!
//! Whenever the blank is in a block (a biconnected component), the block holds the same set of
//! tiles, called its *own* tiles. So each block is a separate puzzle. In it, the blank must end on
//! the block's *exit*, which is its cell nearest to where the blank ends on the whole board.

use itertools::{Itertools, chain};
use rustc_hash::FxHashMap;

use super::common::Solvability::{self, Solvable, Unsolvable};
use super::common::meets;
use super::component::{Block, Component};
use super::lines_and_rings;
use crate::puzzle::board::Board;
use crate::puzzle::cell::Content;

/// Why a block cannot meet the goal with some exit.
#[derive(Clone, Copy)]
enum Mismatch {
    /// The goal wants tiles on it that are not its own.
    Tiles,
    /// It is a ring, and the goal has another cyclic order.
    Order,
    Parity,
}

/// Decides a box of more than four cells, which is one block.
pub(super) fn in_box(start: &Board, goal: &Board) -> Solvability {
    let mismatch_at =
        mismatch_by_exit(start.cells(), goal.cells(), |a, b| start.shape().distance(a, b));
    if blank_endings(goal.cells()).any(|exit| mismatch_at(exit).is_none()) {
        return Solvable;
    }
    Unsolvable(
        "the parity is wrong: the tiles are an odd number of swaps from the goal, and sliding \
         can only make an even number"
            .to_owned(),
    )
}

/// Decides a component whose root is its one blank.
pub(super) fn in_component(part: &Component, held: &[Content], wanted: &[Content]) -> Solvability {
    let blocks = part.blocks();
    let mismatches =
        blocks.iter().map(|block| block_mismatches(part, block, held, wanted)).collect_vec();

    // For each node on which the blank might end, take the path to it from the root. This counts
    // the blocks off that path that cannot meet the goal. It is `None` if a block on the path
    // cannot.
    let mut failures = vec![None; held.len()];
    failures[0] = Some(mismatches.iter().filter(|mismatches| mismatches[0].is_some()).count());
    for (block, mismatches) in blocks.iter().zip(&mismatches) {
        let others = failures[block.nodes[0]]
            .map(|failures| failures - usize::from(mismatches[0].is_some()));
        for (&node, mismatch) in block.nodes.iter().zip(mismatches).skip(1) {
            failures[node] = others.filter(|_| mismatch.is_none());
        }
    }
    if blank_endings(wanted).any(|node| failures[node] == Some(0)) {
        return Solvable;
    }

    // For the message, go back to the root from one node on which the blank may end, and name a
    // block that fails.
    let mut exit_node = blank_endings(wanted).next().expect("a goal leaves room for the blank");
    let failure = blocks.iter().zip(&mismatches).rev().find_map(|(block, mismatches)| {
        let exit = block.nodes.iter().position(|&node| node == exit_node);
        exit_node = exit.map_or(exit_node, |_| block.nodes[0]);
        Some((part.name(block.nodes[1]), mismatches[exit.unwrap_or(0)]?))
    });
    Unsolvable(match failure.expect("some block rules out each ending") {
        (cell, Mismatch::Tiles) => format!(
            "one blank cannot take a tile through a narrow passage, and the goal wants other \
             tiles around {cell} than are there"
        ),
        (cell, Mismatch::Order) => lines_and_rings::ring_reason(&cell),
        (cell, Mismatch::Parity) => format!(
            "the parity is wrong: the tiles around {cell} are an odd number of swaps from the \
             goal, and sliding can only make an even number"
        ),
    })
}

/// The indices at which the goal lets the blank end.
fn blank_endings(wanted: &[Content]) -> impl Iterator<Item = usize> + '_ {
    let is_given = wanted.contains(&Content::Blank);
    wanted.iter().positions(move |&wanted| {
        if is_given { wanted == Content::Blank } else { meets(Content::Blank, wanted) }
    })
}

/// For each node of a block, why the block fails if that node is its exit.
fn block_mismatches(
    part: &Component,
    block: &Block,
    held: &[Content],
    wanted: &[Content],
) -> Vec<Option<Mismatch>> {
    let own_tiles = block.nodes[1..].iter().map(|&node| held[node]);
    let held = chain([Content::Blank], own_tiles).collect_vec();
    let wanted = block.nodes.iter().map(|&node| wanted[node]).collect_vec();
    let cell = |index: usize| part.nodes[block.nodes[index]].cell;
    let mismatch_at =
        mismatch_by_exit(&held, &wanted, |a, b| part.shape.distance(cell(a), cell(b)));
    if !block.is_ring() {
        return (0..held.len()).map(mismatch_at).collect();
    }
    let ring_mismatch = |(exit, in_order): (usize, bool)| match mismatch_at(exit) {
        Some(Mismatch::Tiles) => Some(Mismatch::Tiles),
        _ => (!in_order).then_some(Mismatch::Order),
    };
    lines_and_rings::ring_exits(&held, &wanted).into_iter().enumerate().map(ring_mismatch).collect()
}

/// A function that says why a block fails with a given exit, if the block is not a ring.
///
/// Each move swaps the blank with a tile. So a permutation of tiles and blank can be reached exactly
/// when its parity is that of the blank's distance (Wilson). Two equal tiles, or two tiles that
/// end on a `?`, can be swapped to change the parity.
fn mismatch_by_exit(
    held: &[Content],
    wanted: &[Content],
    distance: impl Fn(usize, usize) -> usize,
) -> impl Fn(usize) -> Option<Mismatch> {
    let mut available = FxHashMap::with_capacity_and_hasher(held.len(), Default::default());
    for (index, &content) in held.iter().enumerate() {
        available.entry(content).or_insert((index, 0)).1 += 1;
    }
    let has_equal_tiles = available.len() < held.len();
    let (blank, _) = available.remove(&Content::Blank).expect("the block holds the blank");

    let mut source = vec![blank; held.len()];
    let (mut unmet, mut free) = (Vec::new(), Vec::new());
    for (index, content) in wanted.iter().enumerate() {
        match available.get_mut(content) {
            Some((origin, left @ 1..)) => (source[index], *left) = (*origin, *left - 1),
            _ if *content == Content::Any => free.push(index),
            _ => unmet.push(index),
        }
    }
    // Fill the remaining cells in any way, with the blank on the first. Where parity matters, the
    // arrangement for another exit differs from this one by one swap.
    let mut holes = chain(&unmet, &free).copied();
    let blank_ends = holes.next().expect("there are more cells than tiles");
    let spare_tiles = available.values().filter(|(_, left)| *left > 0);
    holes.zip(spare_tiles).for_each(|(hole, &(origin, _))| source[hole] = origin);
    let odd = !has_equal_tiles && is_odd(source);

    move |exit| {
        let supplied = match unmet[..] {
            [] => true,
            [index] => wanted[index] == wanted[exit],
            _ => false,
        };
        let can_swap =
            has_equal_tiles || free.len() >= 2 + usize::from(wanted[exit] == Content::Any);
        if !supplied {
            Some(Mismatch::Tiles)
        } else if can_swap || (odd ^ (exit != blank_ends)) == (distance(blank, exit) % 2 == 1) {
            None
        } else {
            Some(Mismatch::Parity)
        }
    }
}

pub(crate) fn is_odd(mut permutation: Vec<usize>) -> bool {
    let mut odd = false;
    for index in 0..permutation.len() {
        while permutation[index] != index {
            let home = permutation[index];
            permutation.swap(index, home);
            odd = !odd;
        }
    }
    odd
}
