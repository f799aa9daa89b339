//! The job queue: admission, scheduling, cancellation and durability.
//!
//! Start reading at [`Jobs::submit`]. It spawns one tokio task for the job, whose whole life is
//! in `lifecycle`. That task does no searching itself: it hands the search to the [`Pool`], a fixed
//! number of compute threads. Each thread asks the `scheduler` what to work on, works on it for one
//! time slice of 2 ms, and asks again. So any number of jobs share the threads.
//!
//! A search runs only while it holds its working memory: `memory` divides the budget, and `search`
//! suspends running searches when others wait for memory.
//!
//! Clients read a [`Job`]'s state from a watch channel, so a slow client never holds a search back.

mod deadline;
mod error;
mod job;
mod lifecycle;
pub(crate) mod limits;
mod memory;
mod memory_queue;
mod metrics;
mod pool;
mod queue;
mod reader;
mod registry;
mod result;
mod result_cache;
mod scheduler;
mod search;
mod status;
mod unlisted_solver;

pub(crate) use deadline::Deadline;
pub(crate) use error::{Error, Fault};
pub(crate) use job::Job;
pub(crate) use pool::Pool;
pub(crate) use queue::Jobs;
pub(crate) use reader::JobReader;
pub(crate) use result::JobResult;
#[cfg(feature = "cluster")]
pub(crate) use search::RemoteExecutor;
pub(crate) use status::{Activity, JobSelection, JobStatus, JobSummary};
pub(crate) use unlisted_solver::UnlistedSolver;
