//! How fast shortest solutions are proven.

use itertools::Itertools;

use crate::args::{Args, peer};
use crate::batch::{self, Answer};
use crate::boards::{BoardSet, numbers};
use crate::chart::Chart;
use crate::process::{self, Run, median_of};

const ONE_BY_ONE_HEADING: &str =
    "| Boards | Proven | Total s | Median s | Slowest s | Peak MB |\n|---|--:|--:|--:|--:|--:|";

/// The ids of Korf and Felner's ten easiest 24-puzzles, easiest first.
const EASIEST: [&str; 10] = ["38", "40", "44", "25", "37", "1", "28", "5", "30", "16"];

/// Ten harder ones.
const HARDER: [&str; 10] = ["13", "32", "36", "22", "4", "27", "46", "31", "47", "29"];

const TOGETHER_HEADING: &str = "| Boards | Proven | Mean length | Total s | CPU s | Million nodes | Peak MB |\n|---|--:|--:|--:|--:|--:|--:|";

pub fn fifteen(args: &Args, chart: &mut Chart) {
    let set = BoardSet::published(args, "korf100.tsv", "4x4", "first")
        .unwrap_or_else(|| BoardSet::random(args, 100, "4x4", "first"));
    batch::build_tables(&set, args);
    let cold = median_of(5, || {
        batch::prove(&set, &args.with_cache(tempfile::tempdir().unwrap().path()), &[]).0
    });
    let cached = median_of(9, || batch::prove(&set, args, &[]).0);
    let answers = batch::prove(&set, args, &[]).1;
    let peer_run =
        args.peer_15.as_ref().map(|command| median_of(3, || run_peer(command, &set, &answers)));
    Chart::print_heading();
    chart.compare("15-puzzles, empty cache", &cold, peer_run.as_ref());
    chart.compare("15-puzzles, tables cached", &cached, peer_run.as_ref());
    println!("\nBoards: {}.", set.name);
}

pub fn twenty_four(args: &Args, chart: &mut Chart) {
    let sets = match BoardSet::published(args, "korf-felner50.tsv", "5x5", "first") {
        Some(all) => vec![
            all.clone().only("the 4 easiest", &EASIEST[..4]),
            all.only("the 10 easiest", &EASIEST),
        ],
        None => vec![BoardSet::shuffled(10, 150, "5x5", "first")],
    };
    Chart::print_heading();
    for set in &sets {
        batch::build_tables(set, args);
        let (run, answers) = batch::prove(set, args, &[]);
        let peer_run = args.peer_24.as_ref().map(|command| run_peer(command, set, &answers));
        let (count, kind) = (set.boards.len(), if args.data.is_some() { "easiest " } else { "" });
        chart.compare(&format!("{count} {kind}24-puzzles, tables cached"), &run, peer_run.as_ref());
    }
    println!("\nBoards: {}.", sets.iter().map(|set| &set.name).join("; "));
}

/// The cost of one table is the extra CPU time that a build takes when that table's file is missing.
/// The peak memory is that of the whole build, with the other tables loaded.
pub fn table(args: &Args, chart: &mut Chart) {
    let set = BoardSet::shuffled(0, 0, "5x5", "first");
    batch::build_tables(&set, args);
    let listing = process::run(args.slided(&["tables", "list"])).stdout;
    let file = listing
        .lines()
        .find(|line| line.starts_with("5x5\t6\t"))
        .unwrap()
        .rsplit('\t')
        .next()
        .unwrap();
    let ours = median_of(3, || {
        std::fs::remove_file(file).unwrap();
        let (with, without) = [(); 2].map(|()| batch::build_tables(&set, args)).into();
        let seconds = with.cpu_seconds - without.cpu_seconds;
        Run { seconds, cpu_seconds: seconds, ..with }
    });
    let peer_run = args.peer_table.as_ref().map(|command| process::run(peer(command)));
    let peer_run = peer_run.map(|run| Run { seconds: run.cpu_seconds, ..run });
    Chart::print_heading();
    chart.compare("One 6-tile 5x5 table, CPU time", &ours, peer_run.as_ref());
}

/// Node rates on one and two threads, over the first 50 million nodes of a much longer proof.
pub fn scaling(args: &Args) {
    let set = BoardSet::random(args, 1, "5x5", "first");
    batch::build_tables(&set, args);
    let rate = |threads| {
        let answers =
            batch::solve(&set, args, &["--threads", threads, "--node-limit", "50000000"]).1;
        answers[0].nodes as f64 / answers[0].seconds / 1e6
    };
    let mut pairs = [(); 5].map(|()| (rate("1"), rate("2")));
    pairs.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    println!(
        "| Of five runs | Million nodes/s, one thread | Million nodes/s, two threads | Speed-up |"
    );
    println!("|---|--:|--:|--:|");
    for (name, (one, two)) in [("Worst", pairs[0]), ("Median", pairs[2]), ("Best", pairs[4])] {
        println!("| {name} | {one:.2} | {two:.2} | {:.2} |", two / one);
    }
}

