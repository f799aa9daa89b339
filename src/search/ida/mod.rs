//! IDA* for the classic puzzle, shared among any number of threads and machines.
//!
//! An iteration is a set of subtrees in a [`Ledger`]. Each is named by its path alone, and every
//! searcher keeps the first shortest solution, so they may differ in heuristic and automaton.

mod batch;
mod conflicts;
mod forecast;
mod frontier;
mod ledger;
#[cfg(feature = "cluster")]
mod lending;
mod plain;
mod subtrees;
#[cfg(test)]
mod tests;
mod walker;
mod with_pdbs;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Bounds;
use crate::pdb::Guide;
use crate::puzzle::Classic;
use crate::runtime::{SliceStatus, TimeSlice};
use forecast::Forecast;
use ledger::Ledger;
use subtrees::Subtrees;
use walker::{Harvest, Heuristic, Horizon, Walker};
pub(crate) use with_pdbs::IdaWithPdbs;
#[cfg(feature = "cluster")]
pub(crate) use {frontier::Frontier, ledger::Lease};

/// Nodes between two looks at the clock.
const STRIDE: u64 = 2048;

/// How old the ledger's record of a busy walker may get, and so how much a crash loses.
const RECORD_EVERY: Duration = Duration::from_millis(250);

/// The proof of one solvable puzzle.
pub(crate) struct Ida {
    classic: Arc<Classic>,
    state: Mutex<State>,
}

struct State {
    horizon: Horizon,
    ledger: Ledger,
    /// Walkers between slices.
    parked: Vec<Leased>,
    heuristic: Arc<dyn Heuristic>,
    guide: Option<Arc<Guide>>,
    forecast: Forecast,
    /// How many lots of subtrees to keep in the queue for others.
    demand: usize,
    /// Whether the ledger holds whole iterations, or only what another machine has lent.
    owns_proof: bool,
}

struct Leased {
    lease: ledger::Lease,
    walker: Walker,
    heuristic: Arc<dyn Heuristic>,
    recorded: Instant,
}

impl Ida {
    /// Starts at the best bound known, from `bounds` or from the heuristic.
    pub fn new(classic: Classic, guide: Option<Arc<Guide>>, bounds: &Bounds) -> Self {
        let classic = Arc::new(classic);
        let heuristic = heuristic_for(&classic, guide.as_ref(), bounds.lower());
        // Every solution has the parity of the Manhattan distance, as every heuristic here has.
        let known = bounds.lower() + (bounds.lower() + heuristic.at_start()) % 2;
        let horizon = Horizon {
            bound: known.max(heuristic.at_start()),
            overshoot_depth: Horizon::NO_OVERSHOOT,
        };
        let mut state = State {
            horizon,
            ledger: Ledger::default(),
            parked: Vec::new(),
            heuristic,
            guide,
            forecast: Forecast::default(),
            demand: 0,
            owns_proof: true,
        };
        state.begin(horizon, &classic, bounds);
        Self { classic, state: Mutex::new(state) }
    }

    /// Goes on with stronger tables. Nothing that was searched is searched again.
    pub fn adopt(&self, guide: Arc<Guide>, bounds: &Bounds) {
        let mut state = self.state.lock();
        if state.guide.as_ref().is_some_and(|current| Arc::ptr_eq(current, &guide)) {
            return;
        }
        state.heuristic = heuristic_for(&self.classic, Some(&guide), state.horizon.bound);
        state.guide = Some(guide);
        let bound = state.heuristic.at_start();
        if state.owns_proof && bound > state.horizon.bound {
            state.begin(
                Horizon { bound, overshoot_depth: Horizon::NO_OVERSHOOT },
                &self.classic,
                bounds,
            );
        }
    }

