//! Limits on text, pictures, and the work around a solve.
