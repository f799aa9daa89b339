//! An engine's settings.

use std::path::PathBuf;

use crate::engine::limits::{
    MAX_THREADS, default_cache_dir, default_cache_limit, default_memory, default_threads,
};

/// The resources of an [`Engine`](super::Engine).
///
/// By default: every core, half the memory that the machine and the process's limits allow, and a
/// table cache in `SLIDED_CACHE_DIR` or else in the user's cache folder. The cache's size limit is
/// `SLIDED_CACHE_LIMIT`, or else 16 GiB.
#[derive(Clone, Debug)]
pub struct Config {
    threads: Option<usize>,
    memory: Option<u64>,
    pub(super) cache_dir: Option<PathBuf>,
    pub(super) cache_limit: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            threads: None,
            memory: None,
            cache_dir: default_cache_dir(),
            cache_limit: default_cache_limit(),
        }
    }
}

impl Config {
    /// Searches on this many threads, at least 1 and at most 1,024.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: Some(threads.clamp(1, MAX_THREADS)), ..self }
    }

    /// Keeps tables and searches within this many bytes.
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Caches tables in this folder, which processes may share.
    pub fn with_cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_dir: Some(folder.into()), ..self }
    }

    /// Keeps the cached tables within this many bytes of disk. To make room for a new table, those
    /// that were used least recently are deleted.
    pub fn with_cache_limit(self, bytes: u64) -> Self {
        Self { cache_limit: bytes, ..self }
    }

    /// Keeps tables in memory only.
    pub fn without_cache(self) -> Self {
        Self { cache_dir: None, ..self }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads.unwrap_or_else(default_threads)
    }

    pub(super) fn memory(&self) -> u64 {
        self.memory.unwrap_or_else(|| default_memory(self.threads()))
    }
}
