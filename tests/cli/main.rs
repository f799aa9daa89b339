//! The command line, driven as a user would: the real binary, files and pipes.

mod analysis;
mod batch;
mod blocks;
#[path = "../support/daemon.rs"]
mod daemon;
mod files;
mod jobs;
mod live;
mod pictures;
mod published;
mod query;
mod reading;
mod shell;
mod solve;
#[path = "../support/mod.rs"]
mod support;

use std::io::Write;
use std::process::{Command, Stdio};

/// Six moves from the goal `last`, by one route only.
const BOARD: &str = "4 1 3/7 2 6/0 5 8";

/// A 6x6 board whose proof is out of reach.
const HARD: &str = "examples/puzzles/35-puzzle.txt";

/// The binary, untouched by the settings of whoever runs the tests.
fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_slided"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("SLIDED_") {
            command.env_remove(name);
        }
    }
    command.args(args).env("SLIDED_CACHE_DIR", support::shared_cache());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(args: &[&str]) -> Ran {
    pipe(args, "")
}

fn pipe(args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    finish(&mut command(args), input.as_ref())
}

fn finish(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A command that refuses its arguments never reads.
        scope.spawn(move || stdin.write_all(input));
        Ran::from(child.wait_with_output().unwrap())
    })
}

#[derive(Debug)]
struct Ran {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    fn prints(self, stdout: &str) -> Self {
        assert_eq!(self.stdout, stdout, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn says(self, parts: &[&str]) -> Self {
        assert!(parts.iter().all(|part| self.stderr.contains(part)), "{parts:?}: {self:#?}");
        self
    }

    fn json(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn column(&self, index: usize) -> Vec<&str> {
        self.stdout.lines().map(|line| line.split('\t').nth(index).unwrap()).collect()
    }
}
