//! Blocks, cars, the multi-tile metric and counts of solutions, on published sets.

use itertools::Itertools;

use crate::args::{Args, peer};
use crate::chart::Chart;
use crate::process::{self, Run, median_of};

/// A row of a published set, with its known length in one metric.
struct Case {
    id: String,
    length: String,
    board: String,
    goal: Option<String>,
}

/// The sets that peers solve too.
pub fn beside_peers(args: &Args, chart: &mut Chart) {
    let Some(klotski) = layouts(args, "klotski-4x5.tsv", 1) else {
        return println!("Needs --data.");
    };
    Chart::print_heading();
    let one_thread = ["--threads", "1"];
    let ours = median_of(5, || solve(args, &klotski, &one_thread));
    chart.compare("486 Klotski layouts", &ours, with_peer(&args.peer_klotski, &klotski).as_ref());

    let case = |row: Vec<String>| Case {
        id: row[0].clone(),
        length: row[1].clone(),
        board: row[2].clone(),
        goal: None,
    };
    let mut cards = rows(args, "rush-hour.tsv").unwrap().into_iter().map(case).collect_vec();
    solve(args, &cards, &[]);
    cards.retain(|case| !case.board.contains('x'));
    let ours = median_of(5, || solve(args, &cards, &one_thread));
    chart.compare(
        &format!("{} Rush Hour boards", cards.len()),
        &ours,
        with_peer(&args.peer_cars, &cards).as_ref(),
    );

    let mut climb = layouts(args, "blocks.tsv", 1).unwrap();
    climb.retain(|case| case.id.starts_with("climb12"));
    let ours = solve(args, &climb, &["--pieces", "blocks"]);
    chart.compare("Four Climb 12 puzzles", &ours, with_peer(&args.peer_blocks, &climb).as_ref());
}

/// Every other known length of `blocks.tsv`, in each metric.
pub fn other_layouts(args: &Args) {
    println!("| Metric | Puzzles | Seconds | Peak MB |\n|---|--:|--:|--:|");
    for (column, metric) in [(1, "piece"), (2, "slide"), (3, "step")] {
        let Some(mut cases) = layouts(args, "blocks.tsv", column) else {
            return println!("Needs --data.");
        };
        cases.retain(|case| case.length.parse::<u64>().is_ok() && !case.id.starts_with("climb"));
        let run = solve(args, &cases, &["--pieces", "blocks", "--metric", metric]);
        println!("| {metric} | {} | {:.1} | {} |", cases.len(), run.seconds, run.peak_megabytes());
    }
}

/// Climb 15 to its end, and Climb 24 for ten minutes.
pub fn climbs(args: &Args) {
    let Some(cases) = layouts(args, "blocks.tsv", 1) else { return println!("Needs --data.") };
    println!(
        "| Puzzle | Outcome | Length | Lower bound | Nodes | Seconds | Peak MB | Stopped by |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|---|");
    for (id, limit) in [("climb15a", "1h"), ("climb24", "10m")] {
        let Case { board, goal, .. } = cases.iter().find(|case| case.id == id).unwrap();
        let flags = [
            "--pieces",
            "blocks",
            "--json",
            "--time-limit",
            limit,
            "--goal",
            goal.as_ref().unwrap(),
        ];
        let mut command = args.slided(&["solve", board]);
        command.args(flags);
        let run = process::run_allowing(command, "", &[0, 4]);
        let answer: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
        let cells = ["outcome", "length", "lower_bound", "nodes"]
            .map(|key| answer[key].to_string())
            .join(" | ");
        println!(
            "| {id} | {cells} | {:.0} | {} | {} |",
            run.seconds,
            run.peak_megabytes(),
            answer["stopped_by"]
        );
    }
}

