//! The `huarong` module.
