//! `solve` on one puzzle: what it prints, and how it exits.

use serde_json::json;

use crate::{BOARD, HARD, pipe, run};

#[test]
fn stdout_has_the_moves_and_stderr_the_summary() {
    run(&["solve", "[[1,2,3],[4,0,6],[7,5,8]]"])
        .exits(0)
        .prints("MOVE 0: [2,1] -> [1,1]\nMOVE 1: [2,2] -> [2,1]\n")
        .says(&["optimal: 2 moves", "lower bound 2", "shape 3x3", "goal last"]);
    run(&["solve", "1 2/3 0"]).exits(0).prints("").says(&["optimal: 0 moves"]);
    run(&["solve", "--shape", "2x2x2", "1 2 3 4 5 0 7 6"]).prints("MOVE 0: [1,1,1] -> [1,0,1]\n");
}

#[test]
fn moves_come_in_every_style() {
    let styles = [
        ("tiles", "7 4 1 2 5 8\n"),
        ("tile-directions", "DDLUUL\n"),
        ("blank-directions", "UURDDR\n"),
    ];
    for (style, moves) in styles {
        run(&["solve", BOARD, "--move-style", style]).exits(0).prints(moves);
    }
    run(&["solve", "[0,1,2]", "--move-style", "tile-directions"]).prints("LL\n");
    run(&["solve", "1 0/2 0", "--move-style", "tiles"]).exits(2).says(&["one blank"]);
}

#[test]
fn states_surround_the_moves() {
    run(&["solve", "--states", "1 2/0 3"])
        .prints("[[1,2],[0,3]]\nMOVE 0: [1,1] -> [1,0]\n[[1,2],[3,0]]\n");
}

#[test]
fn json_has_every_key_for_every_outcome() {
    let solved = &run(&["solve", "--json", "1 2/0 3"]).exits(0).json()[0];
    assert_eq!(solved["moves"], json!([{ "tile": 3, "source": [1, 1], "target": [1, 0] }]));
    assert_eq!((&solved["id"], &solved["shape"]), (&json!("1"), &json!([2, 2])));
    assert!(solved["nodes"].is_u64() && solved["seconds"].is_f64() && solved["reason"].is_null());

    for (board, outcome, code) in [("2 1/3 0", "unsolvable", 3), ("2 2/3 0", "invalid", 2)] {
        let answer = &run(&["solve", "--json", board]).exits(code).json()[0];
        assert!(solved.as_object().unwrap().keys().eq(answer.as_object().unwrap().keys()));
        assert_eq!(answer["outcome"], outcome);
        assert!(answer["reason"].is_string());
        assert!(["length", "lower_bound", "moves"].iter().all(|&key| answer[key].is_null()));
    }
}

#[test]
fn the_traps_of_shapes_and_goals_are_named() {
    run(&["solve", "1 2 0 4 5 3"]).exits(2).says(&["--shape"]);
    run(&["solve", "1 2 0 4 5 3", "--shape", "2x3"]).exits(0).says(&["1 move,"]);
    run(&["solve", "1 2 0 4 5 3", "--shape", "3x2"]).exits(3).prints("");
    run(&["solve", "[1,2,0,4,5,3]"]).exits(3).says(&["--shape"]);
    run(&["solve", "2 3 1 0", "--shape", "1x4"]).exits(3);
    run(&["solve", "1 3 4/8 0 2/7 6 5"]).exits(3).says(&["goal last", "snail"]);
    run(&["solve", BOARD, "--goal", "first"]).exits(0).says(&["24 moves", "goal first"]);
    pipe(&["solve"], "413726058\n123456708\n").exits(2).says(&["--batch"]);
}

#[test]
fn a_limit_gives_a_solution_that_is_not_called_optimal() {
    let solved = run(&["solve", HARD, "--time-limit", "500ms"]);
    let solved = solved.exits(0).says(&["bounded", "stopped by time"]);
    pipe(&["verify", "--replay-only", HARD], solved.stdout).exits(0);
}

#[test]
fn failures_exit_with_1() {
    run(&["solve", "no/such/file.txt"]).exits(1).says(&["cannot read no/such/file.txt"]);
    run(&["solve", BOARD, "--detach"]).exits(1).says(&["--server"]);
    run(&["jobs", "list"]).exits(1).says(&["--server"]);
}

#[test]
fn the_bundled_puzzles_are_solved() {
    let path = |name| format!("examples/puzzles/{name}");
    for name in ["15-puzzle.txt", "cube.txt"] {
        run(&["solve", &path(name)]).exits(0).says(&["optimal"]);
    }
    run(&["solve", &path("warehouse.txt"), "--goal", &path("warehouse-goal.txt")])
        .says(&["optimal"]);
    run(&["solve", "--batch", &path("batch.tsv")]).exits(0);
    assert_eq!(run(&["query", &path("huarong.in")]).exits(0).stdout.lines().count(), 3);
}

#[test]
fn a_want_of_memory_is_named_as_the_cause() {
    let args = ["solve", HARD, "--memory", "0B", "--time-limit", "1s", "--json"];
    assert_eq!(run(&args).exits(4).json()[0]["stopped_by"], "memory");
}

#[test]
fn slips_in_flags_are_reported_before_the_search() {
    run(&["solve", HARD, "--memory", "4"]).exits(2).says(&["give a unit"]);
    run(&["solve", HARD, "--svg", "no/such/folder.svg"]).exits(1).says(&["no folder"]);
}
