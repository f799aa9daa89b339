//! A board at an exact distance, by random walks whose ends are solved.
//!
//! This is hill climbing on the distance to the goal. It uses nothing of a solve but the proven
//! distance, so a seed gives the same board on any machine and any number of threads.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::rng::SeededRng;
use crate::engine::answer::Outcome;
use crate::engine::solver::{LimitedSolver, Solver};
use crate::puzzle::{Board, Cell, Content, Puzzle};

const MAX_WALK: usize = 4096;

/// One in this many walks that end nearer to the goal is kept, to escape a local maximum.
const KEEP_WORSE_ONE_IN: usize = 16;

/// On larger boards, walks prefer moves that increase the Manhattan distance. Unbiased walks would
/// give boards whose distance is too hard to prove.
const MAX_UNBIASED_CELLS: usize = 25;

/// Starts from a solved puzzle. None if the limits run out.
pub(super) async fn board_at<S: Solver>(
    target: u64,
    solved: &Puzzle,
    mut solver: LimitedSolver<'_, S>,
    rng: &mut SeededRng,
) -> Result<Option<Board>, S::Error> {
    let goal_cells = solved.goal().cells().iter().copied().zip(0..).collect();
    let (mut board, mut distance) = (solved.start().clone(), 0);
    let mut max_length = target.min(MAX_WALK as u64) as usize;
    while distance < target {
        let length = max_length - rng.below(max_length.div_ceil(2));
        let swaps = walk(&board, length, &goal_cells, rng);

        // A move changes the distance by at most 1. So if the walk ends beyond the target distance,
        // one of its boards is exactly at it, and bisection finds one.
        let (mut short, mut long, mut taken) = (0, swaps.len(), swaps.len());
        let (end, found) = loop {
            if solver.is_exhausted() {
                return Ok(None);
            }
            let end = after(&board, &swaps[..taken]);
            let answer = solver.solve(solved.restarted_from(end.clone())).await?;
            match answer.lower_bound {
                _ if answer.outcome != Outcome::Optimal => return Ok(None),
                found if found > target => long = taken,
                found if found < target && taken < swaps.len() => short = taken,
                found => break (end, found),
            }
            taken = short.midpoint(long);
        };

        let gap = (target - found).min(MAX_WALK as u64) as usize;
        max_length = match found.cmp(&distance) {
            std::cmp::Ordering::Greater => gap.max(max_length / 2).max(2),
            std::cmp::Ordering::Equal => MAX_WALK.min(2 * max_length),
            std::cmp::Ordering::Less => (max_length / 2).max(2),
        };
        if found >= distance || rng.below(KEEP_WORSE_ONE_IN) == 0 {
            (board, distance) = (end, found);
        }
    }
    Ok(Some(board))
}

fn after(board: &Board, swaps: &[(Cell, Cell)]) -> Board {
    let mut cells = board.cells().to_vec();
    swaps.iter().for_each(|&(a, b)| cells.swap(a, b));
    board.refilled(|cell| cells[cell])
}

/// At most `length` random moves, each as the two cells that it swaps.
fn walk(
    board: &Board,
    length: usize,
    goal_cells: &FxHashMap<Content, Cell>,
    rng: &mut SeededRng,
) -> Vec<(Cell, Cell)> {
    /// Random tries for one move. On large boards the first third rejects moves toward the tile's
    /// goal cell. The first two thirds reject undoing the previous move.
    const TRIES: usize = 48;

    let (shape, mut cells) = (board.shape().squeezed(), board.cells().to_vec());
    let biased_tries = if cells.len() > MAX_UNBIASED_CELLS { TRIES / 3 } else { 0 };
    // A random move is more often legal if it starts from the rarer of tiles and blanks.
    let tiles = cells.iter().positions(|content| matches!(content, Content::Tile(_))).collect_vec();
    let blanks = board.find(Content::Blank).collect_vec();
    let mut movers = if (1..blanks.len()).contains(&tiles.len()) { tiles } else { blanks };

    let mut swaps: Vec<(Cell, Cell)> = Vec::new();
    for _ in 0..length {
        let chosen = (0..TRIES).find_map(|attempt| {
            let mover = rng.below(movers.len());
            let (from, direction) = (movers[mover], rng.below(shape.directions().len()));
            let to = shape.step(from, direction)?;
            let (tile, source, target) = match (cells[from], cells[to]) {
                (tile @ Content::Tile(_), Content::Blank) => (tile, from, to),
                (Content::Blank, tile @ Content::Tile(_)) => (tile, to, from),
                _ => return None,
            };
            let undoes = attempt < 2 * TRIES / 3 && swaps.last() == Some(&(to, from));
            let nears = |&goal: &Cell| shape.distance(target, goal) < shape.distance(source, goal);
            let improves = attempt < biased_tries && goal_cells.get(&tile).is_some_and(nears);
            (!undoes && !improves).then_some((mover, to))
        });
        if let Some((mover, to)) = chosen {
            cells.swap(movers[mover], to);
            swaps.push((std::mem::replace(&mut movers[mover], to), to));
        }
    }
    swaps
}
