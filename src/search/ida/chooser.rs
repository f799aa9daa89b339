//! When to choose partitions for a board, and from which end to search.
//!
//! The tree from the goal to the start often has a very different size from the tree the other way.
//! So partitions are chosen for both, and the search goes on in the smaller tree. The choice is
//! repeated with larger samples as the search grows long, and whenever there are more tables.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::dfs::LAYER_BYTES;
use super::greedy::{self, Choice};
use super::iterations::Ida;
use crate::pdb::{PdbCollection, TableSet};
use crate::runtime::{MemoryBudget, SharedCoroutine, SliceStatus, TimeSlice};
use crate::search::bounds::Bounds;

/// The search time after which a board is hard enough for partitions of its own.
pub(super) const FIRST_CHOICE: Duration = Duration::from_millis(150);

/// The choice is repeated when the search time has grown by this factor.
const GROWTH: u32 = 8;

/// A sample has a node for each so much search time, which keeps a choice's cost a fraction of it.
const TIME_PER_SAMPLED_NODE: Duration = Duration::from_millis(2);

/// Larger samples hardly improve the choice.
const MAX_SAMPLED_NODES: usize = 4096;

/// The search turns round only if that saves this share of the estimated nodes.
const MIN_SAVING: f64 = 0.15;

pub(super) struct Chooser {
    memory: MemoryBudget,
    state: Mutex<ChooserState>,
}

#[derive(Default)]
struct ChooserState {
    /// The search time, the number of tables and the sample size of the last choice.
    last: (Duration, usize, usize),
    /// The choices that are being made: for the present direction, and for the opposite one.
    running: Option<Arc<[SharedCoroutine<Option<Choice>>; 2]>>,
    chosen: Option<Arc<PdbCollection>>,
}

impl Chooser {
    pub fn new(memory: &MemoryBudget) -> Self {
        Self { memory: memory.clone(), state: Mutex::default() }
    }

    pub fn chosen(&self) -> Option<Arc<PdbCollection>> {
        self.state.lock().chosen.clone()
    }

    /// Starts a choice among `table_count` tables, if one is due after `search_time`.
    pub fn start_if_due(
        &self,
        ida: &Ida,
        bounds: &Bounds,
        search_time: Duration,
        table_count: usize,
        tables: impl FnOnce() -> TableSet,
    ) {
        let mut state = self.state.lock();
        let (last_time, last_count, last_nodes) = state.last;
        let is_due = table_count > last_count
            || last_nodes < MAX_SAMPLED_NODES && search_time >= last_time * GROWTH;
        if state.running.is_some() || !is_due {
            return;
        }
        let nodes =
            (search_time.div_duration_f64(TIME_PER_SAMPLED_NODE) as usize).min(MAX_SAMPLED_NODES);
        state.last = (search_time, table_count, nodes);

        // The last iteration matters most, but an early incumbent may be far too long.
        let (current, board, tables) = (bounds.lower(), ida.board(), tables());
        let f_limit =
            bounds.upper().map_or(current, |it| it.saturating_sub(2)).clamp(current, current + 4);
        let choose = |board| {
            let (tables, memory) = (tables.clone(), self.memory.clone());
            SharedCoroutine::new(async move {
                // Two layers, and a distance for each of some thousand patterns in each node.
                let _reservation = memory.reserve((2 * LAYER_BYTES + 8192 * nodes) as u64)?;
                greedy::choose(tables, board, f_limit, nodes).await
            })
        };
        state.running = Some(Arc::new([choose((*board).clone()), choose(board.reversed())]));
    }

    /// Works on the choice that is being made, and applies it to `ida` once it is complete. False
    /// if there is nothing for this thread to do.
    pub fn work(&self, ida: &Ida, slice: &TimeSlice, bounds: &Bounds) -> bool {
        let Some(running) = self.state.lock().running.clone() else { return false };
        let worked = running.iter().any(|choice| choice.advance(slice) == SliceStatus::Worked);
        let [Some(ahead), Some(opposite)] = running.each_ref().map(SharedCoroutine::output) else {
            return worked;
        };
        let mut state = self.state.lock();
        if state.running.take_if(|it| Arc::ptr_eq(it, &running)).is_none() {
            return worked; // Another thread has applied it.
        }
        let Some(ahead) = ahead else { return worked };
        let better = opposite.as_ref().filter(|opposite| is_worth_turning(ida, ahead, opposite));
        tracing::debug!(tables = state.last.1, turns_round = better.is_some(), "chose partitions");
        match better {
            Some(opposite) => ida.turn_round(state.chosen.insert(opposite.pdbs.clone()), bounds),
            None => state.chosen = Some(ahead.pdbs.clone()),
        }
        worked
    }
}

/// Whether the whole opposite tree is smaller than what is left of the present one.
fn is_worth_turning(ida: &Ida, ahead: &Choice, opposite: &Choice) -> bool {
    let Some(tree) = &ahead.tree else { return false };
    let frontier = ida.frontier();
    let has_begun = frontier.threshold.f_limit == tree.threshold.f_limit;
    let left = tree.size() * if has_begun { tree.share_within(&frontier.open) } else { 1.0 };
    opposite.tree.as_ref().is_none_or(|it| it.is_complete && it.size() < (1.0 - MIN_SAVING) * left)
}
