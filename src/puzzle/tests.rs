use std::sync::Arc;

use super::*;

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
        ("1 2/3 4", Goal::Last, "no blank"),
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
fn the_packed_form_of_a_path_is_pinned() {
    let shape: Shape = "20x1x30".parse().unwrap();
    let steps =
        [(1, 0), (31, 1), (598, 599), (568, 598)].map(|(source, target)| Step { source, target });
    let mut path = Path::new(&shape);
    steps.into_iter().for_each(|step| path.push(step));
    assert_eq!(path.as_bytes(), [0x80, 0, 3, 1, 0x82, 0x57, 2, 0]);
    assert!(Path::from_bytes(&shape, path.as_bytes().to_vec()).unwrap().steps().eq(steps));
    for damaged in [&[0x80, 0, 0][..], &[0x80, 0, 4], &[0x80, 0], &[0xff, 0xff, 0]] {
        assert!(Path::from_bytes(&shape, damaged.to_vec()).is_none(), "{damaged:?}");
    }
}

#[test]
fn only_a_legal_path_to_the_goal_is_a_solution() {
    let puzzle = Puzzle::new(board("1 2/0 3"), Goal::Last).unwrap();
    let replay = |blank, cells: &[Cell]| {
        let path = Path::of_blank(puzzle.shape(), blank, cells.iter().copied());
        Solution::replay(&puzzle, Arc::new(path))
    };
    assert_eq!(replay(2, &[3]).unwrap().moves().next().unwrap().to_string(), "[1,1] -> [1,0]");
    assert!(replay(2, &[0]).is_none(), "it misses the goal");
    assert!(replay(1, &[3]).is_none(), "it slides into a tile");
}
