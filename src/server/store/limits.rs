//! Limits and defaults of the store.

use std::time::Duration;

/// How long the results of detached jobs, and unused boards, stay in the store.
pub const DEFAULT_RETENTION: &str = "30days";

/// The store's page cache.
pub const STORE_CACHE_BYTES: usize = 4 << 20;

/// The most data in one chunk. With its headers it fills 64 KiB, since redb rounds the space for
/// a value up to a power of two.
pub const CHUNK_BYTES: usize = (64 << 10) - 256;

/// The most jobs that one commit deletes, so that other writes do not wait long.
pub const DELETE_BATCH: usize = 500;

/// How often a store that has a problem checks whether the problem is over.
pub const PROBE_INTERVAL: Duration = Duration::from_secs(1);
