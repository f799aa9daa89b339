//! Lengths and bounds on boards with several blanks, equal tiles and partial goals.

use itertools::Itertools;

use crate::args::Args;
use crate::batch::{self, Answer};
use crate::process;

/// Stands for `@` in a start, and for `@` and `?` in a goal.
const NO_NUMBER: usize = usize::MAX;

pub fn run(args: &Args) {
    let Some(folder) = &args.data else { return println!("Needs --data.") };
    let text = std::fs::read_to_string(folder.join("several-blanks.tsv")).unwrap();
    println!("| Board | Best known | Length | Ratio | Lower bound | Seconds | Peak MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let (mut ratios, mut proven) = (Vec::new(), 0);
    for line in text.lines().skip(1).take(args.boards) {
        let (id, known, start, goal) = line.split('\t').collect_tuple().unwrap();
        let arguments = ["solve", start, "--goal", goal, "--json", "--fresh", "--time-limit", "3s"];
        let run = process::run(args.slided(&arguments));
        let Answer { length, lower_bound, moves, .. } = serde_json::from_str(&run.stdout).unwrap();

        let (known, rows) = (known.parse::<u64>().unwrap(), start.split('/').count());
        let end = batch::replay(&[rows, cells(start).len() / rows], cells(start), &moves);
        let is_met = |(held, wanted)| wanted == NO_NUMBER || held == wanted;
        assert!(end.into_iter().zip(cells(goal)).all(is_met), "{id}");
        assert!(moves.len() as u64 == length && lower_bound <= known.min(length), "{id}");

        let ratio = length as f64 / known as f64;
        let (seconds, peak) = (run.seconds, run.peak_megabytes());
        println!(
            "| {id} | {known} | {length} | {ratio:.3} | {lower_bound} | {seconds:.2} | {peak} |"
        );
        ratios.push(ratio);
        proven += usize::from(lower_bound == length);
    }
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    let (worst, count) = (ratios.iter().copied().fold(0.0, f64::max), ratios.len());
    println!(
        "\nThe mean ratio is {mean:.3} and the worst {worst:.3}. {proven} of {count} are proven."
    );
}

fn cells(board: &str) -> Vec<usize> {
    board.split([' ', '/']).map(|cell| cell.parse().unwrap_or(NO_NUMBER)).collect()
}
