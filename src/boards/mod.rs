//! The `boards` module.
