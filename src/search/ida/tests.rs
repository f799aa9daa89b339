use itertools::Itertools;

use super::conflicts::Conflicts;
use super::frontier::Frontier;
use super::*;
use crate::pdb::tests::{boards_near_goal, guides, many_sided_guide};
use crate::puzzle::{Goal, Puzzle};
use crate::runtime::StopFlag;
use crate::runtime::simd::Portable;

/// Korf's twelfth 15-puzzle and its length.
const EASY: (&str, u64) = ("14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15", 45);

/// Korf's first.
const HARDER: (&str, u64) = ("14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3", 57);

fn classic(text: &str) -> Classic {
    Classic::of(&Puzzle::new(text.parse().unwrap(), Goal::First).unwrap()).unwrap()
}

/// The shortest slice there is.
fn step(ida: &Ida, bounds: &Bounds) {
    ida.work(&TimeSlice::new(Duration::ZERO, &StopFlag::default()), bounds);
}

fn finish(ida: &Ida, bounds: &Bounds) -> (u64, u64) {
    while !bounds.is_settled() {
        step(ida, bounds);
    }
    (bounds.lower(), bounds.upper().unwrap())
}

fn solve(board: Classic, guide: Option<Arc<Guide>>) -> (u64, u64) {
    let bounds = Bounds::new(None);
    finish(&Ida::new(board, guide, &bounds), &bounds)
}

/// Solves about `samples` of the boards, the farthest first.
fn assert_finds_distances(boards: &[(Classic, u64)], samples: usize, guide: Option<Arc<Guide>>) {
    for (board, distance) in boards.iter().rev().step_by(boards.len() / samples) {
        assert_eq!(solve(board.clone(), guide.clone()), (*distance, *distance), "{board:?}");
    }
}

#[test]
fn linear_conflicts_never_overestimate() {
    let whole = u64::MAX;
    for (shape, home, depth) in [
        ("2x3", 5, whole),
        ("3x3", 8, whole),
        ("3x3", 4, whole),
        ("2x2x2", 7, whole),
        ("2x3x3", 0, 10),
    ] {
        for (board, distance) in boards_near_goal(shape, home, depth) {
            let estimate = Conflicts::new(&board).estimate();
            assert!((board.manhattan()..=distance).contains(&estimate), "{board:?}");
        }
    }
}

#[test]
fn one_step_aside_may_clear_two_lines_of_a_cube() {
    // Two tiles face the centre from the wrong side, each on a line of its own. If the centre
    // steps along the third axis and back, both can pass.
    let mut homes = (0..27).collect_vec();
    homes.swap(12, 14);
    homes.swap(10, 16);
    homes.swap(12, 2);
    homes.swap(10, 6);
    let board = Classic { shape: "3x3x3".parse().unwrap(), homes, blank: 0 };
    assert!(Conflicts::new(&board).estimate() <= board.manhattan() + 2);
}

#[test]
fn linear_conflicts_follow_the_moves() {
    for shape in ["4x5", "3x3x3"] {
        let mut board = boards_near_goal(shape, 0, 0).remove(0).0;
        let mut followed = Conflicts::new(&board);
        for seed in 0..3000_u64 {
            let direction = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as usize
                % board.shape.directions().end;
            let Some(next) = board.shape.step(board.blank, direction) else { continue };
            board.homes.swap(std::mem::replace(&mut board.blank, next), next);
            followed.slide(direction as u8);
            assert_eq!(followed.estimate(), Conflicts::new(&board).estimate());
        }
    }
}

#[test]
fn every_heuristic_agrees_with_breadth_first_search() {
    for (shape, home, depth) in
        [("3x3", 1, 31), ("2x5", 9, 28), ("3x3x3", 26, 9), ("3x3x3", 13, 8), ("2x2x2x2", 15, 10)]
    {
        let boards = boards_near_goal(shape, home, depth);
        for guide in guides(shape, home, 8 << 20).into_iter().map(Some).chain([None]) {
            assert_finds_distances(&boards, 150, guide);
        }
    }
}

#[test]
fn dropping_views_loses_no_shortest_solution() {
    for (shape, home, depth) in [("3x3", 8, 31), ("3x4", 0, 22)] {
        let boards = boards_near_goal(shape, home, depth);
        assert_finds_distances(&boards, 2000, Some(many_sided_guide(shape, home)));
    }
}

