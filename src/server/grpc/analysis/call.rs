//! What the items of one call share: a solver, and a way to wait for memory.

use std::panic::resume_unwind;
use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::puzzle::limits::MAX_CELLS;
use crate::server::grpc::error::Error;
use crate::server::grpc::pb;
use crate::server::jobs::{Deadline, Jobs, UnlistedSolver};

/// An item holds about ten copies of its board, as cells, as a message or as text.
const BYTES_PER_CELL: u64 = 96;

/// Each call may have one item of this size beside the budget. The queue limits the calls.
const SMALL_ITEM_BYTES: u64 = 6 << 10;

pub(super) struct AnalysisCall {
    pub jobs: Arc<Jobs>,
    pub solver: UnlistedSolver,
    /// Lets one small item at a time go ahead, even if other calls hold all the memory.
    small_item: Arc<Semaphore>,
}

/// Dropping it frees an item's memory.
pub(super) type ItemMemory = Box<dyn Send + Sync>;

impl AnalysisCall {
    pub fn new(jobs: Arc<Jobs>, deadline: Option<Deadline>) -> Result<Arc<Self>, Error> {
        let solver = UnlistedSolver::new(&jobs, deadline)?;
        Ok(Arc::new(Self { jobs, solver, small_item: Arc::new(Semaphore::new(1)) }))
    }

    /// Waits until an item may use `bytes`.
    pub async fn reserve(self: &Arc<Self>, bytes: u64) -> ItemMemory {
        let call = self.clone();
        let reserve = async move { Box::new(call.solver.reserve(bytes).await) as ItemMemory };
        tokio::select! {
            biased;
            Ok(permit) = self.small_item.clone().acquire_owned(), if bytes <= SMALL_ITEM_BYTES => {
                Box::new(permit)
            }
            memory = async { spawn(reserve).await } => memory,
        }
    }
}

/// Runs `work` as a task that ends when the result is dropped.
///
/// A stream is not polled while its client reads slowly. Work in it that waits for memory would
/// then block everyone behind it in the queue.
pub(super) fn spawn<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> impl Future<Output = T> {
    let task = AbortOnDropHandle::new(tokio::spawn(work.in_current_span()));
    async move {
        match task.await.map_err(|error| error.try_into_panic()) {
            Ok(value) => value,
            Err(Ok(panic)) => resume_unwind(panic),
            // The runtime is shutting down, and drops this future next.
            Err(Err(_)) => std::future::pending().await,
        }
    }
}

/// The memory for an item whose board has at most this many cells.
pub(super) fn board_bytes(cells: usize) -> u64 {
    cells.min(MAX_CELLS) as u64 * BYTES_PER_CELL
}

/// The memory for an item with this puzzle, which has not been read yet.
pub(super) fn puzzle_bytes(puzzle: Option<&pb::Puzzle>) -> u64 {
    // In every form, a cell takes at least one byte.
    board_bytes(puzzle.map_or(0, prost::Message::encoded_len))
}
