//! The service, its wire conversions, its listener and its clients.

mod analysis;
mod call;
mod client;
mod codec;
mod convert;
mod daemon;
mod error;
mod events;
mod huarong;
mod metrics;
mod service;
mod token;

pub(crate) use client::{Client, Remote, in_process};
pub(crate) use daemon::{Access, Daemon};
pub(crate) use error::{error_reason, retry_delay};
pub(crate) use events::Event;
pub(crate) use token::Token;

/// The API's messages and its client, generated from `proto/slided/v1/solver.proto`.
pub(crate) mod pb {
    tonic::include_proto!("slided.v1");
    tonic::include_proto!("server/slided.v1");

    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}
