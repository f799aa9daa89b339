//! Searches for blocks and cars, and for tiles that may go along any path.
//!
//! Such boards are crowded, so the piece that has a goal moves seldom, and no cheap heuristic sees
//! what the others must do. The exact search is therefore [`breadth_first`], over packed states.
//! A* runs beside it, for the open boards on which a heuristic does help.
//! `docs/block-search.md` describes both.

mod breadth_first;
mod census;
mod components;
mod distances;
mod encoding;
mod expander;
mod informed;
mod move_generator;
mod space;
#[cfg(test)]
mod tests;
mod visited;

use std::sync::Arc;
use std::time::Duration;

use super::astar::best_first::{self, SearchEnd, SearchMode};
use super::astar::context::SearchContext;
use super::astar::{SearchTask, record_exhaustion};
use super::bounds::Bounds;
use crate::puzzle::{Content, Grouping, Puzzle};
use crate::runtime::{MemoryBudget, Reservation};
use breadth_first::BreadthFirst;
pub(crate) use census::Census;
pub(crate) use components::ComponentCache;
use distances::{DistanceTable, Distances, KeptLayers, descend};
use encoding::{Encoding, with_key_size};
use informed::InformedSpace;
use space::BlockSpace;
use visited::OutOfMemory;

/// An upper estimate of the bytes that the searches hold without reserving them: the tables of
/// placements, and one thread's children.
pub(super) const WORKING_MEMORY: u64 = 768 << 10;

/// Proves the shortest solution, or that there is none, in up to three quarters of the budget.
pub(super) fn exact(
    puzzle: &Puzzle,
    cache: &Arc<ComponentCache>,
    memory: &MemoryBudget,
    bounds: &Arc<Bounds>,
) -> SearchTask {
    let context = SearchContext::new(puzzle, bounds, memory, memory.limit() / 4 * 3);
    let (puzzle, cache) = (puzzle.clone(), cache.clone());
    SearchTask::new(context, async move |mut context| {
        let space = Arc::new(BlockSpace::new(&puzzle));
        context.bounds.raise_lower(1);
        match distances(&space, &cache, true, &mut context).await {
            Ok(Some(table)) => context.bounds.update_incumbent(descend(&space, &*table)),
            Ok(None) => record_exhaustion(&puzzle, &context.bounds),
            Err(OutOfMemory) => {}
        }
        context.memory.empty_reservation()
    })
}

/// Alternates between weighted A* and A*, with ever more nodes, in an eighth of the budget.
pub(super) fn anytime(puzzle: &Puzzle, memory: &MemoryBudget, bounds: &Arc<Bounds>) -> SearchTask {
    let context = SearchContext::new(puzzle, bounds, memory, memory.limit() / 8);
    SearchTask::new(context, |context| improve(puzzle.clone(), context))
}

/// The share of the time that [`anytime`] deserves after `elapsed`.
pub(super) fn anytime_share(puzzle: &Puzzle, elapsed: Duration) -> f64 {
    match (is_open(puzzle), elapsed.as_millis()) {
        (true, 10..) => 0.5,
        (false, 250..) => 0.03,
        _ => 0.0,
    }
}

/// A space for counting. If the breadth-first search succeeds, its heuristic is exact on every
/// shortest solution.
pub(super) async fn with_every_move(
    puzzle: &Puzzle,
    cache: &ComponentCache,
    context: &mut SearchContext,
) -> InformedSpace {
    let space = Arc::new(BlockSpace::new(puzzle));
    if !is_open(puzzle)
        && let Ok(Some(table)) = distances(&space, cache, false, context).await
    {
        return InformedSpace::within(table, &space);
    }
    InformedSpace::with_grouping(puzzle.grouping(), &space)
}

/// Whether the breadth-first search is likely to drown in the moves of pieces that do not matter.
fn is_open(puzzle: &Puzzle) -> bool {
    let tiles = puzzle.start().cells().iter().filter(|content| content.is_tile()).count();
    puzzle.start().find(Content::Blank).count() > tiles
}

/// A table with the shortest solutions, or with `one_path` at least one of them. It raises the lower
/// bound to their length. `None` if there is no solution.
async fn distances(
    space: &Arc<BlockSpace>,
    cache: &ComponentCache,
    one_path: bool,
    context: &mut SearchContext,
) -> Result<Option<Arc<dyn Distances>>, OutOfMemory> {
    let table = match cache.find(space) {
        Some(table) => Some(table),
        None => search_in_turn(space, cache, one_path, context).await?,
    };
    let distance = table.as_ref().and_then(|table| table.get(&space.start));
    context.bounds.raise_lower(distance.unwrap_or(0).into());
    Ok(table)
}

