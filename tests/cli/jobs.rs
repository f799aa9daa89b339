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

#[test]
fn jobs_are_filtered_cancelled_and_deleted_by_label_and_state() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let labels = |filter: &[&str]| {
        let listed = ask(&daemon, &[&["jobs", "list", "--labels"], filter].concat()).exits(0);
        listed.column(6).join(" ")
    };
    ask(&daemon, &["solve", "--batch", &format!("a\t{BOARD}\n=b\t1 2/0 3")]).exits(0);
    for label in ["long", "long", "other"] {
        ask(&daemon, &["solve", "--detach", "--label", label, HARD]).exits(0);
    }
    assert_eq!(labels(&["--limit", "2"]), "other long");
    assert_eq!(labels(&["--detached"]), "other long long");
    assert_eq!(labels(&["--attached", "--label", "=b"]), "'=b");
    assert_eq!(ask(&daemon, &["jobs", "list", "--json", "--label", "=b"]).json()[0]["label"], "=b");

    ask(&daemon, &["jobs", "cancel"]).exits(2).says(&["--all"]);
    ask(&daemon, &["jobs", "cancel", "--label", "long"]).exits(0).prints("cancelled 2 jobs\n");
    assert_eq!(labels(&["--state", "unfinished"]), "other");
    ask(&daemon, &["jobs", "delete", "--all"])
        .exits(0)
        .prints("deleted 4 jobs\n")
        .says(&["kept 1"]);
    assert_eq!(labels(&[]), "other");
}

#[test]
fn a_unique_beginning_of_an_id_names_its_job() {
    let daemon = Daemon::start(&[]);
    let submit = |board| ask(&daemon, &["solve", "--detach", board]).stdout.trim().to_owned();
    let (first, second) = (submit(BOARD), submit("1 2/0 3"));
    let shared = first.bytes().zip(second.bytes()).take_while(|(a, b)| a == b).count();

    ask(&daemon, &["jobs", "watch", &first[..=shared]]).exits(0).says(&["6 moves"]);
    ask(&daemon, &["jobs", "watch", &second[..=shared]]).exits(0).says(&["1 move"]);
    ask(&daemon, &["jobs", "delete", &first[..shared]]).exits(2).says(&[&first, &second]);
    ask(&daemon, &["jobs", "delete", ""]).exits(1);
    ask(&daemon, &["jobs", "delete", &first[..=shared]]).exits(0).prints("deleted 1 job\n");
    ask(&daemon, &["jobs", "delete", &first]).exits(1).says(&["NotFound"]);
    assert_eq!(ask(&daemon, &["jobs", "list"]).column(0), [&second]);
}

#[test]
fn status_shows_the_queue_and_the_budget() {
    let daemon = Daemon::start(&["--threads", "1", "--memory", "256MiB", "--max-jobs", "7"]);
    ask(&daemon, &["solve", "--detach", HARD]).exits(0);
    let status = &ask(&daemon, &["status", "--json"]).exits(0).json()[0];
    let number = |key| status[key].as_u64().unwrap();
    assert_eq!(number("running_jobs") + number("queued_jobs"), 1);
    assert_eq!((number("threads"), number("max_jobs"), number("memory_limit")), (1, 7, 256 << 20));
    assert!(ask(&daemon, &["status"]).exits(0).stdout.contains("store    healthy"));
    crate::run(&["status"]).exits(1).says(&["--server"]);
}

#[test]
fn a_batch_is_sent_only_the_moves_that_it_prints() {
    use std::net::{Shutdown, TcpListener, TcpStream};

    let daemon = Daemon::start(&[]);
    // Each of 200 tiles on a line passes 201 blanks.
    let line = format!("[{}{}]", "0,".repeat(201), itertools::join(1..=200, ","));
    let bytes_received = |flags: &[&str]| {
        let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", proxy.local_addr().unwrap());
        let args = [&["solve", "--batch", "--server", &url, &line], flags].concat();
        std::thread::scope(|scope| {
            let ran = scope.spawn(|| crate::run(&args).exits(0));
            let (client, _) = proxy.accept().unwrap();
            let server = TcpStream::connect(daemon.url().trim_start_matches("http://")).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            scope.spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
            let mut bytes = 0;
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = std::io::Read::read(&mut &server, &mut buffer) {
                bytes += count;
                _ = std::io::Write::write_all(&mut &client, &buffer[..count]);
            }
            assert!(ran.join().unwrap().stdout.contains("40200"));
            bytes
        })
    };
    assert!(bytes_received(&[]) < 40_000 && bytes_received(&["--json"]) > 400_000);
}
