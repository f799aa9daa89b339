//! The two searches that suit a puzzle, and the loop that alternates between them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::anytime::{self, AnytimeSearch};
use super::astar::{self, SearchTask};
use super::bounds::Bounds;
use super::ida::{
    Ida, IdaWithPdbs, ProofEstimate, ProofEstimator, SolveContext, StackBudget, stack_bytes,
};
use super::time_split::{DeficitCounter, MIN_ANYTIME_SHARE, SearchKind, SearchStatus};
use crate::pdb::PdbRegistry;
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Classic, Path, Puzzle};
use crate::runtime::{Limits, MemoryBudget, SliceStatus, TimeSlice};

/// The longest that one search runs before the choice is made again.
const QUANTUM: Duration = Duration::from_millis(1);

/// A solve gives up after this long if it [lacks memory](Portfolio::lacks_memory). Without pattern
/// databases, IDA* finds a solution within this time or hardly ever.
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

/// What all the searches of an engine share.
pub(crate) struct Resources {
    pub threads: usize,
    pub memory: MemoryBudget,
    pub pdbs: Arc<PdbRegistry>,
}

/// The exact search and the anytime search of one puzzle. They know of each other only through
/// [`Bounds`]. Any number of threads may work on a portfolio at once.
pub(crate) struct Portfolio {
    puzzle: Puzzle,
    limits: Limits,
    threads: usize,
    memory: MemoryBudget,
    bounds: Arc<Bounds>,
    exact: ExactSearch,
    /// Made when it is first needed, which for an easy puzzle is never.
    anytime: OnceLock<AnytimeSearch>,
    anytime_finished: AtomicBool,
    deficit: Mutex<DeficitCounter>,
    estimator: ProofEstimator,
    stacks: StackBudget,
}

enum ExactSearch {
    /// The board is already solved, or the solvability rules show that it cannot be.
    None,
    /// For a classic puzzle with two or more axes.
    Ida(Box<IdaWithPdbs>),
    /// For every other puzzle.
    AStar(SearchTask),
}

impl Portfolio {
    pub fn new(puzzle: Puzzle, limits: Limits, resources: &Resources, bounds: Arc<Bounds>) -> Self {
        if puzzle.goal().is_met_by(puzzle.start().cells()) {
            bounds.update_incumbent(Path::new(puzzle.shape()));
        } else if let Solvability::Unsolvable(reason) = solvability::decide(&puzzle) {
            bounds.prove_unsolvable(reason);
        }
        Self {
            exact: ExactSearch::new(&puzzle, resources, &bounds),
            anytime: OnceLock::new(),
            anytime_finished: AtomicBool::new(false),
            deficit: Mutex::default(),
            stacks: StackBudget::new(puzzle.shape(), &resources.memory),
            estimator: ProofEstimator::new(&resources.memory),
            threads: resources.threads,
            memory: resources.memory.clone(),
            puzzle,
            limits,
            bounds,
        }
    }

    /// An upper estimate of the bytes that a started solve holds without reserving them.
    pub fn working_memory(puzzle: &Puzzle) -> u64 {
        /// The board and its geometry, in IDA* and in the replay.
        const BYTES_PER_CELL: u64 = 64;
        let exact = match for_ida(puzzle) {
            Some(classic) => stack_bytes(&classic.shape),
            None => astar::working_memory(puzzle),
        };
        exact
            + anytime::working_memory(puzzle)
            + BYTES_PER_CELL * puzzle.shape().cell_count() as u64
    }

    /// Until the slice is over, gives a [`QUANTUM`] to the search that has had less than its share
    /// of the time, or to the other one if the first has no work for this thread.
    ///
    /// The solve has run for `elapsed` before. `Finished` means that neither search can go on
    /// within the memory budget.
    pub fn work(&self, slice: &TimeSlice, elapsed: Duration) -> SliceStatus {
        let slice_began = Instant::now();
        if self.update_estimate(slice, elapsed) && slice.is_over() {
            return SliceStatus::Worked;
        }
        loop {
            let elapsed = elapsed + slice_began.elapsed();
            if elapsed > GIVE_UP_AFTER && self.lacks_memory() {
                return SliceStatus::Finished;
            }
            let share = self.status(elapsed).anytime_share();
            let order = self.deficit.lock().order(share);
            let mut status = SliceStatus::Finished;
            for kind in order {
                let (quantum, began) = (slice.at_most(QUANTUM), Instant::now());
                let result = match kind {
                    SearchKind::Exact => self.run_exact(&quantum),
                    // The exact search's head start holds for threads that it has no work for, too.
                    SearchKind::Anytime if share == 0.0 && status == SliceStatus::Idle => break,
                    SearchKind::Anytime => self.run_anytime(&quantum, elapsed),
                };
                if result != SliceStatus::Finished {
                    status = result;
                }
                if result == SliceStatus::Worked {
                    self.deficit.lock().record(kind, share, began.elapsed());
                    break;
                }
            }
            if status != SliceStatus::Worked || slice.is_over() {
                return status;
            }
        }
    }

