//! Replays `commands.txt`, a transcript of the released binary.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

#[path = "../support/daemon.rs"]
mod daemon;
#[path = "../support/mod.rs"]
mod support;

#[test]
fn commands_print_and_exit_as_released() {
    let (daemon, scratch) = (daemon::Daemon::start(&[]), tempfile::tempdir().unwrap());
    let folder = Path::new(env!("CARGO_BIN_EXE_slided")).parent().unwrap();
    let cases: Vec<_> = include_str!("commands.txt").split("\n$ ").skip(1).collect();
    assert!(cases.len() > 80);

    let mut differences = Vec::new();
    for case in cases {
        let (command, released) = case.split_once('\n').unwrap();
        let output = Command::new("sh")
            .args(["-c", command])
            .env_clear()
            .env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
            .env("SLIDED_CACHE_DIR", scratch.path().join("cache"))
            .env("SCRATCH", scratch.path())
            .env("URL", daemon.url())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let now = format!("{stdout}[exit {}]", output.status.code().unwrap());
        let (old, new) = (released.trim_end().lines(), now.lines());
        if old.clone().count() != new.clone().count() || !old.zip(new).all(line_is_kept) {
            differences.push(format!("$ {command}\nreleased:\n{released}\nnow:\n{now}\n"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// A JSON object may gain keys. Anything else stays the same to the letter.
fn line_is_kept((released, now): (&str, &str)) -> bool {
    let (Ok(Value::Object(old)), Ok(Value::Object(new))) =
        (serde_json::from_str(released), serde_json::from_str(now))
    else {
        return released == now;
    };
    old.iter().all(|(key, value)| match value.as_str() {
        Some("<number>") => new.get(key).is_some_and(Value::is_number),
        Some("<text>") => new.get(key).is_some_and(Value::is_string),
        _ => new.get(key) == Some(value),
    })
}

#[test]
fn every_released_flag_is_still_offered() {
    let (engine, remote) = ("threads memory cache-dir", "server tls-ca token-file");
    let (puzzle, output) = ("goal shape time-limit node-limit json", "move-style states json svg");
    let serve = "listen data-dir max-jobs retention tls-cert tls-key token-file insecure \
                 metrics-listen log log-format";
    let commands: [(&str, &[&str]); 13] = [
        ("solve", &[puzzle, output, engine, remote, "format batch detach fresh priority"]),
        ("query", &[engine, remote, "moves svg"]),
        ("verify", &[puzzle, engine, remote, "format move-style batch replay-only"]),
        ("hint", &[puzzle, engine, remote, "format move-style"]),
        ("scramble", &[puzzle, engine, remote, "seed count distance"]),
        ("serve", &[engine, serve]),
        ("jobs list", &[remote, "json"]),
        ("jobs watch", &[remote, output]),
        ("jobs best", &[remote, output]),
        ("jobs cancel", &[remote, "json"]),
        ("tables build", &[engine, "goal shape"]),
        ("tables list", &[engine]),
        ("tables clear", &[engine]),
    ];
    for (command, flags) in commands {
        let mut slided = Command::new(env!("CARGO_BIN_EXE_slided"));
        let help = slided.args(command.split(' ')).arg("--help").output().unwrap().stdout;
        let help = String::from_utf8(help).unwrap();
        let offered: Vec<_> =
            help.lines().filter_map(|line| line.split_whitespace().next()).collect();
        for flag in flags.iter().flat_map(|flags| flags.split(' ')) {
            assert!(offered.contains(&&*format!("--{flag}")), "{command} --{flag}");
            let variable = format!("SLIDED_{}=", flag.to_uppercase().replace('-', "_"));
            assert!(help.contains(&variable), "{command}: {variable}");
        }
    }
}
