//! The anytime search for puzzles with several blanks, equal tiles, `?` or fixed cells.
//!
//! Its main method is a beam in which every blank moves. Among fixed cells it also has to find the
//! first solution, and uses weighted A* on the whole puzzle and on short windows of the incumbent.

mod beam_moves;
mod beam_runs;
mod complete;
mod home_costs;
mod learned;
mod scoring;
mod shortcuts;
mod subgoals;
#[cfg(test)]
mod tests;
mod trip_beam;
mod tuning;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::puzzle::{Content, Path, Puzzle};
use crate::runtime::{MemoryBudget, Reservation, SliceStatus, TimeSlice};
use crate::search::astar::best_first::{self, SearchEnd, SearchMode};
use crate::search::astar::context::SearchContext;
use crate::search::astar::heuristic::{Heuristic, NODES_WITHOUT_PDBS};
use crate::search::astar::piece_space::PieceSpace;
use crate::search::astar::trip_space::TripSpace;
use crate::search::astar::{SearchTask, record_exhaustion};
use crate::search::bounds::Bounds;
use beam_runs::BeamRuns;
use subgoals::{SubgoalFailure, SubgoalSearch};
use tuning::is_warehouse;

/// The weights of h that a round tries, in quarters. A higher one finds a longer solution sooner.
const WEIGHT_QUARTERS: [u32; 5] = [32, 12, 8, 6, 5];

/// Finds ever shorter solutions. Weighted A* takes up to a quarter of the memory budget, and each
/// beam up to an eighth.
pub(crate) struct GeneralSearch {
    task: SearchTask,
    publisher: Arc<Publisher>,
}

impl GeneralSearch {
    pub fn new(puzzle: &Puzzle, memory: &MemoryBudget, bounds: &Arc<Bounds>) -> Self {
        let publisher = Arc::new(Publisher {
            path_memory: Mutex::new(memory.empty_reservation()),
            shortest: AtomicU64::new(u64::MAX),
            is_likely_to_lead: AtomicBool::new(false),
        });
        let context = SearchContext::new(puzzle, bounds, memory, memory.limit() / 4);
        let search = |mut context: SearchContext| {
            let (puzzle, publisher) = (puzzle.clone(), publisher.clone());
            async move {
                improve(&puzzle, &publisher, &mut context).await;
                context.stop_inviting();
                context.memory.empty_reservation()
            }
        };
        Self { task: SearchTask::new(context, search), publisher }
    }

    pub fn advance(&self, slice: &TimeSlice) -> SliceStatus {
        self.task.advance(slice)
    }

    /// Whether this search found the incumbent, or is about to find a better one.
    pub fn leads(&self, bounds: &Bounds) -> bool {
        match self.publisher.shortest.load(Relaxed) {
            u64::MAX => self.publisher.is_likely_to_lead.load(Relaxed),
            shortest => bounds.upper() == Some(shortest),
        }
    }
}

/// Makes solutions the incumbent, and keeps memory reserved for it.
struct Publisher {
    path_memory: Mutex<Reservation>,
    shortest: AtomicU64,
    /// Whether this search is likely to beat any other, as soon as it has a solution.
    is_likely_to_lead: AtomicBool,
}

impl Publisher {
    async fn publish(&self, path: Path, context: &mut SearchContext) {
        let mut reservation = context.memory.empty_reservation();
        if context.bounds.upper().is_none_or(|length| path.len() < length)
            && context.resize(&mut reservation, path.as_bytes().len() as u64).await
        {
            *self.path_memory.lock() = reservation;
            self.shortest.fetch_min(path.len(), Relaxed);
            context.bounds.update_incumbent(path);
        }
    }
}

