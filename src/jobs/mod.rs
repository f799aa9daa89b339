//! The `jobs` module.