/// A search that ran out of memory beside others starts again when none of them is running.
async fn search_in_turn(
    space: &Arc<BlockSpace>,
    cache: &ComponentCache,
    one_path: bool,
    context: &mut SearchContext,
) -> Result<Option<Arc<dyn Distances>>, OutOfMemory> {
    let memory = context.memory.clone();
    let contention = memory.contention();
    let contender = contention.enter(context.bounds.stop_flag());
    loop {
        let result = with_key_size!(&space.layout, search(space, cache, one_path, context));
        if result.is_ok() || !contention.has_affected(&contender) {
            return result;
        }
        while !contention.try_restart(&contender) {
            context.pause().await;
        }
    }
}

async fn search<const N: usize>(
    space: &Arc<BlockSpace>,
    cache: &ComponentCache,
    one_path: bool,
    context: &mut SearchContext,
) -> Result<Option<Arc<dyn Distances>>, OutOfMemory> {
    /// The children of a larger layer are generated only up to the first goal. The search then
    /// cannot go on to make a table.
    const MAX_COMPLETED_LAYER: usize = 1 << 16;

    let encoding = Arc::new(Encoding::<N>::new(space, true));
    let mut search = BreadthFirst::new(&encoding, &[encoding.key(&space.start)], context)?;
    let (mut kept, mut visited, mut is_complete) = (KeptLayers::new(context), 0, true);
    while search.goals.is_empty() {
        if search.layer.len() == 0 {
            return Ok(None);
        }
        context.bounds.raise_lower(u64::from(search.depth) + 1);
        kept.push(&search);
        visited += search.layer.len();
        is_complete = !one_path || search.layer.len() <= MAX_COMPLETED_LAYER;
        search.advance(!is_complete, context).await?;
    }
    let (goals, depth) = (search.goals.clone(), search.depth);
    let allowance = if is_complete { cache.record_search(space, visited) } else { 0 };
    if allowance > 0 {
        let table = whole_component(&encoding, search, visited, allowance, context).await;
        cache.record_attempt(space, allowance, table.clone());
        if table.is_some() {
            return Ok(table);
        }
    } else {
        drop(search);
    }
    let table = DistanceTable::of_paths(&encoding, goals, depth, &kept, one_path, context).await?;
    Ok(Some(Arc::new(table)))
}

/// Goes on with a search that has seen `visited` states, for `more` at most. If that exhausts the
/// component, all its goals are known, and a search back from them gives every distance.
async fn whole_component<const N: usize>(
    encoding: &Arc<Encoding<N>>,
    mut search: BreadthFirst<N>,
    visited: usize,
    more: usize,
    context: &mut SearchContext,
) -> Option<Arc<dyn Distances>> {
    let (mut goals, mut states) = (Vec::new(), visited);
    while search.layer.len() > 0 {
        states += search.layer.len();
        if states > visited + more {
            return None;
        }
        goals.append(&mut search.goals);
        search.advance(false, context).await.ok()?;
    }
    drop(search);
    Some(Arc::new(DistanceTable::of_component(encoding, &goals, states, context).await.ok()?))
}

async fn improve(puzzle: Puzzle, mut context: SearchContext) -> Reservation {
    /// The children of one node take at least this much.
    const NODE_BYTES: u64 = 256;

    let space = Arc::new(BlockSpace::new(&puzzle));
    // Steps show the way to the goal better than longer moves do, but overestimate those.
    let greedy = Arc::new(InformedSpace::with_grouping(Grouping::Single, &space));
    let admissible = Arc::new(InformedSpace::with_grouping(puzzle.grouping(), &space));
    let mut max_nodes = 1 << 10;
    loop {
        // A large round gives way to the exact searches that are waiting for memory.
        let is_large = max_nodes * NODE_BYTES > context.max_bytes / 16;
        while is_large && context.memory.contention().has_waiters() {
            context.pause().await;
        }
        let _contender =
            is_large.then(|| context.memory.contention().enter(context.bounds.stop_flag()));
        let shorter_than = context.bounds.upper();
        let weight_quarters = if shorter_than.is_none() { 40 } else { 6 };
        let mode = SearchMode::Weighted { weight_quarters, shorter_than };
        if let SearchEnd::Found(path) =
            best_first::search(&greedy, mode, max_nodes, &mut context).await
        {
            context.bounds.update_incumbent(path);
        }
        let end = best_first::search(&admissible, SearchMode::Exact, max_nodes, &mut context).await;
        if matches!(end, SearchEnd::Exhausted) {
            record_exhaustion(&puzzle, &context.bounds);
        }
        if context.bounds.is_settled() || max_nodes * NODE_BYTES > context.max_bytes {
            return context.memory.empty_reservation();
        }
        max_nodes *= 4;
    }
}
