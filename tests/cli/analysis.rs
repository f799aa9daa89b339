//! `verify`, `hint` and `scramble`.

use crate::{BOARD, HARD, pipe, run};

#[track_caller]
fn assert_verdict(moves: &str, code: i32, parts: &[&str]) {
    let ran = run(&["verify", BOARD, moves]).exits(code);
    assert!(parts.iter().all(|part| ran.stdout.contains(part)), "{ran:#?}");
}

#[test]
fn verify_takes_whatever_solve_prints() {
    for style in ["lines", "tiles", "tile-directions", "blank-directions"] {
        for flags in [&[][..], &["--states"], &["--json"], &["--json", "--states"]] {
            let moves = run(&[&["solve", BOARD, "--move-style", style], flags].concat()).stdout;
            let flag = if style == "blank-directions" { &["--move-style", style][..] } else { &[] };
            pipe(&[&["verify", BOARD], flag].concat(), moves)
                .exits(0)
                .prints("solved: 6 moves, optimal (shape 3x3, goal last)\n");
        }
    }
}

#[test]
fn verify_reads_lists_as_people_write_them() {
    assert_verdict("Right!\nDDLUUL", 5, &["illegal: MOVE 0"]);
    for moves in
        ["1. 7\n2. 4\n3. 1\n4. 2\n5. 5\n6. 8", "DDLUUL.", "<answer>DDLUUL</answer>", "D/D/L/U/U/L"]
    {
        assert_verdict(moves, 0, &["solved: 6 moves, optimal"]);
    }
    run(&["verify", BOARD, "My try\nDDLUUL"]).exits(0).says(&["note:", "`My try`"]);
    run(&["verify", BOARD, "I would go down first."]).exits(2).says(&["free prose"]).prints("");
    run(&["verify", BOARD, "missing/moves.txt"]).exits(1).says(&["cannot read"]);
    let refused = run(&["verify", BOARD, "No idea.", "--json"]).exits(2).json();
    assert_eq!(refused[0]["verdict"], "invalid");
}

#[test]
fn verify_says_where_the_moves_end_and_which_was_wasted() {
    let moves = "Answer: down, down, left, left";
    let details =
        ["DDLL", "[[1,3,0],[4,2,6],[7,5,8]]", "remaining distance: 4", "wasted move: MOVE 3"];
    run(&["verify", BOARD, moves]).exits(5).says(&details);
    let batch = format!("=a\t{BOARD}\t{moves}\n");
    pipe(&["verify", "--batch"], &batch).exits(5).says(&details).prints("'=a\tunsolved\t4\t-\n");

    let verdict = &pipe(&["verify", "--batch", "--json"], batch).exits(5).json()[0];
    assert_eq!(
        [&verdict["id"], &verdict["moves_read"], &verdict["final_board"]],
        ["=a", details[0], details[1]]
    );
    assert_eq!([&verdict["remaining_distance"], &verdict["first_wasted_index"]], [4, 3]);
    assert!(verdict["notes"][0].as_str().unwrap().contains("`Answer:`"));
}

#[test]
fn verify_says_what_is_wrong() {
    assert_verdict("D2LU2LRL", 0, &["solved: 8 moves, 2 over the optimum of 6"]);
    assert_verdict("DDL", 5, &["unsolved"]);
    assert_verdict("", 5, &["unsolved"]);
    assert_verdict("7 4 8", 5, &["illegal: MOVE 2: tile 8"]);
    assert_verdict("UURDDR", 5, &["--move-style blank-directions"]);
    run(&["verify", BOARD, "UURDDR", "--move-style", "blank-directions"]).exits(0);
    run(&["verify", BOARD, "DDXU"]).exits(2).says(&["line 1, column 3"]);
}

#[test]
fn verify_grades_a_batch() {
    let batch = format!("a\t{BOARD}\tDDLUULRL\n{BOARD}\tU\nc\t1 2/3 0\t\n");
    pipe(&["verify", "--batch"], &batch)
        .exits(5)
        .prints("a\tsolved\t8\t2\n2\tillegal\t1\t-\nc\tsolved\t0\t0\n");
    let verdicts = pipe(&["verify", "--batch", "--json"], batch + "d\t1 2/3 0\tQ").exits(2).json();
    assert_eq!(verdicts[1]["illegal_index"], 0);
    assert_eq!(verdicts[3]["verdict"], "invalid");
}

