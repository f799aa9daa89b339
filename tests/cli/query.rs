//! `query`.

use crate::pipe;

const ROOM: &str = "1 1 1\n1 1 0\n";

#[test]
fn bad_queries_do_not_stop_the_others() {
    let queries = [
        ("1 2 1 1 2 2", "4"),
        ("1 2 1 1 1 1", "0"),
        ("1 2 1 1 2 3", "-1"),
        ("1 2 1 1 3 1", "invalid"),
        ("0 2 1 1 1 1", "invalid"),
        ("1 2 -1 99999999999 1 1", "invalid"),
        ("2 3 1 1 1 1", "invalid"),
        ("1 1 1 1 1 1", "invalid"),
    ];
    let (input, output): (String, String) =
        queries.iter().map(|(query, answer)| (format!("{query}\n"), format!("{answer}\n"))).unzip();
    pipe(&["query"], format!("2 3 8\n{ROOM}{input}")).exits(2).prints(&output).says(&["line 7"]);
}

#[test]
fn moves_count_from_one() {
    pipe(&["query", "--moves"], format!("2 3 2\n{ROOM}2 2 1 1 1 2\n1 2 1 1 2 3\n"))
        .exits(0)
        .prints("2\nMOVE 0: [1,2] -> [2,2]\nMOVE 1: [1,1] -> [1,2]\n-1\n");
}

#[test]
fn more_queries_than_one_call_takes_are_split() {
    let input = format!("2 3 100002\n{ROOM}{}", "1 2 1 1 1 2\n1 2 1 1 2 2\n".repeat(50_001));
    assert!(pipe(&["query"], input).exits(0).stdout == "1\n4\n".repeat(50_001));
}

#[test]
fn a_broken_file_is_refused_with_its_place() {
    pipe(&["query"], "2 3 1\n1 1 1\n1 7 0\n1 2 1 1 2 2\n")
        .exits(2)
        .prints("")
        .says(&["line 3, column 3"]);
    pipe(&["query"], "0 0 0\n").exits(2);
}
