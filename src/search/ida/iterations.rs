//! The outer loop of IDA*: it hands out the work of an iteration, and starts the next one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::dfs::{DfsFactory, Expansion, SubtreeSearch, Threshold};
use super::forecast::Forecast;
use super::frontier::{Frontier, fingerprint};
use super::linear_conflict::LinearConflicts;
use super::pdb_dfs::PdbRoot;
use super::subtrees::{self, Subtrees};
use super::work_queue::{LeaseId, WorkQueue};
use crate::pdb::PdbCollection;
use crate::puzzle::Classic;
use crate::runtime::simd::Cpu;
use crate::runtime::{SliceStatus, TimeSlice};
use crate::search::bounds::Bounds;

/// Nodes that a thread expands between two checks of the clock.
pub(super) const NODES_PER_STEP: u64 = 2048;

/// How often a running search tells the queue what it has left. A crash loses about this much work.
const RECORD_INTERVAL: Duration = Duration::from_millis(250);

/// IDA* on one solvable puzzle.
pub(crate) struct Ida {
    pub(super) state: Mutex<IdaState>,
}

pub(super) struct IdaState {
    /// The puzzle that is searched: the one that was asked, or its reverse.
    pub board: Arc<Classic>,
    is_backward: bool,
    pub threshold: Threshold,
    pub queue: WorkQueue,
    /// Searches that no thread is running just now.
    parked: Vec<LeasedSearch>,
    pub factory: Arc<dyn DfsFactory>,
    pub pdbs: Option<Arc<PdbCollection>>,
    pub forecast: Forecast,
    /// The nodes of the current iteration that this process has expanded.
    pub iteration_nodes: u64,
    /// How many work items to keep queued for other threads and machines.
    pub wanted_items: usize,
    /// False on a cluster worker, which has only a part of an iteration and so proves no bound.
    pub owns_proof: bool,
}

struct LeasedSearch {
    lease: LeaseId,
    search: SubtreeSearch,
    factory: Arc<dyn DfsFactory>,
    board: Arc<Classic>,
    is_backward: bool,
    recorded: Instant,
}

impl Ida {
    /// The first threshold is the lower bound in `bounds` or the root's h, whichever is greater.
    pub fn new(classic: Classic, pdbs: Option<Arc<PdbCollection>>, bounds: &Bounds) -> Self {
        let factory = factory_for(&classic, pdbs.as_ref(), bounds.lower());
        // All solutions and all h values here have the parity of the Manhattan distance.
        let known = bounds.lower() + (bounds.lower() + factory.root_h()) % 2;
        let threshold = Threshold::new(known.max(factory.root_h()));
        let mut state = IdaState {
            board: Arc::new(classic),
            is_backward: false,
            threshold,
            queue: WorkQueue::default(),
            parked: Vec::new(),
            factory,
            pdbs,
            forecast: Forecast::default(),
            iteration_nodes: 0,
            wanted_items: 0,
            owns_proof: true,
        };
        state.start_iteration(threshold, bounds);
        Self { state: Mutex::new(state) }
    }

    pub fn board(&self) -> Arc<Classic> {
        self.state.lock().board.clone()
    }

    /// Whether it searches from the goal to the start.
    pub fn is_backward(&self) -> bool {
        self.state.lock().is_backward
    }

    /// Searches from the other end, with tables for that direction. The iteration starts again.
    pub fn turn_round(&self, pdbs: &Arc<PdbCollection>, bounds: &Bounds) {
        let mut state = self.state.lock();
        state.reverse(Some(pdbs.clone()));
        let f_limit = state.threshold.f_limit.max(state.factory.root_h());
        state.start_iteration(Threshold::new(f_limit), bounds);
    }

