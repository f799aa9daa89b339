//! The `slided` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    configure_allocator();
    slided::run_command_line()
}

/// Makes glibc return freed memory, so that the memory budget also bounds the resident memory.
///
/// By default, glibc raises its mmap threshold to the size of each large block that is freed, up to
/// 32 MiB, and from then on keeps such blocks. It also gives each thread an arena, which takes
/// 64 MiB of address space and whose free memory no other thread can use.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn configure_allocator() {
    for (setting, value) in [(libc::M_MMAP_THRESHOLD, 256 << 10), (libc::M_ARENA_MAX, 1)] {
        // SAFETY: mallopt takes no pointers, and no other thread has been started yet.
        unsafe { libc::mallopt(setting, value) };
    }
}
