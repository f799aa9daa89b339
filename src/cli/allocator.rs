//! Makes glibc return freed memory, so that the memory budget also bounds the resident memory.

#![allow(unsafe_code)]

use std::time::Duration;

use crate::engine::limits::address_space_limit;
use crate::runtime::MemoryBudget;

/// Blocks of this size get pages of their own, which go back to the system when they are freed.
/// Left alone, glibc raises this threshold to the size of each such block, up to 32 MiB.
const MMAP_THRESHOLD: i32 = 256 << 10;

/// Free memory at the top of a heap is kept up to this size. With glibc's 128 KiB, each small job
/// would give pages back and fault them in again.
const TRIM_THRESHOLD: i32 = 2 << 20;

const TRIM_INTERVAL: Duration = Duration::from_millis(100);

/// To be called before any thread is started.
pub(super) fn configure() {
    // SAFETY: mallopt takes no pointers, and no other thread is allocating.
    let set = |setting, value| unsafe { libc::mallopt(setting, value) };
    set(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD);
    set(libc::M_TRIM_THRESHOLD, TRIM_THRESHOLD);
    // Each thread's arena would take 64 MiB of address space, whether it is used or not.
    if address_space_limit().is_some() {
        set(libc::M_ARENA_MAX, 1);
    }
}

/// Returns the free pages in the middle of the heap, which glibc never does by itself, whenever
/// resident - reserved > 32 MiB + budget / 10. Otherwise the daemon could keep a whole budget of
/// small blocks that were freed, beside a whole budget of large ones.
pub(super) async fn trim_periodically(budget: MemoryBudget) {
    let margin = (32 << 20) + budget.limit() / 10;
    let mut last_checked = 0;
    loop {
        tokio::time::sleep(TRIM_INTERVAL).await;
        let reserved = budget.used();
        // An idle daemon does no more than this comparison.
        if reserved == std::mem::replace(&mut last_checked, reserved) {
            continue;
        }
        if resident_bytes().is_some_and(|resident| resident > reserved + margin) {
            // SAFETY: malloc_trim takes no pointers, and locks each arena while it works on it.
            unsafe { libc::malloc_trim(0) };
        }
    }
}

fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}
