//! What lies between the sockets and tonic: it bounds the memory and the file descriptors that
//! clients can make the daemon hold.
//!
//! `listener` accepts connections, and `middleware` wraps each call. The call's request is read by
//! `requests` and its replies are sent by `replies`. All of them charge their buffers to an account
//! in `connections`, which decides what fits.

mod call_memory;
mod connections;
mod limits;
mod listener;
mod middleware;
mod replies;
mod requests;

pub(super) use connections::Connections;
pub(super) use limits::{MAX_WINDOW, REQUEST_WINDOW};
pub(super) use listener::Listener;
pub(super) use middleware::limit_calls;
pub(super) use replies::Committed;
