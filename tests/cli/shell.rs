//! Life in a shell: help, completions, the environment, pipes and Ctrl-C.

use std::io::{BufRead, BufReader};

use crate::{BOARD, HARD, Ran, command, finish, run};

#[test]
fn every_command_has_examples_and_completions() {
    let completions = run(&["completions", "bash"]).exits(0).stdout;
    for name in ["solve", "query", "verify", "hint", "scramble", "jobs", "tables"] {
        assert!(run(&[name, "--help"]).exits(0).stdout.contains("Examples:"), "{name}");
        assert!(completions.contains(&format!("slided,{name})")), "{name}");
    }
}

#[test]
fn flags_are_environment_variables_and_beat_them() {
    let settings = [("SLIDED_GOAL", "first"), ("SLIDED_JSON", "1"), ("SLIDED_SERVER", "")];
    let length =
        |args| finish(command(args).envs(settings), b"").exits(0).json()[0]["length"].take();
    assert_eq!(length(&["solve", BOARD]), 24);
    assert_eq!(length(&["solve", BOARD, "--goal", "last"]), 6);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let commands: [&[&str]; 4] = [
        &["solve", BOARD],
        &["solve", "--batch", "--json", BOARD],
        &["scramble", "--shape", "4x4", "--seed", "1", "--count", "100000"],
        &["completions", "zsh"],
    ];
    for args in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = finish(command(args).stdout(writer), b"").exits(0);
        assert!(!ran.stderr.contains("error") && !ran.stderr.contains("panic"), "{ran:#?}");
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_prints_the_best_solution_so_far() {
    use rustix::process::{Pid, Signal, kill_process};

    // The note about the distant proof shows that the search is under way.
    let mut child = command(&["solve", HARD, "--memory", "64MiB"]).spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(stderr.any(|line| line.contains("more than an hour")));
    for _ in 0..2 {
        // Twice at once, as `timeout` does it.
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    }
    let moves = Ran::from(child.wait_with_output().unwrap()).exits(0).stdout;
    assert!(stderr.any(|line| line.starts_with("bounded") && line.contains("cancellation")));
    crate::pipe(&["verify", "--replay-only", HARD], moves).exits(0);
}

#[test]
fn tables_are_built_listed_and_cleared() {
    let cache = tempfile::tempdir().unwrap();
    let tables = |args: &[&str]| {
        run(&[&["tables"], args, &["--cache-dir", cache.path().to_str().unwrap()]].concat())
            .exits(0)
    };
    let built = tables(&["build", "--shape", "3x4"]);
    let mut files = built.column(3);
    assert!(!files.is_empty() && files.iter().all(|file| std::fs::exists(file).unwrap()));
    let listed = tables(&["list"]);
    files.retain(|file| !listed.column(3).contains(file));
    assert_eq!(files, [""; 0]);
    tables(&["clear"]);
    tables(&["list"]).prints("");
}

#[test]
fn the_cache_keeps_to_its_limit() {
    let cache = tempfile::tempdir().unwrap();
    let tables = |args: &[&str], limit: u64| {
        let mut command = command(&[&["tables"], args].concat());
        command
            .env("SLIDED_CACHE_DIR", cache.path())
            .env("SLIDED_CACHE_LIMIT", format!("{limit}B"));
        finish(&mut command, b"")
    };
    let build = |shape, limit| tables(&["build", "--shape", shape], limit);
    let bytes = |ran: &Ran| ran.column(2).iter().map(|it| it.parse::<u64>().unwrap()).sum::<u64>();
    let list = || tables(&["list"], 0).exits(0);

    let needed = bytes(&build("3x3", 1 << 30).exits(0));
    tables(&["clear"], 0).exits(0);
    build("3x3", needed - 1).exits(1).says(&["too small", "--cache-limit"]).prints("");
    assert!((1..needed).contains(&bytes(&list())));

    tables(&["clear"], 0).exits(0);
    build("2x3", needed).exits(0);
    let built = build("3x3", needed).exits(0);
    list().prints(&built.stdout);

    tables(&["build", "--shape", "2x3", "--cache-limit", "1B"], needed).exits(1).says(&["of 1 B"]);
    list().prints(&built.stdout);
    // The first tables of this shape would fit, and evict the others.
    build("3x4", needed).exits(1).says(&["too small"]);
    list().prints(&built.stdout);
    run(&["solve", BOARD, "--cache-limit", "16"]).exits(2).says(&["give a unit"]);
}

#[cfg(unix)]
#[test]
fn a_read_only_cache_is_used_whatever_its_limit() {
    use std::os::unix::fs::PermissionsExt;
    let cache = tempfile::tempdir().unwrap();
    let folder = ["--cache-dir", cache.path().to_str().unwrap()];
    let build = || run(&[&["tables", "build", "--shape", "3x3"], &folder[..]].concat()).exits(0);
    let set_mode = |path: &str, mode| {
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode)).unwrap();
    };
    let built = build();
    built.column(3).iter().for_each(|file| set_mode(file, 0o444));
    set_mode(folder[1], 0o555);
    let solve = ["solve", "8 6 7/2 5 4/3 0 1", "--cache-limit", "1B"];
    let (solved, again) = (run(&[&solve[..], &folder].concat()), build());
    set_mode(folder[1], 0o755);
    assert_eq!(solved.exits(0).stdout.lines().count(), 31);
    assert_eq!((again.stdout, again.stderr), (built.stdout, built.stderr));
}

#[test]
fn each_damaged_table_file_is_rebuilt() {
    let cache = tempfile::tempdir().unwrap();
    let folder = cache.path().to_str().unwrap();
    let build = || run(&["tables", "build", "--shape", "3x3", "--cache-dir", folder]).exits(0);
    let built = build();
    assert!(built.column(3).len() > 2);
    for file in built.column(3) {
        let sound = std::fs::read(file).unwrap();
        let mut flipped = sound.clone();
        flipped[sound.len() / 2] ^= 1;
        for damaged in [&flipped[..], &sound[..sound.len() - 8]] {
            std::fs::write(file, damaged).unwrap();
            assert!(build().stderr.contains("will be rebuilt"), "{file}");
            assert!(std::fs::read(file).unwrap() == sound, "{file}");
        }
    }
}
