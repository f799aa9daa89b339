//! The kinds of batch that people bring.

use std::io::{self, Read};

use itertools::Itertools;

use super::{describe, shaped};
use crate::notation::limits::MAX_LINE_BYTES;
use crate::notation::{BatchReader, Expected, Item, ReadOptions};

const A: &str = "4 1 3/7 2 6/0 5 8";
const B: &str = "2 8 1/0 4 3/7 6 5";

fn items(text: &str) -> Vec<Item> {
    BatchReader::new(ReadOptions::default()).items(text.as_bytes()).flatten().collect()
}

fn puzzles(items: Vec<Item>) -> Vec<String> {
    items.into_iter().map(|item| describe(item.reading)).collect()
}

/// An expected entry that begins with `refused` needs only to have its other words in the message.
#[track_caller]
fn assert_read(expected: &[&str], texts: &[&str]) {
    let is_right = |(found, expected): (&String, &&str)| match expected.strip_prefix("refused") {
        Some(part) => found.starts_with("refused") && found.contains(part),
        None => found == expected,
    };
    let read = texts.iter().map(|text| (text, puzzles(items(text))));
    let wrong = read.filter(|(_, found)| {
        found.len() != expected.len() || !found.iter().zip(expected).all(is_right)
    });
    let wrong = wrong.collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_line_has_up_to_two_labels() {
    let six = Some(Expected::Length(6));
    let cases = [
        ("4 1 3 7 2 6 0 5 8", "3", None),
        ("4,1,3,7,2,6,0,5,8", "3", None),
        ("4 1 3;7 2 6;0 5 8", "3", None),
        ("4\t1\t3\t7\t2\t6\t0\t5\t8", "3", None),
        ("a b\t413726058\t", "a b", None),
        ("5\" tile\t413726058", "5\" tile", None),
        ("12 4 1 3 7 2 6 0 5 8", "12", None),
        ("413726058\t4 1 3/7 2 6/0 5 8", "413726058", None),
        ("\"=a \"\"b\"\"，\u{202e}\",413726058", "=a \"b\"，\u{202e}", None),
        ("a\t6\t[[4,1,3],[7,2,6],[0,5,8]]", "a", six),
        ("7\t6\t4\t1\t3\t7\t2\t6\t0\t5\t8", "7", six),
        ("7,6,4 1 3 7 2 6 0 5 8", "7", six),
        ("\"a\";\"6.0\";\"4,1,3,7,2,6,0,5,8\";", "a", six),
        ("a,unsolvable,[[4,1,3],[7,2,6],[0,5,8]]", "a", Some(Expected::Unsolvable)),
    ];
    for (line, id, expected) in cases {
        for head in ["id\tlength\tboard\n# note", "My puzzles\n"] {
            let item = items(&format!("{head}\n{line}")).into_iter().exactly_one().ok().unwrap();
            assert_eq!(
                (&*item.id, item.expected, &*describe(item.reading)),
                (id, expected, A),
                "{line:?}"
            );
        }
    }
}

#[test]
fn a_faulty_line_spoils_only_itself() {
    assert_read(
        &[A, "refused: line 2, column 9", B],
        &["413726058\na\t1 2 3 z 0 4 5 6 6\n281043765"],
    );
    assert_read(&[A, "refused `six`", B], &["413726058\na\tsix\t1 2 3 0\n281043765"]);
    let faults =
        ["no board", "[[1,2],[3,0]", "[[1,2],", "\"a,1202", "1 2 3", "{\"board\": [1,2", "12"];
    for fault in faults {
        assert_read(
            &[A, "refused", B],
            &[&format!("413726058\n{fault}\n[[2,8,1],[0,4,3],[7,6,5]]")],
        );
    }
    assert_read(&["refused holds no board"], &["3\tbounded\t2\t1"]);
}

#[test]
fn a_header_names_the_columns_in_any_order() {
    assert_read(
        &[A, B],
        &[
            "state,moves\n413726058,6\n281043765,?",
            "Results, May\n\nauthor;Initial State;h1;solved\nme;413726058;3;true\nyou;281043765;5;false",
            "puzzle,board,notes\n1,\"4 1 3\n7 2 6\n0 5 8\",\"a \"\"hard\"\", long\none\"\n2,[[2,8,1],[0,4,3],[7,6,5]],",
            "| id | board |\n|---|---|\n| a | 413/726/058 |\n| b | 281/043/765 |",
            "c0,c1,c2,c3,c4,c5,c6,c7,c8,depth\n4,1,3,7,2,6,0,5,8,6\n2,8,1,,4,3,7,6,5,",
            "t2,t1,t3,t4,t5,t6,t7,t8,t9\n1,4,3,7,2,6,0,5,8\n8,2,1,0,4,3,7,6,5",
            ",0,1,2,3,4,5,6,7,8\n0,4,1,3,7,2,6,0,5,8\n1,2,8,1,0,4,3,7,6,5",
            "id,board\na,413726058\nid,board\nb,281043765",
            "413726058,6\n281043765,20",
        ],
    );
    assert_read(
        &["1 2 0/4 5 3", "1 2/0 4/5 3"],
        &[
            "shape,board\n2x3,1 2 0 4 5 3\n3x2,1 2 0 4 5 3",
            "rows,cols,tiles\n2,3,120453\n3,2,120453",
        ],
    );
    assert_read(&["refused a header", A], &["0,1,2,3,4,5,6,7,8\n4,1,3,7,2,6,0,5,8"]);

    let [first, second] = &items("board,remark,depth,name\n413726058,x,6,a\n281043765,y,,b")[..]
    else {
        panic!()
    };
    assert_eq!(
        (&*first.id, first.expected, second.expected),
        ("a", Some(Expected::Length(6)), None)
    );
    assert_eq!(
        (&*first.notes.concat(), second.notes.len()),
        ("line 2, column 11: skipped `remark`", 0)
    );
}

#[test]
fn each_puzzle_may_have_its_goal() {
    assert_read(
        &[&format!("{A} > {B}"), &format!("{B} > {A}")],
        &[
            "start,goal\n413726058,281043765\n281043765,413726058",
            "Goal State\tid\tStart State\n281043765\ta\t413726058\n413726058\tb\t281043765",
            "# goal,start\n281043765,413726058\n413726058,281043765",
            "413726058,281043765\n281043765,413726058",
            "413726058 281043765\n281043765 -> 413726058",
            "a\t413726058\t281043765\nb\t9\t281043765\t413726058",
            "start: 413726058\ngoal: 281043765\n\nstart: 281043765\ngoal: 413726058",
            "Start\n4 1 3\n7 2 6\n0 5 8\nGoal\n2 8 1\n0 4 3\n7 6 5\nStart\n2 8 1\n0 4 3\n7 6 5\nGoal\n4 1 3\n7 2 6\n0 5 8",
            "{\"start\":\"413726058\",\"goal\":\"281043765\"}\n{\"goal\":[4,1,3,7,2,6,0,5,8],\"start\":\"281043765\"}",
        ],
    );
    assert_read(&["refused `wanted`"], &["board,wanted\n413726058,281043765"]);
    assert_read(
        &[&*format!("{A} > {B}"); 2],
        &[
            "Goal: 281043765\n413726058\n413726058",
            "Goal\n281\n043\n765\nStart\n413726058\nStart\n413726058",
        ],
    );
    assert_read(
        &[&format!("{A} > {B}"), "refused no goal"],
        &["start: 413726058\ngoal: 281043765\nstart: 413726058"],
    );
}

#[test]
fn json_may_be_lines_an_array_or_indented() {
    assert_read(
        &[A, B],
        &[
            "{\"board\": \"413726058\"}\n{\"tiles\": [[2,8,1],[null,4,3],[7,6,5]]}\n",
            "[{\"board\": \"413726058\"}, {\"board\": \"281043765\"}]",
            "[\n{\n  \"board\": \"413726058\"\n},\n{\n  \"board\": \"281043765\"\n}\n]",
            "{\n  \"board\": \"413726058\"\n}\n{\n  \"board\": \"281043765\"\n}",
            "{\"puzzles\": [\"413726058\", \"281043765\"]}",
            "[[[4,1,3],[7,2,6],[0,5,8]],\n [[2,8,1],[0,4,3],[7,6,5]]]",
            "[[4,1,3,7,2,6,0,5,8],[2,8,1,0,4,3,7,6,5]]",
        ],
    );
    let expected = |json: &str| {
        items(&format!(r#"{{"board":"413726058","length":8,"outcome":"{json}"}}"#))[0].expected
    };
    assert_eq!([expected("optimal"), expected("bounded")], [Some(Expected::Length(8)), None]);
}

#[test]
fn boards_may_take_several_lines() {
    let (a, b) = (A.replace('/', "\n"), B.replace('/', "\n"));
    assert_read(
        &[A, B],
        &[
            &format!("2\n{a}\n{b}"),
            &format!("{a}\n\n{b}"),
            &format!("3\n{a}\n3\n{b}"),
            &format!("3 3 2\n\n{a}\n\n{b}"),
            &format!("Case 1:\n{a}\nCase 2:\n{b}"),
            "2\n413726058\n281043765",
            "2\n413\n726\n058\n281\n043\n765",
            "[[4 1 3]\n [7 2 6]\n [0 5 8]]\n[[2 8 1]\n [0 4 3]\n [7 6 5]]",
            "4 1 3\n7 2 6\n  5 8\n\n2 8 1\n  4 3\n7 6 5",
            "+-+-+-+\n|4|1|3|\n+-+-+-+\n|7|2|6|\n| |5|8|\n+-+-+-+\n|2|8|1|\n| |4|3|\n|7|6|5|",
        ],
    );
    assert_read(&[A, B, "refused their count, 2"], &[&format!("5\n{a}\n{b}")]);
    // Its first row is a puzzle too, and so are the first two rows of the next.
    assert_read(&["1 2 3 0/4 5 6 7/8 9 10 11"], &["1 2 3 0\n4 5 6 7\n8 9 10 11"]);
    assert_read(&["refused twice"], &["1 2 3\n4 5 0\n7 8 5"]);
    let lines = ["1 2 3 0\n1 2 0 3", "1,1230\n2,1203", "a,1,2,3,0\nb,1,2,0,3", "board\n1230\n1203"];
    assert_read(&["1 2/3 0", "1 2/0 3"], &lines);
    assert_read(&["@ 6 7/1 2 0/3 4 5"], &["# 6 7\n1 2 0\n3 4 5", "# 6 7/1 2 0/3 4 5"]);
    assert_read(&[B], &[&format!("# {A}\n{B}"), &format!("# 4 1 3\n# 7 2 6\n# 0 5 8\n{b}")]);
    let slices = BatchReader::new(shaped("2x1x2")).items(&b"1 2\n3 0\n\n1 2\n0 3"[..]);
    assert_eq!(puzzles(slices.flatten().collect()), ["[[[1,2]],[[3,0]]]", "[[[1,2]],[[0,3]]]"]);
}

#[test]
fn moves_are_the_last_field_or_a_named_one() {
    let cases = [
        ("a\t1203\tL", "L"),
        ("a\t1203\t3\t", "3"),
        ("a\t1230\t", ""),
        ("a,1 2/0 3,\"L, R\"", "L, R"),
        ("a\t1\t1203\tL", "L"),
        ("response,solution,board,id\n\"1. \"\"L\"\"\n# done\",R,1203,a", "1. \"L\"\n# done"),
        (r#"{"id": "a", "board": "1203", "moves": ["L", 3]}"#, r#"["L", 3]"#),
    ];
    for (text, moves) in cases {
        let items = BatchReader::new(ReadOptions::default()).with_moves().items(text.as_bytes());
        let item = items.flatten().exactly_one().ok().unwrap();
        assert_eq!((&*item.id, &*item.moves, item.reading.err()), ("a", moves, None), "{text:?}");
    }
}

#[test]
fn an_item_needs_no_more_than_its_own_line() {
    struct Silent;
    impl Read for Silent {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("this would wait for the next line");
        }
    }
    for text in [
        "413726058\n",
        "4 1 3 7 2 6 0 5 8\n",
        "a\t1 2 0 3\n",
        "id,board\na,1203\n",
        "{\"board\":\"1203\"}\n",
    ] {
        let mut items =
            BatchReader::new(ReadOptions::default()).items(text.as_bytes().chain(Silent));
        assert!(items.next().unwrap().unwrap().reading.is_ok());
    }
}

#[test]
fn a_line_over_the_limit_is_refused_and_the_next_is_read() {
    let stream = io::repeat(b'7').take(MAX_LINE_BYTES as u64 + 5).chain(&b"\n413726058"[..]);
    let found = puzzles(BatchReader::new(ReadOptions::default()).items(stream).flatten().collect());
    assert!(found[0].contains("over the limit") && found[1..] == [A], "{found:?}");
}

#[test]
fn a_goal_is_not_lost_in_an_id_a_title_or_a_comment() {
    assert_read(
        &["refused the goal"],
        &[
            "reference,board\n281043765,413726058",
            "solved,scrambled\n281043765,413726058",
            "board,expected\n413726058,281043765",
        ],
    );
    assert_read(
        &["refused --goal last"],
        &["The goal has the blank at the top\n413726058", "# goal: 281043765\n413726058"],
    );
    assert_read(
        &[A],
        &[
            "# goal: 123456780\n413726058",
            "# goal: as usual\n413726058",
            "code,board\n413726058,413726058",
        ],
    );
    assert_read(&[A, B, "refused `Goal:`"], &["1\n4 1 3\n7 2 6\n0 5 8\n2 8 1\n0 4 3\n7 6 5"]);
}

#[test]
fn columns_that_name_a_row_and_a_column_give_the_shape_and_the_order() {
    assert_read(
        &["4 1 2/5 0 3"],
        &[
            "r0c0,r1c0,r0c1,r1c1,r0c2,r1c2\n4,5,1,0,2,3",
            "c1r1,c1r2,c2r1,c2r2,c3r1,c3r2\n4,5,1,0,2,3",
            "cell_0_0,cell_0_1,cell_0_2,cell_1_0,cell_1_1,cell_1_2\n4,1,2,5,,3",
        ],
    );
}

#[test]
fn a_space_may_part_an_id_from_a_packed_board() {
    assert_read(
        &[A, B],
        &["1) 413726058\n2) 281043765", "a 413726058\nb 281043765", "- 413726058\n- 281043765"],
    );
}

#[test]
fn a_name_with_an_underscore_or_an_x_is_no_board() {
    assert_read(
        &[&format!("{A} > {B}")],
        &[
            "goal_state,start_state\n281043765,413726058",
            "GOAL_BOARD\tINITIAL_BOARD\n281043765\t413726058",
            "puzzle_id,goal,board\na,281043765,413726058",
            "solution_state,state\n281043765,413726058",
            "goal,matrix\n281043765,413726058",
            "example,start,target\na,413726058,281043765",
        ],
    );
    assert_read(&["refused no `board`"], &["goal,debut\n281043765,413726058"]);
}