async fn improve(puzzle: &Puzzle, publisher: &Arc<Publisher>, context: &mut SearchContext) {
    let space = Arc::new(PieceSpace::new(puzzle, &context.grid));
    publisher.is_likely_to_lead.store(is_warehouse(&space), Relaxed);
    let mut rounds =
        puzzle.start().cells().contains(&Content::Fixed).then(|| Rounds::new(puzzle, &space));
    let mut beams = BeamRuns::new(puzzle, &space, publisher, context).await.map(Arc::new);
    if let Some(rounds) = &mut rounds {
        // For a few loads, even the narrowest beams are better and faster than the subgoals.
        for _ in 0..if space.has_untracked_tiles() { 2 } else { 0 } {
            if let (Some(beams), None) = (&beams, context.bounds.upper()) {
                beams.run_next(context).await;
            }
        }
        rounds.find_first_solution(publisher, context).await;
    }
    if let Some(beams) = beams.clone() {
        context.invite_helpers(move |mut context| {
            let beams = beams.clone();
            async move { while beams.run_next(&mut context).await {} }
        });
    }
    // Weighted A* gets half of the steps while it finds shorter solutions, and a tenth otherwise.
    let mut steps_for_beams = 0;
    while (beams.is_some() || rounds.is_some()) && !context.bounds.is_settled() {
        let before = context.counter.steps();
        let needs_only_beams = is_warehouse(&space) && context.bounds.upper().is_some();
        let is_beams_turn = steps_for_beams >= 0 || rounds.is_none() || needs_only_beams;
        if let Some(running) = beams.as_ref().filter(|_| is_beams_turn) {
            if !running.run_next(context).await {
                context.stop_inviting();
                beams = None;
            }
            steps_for_beams -= (context.counter.steps() - before) as i64;
        } else if let Some(running) = &mut rounds {
            let length_before = context.bounds.upper();
            if !running.run_next(publisher, context).await {
                rounds = None;
            }
            let is_useless = length_before.is_some() && length_before == context.bounds.upper();
            steps_for_beams +=
                if is_useless { 9 } else { 1 } * (context.counter.steps() - before) as i64;
        }
    }
}

/// The uses of weighted A*. Each round may expand three times as many nodes as the one before.
struct Rounds<'a> {
    puzzle: &'a Puzzle,
    space: Arc<PieceSpace>,
    /// None once it has succeeded or given up.
    subgoals: Option<SubgoalSearch>,
    max_nodes: u64,
    window: usize,
}

impl<'a> Rounds<'a> {
    fn new(puzzle: &'a Puzzle, space: &Arc<PieceSpace>) -> Self {
        let subgoals = Some(SubgoalSearch::new(puzzle, space));
        Self { puzzle, space: space.clone(), subgoals, max_nodes: NODES_WITHOUT_PDBS, window: 12 }
    }

    async fn find_first_solution(&mut self, publisher: &Publisher, context: &mut SearchContext) {
        if context.bounds.upper().is_none() {
            self.fill_subgoals(NODES_WITHOUT_PDBS, publisher, context).await;
        }
        if context.bounds.upper().is_none()
            && let Some(path) = complete::solve(self.puzzle, context).await
        {
            publisher.publish(path, context).await;
        }
    }

    /// False if no further round can help.
    async fn run_next(&mut self, publisher: &Publisher, context: &mut SearchContext) -> bool {
        self.fill_subgoals(16 * self.max_nodes, publisher, context).await;
        let heuristic = Heuristic::for_search_of(self.max_nodes, &self.space, context).await;
        let trips = Arc::new(TripSpace(heuristic));
        for weight_quarters in WEIGHT_QUARTERS {
            let mode =
                SearchMode::Weighted { weight_quarters, shorter_than: context.bounds.upper() };
            match best_first::search(&trips, mode, self.max_nodes, context).await {
                SearchEnd::Found(path) => publisher.publish(path, context).await,
                SearchEnd::Exhausted => {
                    record_exhaustion(self.puzzle, &context.bounds);
                    return false;
                }
                SearchEnd::OutOfNodes | SearchEnd::OutOfMemory => break,
            }
        }
        drop(trips);
        // Another pass is worthwhile if the last saved over 2% of the moves.
        while let Some(best) = context.bounds.incumbent()
            && let Some(shorter) =
                shortcuts::shorten(self.puzzle, &best, self.window, self.max_nodes / 4, context)
                    .await
        {
            let saved = best.len() - shorter.len();
            publisher.publish(shorter, context).await;
            if saved <= best.len() / 50 {
                break;
            }
        }
        // At about 64 bytes a node, no search of the next round would fit.
        let has_room = self.max_nodes <= context.max_bytes / 64;
        (self.max_nodes, self.window) = (3 * self.max_nodes, self.window + self.window / 2);
        has_room
    }

    async fn fill_subgoals(
        &mut self,
        max_nodes: u64,
        publisher: &Publisher,
        context: &mut SearchContext,
    ) {
        let Some(search) = &mut self.subgoals else { return };
        match search.advance(max_nodes, context).await {
            Ok(path) => publisher.publish(path, context).await,
            Err(SubgoalFailure::NeedsMoreNodes) => return,
            Err(SubgoalFailure::Final) => {}
        }
        self.subgoals = None;
    }
}
