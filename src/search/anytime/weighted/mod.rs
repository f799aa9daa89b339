//! The anytime search for boards with fixed cells. It proves nothing.
//!
//! It uses weighted A* in three ways: on one subgoal after another, on the whole puzzle, and on
//! short windows of the incumbent.

mod shortcuts;
mod subgoals;

use std::sync::Arc;

use crate::puzzle::Puzzle;
use crate::runtime::{MemoryBudget, Reservation};
use crate::search::astar::best_first::{self, SearchEnd, SearchMode};
use crate::search::astar::context::{AStarTask, SearchContext};
use crate::search::astar::heuristic::{Heuristic, NODES_WITHOUT_PDBS};
use crate::search::astar::state_space::StateSpace;
use crate::search::bounds::Bounds;
use subgoals::SubgoalSearch;

/// The weights of h that a round tries, in quarters. A higher one finds a longer solution sooner.
const WEIGHT_QUARTERS: [u32; 5] = [32, 12, 8, 6, 5];

/// Finds some solution early and then shorter ones, with a quarter of the memory budget.
pub(crate) fn weighted_astar(
    puzzle: &Puzzle,
    memory: &MemoryBudget,
    bounds: &Arc<Bounds>,
) -> AStarTask {
    let context = SearchContext::new(puzzle, bounds, memory, memory.limit() / 4);
    AStarTask::new(context, |context| improve(puzzle.clone(), context))
}

/// Tries all three methods in each round, with three times the nodes of the round before.
async fn improve(puzzle: Puzzle, mut context: SearchContext) -> Reservation {
    let (mut path_memory, context) = (context.memory.empty_reservation(), &mut context);
    let space = StateSpace::new(&puzzle, &context.grid);
    let mut subgoals = Some(SubgoalSearch::new(&puzzle, &space));
    let (mut max_nodes, mut window) = (NODES_WITHOUT_PDBS, 12);
    loop {
        if let Some(unfinished) = subgoals.take() {
            subgoals = unfinished.advance(16 * max_nodes, &mut path_memory, context).await;
        }
        let mut heuristic = Heuristic::for_search_of(max_nodes, &space, context).await;
        for weight_quarters in WEIGHT_QUARTERS {
            let mode =
                SearchMode::Weighted { weight_quarters, shorter_than: context.bounds.upper() };
            match best_first::search(&mut heuristic, mode, max_nodes, context).await {
                SearchEnd::Found(path) => context.bounds.update_incumbent(path),
                SearchEnd::Exhausted => return path_memory,
                SearchEnd::OutOfNodes | SearchEnd::OutOfMemory => break,
            }
        }
        // Shortening writes a second path, of about the incumbent's size.
        let bytes = context.bounds.incumbent().map_or(0, |path| path.as_bytes().len() as u64);
        let mut copy_memory = context.memory.empty_reservation();
        if context.resize(&mut copy_memory, bytes).await {
            while shortcuts::shorten_incumbent(&puzzle, window, max_nodes / 4, context).await {}
        }
        // At about 64 bytes a node, no search of the next round would fit.
        if max_nodes > context.max_bytes / 64 {
            return path_memory;
        }
        (max_nodes, window) = (3 * max_nodes, window + window / 2);
    }
}
