//! Limits and defaults of the store.

/// How long the results of detached jobs, and unused boards, stay in the store.
pub const DEFAULT_RETENTION: &str = "30days";

/// The store's page cache.
pub const STORE_CACHE_BYTES: usize = 4 << 20;