/// The counts change only with the tables, the pruning or the order of the search. A change that
/// is meant to alter none of those must leave them as they are.
#[test]
fn node_count_signature_on_the_portable_and_the_vector_path() {
    let nodes = |(text, length): (&str, u64),
                 heuristic: &dyn Fn(&Classic) -> Arc<dyn Heuristic>| {
        let bounds = Bounds::new(None);
        let ida = Ida::new(classic(text), None, &bounds);
        ida.state.lock().heuristic = heuristic(&ida.classic);
        assert_eq!(finish(&ida, &bounds), (length, length));
        bounds.nodes()
    };
    let on_both_paths = |guide: Arc<Guide>| {
        let portable = nodes(HARDER, &|board| batch::heuristic_on(Portable, board, guide.clone()));
        [portable, nodes(HARDER, &|board| batch::heuristic(board, guide.clone()))]
    };
    let few_views = on_both_paths(guides("4x4", 0, 1 << 20).pop().unwrap());
    let many_views = on_both_paths(many_sided_guide("4x4", 0));
    let plain = nodes(EASY, &|board| Arc::new(plain::Plain::new(board)));
    assert_eq!((few_views, many_views, plain), ([178_591; 2], [54_381; 2], 101_872));
}

#[test]
fn a_proof_survives_a_restart_after_every_slice_with_any_heuristic() {
    let guides = [guides("4x4", 0, 1 << 20), vec![many_sided_guide("4x4", 0)]].concat();
    let bounds = Bounds::new(None);
    let mut ida = Ida::new(classic(HARDER.0), None, &bounds);
    for guide in guides.iter().map(Some).chain([None]).cycle() {
        (0..8).for_each(|_| step(&ida, &bounds));
        if bounds.is_settled() {
            break;
        }
        let frontier = postcard::to_stdvec(&ida.frontier()).unwrap();
        ida = Ida::new(classic(HARDER.0), guide.cloned(), &bounds);
        ida.skip_to(postcard::from_bytes(&frontier).unwrap(), &bounds);
    }
    assert_eq!((bounds.lower(), bounds.upper()), (HARDER.1, Some(HARDER.1)));
}

#[test]
fn a_frontier_from_other_pruning_is_ignored() {
    let bounds = Bounds::new(None);
    let ida = Ida::new(classic(EASY.0), None, &bounds);
    let (bound, mut finished) = (bounds.lower(), ida.frontier());
    finished.open.clear();
    ida.skip_to(Frontier { fingerprint: 0, ..finished.clone() }, &bounds);
    assert_eq!(bounds.lower(), bound);
    ida.skip_to(finished, &bounds);
    assert_eq!(bounds.lower(), bound + 2);
}

/// Without a solution to end it, an iteration has the same nodes however it is split.
#[test]
fn splitting_an_iteration_loses_no_node_and_repeats_none() {
    for guide in [None, guides("4x4", 0, 1 << 20).pop(), Some(many_sided_guide("4x4", 0))] {
        let nodes = |demand| {
            let bounds = Bounds::new(None);
            let bound = if guide.is_some() { 55 } else { 51 };
            bounds.raise_lower(bound);
            let ida = Ida::new(classic(HARDER.0), guide.clone(), &bounds);
            ida.state.lock().demand = demand;
            while bounds.lower() == bound {
                step(&ida, &bounds);
            }
            bounds.nodes()
        };
        assert!(nodes(0) > 10 * STRIDE);
        assert_eq!(nodes(0), nodes(16));
    }
}

#[cfg(feature = "cluster")]
#[test]
fn a_coarsened_frontier_is_small_and_covers_every_subtree() {
    let bounds = Bounds::new(None);
    bounds.raise_lower(HARDER.1 - 2);
    let ida = Ida::new(classic(HARDER.0), guides("4x4", 0, 1 << 20).pop(), &bounds);
    step(&ida, &bounds);
    let prefixes =
        |frontier: Frontier| frontier.open.into_iter().flat_map(|lot| lot.0).collect_vec();
    let fine = prefixes(ida.frontier());
    let bytes = fine.concat().len() / 3;
    let coarse = prefixes(ida.frontier().coarsened(bytes));
    assert!((1..=bytes).contains(&coarse.concat().len()));
    assert!(fine.iter().all(|prefix| coarse.iter().any(|ancestor| prefix.starts_with(ancestor))));
}
