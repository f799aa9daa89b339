//! The exact solver for boards of one axis.
//!
//! Tiles cannot pass each other there, so the only choice is where the blanks end. Blanks need not
//! pass each other either, so a shortest solution has the length: sum of |start - end| over blanks.

use itertools::Itertools;

use super::best_first::SearchEnd;
use super::context::SearchContext;
use crate::puzzle::{Cell, Content, Path, Puzzle, Step};
use crate::runtime::Reservation;

const IMPOSSIBLE: u32 = u32::MAX / 2;

/// Publishes the shortest path, if there is one.
pub(super) async fn solve(
    puzzle: &Puzzle,
    path_memory: &mut Reservation,
    context: &mut SearchContext,
) -> SearchEnd {
    let (start, goal) = (puzzle.start().cells(), puzzle.goal().cells());
    let (mut first, mut trips) = (0, Vec::new());
    for segment in start.split(|&content| content == Content::Fixed) {
        match cheapest_trips(segment, &goal[first..][..segment.len()], context).await {
            Ok(found) => trips.extend(found.iter().map(|(from, to)| (first + from, first + to))),
            Err(end) => return end,
        }
        first += segment.len() + 1;
    }
    let length = trips.iter().map(|(from, to)| from.abs_diff(*to) as u64).sum();
    context.bounds.raise_lower(length);
    // A step takes one byte, and a change of blank two more.
    if !context.resize(path_memory, length + 2 * trips.len() as u64).await {
        return SearchEnd::OutOfMemory;
    }

    // In this order no blank meets another.
    let down = trips.iter().filter(|(from, to)| to < from);
    let up = trips.iter().rev().filter(|(from, to)| from < to);
    let mut path = Path::new(puzzle.shape());
    for &(mut target, to) in down.chain(up) {
        context.counter.spend(target.abs_diff(to) / 16).await;
        while target != to {
            let source = if target < to { target + 1 } else { target - 1 };
            path.push(Step { source, target });
            target = source;
        }
    }
    context.bounds.update_incumbent(path);
    SearchEnd::Exhausted
}

/// The *trips* of the blanks: where each blank of a segment without fixed cells starts and ends,
/// from first to last.
///
/// The final arrangement is a merge of the tiles and the blanks. If cost(b, t) is the least cost of
/// filling the first b + t cells with b blanks and t tiles, then
///
/// ```text
/// cost(b, t) = min(cost(b - 1, t) + |start of blank b - (b + t)|, cost(b, t - 1))
/// ```
///
/// where each choice counts only if the goal accepts it in the last of those cells.
async fn cheapest_trips(
    start: &[Content],
    goal: &[Content],
    context: &mut SearchContext,
) -> Result<Vec<(Cell, Cell)>, SearchEnd> {
    let blanks = start.iter().positions(|&content| content == Content::Blank).collect_vec();
    let tiles = start.iter().filter(|&&content| content != Content::Blank).collect_vec();
    let accepts = |cell: Cell, content| goal[cell] == content || goal[cell] == Content::Any;
    let words = tiles.len() / 64 + 1;
    let mut reservation = context.memory.empty_reservation();
    if !context.resize(&mut reservation, (8 * words * (blanks.len() + 1)) as u64).await {
        return Err(SearchEnd::OutOfMemory);
    }

    let mut costs = vec![IMPOSSIBLE; tiles.len() + 1];
    // Bit t of row b says that cost(b, t) ends with a tile.
    let mut ends_on_tile = Vec::new();
    for b in 0..=blanks.len() {
        let (mut choices, mut previous) = (vec![0u64; words], IMPOSSIBLE);
        for (t, cost) in costs.iter_mut().enumerate() {
            let Some(cell) = (b + t).checked_sub(1) else {
                (*cost, previous) = (0, 0);
                continue;
            };
            *cost = if b > 0 && accepts(cell, Content::Blank) {
                IMPOSSIBLE.min(*cost + blanks[b - 1].abs_diff(cell) as u32)
            } else {
                IMPOSSIBLE
            };
            if previous < *cost && accepts(cell, *tiles[t - 1]) {
                *cost = previous;
                choices[t / 64] |= 1 << (t % 64);
            }
            previous = *cost;
        }
        ends_on_tile.push(choices);
        context.counter.spend(tiles.len() / 32 + 1).await;
    }
    if costs[tiles.len()] == IMPOSSIBLE {
        return Err(SearchEnd::Exhausted);
    }

    let (mut t, mut trips) = (tiles.len(), Vec::new());
    for (blank, &from) in blanks.iter().enumerate().rev() {
        while ends_on_tile[blank + 1][t / 64] >> (t % 64) & 1 == 1 {
            t -= 1;
        }
        trips.push((from, blank + t));
    }
    trips.reverse();
    Ok(trips)
}
