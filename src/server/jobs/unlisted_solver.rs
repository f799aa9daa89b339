//! The solves behind Hint, Scramble, Verify and ListSolutions, which are scheduled like jobs but not listed.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;

use super::deadline::Deadline;
use super::error::{Error, Fault};
use super::queue::Jobs;
use super::search::ScheduledSearch;
use crate::engine::{Answer, Checkpoint, Engine, Solver, StopCause};
use crate::puzzle::Puzzle;
use crate::runtime::{Limits, TimeSlice};
use crate::server::job_spec::Priority;

/// Solves puzzles for one call, which counts as one job against the limit of the queue.
pub(crate) struct UnlistedSolver {
    jobs: Arc<Jobs>,
    deadline: Option<Deadline>,
    _permit: OwnedSemaphorePermit,
}

impl UnlistedSolver {
    pub fn new(jobs: &Arc<Jobs>, deadline: Option<Deadline>) -> Result<Self, Error> {
        Ok(Self { _permit: jobs.take_permit()?, jobs: jobs.clone(), deadline })
    }

    /// Waits for memory for the call's boards and replies. The future must be polled until it is
    /// dropped, since others wait behind it.
    pub async fn reserve(&self, bytes: u64) -> impl Send + Sync + use<> {
        self.jobs.runner.compute.memory.items.acquire(bytes, u64::MAX, Duration::ZERO).await
    }
}

impl Solver for UnlistedSolver {
    type Error = Fault;

    fn engine(&self) -> &Engine {
        &self.jobs.runner.compute.engine
    }

    async fn solve(
        &self,
        puzzle: Puzzle,
        limits: Limits,
        from: Checkpoint,
    ) -> Result<Answer, Fault> {
        let compute = &self.jobs.runner.compute;
        let search = ScheduledSearch::new(compute, &puzzle, limits, Priority::Normal, Some(from));
        let stopped = async {
            match self.deadline {
                Some(deadline) => deadline.near(|| 0).await,
                None => std::future::pending().await,
            }
            StopCause::Time
        };
        compute.run(&search, None, stopped).await
    }

    async fn advance(
        &self,
        work: impl FnMut(&TimeSlice) -> Poll<()> + Send + 'static,
    ) -> Result<(), Fault> {
        self.jobs.pool().advance(work).await
    }
}
