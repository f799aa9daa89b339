use std::sync::Arc;

use super::*;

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
    let puzzle = Puzzle::new("1 2/0 3".parse().unwrap(), Goal::Last).unwrap();
    let replay = |blank, cells: &[Cell]| {
        let path = Path::of_blank(puzzle.shape(), blank, cells.iter().copied());
        Solution::replay(&puzzle, Arc::new(path))
    };
    assert_eq!(replay(2, &[3]).unwrap().moves().next().unwrap().to_string(), "[1,1] -> [1,0]");
    assert!(replay(2, &[0]).is_none(), "it misses the goal");
    assert!(replay(1, &[3]).is_none(), "it slides into a tile");
}
