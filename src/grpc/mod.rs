//! The `grpc` module.
