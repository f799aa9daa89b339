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

use super::{Bounds, Turn};
use crate::budget::coroutine::{Coroutine, Pace};
use crate::budget::{Memory, Reservation, Slice};
use crate::puzzle::{Path, Puzzle, solvability};
use astar::{Aim, End};
use guide::Guide;
use model::Model;

/// Proves the shortest solution, or that there is none.
pub(crate) struct BestFirst(Relay);

impl BestFirst {
    pub fn new(puzzle: &Puzzle, memory: &Memory) -> Self {
        let puzzle = puzzle.clone();
        Self(Relay::new(memory, memory.limit() / 4 * 3, |context| prove(puzzle, context)))
    }

    /// Finishes without a claim if the memory budget is reached.
    pub fn advance(&mut self, slice: &Slice, bounds: &Bounds) -> Turn {
        self.0.advance(slice, bounds)
    }
}

/// Finds some solution early and then shorter ones, even among fixed cells. It proves nothing.
pub(crate) struct Greedy(Relay);

impl Greedy {
    pub fn new(puzzle: &Puzzle, memory: &Memory) -> Self {
        let puzzle = puzzle.clone();
        Self(Relay::new(memory, memory.limit() / 4, |context| greedy::improve(puzzle, context)))
    }

    pub fn advance(&mut self, slice: &Slice, bounds: &Bounds) -> Turn {
        self.0.advance(slice, bounds)
    }
}

/// Searches with what is at hand. Once that has cost as much as stronger tables would, or has
/// filled the memory, it builds them and starts again.
async fn prove(puzzle: Puzzle, mut context: Context) {
    /// Table entries that are built in the time of one search node.
    const ENTRIES_PER_NODE: u64 = 4;

    let context = &mut context;
    let model = Model::new(&puzzle);
    let mut guide = Guide::new(&model);
    context.bounds.raise(guide.start_bound().into());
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
        (End::Exhausted, Some(shortest)) => context.bounds.raise(shortest),
        (End::Exhausted, None) => {
            let reason = "a complete search found no way to the goal".to_owned();
            context.bounds.refute(solvability::with_other_goals(reason, puzzle.start()));
        }
        _ => {}
    }
}

/// What a search runs with.
struct Context {
    bounds: Arc<Bounds>,
    pace: Pace,
    memory: Memory,
    /// The most that one reservation may hold, so that other work keeps some room.
    allowance: u64,
}

impl Context {
    fn reserve(&self, bytes: u64) -> Option<Reservation> {
        (bytes <= self.allowance).then(|| self.memory.reserve(bytes))?
    }
}

/// Runs a search against bounds of its own, and keeps those in step with the caller's.
struct Relay {
    search: Option<Coroutine<()>>,
    bounds: Arc<Bounds>,
    nodes_passed_on: u64,
}

impl Relay {
    fn new<F>(memory: &Memory, allowance: u64, search: impl FnOnce(Context) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (bounds, memory) = (Arc::new(Bounds::new(None)), memory.clone());
        let context = Context { bounds: bounds.clone(), pace: Pace::default(), memory, allowance };
        Self { search: Some(Coroutine::new(search(context))), bounds, nodes_passed_on: 0 }
    }

    fn advance(&mut self, slice: &Slice, bounds: &Bounds) -> Turn {
        while let Some(search) = &mut self.search {
            pass_best(bounds, &self.bounds);
            if search.resume().is_ready() {
                self.search = None;
            }
            pass_best(&self.bounds, bounds);
            bounds.raise(self.bounds.lower());
            if let Some(reason) = self.bounds.refutation() {
                bounds.refute(reason.to_owned());
            }
            bounds.count(self.bounds.nodes() - self.nodes_passed_on);
            self.nodes_passed_on = self.bounds.nodes();
            if slice.is_over() {
                break;
            }
        }
        if self.search.is_some() { Turn::Worked } else { Turn::Finished }
    }
}

fn pass_best(from: &Bounds, to: &Bounds) {
    if from.upper().unwrap_or(u64::MAX) < to.upper().unwrap_or(u64::MAX)
        && let Some(best) = from.best()
    {
        to.offer(Path::clone(&best));
    }
}
