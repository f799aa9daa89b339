//! The service, its wire conversions and its listener.

/// The API's messages, generated from `proto/slided/v1/solver.proto`.
pub(crate) mod pb {
    tonic::include_proto!("slided.v1");
}
