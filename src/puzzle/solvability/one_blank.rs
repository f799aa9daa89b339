//! One blank: every block keeps its own tiles.
//!
//! A block's own tiles are those on it while the blank is on one of its cells. The blank leaves
//! each block by one cell, its exit: towards where it ends, or back the way it came.

use itertools::{Itertools, chain};
use rustc_hash::FxHashMap;

use super::Solvability::{self, Solvable, Unsolvable};
use super::region::Block;
use super::{Region, meets, order};
use crate::puzzle::{Board, Content};

/// Why a block cannot meet the goal with some exit.
#[derive(Clone, Copy)]
enum Fault {
    Tiles,
    Order,
    Parity,
}

/// Decides a box of more than four cells, which is one block.
pub(super) fn in_box(start: &Board, goal: &Board) -> Solvability {
    let fault = faults(start.cells(), goal.cells(), |a, b| start.shape().distance(a, b));
    if endings(goal.cells()).any(|exit| fault(exit).is_none()) {
        return Solvable;
    }
    Unsolvable(
        "the parity is wrong: the tiles are an odd number of swaps from the goal, and sliding \
         can only make an even number"
            .to_owned(),
    )
}

/// Decides a region whose root is its one blank.
pub(super) fn in_region(region: &Region, held: &[Content], wanted: &[Content]) -> Solvability {
    let blocks = region.blocks();
    let faults = blocks.iter().map(|block| block_faults(region, block, held, wanted)).collect_vec();

    // For each node that the blank may go to: the blocks off its way that miss the goal.
    let mut misses = vec![None; held.len()];
    misses[0] = Some(faults.iter().filter(|faults| faults[0].is_some()).count());
    for (block, faults) in blocks.iter().zip(&faults) {
        let others = misses[block.nodes[0]].map(|misses| misses - usize::from(faults[0].is_some()));
        for (&node, fault) in block.nodes.iter().zip(faults).skip(1) {
            misses[node] = others.filter(|_| fault.is_none());
        }
    }
    if endings(wanted).any(|node| misses[node] == Some(0)) {
        return Solvable;
    }

    let mut way = endings(wanted).next().expect("a goal leaves room for the blank");
    let culprit = blocks.iter().zip(&faults).rev().find_map(|(block, faults)| {
        let exit = block.nodes.iter().position(|&node| node == way);
        way = exit.map_or(way, |_| block.nodes[0]);
        Some((region.name(block.nodes[1]), faults[exit.unwrap_or(0)]?))
    });
    Unsolvable(match culprit.expect("some block rules out each ending") {
        (cell, Fault::Tiles) => format!(
            "one blank cannot take a tile through a narrow passage, and the goal wants other \
             tiles around {cell} than are there"
        ),
        (cell, Fault::Order) => order::ring_refusal(&cell),
        (cell, Fault::Parity) => format!(
            "the parity is wrong: the tiles around {cell} are an odd number of swaps from the \
             goal, and sliding can only make an even number"
        ),
    })
}

/// The places where the goal lets the blank end.
fn endings(wanted: &[Content]) -> impl Iterator<Item = usize> + '_ {
    let named = wanted.contains(&Content::Blank);
    wanted.iter().positions(move |&wanted| {
        if named { wanted == Content::Blank } else { meets(Content::Blank, wanted) }
    })
}

/// What is wrong with each of a block's nodes as its exit.
fn block_faults(
    region: &Region,
    block: &Block,
    held: &[Content],
    wanted: &[Content],
) -> Vec<Option<Fault>> {
    let own_tiles = block.nodes[1..].iter().map(|&node| held[node]);
    let held = chain([Content::Blank], own_tiles).collect_vec();
    let wanted = block.nodes.iter().map(|&node| wanted[node]).collect_vec();
    let cell = |place: usize| region.nodes[block.nodes[place]].cell;
    let fault = faults(&held, &wanted, |a, b| region.shape.distance(cell(a), cell(b)));
    if !block.is_ring() {
        return (0..held.len()).map(fault).collect();
    }
    let ring_fault = |(exit, in_order): (usize, bool)| match fault(exit) {
        Some(Fault::Tiles) => Some(Fault::Tiles),
        _ => (!in_order).then_some(Fault::Order),
    };
    order::ring_exits(&held, &wanted).into_iter().enumerate().map(ring_fault).collect()
}

/// What is wrong with an exit from a block that allows every even permutation.
fn faults(
    held: &[Content],
    wanted: &[Content],
    distance: impl Fn(usize, usize) -> usize,
) -> impl Fn(usize) -> Option<Fault> {
    let mut stock = FxHashMap::with_capacity_and_hasher(held.len(), Default::default());
    for (place, &content) in held.iter().enumerate() {
        stock.entry(content).or_insert((place, 0)).1 += 1;
    }
    let has_twins = stock.len() < held.len();
    let (blank, _) = stock.remove(&Content::Blank).expect("the block holds the blank");

    let mut source = vec![blank; held.len()];
    let (mut unmet, mut free) = (Vec::new(), Vec::new());
    for (place, content) in wanted.iter().enumerate() {
        match stock.get_mut(content) {
            Some((origin, left @ 1..)) => (source[place], *left) = (*origin, *left - 1),
            _ if *content == Content::Any => free.push(place),
            _ => unmet.push(place),
        }
    }
    // Complete one arrangement. Wherever parity matters, an exit's is at most one swap from it.
    let mut holes = chain(&unmet, &free).copied();
    let blank_ends = holes.next().expect("there are more cells than tiles");
    let spare_tiles = stock.values().filter(|(_, left)| *left > 0);
    holes.zip(spare_tiles).for_each(|(hole, &(origin, _))| source[hole] = origin);
    let odd = !has_twins && is_odd(source);

    move |exit| {
        let supplied = match unmet[..] {
            [] => true,
            [place] => wanted[place] == wanted[exit],
            _ => false,
        };
        let can_swap = has_twins || free.len() >= 2 + usize::from(wanted[exit] == Content::Any);
        if !supplied {
            Some(Fault::Tiles)
        } else if can_swap || (odd ^ (exit != blank_ends)) == (distance(blank, exit) % 2 == 1) {
            None
        } else {
            Some(Fault::Parity)
        }
    }
}

fn is_odd(mut permutation: Vec<usize>) -> bool {
    let mut odd = false;
    for place in 0..permutation.len() {
        while permutation[place] != place {
            let home = permutation[place];
            permutation.swap(place, home);
            odd = !odd;
        }
    }
    odd
}
