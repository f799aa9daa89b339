//! How short the solutions are where a proof is out of reach.

use crate::args::Args;
use crate::batch::{self};
use crate::boards::BoardSet;

const HEADING: &str = "| Boards | Count | Limit s | Mean length | Baseline | Baseline mean | Ratio | Ratio to the lower bound | Seconds each | Peak MB |\n|---|--:|--:|--:|---|--:|--:|--:|--:|--:|";

pub fn within_limits(args: &Args) {
    println!("{HEADING}");
    for (file, shape, goal, seconds) in [
        ("korf-felner50.tsv", "5x5", "first", 1),
        ("deepcubea-6x6.tsv", "6x6", "last", 5),
        ("deepcubea-7x7.tsv", "7x7", "last", 10),
    ] {
        let mut set = BoardSet::published(args, file, shape, goal)
            .unwrap_or_else(|| BoardSet::random(args, 50, shape, goal));
        set.boards.truncate(args.boards);
        if shape == "5x5" {
            batch::build_tables(&set, args);
        }
        measure(&set, args, seconds);
    }
    measure(&BoardSet::random(args, args.boards.min(10), "4x4x4", "last"), args, 5);
}

pub fn large(args: &Args) {
    println!("{HEADING}");
    for shape in ["2x50", "10x10x10", "3x3x3x3", "2x2x2x2x2x2x2x2x2x2"] {
        measure(
            &BoardSet::random(args, args.boards.min(3), shape, "last"),
            &args.with_cache(tempfile::tempdir().unwrap().path()),
            1,
        );
    }
    for shape in ["10x10", "20x20"] {
        measure(&BoardSet::random(args, args.boards.min(3), shape, "last"), args, 10);
    }
    measure(&BoardSet::random(args, 1, "100x100", "last"), args, 10);
}

fn measure(set: &BoardSet, args: &Args, seconds: u64) {
    let (run, answers) = batch::solve(set, args, &["--time-limit", &format!("{seconds}s")]);
    let (count, total) =
        (answers.len(), answers.iter().map(|answer| answer.length).sum::<u64>() as f64);
    let published = set.boards.iter().map(|board| board.length).sum::<Option<u64>>();
    let (baseline, baseline_total) = match published {
        Some(total) if set.name.contains("deepcubea") => ("DeepCubeA", total),
        Some(total) => ("Optimal", total),
        None => ("Manhattan", set.boards.iter().map(|board| set.manhattan(board)).sum()),
    };
    let [mean, baseline_mean, each] =
        [total, baseline_total as f64, run.seconds].map(|sum| sum / count as f64);
    println!(
        "| {} | {count} | {seconds} | {mean:.2} | {baseline} | {baseline_mean:.2} | {:.4} | {:.4} | {each:.3} | {} |",
        set.name,
        mean / baseline_mean,
        total / answers.iter().map(|answer| answer.lower_bound).sum::<u64>() as f64,
        run.peak_megabytes()
    );
}
