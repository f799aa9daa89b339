//! Limits and defaults of the n^k - 1 solver.

use sysinfo::{MemoryRefreshKind, System};

/// Cells in a board. Searches rely on a cell fitting 16 bits.
pub const MAX_CELLS: usize = 10_000;

/// Axes of a board.
pub const MAX_AXES: usize = 16;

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
