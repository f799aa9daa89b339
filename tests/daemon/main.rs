//! The daemon as its clients and operators meet it: the real binary, on loopback.

mod access;
mod around;
mod bad_input;
mod boards;
mod client;
mod durability;
mod jobs;
mod operation;
mod oracle;
#[path = "../support/daemon.rs"]
mod process;
#[path = "../support/mod.rs"]
mod support;