pub fn eighty(args: &Args) {
    let hardest = BoardSet::published(args, "fifteen-80-moves.tsv", "4x4", "last");
    let (Some(hardest), Some(princeton)) = (hardest, BoardSet::princeton(args, &[78, 80])) else {
        return println!("Needs --data.");
    };
    println!("{ONE_BY_ONE_HEADING}");
    prove_one_by_one(args, &hardest);
    prove_one_by_one(args, &princeton);
}

pub fn cubes(args: &Args) {
    println!("{ONE_BY_ONE_HEADING}");
    prove_one_by_one(args, &BoardSet::random(args, 20, "3x3x3", "last"));
}

pub fn bulk(args: &Args) {
    println!("{TOGETHER_HEADING}");
    prove_together(args, &BoardSet::random(args, 10_000, "4x4", "last"), &["--threads", "1"]);
}

pub fn harder(args: &Args) {
    prove_korf_felner(args, |all| all.only("ten harder ones", &HARDER));
}

pub fn fifty(args: &Args) {
    let Some(limit) = &args.fifty_limit else { return prove_korf_felner(args, |all| all) };
    let all = BoardSet::published(args, "korf-felner50.tsv", "5x5", "first").expect("--data");
    println!("{TOGETHER_HEADING}");
    batch::build_tables(&all, args);
    print_row(&all, batch::solve(&all, args, &["--time-limit", limit]));
}

/// Shapes without tuned partitions.
pub fn shapes(args: &Args) {
    println!("{TOGETHER_HEADING}");
    for shape in ["4x5", "2x3x4"] {
        prove_together(args, &BoardSet::random(args, 10, shape, "last"), &[]);
    }
}

/// What is proven in a minute a board, on shapes whose random boards may take far longer.
pub fn reach(args: &Args) {
    println!("{TOGETHER_HEADING}");
    for shape in ["3x7", "4x6", "2x4x4"] {
        let set = BoardSet::random(args, args.boards.min(4), shape, "last");
        batch::build_tables(&set, args);
        print_row(&set, batch::solve(&set, args, &["--time-limit", "60s"]));
    }
}

fn prove_korf_felner(args: &Args, select: fn(BoardSet) -> BoardSet) {
    let Some(all) = BoardSet::published(args, "korf-felner50.tsv", "5x5", "first") else {
        return println!("Needs --data.");
    };
    println!("{TOGETHER_HEADING}");
    prove_together(args, &select(all), &[]);
}

/// Starts one process for all boards.
fn prove_together(args: &Args, set: &BoardSet, flags: &[&str]) {
    batch::build_tables(set, args);
    print_row(set, batch::prove(set, args, flags));
}

fn print_row(set: &BoardSet, (run, answers): (Run, Vec<Answer>)) {
    let (count, proven) = (answers.len(), answers.iter().filter(|it| it.outcome == "optimal"));
    let mean = answers.iter().map(|it| it.length).sum::<u64>() as f64 / count as f64;
    let nodes = answers.iter().map(|it| it.nodes).sum::<u64>() as f64 / 1e6;
    println!(
        "| {} | {} of {count} | {mean:.2} | {:.1} | {:.1} | {nodes:.0} | {} |",
        set.name,
        proven.count(),
        run.seconds,
        run.cpu_seconds,
        run.peak_megabytes()
    );
}

/// Starts a process for each board, so that both threads work on it.
fn prove_one_by_one(args: &Args, set: &BoardSet) {
    batch::build_tables(set, args);
    let prove = |board| batch::prove(&BoardSet { boards: vec![board], ..set.clone() }, args, &[]).0;
    let runs = set
        .boards
        .iter()
        .cloned()
        .map(prove)
        .sorted_by(|a, b| a.seconds.total_cmp(&b.seconds))
        .collect_vec();
    let (count, total) = (runs.len(), runs.iter().map(|run| run.seconds).sum::<f64>());
    let median = (runs[(count - 1) / 2].seconds + runs[count / 2].seconds) / 2.0;
    let slowest = runs[count - 1].seconds;
    let peak = runs.iter().map(Run::peak_megabytes).max().unwrap();
    println!("| {} | {count} | {total:.1} | {median:.2} | {slowest:.2} | {peak} |", set.name);
}

/// A peer may print its lengths in any order.
fn run_peer(command: &str, set: &BoardSet, ours: &[Answer]) -> Run {
    let run = process::run_on(peer(command), &set.text());
    let lengths = ours.iter().map(|answer| answer.length as usize).sorted();
    assert!(numbers(&run.stdout).into_iter().sorted().eq(lengths), "the peer's lengths differ");
    run
}
