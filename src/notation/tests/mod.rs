mod batches;
mod kinds;
mod round_trip;

use std::time::Duration;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::puzzle::{Content, Shape};
use crate::runtime::Limits;

const EXAMPLE: &str = "[[4,1,3],[7,2,6],[0,5,8]]";

const BURNS: &str =
    "3 3\nstarting positions for each tile:\n6 1 4 2 0 7 5 3 8\ngoal positions:\n8 0 1 2 3 4 5 6 7";

const MUNCHER: &str = "SolnPathLen MoveSeq\nTimeBound = 2000\nPuzzle NToTheKPuzzle(Manhattan) = {\n\
    StartState = [[4,1,3],[7,2,6],[0,5,8]]\n GoalState = [[1,2,3],[4,5,6],[7,8,0]]\n}\nRun\n";

const JUDGE: &str = "2 3 2\n1 1 0\n1 1 1\n1 1 1 2 2 3\n0 -4 99999999999999999999 1 2 2\n";

fn shaped(shape: &str) -> ReadOptions<'static> {
    ReadOptions { shape: Some(shape.parse().unwrap()), ..ReadOptions::default() }
}

fn with_goal(goal: &str) -> ReadOptions<'_> {
    ReadOptions { goal: Some(GoalInput::Text(goal)), ..ReadOptions::default() }
}

fn start(text: &str, options: &ReadOptions) -> String {
    match read_puzzle(text, options) {
        Ok(reading) => reading.puzzle.start().to_string(),
        Err(error) => panic!("{text:?}: {error}"),
    }
}

/// A board of two axes as rows between slashes, and any other as nested lists.
fn rows(board: &Board) -> String {
    match board.shape().sides() {
        &[_, width] => board.cells().chunks(width).map(|row| row.iter().join(" ")).join("/"),
        _ => board.to_string(),
    }
}

/// `start`, `start > goal` if the goal is not `last`, or `refused: reason`.
fn describe(reading: Result<ParsedPuzzle, Invalid>) -> String {
    let puzzle = match reading {
        Ok(parsed) => parsed.puzzle,
        Err(error) => return format!("refused: {error}"),
    };
    if Goal::Last.board_for(puzzle.start()).as_ref() == Ok(puzzle.goal()) {
        return rows(puzzle.start());
    }
    format!("{} > {}", rows(puzzle.start()), rows(puzzle.goal()))
}

