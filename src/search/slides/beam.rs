//! Beam search in the multi-tile metric, with ever wider beams.
//!
//! A solution with few steps is far from one with few pushes, so this search counts pushes itself.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::space::SlideSpace;
use crate::puzzle::geometry::grid::Direction;
use crate::puzzle::{Cell, Path};
use crate::search::astar::context::SearchContext;
use crate::search::astar::state_space::{StateSpace, Vertex};

/// Runs beams until the next would not fit in memory.
pub(super) async fn improve(space: SlideSpace, context: &mut SearchContext) {
    let pushes: usize = space.grid.shape().sides().iter().map(|side| side - 1).sum();
    let mut width = 16;
    loop {
        // Without an incumbent, a beam that has lost its way must still end.
        let max_depth =
            context.bounds.upper().unwrap_or(space.start().len().pow(2) as u64) as usize;
        // For each state: two copies, its children, and in each layer a link and a hash.
        let bytes = width * (2 * size_of_val(space.start()) + 16 * pushes + 32 * max_depth);
        let Some(_reservation) = context.try_reserve(bytes as u64) else { return };
        if let Some(path) = run(&space, width, max_depth, context).await {
            context.bounds.update_incumbent(path);
        }
        width *= 2;
    }
}

/// A solution of fewer than `max_depth` moves, if this beam finds one.
async fn run(
    space: &SlideSpace,
    width: usize,
    max_depth: usize,
    context: &mut SearchContext,
) -> Option<Path> {
    let (len, mut states) = (space.start().len(), space.start().to_vec());
    // For each layer, each state's parent and blank.
    let mut links = vec![vec![(0_u32, SlideSpace::blank(&states) as Vertex)]];
    let (mut seen, mut children, mut moves) = (FxHashSet::default(), Vec::new(), Vec::new());
    while links.len() < max_depth && !states.is_empty() {
        children.clear();
        for (state, parent) in states.chunks(len).zip(0_u32..) {
            let all = 0..len - 1;
            let own: i32 = all.map(|cell| cost(space, state[cell], cell)).sum();
            moves.clear();
            space.list_moves(state, &mut (), &mut moves);
            let (mut score, mut blank) = (own, 0);
            for &next @ (direction, distance) in &moves {
                if distance == 1 {
                    (score, blank) = (own, SlideSpace::blank(state));
                }
                let source = space.grid.step(blank, direction);
                score += cost(space, state[source], blank) - cost(space, state[source], source);
                blank = source;
                children.push((score, parent, next));
            }
            context.counter.spend(1 + len / 16).await;
        }
        context.bounds.add_nodes((states.len() / len) as u64);
        let best = children.len().min(3 * width);
        if best < children.len() {
            children
                .select_nth_unstable_by_key(best, |(score, ..): &(i32, u32, (Direction, u16))| {
                    *score
                });
        }
        children[..best].sort_unstable_by_key(|(score, ..)| *score);

        let (mut next_states, mut layer) = (Vec::with_capacity(width * len), Vec::new());
        for &(score, parent, next) in &children[..best] {
            let first = next_states.len();
            next_states.extend_from_slice(&states[parent as usize * len..][..len]);
            let child = &mut next_states[first..];
            space.apply(child, next);
            if !seen.insert(FxBuildHasher.hash_one(&*child)) {
                next_states.truncate(first);
                continue;
            }
            layer.push((parent, SlideSpace::blank(child) as Vertex));
            if score == 0 && space.is_goal(child) {
                links.push(layer);
                return Some(space.path_of_blank(blanks_to_last(&links).into_iter().rev()));
            }
            if layer.len() == width {
                break;
            }
            context.counter.step().await;
        }
        links.push(layer);
        states = next_states;
    }
    None
}

/// It grows faster than the distance, so that no tile is left far behind.
fn cost(space: &SlideSpace, class: Vertex, cell: Cell) -> i32 {
    let offsets = (0..space.grid.shape().axes()).flat_map(|axis| space.offsets(class, cell, axis));
    offsets.map(|offset| offset * (offset + 2)).sum::<u32>() as i32
}

/// The blank's cells on the way to the last state of the last layer, backwards.
fn blanks_to_last(links: &[Vec<(u32, Vertex)>]) -> Vec<Cell> {
    let mut index = links[links.len() - 1].len() - 1;
    let step_back = |layer: &Vec<(u32, Vertex)>| {
        let (parent, blank) = layer[index];
        index = parent as usize;
        blank.into()
    };
    links.iter().rev().map(step_back).collect()
}