    /// Switches to stronger tables. Nothing that was searched is searched again.
    pub fn set_heuristic(&self, pdbs: Arc<PdbCollection>, bounds: &Bounds) {
        let mut state = self.state.lock();
        // The search may have turned round since the caller found these tables.
        let suits = pdbs.blank_home == state.board.blank_home();
        if !suits || state.pdbs.as_ref().is_some_and(|current| Arc::ptr_eq(current, &pdbs)) {
            return;
        }
        state.use_tables(Some(pdbs));
        let f_limit = state.factory.root_h();
        if state.owns_proof && f_limit > state.threshold.f_limit {
            state.start_iteration(Threshold::new(f_limit), bounds);
        }
    }

    /// Searches until the slice is over or there is no work item for this thread.
    pub fn work(&self, slice: &TimeSlice, bounds: &Bounds) -> SliceStatus {
        let Some(mut leased) = self.state.lock().take_search() else { return SliceStatus::Idle };
        loop {
            let (started, mut result) = (Instant::now(), Expansion::default());
            let SubtreeSearch { todo, dfs } = &mut leased.search;
            let is_done =
                dfs.expand(todo, bounds.nodes_left().clamp(1, NODES_PER_STEP), &mut result);
            bounds.add_nodes(result.nodes);
            if let Some(solution) = &result.solution {
                let path = subtrees::path_of(&leased.board, solution);
                let path = path.expect("searches stay on the board");
                bounds.update_incumbent(if leased.is_backward { path.reversed() } else { path });
            }

            let mut state = self.state.lock();
            state.forecast.record(result.nodes, started.elapsed(), &result.nodes_by_depth);
            state.iteration_nodes += result.nodes;
            if is_done {
                state.queue.end(leased.lease);
                if state.needs_next_iteration(bounds) {
                    state.start_next_iteration(bounds);
                }
            } else {
                state.park(leased, bounds);
            }
            if slice.is_over() {
                return SliceStatus::Worked;
            }
            let Some(next) = state.take_search() else { return SliceStatus::Worked };
            leased = next;
        }
    }

    /// A rough guess at the processor seconds to prove that no solution is shorter than `length`.
    pub fn seconds_to_prove(&self, length: u64) -> f64 {
        let state = self.state.lock();
        state.forecast.seconds(length.saturating_sub(state.threshold.f_limit + 2) / 2)
    }

    /// All that is left of the current iteration.
    pub fn frontier(&self) -> Frontier {
        let state = &mut *self.state.lock();
        for leased in &state.parked {
            state.queue.narrow(leased.lease, leased.search.open());
        }
        let open = state.queue.open().cloned().collect();
        Frontier { fingerprint: fingerprint(&state.board), threshold: state.threshold, open }
    }

    /// Skips what an earlier run of the current iteration has finished. A frontier from another
    /// puzzle, version or iteration is ignored.
    pub fn skip_to(&self, frontier: Frontier, bounds: &Bounds) {
        let mut state = self.state.lock();
        if frontier.threshold.f_limit != state.threshold.f_limit {
            return;
        }
        if !frontier.is_valid_for(&state.board) && frontier.is_valid_for(&state.board.reversed()) {
            state.reverse(None);
        }
        if frontier.is_valid_for(&state.board) {
            state.reset_iteration(frontier.threshold, frontier.open);
            if state.needs_next_iteration(bounds) {
                state.start_next_iteration(bounds);
            }
        }
    }
}

impl IdaState {
    /// The caller must then reset the iteration, because its subtrees are of the other tree.
    fn reverse(&mut self, pdbs: Option<Arc<PdbCollection>>) {
        (self.board, self.is_backward) = (Arc::new(self.board.reversed()), !self.is_backward);
        self.forecast.forget_depths();
        self.use_tables(pdbs);
    }

    fn use_tables(&mut self, pdbs: Option<Arc<PdbCollection>>) {
        self.factory = factory_for(&self.board, pdbs.as_ref(), self.threshold.f_limit);
        self.pdbs = pdbs;
        self.forecast.reset_speed();
    }

