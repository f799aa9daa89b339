//! Times whole processes.

use std::io::{Seek, Write};
use std::process::Command;
use std::time::Instant;

use wait4::Wait4;

pub struct Run {
    pub stdout: String,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_bytes: u64,
}

impl Run {
    pub fn peak_megabytes(&self) -> u64 {
        self.peak_bytes / 1_000_000
    }
}

/// Runs a command, which must succeed.
pub fn run(command: Command) -> Run {
    run_on(command, "")
}

/// Input and output are files, so that this process takes no core from the one it times.
pub fn run_on(command: Command, input: &str) -> Run {
    run_allowing(command, input, &[0])
}

/// Runs a command, which must end with one of these exit codes.
pub fn run_allowing(mut command: Command, input: &str, codes: &[i32]) -> Run {
    let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
    stdin.write_all(input.as_bytes()).unwrap();
    stdin.rewind().unwrap();
    command.stdin(stdin).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    // On Linux a child inherits its parent's peak memory, so reset that to what is in use now.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let started = Instant::now();
    let ended = command.spawn().unwrap().wait4().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    let [stdout, stderr] = [stdout, stderr].map(|mut file| {
        file.rewind().unwrap();
        std::io::read_to_string(file).unwrap()
    });
    let is_allowed = ended.status.code().is_some_and(|code| codes.contains(&code));
    assert!(is_allowed, "{command:?} ended with {}: {stderr}", ended.status);
    let cpu_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Run { stdout, seconds, cpu_seconds, peak_bytes: ended.rusage.maxrss }
}

/// The run of median time among `count`.
pub fn median_of(count: usize, run: impl FnMut() -> Run) -> Run {
    let mut runs: Vec<Run> = std::iter::repeat_with(run).take(count).collect();
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    runs.swap_remove(count / 2)
}
