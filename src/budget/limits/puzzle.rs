//! Limits and defaults of the n^k - 1 solver.

use std::path::PathBuf;
use std::time::Duration;

use sysinfo::{MemoryRefreshKind, System};

/// Cells in a board. Searches rely on a cell fitting 16 bits.
pub const MAX_CELLS: usize = 10_000;

/// Axes of a board.
pub const MAX_AXES: usize = 16;

/// Threads of one engine.
pub const MAX_THREADS: usize = 1024;

/// Cells in a board that pattern databases serve: a set of cells is one 32-bit word.
pub const MAX_TABLE_CELLS: usize = 32;

/// Tiles in a pattern: the number of their order fits 16 bits.
pub const MAX_PATTERN_TILES: usize = 8;

/// The size of one table. Larger ones take minutes to build, and several small ones do as well.
pub const MAX_TABLE_BYTES: u64 = 256 << 20;

/// A proof that looks further away than this is reported as far.
pub const FAR_PROOF: Duration = Duration::from_secs(3600);

/// Half of what the machine, or the container, allows.
pub fn default_memory() -> u64 {
    let allowed = System::new().map_or(0, |mut system| {
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
        system.total_memory().min(container)
    });
    // Some platforms do not say.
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
