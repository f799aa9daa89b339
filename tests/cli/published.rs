//! Published puzzles with known answers.

use std::fs;

use crate::support::{data, data_rows};
use crate::{Ran, run};

fn path(name: &str) -> String {
    data(name).to_str().unwrap().to_owned()
}

/// `length` is a number or `unsolvable`.
#[track_caller]
fn assert_proves(name: &str, ran: Ran, length: &str) {
    let Ok(length) = length.parse::<usize>() else {
        return assert_eq!(ran.code, Some(3), "{name}: {ran:?}");
    };
    assert!(ran.stderr.contains("optimal:") && ran.code == Some(0), "{name}: {ran:?}");
    assert_eq!(ran.stdout.lines().count(), length, "{name}");
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn noip_cases_match_byte_for_byte() {
    let numbered = (1..=20).map(|case| format!("{case:02}"));
    for case in numbered.chain(["sample", "open30"].map(String::from)) {
        let answers = fs::read_to_string(data(&format!("noip2013/{case}.ans"))).unwrap();
        run(&["query", &path(&format!("noip2013/{case}.in"))]).exits(0).prints(&answers);
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn princeton_files_are_right() {
    let rows = data_rows("princeton/expected.tsv");
    assert_eq!(rows.len(), 150);
    for row in rows {
        let (file, length) = (path(&format!("princeton/{}", row[0])), &row[1]);
        match length.parse::<u64>() {
            // These proofs belong to the benchmark; here the bounds must hold the truth between them.
            Ok(length @ 70..) => {
                let answer = &run(&["solve", &file, "--json", "--time-limit", "500ms"]).json()[0];
                let [bound, best] =
                    ["lower_bound", "length"].map(|key| answer[key].as_u64().unwrap());
                assert!((bound..=best).contains(&length), "{file}: {bound} to {best}");
            }
            _ => assert_proves(&file, run(&["solve", &file]), length),
        }
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn korfs_hundred_are_proven_in_one_batch() {
    let ran = run(&["solve", "--batch", "--goal", "first", &path("korf100.tsv")]);
    let line = |row: &Vec<String>| format!("{}\toptimal\t{1}\t{1}\n", row[0], row[1]);
    ran.exits(0).prints(&data_rows("korf100.tsv").iter().map(line).collect::<String>());
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn boards_that_other_solvers_got_wrong_are_right() {
    for row in &data_rows("cases.tsv")[1..] {
        let [name, shape, length, start, goal] = &row[..] else { panic!("{row:?}") };
        assert_proves(name, run(&["solve", start, "--shape", shape, "--goal", goal]), length);
    }
}
