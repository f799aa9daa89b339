//! How fast shortest solutions are proven.

use itertools::Itertools;

use crate::batch::{self, Answer};
use crate::boards::{Set, numbers};
use crate::chart::Chart;
use crate::process::{self, Run, median_of};
use crate::{Suite, peer, slided};

const EASIEST: [&str; 10] = ["38", "40", "44", "25", "37", "1", "28", "5", "30", "16"];

pub fn fifteen(suite: &Suite, chart: &mut Chart) {
    let set = Set::published(suite, "korf100.tsv", "4x4", "first")
        .unwrap_or_else(|| Set::random(suite, 100, "4x4", "first"));
    batch::build_tables(&set, &suite.cache_dir);
    let cold = median_of(5, || batch::prove(&set, tempfile::tempdir().unwrap().path(), &[]).0);
    let cached = median_of(9, || batch::prove(&set, &suite.cache_dir, &[]).0);
    let answers = batch::prove(&set, &suite.cache_dir, &[]).1;
    let rival =
        suite.peer_15.as_ref().map(|command| median_of(3, || run_peer(command, &set, &answers)));
    Chart::print_heading();
    chart.compare("15-puzzles, empty cache", &cold, rival.as_ref());
    chart.compare("15-puzzles, tables cached", &cached, rival.as_ref());
    println!("\nBoards: {}.", set.name);
}

pub fn twenty_four(suite: &Suite, chart: &mut Chart) {
    let sets = match Set::published(suite, "korf-felner50.tsv", "5x5", "first") {
        Some(all) => vec![
            all.clone().only("the 4 easiest", &EASIEST[..4]),
            all.only("the 10 easiest", &EASIEST),
        ],
        None => vec![Set::shuffled(10, 150, "5x5", "first")],
    };
    Chart::print_heading();
    for set in &sets {
        batch::build_tables(set, &suite.cache_dir);
        let (run, answers) = batch::prove(set, &suite.cache_dir, &[]);
        let rival = suite.peer_24.as_ref().map(|command| run_peer(command, set, &answers));
        let (count, kind) = (set.boards.len(), if suite.data.is_some() { "easiest " } else { "" });
        chart.compare(&format!("{count} {kind}24-puzzles, tables cached"), &run, rival.as_ref());
    }
    println!("\nBoards: {}.", sets.iter().map(|set| &set.name).join("; "));
}

/// The cost of one table is what a build takes more when that table's file is missing. The peak is
/// that of the whole build, with the other tables loaded.
pub fn table(suite: &Suite, chart: &mut Chart) {
    let set = Set::shuffled(0, 0, "5x5", "first");
    batch::build_tables(&set, &suite.cache_dir);
    let listing = process::run(slided(&suite.cache_dir, &["tables", "list"])).stdout;
    let file = listing
        .lines()
        .find(|line| line.starts_with("5x5\t6\t"))
        .unwrap()
        .rsplit('\t')
        .next()
        .unwrap();
    let ours = median_of(3, || {
        std::fs::remove_file(file).unwrap();
        let (with, without) = [(); 2].map(|()| batch::build_tables(&set, &suite.cache_dir)).into();
        let seconds = with.cpu_seconds - without.cpu_seconds;
        Run { seconds, cpu_seconds: seconds, ..with }
    });
    let rival = suite.peer_table.as_ref().map(|command| process::run(peer(command)));
    let rival = rival.map(|run| Run { seconds: run.cpu_seconds, ..run });
    Chart::print_heading();
    chart.compare("One 6-tile 5x5 table, CPU time", &ours, rival.as_ref());
}

/// Node rates over the same number of nodes of a 24-puzzle that is far from proven by then.
pub fn scaling(suite: &Suite) {
    let set = Set::random(suite, 1, "5x5", "first");
    batch::build_tables(&set, &suite.cache_dir);
    let rate = |threads| {
        let answers = batch::solve(
            &set,
            &suite.cache_dir,
            &["--threads", threads, "--node-limit", "50000000"],
        )
        .1;
        answers[0].nodes as f64 / answers[0].seconds / 1e6
    };
    let mut pairs = [(); 5].map(|()| (rate("1"), rate("2")));
    pairs.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let [least, _, (one, two), _, most] = pairs;
    println!(
        "{one:.2} million nodes a second on one thread, {two:.2} on two: {:.2} times ({:.2} to {:.2}).",
        two / one,
        least.1 / least.0,
        most.1 / most.0
    );
}

pub fn eighty(suite: &Suite) {
    let hardest = Set::published(suite, "fifteen-80-moves.tsv", "4x4", "last");
    let (Some(hardest), Some(princeton)) = (hardest, Set::princeton(suite, &[78, 80])) else {
        return println!("Needs --data.");
    };
    prove_one_by_one(suite, &hardest);
    prove_one_by_one(suite, &princeton);
}

pub fn cubes(suite: &Suite) {
    prove_one_by_one(suite, &Set::random(suite, 20, "3x3x3", "last"));
}

/// A process for each board, with both threads on it.
fn prove_one_by_one(suite: &Suite, set: &Set) {
    batch::build_tables(set, &suite.cache_dir);
    let prove =
        |board| batch::prove(&Set { boards: vec![board], ..set.clone() }, &suite.cache_dir, &[]).0;
    let runs = set
        .boards
        .iter()
        .cloned()
        .map(prove)
        .sorted_by(|a, b| a.seconds.total_cmp(&b.seconds))
        .collect_vec();
    let (count, total) = (runs.len(), runs.iter().map(|run| run.seconds).sum::<f64>());
    let median = (runs[(count - 1) / 2].seconds + runs[count / 2].seconds) / 2.0;
    let (slowest, peak) =
        (runs[count - 1].seconds, runs.iter().max_by_key(|run| run.peak_bytes).unwrap().peak());
    println!(
        "{}: all {count} proven in {total:.1} s; median {median:.2} s, slowest {slowest:.2} s; peak {peak}.",
        set.name
    );
}

/// A peer may print its lengths in any order.
fn run_peer(command: &str, set: &Set, ours: &[Answer]) -> Run {
    let run = process::run_on(peer(command), &set.text());
    let lengths = ours.iter().map(|answer| answer.length as usize).sorted();
    assert!(numbers(&run.stdout).into_iter().sorted().eq(lengths), "the peer's lengths differ");
    run
}
