//! Search for the whole model: several blanks, equal tiles, `?` and fixed cells.
//!
//! Many move orders lead to the same board there, so the search is A* with duplicate detection.

mod assignment;
mod astar;
mod distances;
mod greedy;
mod guide;
mod line;
mod model;
mod nodes;
mod stages;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::Bounds;
use crate::puzzle::{Puzzle, solvability};
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::{MemoryBudget, Reservation, SharedCoroutine};
use astar::{Aim, End};
use guide::Guide;
use model::Model;

/// Proves the shortest solution, or that there is none. If it reaches the memory budget first, it
/// finishes without a claim.
pub(crate) fn exact(
    puzzle: &Puzzle,
    memory: &MemoryBudget,
    bounds: &Arc<Bounds>,
) -> SharedCoroutine<()> {
    SharedCoroutine::new(prove(
        puzzle.clone(),
        Context::new(bounds, memory, memory.limit() / 4 * 3),
    ))
}

/// Finds some solution early and then shorter ones, even among fixed cells. It proves nothing.
pub(crate) fn weighted(
    puzzle: &Puzzle,
    memory: &MemoryBudget,
    bounds: &Arc<Bounds>,
) -> SharedCoroutine<()> {
    SharedCoroutine::new(greedy::improve(
        puzzle.clone(),
        Context::new(bounds, memory, memory.limit() / 4),
    ))
}

/// Searches with what is at hand. Once that has cost as much as stronger tables would, or has
/// filled the memory, it builds them and starts again.
async fn prove(puzzle: Puzzle, mut context: Context) {
    /// Table entries that are built in the time of one search node.
    const ENTRIES_PER_NODE: u64 = 4;

    let context = &mut context;
    let model = Model::new(&puzzle);
    let mut guide = Guide::new(&model);
    context.bounds.raise_lower(guide.start_bound().into());
    let end = if puzzle.shape().squeezed().axes() == 1 {
        line::solve(&puzzle, context).await
    } else {
        guide.measure_distances(context).await;
        let mut plans = table::plans(&model, context.allowance / 4).into_iter();
        loop {
            let plan = plans.next();
            let nodes = plan.as_ref().map_or(u64::MAX, |plan| plan.entries / ENTRIES_PER_NODE);
            match (astar::search(&mut guide, Aim::Proof, nodes, context).await, plan) {
                (End::OutOfNodes | End::OutOfMemory, Some(plan)) => {
                    guide.build_tables(&plan, context).await;
                }
                (end, _) => break end,
            }
        }
    };
    match (end, context.bounds.upper()) {
        (End::Exhausted, Some(shortest)) => context.bounds.raise_lower(shortest),
        (End::Exhausted, None) => {
            let reason = "a complete search found no way to the goal".to_owned();
            context.bounds.prove_unsolvable(solvability::with_other_goals(reason, puzzle.start()));
        }
        _ => {}
    }
}

/// What a search runs with.
struct Context {
    bounds: Arc<Bounds>,
    pace: YieldCounter,
    memory: MemoryBudget,
    /// The most that one reservation may hold, so that other work keeps some room.
    allowance: u64,
}

impl Context {
    fn new(bounds: &Arc<Bounds>, memory: &MemoryBudget, allowance: u64) -> Self {
        let (bounds, memory) = (bounds.clone(), memory.clone());
        Self { bounds, pace: YieldCounter::default(), memory, allowance }
    }

    fn reserve(&self, bytes: u64) -> Option<Reservation> {
        (bytes <= self.allowance).then(|| self.memory.reserve(bytes))?
    }
}
