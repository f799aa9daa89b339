//! Limits and defaults of the daemon.
