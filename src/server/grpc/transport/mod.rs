//! What lies between the sockets and tonic: it bounds the memory and the file descriptors that
//! clients can make the daemon hold.
//!
//! `listener` accepts connections, `server` speaks HTTP on them, and `middleware` wraps each call.
//! The call's request is read by `requests` and its replies are sent by `replies`. All of them
//! charge their buffers to an account in `connections`, which decides what fits.

mod call_memory;
mod connections;
mod drain;
mod headers;
mod limits;
mod listener;
mod middleware;
mod replies;
mod request_body;
mod requests;
mod server;
mod tls;

pub(super) use connections::Connections;
pub(crate) use connections::{Charge, Connection};
pub(crate) use headers::{grpc_timeout, is_plain_grpc, media_type};
pub(crate) use limits::HEADER_BYTES;
pub(super) use limits::MAX_WINDOW;
pub(super) use listener::Listener;
pub(crate) use middleware::{AdmittedCall, call_grpc, dispatch};
pub(crate) use replies::{Committed, pace, send_whole};
pub(crate) use request_body::RequestBody;
pub(crate) use server::Handler;
pub(super) use server::serve;
pub(crate) use tls::Tls;
