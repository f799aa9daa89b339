use itertools::Itertools;

use super::*;
use crate::puzzle::Invalid;
use crate::puzzle::solvability::oracle::TestRng;
use crate::runtime::coroutine::run_to_completion;

const JUDGE: &str = "2 3 2\n1 1 0\n1 1 1\n1 1 1 2 2 3\n0 -4 99999999999 1 2 2\n";

fn check_size(rows: usize, columns: usize) -> Result<(), Invalid> {
    match rows.saturating_mul(columns) {
        1..=10_000 => Ok(()),
        _ => Err(Invalid::new("a bad size")),
    }
}

/// Feeds one character at a time, so that a piece ends in every possible place.
fn read(text: &str) -> Result<JudgeFile, Invalid> {
    let mut reader = JudgeReader::new(check_size);
    text.chars().try_for_each(|c| reader.feed(c.encode_utf8(&mut [0; 4])))?;
    reader.finish()
}

fn walls(text: &str) -> Result<WallMap, Invalid> {
    run_to_completion(read_walls(text, check_size)).map(|file| file.walls)
}

fn two_by_three() -> WallMap {
    WallMap { rows: 2, columns: 3, movable: vec![true, true, false, true, true, true] }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Invalid>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn every_layout_gives_the_same_board_and_queries() {
    let decorated = format!("\u{feff}Case 1\n\n{}", JUDGE.replace(' ', ",").replace('\n', ",\r\n"));
    for (text, notes) in [
        (JUDGE, &[][..]),
        (&JUDGE.replace("1 1 0", "110"), &[]),
        (&JUDGE.trim().replace('\n', "/"), &[]),
        (&JUDGE.replace('\n', "\r"), &[]),
        (&decorated, &["line 1, column 1: skipped the title `Case 1`"]),
        (
            &JUDGE.replace("2\n", "2 # a/b\n"),
            &["line 1, column 7: skipped the comment `# a/b`, and 1 more"],
        ),
        (&JUDGE.replace('\n', " "), &["line 1, column 7: line ends are missing; read as a 2x3"]),
        (&JUDGE.replace("1 1 0\n1 1 1", "110111"), &["line 2, column 1: line ends are missing"]),
        ("2 3 2 1 1\n0 1 1 1 1 1\n1 2 2 3 0 -4\n99999999999 1\n2 2", &["line ends are missing"]),
    ] {
        let file = read(text).unwrap();
        assert_eq!((file.walls, walls(text).unwrap()), (two_by_three(), two_by_three()));
        let positions = file.queries.iter().map(|query| query.positions).collect_vec();
        assert_eq!(positions, [[[0, 0], [0, 1], [1, 2]], [[u32::MAX; 2], [u32::MAX, 0], [1, 1]]]);
        assert!(
            file.notes.iter().zip_eq(notes).all(|(note, part)| note.contains(part)),
            "{:?}",
            file.notes
        );
    }
    assert_eq!(read(&decorated).unwrap().queries[1].line, 7);
}

#[test]
fn a_wrong_count_is_refused_with_its_cause() {
    for (from, to, parts) in [
        ("1 1 0", "1 2 0", &["line 2, column 3", "`2` is not 1"][..]),
        ("1 1 0", "1 1", &["line 2", "2 cells"]),
        ("1 1 0\n1 1 1", "1 1\n0 1 1 1", &["line 2", "2 cells"]),
        ("1 1 0", "1 1 0 1", &["line 2", "4 cells"]),
        ("2 2 3", "2 2 3 1", &["line 4", "expected 6 numbers", "found 7"]),
        ("2 3 2", "2 3 3", &["3 queries", "2 given"]),
        ("2 3 2", "2 3 1", &["line 5", "more follows"]),
        ("2 3 2", "2 3", &["line 1", "found 2"]),
        ("2 3 2", "999999999999 1 1", &["a bad size"]),
        ("1 1 0\n", "# 1 1\n", &["line 4"]),
        ("\n", "", &["run together"]),
    ] {
        assert_refused(read(&JUDGE.replace(from, to)), parts);
    }
    let one_line = JUDGE.replace('\n', " ");
    assert_refused(read(&format!("{one_line} 1")), &["more follows", "line ends are missing"]);
    assert_refused(read(one_line.trim_end_matches("2 ")), &["1 given", "line ends are missing"]);
    assert_refused(read(""), &["found 0"]);
    assert_refused(read("Sample input\n"), &["no numbers follow `Sample input`"]);
}

#[test]
fn a_size_that_may_be_swapped_names_both_readings() {
    for text in ["4 2 0\n1 1 0 1\n1 1 1 1", "4 2 0 1101 1111"] {
        assert_refused(read(text), &["could be a 4x2 board", "or a 2x4 board"]);
    }
    assert_eq!(read("2 4 0\n11 01\n11 11").unwrap().walls.rows, 2);
}

#[test]
fn a_board_alone_is_read_or_names_both_readings() {
    for text in ["110\n111", "1 1 0/1 1 1", "2 3\n1 1 0\n1 1 1", "2 3 110 111", "#####\n110\n111"] {
        assert_eq!(walls(text).unwrap(), two_by_three(), "{text}");
    }
    assert_eq!(walls("1 1 0 1 1 1").unwrap().rows, 1);
    assert_refused(walls("1101 1111 1011 1111"), &["one row of 16", "several lines"]);
    assert_refused(walls(&format!("10 10 {}", "1 ".repeat(100))), &["one row of 104"]);
    assert_refused(walls("#11\n110\n111"), &["line 1", "a comment", "a fixed cell"]);
    assert_refused(walls("1 1 #\n1 1 #"), &["line 1, column 5", "a comment", "a fixed cell"]);
    assert_refused(walls("110\n11"), &["line 2", "2 cells"]);
    assert_refused(walls(&"1".repeat(20_000)).map(|walls| walls.rows), &["a bad size"]);
    assert_refused(walls(" "), &["no board"]);
}

#[test]
fn damaged_text_is_read_as_written_or_refused() {
    let (mut rng, mut accepted, mut refused) = (TestRng::new(11), 0, 0);
    for _ in 0..4000 {
        let (rows, columns, count) = (1 + rng.below(12), 1 + rng.below(12), rng.below(4));
        let movable = (0..rows * columns).map(|_| rng.below(4) > 0).collect_vec();
        let mut position = || [rows, columns].map(|side| rng.below(side) as u32);
        let queries = (0..count).map(|_| [position(), position(), position()]).collect_vec();

        let cell_gap = rng.pick(&[" ", " ", ""]);
        let mut lines = vec![format!("{rows} {columns} {count}")];
        lines.extend(
            movable.chunks(columns).map(|row| row.iter().map(|&it| u8::from(it)).join(cell_gap)),
        );
        lines.extend(
            queries.iter().map(|query| query.as_flattened().iter().map(|at| at + 1).join(" ")),
        );
        let damaged = 1 + rng.below(lines.len() - 1);
        let damage = rng.below(8);
        match damage {
            0 => lines[damaged] += " 1",
            1 => _ = lines[damaged].pop(),
            2 => _ = lines.remove(damaged),
            _ => {}
        }
        let ends =
            rng.pick(&[&["\n"][..], &[" "], &["\n", " "], &["\n", "\t", "/"], &["\n", ""], &[""]]);
        let text: String = lines.iter().map(|line| format!("{line}{}", rng.pick(ends))).collect();

        match read(&text) {
            // Cutting a digit off a coordinate gives another valid file.
            Ok(_) if damage == 1 && damaged > rows && !lines[damaged].ends_with(' ') => {}
            // So does an extra number in a file that has lost a gap.
            Ok(_) if damage == 0 && ends.contains(&"") => {}
            Ok(file) => {
                assert_eq!(file.walls, WallMap { rows, columns, movable }, "{text}");
                assert!(file.queries.iter().map(|query| query.positions).eq(queries), "{text}");
                assert!(damage > 2, "{text}");
                accepted += 1;
            }
            Err(error) => {
                let is_ambiguous = error.to_string().contains("could be");
                assert!(damage <= 2 || ends.contains(&"") || is_ambiguous, "{error}: {text}");
                refused += 1;
            }
        }
    }
    assert!(accepted > 1500 && refused > 1500, "{accepted} {refused}");
}

#[test]
fn no_text_causes_a_panic() {
    let parts = [
        "0",
        "1",
        "2",
        "11",
        " ",
        " ",
        "\n",
        "\r",
        "/",
        "#",
        "-",
        "é",
        "ab",
        "1.0",
        "99999999999999999999",
    ];
    let mut rng = TestRng::new(12);
    for _ in 0..20_000 {
        let text: String = (0..rng.below(16)).map(|_| rng.pick(&parts)).collect();
        for board in [read(&text).map(|file| file.walls), walls(&text)].into_iter().flatten() {
            assert_eq!(board.movable.len(), board.rows * board.columns, "{text:?}");
        }
    }
}
