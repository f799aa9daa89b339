//! Limits and defaults of the engine.

use std::path::PathBuf;

use bytesize::ByteSize;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The most threads that one engine uses.
pub const MAX_THREADS: usize = 1024;

/// The longest solution that a solve is started from. Copying one is not done in slices.
pub const MAX_SEED_MOVES: u64 = 50_000;

/// Room for the largest tables of two or three shapes.
const DEFAULT_CACHE_LIMIT: u64 = 16 << 30;

/// A size below this, written without a unit, is taken for a forgotten unit.
const MIN_BARE_SIZE: u64 = 1 << 20;

/// The stack of a thread that Rust starts.
const STACK_BYTES: u64 = 2 << 20;

/// An upper bound on the threads that a process starts beside those that search.
const OTHER_THREADS: u64 = 12;

/// Half of the memory that the machine has, or that the process may use if that is less.
pub fn default_memory(threads: usize) -> u64 {
    let machine = System::new().map_or(0, |mut system| {
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        system.total_memory()
    });
    // Some platforms do not report their memory.
    let half = if machine == 0 { 1 << 30 } else { machine / 2 };
    let limit = process_limit(threads);
    half.min(limit / 2).min(budget_within(limit))
}

/// The largest memory budget that the process's own limits allow.
pub fn max_memory(threads: usize) -> u64 {
    budget_within(process_limit(threads))
}

/// Solves 1.15 * budget + 64 MiB = limit, which is the daemon's bound on its resident memory.
/// Under a limit too low for that, small puzzles still need some budget.
fn budget_within(limit: u64) -> u64 {
    (limit.saturating_sub(64 << 20) / 115 * 100).max(limit / 4).max(1 << 20)
}

/// The least of the limits of the process's cgroup, that cgroup's ancestors and its rlimits.
fn process_limit(threads: usize) -> u64 {
    let (Ok(mut system), Ok(id)) = (System::new(), sysinfo::get_current_pid()) else {
        return u64::MAX;
    };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    let Some(process) = system.process(id) else { return u64::MAX };
    // In some containers only the root of the hierarchy is visible.
    let cgroup = process.cgroup_limits().or_else(|| system.cgroup_limits());
    let resident = cgroup.map_or(u64::MAX, |limits| limits.total_memory);
    let Some(address_space) = address_space_limit() else { return resident };
    // Address space is also taken by the program, by whole stacks, and by the spare capacity of
    // vectors and hash tables, for which a third is set aside.
    let taken = process.virtual_memory() + (threads as u64 + OTHER_THREADS) * STACK_BYTES;
    resident.min(address_space.saturating_sub(taken) / 3 * 2)
}

/// The lower of `ulimit -v` and `ulimit -d`.
#[cfg(target_os = "linux")]
pub fn address_space_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|kind| getrlimit(kind).current).min()
}

#[cfg(not(target_os = "linux"))]
pub fn address_space_limit() -> Option<u64> {
    None
}

/// One for each core that the process may use.
pub fn default_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The folder named by `SLIDED_CACHE_DIR`, or else one in the user's cache folder.
pub fn default_cache_dir() -> Option<PathBuf> {
    if let Some(named) = std::env::var_os("SLIDED_CACHE_DIR").filter(|name| !name.is_empty()) {
        return Some(named.into());
    }
    let folder = dirs::cache_dir()?.join("slided");
    // On Windows the user's cache folder is also the data folder. The store must not be in a folder
    // that may be deleted, so the tables go one level down.
    let holds_store = dirs::cache_dir() == dirs::data_local_dir();
    Some(if holds_store { folder.join("cache") } else { folder })
}

/// The size in `SLIDED_CACHE_LIMIT`, or else 16 GiB.
pub fn default_cache_limit() -> u64 {
    let named = std::env::var("SLIDED_CACHE_LIMIT").ok().and_then(|text| parse_size(&text).ok());
    named.map_or(DEFAULT_CACHE_LIMIT, |size| size.as_u64())
}

/// Reads a size such as `4GiB`.
pub fn parse_size(text: &str) -> Result<ByteSize, String> {
    if text.trim().parse::<f64>().is_ok_and(|bytes| bytes < MIN_BARE_SIZE as f64) {
        return Err("a number alone counts bytes; give a unit, as in 4GiB".to_owned());
    }
    text.parse()
}

/// The largest board whose proof is spread over a cluster. The subtrees of a larger board would
/// soon exceed the broker's message size.
#[cfg(feature = "cluster")]
pub const MAX_SPREAD_CELLS: usize = 256;

/// The most bytes of subtrees in a worker's report. A broker's default limit is 1 MiB a message.
#[cfg(feature = "cluster")]
pub const MAX_REPORT_BYTES: usize = 256 << 10;
