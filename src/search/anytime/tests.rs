use std::collections::HashSet;
use std::iter::repeat_with;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::beam::Beam;
use super::beam_run::BeamConfig;
use super::beam_run::BeamRun;
use super::eval::Evaluator;
use super::reduction::Reduction;
use super::sub_box::SubBox;
use super::*;
use crate::puzzle::solvability::{Solvability, decide, oracle};
use crate::puzzle::{Board, Classic, Content, Goal, Shape, Solution};

const PLENTY: u64 = 1 << 30;

/// Any start and goal on `shape`, with some blanks, equal tiles and `?` if `general`.
fn random_puzzle(shape: &Shape, general: bool, rng: &mut ChaCha8Rng) -> Puzzle {
    let count = shape.cell_count();
    let mut some = || match rng.random_range(0..4) {
        2 if general => rng.random_range(1..3),
        3 if general => rng.random_range(0..count),
        _ => 0,
    };
    let (more_blanks, copies, free) = (some(), some(), some());
    let mut numbers = (0..count as u32).collect_vec();
    for _ in 0..copies {
        numbers[rng.random_range(1..count)] = numbers[rng.random_range(1..count)];
    }
    numbers[..=more_blanks].fill(0);
    let mut start = numbers.into_iter().map(Content::from_number).collect_vec();
    start.shuffle(rng);
    let mut goal = start.clone();
    goal[..free].fill(Content::Any);
    goal.shuffle(rng);
    let [start, goal] = [start, goal].map(|cells| Board::new(shape.clone(), cells).unwrap());
    Puzzle::new(start, Goal::Board(goal)).unwrap()
}

fn random_shape(rng: &mut ChaCha8Rng) -> Shape {
    let (axes, longest) = [(2, 3), (2, 9), (3, 4), (4, 3), (6, 2)][rng.random_range(0..5)];
    let mut sides = (0..axes).map(|_| rng.random_range(2..=longest)).collect_vec();
    if rng.random_bool(0.2) {
        sides.insert(rng.random_range(0..=axes), 1);
    }
    Shape::new(&sides).unwrap()
}

/// A solvable puzzle with one blank and distinct tiles.
fn classic(shape: &str, rng: &mut ChaCha8Rng) -> Puzzle {
    let shape = shape.parse().unwrap();
    repeat_with(|| random_puzzle(&shape, false, rng)).find(is_solvable).unwrap()
}

fn is_solvable(puzzle: &Puzzle) -> bool {
    !matches!(decide(puzzle), Solvability::Unsolvable(_))
}

/// Works in the shortest slices until `enough` or the end, and gives the replayed length.
fn improve(
    puzzle: &Puzzle,
    memory: &MemoryBudget,
    enough: impl Fn(&Bounds) -> bool,
) -> Option<u64> {
    let (search, bounds) = (BeamSearch::new(puzzle, memory), Bounds::new(None));
    let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
    while !enough(&bounds) && search.work(&slice, &bounds, None) == SliceStatus::Worked {}
    bounds.incumbent().map(|path| Solution::replay(puzzle, path).expect("it replays").length())
}

fn constructed(puzzle: &Puzzle) -> Option<u64> {
    improve(puzzle, &MemoryBudget::new(PLENTY), |bounds| bounds.upper().is_some())
}

fn after_nodes(puzzle: &Puzzle, nodes: u64) -> u64 {
    improve(puzzle, &MemoryBudget::new(PLENTY), |bounds| bounds.nodes() >= nodes).unwrap()
}

#[test]
fn exactly_the_solvable_puzzles_get_a_path() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..5000 {
        let puzzle = random_puzzle(&random_shape(rng), true, rng);
        assert_eq!(constructed(&puzzle).is_some(), is_solvable(&puzzle), "{puzzle:?}");
    }
}

