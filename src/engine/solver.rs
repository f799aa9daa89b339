//! The solves that hint, verify and scramble ask for.
//!
//! Each of the three is one async function over a [`Solver`]. The daemon's solver queues the solves
//! with its jobs. The library's is the engine itself, which blocks until it has the answer.

use std::convert::Infallible;
use std::task::Poll;
use std::time::{Duration, Instant};

use super::Engine;
use super::answer::{Answer, StopCause};
use super::checkpoint::Checkpoint;
use crate::puzzle::Puzzle;
use crate::runtime::{Limits, SLICE, StopFlag, TimeSlice};

/// Something that solves puzzles.
pub(crate) trait Solver: Sync {
    type Error: Send;

    /// The engine that does the work.
    fn engine(&self) -> &Engine;

    fn solve(
        &self,
        puzzle: Puzzle,
        limits: Limits,
        from: Checkpoint,
    ) -> impl Future<Output = Result<Answer, Self::Error>> + Send;

    /// Gives slices to other long work, until it is ready.
    fn advance(
        &self,
        work: impl FnMut(&TimeSlice) -> Poll<()> + Send + 'static,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send;
}

impl Solver for Engine {
    type Error = Infallible;

    fn engine(&self) -> &Engine {
        self
    }

    async fn solve(
        &self,
        puzzle: Puzzle,
        limits: Limits,
        from: Checkpoint,
    ) -> Result<Answer, Infallible> {
        Ok(self.resume(&puzzle, limits, from).run())
    }

    async fn advance(
        &self,
        mut work: impl FnMut(&TimeSlice) -> Poll<()> + Send,
    ) -> Result<(), Infallible> {
        while work(&TimeSlice::new(SLICE, &StopFlag::default())).is_pending() {}
        Ok(())
    }
}

/// Makes several solves that together stay within one set of limits.
pub(super) struct LimitedSolver<'a, S> {
    solver: &'a S,
    remaining: Limits,
    /// The caller's own work since then counts against the time limit too.
    last_solve_end: Instant,
    is_cancelled: bool,
}

impl<'a, S: Solver> LimitedSolver<'a, S> {
    pub fn new(solver: &'a S, limits: Limits) -> Self {
        Self { solver, remaining: limits, last_solve_end: Instant::now(), is_cancelled: false }
    }

    pub fn is_exhausted(&self) -> bool {
        let Limits { time, nodes } = self.remaining;
        self.is_cancelled || time == Some(Duration::ZERO) || nodes == Some(0)
    }

    pub async fn solve(&mut self, puzzle: Puzzle) -> Result<Answer, S::Error> {
        self.solve_from(puzzle, Checkpoint::default(), 1).await
    }

    /// Solves `puzzle` within 1 / `shares` of the remaining limits.
    pub async fn solve_from(
        &mut self,
        puzzle: Puzzle,
        seed: Checkpoint,
        shares: usize,
    ) -> Result<Answer, S::Error> {
        /// Time spent waiting in the daemon's queue is free, except for this much for each solve.
        const DISPATCH_TIME: Duration = Duration::from_micros(200);

        self.spend(self.last_solve_end.elapsed(), 0);
        let limits = Limits {
            time: self.remaining.time.map(|time| time / shares as u32),
            nodes: self.remaining.nodes.map(|nodes| nodes.div_ceil(shares as u64)),
        };
        let start = Instant::now();
        let answer = self.solver.solve(puzzle, limits, seed).await?;
        self.last_solve_end = Instant::now();
        self.spend(start.elapsed().min(answer.time + DISPATCH_TIME), answer.nodes.max(1));
        // A solve that runs out of time before its limit has met the deadline of the gRPC call.
        let is_early = limits.time.is_none_or(|limit| answer.time < limit);
        self.is_cancelled |= answer.stopped_by == StopCause::Cancellation
            || answer.stopped_by == StopCause::Time && is_early;
        Ok(answer)
    }

    fn spend(&mut self, time: Duration, nodes: u64) {
        self.remaining = self.remaining.less(time, nodes);
    }
}
