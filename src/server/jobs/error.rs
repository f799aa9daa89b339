//! Why the job queue refuses or fails.

use std::any::Any;

use uuid::Uuid;

use crate::server::store;

/// Why the queue cannot do what it is asked.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("no such job: it was never submitted, or its result is no longer kept")]
    UnknownJob,
    #[error("this request id belongs to job {0}, which has other content")]
    RequestIdReused(Uuid),
    #[error("the queue is full, at its limit of {0} unfinished jobs")]
    QueueFull(usize),
    #[error("the memory budget has no room for this puzzle or its solution")]
    OutOfMemory,
    #[error("other jobs hold the memory that this one needs")]
    MemoryBusy,
    #[error("a detached job needs a daemon")]
    NoStore,
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("the daemon is shutting down")]
    ShuttingDown,
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// An internal error, usually a panic, which ended one piece of work and nothing else.
#[derive(Clone, Debug, thiserror::Error)]
#[error("internal fault: {0}")]
pub(crate) struct Fault(pub String);

impl From<Box<dyn Any + Send>> for Fault {
    fn from(panic: Box<dyn Any + Send>) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        Self(formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic").to_owned())
    }
}
