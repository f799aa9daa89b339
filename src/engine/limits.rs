//! Limits and defaults of the engine.

use std::path::PathBuf;

use sysinfo::{MemoryRefreshKind, System};

/// The most threads that one engine uses.
pub const MAX_THREADS: usize = 1024;

/// Half of the memory that the machine, or the container, allows.
pub fn default_memory() -> u64 {
    let allowed = System::new().map_or(0, |mut system| {
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
        system.total_memory().min(container)
    });
    // Some platforms do not report their memory.
    if allowed == 0 { 1 << 30 } else { allowed / 2 }
}

/// One for each core that the process may use.
pub fn default_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The folder named by `SLIDED_CACHE_DIR`, or else one in the user's cache folder.
pub fn default_cache_dir() -> Option<PathBuf> {
    let named = std::env::var_os("SLIDED_CACHE_DIR").filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("slided")))
}

/// The largest board whose proof is spread over a cluster. The subtrees of a larger board would soon
/// exceed the broker's message size.
#[cfg(feature = "cluster")]
pub const MAX_SPREAD_CELLS: usize = 256;

/// The most bytes of subtrees in a worker's report. A broker's default limit is 1 MiB a message.
#[cfg(feature = "cluster")]
pub const MAX_REPORT_BYTES: usize = 256 << 10;
