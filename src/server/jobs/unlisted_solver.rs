//! The solves behind Hint, Scramble and Verify, which are scheduled like jobs but not listed.

use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;

use super::{Deadline, Error, Fault, Jobs, Priority};
use crate::engine::Solver;
use crate::engine::{Answer, StopCause};
use crate::puzzle::Puzzle;
use crate::runtime::Limits;

/// Solves puzzles for one call, which takes one place in the queue.
pub(crate) struct UnlistedSolver {
    jobs: Arc<Jobs>,
    deadline: Option<Deadline>,
    _place: OwnedSemaphorePermit,
}

impl UnlistedSolver {
    pub fn new(jobs: &Arc<Jobs>, deadline: Option<Deadline>) -> Result<Self, Error> {
        Ok(Self { _place: jobs.take_place()?, jobs: jobs.clone(), deadline })
    }
}

impl Solver for UnlistedSolver {
    type Error = Fault;

    async fn solve(&self, puzzle: Puzzle, limits: Limits) -> Result<Answer, Fault> {
        let task = self.jobs.engine.start(&puzzle, limits);
        let stopped = async {
            match self.deadline {
                Some(deadline) => deadline.near(|| 0).await,
                None => std::future::pending().await,
            }
            StopCause::Time
        };
        self.jobs.search(&task, Priority::Normal, stopped).await
    }
}
