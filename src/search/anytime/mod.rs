//! The anytime searches. They find a solution early, and then shorter ones for as long as there is
//! time. `docs/short-solutions.md` describes them.

mod beam;
mod beam_run;
mod beam_search;
mod blank_potential;
mod construct;
mod eval;
mod general;
mod incremental_hash;
mod path_arena;
mod path_writer;
mod permutation;
mod reduction;
mod restarts;
mod sub_box;
#[cfg(test)]
mod tests;
#[cfg(any(test, feature = "tuning"))]
pub mod training;
mod width_controller;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::astar;
use super::bounds::Bounds;
use crate::puzzle::{Classic, Content, Puzzle};
use crate::runtime::{MemoryBudget, SliceStatus, TimeSlice};
use beam_search::{BeamSearch, solve_once};
use general::GeneralSearch;

/// An upper estimate of the bytes that the anytime search holds without reserving them.
pub(crate) fn working_memory(puzzle: &Puzzle) -> u64 {
    let shape = puzzle.shape().squeezed();
    // Each run reserves all that is its own, but not the reduction.
    let reduction = ((4 << 10) + shape.cell_count() * (48 + 4 * shape.axes())) as u64;
    // The whole puzzle, and one subgoal, window or ending.
    if Classic::of(puzzle).is_some() { reduction } else { 2 * astar::working_memory(puzzle) }
}

/// The anytime searches that suit a puzzle. On one axis none does: the exact search is fast there.
pub(crate) struct AnytimeSearch {
    /// For boards without fixed cells.
    one_blank: Option<BeamSearch>,
    /// For all but classic puzzles.
    general: Option<GeneralSearch>,
    turns: AtomicU32,
}

impl AnytimeSearch {
    /// Of every this many turns, one goes to the search that did not find the incumbent.
    const TURNS: u32 = 5;

    pub fn new(puzzle: &Puzzle, memory: &MemoryBudget, bounds: &Arc<Bounds>) -> Self {
        let is_line = puzzle.shape().squeezed().axes() == 1;
        let has_fixed_cells = puzzle.start().cells().contains(&Content::Fixed);
        Self {
            one_blank: (!is_line && !has_fixed_cells).then(|| BeamSearch::new(puzzle, memory)),
            general: (!is_line && Classic::of(puzzle).is_none())
                .then(|| GeneralSearch::new(puzzle, memory, bounds)),
            turns: AtomicU32::new(0),
        }
    }

    /// Works for one slice at most. `time_left` is what remains of the job's time limit.
    pub fn work(
        &self,
        slice: &TimeSlice,
        bounds: &Bounds,
        time_left: Option<Duration>,
    ) -> SliceStatus {
        let one_blank = || {
            self.one_blank
                .as_ref()
                .map_or(SliceStatus::Finished, |it| it.work(slice, bounds, time_left))
        };
        let Some(general) = &self.general else { return one_blank() };
        let is_leaders_turn = !self.turns.fetch_add(1, Relaxed).is_multiple_of(Self::TURNS);
        let mut order: [&dyn Fn() -> SliceStatus; 2] = [&one_blank, &|| general.advance(slice)];
        if bounds.upper().is_some() && general.leads(bounds) == is_leaders_turn {
            order.reverse();
        }
        match order[0]() {
            SliceStatus::Worked => SliceStatus::Worked,
            SliceStatus::Finished => order[1](),
            SliceStatus::Idle if order[1]() == SliceStatus::Worked => SliceStatus::Worked,
            SliceStatus::Idle => SliceStatus::Idle,
        }
    }
}
