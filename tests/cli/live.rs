//! Live solutions, and Ctrl-C.

use std::io::{BufRead, BufReader};

use itertools::Itertools;
use serde_json::Value;

use crate::daemon::Daemon;
use crate::{BOARD, HARD, command, pipe, run};

/// Replays a printed solution of [`HARD`] with the cells as plain numbers.
fn assert_solves_hard(answer: &Value) {
    let text = std::fs::read_to_string(HARD).unwrap();
    let rows = text.lines().skip(1);
    let mut cells =
        rows.flat_map(str::split_whitespace).map(|it| it.parse().unwrap()).collect_vec();
    let moves = answer["moves"].as_array().unwrap();
    for next in moves {
        let [(a, b), (c, d)] = ["source", "target"]
            .map(|key| (next[key][0].as_u64().unwrap(), next[key][1].as_u64().unwrap()));
        let (source, target) = ((6 * a + b) as usize, (6 * c + d) as usize);
        assert_eq!((a.abs_diff(c) + b.abs_diff(d), cells[target]), (1, 0));
        cells.swap(source, target);
    }
    assert_eq!(cells, (1..36).chain([0]).collect_vec());
    assert_eq!(answer["length"], moves.len());
}

#[test]
fn a_live_solve_ends_with_its_final_answer() {
    let answers = run(&["solve", "--live", "--json", BOARD]).exits(0).json();
    let (last, live) = answers.split_last().unwrap();
    assert!(!live.is_empty() && live.iter().all(|answer| answer["final"] == false));
    assert_eq!((&last["final"], &last["outcome"]), (&true.into(), &"optimal".into()));
    assert_eq!(live[live.len() - 1]["moves"], last["moves"]);
    assert!(run(&["solve", "--json", BOARD]).json()[0].get("final").is_none());

    let text = run(&["solve", "--live", "--move-style", "tiles", BOARD]);
    assert!(text.exits(0).says(&["found: 6 moves"]).stdout.ends_with(&"7 4 1 2 5 8\n".repeat(2)));
    assert_eq!(run(&["solve", "--live", "--json", "2 1/3 0"]).exits(3).json()[0]["final"], true);
}

#[test]
fn live_is_refused_where_it_cannot_work() {
    pipe(&["solve", "--live", "--batch"], BOARD).exits(2).says(&["--live", "--batch"]);
}

#[test]
fn a_watcher_gets_shorter_solutions_while_the_job_runs() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let server = ["--server", daemon.url()];
    let job = run(&[&["solve", "--detach", HARD], &server[..]].concat()).exits(0).stdout;
    let watch = [&["jobs", "watch", "--live", "--json", job.trim()], &server[..]].concat();
    let mut watcher = command(&watch).spawn().unwrap();
    let lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let mut answers = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());

    // The job has no limit, so these cannot have waited for its end.
    let mut seen = vec![answers.next().unwrap()];
    run(&[&["jobs", "cancel", job.trim()], &server[..]].concat()).exits(0);
    seen.extend(answers);
    assert!(watcher.wait().unwrap().success());
    seen.iter().for_each(assert_solves_hard);
    let (last, live) = seen.split_last().unwrap();
    let lengths = live.iter().map(|answer| answer["length"].as_u64().unwrap()).collect_vec();
    assert!(lengths.is_sorted_by(|a, b| a > b), "{lengths:?}");
    assert_eq!((&last["final"], last["length"].as_u64()), (&true.into(), lengths.last().copied()));
}

#[cfg(unix)]
mod ctrl_c {
    use std::io::Read;

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    #[test]
    fn ends_a_live_solve_with_its_best_solution() {
        let mut child = command(&["solve", "--live", "--json", HARD]).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next().unwrap().unwrap();
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        let last: Value = serde_json::from_str(&lines.last().unwrap().unwrap()).unwrap();
        assert_eq!((&last["final"], &last["stopped_by"]), (&true.into(), &"cancellation".into()));
        assert_solves_hard(&last);
        assert!(child.wait().unwrap().success());
    }

    #[test]
    fn ends_a_command_that_is_blocked_on_its_output() {
        // Every tile of a long line moves once, and the boards on the way overfill any pipe.
        let line = format!("[{}]", (0..1000).join(","));
        let mut child = command(&["solve", "--states", &line]).spawn().unwrap();
        let mut stdout = child.stdout.take().unwrap();
        stdout.read_exact(&mut [0]).unwrap();
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}