#[track_caller]
fn assert_refused<T: fmt::Debug>(result: Result<T, Invalid>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

#[test]
fn every_spelling_gives_the_same_board() {
    let spellings = [
        EXAMPLE,
        BURNS,
        MUNCHER,
        "((4, 1, 3), (7, 2, 6), (None, 5, 8),)",
        "[\n [4, 1, 3], # top\n [7, 2, 6],\n [null, 5, 8]\n]\n",
        r#"[["4","1","3"],["7","2","6"],["","5","8"]]"#,
        "board = {{4,1,3},{7,2,6},{0,5,8}};",
        "[[4. 1. 3.]\n [7. 2. 6.]\n [0. 5. 8.]]",
        "[4, 1, 3]\n[7, 2, 6]\n[0, 5, 8]",
        "\"[[4,1,3],[7,2,6],[0,5,8]]\"",
        "4 1 3\n7 2 6\nx 5 8",
        "4 1 3\r7 2 6\r_ 5 8\r",
        "\u{feff}Puzzle 7\r\n\r\n 04 01 03 \r\n07\u{a0}02 06\r\n\r\n__ 05 08\r\n\u{1a}",
        "4\t1\t3\n7\t2\t6\n\t5\t8",
        "\t4\t1\t3\t\n\t7\t2\t6\n\t0\t5\t8",
        "4,1,3\n7,2,6\n,5,8",
        "4;1;3;\n7;2;6;\n;5;8;",
        "A,B,C\n\"4\",\"1\",\"3\"\n\"7\",\"2\",\"6\"\n\"\",\"5\",\"8\"",
        "My puzzle,,,\n,,,\n,4.0,1,3\n,7.0,2,6\n,,5,8\n,,,",
        "3\n4 1 3\n7 2 6\n0 5 8",
        "# This puzzle is solvable\n3 # size\n4 1 3\n7 2 6 # middle\n0 5 8",
        "3,,\n4,1,3\n7,2,6\n0,5,8",
        "3 3\n4 1 3\n7 2 6\n. 5 8",
        "3x3\n4 1 3\n7 2 6\n- 5 8",
        "3\n4 1 3 7 2 6 0 5 8",
        "3\n4\n1\n3\n7\n2\n6\n0\n5\n8",
        "3\n413\n726\n058",
        "4 1 3/7 2 6/0 5 8",
        "4 1 3; 7 2 6; 0 5 8",
        "4 1 3 7 2 6 0 5 8",
        "4,1,3,7,2,6,,5,8",
        "[4, 1, 3, 7, 2, 6, 0, 5, 8]",
        "```text\n4 1 3\n7 2 6\n0 5 8\n```",
        ",,\n3 x 3 puzzle,,\n,,\nSaved 2024/01/02,,\n4.000e+00,1,3\n7,2,6\n0,5,8",
        "413726058",
        "413/726/x58",
        "413\n726\n058",
    ];
    for text in spellings {
        assert_eq!(start(text, &ReadOptions::default()), EXAMPLE, "{text:?}");
        assert_eq!(start(text, &shaped("3x3")), EXAMPLE, "{text:?}");
        assert!(
            read_puzzle(text, &shaped("9x1")).is_err() || text.lines().count() == 1,
            "{text:?}"
        );
    }
}

#[test]
fn shapes_come_from_the_text_or_the_flag() {
    let plain = ReadOptions::default();
    assert_eq!(start("123456789abcdeF0", &plain).matches("],[").count(), 3);
    assert_eq!(start("abcd\n1234\n5678\n9ef0", &plain)[..14], *"[[10,11,12,13]");
    assert_eq!(start("1 2 0 4 5 3", &shaped("2x3")), "[[1,2,0],[4,5,3]]");
    assert_eq!(start("[1,2,0,4,5,3]", &shaped("3x2")), "[[1,2],[0,4],[5,3]]");
    assert_eq!(start("[1,2,0,4,5,3]", &plain), "[1,2,0,4,5,3]");
    assert_eq!(start("[2,3,1,0]", &plain), "[[2,3],[1,0]]");
    assert_eq!(start("[2,3,1,0]", &shaped("4")), "[2,3,1,0]");
    assert_eq!(start("1\n0\n2", &plain), "[[1],[0],[2]]");
    assert_eq!(start("1 2\n3 4\n\n5 6\n7 0", &shaped("2x2x2")), "[[[1,2],[3,4]],[[5,6],[7,0]]]");
    assert_eq!(start(",1,2\n,3,4", &plain), "[[0,1,2],[0,3,4]]");
    assert_eq!(start("1,2,,\n3,4,,", &plain), "[[1,2,0],[3,4,0]]");
    assert_eq!(start("1,\n,", &shaped("2x2")), "[[1,0],[0,0]]");
    assert_eq!(start("2,\n1,3\n4,5", &plain), "[[2,0],[1,3],[4,5]]");
    assert_eq!(start("2,\n1,3\n2,", &plain), "[[1,3],[2,0]]");
    assert_eq!(start("0", &plain), "[[0]]");
    let format = |format| ReadOptions { format: Some(format), ..ReadOptions::default() };
    assert_eq!(start("2 3 1 0", &format(Format::Grid)), "[[2,3,1,0]]");
    assert_eq!(start("[2,3,1,0]", &format(Format::Nested)), "[2,3,1,0]");
    assert_eq!(start("2 3 1\n0", &format(Format::Flat)), "[[2,3],[1,0]]");
    assert_eq!(start("3 2\n1 2\n3 4\n5 0", &format(Format::Sized)), "[[1,2],[3,4],[5,0]]");
    assert!(read_puzzle("[1,2,0]", &plain).unwrap().unsolvable_note.unwrap().contains("--shape"));
}

#[test]
fn faults_are_placed_and_explained() {
    let deep = "[".repeat(100_000);
    let (long, wide) = ("1 ".repeat(5_000_000), "1 ".repeat(10_001));
    let cases: [(&str, &[&str]); _] = [
        ("", &["line 1", "no board"]),
        ("1 2 0 4 5 3", &["6 cells", "--shape"]),
        ("4 1 3\n7 2\n0 5 8", &["line 2, column 1", "2 cells"]),
        ("4 1 3\n7 l 6\n0 5 8", &["line 2, column 3", "`l`"]),
        ("7 8 l\n1 2 3\n4 5 0", &["line 1, column 5", "`l`"]),
        ("4 1 3\r\n7 2 6\r\n0 5 4", &["line 3, column 5", "twice"]),
        ("seven 8 6\n1 2 3\n4 5 0", &["line 1, column 1", "`seven`"]),
        ("one 2\n3 0", &["--shape", "skipped the title `one 2`"]),
        ("1 2\n3 5", &["line 1", "no blank"]),
        ("3\n1 2\n3 0", &["3x3", "9 cells", "4 are given"]),
        ("3\n4 1 3 7\n2 6\n0 5 8", &["line 2", "4 cells"]),
        ("413\n72\n058", &["line 2", "2 cells"]),
        ("4,0;1\n2;3", &["column 2", "comma"]),
        ("[[1,2],[3]]", &["column 8", "1 entries"]),
        ("[[1,2],3,0]", &["column 8", "`[`"]),
        ("[[1,2],[3,0]", &["column 13", "`]`"]),
        ("[[1,2],[3,0]] x", &["column 15", "end of the board"]),
        ("[1,99999999999999999999,0]", &["column 4", "limit"]),
        ("1 2 3 0\n1 2 0 3", &["--batch"]),
        ("1\t[[1,2],[0,3]]\n2\t[[1,2],[0,3]]", &["--batch"]),
        ("99999999999999999999\n1 2\n3 0", &["line 1", "10000 cells"]),
        (&deep, &["column 17", "16 axes"]),
        (&long, &["limit of 2097152 bytes"]),
        (&wide, &["column 20001", "10000 cells"]),
    ];
    for (text, parts) in cases {
        assert_refused(read_puzzle(text, &ReadOptions::default()), parts);
    }
    assert_refused(read_puzzle("1 2 0\n4 5 3", &shaped("3x2")), &["2x3", "3x2"]);
    assert_refused(read_puzzle(EXAMPLE, &with_goal("lsat")), &["goal", "`lsat`", "snail"]);
    assert_refused(read_puzzle(EXAMPLE, &with_goal("123/456/790")), &["goal, line 1, column 10"]);
}

#[test]
fn a_goal_is_never_inferred_and_the_flag_beats_the_file() {
    let goal = |text, options| read_puzzle(text, &options).unwrap().puzzle.goal().to_string();
    let first = BURNS.replace("8 0 1 2 3 4 5 6 7", "0 1 2 3 4 5 6 7 8");
    assert_eq!(goal(&first, ReadOptions::default()), "[[0,1,2],[3,4,5],[6,7,8]]");
    assert_eq!(goal(&first, with_goal("snail")), "[[1,2,3],[8,0,4],[7,6,5]]");
    assert_eq!(goal("3\n4 1 3\n7 2 6\n0 5 8", ReadOptions::default()), "[[1,2,3],[4,5,6],[7,8,0]]");
    assert_eq!(goal("1 @ 2/0 3 3", with_goal("? @ ? 2 ? ?")), "[[?,@,?],[2,?,?]]");
}

#[test]
fn burns_gives_the_width_first() {
    let text = "3 2\nStarting positions for each tile:\n2\n0\n1\n5\n3\n4\n";
    assert_eq!(start(text, &ReadOptions::default()), "[[1,2,0],[4,5,3]]");
    assert_refused(
        read_puzzle(&text.replace('5', "1"), &ReadOptions::default()),
        &["line 6", "two"],
    );
}

#[test]
fn puzzlemuncher_commands_apply_to_the_runs_after_them() {
    let text = format!("{MUNCHER}Reset StatePath TotalNodesBound=7 LogFile = \"a#b\" Run");
    let [first, second] = &read_puzzles(&text, &ReadOptions::default()).unwrap()[..] else {
        panic!()
    };
    assert_eq!(first.limits, Limits::default().with_time(Duration::from_secs(2)));
    assert_eq!(first.show, Show { length: true, moves: true, ..Show::default() });
    assert_eq!(first.notes, ["line 8, column 35: `LogFile` has no effect"]);
    assert_eq!(second.limits, Limits::default().with_nodes(7));
    assert_eq!(second.show, Show { states: true, ..Show::default() });
    assert_refused(read_puzzle(&text, &ReadOptions::default()), &["line 8", "`Run`"]);

    let other = "Puzzle MissionariesAndCannibals(Count) = { Missionaries = 3 }\nRun";
    assert_refused(read_puzzle(other, &ReadOptions::default()), &["column 8", "Missionaries"]);
    let typo = MUNCHER.replace("SolnPathLen", "SolnPathLength");
    assert_refused(read_puzzle(&typo, &ReadOptions::default()), &["line 1", "SolnPathLength"]);
}

#[test]
fn the_documented_encodings_give_the_same_puzzle() {
    let text = "Übung\r\n1\u{a0}2\r0 3\n\n";
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{feff}{text}");
    let files: [Vec<u8>; 6] = [
        marked.clone().into(),
        text.chars().map(|c| c as u8).collect(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ];
    for bytes in files {
        assert_eq!(start(&decode(&bytes), &ReadOptions::default()), "[[1,2],[0,3]]");
        let items = BatchReader::new(ReadOptions::default()).items(&bytes[..]);
        let item = items.flatten().exactly_one().ok().unwrap();
        assert_eq!((&*item.id, &*describe(item.reading)), ("2", "1 2/0 3"), "{bytes:?}");
    }
}

/// Gives a text to every reader; none may panic.
fn read_everywhere(text: &str) {
    for format in Format::ALL.map(Some).into_iter().chain([None]) {
        let _ = read_puzzles(text, &ReadOptions { format, ..ReadOptions::default() });
        let _ = read_puzzles(text, &ReadOptions { format, ..shaped("2x2") });
    }
    let _ = read_puzzle(EXAMPLE, &with_goal(text));
    let _ = (text.parse::<Board>(), text.parse::<Goal>());
    for options in [ReadOptions::default(), shaped("1"), shaped("2x2")] {
        BatchReader::new(options.clone()).items(text.as_bytes()).for_each(drop);
        BatchReader::new(options).with_moves().items(text.as_bytes()).for_each(drop);
    }
}

fn boards() -> impl Strategy<Value = Board> {
    let content = prop_oneof![
        (0..20_u32).prop_map(Content::from_number),
        any::<u32>().prop_map(Content::from_number),
        Just(Content::Blank),
        Just(Content::Fixed),
        Just(Content::Any),
    ];
    prop::collection::vec(1..5_usize, 1..5).prop_flat_map(move |sides| {
        let shape = Shape::new(&sides).unwrap();
        let cells = prop::collection::vec(content.clone(), shape.cell_count());
        cells.prop_map(move |cells| Board::new(shape.clone(), cells).unwrap())
    })
}

fn fragments() -> impl Strategy<Value = String> {
    let pieces = "0|1|2|3|12|2x2|x|@|?|-|.| |\t|\n|\r|,|;|/|#|[|]|(|)|\"|=|é|\u{feff}|U|->|MOVE|title|:|{|}|goal|start|-1|，|1 2 3 0|413726058|\":|id,board\n|\0|+---+";
    let piece = prop::sample::select(pieces.split('|').collect_vec());
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_printed_board_reads_back(board in boards()) {
        // A board without a blank is no puzzle, and its highest tile may be read as one.
        prop_assume!(board.cells().contains(&Content::Blank));
        let shape = Some(board.shape()).filter(|shape| shape.axes() == 1);
        let text = Goal::Board(board.clone()).to_string();
        prop_assert_eq!(read_goal(&text, shape, None), Ok(Goal::Board(board)));
    }

    #[test]
    fn a_grid_reads_back_however_it_is_spelt(
        (columns, tiles) in (2..5_usize, 2..5_u32).prop_flat_map(|(columns, rows)| {
            (Just(columns), Just((0..rows * columns as u32).collect_vec()).prop_shuffle())
        }),
        (separator, blank) in prop::sample::select(&[
            (" ", "0"), (" ", "x"), (",", ""), (";", ""), ("\t", ""), (", ", "_"),
        ][..]),
        row_end in prop::sample::select(&["\n", "\r\n", "\n\n", " \n"][..]),
    ) {
        let spell = |&tile: &u32| if tile == 0 { blank.to_owned() } else { tile.to_string() };
        let text = tiles.chunks(columns).map(|row| row.iter().map(spell).join(separator)).join(row_end);
        let shape = Shape::new(&[tiles.len() / columns, columns]).unwrap();
        prop_assert_eq!(text.parse(), Board::new(shape, tiles.into_iter().map(Content::from_number)));
    }

    #[test]
    fn random_bytes_never_panic(bytes in prop::collection::vec(any::<u8>(), 0..60)) {
        read_everywhere(&decode(&bytes));
    }

    #[test]
    fn near_misses_never_panic(
        sample in prop::sample::select(&["", "", EXAMPLE, BURNS, MUNCHER, JUDGE][..]),
        cut in any::<[prop::sample::Index; 2]>(),
        insert in fragments(),
    ) {
        let from = cut[0].index(sample.len() + 1);
        let to = sample.len().min(from + cut[1].index(6));
        read_everywhere(&format!("{}{insert}{}", &sample[..from], &sample[to..]));
    }
}
