//! How Huarong Dao calls get their memory.
//!
//! A call that finds the budget full gives back all that it has reserved before it waits. So calls
//! never wait for each other in a circle.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::huarong::OutOfMemory;
use crate::runtime::{MemoryBudget, Reservation};
use crate::server::grpc::error::Error;
use crate::server::jobs::Jobs;

/// Work that needs no more than this is small, and may use the budget's headroom.
const MAX_SMALL_BYTES: usize = 512 << 10;

/// How long a call waits for memory before it is refused.
const MAX_WAIT: Duration = Duration::from_secs(10);

/// The pause before another attempt doubles from the first of these to the second.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const MAX_PAUSE: Duration = Duration::from_millis(500);

/// The budget for work that needs about `bytes`.
pub(super) fn budget_for(jobs: &Jobs, bytes: usize) -> MemoryBudget {
    let budget = jobs.engine().memory();
    if bytes <= MAX_SMALL_BYTES { budget.for_small_work(Arc::default()) } else { budget.clone() }
}

pub(super) fn reserve(budget: &MemoryBudget, bytes: usize) -> Result<Reservation, OutOfMemory> {
    budget.reserve(bytes as u64).ok_or(OutOfMemory { needed: bytes as u64 })
}

/// Repeats `attempt` while it fails only because other work holds the memory.
pub(super) async fn retry<T, F: Future<Output = Result<T, Error>>>(
    jobs: &Jobs,
    attempt: impl Fn() -> F,
) -> Result<T, Error> {
    let limit = jobs.engine().memory().limit();
    let (began, mut pause) = (Instant::now(), FIRST_PAUSE);
    loop {
        let shortage = match attempt().await {
            Err(Error::BoardTooLarge(shortage)) if shortage.needed <= limit => shortage,
            result => return result,
        };
        if began.elapsed() > MAX_WAIT {
            // Clients repeat an overloaded call for ever, so it must be sure to fit an idle daemon.
            return Err(if shortage.needed <= limit / 2 {
                Error::Overloaded
            } else {
                shortage.into()
            });
        }
        tokio::time::sleep(pause).await;
        pause = (2 * pause).min(MAX_PAUSE);
    }
}
