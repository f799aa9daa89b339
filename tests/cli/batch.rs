//! `solve --batch`.

use std::io::{BufRead, BufReader, Write};

use crate::{BOARD, HARD, command, pipe};

const SOLVE: &[&str] = &["solve", "--batch"];

#[test]
fn every_item_is_answered_in_order() {
    let batch = format!("{BOARD}\n\nodd\t2 1/3 0\ntypo\t1 2/z 0\nchecked\t6\t{BOARD}\n");
    pipe(SOLVE, batch)
        .exits(2)
        .prints("1\toptimal\t6\t6\nodd\tunsolvable\t-\t-\ntypo\tinvalid\t-\t-\nchecked\toptimal\t6\t6\n")
        .says(&["typo: invalid: line 4, column 10", "odd: unsolvable"]);
}

#[test]
fn the_gravest_item_decides_the_exit_code() {
    let (wrong, unsolvable) = (format!("a\t8\t{BOARD}\n"), "b\t2 1/3 0\n");
    pipe(SOLVE, unsolvable).exits(3);
    pipe(SOLVE, format!("{wrong}{unsolvable}")).exits(5).says(&["a: expected 8 moves, but 6"]);
    pipe(SOLVE, format!("a\t4\t{BOARD}")).exits(5);
    pipe(SOLVE, "a\t4\t2 1/3 0").exits(5);
    pipe(SOLVE, format!("{wrong}1 1/1 0")).exits(2);
    pipe(SOLVE, "").exits(2).says(&["no puzzle"]);
}

#[test]
fn a_slow_item_keeps_its_place_and_the_limit_is_for_each() {
    let hard = std::fs::read_to_string(HARD).unwrap().lines().skip(1).collect::<Vec<_>>().join("/");
    let ran = pipe(
        &["solve", "--batch", "--time-limit", "400ms"],
        format!("{hard}\n{BOARD}\n").repeat(2),
    );
    assert_eq!(ran.exits(0).column(1), ["bounded", "optimal", "bounded", "optimal"]);
}

#[test]
fn a_long_batch_loses_nothing() {
    let ran = pipe(&["solve", "--batch", "--json"], "1 2/0 3\n0 2/1 3\n".repeat(3000)).exits(0);
    let answers = ran.json();
    assert_eq!(answers.len(), 6000);
    for (index, answer) in answers.iter().enumerate() {
        assert_eq!(answer["id"], (index + 1).to_string());
        assert_eq!(answer["length"], index % 2 + 1);
    }
}

#[test]
fn answers_come_while_the_input_is_still_open() {
    let mut child = command(SOLVE).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for id in 1..=2 {
        writeln!(stdin, "{BOARD}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), format!("{id}\toptimal\t6\t6"));
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn ids_are_harmless_in_a_table_and_exact_in_json() {
    let long = "x".repeat(5000);
    let batch = format!("=1+1\t{BOARD}\na\u{202e}\u{2028}b\t{BOARD}\n{long}\t2 1/3 0\n");
    let plain = pipe(SOLVE, &batch).exits(3);
    assert_eq!(plain.column(0), ["'=1+1", r"a\u{202e}\u{2028}b", &long]);
    assert!(plain.stderr.len() < 500, "{}", plain.stderr);
    let answers = pipe(&["solve", "--batch", "--json"], &batch).json();
    let ids = answers.iter().map(|answer| answer["id"].as_str().unwrap());
    assert!(ids.eq(["=1+1", "a\u{202e}\u{2028}b", &long]));
}

#[test]
fn a_flag_without_effect_gets_a_note_unless_it_is_only_in_the_environment() {
    let styled = ["solve", "--batch", "--move-style", "tiles"];
    pipe(&styled, BOARD).exits(0).says(&["--move-style has no effect"]);
    assert_eq!(pipe(&[&styled[..], &["--json"]].concat(), BOARD).exits(0).stderr, "");
    let from_environment =
        crate::finish(command(SOLVE).env("SLIDED_STATES", "1"), BOARD.as_bytes());
    assert_eq!(from_environment.exits(0).stderr, "");
    pipe(&["scramble", "--shape", "2x2", "--time-limit", "1s"], "").says(&["without --distance"]);
}

#[test]
fn invalid_input_is_one_json_object_in_every_command() {
    let commands: [&[&str]; 7] = [
        &["solve", "1 2/3"],
        &["solve", "--batch"],
        &["solve", "--shape", "0x0"],
        &["hint", "1 2/3"],
        &["verify", "1 2/3", "U"],
        &["verify", BOARD, "?"],
        &["scramble", "--shape", "3x3", "--distance", "99"],
    ];
    for args in commands {
        let objects = pipe(&[args, &["--json"]].concat(), "").exits(2).json();
        let [object] = &objects[..] else { panic!("{args:?}: {objects:?}") };
        let key = if args[0] == "verify" { "verdict" } else { "outcome" };
        assert!(object[key] == "invalid" && object["reason"].is_string(), "{args:?}: {object}");
    }
}

#[test]
fn ids_keep_their_letters_in_every_documented_encoding() {
    let ids = ["é", "Müller", "Zoë’s café", "Ångström", "año 1", "Straße", "œuvre", "ÄÖÜ", "€5"];
    let text = ids.map(|id| format!("{id}\t1 2/0 3\r\n")).concat();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = encoding_rs::WINDOWS_1252.encode(&text).0.into_owned();
    for bytes in [text.into_bytes(), utf16, windows] {
        assert_eq!(pipe(SOLVE, bytes).exits(0).column(0), ids);
    }
}

#[test]
fn a_line_that_is_skipped_after_the_last_item_gets_its_note() {
    pipe(SOLVE, format!("a\t{BOARD}\n# b\t1 2/0 3\n")).exits(0).says(&["line 2", "skipped"]);
}
