//! One puzzle being solved, a slice at a time.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use super::clock::Clock;
use super::{Answer, Checkpoint, Outcome, Progress, StopCause};
use crate::budget::{Limits, Slice, Sliced, StopFlag};
use crate::puzzle::{Path, Puzzle, Solution};
use crate::search::{Bounds, Portfolio, Resources, Turn};

/// A solve that any number of threads may carry forward at once. It keeps to its own limits.
pub(crate) struct Task {
    pub(super) puzzle: Puzzle,
    limits: Limits,
    resources: Arc<Resources>,
    pub(super) bounds: Bounds,
    pub(super) clock: Clock,
    /// Set up by the first slice, so that starting a task costs nothing.
    pub(super) portfolio: OnceLock<Portfolio>,
    /// A checkpoint's frontier, until the portfolio has taken it.
    frontier: Mutex<Vec<u8>>,
    stopped_by: OnceLock<StopCause>,
    /// Made once the search has stopped. A replay of millions of moves takes many slices.
    final_answer: OnceLock<Sliced<Answer>>,
}

impl Task {
    pub(super) fn new(
        puzzle: Puzzle,
        limits: Limits,
        resources: Arc<Resources>,
        from: Checkpoint,
    ) -> Self {
        let bounds = Bounds::new(limits.nodes);
        bounds.count(from.nodes);
        bounds.raise(from.lower_bound);
        if let Some(best) = from.best.and_then(|bytes| Path::from_bytes(puzzle.shape(), bytes)) {
            bounds.offer(best);
        }
        Self {
            clock: Clock::starting_at(from.time),
            frontier: Mutex::new(from.frontier),
            portfolio: OnceLock::new(),
            stopped_by: OnceLock::new(),
            final_answer: OnceLock::new(),
            puzzle,
            limits,
            resources,
            bounds,
        }
    }

    /// Works for about `length`. Once it is `Finished`, the answer is final.
    pub fn work(&self, length: Duration) -> Turn {
        if self.final_answer.get().is_none() {
            match self.search(length) {
                Turn::Finished => {}
                turn => return turn,
            }
        }
        let answer = self.final_answer.get_or_init(|| Sliced::new(self.snapshot()));
        match (answer.advance(&Slice::new(length, &StopFlag::default())), answer.output()) {
            (_, Some(_)) => Turn::Finished,
            (true, None) => Turn::Worked,
            (false, None) => Turn::Idle,
        }
    }

    fn search(&self, length: Duration) -> Turn {
        let _running = self.clock.run();
        let time_left =
            self.limits.time.map_or(length, |limit| limit.saturating_sub(self.clock.elapsed()));
        let slice = Slice::new(length.min(time_left), self.bounds.stop_flag());
        // Even a task without any time says what can be seen at once.
        let portfolio = self.portfolio();
        let mut turn = Turn::Worked;
        while !self.has_stopped() {
            turn = portfolio.work(&slice, self.clock.elapsed(), &self.bounds);
            match turn {
                Turn::Finished if !self.has_stopped() => self.stop(StopCause::Memory),
                Turn::Worked if !slice.is_over() => {}
                _ => break,
            }
        }
        if self.has_stopped() { Turn::Finished } else { turn }
    }

    /// Ends the work, running slices included. The first cause stands, unless there is a proof.
    pub fn stop(&self, cause: StopCause) {
        self.stopped_by.get_or_init(|| cause);
        self.bounds.stop_flag().raise();
    }

    pub fn progress(&self) -> Progress {
        let (portfolio, time) = (self.portfolio.get(), self.clock.elapsed());
        Progress {
            building_tables: portfolio.is_some_and(Portfolio::is_building_tables),
            proof_is_far: portfolio
                .is_some_and(|portfolio| portfolio.proof_is_far(time, &self.bounds)),
            lower_bound: self.bounds.lower(),
            best_length: self.bounds.upper(),
            nodes: self.bounds.nodes(),
            time,
        }
    }

    /// The answer of a task that has finished.
    pub fn answer(&self) -> Answer {
        self.final_answer.get().and_then(Sliced::output).expect("the task has finished").clone()
    }

    /// The best that is known now, as a coroutine that replays it.
    ///
    /// It panics if a search has made a claim that replay disproves: a wrong answer never leaves.
    pub fn snapshot(&self) -> impl Future<Output = Answer> + use<> {
        let (lower_bound, best) = (self.bounds.lower(), self.bounds.best());
        let reason = self.bounds.refutation().map(str::to_owned);
        let outcome = match (best.as_deref().map(Path::len), &reason) {
            (None, None) => Outcome::Unknown,
            (None, Some(_)) => Outcome::Unsolvable,
            (Some(length), None) if length == lower_bound => Outcome::Optimal,
            (Some(length), None) if length > lower_bound => Outcome::Bounded,
            (Some(length), _) => panic!("a solution of {length} moves contradicts a proof"),
        };
        let stopped_by = match outcome {
            Outcome::Optimal | Outcome::Unsolvable => StopCause::Proof,
            _ => self.stopped_by.get().copied().unwrap_or(StopCause::Cancellation),
        };
        let lower_bound = if reason.is_some() { 0 } else { lower_bound };
        let (puzzle, nodes, time) =
            (self.puzzle.clone(), self.bounds.nodes(), self.clock.elapsed());
        async move {
            let solution = match best {
                Some(path) => Some(
                    Solution::replay_in_slices(&puzzle, path)
                        .await
                        .expect("the best path solves the puzzle"),
                ),
                None => None,
            };
            Answer { outcome, solution, lower_bound, reason, stopped_by, nodes, time }
        }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        // In this order: a frontier may lack the subtree in which the best path was just found.
        let frontier =
            match self.portfolio.get().map(|portfolio| portfolio.ida().map(|ida| ida.frontier())) {
                Some(frontier) => postcard::to_stdvec(&frontier).expect("plain numbers"),
                None => self.frontier.lock().clone(),
            };
        Checkpoint {
            frontier,
            lower_bound: self.bounds.lower(),
            best: self.bounds.best().map(|path| path.as_bytes().to_vec()),
            nodes: self.bounds.nodes(),
            time: self.clock.elapsed(),
        }
    }

    fn portfolio(&self) -> &Portfolio {
        self.portfolio.get_or_init(|| {
            let portfolio =
                Portfolio::new(self.puzzle.clone(), self.limits, &self.resources, &self.bounds);
            if let (Some(ida), Ok(Some(frontier))) =
                (portfolio.ida(), postcard::from_bytes(&self.frontier.lock()))
            {
                ida.skip_to(frontier, &self.bounds);
            }
            portfolio
        })
    }

    fn has_stopped(&self) -> bool {
        if self.bounds.is_settled() {
            self.stop(StopCause::Proof);
        } else if self.bounds.nodes_left() == 0 {
            self.stop(StopCause::Nodes);
        } else if self.limits.time.is_some_and(|limit| self.clock.elapsed() >= limit) {
            // More time would not have helped then.
            let lacks_memory = self.portfolio().lacks_memory(&self.bounds);
            self.stop(if lacks_memory { StopCause::Memory } else { StopCause::Time });
        }
        self.stopped_by.get().is_some()
    }
}
