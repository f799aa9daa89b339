//! Solves a set with the binary, and replays every answer without it.

use serde::Deserialize;

use crate::args::Args;
use crate::boards::BoardSet;
use crate::process::{self, Run};

/// A line of `solve --json`.
#[derive(Deserialize)]
pub struct Answer {
    pub outcome: String,
    pub length: u64,
    pub lower_bound: u64,
    pub nodes: u64,
    pub seconds: f64,
    pub moves: Vec<Move>,
}

#[derive(Deserialize)]
pub struct Move {
    source: Vec<usize>,
    target: Vec<usize>,
}

pub fn build_tables(set: &BoardSet, args: &Args) -> Run {
    process::run(args.slided(&["tables", "build", "--shape", set.shape, "--goal", set.goal]))
}

pub fn solve(set: &BoardSet, args: &Args, flags: &[&str]) -> (Run, Vec<Answer>) {
    let mut command = args.slided(&[
        "solve", "--batch", "--json", "--fresh", "--shape", set.shape, "--goal", set.goal,
    ]);
    command.args(flags);
    let run = process::run_on(command, &set.text());
    let answers: Vec<Answer> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), set.boards.len());
    for (board, answer) in set.boards.iter().zip(&answers) {
        assert_eq!(answer.moves.len() as u64, answer.length);
        assert!((set.manhattan(board)..=answer.length).contains(&answer.lower_bound));
        assert!(board.length.is_none_or(|known| answer.lower_bound <= known), "board {}", board.id);
        assert_eq!(replay(&set.sides(), board.tiles.clone(), &answer.moves), set.goal_tiles());
    }
    (run, answers)
}

/// As [`solve`], where every length must be proven, and be the published one.
pub fn prove(set: &BoardSet, args: &Args, flags: &[&str]) -> (Run, Vec<Answer>) {
    let (run, answers) = solve(set, args, flags);
    for (board, answer) in set.boards.iter().zip(&answers) {
        assert_eq!((answer.outcome.as_str(), answer.lower_bound), ("optimal", answer.length));
        assert!(board.length.is_none_or(|known| answer.length == known), "board {}", board.id);
    }
    (run, answers)
}

pub fn replay(sides: &[usize], mut tiles: Vec<usize>, moves: &[Move]) -> Vec<usize> {
    let cell = |at: &[usize]| {
        at.iter()
            .zip(sides)
            .inspect(|(at, side)| assert!(at < side))
            .fold(0, |cell, (at, side)| cell * side + at)
    };
    for Move { source, target } in moves {
        assert_eq!(source.iter().zip(target).map(|(a, b)| a.abs_diff(*b)).sum::<usize>(), 1);
        assert_eq!(tiles[cell(target)], 0);
        assert!((1..usize::MAX).contains(&tiles[cell(source)]));
        tiles.swap(cell(source), cell(target));
    }
    tiles
}
