//! The daemon: the gRPC service, its HTTP forms, and the job queue and the store behind it.

pub(crate) mod board_cache;
#[cfg(feature = "cluster")]
pub(crate) mod cluster;
pub(crate) mod grpc;
pub(crate) mod job_spec;
pub(crate) mod jobs;
pub(crate) mod limits;
pub(crate) mod store;
pub(crate) mod web;
