//! What the release promised: its public Rust API, and its commands' flags, output and exit codes.
//!
//! These tests pass against the release itself. A new release adds to them, and never edits them.
//! `.ci/run` guards the proto with `buf breaking`, and `tests/daemon` opens each released store.

mod api;
#[cfg(all(unix, feature = "cli"))]
mod commands;
