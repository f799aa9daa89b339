//! The daemon as its clients and operators meet it: the real binary, on loopback.

mod access;
mod analysis;
mod bad_input;
mod boards;
mod client;
mod durability;
mod http;
#[path = "../support/http_client.rs"]
mod http_client;
mod jobs;
mod live;
mod load;
mod management;
mod operation;
mod oracle;
#[path = "../support/daemon.rs"]
mod process;
mod rules;
mod store;
#[path = "../support/mod.rs"]
mod support;
mod transport;
