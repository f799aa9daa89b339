//! The gRPC service, the daemon that serves it, and its clients.
//!
//! A request enters at `daemon`, is made gRPC by `web` if it is not, is admitted by `transport`,
//! is decoded by `codec`, and reaches its method in `service`. The command line without a daemon
//! enters at `client::in_process` instead.
//!
//! To add an RPC:
//!
//! 1. Declare it in `proto/slided/v1/solver.proto`. `build.rs` generates its types into [`pb`].
//! 2. Add its method to `service`. Run the handler through `Call::unary` or `Call::stream`, which
//!    add logging, metrics, the deadline and shutdown. A long handler gets a file of its own.
//!    A handler must not compute on its tokio thread: it hands that to `Jobs::pool`, or to an
//!    `UnlistedSolver` if it solves puzzles. `analysis/hint.rs` is a short example.
//! 3. Translate between messages and the engine's types in `convert`, and give any new kind of
//!    failure its status code in `error`.
//! 4. Describe it in `docs/api.md`, and test it on the real binary in `tests/daemon`.

mod analysis;
mod call;
mod call_metrics;
mod client;
mod codec;
mod convert;
mod daemon;
mod error;
mod events;
mod huarong;
mod management;
mod metrics;
pub(crate) mod pb;
mod request;
mod service;
mod token;
pub(crate) mod transport;

pub(crate) use client::{Client, connect, in_process};
pub(crate) use codec::{invalid_request, next_field};
pub(crate) use daemon::{Access, Daemon};
pub(crate) use error::{error_reason, retry_delay};
pub(crate) use events::Event;
pub(crate) use token::Token;
