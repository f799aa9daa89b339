//! Shapes, goals, and the reasons why a puzzle is invalid or unsolvable.

use slided::{Board, Goal, Limits, Outcome, Puzzle, Shape};

use crate::engine;
use crate::oracle::puzzle;

fn board(text: &str) -> Board {
    text.parse().unwrap()
}

#[test]
fn named_goals_skip_fixed_cells() {
    for (start, goal, expected) in [
        ("1 2 3/4 5 6/7 8 0", Goal::Snail, "1 2 3/8 0 4/7 6 5"),
        ("1 2 3 4/5 6 7 8/9 10 11 0", Goal::Snail, "1 2 3 4/10 11 0 5/9 8 7 6"),
        ("1 2 3/4 5 6/7 8 9/10 11 0", Goal::Snail, "1 2 3/10 11 4/9 0 5/8 7 6"),
        ("0 1 @/2 0 3", Goal::Last, "1 2 @/3 0 0"),
        ("1 @ 0/2 0 3", Goal::First, "0 @ 0/1 2 3"),
    ] {
        assert_eq!(*Puzzle::new(board(start), goal).unwrap().goal(), board(expected));
    }
}

#[test]
fn a_start_and_a_goal_that_do_not_belong_together_are_refused() {
    let explicit = |text| Goal::Board(board(text));
    for (start, goal, expected) in [
        ("1 1/2 2", Goal::Last, "no blank"),
        ("1 1/3 0", Goal::Last, "start cell [0,1]: tile 1 appears twice"),
        ("1 2/9 0", Goal::First, "start cell [1,0]: tile 9 is out of range"),
        ("1 ?/3 0", explicit("1 2/3 0"), "start cell [0,1]: `?` belongs in a goal"),
        ("1 2/3 0", explicit("1 2 3/4 5 0"), "the start is 2x2, but the goal is 2x3"),
        ("1 2/3 0", explicit("1 @/3 0"), "goal cell [0,1]: only one of start and goal is fixed"),
        ("1 2/3 0", explicit("1 0/3 0"), "more blanks"),
        ("1 2/3 0", explicit("1 1/3 0"), "more tiles numbered 1"),
        ("1 2/3 0", explicit("1 7/3 0"), "no tile 7"),
        ("[[[1,2],[3,0]]]", Goal::Snail, "needs two axes"),
    ] {
        let message = Puzzle::new(board(start), goal).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn shapes_beyond_the_limits_are_refused() {
    for sides in [&[][..], &[3, 0], &[101, 100], &[usize::MAX, usize::MAX], &[1; 17]] {
        assert!(Shape::new(sides).is_err(), "{sides:?}");
    }
}

#[test]
fn reasons_say_what_is_wrong_and_which_goals_are_reachable() {
    for (shape, start, goal, words) in [
        ("3x3", "4 1 3 7 2 6 0 5 8", "1 2 3 8 0 4 7 6 5", "goals `last` and `first` are reachable"),
        ("3x3", "1 3 4 8 0 2 7 6 5", "1 2 3 4 5 6 7 8 0", "; the goal `snail` is reachable"),
        ("2x3", "2 1 3 4 5 0", "1 2 3 4 ? ?", "the parity is wrong"),
        ("1x4", "2 3 1 0", "1 2 3 0", "on the line from [0,0] to [0,3]"),
        ("2x2", "2 1 3 0", "1 2 3 0", "cyclic order"),
        ("5", "1 0 @ 2 3", "1 0 @ 3 2", "no blank can get to [3]"),
        ("5", "1 0 @ 2 0", "2 0 @ 1 0", "keep the tile 2 that [0] needs away"),
        ("2x4", "1 2 3 6 4 5 0 @", "1 6 2 3 4 5 0 @", "narrow passage"),
        ("2x5", "0 0 1 1 2 1 1 @ @ @", "2 ? ? ? ? ? ? @ @ @", "[0,0] cannot get its tile 2"),
    ] {
        let answer = engine().solve(&puzzle(shape, start, goal), Limits::default());
        assert_eq!((answer.outcome, answer.nodes), (Outcome::Unsolvable, 0), "{start}");
        let reason = answer.reason.unwrap();
        assert!(reason.contains(words), "{start}: {reason}");
    }
}
