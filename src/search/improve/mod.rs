//! The `improve` module.
