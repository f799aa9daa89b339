//! A board at an exact distance, by random walks whose ends are solved.
//!
//! The climb sees nothing of a solve but the proven distance, so it is the same wherever it runs.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Dice;
use crate::engine::Outcome;
use crate::engine::solver::{Allowance, Solver};
use crate::puzzle::{Board, Cell, Content, Puzzle};

const LONGEST_WALK: usize = 4096;

/// One walk in so many is kept although it went downhill, to get off a summit that is too low.
const SETBACK_ODDS: usize = 16;

/// On more cells than this, aimless walks give boards that are too hard to prove.
const MOST_CELLS_FOR_AIMLESS_WALKS: usize = 25;

/// Starts from a solved puzzle. None if the limits run out.
pub(super) async fn to<S: Solver>(
    target: u64,
    solved: &Puzzle,
    mut allowance: Allowance<'_, S>,
    dice: &mut Dice,
) -> Result<Option<Board>, S::Error> {
    let homes = solved.goal().cells().iter().copied().zip(0..).collect();
    let (mut board, mut distance) = (solved.start().clone(), 0);
    let mut reach = target.min(LONGEST_WALK as u64) as usize;
    while distance < target {
        let length = reach - dice.below(reach.div_ceil(2));
        let swaps = walk(&board, length, &homes, dice);

        // A move changes the distance by at most 1, so a walk that overshoots has passed the target.
        let (mut short, mut long, mut taken) = (0, swaps.len(), swaps.len());
        let (end, found) = loop {
            if allowance.is_spent() {
                return Ok(None);
            }
            let end = after(&board, &swaps[..taken]);
            let answer = allowance.solve(solved.restarted_from(end.clone()), 1).await?;
            match answer.lower_bound {
                _ if answer.outcome != Outcome::Optimal => return Ok(None),
                found if found > target => long = taken,
                found if found < target && taken < swaps.len() => short = taken,
                found => break (end, found),
            }
            taken = short.midpoint(long);
        };

        let gap = (target - found).min(LONGEST_WALK as u64) as usize;
        reach = match found.cmp(&distance) {
            std::cmp::Ordering::Greater => gap.max(reach / 2).max(2),
            std::cmp::Ordering::Equal => LONGEST_WALK.min(2 * reach),
            std::cmp::Ordering::Less => (reach / 2).max(2),
        };
        if found >= distance || dice.below(SETBACK_ODDS) == 0 {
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
    homes: &FxHashMap<Content, Cell>,
    dice: &mut Dice,
) -> Vec<(Cell, Cell)> {
    /// Draws for one move. Taking a move back is a last resort; going homewards, the one before.
    const DRAWS: usize = 48;

    let (shape, mut cells) = (board.shape().squeezed(), board.cells().to_vec());
    let outward_draws = if cells.len() > MOST_CELLS_FOR_AIMLESS_WALKS { DRAWS / 3 } else { 0 };
    // Most draws are legal when they start from whichever is rarer.
    let tiles = cells.iter().positions(|content| matches!(content, Content::Tile(_))).collect_vec();
    let blanks = board.find(Content::Blank).collect_vec();
    let mut movers = if (1..blanks.len()).contains(&tiles.len()) { tiles } else { blanks };

    let mut swaps: Vec<(Cell, Cell)> = Vec::new();
    for _ in 0..length {
        let chosen = (0..DRAWS).find_map(|draw| {
            let mover = dice.below(movers.len());
            let (from, direction) = (movers[mover], dice.below(shape.directions().len()));
            let to = shape.step(from, direction)?;
            let (tile, source, target) = match (cells[from], cells[to]) {
                (tile @ Content::Tile(_), Content::Blank) => (tile, from, to),
                (Content::Blank, tile @ Content::Tile(_)) => (tile, to, from),
                _ => return None,
            };
            let undoes = draw < 2 * DRAWS / 3 && swaps.last() == Some(&(to, from));
            let nears = |&home: &Cell| shape.distance(target, home) < shape.distance(source, home);
            let goes_home = draw < outward_draws && homes.get(&tile).is_some_and(nears);
            (!undoes && !goes_home).then_some((mover, to))
        });
        if let Some((mover, to)) = chosen {
            cells.swap(movers[mover], to);
            swaps.push((std::mem::replace(&mut movers[mover], to), to));
        }
    }
    swaps
}
