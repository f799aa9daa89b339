//! Blocks, cars, metrics, and all shortest solutions.

use itertools::Itertools;

use crate::daemon::Daemon;
use crate::support::{data, data_rows};
use crate::{pipe, run};

const KLOTSKI: &str = "HAAI/HAAI/JBBK/JNOK/P..Q";

/// From Michael Fogleman's database. It takes 58 slides.
const RUSH_HOUR: &str = "BBoKMxDDDKMoIAALooIoJLEEooJFFNoGGoxN";

#[test]
fn a_solution_has_a_line_for_each_move_and_verifies_in_every_form() {
    for (board, metric, length) in [
        (KLOTSKI, "piece", 81),
        (KLOTSKI, "slide", 90),
        (KLOTSKI, "step", 116),
        (RUSH_HOUR, "slide", 58),
        ("867254301", "slide", 20),
    ] {
        let lines = run(&["solve", board, "--metric", metric]).exits(0).stdout;
        assert_eq!(lines.lines().count(), length, "{board} in {metric}");
        let json = run(&["solve", board, "--metric", metric, "--json"]);
        let steps = json.json()[0]["moves"].as_array().unwrap().clone();
        assert_eq!(steps[steps.len() - 1]["turn"], length - 1);
        for moves in [&lines, &json.stdout] {
            let verdict = pipe(&["verify", board, "--metric", metric], moves).exits(0).stdout;
            assert!(verdict.starts_with(&format!("solved: {length} moves, optimal")), "{verdict}");
        }
        // The object names its pieces and its metric, and so is a batch of the same puzzle.
        assert_eq!(
            pipe(&["solve", "--batch"], &json.stdout).exits(0).column(2),
            [length.to_string()]
        );
    }
}

#[test]
fn moves_are_written_with_their_corners() {
    run(&["solve", "A#./..#/#..", "--pieces", "blocks", "--goal", "???/???/??A"])
        .prints("MOVE 0: [0,0] -> [1,0] -> [1,1] -> [2,1] -> [2,2]\n");
    run(&["solve", "1 2 3/4 5 6/0 7 8", "--metric", "slide", "--states"])
        .prints("[[1,2,3],[4,5,6],[0,7,8]]\nMOVE 0: [2,2] -> [2,0]\n[[1,2,3],[4,5,6],[7,8,0]]\n");
    run(&["hint", "AA..", "--pieces", "cars"]).prints("distance 1\nMOVE 0: [0,0] -> [0,2]\n");
}

