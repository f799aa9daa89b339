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
use std::time::{Duration, Instant};

use parking_lot::Mutex;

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
    /// The weighted seconds that `one_blank` has had, less those of `general`.
    general_credit: Mutex<f64>,
}

impl AnytimeSearch {
    /// The search that found the incumbent gets this many times as long as the other.
    const LEADER_RATIO: f64 = 4.0;
    /// A search that has nothing to do for a while does not save its share up.
    const MAX_CREDIT: f64 = 0.05;

    pub fn new(puzzle: &Puzzle, memory: &MemoryBudget, bounds: &Arc<Bounds>) -> Self {
        let is_line = puzzle.shape().squeezed().axes() == 1;
        let has_fixed_cells = puzzle.start().cells().contains(&Content::Fixed);
        Self {
            one_blank: (!is_line && !has_fixed_cells).then(|| BeamSearch::new(puzzle, memory)),
            general: (!is_line && Classic::of(puzzle).is_none())
                .then(|| GeneralSearch::new(puzzle, memory, bounds)),
            general_credit: Mutex::new(0.0),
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
        let general_leads = general.leads(bounds);
        let timed = |is_general: bool| {
            let began = Instant::now();
            let status = if is_general { general.advance(slice) } else { one_blank() };
            let weight = if is_general == general_leads { 1.0 } else { Self::LEADER_RATIO };
            let charge =
                weight * began.elapsed().as_secs_f64() * if is_general { -1.0 } else { 1.0 };
            let mut credit = self.general_credit.lock();
            *credit = (*credit + charge).clamp(-Self::MAX_CREDIT, Self::MAX_CREDIT);
            status
        };
        let general_first = *self.general_credit.lock() > 0.0;
        match timed(general_first) {
            SliceStatus::Worked => SliceStatus::Worked,
            SliceStatus::Finished => timed(!general_first),
            SliceStatus::Idle if timed(!general_first) == SliceStatus::Worked => {
                SliceStatus::Worked
            }
            SliceStatus::Idle => SliceStatus::Idle,
        }
    }
}