#[test]
fn hint_lists_every_optimal_move() {
    run(&["hint", BOARD]).exits(0).prints("distance 6\nMOVE 0: [1,0] -> [2,0]\n");
    // Half way round the ring of a 2x2 board, both ways are as short.
    let ran = run(&["hint", "0 3/2 1", "--move-style", "tiles"]).exits(0);
    let mut lines: Vec<_> = ran.stdout.lines().collect();
    lines.sort();
    assert_eq!(lines, ["2", "3", "distance 6"]);
    run(&["hint", "2 1/3 0"]).exits(3).prints("");
}

#[test]
fn hint_answers_a_batch_in_order() {
    let batch = format!("a\t{BOARD}\n@b\t0 3/2 1\nc\t1 2/3 0\nd\t2 1/3 0\ne\t1 2/3\n");
    let rows = "a\toptimal\t6\t6\t7\n'@b\toptimal\t6\t6\t3; 2\nc\toptimal\t0\t0\t-\n\
                d\tunsolvable\t-\t-\t-\ne\tinvalid\t-\t-\t-\n";
    pipe(&["hint", "--batch", "--move-style", "tiles"], &batch).exits(2).prints(rows);
    let hints = pipe(&["hint", "--batch", "--json"], batch).exits(2).json();
    assert_eq!([&hints[1]["id"], &hints[4]["outcome"]], ["@b", "invalid"]);
    assert_eq!([&hints[0]["distance"], &hints[0]["moves"][0]["tile"]], [6, 7]);
    pipe(&["hint", "--batch"], format!("a\t7\t{BOARD}")).exits(5).says(&["expected 7 moves"]);
}

#[test]
fn a_hint_without_proof_says_so() {
    let ran = run(&["hint", HARD, "--time-limit", "500ms"]).exits(0);
    assert!(ran.stdout.lines().next().unwrap().ends_with("unproven"), "{ran:#?}");
}

#[test]
fn scrambles_feed_solve_and_lie_at_their_distance() {
    let args = ["scramble", "--shape", "2x4", "--goal", "first", "--seed", "9", "--count", "8"];
    let boards = run(&[&args[..], &["--distance", "17"]].concat()).exits(0).stdout;
    let solved = pipe(&["solve", "--batch", "--goal", "first"], boards).exits(0);
    assert_eq!(solved.column(2), ["17"; 8]);

    let boards = run(&args).exits(0).stdout;
    run(&[&args[..], &["--threads", "1"]].concat()).prints(&boards);
    assert_eq!(pipe(&["solve", "--batch", "--goal", "first"], boards).column(1), ["optimal"; 8]);
}

#[test]
fn scramble_refuses_the_impossible() {
    run(&["scramble", "--shape", "3x3", "--distance", "32", "--seed", "1"]).exits(2).prints("");
    run(&["scramble", "--seed", "1"]).exits(2).says(&["--shape"]);
}

#[test]
fn hint_takes_whatever_scramble_prints() {
    for format in [&[][..], &["--json"]] {
        let scramble = ["scramble", "--shape", "2x4", "--seed", "3", "--distance", "9"];
        let board = run(&[&scramble[..], format].concat()).exits(0).stdout;
        assert!(pipe(&["hint"], &board).exits(0).stdout.starts_with("distance 9\n"));
        assert_eq!(pipe(&["hint", "--batch"], &board).exits(0).column(2), ["9"]);
    }
}

#[test]
fn a_scramble_in_json_carries_its_goal() {
    for goal in ["first", "snail", "2 8 1/0 4 3/7 6 5"] {
        let scramble = ["scramble", "--shape", "3x3", "--seed", "3", "--distance", "5", "--json"];
        let board = run(&[&scramble[..], &["--goal", goal]].concat()).exits(0).stdout;
        assert_eq!(pipe(&["solve", "--batch"], &board).exits(0).column(2), ["5"], "{goal}");
    }
}
