//! `query`.

use std::io::{BufWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::{command, pipe};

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
fn lost_line_ends_give_the_same_answers_and_a_note() {
    for input in [
        "2 3 2 1 1 1 1 1 0 1 2 1 1 2 2 1 2 1 1 2 3",
        "2 3 2 111110 1 2 1 1 2 2 1 2 1 1 2 3",
        "2 3 2\n111 110\n1 2 1 1 2 2 1 2 1 1 2 3\n",
    ] {
        pipe(&["query"], input).exits(0).prints("4\n-1\n").says(&["line ends are missing", "2x3"]);
        pipe(&["query"], format!("{input} 1")).exits(2).prints("").says(&["more follows"]);
    }
    pipe(&["query"], "1 2 2 1 1 1 2 1 1 1 2 1 1 1 1 1 1").exits(2).says(&["line 1, query 2"]);
}

#[test]
fn utf_16_is_read_with_and_without_a_byte_order_mark() {
    for mark in ["\u{feff}", ""] {
        let text = format!("{mark}2 3 1\n{ROOM}1 2 1 1 2 2\n").replace('\n', "\r\n");
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        pipe(&["query"], bytes).exits(0).prints("4\n");
    }
}

#[test]
fn a_broken_file_is_refused_with_its_place() {
    pipe(&["query"], "2 3 1\n1 1 1\n1 7 0\n1 2 1 1 2 2\n")
        .exits(2)
        .prints("")
        .says(&["line 3, column 3"]);
    pipe(&["query"], "0 0 0\n").exits(2);
}

#[test]
fn a_file_larger_than_the_memory_is_checked_whole_before_any_answer() {
    // Held in memory, the text and its queries would take 110 MB.
    let (mut file, count) = (BufWriter::new(tempfile::NamedTempFile::new().unwrap()), 2_500_000);
    write!(file, "2 3 {count}\n{ROOM}").unwrap();
    (1..count).for_each(|_| file.write_all(b"1 2 1 1 1 2 ").unwrap());
    let file = file.into_inner().unwrap();
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -d 65536 && exec "$0" query --threads 1 --memory 2MiB "$1""#]);
    let output = limited.arg(env!("CARGO_BIN_EXE_slided")).arg(file.path()).output().unwrap();
    crate::Ran::from(output)
        .exits(2)
        .prints("")
        .says(&["2500000 queries are announced, but 2499999"]);
}

#[test]
fn ctrl_c_ends_a_query_that_is_blocked_on_its_input_or_its_output() {
    let (row, middle) = ("1".repeat(2000), "0".repeat(1998));
    let millions_of_moves = format!("3 2000 1/{row}/1{middle}1/{row}/1 2 1 1 3 2000");
    for reads_stdin in [true, false] {
        let input = if reads_stdin { "-" } else { &millions_of_moves };
        let mut child = command(&["query", "--moves", input]).spawn().unwrap();
        // Kept open, since waiting for the child would close it.
        let mut stdin = child.stdin.take().unwrap();
        if reads_stdin {
            // More than a pipe holds, so the command has begun to read.
            stdin.write_all(&[b'\n'; 1 << 18]).unwrap();
        } else {
            child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        }
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    }
}
