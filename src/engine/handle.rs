//! One puzzle being solved: its limits, its cancellation, its progress and its answer.

use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::Duration;

use parking_lot::Mutex;

use super::Engine;
use super::answer::{Answer, Outcome, Progress, StopCause};
use super::checkpoint::Checkpoint;
use super::clock::SolveClock;
use crate::puzzle::{Path, Puzzle, Solution};
use crate::runtime::coroutine::Coroutine;
use crate::runtime::{Limits, SLICE, SliceStatus, StopFlag, TimeSlice, run_on_threads};
use crate::search::{Bounds, Portfolio};

/// A solve that can be watched and cancelled. [`Engine::start`](super::Engine::start) makes one.
///
/// Clones refer to the same solve, so one thread can [`run`](Self::run) it while another calls
/// [`progress`](Self::progress) or [`cancel`](Self::cancel).
///
/// ```
/// use slided::{Config, Engine, Goal, Limits, Puzzle, Scramble, StopCause};
///
/// let engine = Engine::new(Config::default().without_cache());
/// let scramble = Scramble::new(&"8x8".parse()?, Goal::Last, 1)?;
/// let board = engine.scramble(&scramble, 0, Limits::default()).board.unwrap();
///
/// // A proof is out of reach on 8x8, so settle for the first solution of under 1,000 moves.
/// let handle = engine.start(&Puzzle::new(board, Goal::Last)?, Limits::default());
/// let answer = handle.run_with(|solution| {
///     if solution.length() < 1000 {
///         handle.cancel();
///     }
/// });
/// assert_eq!(answer.stopped_by, StopCause::Cancellation);
/// assert!(answer.length().unwrap() < 1000);
/// # Ok::<(), slided::Invalid>(())
/// ```
#[derive(Clone)]
pub struct SolveHandle(pub(super) Arc<SolveState>);

pub(super) struct SolveState {
    pub puzzle: Puzzle,
    pub bounds: Arc<Bounds>,
    /// Made by the first slice, so that starting a solve costs nothing.
    pub portfolio: OnceLock<Portfolio>,
    pub clock: SolveClock,
    limits: Limits,
    engine: Engine,
    /// A checkpoint's encoded frontier, for the portfolio to resume from.
    frontier: Vec<u8>,
    cutoff: Option<u64>,
    stopped_by: OnceLock<StopCause>,
    replays: Mutex<Replays>,
    answer: OnceLock<Answer>,
}

/// No path leaves the engine before it has been replayed, which takes many slices if it is long.
#[derive(Default)]
struct Replays {
    best: Option<Solution>,
    /// The replay of a shorter path, with that path's length.
    running: Option<(u64, Coroutine<Solution>)>,
}

impl SolveHandle {
    pub(super) fn new(puzzle: Puzzle, limits: Limits, engine: &Engine, from: Checkpoint) -> Self {
        let bounds = Arc::new(Bounds::with_grouping(puzzle.grouping(), limits.nodes));
        bounds.add_nodes(from.nodes);
        bounds.raise_lower(from.lower_bound);
        if let Some(best) = from.best.and_then(|bytes| Path::from_bytes(puzzle.shape(), bytes)) {
            bounds.update_incumbent(best);
        }
        Self(Arc::new(SolveState {
            puzzle,
            bounds,
            portfolio: OnceLock::new(),
            clock: SolveClock::starting_at(from.time),
            limits,
            engine: engine.clone(),
            frontier: from.frontier,
            cutoff: from.cutoff,
            stopped_by: OnceLock::new(),
            replays: Mutex::default(),
            answer: OnceLock::new(),
        }))
    }

    /// Searches on all the engine's threads until the answer is proven, a limit is reached or the
    /// solve is cancelled. Calling it again returns the same answer.
    pub fn run(&self) -> Answer {
        self.run_with(|_| ())
    }

    /// Like [`run`](Self::run), and calls `on_solution` with each shorter solution on the way.
    ///
    /// The calls come one at a time, from any of the threads, and the last one has the answer's
    /// solution. The other threads search on during a call. If they improve the solution twice in
    /// that time, only the better one is reported.
    pub fn run_with(&self, on_solution: impl FnMut(&Solution) + Send) -> Answer {
        let on_solution = Mutex::new(on_solution);
        let work = || self.work(SLICE, |solution| on_solution.lock()(solution));
        run_on_threads(self.0.engine.threads(), work, || ());
        self.answer()
    }

