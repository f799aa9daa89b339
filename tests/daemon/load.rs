//! Latency and memory under load.
