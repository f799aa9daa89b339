//! The `solvability` module.
