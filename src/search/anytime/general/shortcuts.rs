//! Shortens a solution by searching again between boards that lie a few moves apart on it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::puzzle::{Board, Content, Goal, Path, Puzzle, Replay, Step};
use crate::search::astar::best_first::{self, SearchEnd, SearchMode};
use crate::search::astar::context::SearchContext;
use crate::search::astar::heuristic::Heuristic;
use crate::search::astar::piece_space::PieceSpace;
use crate::search::astar::trip_space::TripSpace;

/// Looks for a shortcut through each `window` moves of a solution, with `max_nodes` for each. None
/// if there is no memory for a second path.
pub(super) async fn shorten(
    puzzle: &Puzzle,
    best: &Path,
    window: usize,
    max_nodes: u64,
    context: &mut SearchContext,
) -> Option<Path> {
    let _reservation = context.try_reserve(best.as_bytes().len() as u64)?;
    let start = with_unnamed_tiles_equal(puzzle);
    let (mut replay, mut shorter) = (Replay::new(&start), Path::new(puzzle.shape()));
    let (mut rest, mut steps) = (best.steps().peekable(), Vec::new());
    while rest.peek().is_some() {
        steps.extend(rest.by_ref().take(window - steps.len()));
        let final_goal = rest.peek().is_none().then(|| puzzle.goal());
        let space = PieceSpace::new(&local_puzzle(&replay, &steps, final_goal), &context.grid);
        let trips =
            Arc::new(TripSpace(Heuristic::for_search_of(0, &Arc::new(space), context).await));
        context.counter.spend(start.cells().len() / 4).await;
        let mode =
            SearchMode::Weighted { weight_quarters: 5, shorter_than: Some(steps.len() as u64) };
        let end = best_first::search(&trips, mode, max_nodes, context).await;
        if let SearchEnd::Found(shortcut) = end {
            steps = shortcut.steps().collect();
        }
        // Windows overlap by half.
        let done = if final_goal.is_some() { steps.len() } else { steps.len().div_ceil(2) };
        for step in steps.drain(..done) {
            replay.slide(step);
            shorter.push(step);
        }
    }
    Some(shorter)
}

/// The start, with one number for all tiles that the goal does not name. A shortcut may permute
/// them.
fn with_unnamed_tiles_equal(puzzle: &Puzzle) -> Board {
    let (cells, named) = (puzzle.start().cells(), FxHashSet::from_iter(puzzle.goal().cells()));
    let is_unnamed = |tile: &Content| matches!(tile, Content::Tile(_)) && !named.contains(tile);
    let first = cells.iter().copied().find(is_unnamed);
    puzzle
        .start()
        .refilled(|cell| first.filter(|_| is_unnamed(&cells[cell])).unwrap_or(cells[cell]))
}

/// The puzzle of reaching the board after `steps`, or the `final_goal` if there is one. All cells
/// are fixed but those that the steps touch, and their neighbours.
fn local_puzzle(before: &Replay, steps: &[Step], final_goal: Option<&Board>) -> Puzzle {
    let (start, mut after) = (before.board(), before.clone());
    let mut is_near = vec![false; start.cells().len()];
    for &step in steps {
        after.slide(step);
        let near = [step.source, step.target].map(|cell| start.shape().neighbours(cell));
        near.into_iter().flatten().for_each(|cell| is_near[cell] = true);
    }
    let goal = final_goal.map_or(after.cells(), Board::cells);
    let [start, goal] = [start.cells(), goal].map(|cells| {
        start.refilled(|cell| if is_near[cell] { cells[cell] } else { Content::Fixed })
    });
    Puzzle::new(start, Goal::Board(goal)).expect("the steps solve it")
}
