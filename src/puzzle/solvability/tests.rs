use std::collections::HashMap;

use super::Solvability::{Solvable, Undecided, Unsolvable};
use super::oracle::{self, TestRng, puzzle};
use super::*;

#[test]
fn the_rules_agree_with_breadth_first_search() {
    let mut rng = TestRng::new(1);
    let (mut solvable, mut unsolvable, mut undecided) = (0, 0, 0);
    for _ in 0..6000 {
        let puzzle = rng.puzzle(5_000);
        let has_solution = oracle::distance(&puzzle).is_some();
        match decide(&puzzle) {
            Solvable => {
                assert!(has_solution, "{puzzle:?}");
                solvable += 1;
            }
            Unsolvable(reason) => {
                assert!(!has_solution, "{reason}: {puzzle:?}");
                unsolvable += 1;
            }
            Undecided => {
                assert!(puzzle.start().cells().contains(&Content::Fixed), "{puzzle:?}");
                assert!(puzzle.goal().cells().contains(&Content::Any), "{puzzle:?}");
                assert!(count_blanks(puzzle.start().cells()) > 1, "{puzzle:?}");
                undecided += 1;
            }
        }
    }
    assert!(solvable > 1000 && unsolvable > 1000 && undecided < 200);
}

#[test]
fn long_lines_and_rings_are_matched_across_words() {
    let line = "1 ".repeat(100) + "2 " + &"0 ".repeat(99);
    let goal = |at: usize| "? ".repeat(at) + "2 " + &"? ".repeat(199 - at);
    assert_eq!(decide(&puzzle("200", &line, &goal(100))), Solvable);
    assert_eq!(decide(&puzzle("200", &line, &goal(199))), Solvable);
    assert!(matches!(decide(&puzzle("200", &line, &goal(99))), Unsolvable(_)));

    let ring = |top: &str, rest: &str| {
        let others = |count| format!("{rest} ").repeat(count);
        format!("{top} {} {} {}", others(96 + 1), "@ ".repeat(98), others(1 + 100))
    };
    let turned = |goal| decide(&puzzle("3x100", &ring("2 3 0 4", "1"), &ring(goal, "?")));
    assert_eq!(turned("? 2 3 4"), Solvable);
    assert!(matches!(turned("? 3 2 4"), Unsolvable(_)));
}

#[test]
fn shuffles_are_uniform_over_the_reachable_boards() {
    let mut rng = TestRng::new(2);
    for _ in 0..300 {
        let board = rng.puzzle(400).start().clone();
        let reachable = oracle::distances_from(&board);
        let mut counts = HashMap::<_, usize>::new();
        for _ in 0..30 * reachable.len() {
            let shuffled = shuffle(&board, &mut |bound| rng.below(bound));
            assert!(reachable.contains_key(shuffled.cells()), "{board:?} to {shuffled:?}");
            *counts.entry(shuffled).or_default() += 1;
        }
        assert_eq!(counts.len(), reachable.len(), "{board:?}");
        let chi_squared: f64 = counts.values().map(|&n| (n as f64 - 30.0).powi(2) / 30.0).sum();
        let freedom = counts.len() as f64;
        assert!(chi_squared < freedom + 7.0 * freedom.sqrt() + 10.0, "{board:?}");
    }
}
