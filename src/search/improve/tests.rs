use std::time::Duration;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::puzzle::{Board, Content, Goal, Shape, Solution};

/// Any start and goal on `shape`, with some blanks, equal tiles and `?` if `wide`.
fn random_puzzle(shape: &Shape, wide: bool, random: &mut ChaCha8Rng) -> Puzzle {
    let count = shape.cell_count();
    let mut some = || match random.random_range(0..4) {
        2 if wide => random.random_range(1..3),
        3 if wide => random.random_range(0..count),
        _ => 0,
    };
    let (more_blanks, copies, free) = (some(), some(), some());
    let mut numbers = (0..count as u32).collect_vec();
    for _ in 0..copies {
        numbers[random.random_range(1..count)] = numbers[random.random_range(1..count)];
    }
    numbers[..=more_blanks].fill(0);
    let mut start = numbers.into_iter().map(Content::from_number).collect_vec();
    start.shuffle(random);
    let mut goal = start.clone();
    goal[..free].fill(Content::Any);
    goal.shuffle(random);
    let [start, goal] = [start, goal].map(|cells| Board::new(shape.clone(), cells).unwrap());
    Puzzle::new(start, Goal::Board(goal)).unwrap()
}

fn random_shape(random: &mut ChaCha8Rng) -> Shape {
    let (axes, longest) = [(2, 3), (2, 9), (3, 4), (4, 3), (6, 2)][random.random_range(0..5)];
    let mut sides = (0..axes).map(|_| random.random_range(2..=longest)).collect_vec();
    if random.random_bool(0.2) {
        sides.insert(random.random_range(0..=axes), 1);
    }
    Shape::new(&sides).unwrap()
}

#[test]
fn every_solvable_puzzle_gets_a_path_that_replays() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..5000 {
        let puzzle = random_puzzle(&random_shape(random), true, random);
        let bounds = Bounds::new(None);
        let improver = Improver::new(&puzzle, &Memory::new(1 << 30));
        let slice = Slice::new(Duration::ZERO, bounds.stop_flag());
        while bounds.upper().is_none() && improver.work_within(&slice, &bounds, None) == Turn::Worked {}
        let solution = bounds.best().map(|path| Solution::replay(&puzzle, path).expect("replays"));
        let one_blank = puzzle.start().find(Content::Blank).count() == 1;
        assert!(solution.is_some() || one_blank && puzzle.start().cells().iter().all_unique());
    }
}
