//! The messages, client and server that `build.rs` generates from `proto/slided/v1/solver.proto`.

tonic::include_proto!("slided.v1");
tonic::include_proto!("server/slided.v1");

pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