#[test]
fn drawings_are_read_as_people_write_them() {
    let rows = KLOTSKI.split('/').collect_vec();
    let spaced = |gap: &str| rows.iter().map(|row| row.chars().join(gap)).collect_vec();
    for text in [
        rows.join("\n"),
        format!("\u{feff}Level 1\r\n\r\n{}\r\n", rows.join("\r\n")),
        format!("# the classic\n{}", spaced(" ").join("\n")),
        spaced(",").join("\n"),
        spaced("\t").join("\n").replace('.', "0"),
        format!("{rows:?}"),
        rows.concat(),
        KLOTSKI.to_lowercase(),
        format!("Start:\n{}\n\nGoal:\n????\n????\n????\n?AA?\n?AA?", rows.join("\n")),
        format!("```text\n{}\n```\n", rows.join("\n")),
        format!("sep=,\n{}", spaced(",").join("\n")),
        format!("easy puzzle\n{}  the exit is here\nGood luck", rows.join("\n")),
        "HAAI\nHAAI\nJBBK  the general\nJNOK\nP..Q".to_owned(),
        "cAAd\ncAAd\nDeef\nDghf\ni..j".to_owned(),
        format!(r#"{{"board": "{KLOTSKI}", "goal": "exit"}}"#),
    ] {
        assert_eq!(pipe(&["solve"], &text).exits(0).stdout.lines().count(), 81, "{text}");
    }
    let numbers = "2 1 1 3/2 1 1 3/4 5 5 6/4 7 8 6/9 0 0 10";
    assert_eq!(run(&["solve", numbers, "--pieces", "blocks"]).exits(0).stdout.lines().count(), 81);
    let goal = "? ? ? ?/? ? ? ?/? ? ? ?/? 1 1 ?/? 1 1 ?";
    run(&["solve", numbers, "--goal", goal, "--node-limit", "1"]).says(&["note:", "--pieces"]);
    pipe(&["solve"], "Deef\ncAAd\ncAAd\ni..j").exits(2).says(&["--pieces"]);
    let blocks = ["solve", "--pieces", "blocks"];
    pipe(&blocks, "Deef\ncAAd\ncAAd\ni..j").exits(2).says(&["a row", "a title"]);
    pipe(&blocks, "AAB\nand then\n..B").exits(2).says(&["line 2", "between rows"]);
    run(&["solve", "--pieces", "cars", "AA..../....../BB..../....../....../......"])
        .exits(0)
        .says(&["note:", "third row"]);
    run(&["solve", "AAB/..B/C.."]).exits(2).says(&["--pieces"]);
    run(&["solve", KLOTSKI, "--move-style", "tiles"]).exits(2).says(&["MOVE lines"]);
}

#[test]
fn batches_take_lines_tables_and_paragraphs() {
    let lines = format!(
        "classic,81,{KLOTSKI}\n{RUSH_HOUR}\n58 {RUSH_HOUR} 9\nbad\tHAAI/HAAI/JBBK/JNOK/H..Q\n"
    );
    assert_eq!(pipe(&["solve", "--batch"], lines).exits(2).column(2), ["81", "58", "58", "-"]);
    let paragraphs = "#A#\n#.#\n\nLevel two\n.AA.\n.B..\n\n##A##/##.##/##.##\n";
    let ran = pipe(&["solve", "--batch", "--pieces", "blocks"], paragraphs).exits(0);
    assert_eq!(ran.column(2), ["1", "2", "1"]);
    let with_goals = "AA.\n..B  a remark\nGoal:\n?AA\n???\n\n.AA.\n....\nGoal: exit\n";
    let ran = pipe(&["solve", "--batch", "--pieces", "blocks"], with_goals).exits(0);
    assert_eq!(ran.column(2), ["1", "1"]);
    let grid = KLOTSKI.replace('/', "\n");
    assert_eq!(pipe(&["solve", "--batch"], format!("{grid}\n\n{grid}")).column(2), ["81"; 2]);
}

#[test]
fn all_shortest_solutions_are_counted_and_listed() {
    let listed = run(&["solve", "--all", "--move-style", "tiles", "0 3/2 1"])
        .says(&["shortest solutions: 2"]);
    assert_eq!(listed.stdout.lines().sorted().collect_vec(), ["2 1 3 2 1 3", "3 1 2 3 1 2"]);
    let objects = run(&["solve", "--all", "--json", "867254301"]).json();
    let (last, all) = objects.split_last().unwrap();
    assert_eq!((&last["solutions"], &last["final"]), (&"40".into(), &true.into()));
    assert_eq!(all.iter().map(|it| it["moves"].to_string()).unique().count(), 40);
    let batch = pipe(&["solve", "--batch", "--count"], "413726058\n213456780\n41372605\n");
    assert_eq!(batch.column(4), ["1", "0", "-"]);
    let limited = run(&["solve", "--count", "--json", "--node-limit", "100", KLOTSKI]);
    assert!(limited.json()[0].as_object().unwrap()["solutions"].is_null());
    assert_eq!(limited.json()[0]["stopped_by"], "nodes");
}

#[test]
fn scrambles_take_layouts_ranges_and_no_repeats() {
    let boards = run(&[
        "scramble",
        KLOTSKI,
        "--distance",
        "30..32",
        "--count",
        "9",
        "--seed",
        "1",
        "--json",
    ]);
    let solved = pipe(&["solve", "--batch"], &boards.stdout).exits(0);
    assert_eq!(solved.column(2).into_iter().unique().sorted().collect_vec(), ["30", "31", "32"]);
    run(&["scramble", KLOTSKI, "--distance", "400"]).exits(2).says(&["needs more than"]);

    let all = ["scramble", "--shape", "3x3", "--distance", "1..3", "--unique", "--count", "15"];
    let ran = run(&all).exits(4).says(&["no further board"]);
    assert_eq!((ran.column(2).len(), ran.column(2).into_iter().unique().count()), (2 + 4 + 8, 14));
    let pushed = run(&[
        "scramble",
        "--shape",
        "3x3",
        "--metric",
        "slide",
        "--distance",
        "12",
        "--seed",
        "1",
    ]);
    assert_eq!(
        pipe(&["solve", "--batch", "--metric", "slide"], &pushed.stdout).exits(0).column(2),
        ["12"]
    );
}

#[test]
fn a_stored_job_keeps_its_pieces_and_its_metric() {
    let mut daemon = Daemon::start(&[]);
    let submit = |metric| {
        let ran =
            run(&["solve", KLOTSKI, "--metric", metric, "--detach", "--server", daemon.url()]);
        ran.exits(0).stdout.trim().to_owned()
    };
    let jobs = [(submit("slide"), 90), (submit("piece"), 81)];
    daemon.kill();
    for _ in 0..2 {
        daemon.restart();
        for (job, length) in &jobs {
            let ran =
                run(&["jobs", "watch", job, "--live", "--json", "--server", daemon.url()]).exits(0);
            assert!(
                ran.json().iter().all(|it| it["length"] == *length && it["pieces"] == "blocks")
            );
        }
        daemon.kill();
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn published_layouts_have_their_lengths() {
    let (file, rows) = (data("klotski-4x5.tsv"), data_rows("klotski-4x5.tsv"));
    for (column, metric) in [(1, "piece"), (2, "slide"), (3, "step")] {
        let ran = run(&["solve", "--batch", "--metric", metric, file.to_str().unwrap()]);
        let published = rows[1..].iter().map(|row| row[column].replace("unsolvable", "-"));
        assert_eq!(ran.column(2), published.collect_vec());
    }
    // A batch checks the lengths that its lines expect.
    let cards = run(&["solve", "--batch", data("rush-hour.tsv").to_str().unwrap()]).exits(0);
    assert_eq!(cards.column(1), ["optimal"; 1058]);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn korfs_first_boards_have_their_counts_of_solutions() {
    let rows = &data_rows("korf100-metrics.tsv")[1..13];
    let batch = rows.iter().map(|row| format!("{}\t{}\t{}\n", row[0], row[1], row[4])).join("");
    let ran = pipe(&["solve", "--batch", "--count", "--goal", "first"], batch).exits(0);
    assert_eq!(ran.column(4), rows.iter().map(|row| &row[2]).collect_vec());
}
