//! Exact search for every kind of puzzle: several blanks, equal tiles, `?` and fixed cells.
//!
//! In such puzzles many move orders lead to the same board, so the search is A* with duplicate
//! detection. `docs/general-search.md` describes it. The anytime search for boards with fixed cells
//! is built from the same parts.

mod assignment;
pub(super) mod best_first;
pub(super) mod context;
pub(super) mod distances;
pub(super) mod heuristic;
mod instance_pdb;
mod one_axis;
mod state_registry;
pub(super) mod state_space;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::bounds::Bounds;
use crate::puzzle::{Puzzle, solvability};
use crate::runtime::{MemoryBudget, Reservation};
use best_first::{SearchEnd, SearchMode};
pub(crate) use context::AStarTask;
use context::SearchContext;
use heuristic::Heuristic;
use state_space::StateSpace;

/// Proves the shortest solution, or that there is none. If it needs more than three quarters of the
/// memory budget, it finishes without a claim.
pub(crate) fn exact(puzzle: &Puzzle, memory: &MemoryBudget, bounds: &Arc<Bounds>) -> AStarTask {
    let context = SearchContext::new(puzzle, bounds, memory, memory.limit() / 4 * 3);
    AStarTask::new(context, |context| prove(puzzle.clone(), context))
}

/// An upper estimate of the bytes that [`exact`] holds without reserving them: the grid, the state
/// space and the heuristic's terms, which grow with the cells, and the registry's smallest shards.
pub(crate) fn working_memory(puzzle: &Puzzle) -> u64 {
    let shape = puzzle.shape().squeezed();
    ((128 << 10) + shape.cell_count() * (224 + 10 * shape.axes())) as u64
}

async fn prove(puzzle: Puzzle, mut context: SearchContext) -> Reservation {
    let mut path_memory = context.memory.empty_reservation();
    let space = StateSpace::new(&puzzle, &context.grid);
    let mut heuristic = Heuristic::new(&space);
    context.bounds.raise_lower(heuristic.evaluate(&space.start).unwrap_or(0).into());
    let end = if space.grid.shape().axes() == 1 {
        one_axis::solve(&puzzle, &mut path_memory, &mut context).await
    } else {
        search_with_growing_pdbs(&mut heuristic, &mut context).await
    };
    if !matches!(end, SearchEnd::Exhausted) {
        return path_memory;
    }
    // Another thread may shorten the incumbent at any moment. But it never grows, so every pruned
    // node has f >= the length read here, and if there is no incumbent, nothing was pruned.
    if let Some(shortest) = context.bounds.upper() {
        context.bounds.raise_lower(shortest);
    } else {
        let reason = "a complete search found no way to the goal".to_owned();
        context.bounds.prove_unsolvable(solvability::with_other_goals(reason, puzzle.start()));
    }
    path_memory
}

/// Runs A* until it has cost as much as the next larger pattern databases would, or has filled its
/// memory. Then it builds those and starts again.
async fn search_with_growing_pdbs(
    heuristic: &mut Heuristic<'_>,
    context: &mut SearchContext,
) -> SearchEnd {
    heuristic.measure_distances(context).await;
    for tier in instance_pdb::tiers(heuristic.space, context.max_bytes / 4) {
        let max_nodes = tier.entries / instance_pdb::ENTRIES_PER_NODE;
        let end = best_first::search(heuristic, SearchMode::Exact, max_nodes, context).await;
        if matches!(end, SearchEnd::Exhausted) {
            return end;
        }
        heuristic.build_pdbs(&tier.patterns, context).await;
    }
    best_first::search(heuristic, SearchMode::Exact, u64::MAX, context).await
}
