//! The two searches that suit a puzzle, and the loop that alternates between them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::anytime::{self, AnytimeSearch};
use super::astar::{self, SearchTask};
use super::blocks::{self, ComponentCache};
use super::bounds::Bounds;
use super::ida::{
    Ida, IdaWithPdbs, ProofEstimate, ProofEstimator, SolveContext, StackBudget, stack_bytes,
};
use super::slides::{self, SlideAnytime};
use super::time_split::{DeficitCounter, MIN_ANYTIME_SHARE, SearchKind, SearchStatus};
use crate::pdb::{PdbRegistry, SlidePdbs};
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Classic, Grouping, Path, Puzzle};
use crate::runtime::{Limits, MemoryBudget, SliceStatus, TimeSlice};

/// The longest that one search runs before the choice is made again.
const QUANTUM: Duration = Duration::from_millis(1);

/// A solve gives up after this long if it [lacks memory](Portfolio::lacks_memory). Without pattern
/// databases, IDA* finds a solution within this time or hardly ever.
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

/// What all the searches of an engine share.
#[derive(Clone)]
pub(crate) struct Resources {
    pub threads: usize,
    pub memory: MemoryBudget,
    pub pdbs: Arc<PdbRegistry>,
    pub components: Arc<ComponentCache>,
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
    anytime: OnceLock<Anytime>,
    anytime_finished: AtomicBool,
    deficit: Mutex<DeficitCounter>,
    estimator: ProofEstimator,
    stacks: StackBudget,
}

enum ExactSearch {
    /// The board is already solved, or the solvability rules show that it cannot be.
    None,
    /// For steps on a classic puzzle with two or more axes.
    Ida(Box<IdaWithPdbs>),
    /// For steps on every other puzzle of tiles.
    AStar(SearchTask),
    /// For tiles in the multi-tile metric, with its tables if the board can have any.
    Slides(SearchTask, Option<Arc<SlidePdbs>>),
    /// For whole pieces.
    Blocks(SearchTask),
}

enum Anytime {
    Steps(Box<AnytimeSearch>),
    Slides(Box<SlideAnytime>),
    Blocks(SearchTask),
}

impl Portfolio {
    pub fn new(puzzle: Puzzle, limits: Limits, resources: &Resources, bounds: Arc<Bounds>) -> Self {
        if puzzle.goal().is_met_by(puzzle.start().cells()) {
            bounds.update_incumbent(Path::new(puzzle.shape()));
        } else if !puzzle.pieces().are_rigid()
            && let Solvability::Unsolvable(reason) = solvability::decide(&puzzle)
        {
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
        if puzzle.moves_whole_pieces() {
            return blocks::WORKING_MEMORY;
        }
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
            let share = self.anytime_share(elapsed);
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
            ExactSearch::AStar(search)
            | ExactSearch::Slides(search, _)
            | ExactSearch::Blocks(search) => search.advance(slice),
        }
    }

    fn run_anytime(&self, slice: &TimeSlice, elapsed: Duration) -> SliceStatus {
        let time_left = self.limits.time.map(|limit| limit.saturating_sub(elapsed));
        let Self { puzzle, memory, bounds, .. } = self;
        let new = || match self.exact {
            ExactSearch::Blocks(_) => Anytime::Blocks(blocks::anytime(puzzle, memory, bounds)),
            ExactSearch::Slides(..) => {
                Anytime::Slides(SlideAnytime::new(puzzle, memory, bounds).into())
            }
            _ => Anytime::Steps(AnytimeSearch::new(puzzle, memory, bounds).into()),
        };
        let status = match self.anytime.get_or_init(new) {
            Anytime::Steps(search) => search.work(slice, bounds, time_left),
            Anytime::Slides(search) => search.work(slice, bounds, time_left),
            Anytime::Blocks(search) => search.advance(slice),
        };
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
        match &self.exact {
            ExactSearch::Ida(search) => search.is_building(),
            ExactSearch::Slides(_, Some(tables)) => tables.is_building(),
            _ => false,
        }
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

    fn anytime_share(&self, elapsed: Duration) -> f64 {
        let has_solution = self.bounds.upper().is_some();
        match &self.exact {
            ExactSearch::Blocks(_) => blocks::anytime_share(&self.puzzle, elapsed),
            ExactSearch::Slides(_, tables) => {
                slides::anytime_share(tables.is_some(), has_solution, elapsed)
            }
            _ => self.status(elapsed).anytime_share(),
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
        let Resources { memory, pdbs, components, .. } = resources;
        if puzzle.moves_whole_pieces() {
            return Self::Blocks(blocks::exact(puzzle, components, memory, bounds));
        }
        if puzzle.grouping() == Grouping::PushedRow {
            let tables = slides::tables(puzzle, pdbs);
            return Self::Slides(slides::exact(puzzle, tables.clone(), memory, bounds), tables);
        }
        match for_ida(puzzle) {
            Some(classic) => Self::Ida(Box::new(IdaWithPdbs::new(classic, pdbs, memory, bounds))),
            None => Self::AStar(astar::exact(puzzle, memory, bounds)),
        }
    }
}

/// The puzzle as IDA* sees it, unless it needs another search.
fn for_ida(puzzle: &Puzzle) -> Option<Classic> {
    Classic::of(puzzle).filter(|it| it.shape.axes() > 1 && puzzle.grouping() == Grouping::Single)
}
