//! `--server`, `--detach` and `jobs`, against a daemon on loopback.

use crate::daemon::Daemon;
use crate::{BOARD, HARD, Ran, command, finish};

fn ask(daemon: &Daemon, args: &[&str]) -> Ran {
    finish(command(args).env("SLIDED_SERVER", daemon.url()), b"")
}

#[test]
fn a_daemon_gives_what_this_process_does() {
    let daemon = Daemon::start(&[]);
    let commands: [&[&str]; 7] = [
        &["solve", BOARD],
        &["solve", "2 1/3 0"],
        &["solve", "--batch", "examples/puzzles/batch.tsv"],
        &["query", "--moves", "examples/puzzles/huarong.in"],
        &["hint", BOARD],
        &["verify", BOARD, "UURDDR"],
        &["scramble", "--shape", "4x4", "--seed", "3"],
    ];
    for args in commands {
        let local = crate::run(args);
        ask(&daemon, args).exits(local.code.unwrap()).prints(&local.stdout);
    }
}

#[test]
fn a_detached_job_is_listed_read_and_cancelled() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let id = ask(&daemon, &["solve", "--detach", HARD]).exits(0).stdout.trim().to_owned();
    assert_eq!(ask(&daemon, &["jobs", "list"]).column(0), [&id]);

    let snapshots = std::iter::repeat_with(|| ask(&daemon, &["jobs", "best", &id]));
    let best = snapshots.take(1000).find(|ran| ran.code != Some(4)).unwrap();
    let best = best.exits(0).says(&["bounded", "still running"]).stdout;
    assert_eq!(ask(&daemon, &["jobs", "cancel", &id]).exits(0).column(1), ["bounded"]);

    let last = &ask(&daemon, &["jobs", "watch", "--json", &id]).exits(0).json()[0];
    assert_eq!(last["stopped_by"], "cancellation");
    assert!(last["length"].as_u64().unwrap() <= best.lines().count() as u64);
    ask(&daemon, &["jobs", "watch", "no-such-job"]).exits(1).says(&["NotFound"]);
}

#[test]
fn a_detached_batch_prints_a_job_for_each_item() {
    let daemon = Daemon::start(&[]);
    let ran =
        ask(&daemon, &["solve", "--batch", "--detach", "examples/puzzles/batch.tsv"]).exits(0);
    assert_eq!(ran.column(0), ["one-move", "hardest", "two-rows", "two-blanks"]);
    ask(&daemon, &["jobs", "watch", ran.column(1)[1]]).exits(0).says(&["optimal: 31 moves"]);
}

#[test]
fn no_daemon_is_a_failure() {
    let mut daemon = Daemon::start(&[]);
    daemon.kill();
    ask(&daemon, &["solve", BOARD]).exits(1).says(&["cannot reach"]);
}

#[test]
fn watching_gives_up_on_a_server_that_never_answered() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    crate::run(&["jobs", "watch", "any", "--server", &url]).exits(1);
}

#[cfg(unix)]
#[test]
fn waiting_for_a_full_queue_is_announced_and_can_be_interrupted() {
    use std::io::{BufRead, BufReader};

    use rustix::process::{Pid, Signal, kill_process};

    let daemon = Daemon::start(&["--threads", "1", "--max-jobs", "1"]);
    ask(&daemon, &["solve", "--detach", HARD]).exits(0);
    let mut child = command(&["solve", BOARD, "--server", daemon.url()]).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("the queue is full"));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(notes.next().unwrap().unwrap().contains("interrupted"));
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