#[test]
fn every_run_ends_on_the_goal() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for variant in 0..1000 {
        let puzzle = random_puzzle(&random_shape(rng), true, rng);
        let Some(reduction) = Reduction::new(&puzzle).map(Arc::new) else { continue };
        // Beams this narrow are often stuck, and hand over to construction.
        let width = rng.random_range(1..6);
        let backwards = reduction.is_reversible() && rng.random();
        let config = BeamConfig { width, backwards, variant, ..BeamConfig::default() };
        let mut run = BeamRun::new(&reduction, config, &MemoryBudget::new(PLENTY));
        let bounds = Bounds::new(None);
        while run.advance(&TimeSlice::new(Duration::ZERO, bounds.stop_flag()), &bounds).is_pending()
        {
        }
        let solution = bounds.incumbent().and_then(|path| Solution::replay(&puzzle, path));
        assert!(solution.is_some(), "{config:?} on {puzzle:?}");
    }
}

#[test]
fn a_run_that_is_about_to_miss_the_time_limit_keeps_its_progress_and_finishes_by_construction() {
    let puzzle = classic("12x12", &mut ChaCha8Rng::seed_from_u64(9));
    let (reduction, bounds) = (Arc::new(Reduction::new(&puzzle).unwrap()), Bounds::new(None));
    let construction_time = Duration::from_secs(1);
    let config = BeamConfig { width: 1, construction_time, ..BeamConfig::default() };
    let mut run = BeamRun::new(&reduction, config, &MemoryBudget::new(PLENTY));
    let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
    while bounds.nodes() < 300 {
        assert!(run.advance(&slice, &bounds).is_pending());
    }
    run.adjust_width(construction_time / 2);
    let nodes = bounds.nodes();
    while run.advance(&slice, &bounds).is_pending() {}
    let solution = Solution::replay(&puzzle, bounds.incumbent().unwrap()).unwrap();
    assert!(bounds.nodes() == nodes && Some(solution.length()) < constructed(&puzzle));
}

#[test]
fn construction_is_within_parberrys_length_and_copes_with_extreme_shapes() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    assert!(constructed(&classic("40x40", rng)).unwrap() <= 8 * 40u64.pow(3) / 3);
    for shape in ["2x200", "200x2", "2x2x100", "10x10x10", &["2"; 13].join("x")] {
        assert!(constructed(&classic(shape, rng)).is_some(), "{shape}");
    }
}

#[test]
fn small_puzzles_end_with_the_distance_that_breadth_first_search_finds() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    for shape in ["2x2", "2x3", "4x2", "2x2x2"].repeat(5) {
        let puzzle = classic(shape, rng);
        let mut layer = vec![puzzle.start().cells().to_vec()];
        let (mut seen, mut distance) = (HashSet::new(), 0);
        while !layer.iter().any(|cells| cells == puzzle.goal().cells()) {
            let children = layer.iter().flat_map(|cells| {
                let blank = cells.iter().position(|&cell| cell == Content::Blank).unwrap();
                puzzle.shape().neighbours(blank).map(move |source| {
                    let mut child = cells.clone();
                    child.swap(blank, source);
                    child
                })
            });
            layer = children.filter(|child| seen.insert(child.clone())).collect();
            distance += 1;
        }
        assert_eq!(improve(&puzzle, &MemoryBudget::new(PLENTY), |_| false), Some(distance));
    }
}

/// Guards the trained weights, and the blank potential on large boards.
#[test]
fn beams_come_close_to_the_manhattan_distance() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    for (shape, nodes, ratio) in
        [("7x7", 200_000, 1.6), ("4x4x4", 200_000, 1.4), ("24x24", 600_000, 2.1)]
    {
        let puzzle = classic(shape, rng);
        let (length, bound) =
            (after_nodes(&puzzle, nodes), Classic::of(&puzzle).unwrap().manhattan());
        assert!(length as f64 <= ratio * bound as f64, "{shape}: {length} against {bound}");
    }
}