    /// Ends the search within milliseconds. The answer keeps the best solution and bound so far.
    pub fn cancel(&self) {
        self.stop(StopCause::Cancellation);
    }

    /// Where the search stands now.
    pub fn progress(&self) -> Progress {
        let (portfolio, time) = (self.0.portfolio.get(), self.0.clock.elapsed());
        let estimate = portfolio.map(Portfolio::estimate).unwrap_or_default();
        let (lower_bound, is_unproven) = (self.0.bounds.lower(), !self.0.bounds.is_settled());
        Progress {
            building_tables: portfolio.is_some_and(Portfolio::is_building_tables),
            proof_is_far: is_unproven && estimate.is_far,
            iteration_done: estimate
                .iteration_done
                .filter(|_| is_unproven && estimate.f_limit == lower_bound),
            time_to_proof: estimate.time_to_proof.filter(|_| is_unproven),
            lower_bound,
            best_length: self.0.bounds.upper(),
            nodes: self.0.bounds.nodes(),
            time,
        }
    }

    /// Works for one slice of about `length`. Any number of threads may call this at once: it is
    /// how both [`run`](Self::run) and the daemon's scheduler drive a solve.
    pub(crate) fn work(
        &self,
        length: Duration,
        on_solution: impl FnOnce(&Solution),
    ) -> SliceStatus {
        let state = &self.0;
        if state.answer.get().is_some() {
            return SliceStatus::Finished;
        }
        let _running = state.stopped_by.get().is_none().then(|| state.clock.run());
        let searched = state.search(length);
        let has_stopped = searched == SliceStatus::Finished;
        let Some(mut replays) = state.replays.try_lock() else {
            return if has_stopped { SliceStatus::Idle } else { searched };
        };
        if state.answer.get().is_some() {
            return SliceStatus::Finished;
        }
        if replays.catch_up(state, length, on_solution).is_pending() {
            return SliceStatus::Worked;
        }
        if has_stopped {
            state.remember(state.answer.get_or_init(|| state.answer_with(replays.best.clone())));
        }
        searched
    }

    /// Ends the search, running slices included. The first cause counts, unless there is a proof.
    pub(crate) fn stop(&self, cause: StopCause) {
        self.0.stop(cause);
    }

    /// The answer, once [`work`](Self::work) has returned `Finished`.
    pub(crate) fn answer(&self) -> Answer {
        self.0.answer.get().expect("the solve has finished").clone()
    }

    /// The answer that the solve would give if it stopped now, as a coroutine that replays it.
    pub(crate) fn snapshot(&self) -> impl Future<Output = Answer> + use<> {
        let state = self.0.clone();
        async move {
            let solution = match state.bounds.incumbent() {
                Some(path) => Some(replay(state.puzzle.clone(), path).await),
                None => None,
            };
            state.answer_with(solution)
        }
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        let SolveState { portfolio, bounds, clock, frontier, cutoff, .. } = &*self.0;
        // The frontier is read before the incumbent. It may already lack the subtree in which a
        // solution was just found, and then the checkpoint must have that solution.
        let frontier = match portfolio.get() {
            Some(portfolio) => portfolio.encoded_frontier(),
            None => frontier.clone(),
        };
        Checkpoint {
            frontier,
            lower_bound: bounds.lower(),
            best: bounds.incumbent().map(|path| path.as_bytes().to_vec()),
            nodes: bounds.nodes(),
            time: clock.elapsed(),
            cutoff: *cutoff,
        }
    }
}

impl SolveState {
    /// Searches for one slice. `Finished` means that the search has stopped for good.
    fn search(&self, length: Duration) -> SliceStatus {
        // Made before the limits are checked, so that even a solve with no time at all reports
        // what needs no search: a solved or unsolvable board, or the heuristic's bound.
        let portfolio = self.portfolio();
        if self.has_stopped() {
            return SliceStatus::Finished;
        }
        let elapsed = self.clock.elapsed();
        let time_left = self.limits.time.map_or(length, |limit| limit.saturating_sub(elapsed));
        let slice = TimeSlice::new(length.min(time_left), self.bounds.stop_flag());
        let status = portfolio.work(&slice, elapsed);
        if self.has_stopped() {
            return SliceStatus::Finished;
        }
        if status == SliceStatus::Finished {
            self.stop(StopCause::Memory);
        }
        status
    }