    fn start_iteration(&mut self, threshold: Threshold, bounds: &Bounds) {
        bounds.raise_lower(threshold.f_limit);
        self.reset_iteration(threshold, vec![Subtrees::whole_tree()]);
    }

    /// Sets the threshold, drops all searches, and makes `open` the only work items.
    pub fn reset_iteration(&mut self, threshold: Threshold, open: Vec<Subtrees>) {
        if threshold.f_limit > self.factory.max_threshold() {
            self.factory = factory_for(&self.board, None, threshold.f_limit);
            self.forecast.reset_speed();
        }
        self.threshold = threshold;
        self.iteration_nodes = 0;
        self.queue.clear();
        self.parked.clear();
        open.into_iter().for_each(|subtrees| self.queue.enqueue(subtrees));
    }

    /// Whether the iteration has ended without a solution, which proves that all are longer.
    pub fn needs_next_iteration(&self, bounds: &Bounds) -> bool {
        // A search reports its solution before it ends its lease, so any solution is known here.
        let is_solved = bounds.upper().is_some_and(|upper| upper <= self.threshold.f_limit);
        self.owns_proof && self.queue.is_empty() && !is_solved
    }

    pub fn start_next_iteration(&mut self, bounds: &Bounds) {
        let overshoot_depth = self.forecast.next_iteration();
        let f_limit = self.threshold.f_limit + 2;
        self.start_iteration(Threshold { f_limit, overshoot_depth }, bounds);
    }

    /// A parked search, or else a new one for the next queued item.
    fn take_search(&mut self) -> Option<LeasedSearch> {
        if let Some(leased) = self.parked.pop() {
            return Some(leased);
        }
        let Some((lease, todo)) = self.queue.lease() else {
            // Work is split only once a second thread has asked, so that the node count on one
            // thread is the same in every run.
            self.wanted_items = self.wanted_items.max(1);
            return None;
        };
        let search = SubtreeSearch { todo, dfs: self.factory.new_dfs(self.threshold) };
        let (factory, board, is_backward) =
            (self.factory.clone(), self.board.clone(), self.is_backward);
        Some(LeasedSearch { lease, search, factory, board, is_backward, recorded: Instant::now() })
    }

    /// Keeps an unfinished search for any thread to continue, and splits it if others want work.
    fn park(&mut self, mut leased: LeasedSearch, bounds: &Bounds) {
        if !self.queue.holds(leased.lease) {
            return;
        }
        // The heuristic has changed: queue what is left, for a search with the new one.
        if !Arc::ptr_eq(&leased.factory, &self.factory) {
            self.queue.end(leased.lease);
            self.queue.enqueue(leased.search.open());
            return;
        }
        // Overshooting could only find a solution that is no shorter than the incumbent.
        if bounds.upper().is_some_and(|upper| upper <= self.threshold.f_limit + 2) {
            self.threshold.overshoot_depth = Threshold::NO_OVERSHOOT;
            leased.search.dfs.stop_overshooting();
        }
        if self.queue.queued() < self.wanted_items {
            self.queue.enqueue(leased.search.split_off());
        }
        if leased.recorded.elapsed() > RECORD_INTERVAL {
            self.queue.narrow(leased.lease, leased.search.open());
            leased.recorded = Instant::now();
        }
        self.parked.push(leased);
    }
}

/// Uses the pattern databases if there are some that can serve `f_limit`, or else linear conflicts.
fn factory_for(
    classic: &Classic,
    pdbs: Option<&Arc<PdbCollection>>,
    f_limit: u64,
) -> Arc<dyn DfsFactory> {
    if let Some(pdbs) = pdbs {
        let factory = PdbRoot::new(Cpu::fastest(), classic, pdbs.clone());
        if f_limit <= factory.max_threshold() {
            return Arc::new(factory);
        }
    }
    Arc::new(LinearConflicts::new(classic))
}
