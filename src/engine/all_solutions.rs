//! Counting and listing the shortest solutions, once their length is proven.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::Engine;
use super::answer::{Answer, Outcome, StopCause};
use crate::puzzle::{Puzzle, Solution};
use crate::runtime::coroutine::Coroutine;
use crate::runtime::{Limits, SLICE, StopFlag, TimeSlice};
use crate::search::{Bounds, Sink, count_solutions};

/// How many shortest solutions a puzzle has.
///
/// Two solutions differ if they pass through different boards. So a piece that could take either of
/// two paths to the same place in one move makes one solution, not two.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolutionCount {
    /// The search for the shortest length.
    pub answer: Answer,
    /// The number in decimal, since it may fit no integer type. It is 0 for an unsolvable puzzle, and
    /// `None` if a limit came first.
    pub solutions: Option<String>,
    /// What ended the work: the proof, if there is a number.
    pub stopped_by: StopCause,
}

/// The shortest solutions of a puzzle, each searched for when it is asked for. Dropping it cancels
/// the rest.
pub struct AllSolutions {
    total: SolutionCount,
    /// `None` once the count is known, or cannot be.
    search: Option<Coroutine<Option<BigUint>>>,
    sink: Option<Arc<Sink>>,
    bounds: Arc<Bounds>,
    time_left: Duration,
}

impl Engine {
    /// Proves the shortest length, and counts the solutions of that length, both within `limits`.
    ///
    /// ```
    /// use slided::{Config, Engine, Limits};
    ///
    /// let engine = Engine::new(Config::default().without_cache());
    /// let count = engine.count_solutions(&"0 3/2 1".parse()?, Limits::default());
    /// assert_eq!((count.answer.length(), count.solutions.as_deref()), (Some(6), Some("2")));
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn count_solutions(&self, puzzle: &Puzzle, limits: Limits) -> SolutionCount {
        let answer = self.solve(puzzle, limits);
        let mut all = AllSolutions::new(self, puzzle, answer.limits_left(limits), answer, false);
        all.next();
        all.total
    }

    /// Proves the shortest length, and then gives every solution of that length, all within `limits`.
    ///
    /// ```
    /// use slided::{Config, Engine, Limits};
    ///
    /// let engine = Engine::new(Config::default().without_cache());
    /// let mut all = engine.all_solutions(&"0 3/2 1".parse()?, Limits::default());
    /// assert_eq!(all.by_ref().map(|solution| solution.length()).collect::<Vec<_>>(), [6, 6]);
    /// assert!(all.total().solutions.is_some(), "no limit has cut the list short");
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn all_solutions(&self, puzzle: &Puzzle, limits: Limits) -> AllSolutions {
        let answer = self.solve(puzzle, limits);
        AllSolutions::new(self, puzzle, answer.limits_left(limits), answer, true)
    }
}

impl AllSolutions {
    /// `answer` is the puzzle's. Unless it `lists`, the search only counts.
    pub(crate) fn new(
        engine: &Engine,
        puzzle: &Puzzle,
        limits: Limits,
        answer: Answer,
        lists: bool,
    ) -> Self {
        let bounds = Arc::new(Bounds::new(limits.nodes));
        let sink = lists.then(|| Arc::new(Sink::new(puzzle)));
        let search = (answer.outcome == Outcome::Optimal).then(|| {
            let (puzzle, resources) = (puzzle.clone(), engine.resources.clone());
            let (length, nodes) = (answer.lower_bound, answer.nodes);
            Coroutine::new(count_solutions(
                puzzle,
                length,
                nodes,
                resources,
                bounds.clone(),
                sink.clone(),
            ))
        });
        let solutions = (answer.outcome == Outcome::Unsolvable).then(|| "0".to_owned());
        let total = SolutionCount { solutions, stopped_by: answer.stopped_by, answer };
        Self { total, search, sink, bounds, time_left: limits.time.unwrap_or(Duration::MAX) }
    }

    /// The proof, and after the last solution their number, or what cut the list short.
    pub fn total(&self) -> &SolutionCount {
        &self.total
    }

    /// Works until the next solution, the end, or the end of the slice.
    pub(crate) fn advance(&mut self, slice: &TimeSlice) -> Poll<Option<Solution>> {
        while let Some(search) = &mut self.search {
            let began = Instant::now();
            let result = search.resume();
            self.time_left = self.time_left.saturating_sub(began.elapsed());
            let end = match result {
                Poll::Ready(Some(count)) => {
                    self.total.solutions = Some(count.to_string());
                    Some(StopCause::Proof)
                }
                Poll::Ready(None) => Some(StopCause::Memory),
                Poll::Pending if self.bounds.nodes_left() == 0 => Some(StopCause::Nodes),
                Poll::Pending => self.time_left.is_zero().then_some(StopCause::Time),
            };
            if let Some(cause) = end {
                (self.total.stopped_by, self.search) = (cause, None);
            }
            if let Some(solution) = self.sink.as_ref().and_then(|sink| sink.take()) {
                return Poll::Ready(Some(solution));
            }
            if slice.is_over() {
                return Poll::Pending;
            }
        }
        Poll::Ready(None)
    }
}

impl Iterator for AllSolutions {
    type Item = Solution;

    fn next(&mut self) -> Option<Solution> {
        loop {
            if let Poll::Ready(next) = self.advance(&TimeSlice::new(SLICE, &StopFlag::default())) {
                return next;
            }
        }
    }
}