    fn portfolio(&self) -> &Portfolio {
        self.portfolio.get_or_init(|| {
            let (puzzle, bounds) = (self.puzzle.clone(), self.bounds.clone());
            let portfolio = Portfolio::new(puzzle, self.limits, &self.engine.resources, bounds);
            portfolio.resume(&self.frontier);
            portfolio
        })
    }

    fn stop(&self, cause: StopCause) {
        self.stopped_by.get_or_init(|| cause);
        self.bounds.stop_flag().raise();
    }

    /// Checks the bounds and the limits, and stops the search if they say so.
    fn has_stopped(&self) -> bool {
        if self.bounds.is_settled() || self.is_past_cutoff() {
            self.stop(StopCause::Proof);
        } else if self.bounds.nodes_left() == 0 {
            self.stop(StopCause::Nodes);
        } else if self.limits.time.is_some_and(|limit| self.clock.elapsed() >= limit) {
            // The cause is lack of memory if more time would not have helped.
            let lacks_memory = self.portfolio().lacks_memory();
            self.stop(if lacks_memory { StopCause::Memory } else { StopCause::Time });
        }
        self.stopped_by.get().is_some()
    }

    fn remember(&self, answer: &Answer) {
        if let Some(solution) = answer.solution.as_ref().filter(|_| answer.is_worth_remembering()) {
            self.engine.recent_solutions().remember(&self.puzzle, solution);
        }
    }

    fn is_past_cutoff(&self) -> bool {
        self.cutoff.is_some_and(|cutoff| self.bounds.lower() > cutoff)
    }

    /// It panics if `solution` contradicts a proof, so that no caller ever gets a wrong claim.
    fn answer_with(&self, solution: Option<Solution>) -> Answer {
        let reason = self.bounds.unsolvable_reason().map(str::to_owned);
        let lower_bound = if reason.is_some() { 0 } else { self.bounds.lower() };
        let outcome = match (solution.as_ref().map(Solution::length), &reason) {
            (None, None) => Outcome::Unknown,
            (None, Some(_)) => Outcome::Unsolvable,
            (Some(length), None) if length == lower_bound => Outcome::Optimal,
            (Some(length), None) if length > lower_bound => Outcome::Bounded,
            (Some(length), _) => panic!("a solution of {length} moves contradicts a proof"),
        };
        let stopped_by = match outcome {
            Outcome::Optimal | Outcome::Unsolvable => StopCause::Proof,
            _ if self.is_past_cutoff() => StopCause::Proof,
            _ => match self.stopped_by.get() {
                // A snapshot may hold an older solution than the one that was proven meanwhile.
                None | Some(StopCause::Proof) => StopCause::Cancellation,
                Some(&cause) => cause,
            },
        };
        let (nodes, time) = (self.bounds.nodes(), self.clock.elapsed());
        Answer { outcome, solution, lower_bound, reason, stopped_by, nodes, time }
    }
}

impl Replays {
    /// Replays the incumbent for one slice, unless that is done. Ready once it is `self.best`.
    fn catch_up(
        &mut self,
        state: &SolveState,
        length: Duration,
        on_solution: impl FnOnce(&Solution),
    ) -> Poll<()> {
        let Some((moves, path)) = state.bounds.incumbent_with_length() else {
            return Poll::Ready(());
        };
        if self.best.as_ref().is_some_and(|best| best.length() == moves) {
            return Poll::Ready(());
        }
        // Longer paths are dropped at once, since the memory budget covers only the incumbent.
        self.best = None;
        self.running.take_if(|(longer, _)| *longer > moves);
        let (_, running) = self
            .running
            .get_or_insert_with(|| (moves, Coroutine::new(replay(state.puzzle.clone(), path))));
        running.advance(&TimeSlice::new(length, &StopFlag::default())).map(|solution| {
            self.running = None;
            on_solution(self.best.insert(solution));
        })
    }
}

async fn replay(puzzle: Puzzle, path: Arc<Path>) -> Solution {
    Solution::replay_in_slices(&puzzle, path).await.expect("the incumbent solves the puzzle")
}
