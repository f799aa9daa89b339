//! The `tables` module.
