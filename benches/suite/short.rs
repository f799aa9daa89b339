//! How short the solutions are where a proof is out of reach.

use std::time::Duration;

use crate::batch::{self, Answer};
use crate::boards::Set;
use crate::{Suite, process, slided};

const HEADING: &str = "| Boards | Limit each | Mean length | Compared with | Wall time each | Peak |\n|---|---|---|---|---|---|";

pub fn within_limits(suite: &Suite) {
    println!("{HEADING}");
    for (file, shape, goal, seconds) in [
        ("korf-felner50.tsv", "5x5", "first", 1),
        ("deepcubea-6x6.tsv", "6x6", "last", 5),
        ("deepcubea-7x7.tsv", "7x7", "last", 10),
    ] {
        let mut set = Set::published(suite, file, shape, goal)
            .unwrap_or_else(|| Set::random(suite, 50, shape, goal));
        set.boards.truncate(suite.boards);
        if shape == "5x5" {
            batch::build_tables(&set, &suite.cache_dir);
        }
        measure(&set, &suite.cache_dir, seconds);
    }
    measure(&Set::random(suite, suite.boards.min(10), "4x4x4", "last"), &suite.cache_dir, 5);
}

pub fn large(suite: &Suite) {
    println!("{HEADING}");
    for shape in ["10x10", "2x50", "10x10x10", "3x3x3x3", "2x2x2x2x2x2x2x2x2x2"] {
        measure(
            &Set::random(suite, suite.boards.min(3), shape, "last"),
            tempfile::tempdir().unwrap().path(),
            1,
        );
    }
    measure(&Set::random(suite, 1, "100x100", "last"), &suite.cache_dir, 10);
    warehouse(suite);
}

fn measure(set: &Set, cache: &std::path::Path, seconds: u64) {
    let (run, answers) = batch::solve(set, cache, &["--time-limit", &format!("{seconds}s")]);
    let (count, total) =
        (answers.len(), answers.iter().map(|answer| answer.length).sum::<u64>() as f64);
    let baseline = if set.name.contains("deepcubea") { "DeepCubeA's" } else { "the optimal" };
    let comparison = match set.boards.iter().map(|board| board.length).sum::<Option<u64>>() {
        Some(published) => format!(
            "{:+.2}% on {baseline} {:.2}",
            100.0 * (total / published as f64 - 1.0),
            published as f64 / count as f64
        ),
        None => format!(
            "{:.3} times Manhattan",
            total / set.boards.iter().map(|board| set.manhattan(board)).sum::<u64>() as f64
        ),
    };
    let each = run.seconds / count as f64;
    println!(
        "| {count} of {} | {seconds} s | {:.2} | {comparison} | {each:.3} s | {} |",
        set.name,
        total / count as f64,
        run.peak()
    );
}

/// One marked tile crosses a 10x10 board from corner to corner, with three blanks.
fn warehouse(suite: &Suite) {
    let goal = format!("2{}", " ?".repeat(99));
    for (place, blanks) in [
        ("at the target", [0, 1, 2]),
        ("in the other corners", [0, 9, 90]),
        ("scattered", [17, 44, 72]),
    ] {
        let start: String = (0..99)
            .map(|cell| if blanks.contains(&cell) { "0 " } else { "1 " })
            .chain(["2"])
            .collect();
        let run = process::run(slided(
            &suite.cache_dir,
            &["solve", &start, "--goal", &goal, "--json", "--time-limit", "10s"],
        ));
        let Answer { outcome, length, .. } = serde_json::from_str(&run.stdout).unwrap();
        let time = Duration::from_secs_f64(run.seconds);
        println!(
            "| 10x10, one marked tile, three blanks {place} | 10 s | {length} | {outcome} | {time:.0?} | {} |",
            run.peak()
        );
    }
}