    /// Works on the progress estimate. False if no such work was due.
    fn update_estimate(&self, slice: &TimeSlice, elapsed: Duration) -> bool {
        let ExactSearch::Ida(search) = &self.exact else { return false };
        self.estimator.work(&search.ida, slice, elapsed, || SolveContext {
            elapsed,
            incumbent: self.bounds.upper(),
            threads: self.threads as f64 * (1.0 - MIN_ANYTIME_SHARE),
            upgrades: search.upgrades(),
        })
    }

    fn run_exact(&self, slice: &TimeSlice) -> SliceStatus {
        match &self.exact {
            ExactSearch::None => SliceStatus::Finished,
            ExactSearch::Ida(search) => self.stacks.run(|| search.work(slice, &self.bounds)),
            ExactSearch::AStar(search) => search.advance(slice),
        }
    }

    fn run_anytime(&self, slice: &TimeSlice, elapsed: Duration) -> SliceStatus {
        let time_left = self.limits.time.map(|limit| limit.saturating_sub(elapsed));
        let new = || AnytimeSearch::new(&self.puzzle, &self.memory, &self.bounds);
        let status = self.anytime.get_or_init(new).work(slice, &self.bounds, time_left);
        if status == SliceStatus::Finished {
            self.anytime_finished.store(true, Relaxed);
        }
        status
    }

    /// Whether the anytime search ran out of memory before its first solution, on a board that is
    /// too large for pattern databases. IDA* alone is then unlikely to find one.
    pub fn lacks_memory(&self) -> bool {
        let lacks_tables =
            matches!(&self.exact, ExactSearch::Ida(search) if !search.can_use_tables());
        lacks_tables && self.anytime_finished.load(Relaxed) && self.bounds.upper().is_none()
    }

    pub fn is_building_tables(&self) -> bool {
        matches!(&self.exact, ExactSearch::Ida(search) if search.is_building())
    }

    /// How far the proof has come. Only IDA* can tell.
    pub fn estimate(&self) -> ProofEstimate {
        self.estimator.estimate()
    }

    /// What is left of the current IDA* iteration, for a checkpoint.
    pub fn encoded_frontier(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.ida().map(Ida::frontier)).expect("a frontier is plain numbers")
    }

    /// Skips what was searched before a checkpoint. If its frontier cannot be read, the current
    /// iteration is searched again.
    pub fn resume(&self, encoded_frontier: &[u8]) {
        if let (Some(ida), Ok(Some(frontier))) =
            (self.ida(), postcard::from_bytes(encoded_frontier))
        {
            ida.skip_to(frontier, &self.bounds);
        }
    }

    /// The exact search, if it is IDA*.
    pub fn ida(&self) -> Option<&Ida> {
        match &self.exact {
            ExactSearch::Ida(search) => Some(&search.ida),
            _ => None,
        }
    }

    fn status(&self, elapsed: Duration) -> SearchStatus {
        SearchStatus {
            elapsed,
            time_limit: self.limits.time,
            nodes_run_low: self.limits.nodes.is_some_and(|limit| self.bounds.nodes() >= limit / 4),
            gap: self.bounds.upper().map(|upper| upper.saturating_sub(self.bounds.lower())),
            is_classic: self.ida().is_some(),
            can_use_tables: matches!(&self.exact, ExactSearch::Ida(search) if search.can_use_tables()),
            seconds_to_prove: self.seconds_to_prove(),
        }
    }

    fn seconds_to_prove(&self) -> Option<f64> {
        Some(self.ida()?.seconds_to_prove(self.bounds.upper()?) / self.threads as f64)
    }
}

impl ExactSearch {
    fn new(puzzle: &Puzzle, resources: &Resources, bounds: &Arc<Bounds>) -> Self {
        if bounds.is_settled() {
            return Self::None;
        }
        match for_ida(puzzle) {
            Some(classic) => Self::Ida(Box::new(IdaWithPdbs::new(
                classic,
                &resources.pdbs,
                &resources.memory,
                bounds,
            ))),
            None => Self::AStar(astar::exact(puzzle, &resources.memory, bounds)),
        }
    }
}

/// The puzzle as IDA* sees it, unless it needs A*.
fn for_ida(puzzle: &Puzzle) -> Option<Classic> {
    Classic::of(puzzle).filter(|classic| classic.shape.axes() > 1)
}