/// The width controller relies on this.
#[test]
fn a_narrowed_beam_counts_only_the_boards_it_has_kept() {
    let reduction = Reduction::new(&classic("6x6", &mut ChaCha8Rng::seed_from_u64(8))).unwrap();
    let subproblem = reduction.subproblem(&reduction.start, &SubBox::whole(&reduction.grid));
    let mut beam = Beam::new(subproblem.clone(), Evaluator::new(&subproblem, 0), 500);
    let mut expanded_until = |depth, width| {
        let mut expanded = 0;
        beam.set_width(width);
        while beam.depth() < depth {
            assert!(beam.advance(&mut expanded).is_none());
        }
        expanded
    };
    expanded_until(20, 500);
    assert_eq!(expanded_until(31, 10), 500 + 10 * 10);
}

#[test]
fn no_moves_are_spent_on_what_the_goal_leaves_free() {
    let shape: Shape = "10x10".parse().unwrap();
    let start = (0..100).map(Content::from_number);
    let goal = (0..100).map(|cell| if cell == 0 { Content::from_number(99) } else { Content::Any });
    let goal = Goal::Board(Board::new(shape.clone(), goal).unwrap());
    let puzzle = Puzzle::new(Board::new(shape, start).unwrap(), goal).unwrap();
    // Gue and Kim, 2007: 8n - 11 moves from corner to corner.
    assert_eq!(constructed(&puzzle), Some(69));
}

#[test]
fn the_memory_budget_ends_the_work_and_is_given_back() {
    let puzzle = classic("6x6", &mut ChaCha8Rng::seed_from_u64(6));
    let memory = MemoryBudget::new(100_000);
    assert!(improve(&puzzle, &memory, |_| false).unwrap() < constructed(&puzzle).unwrap());
    assert_eq!(memory.used(), 0);
    assert_eq!(improve(&puzzle, &MemoryBudget::new(10), |_| false), None);
}

#[test]
fn threads_share_the_work_to_its_end() {
    let puzzle = classic("5x5", &mut ChaCha8Rng::seed_from_u64(7));
    let (search, bounds) =
        (BeamSearch::new(&puzzle, &MemoryBudget::new(1 << 20)), Bounds::new(None));
    let slice = || TimeSlice::new(Duration::from_micros(100), bounds.stop_flag());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| while search.work(&slice(), &bounds, None) != SliceStatus::Finished {});
        }
    });
    let solution = Solution::replay(&puzzle, bounds.incumbent().unwrap()).unwrap();
    assert!(solution.length() < constructed(&puzzle).unwrap());
}

#[test]
fn construction_is_tried_again_once_others_have_freed_the_memory() {
    let puzzle = Puzzle::new("8 6 7/2 5 4/3 0 1".parse().unwrap(), Goal::Last).unwrap();
    let (memory, bounds) = (MemoryBudget::new(PLENTY), Bounds::new(None));
    let search = BeamSearch::new(&puzzle, &memory);
    let work =
        || search.work(&TimeSlice::new(Duration::from_secs(1), bounds.stop_flag()), &bounds, None);
    let others = memory.reserve(PLENTY);
    assert_eq!((work(), bounds.upper()), (SliceStatus::Worked, None));
    drop(others);
    while bounds.upper().is_none() {
        assert_ne!(work(), SliceStatus::Finished);
    }
}

#[test]
fn beams_widen_again_once_others_have_freed_the_memory() {
    let puzzle = classic("3x3", &mut ChaCha8Rng::seed_from_u64(9));
    let (memory, bounds) = (MemoryBudget::new(PLENTY), Bounds::new(None));
    let search = BeamSearch::new(&puzzle, &memory);
    let work = || search.work(&TimeSlice::new(Duration::ZERO, bounds.stop_flag()), &bounds, None);
    // This leaves enough for construction, and too little for any beam.
    let others = memory.reserve(PLENTY - 4096);
    while work() == SliceStatus::Worked {}
    assert_eq!(bounds.upper(), constructed(&puzzle));
    drop(others);
    while work() != SliceStatus::Finished {}
    assert_eq!(bounds.upper(), oracle::distance(&puzzle));
    assert!(bounds.upper() < constructed(&puzzle));
}
