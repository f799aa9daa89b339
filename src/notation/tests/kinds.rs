//! The kinds of text that people bring, each with the puzzle that it means.

use super::{describe, shaped, with_goal};
use crate::notation::{Format, ReadOptions, read_puzzle};
use crate::puzzle::{Board, Goal, Puzzle};

const START: &str = "4 1 3/7 2 6/0 5 8";
const PAIR: &str = "4 1 3/7 2 6/0 5 8 > 2 8 1/0 4 3/7 6 5";

#[track_caller]
fn assert_all(options: &ReadOptions, texts: &[&str], is_right: impl Fn(&str) -> bool) {
    let read = texts.iter().map(|text| (text, describe(read_puzzle(text, options))));
    let wrong: Vec<_> = read.filter(|(_, found)| !is_right(found)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn assert_read(expected: &str, texts: &[&str]) {
    assert_all(&ReadOptions::default(), texts, |found| found == expected);
}

#[track_caller]
fn assert_read_with(options: ReadOptions, expected: &str, texts: &[&str]) {
    assert_all(&options, texts, |found| found == expected);
}

#[track_caller]
fn assert_refused(parts: &[&str], texts: &[&str]) {
    let is_right =
        |it: &str| it.starts_with("refused") && parts.iter().all(|part| it.contains(part));
    assert_all(&ReadOptions::default(), texts, is_right);
}

fn notes(text: &str) -> String {
    read_puzzle(text, &ReadOptions::default()).unwrap().notes.join("\n")
}

fn with_blank(blank: &str) -> ReadOptions<'_> {
    ReadOptions { blank: Some(blank), ..ReadOptions::default() }
}

#[test]
fn the_blank_is_whatever_completes_the_board() {
    assert_read(
        START,
        &[
            "4 1 3\n7 2 6\n9 5 8",
            "4 1 3\n7 2 6\n-1 5 8",
            "4 1 3\n7 2 6\nB 5 8",
            "413726e58",
            "4 1 3\n7 2 6\n* 5 8",
            "4 1 3\n7 2 6\n# 5 8",
            "4 1 3\n7 2 6\n□ 5 8",
            "4 1 3\n7 2 6\n空 5 8",
            "4 1 3\n7 2 6\nblank 5 8",
            "4 1 3\n7 2 6\n[] 5 8",
            "[[4,1,3],[7,2,6],[-1,5,8]]",
            "board = [4, 1, 3, 7, 2, 6, 'empty', 5, 8]",
            "[[4,1,3],[7,2,6],['#',5,8]]",
            "413/726/□58",
            "[[4, 1, 3], [7, 2, 6], [' ', 5, 8]]",
            "413726958",
            "4 1 3\n7 2 6\n— 5 8",
        ],
    );
    assert!(notes("4 1 3\n7 2 6\n9 5 8").contains("line 3, column 1: read `9` as the blank"));
    assert_refused(&["no blank"], &["4 1 3\n7 2 6\n10 5 8"]);
    assert_read_with(with_blank("99"), START, &["4 1 3\n7 2 6\n99 5 8"]);
    assert_read_with(with_blank("B"), "1 2/0 0", &["1 2/b B"]);
    assert_all(&with_blank("B"), &[START], |found| found.contains("no cell is"));
}

#[test]
fn a_zero_beside_another_blank_is_a_tile() {
    assert_read(
        START,
        &[
            "[3,0,2,6,1,5,null,4,7]",
            "3 0 2\n6 1 5\n_ 4 7",
            "3 0 2\n6 1 5\n-1 4 7",
            "3,0,2\n6,1,5\n,4,7",
        ],
    );
    assert!(notes("3 0 2/6 1 5/_ 4 7").contains("the tiles count from 0"));
    assert_read(PAIR, &["start: 3 0 2/6 1 5/_ 4 7\ngoal: 1 7 0/_ 3 2/6 5 4"]);
    assert_read_with(with_blank("8"), START, &["3 0 2/6 1 5/8 4 7"]);
    assert_refused(&["tiles from 0", "--blank"], &["3 0 2/6 1 5/B 4 7"]);
    assert_refused(
        &["this could be"],
        &[
            "start: 3 0 2/6 1 5/_ 4 7\ngoal: 1 2 3/4 5 6/7 8 0",
            "start: 3 0 2/6 1 5/_ 4 7\ngoal: 1 ? ?/? ? ?/? ? ?",
        ],
    );
}

#[test]
fn several_blanks_need_one_spelling_or_a_goal() {
    assert_read("1 0 2/3 0 4", &["1 0 2/3 0 4", "1 _ 2/3 _ 4", "1.2/3.4", "1 - 2\n3 - 4"]);
    assert_read("1 2 3/4 0 5/0 0 0", &["123\n4_5\n---"]);
    assert_read_with(with_goal("1 2 3/4 0 0"), "1 0 2/3 0 4", &["1 0 2/3 x 4"]);
    assert_refused(&["several blanks", "fixed cell"], &["1 0 x/3 x 2", "1,,2,,3,,0,4,5"]);
}

#[test]
fn a_gap_in_aligned_columns_is_the_blank() {
    assert_read(
        START,
        &["4 1 3\n7 2 6\n  5 8", "3\n4 1 3\n7 2 6\n  5 8", "| 4 1 3 |\n| 7 2 6 |\n|   5 8 |"],
    );
    assert_read("2 3 0/1 4 5/6 7 8", &["2 3  \n1 4 5\n6 7 8"]);
    assert_read(
        "0 2 3/1 4 5/6 7 8",
        &["  2 3\n1 4 5\n6 7 8", "Start:   2 3\n       1 4 5\n       6 7 8"],
    );
    assert_read("1 2 3 4/5 6 7 0/9 10 11 8", &[" 1  2  3  4\n 5  6  7\n 9 10 11  8"]);
    assert_refused(&["lost its spaces"], &["4 1 3\n7 2 6\n5 8"]);
}

#[test]
fn any_sign_may_part_cells_or_rows() {
    assert_read(
        START,
        &[
            "4-1-3\n7-2-6\n_-5-8",
            "4-1-3/7-2-6/0-5-8",
            "4 - 1 - 3\n7 - 2 - 6\n0 - 5 - 8",
            "4-1-3-7-2-6-0-5-8",
            "4-1-3\n7-2-6\n--5-8",
            "4.1.3.7.2.6.0.5.8",
            "4:1:3:7:2:6:0:5:8",
            "4_1_3_7_2_6_0_5_8",
            "4|1|3|7|2|6|0|5|8",
            "4 1 3 | 7 2 6 | 0 5 8",
            "413|726|058",
            "413 726 058",
            "413,726,058",
            "413-726-058",
            r#"["413", "726", "058"]"#,
            r#"["4 1 3", "7 2 6", "0 5 8"]"#,
            "[4 1 3; 7 2 6; 0 5 8]",
            "(4 1 3) (7 2 6) (0 5 8)",
            "[4,1,3],[7,2,6],[0,5,8]",
            "４，１，３，７，２，６，０，５，８",
            "【4、1、3】\n【7、2、6】\n【0、5、8】",
            "4，1，3；7，2，6；0，5，8",
            r"4 1 3\n7 2 6\n0 5 8",
            "\\begin{bmatrix}\n4 & 1 & 3 \\\\\n7 & 2 & 6 \\\\\n0 & 5 & 8\n\\end{bmatrix}",
            "3 4 1 3 7 2 6 0 5 8",
        ],
    );
    assert_read("1 0 3/4 2 6/7 5 8", &["1-3/426/758", "1-3426758"]);
    assert_refused(&["twice"], &["4-1-3\n7-2-6\n_-5-5"]);
}

#[test]
fn drawings_and_tables_are_read_inside_their_frames() {
    assert_read(
        START,
        &[
            "+---+---+---+\n| 4 | 1 | 3 |\n+---+---+---+\n| 7 | 2 | 6 |\n+---+---+---+\n|   | 5 | 8 |\n+---+---+---+",
            "┌─┬─┬─┐\n│4│1│3│\n├─┼─┼─┤\n│7│2│6│\n├─┼─┼─┤\n│ │5│8│\n└─┴─┴─┘",
            " 4 | 1 | 3\n---+---+---\n 7 | 2 | 6\n---+---+---\n   | 5 | 8",
            "| 4 | 1 | 3 |\n|:-:|:-:|:-:|\n| 7 | 2 | 6 |\n|   | **5** | 8 |",
            "| | | |\n|-|-|-|\n|4|1|3|\n|7|2|6|\n|0|5|8|",
            "| A | B | C |\n|---|---|---|\n| 4 | 1 | 3 |\n| 7 | 2 | 6 |\n| _ | 5 | 8 |",
            "|   | 1 | 2 | 3 |\n|---|---|---|---|\n| 1 | 4 | 1 | 3 |\n| 2 | 7 | 2 | 6 |\n| 3 |   | 5 | 8 |",
            "[4][1][3]\n[7][2][6]\n[ ][5][8]",
            "   0  1  2\n0  4  1  3\n1  7  2  6\n2  0  5  8",
            ",0,1,2\n0,4,1,3\n1,7,2,6\n2,0,5,8",
            "0,1,2\n4,1,3\n7,2,6\n0,5,8",
            "Row 1: 4 1 3\nRow 2: 7 2 6\nRow 3: 0 5 8",
            "1. 4 1 3\n2. 7 2 6\n3. 0 5 8",
            "0: [4,1,3]\n1: [7,2,6]\n2: [0,5,8]",
            "board:\n  - [4, 1, 3]\n  - [7, 2, 6]\n  - [0, 5, 8]",
            "- 4 1 3\n- 7 2 6\n- 0 5 8",
        ],
    );
}

#[test]
fn a_board_is_found_in_code_and_in_prose() {
    assert_read(
        START,
        &[
            "array([[4, 1, 3],\n       [7, 2, 6],\n       [0, 5, 8]], dtype=int8)",
            "int b[3][3] = {{4,1,3},\n {7,2,6},\n {0,5,8}};",
            "import numpy as np\nb = np.array([\n  [4, 1, 3],\n  [7, 2, 6],\n  [0, 5, 8],\n])\nprint(solve(b))",
            "Why does 4 1 3 7 2 6 0 5 8 take so long?",
            "Please solve 413726058.",
            "Date: 2024/01/02 10:30\n413726058",
            "Puzzle 12: [[4,1,3],[7,2,6],[0,5,8]].",
            "Level 2013\n4 1 3 <- top row\n7 2 6\n0 5 8 (the blank is here)\n\nWhich tile moves first? Answer: 7",
            "4 1 3\n7 2 6\n0 5 8\nMoves: 7 4 1 2 5 8",
            "4 1 3 // top\n7 2 6\n0 5 8\n-----",
            "Size: 3\nBlank: (2, 0)\n4 1 3\n7 2 6\n0 5 8",
            "Goal: use the fewest moves\n4 1 3\n7 2 6\n0 5 8",
            "3 x 3\n4 1 3\n7 2 6\n0 5 8",
            "3\n[[4,1,3],[7,2,6],[0,5,8]]",
            "1\n4 1 3\n7 2 6\n0 5 8",
        ],
    );
    assert!(
        notes("4 1 3/7 2 6/0 5 8\nThanks!")
            .contains("line 2, column 1: skipped the text `Thanks!`")
    );
    assert_refused(&[], &["Start: 1 2 3 0 four 5 6 7 8", "1 2 3\n4 5 6\n7 8 oops 0"]);
}

#[test]
fn a_hash_is_a_wall_only_among_cells() {
    assert_read(
        "1 2 0/3 4 5/@ 6 7",
        &["1 2 0\n3 4 5\n# 6 7", "120/345/#67", "# my board\n1 2 0\n3 4 5\n# 6 7"],
    );
    assert_read("1 2 3/@ @ @/4 5 0", &["1 2 3\n# # #\n4 5 0"]);
    assert_read(
        START,
        &[
            "# 3 3\n4 1 3\n7 2 6\n0 5 8",
            "4 1 3 # 1\n7 2 6 # 2\n0 5 8 # 3",
            "# 1 2 3\n4 1 3\n7 2 6\n0 5 8",
        ],
    );
    assert!(notes("# 1 2 3\n4 1 3\n7 2 6\n0 5 8").contains("skipped the comment `# 1 2 3`"));
}

#[test]
fn a_text_may_hold_start_and_goal() {
    assert_read(
        PAIR,
        &[
            "4 1 3\n7 2 6\n0 5 8\n\n2 8 1\n0 4 3\n7 6 5",
            "4 1 3\n7 2 6\n0 5 8\n2 8 1\n0 4 3\n7 6 5",
            "3\n4 1 3\n7 2 6\n0 5 8\n\n2 8 1\n0 4 3\n7 6 5",
            "3\n4 1 3\n7 2 6\n0 5 8\n3\n2 8 1\n0 4 3\n7 6 5",
            "4,1,3\n7,2,6\n,5,8\n,,\n2,8,1\n,4,3\n7,6,5",
            "4 1 3\n7 2 6\n  5 8\n-----\n2 8 1\n  4 3\n7 6 5",
            "Initial state:\n4 1 3\n7 2 6\n0 5 8\nGoal state:\n2 8 1\n0 4 3\n7 6 5",
            "3\nStart\n4 1 3\n7 2 6\n0 5 8\nEnd\n2 8 1\n0 4 3\n7 6 5",
            "Goal:\n2 8 1\n0 4 3\n7 6 5\n\nStart:\n4 1 3\n7 2 6\n0 5 8",
            "Target\n281\n043\n765\nPuzzle\n413\n726\n058",
            "Start: 4 1 3\n       7 2 6\n       0 5 8\nGoal:  2 8 1\n       0 4 3\n       7 6 5",
            "# goal\n281043765\n# start\n413726058",
            "281043765 # goal\n413726058 # start",
            "413726058\ngoal 281043765",
            "goal_state = (2,8,1,0,4,3,7,6,5)\nstart_state = (4,1,3,7,2,6,0,5,8)",
            "start=413726058, goal=281043765",
            "StartState = [[4,1,3],[7,2,6],[0,5,8]]\nGoalState = [[2,8,1],[0,4,3],[7,6,5]]",
            "目标状态：2，8，1，0，4，3，7，6，5\n初始状态：4，1，3，7，2，6，0，5，8",
            "How do I get from 413726058 to 281043765?",
            "4 1 3/7 2 6/0 5 8 -> 2 8 1/0 4 3/7 6 5",
            "413726058 281043765",
            "[[4,1,3],[7,2,6],[0,5,8]] → [[2,8,1],[0,4,3],[7,6,5]]",
            "4 1 3      2 8 1\n7 2 6  =>  0 4 3\n0 5 8      7 6 5",
            "Goal     Start\n2 8 1    4 1 3\n0 4 3    7 2 6\n7 6 5    0 5 8",
            "Start,,,,Goal,,\n4,1,3,,2,8,1\n7,2,6,,0,4,3\n0,5,8,,7,6,5",
            "4 1 3 | 2 8 1\n7 2 6 | 0 4 3\n0 5 8 | 7 6 5",
            "+-+-+-+   +-+-+-+\n|4|1|3|   |2|8|1|\n|7|2|6|   | |4|3|\n| |5|8|   |7|6|5|\n+-+-+-+   +-+-+-+",
            r#"{"goal": "281043765", "name": "x", "initial_state": [4,1,3,7,2,6,0,5,8]}"#,
            r#"{"puzzle": {"start": "4 1 3\n7 2 6\n0 5 8", "target": [[2,8,1],[0,4,3],[7,6,5]]}}"#,
            "{'goal': [[2,8,1],[None,4,3],[7,6,5]], 'start': [[4,1,3],[7,2,6],[None,5,8]]}",
            "```json\n{\n \"start\": [\n  [4,1,3],\n  [7,2,6],\n  [0,5,8]\n ],\n \"goal\": [\n  [2,8,1],\n  [0,4,3],\n  [7,6,5]\n ]\n}\n```",
            "start,goal\n413726058,281043765",
            "id,goal,start\n7,281043765,413726058",
        ],
    );
    assert_read("2 1 1/1 0 0 > ? ? 2/? ? ?", &["2 1 1\n1 0 0\n\n? ? 2\n? ? ?"]);
    assert_read("2 1 1/1 0 0 > 0 0 1/1 1 2", &["2 1 1\n1 0 0\n\n0 0 1\n1 1 2"]);
    assert_read(
        "4 1 3/7 2 6/0 5 8 > 0 1 2/3 4 5/6 7 8",
        &["413726058\nGoal: first", "413726058\n012345678"],
    );
    assert_read_with(shaped("2x2x2"), "[[[1,2],[3,4]],[[5,6],[7,0]]]", &["1 2\n3 4\n\n5 6\n7 0"]);
    assert_read_with(
        with_goal("0 1/2 3/0 1/2 3"),
        "1 2/3 0/1 2/3 0 > 0 1/2 3/0 1/2 3",
        &["1 2\n3 0\n\n1 2\n3 0"],
    );
}

#[test]
fn two_boards_in_doubt_are_refused() {
    assert_refused(
        &["--format start-goal", "--batch"],
        &[
            "413726058\n281043765",
            "Puzzle 1\n413726058\nPuzzle 2\n281043765",
            "[[4,1,3,7,2,6,0,5,8],[2,8,1,0,4,3,7,6,5]]",
        ],
    );
    let told = ReadOptions { format: Some(Format::StartGoal), ..ReadOptions::default() };
    assert_read_with(
        told,
        PAIR,
        &["413726058\n281043765", "Puzzle 1\n413726058\nPuzzle 2\n281043765"],
    );
    assert_refused(
        &["a goal and its start"],
        &[
            "1 2 3\n4 5 6\n7 8 0\n\n4 1 3\n7 2 6\n0 5 8",
            "Your goal is to rearrange these:\n413726058\nso that they read\n281043765",
        ],
    );
    assert_refused(
        &["--goal"],
        &["413726058\nGoal:", "413726058\nIn the goal, the blank is at the top left."],
    );
    assert_refused(
        &["the goal", "`wanted`"],
        &[r#"{"board": "413726058", "wanted": "281043765"}"#],
    );
    assert_refused(&["does not end"], &[r#"{"start": "413726058", "go"#]);
    assert_refused(&["--batch"], &["2\n4 1 3\n7 2 6\n0 5 8\n2 8 1\n0 4 3\n7 6 5"]);
}

#[test]
fn a_size_before_a_list_gives_its_shape() {
    assert_read(
        "1 2 0/4 5 3",
        &[
            "3x2:1,2,0,4,5,3",
            "2x3: 1 2 0/4 5 3",
            "3 2\n1 2 0\n4 5 3",
            r#"{"width": 3, "height": 2, "tiles": [1,2,0,4,5,3]}"#,
        ],
    );
    assert_refused(&["--shape 2x3", "--shape 3x2"], &["2x3: 1 2 0 4 5 3"]);
    assert_refused(
        &["--shape 4x4", "--shape 2x8"],
        &["Size: 2x8\n1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15"],
    );
    assert_refused(&["--shape 3x3", "--shape 9x1"], &["4\n1\n3\n7\n2\n6\n0\n5\n8"]);
    assert_read_with(shaped("3x3"), START, &["4\n1\n3\n7\n2\n6\n0\n5\n8"]);
}

#[test]
fn letter_tiles_need_a_goal() {
    let texts = [
        "D A C\nG B F\n_ E H",
        "d a c/g b f/* e h",
        "DAC\nGBF\n.EH",
        "DAC/GBF/_EH",
        "[['D','A','C'],['G','B','F'],['','E','H']]",
    ];
    assert_read_with(with_goal("A B C/D E F/G H _"), START, &texts);
    assert_read_with(with_goal("last"), START, &texts);
    assert_refused(&["--goal"], &texts);
    assert_read("24 1/0 26 > 1 24/26 0", &["Start:\nX A\n_ Z\nGoal:\nA X\nZ _"]);
    assert_read("18 7 2/7 0 18 > 18 18 7/7 2 0", &["R G B\nG . R\n\nR R G\nG B ."]);
    assert_refused(
        &["a piece of several cells"],
        &["Start: HAAI/HAAI/JBBK/P..Q\nGoal: ????/????/?AA?/?AA?"],
    );
    assert_read("1 2 3 4/5 6 7 8/9 10 0 11", &["1 2 3 4\n5 6 7 8\n9 A 0 B"]);
}

#[test]
fn one_line_of_a_batch_is_a_puzzle() {
    let nested = "[[4,1,3],[7,2,6],[0,5,8]]";
    let json = format!(r#"{{"id":"1","outcome":"found","board":"{nested}","distance":null}}"#);
    assert_read(
        START,
        &[&format!("1\t{nested}\n"), &format!("1\t6\t{nested}"), &json, "id,board\n7,413726058"],
    );
    assert_refused(&[], &["5 4 1 3 7 2 6 0 5 8"]);
}

#[test]
fn the_library_reads_the_same_texts() {
    let text = "D A C\nG B F\n_ E H\n\nB H A\n_ D C\nG F E";
    let puzzle: Puzzle = text.parse().unwrap();
    assert_eq!(puzzle.goal().to_string(), "[[2,8,1],[0,4,3],[7,6,5]]");
    assert_eq!(text.parse::<Board>().as_ref(), Ok(puzzle.start()));
    assert_eq!(text.parse(), Ok(Goal::Board(puzzle.goal().clone())));
    for text in ["[3,0,2,6,1,5,null,4,7]", "4-1-3/7-2-6/_-5-8", r#"{"board": "413726958"}"#] {
        assert_eq!(text.parse::<Board>().as_ref(), Ok(puzzle.start()), "{text}");
    }
}

#[test]
fn what_the_text_says_of_its_board_is_not_ignored() {
    assert_refused(
        &["--blank 0", "--blank 8"],
        &[
            "blank = 8\n302\n615\n847",
            "302615847\n8 is the empty tile",
            r#"{"board": "302615847", "blank": 8}"#,
        ],
    );
    assert_refused(
        &["--goal last"],
        &["# goal: 2 8 1/0 4 3/7 6 5\n413726058", "413726058\n# Goal = 012345678"],
    );
    assert_refused(
        &["the goal", "goal_type"],
        &[r#"{"board": "413726058", "goal_type": "snail"}"#],
    );
    assert_refused(&["--shape 2x3"], &["rows = 2\ncols = 3\nstart = [4,1,2,5,0,3]"]);
    assert_read(
        START,
        &[
            "# goal: 1 2 3 4 5 6 7 8 0\n413726058",
            "blank = 0\n413726058",
            r#"{"board": "413726058", "blank": 6, "h": 1}"#,
        ],
    );
    assert_read(PAIR, &[r#"{"board": "413726058", "options": {"goal": "281043765"}}"#]);
    assert_read(
        "4 1 2/5 0 3",
        &[
            r#"{"w": 3, "h": 2, "tiles": [4,1,2,5,0,3]}"#,
            r#"{"n": 3, "m": 2, "tiles": [4,1,2,5,0,3]}"#,
            r#"{"cols": 3, "tiles": [4,1,2,5,0,3]}"#,
            r#"{"rows": 2, "tiles": [4,1,2,5,0,3]}"#,
        ],
    );
}
