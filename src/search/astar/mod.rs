//! Exact search for every kind of puzzle: several blanks, equal tiles, `?` and fixed cells.
//!
//! In such puzzles many move orders lead to the same board, so the search is A* with duplicate
//! detection. `docs/general-search.md` describes it. The anytime search for boards with fixed cells
//! is built from the same parts.

mod assignment;
pub(super) mod best_first;
pub(super) mod context;
mod depth_first;
pub(super) mod distances;
mod escort_bound;
pub(super) mod heuristic;
mod instance_pdb;
pub(super) mod occupancy;
mod one_axis;
mod open_list;
pub(super) mod piece_space;
pub(super) mod state_registry;
pub(super) mod state_space;
pub(super) mod step_space;
mod task;
#[cfg(test)]
mod tests;
mod trails;
pub(super) mod trip_space;

use std::sync::Arc;

use itertools::{Itertools, chain};

use super::bounds::Bounds;
use crate::puzzle::{Pieces, Puzzle, solvability};
use crate::runtime::{MemoryBudget, Reservation};
use best_first::{SearchEnd, SearchMode};
use context::SearchContext;
use escort_bound::EscortBound;
use heuristic::{Heuristic, HeuristicScratch};
use piece_space::PieceSpace;
pub(crate) use task::SearchTask;
use trip_space::TripSpace;

/// Proves the shortest solution, or that there is none. It stores states in up to three quarters of
/// the memory budget.
pub(crate) fn exact(puzzle: &Puzzle, memory: &MemoryBudget, bounds: &Arc<Bounds>) -> SearchTask {
    let context = SearchContext::new(puzzle, bounds, memory, memory.limit() / 4 * 3);
    SearchTask::new(context, |context| prove(puzzle.clone(), context))
}

/// An upper estimate of the bytes that [`exact`] holds without reserving them: the grid, the state
/// space and the heuristic's terms, which grow with the cells, and the registry's smallest shards.
pub(crate) fn working_memory(puzzle: &Puzzle) -> u64 {
    let shape = puzzle.shape().squeezed();
    ((128 << 10) + shape.cell_count() * (224 + 10 * shape.axes())) as u64
}

/// Records what an exhausted search of the whole puzzle has proven.
///
/// Another thread may shorten the incumbent at any moment. But it never grows, so every pruned node
/// has f >= the length read here, and if there is no incumbent, nothing was pruned.
pub(super) fn record_exhaustion(puzzle: &Puzzle, bounds: &Bounds) {
    if let Some(shortest) = bounds.upper() {
        bounds.raise_lower(shortest);
    } else {
        let reason = "a complete search found no way to the goal".to_owned();
        bounds.prove_unsolvable(match puzzle.pieces() {
            Pieces::Tiles => solvability::with_other_goals(reason, puzzle.start()),
            _ => reason,
        });
    }
}

async fn prove(puzzle: Puzzle, mut context: SearchContext) -> Reservation {
    let mut path_memory = context.memory.empty_reservation();
    let space = Arc::new(PieceSpace::new(&puzzle, &context.grid));
    let heuristic = Heuristic::new(&space);
    let h = heuristic.evaluate(&space.start, &mut HeuristicScratch::default());
    context.bounds.raise_lower(h.unwrap_or(0).into());
    let end = if space.grid.shape().axes() == 1 {
        one_axis::solve(&puzzle, &mut path_memory, &mut context).await
    } else {
        search_with_upgrades(heuristic, &mut context).await
    };
    if matches!(end, SearchEnd::Exhausted) {
        record_exhaustion(&puzzle, &context.bounds);
    }
    path_memory
}

/// Runs A* until it has cost as much as the next upgrade of the heuristic would. Then it makes that
/// upgrade and starts again.
async fn search_with_upgrades(mut heuristic: Heuristic, context: &mut SearchContext) -> SearchEnd {
    heuristic.measure_distances(context).await;
    let upgrades = upgrades(&heuristic.space, context.max_bytes / 4);
    let mut space = Arc::new(TripSpace(heuristic));
    for (max_nodes, upgrade) in upgrades {
        let end = best_first::search(&space, SearchMode::Exact, max_nodes, context).await;
        if matches!(end, SearchEnd::Exhausted) {
            return end;
        }
        let TripSpace(heuristic) = Arc::get_mut(&mut space).expect("the search has ended");
        match upgrade {
            Upgrade::Pdbs(patterns) => heuristic.build_pdbs(&patterns, context).await,
            Upgrade::EscortRounds(rounds) => heuristic.tune_escort_bound(rounds, context).await,
        }
    }
    best_first::search(&space, SearchMode::Exact, u64::MAX, context).await
}

enum Upgrade {
    Pdbs(Vec<Vec<usize>>),
    EscortRounds(u32),
}

/// The upgrades of at most `max_entries`, each with its cost in nodes, the cheapest first.
fn upgrades(space: &PieceSpace, max_entries: u64) -> Vec<(u64, Upgrade)> {
    const ESCORT_ROUNDS: [u32; 2] = [24, 150];
    /// Filling the escort bound's table takes about this many sweeps, and a round takes one.
    const SWEEPS_TO_FILL: u64 = 8;
    /// How many entries are swept in the time that a node with its trips takes.
    const SWEPT_PER_NODE: u64 = 4096;

    let pdbs = instance_pdb::tiers(space, max_entries)
        .into_iter()
        .map(|tier| (tier.entries / instance_pdb::ENTRIES_PER_NODE, Upgrade::Pdbs(tier.patterns)));
    let entries = EscortBound::entries(space).map(|entries| entries as u64);
    let escort =
        entries.filter(|&entries| entries <= max_entries / 16).into_iter().flat_map(|entries| {
            let nodes =
                move |rounds| entries * (SWEEPS_TO_FILL + u64::from(rounds)) / SWEPT_PER_NODE;
            ESCORT_ROUNDS.map(|rounds| (nodes(rounds), Upgrade::EscortRounds(rounds)))
        });
    chain!(pdbs, escort).sorted_by_key(|(nodes, _)| *nodes).collect()
}
