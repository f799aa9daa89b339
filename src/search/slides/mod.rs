//! Searches for tiles in the multi-tile metric, where a move pushes any part of a row.
//! `docs/block-search.md` describes them.

mod beam;
mod ida;
mod space;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;

use super::anytime::AnytimeSearch;
use super::astar::best_first::{self, SearchEnd, SearchMode};
use super::astar::context::SearchContext;
use super::astar::state_space::StateSpace;
use super::astar::{SearchTask, record_exhaustion};
use super::bounds::Bounds;
use crate::pdb::{PdbRegistry, SlidePdbs};
use crate::puzzle::{Classic, Puzzle};
use crate::runtime::{MemoryBudget, SliceStatus, TimeSlice};
pub(super) use space::SlideSpace;

/// On larger boards, no beam finds its way to the goal.
const MAX_BEAM_CELLS: usize = 144;

/// The tables that serve the puzzle, if any can.
pub(super) fn tables(puzzle: &Puzzle, registry: &PdbRegistry) -> Option<Arc<SlidePdbs>> {
    let board = Classic::of(puzzle)?;
    registry.slide_pdbs(&board.shape, board.blank_home())
}

/// IDA* if there are tables, and otherwise A*.
pub(super) fn exact(
    puzzle: &Puzzle,
    tables: Option<Arc<SlidePdbs>>,
    memory: &MemoryBudget,
    bounds: &Arc<Bounds>,
) -> SearchTask {
    let context = SearchContext::new(puzzle, bounds, memory, memory.limit() / 4 * 3);
    let (puzzle, space) = (puzzle.clone(), Arc::new(SlideSpace::new(puzzle, &context.grid, None)));
    bounds.raise_lower(space.heuristic(space.start(), &mut ()).unwrap_or(0).into());
    SearchTask::new(context, async move |mut context| {
        if let Some((board, tables)) = Classic::of(&puzzle).zip(tables) {
            ida::prove(board, tables, &mut context).await;
        }
        if !context.bounds.is_settled() {
            let end = best_first::search(&space, SearchMode::Exact, u64::MAX, &mut context).await;
            if matches!(end, SearchEnd::Exhausted) {
                record_exhaustion(&puzzle, &context.bounds);
            }
        }
        context.memory.empty_reservation()
    })
}

/// The share of the time that the anytime search deserves after `elapsed`.
pub(super) fn anytime_share(has_tables: bool, has_solution: bool, elapsed: Duration) -> f64 {
    match (has_tables, has_solution) {
        (true, true) => 0.02,
        (true, false) if elapsed < Duration::from_millis(20) => 0.0,
        _ if elapsed < Duration::from_millis(2) => 0.0,
        (false, true) => 0.75,
        (_, false) => 0.9,
    }
}

/// Finds a solution with the searches for few steps, which work on every board, and with a beam.
pub(super) struct SlideAnytime {
    by_steps: AnytimeSearch,
    /// The bounds of that search, which count steps.
    step_bounds: Arc<Bounds>,
    /// The length and the nodes of that search, as far as they have been passed on.
    passed_on: Mutex<(Option<u64>, u64)>,
    beam: Option<SearchTask>,
    turn: AtomicU64,
}

impl SlideAnytime {
    pub fn new(puzzle: &Puzzle, memory: &MemoryBudget, bounds: &Arc<Bounds>) -> Self {
        let step_bounds = Arc::new(Bounds::new(None));
        let beam = (puzzle.shape().cell_count() <= MAX_BEAM_CELLS).then(|| {
            let context = SearchContext::new(puzzle, bounds, memory, memory.limit() / 8);
            let space = SlideSpace::new(puzzle, &context.grid, None);
            SearchTask::new(context, async move |mut context| {
                beam::improve(space, &mut context).await;
                context.memory.empty_reservation()
            })
        });
        Self {
            by_steps: AnytimeSearch::new(&puzzle.in_steps(), memory, &step_bounds),
            step_bounds,
            passed_on: Mutex::default(),
            beam,
            turn: AtomicU64::new(0),
        }
    }

    /// Once there is a solution, the beam gets three turns in four.
    pub fn work(
        &self,
        slice: &TimeSlice,
        bounds: &Bounds,
        time_left: Option<Duration>,
    ) -> SliceStatus {
        let beam = || self.beam.as_ref().map_or(SliceStatus::Finished, |beam| beam.advance(slice));
        let is_beams_turn =
            bounds.upper().is_some() && !self.turn.fetch_add(1, Relaxed).is_multiple_of(4);
        if is_beams_turn && beam() == SliceStatus::Worked {
            return SliceStatus::Worked;
        }
        let status = match self.step_bounds.is_settled() {
            true => SliceStatus::Finished,
            false => self.by_steps.work(slice, &self.step_bounds, time_left),
        };
        self.pass_on(bounds);
        if status == SliceStatus::Finished { beam() } else { status }
    }

    fn pass_on(&self, bounds: &Bounds) {
        let (length, nodes) = &mut *self.passed_on.lock();
        let now = self.step_bounds.nodes();
        bounds.add_nodes(now - std::mem::replace(nodes, now));
        if let Some((steps, path)) = self.step_bounds.incumbent_with_length()
            && length.replace(steps) != Some(steps)
        {
            bounds.update_incumbent(path);
        }
        if let Some(reason) = self.step_bounds.unsolvable_reason() {
            bounds.prove_unsolvable(reason.to_owned());
        }
    }
}
