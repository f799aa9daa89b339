//! Boards of one axis, where tiles keep their order and only the blanks' places are open.

use itertools::Itertools;

use super::Context;
use super::astar::End;
use crate::puzzle::{Cell, Content, Path, Puzzle, Step};

const NO_WAY: u32 = u32::MAX / 2;

/// Offers the shortest path, if there is one.
pub(super) async fn solve(puzzle: &Puzzle, context: &mut Context) -> End {
    let (start, goal) = (puzzle.start().cells(), puzzle.goal().cells());
    let (mut first, mut trips) = (0, Vec::new());
    for held in start.split(|&content| content == Content::Fixed) {
        match cheapest_trips(held, &goal[first..][..held.len()], context).await {
            Ok(found) => {
                trips.extend(found.into_iter().map(|(from, to)| (first + from, first + to)))
            }
            Err(end) => return end,
        }
        first += held.len() + 1;
    }
    let length = trips.iter().map(|(from, to)| from.abs_diff(*to) as u64).sum();
    context.bounds.raise_lower(length);
    let Some(_reservation) = context.reserve(2 * length) else { return End::OutOfMemory };

    // In this order no blank meets another.
    let down = trips.iter().filter(|(from, to)| to < from);
    let up = trips.iter().rev().filter(|(from, to)| from < to);
    let mut path = Path::new(puzzle.shape());
    for &(mut target, to) in down.chain(up) {
        context.pace.spend(target.abs_diff(to) / 16).await;
        while target != to {
            let source = if target < to { target + 1 } else { target - 1 };
            path.push(Step { source, target });
            target = source;
        }
    }
    context.bounds.update_incumbent(path);
    End::Exhausted
}

/// Where each blank of a stretch starts and ends, from first to last.
///
/// The final arrangement is a merge of the tiles and the blanks. Dynamic programming over how many
/// of each have been placed finds the one that meets the goal with the least travel.
async fn cheapest_trips(
    held: &[Content],
    wanted: &[Content],
    context: &mut Context,
) -> Result<Vec<(Cell, Cell)>, End> {
    let blanks = held.iter().positions(|&content| content == Content::Blank).collect_vec();
    let tiles = held.iter().filter(|&&content| content != Content::Blank).collect_vec();
    let accepts = |cell: Cell, content| wanted[cell] == content || wanted[cell] == Content::Any;
    let words = tiles.len() / 64 + 1;
    let _reservation =
        context.reserve((8 * words * (blanks.len() + 1)) as u64).ok_or(End::OutOfMemory)?;

    let mut costs = vec![NO_WAY; tiles.len() + 1];
    let mut ends_on_tile = Vec::new();
    for placed in 0..=blanks.len() {
        let (mut choices, mut previous) = (vec![0u64; words], NO_WAY);
        for (count, cost) in costs.iter_mut().enumerate() {
            let Some(cell) = (placed + count).checked_sub(1) else {
                (*cost, previous) = (0, 0);
                continue;
            };
            *cost = if placed > 0 && accepts(cell, Content::Blank) {
                NO_WAY.min(*cost + blanks[placed - 1].abs_diff(cell) as u32)
            } else {
                NO_WAY
            };
            if previous < *cost && accepts(cell, *tiles[count - 1]) {
                *cost = previous;
                choices[count / 64] |= 1 << (count % 64);
            }
            previous = *cost;
        }
        ends_on_tile.push(choices);
        context.pace.spend(tiles.len() / 32 + 1).await;
    }
    if costs[tiles.len()] == NO_WAY {
        return Err(End::Exhausted);
    }

    let (mut count, mut trips) = (tiles.len(), Vec::new());
    for (blank, &from) in blanks.iter().enumerate().rev() {
        while ends_on_tile[blank + 1][count / 64] >> (count % 64) & 1 == 1 {
            count -= 1;
        }
        trips.push((from, blank + count));
    }
    trips.reverse();
    Ok(trips)
}
