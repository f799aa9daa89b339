//! What the daemon's port speaks beside gRPC: gRPC-Web, JSON and the web page.
//!
//! `router` sorts the requests. All but plain gRPC must pass `sites`, and get the headers of
//! `headers`. Calls are translated to gRPC by `grpc_web` or `json`, and go to the same service.
//! Methods and messages come from the proto's descriptors, so a new RPC needs no code here.

mod assets;
mod error;
mod grpc_web;
mod headers;
mod json;
mod limits;
mod router;
mod schema;
mod sites;

pub(crate) use router::Router;
pub(crate) use sites::{HostName, Origin, Sites};