    pub fn work(&self, slice: &TimeSlice, bounds: &Bounds) -> SliceStatus {
        let Some(mut leased) = self.state.lock().take() else { return SliceStatus::Idle };
        loop {
            let (started, mut harvest) = (Instant::now(), Harvest::default());
            let Walker { todo, stack } = &mut leased.walker;
            let is_done = stack.expand(todo, bounds.nodes_left().clamp(1, STRIDE), &mut harvest);
            bounds.add_nodes(harvest.nodes);
            if let Some(solution) = &harvest.solution {
                bounds.update_incumbent(
                    subtrees::path_of(&self.classic, solution).expect("walkers stay on the board"),
                );
            }

            let mut state = self.state.lock();
            state.forecast.record(harvest.nodes, started.elapsed(), &harvest.profile);
            if is_done {
                state.ledger.end(leased.lease);
                state.advance_if_exhausted(&self.classic, bounds);
            } else {
                state.park(leased, bounds);
            }
            if slice.is_over() {
                return SliceStatus::Worked;
            }
            let Some(next) = state.take() else { return SliceStatus::Worked };
            leased = next;
        }
    }

    /// The processor seconds that it may take to prove that no solution is shorter than `length`.
    pub fn seconds_to_prove(&self, length: u64) -> f64 {
        let state = self.state.lock();
        state.forecast.seconds(length.saturating_sub(state.horizon.bound + 2) / 2)
    }
}

impl State {
    fn begin(&mut self, horizon: Horizon, classic: &Arc<Classic>, bounds: &Bounds) {
        bounds.raise_lower(horizon.bound);
        self.aim_at(horizon, classic);
        self.ledger.enqueue(Subtrees::whole_tree());
    }

    /// Empties the ledger for another iteration.
    fn aim_at(&mut self, horizon: Horizon, classic: &Arc<Classic>) {
        if horizon.bound + 2 > self.heuristic.max_depth() {
            self.heuristic = heuristic_for(classic, None, horizon.bound);
        }
        self.horizon = horizon;
        self.ledger.clear();
        self.parked.clear();
    }

    fn advance_if_exhausted(&mut self, classic: &Arc<Classic>, bounds: &Bounds) {
        // Whoever finds a solution offers it before the lease ends, so it is known here.
        let is_solved = bounds.upper().is_some_and(|upper| upper <= self.horizon.bound);
        if self.owns_proof && self.ledger.is_empty() && !is_solved {
            let overshoot_depth = self.forecast.next_iteration();
            self.begin(Horizon { bound: self.horizon.bound + 2, overshoot_depth }, classic, bounds);
        }
    }

    fn take(&mut self) -> Option<Leased> {
        if let Some(leased) = self.parked.pop() {
            return Some(leased);
        }
        let Some((lease, todo)) = self.ledger.lease() else {
            // Work is split only once a second thread has asked, so one thread's count is exact.
            self.demand = self.demand.max(1);
            return None;
        };
        let walker = Walker { todo, stack: self.heuristic.stack(self.horizon) };
        Some(Leased { lease, walker, heuristic: self.heuristic.clone(), recorded: Instant::now() })
    }

    fn park(&mut self, mut leased: Leased, bounds: &Bounds) {
        if !self.ledger.holds(leased.lease) {
            return;
        }
        if !Arc::ptr_eq(&leased.heuristic, &self.heuristic) {
            self.ledger.end(leased.lease);
            self.ledger.enqueue(leased.walker.open());
            return;
        }
        if bounds.upper().is_some_and(|upper| upper <= self.horizon.bound + 2) {
            self.horizon.overshoot_depth = Horizon::NO_OVERSHOOT;
            leased.walker.stack.stop_overshooting();
        }
        if self.ledger.queued() < self.demand {
            self.ledger.enqueue(leased.walker.donate());
        }
        if leased.recorded.elapsed() > RECORD_EVERY {
            self.ledger.narrow(leased.lease, leased.walker.open());
            leased.recorded = Instant::now();
        }
        self.parked.push(leased);
    }
}

/// The tables' heuristic if there are tables and they can follow paths as long as `bound`.
fn heuristic_for(
    classic: &Arc<Classic>,
    guide: Option<&Arc<Guide>>,
    bound: u64,
) -> Arc<dyn Heuristic> {
    let guided = guide.map(|guide| batch::heuristic(classic, guide.clone()));
    let guided = guided.filter(|guided| bound.max(guided.at_start()) + 2 <= guided.max_depth());
    guided.unwrap_or_else(|| Arc::new(plain::Plain::new(classic)))
}