/// Korf's 100 in the multi-tile metric, their counts of solutions, and every 8-puzzle.
pub fn metrics(args: &Args, chart: &mut Chart) {
    let Some(korf) = rows(args, "korf100-metrics.tsv") else { return println!("Needs --data.") };
    let cases = |column: usize| {
        let case = |row: &Vec<String>| Case {
            id: row[0].clone(),
            length: row[column].clone(),
            board: row[4].clone(),
            goal: None,
        };
        korf[1..].iter().map(case).collect_vec()
    };
    Chart::print_heading();
    let (cache, slides) = (tempfile::tempdir().unwrap(), cases(3));
    for work in ["Korf's 100 in slides, empty cache", "Korf's 100 in slides, tables cached"] {
        let flags = ["--goal", "first", "--metric", "slide", "--threads", "1"];
        let ours = solve(&args.with_cache(cache.path()), &slides, &flags);
        chart.compare(work, &ours, with_peer(&args.peer_slides, &slides).as_ref());
    }

    let counted = solve(args, &cases(1), &["--goal", "first", "--count"]);
    assert!(column(&counted, 4).eq(korf[1..].iter().map(|row| &row[2])));
    chart.compare("Korf's 100, solutions counted", &counted, None);

    let scramble = [
        "scramble",
        "--shape",
        "3x3",
        "--unique",
        "--count",
        "181440",
        "--seed",
        "1",
        "--time-limit",
        "1h",
    ];
    let boards = process::run(args.slided(&scramble)).stdout;
    let run = process::run_on(args.slided(&["solve", "--batch", "--metric", "slide"]), &boards);
    let counts = column(&run, 2).map(|length| length.parse::<u64>().unwrap()).counts();
    let published =
        rows(args, "slide-distances.tsv").unwrap().into_iter().find(|row| row[0] == "3x3");
    assert_eq!(
        counts.into_iter().sorted().map(|(_, count)| count).join(" "),
        published.unwrap()[1]
    );
    chart.compare("Every 8-puzzle in slides", &run, None);
}

fn rows(args: &Args, file: &str) -> Option<Vec<Vec<String>>> {
    let text = std::fs::read_to_string(args.data.as_ref()?.join(file)).unwrap();
    Some(text.lines().map(|line| line.split('\t').map(str::to_owned).collect()).collect())
}

/// `column` has the lengths.
fn layouts(args: &Args, file: &str, column: usize) -> Option<Vec<Case>> {
    let case = |row: &Vec<String>| Case {
        id: row[0].clone(),
        length: row[column].replace("unsolvable", "-"),
        board: row[4].clone(),
        goal: Some(row[5].clone()),
    };
    Some(rows(args, file)?[1..].iter().map(case).collect())
}

/// A board, and after a tab its goal if it has one.
fn line(case: &Case) -> String {
    [&case.board].into_iter().chain(&case.goal).join("\t")
}

fn column(run: &Run, index: usize) -> impl Iterator<Item = &str> {
    run.stdout.lines().map(move |line| line.split('\t').nth(index).unwrap())
}

fn solve(args: &Args, cases: &[Case], flags: &[&str]) -> Run {
    let header = if cases[0].goal.is_some() { "id\tboard\tgoal\n" } else { "id\tboard\n" };
    let batch = cases.iter().map(|case| format!("{}\t{}\n", case.id, line(case))).join("");
    let command = args.slided(&[&["solve", "--batch"], flags].concat());
    let run = process::run_allowing(command, &(header.to_owned() + &batch), &[0, 3]);
    assert!(column(&run, 2).eq(cases.iter().map(|case| &case.length)), "{}", run.stdout);
    assert!(column(&run, 1).all(|outcome| outcome == "optimal" || outcome == "unsolvable"));
    run
}

fn with_peer(command: &Option<String>, cases: &[Case]) -> Option<Run> {
    let run = process::run_on(
        peer(command.as_ref()?),
        &cases.iter().map(|case| line(case) + "\n").join(""),
    );
    assert!(run.stdout.lines().eq(cases.iter().map(|case| &case.length)), "{command:?} is wrong");
    Some(run)
}
