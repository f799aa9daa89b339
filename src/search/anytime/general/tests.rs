use std::time::Duration;

use itertools::Itertools;

use super::*;
use crate::puzzle::solvability::oracle::{self, TestRng};
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Goal, Shape, Solution};
use crate::runtime::coroutine::run_to_completion;
use scoring::Scorer;
use trip_beam::{BeamEnd, TripBeam};
use tuning::Tuning;

fn context(puzzle: &Puzzle) -> SearchContext {
    SearchContext::new(puzzle, &Arc::new(Bounds::new(None)), &MemoryBudget::new(1 << 30), 1 << 30)
}

fn replayed_length(puzzle: &Puzzle, path: Path) -> u64 {
    Solution::replay(puzzle, Arc::new(path)).unwrap_or_else(|| panic!("{puzzle:?}")).length()
}

fn assert_complete_solver_solves(puzzle: &Puzzle) {
    let path = run_to_completion(complete::solve(puzzle, &mut context(puzzle)));
    replayed_length(puzzle, path.unwrap_or_else(|| panic!("{puzzle:?}")));
}

/// Tiles with up to `labels` numbers and the blanks on the open cells, with a solvable start.
fn shuffled(
    shape: Shape,
    is_open: &[bool],
    blanks: usize,
    labels: u32,
    rng: &mut TestRng,
) -> Puzzle {
    let open = is_open.iter().filter(|&&is_open| is_open).count();
    let tile =
        |index| Content::from_number(if index < blanks { 0 } else { 1 + index as u32 % labels });
    let mut tiles = (0..open).map(tile).collect_vec();
    solvability::permute(&mut tiles, &mut |bound| rng.below(bound));
    let cells =
        is_open.iter().map(|&is_open| if is_open { tiles.pop().unwrap() } else { Content::Fixed });
    let goal = Board::new(shape, cells).unwrap();
    let start = solvability::shuffle(&goal, &mut |bound| rng.below(bound));
    Puzzle::new(start, Goal::Board(goal)).unwrap()
}

/// Runs the search on one thread until `is_enough`.
fn search(puzzle: &Puzzle, is_enough: impl Fn(&Bounds) -> bool) -> Arc<Bounds> {
    let (bounds, memory) = (Arc::new(Bounds::new(None)), MemoryBudget::new(1 << 30));
    let search = GeneralSearch::new(puzzle, &memory, &bounds);
    let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
    while search.advance(&slice) == SliceStatus::Worked && !is_enough(&bounds) {}
    drop(search);
    assert_eq!(memory.used(), 0);
    bounds
}

#[test]
fn the_complete_solver_solves_every_small_puzzle_that_the_rules_call_solvable() {
    let mut rng = TestRng::new(21);
    for _ in 0..6000 {
        let puzzle = rng.puzzle(u64::MAX >> 8);
        if solvability::decide(&puzzle) == Solvability::Solvable {
            assert_complete_solver_solves(&puzzle);
        }
    }
}

#[test]
fn the_complete_solver_solves_mazes() {
    let mut rng = TestRng::new(22);
    for round in 0..150 {
        let shape: Shape = rng.pick(&["7x7", "5x9", "3x12", "3x4x4"]).parse().unwrap();
        let percent = rng.pick(&[10, 25, 35]);
        let is_open = (0..shape.cell_count()).map(|_| rng.below(100) >= percent).collect_vec();
        let (blanks, labels) = ([1, 2, 3, 4, 10][round % 5], rng.pick(&[3, 99]));
        assert_complete_solver_solves(&shuffled(shape, &is_open, blanks, labels, &mut rng));
    }
}

#[test]
fn long_passages_of_distinct_tiles_get_a_first_solution() {
    let mut rng = TestRng::new(23);
    for (rows, columns, bar, blanks) in [(3, 7, 2, 1), (4, 9, 1, 1), (7, 13, 6, 1), (5, 11, 4, 2)] {
        // The edge of the board, and one bar across it.
        let is_open = |cell| {
            let (row, column) = (cell / columns, cell % columns);
            [0, rows - 1].contains(&row) || [0, bar, columns - 1].contains(&column)
        };
        let (shape, is_open) =
            (format!("{rows}x{columns}"), (0..rows * columns).map(is_open).collect_vec());
        let puzzle = shuffled(shape.parse().unwrap(), &is_open, blanks, 999, &mut rng);
        let bounds =
            search(&puzzle, |bounds| bounds.upper().is_some() || bounds.nodes() > 1_000_000);
        replayed_length(&puzzle, Path::clone(&bounds.incumbent().unwrap()));
    }
}

#[test]
fn a_wide_beam_finds_legal_solutions_that_are_nearly_always_the_shortest() {
    let (mut rng, mut solvable, mut shortest) = (TestRng::new(24), 0, 0);
    for run in 0..1000 {
        let puzzle = rng.puzzle(5_000);
        let (context, truth) = (&mut context(&puzzle), oracle::distance(&puzzle));
        let space = PieceSpace::new(&puzzle, &context.grid);
        let radii = run_to_completion(home_costs::Radii::new(&space, context)).unwrap();
        let mut beam =
            TripBeam::new(&space, Scorer::new(&space, &radii, Tuning::of_run(run, &space)), 300);
        solvable += usize::from(truth.is_some());
        if let BeamEnd::Solved(path) = run_to_completion(beam.run(u64::MAX, context)) {
            shortest += usize::from(Some(replayed_length(&puzzle, path)) == truth);
        }
    }
    assert!(solvable > 400 && 100 * shortest > 95 * solvable, "{shortest} of {solvable}");
}

#[test]
fn an_exhausted_weighted_search_is_a_proof() {
    let mut rng = TestRng::new(25);
    for _ in 0..600 {
        let puzzle = rng.puzzle(5_000);
        if puzzle.start().cells().contains(&Content::Fixed) {
            let (bounds, truth) = (search(&puzzle, |_| false), oracle::distance(&puzzle));
            assert!(bounds.is_settled(), "{puzzle:?}");
            assert_eq!(
                bounds.incumbent().map(|path| replayed_length(&puzzle, Path::clone(&path))),
                truth
            );
        }
    }
}

#[test]
fn large_boards_with_fixed_cells_get_a_solution_and_then_a_shorter_one() {
    let mut rng = TestRng::new(6);
    for (shape, walls, blanks, labels) in
        [("8x8", 4, 1, 99), ("8x8", 6, 3, 99), ("12x12", 12, 2, 3), ("4x4x4", 6, 1, 99)]
    {
        let shape: Shape = shape.parse().unwrap();
        let mut is_open = (0..shape.cell_count()).map(|cell| cell >= walls).collect_vec();
        (1..is_open.len()).for_each(|last| is_open.swap(last, rng.below(last + 1)));
        let puzzle = shuffled(shape, &is_open, blanks, labels, &mut rng);
        let first = search(&puzzle, |bounds| bounds.upper().is_some()).upper().unwrap();
        let is_shorter =
            |bounds: &Bounds| bounds.upper().is_some_and(|length| 10 * length < 9 * first);
        let bounds = search(&puzzle, |bounds| is_shorter(bounds) || bounds.nodes() > 2_000_000);
        assert!(is_shorter(&bounds), "{puzzle:?}");
        replayed_length(&puzzle, Path::clone(&bounds.incumbent().unwrap()));
    }
}

#[test]
fn the_first_beam_solves_large_warehouses_in_few_moves_a_step() {
    let mut rng = TestRng::new(26);
    for (blanks, most_moves_a_step) in [(30, 5), (800, 2)] {
        let number = |index| if index < 6 { 2 } else { u32::from(index >= 6 + blanks) };
        let mut cells = (0..40 * 40).map(|index| Content::from_number(number(index))).collect_vec();
        solvability::permute(&mut cells, &mut |bound| rng.below(bound));
        let start = Board::new("40x40".parse().unwrap(), cells).unwrap();
        let (load, doors) = (Content::from_number(2), [0, 7, 14, 21, 28, 35]);
        let goal = start.refilled(|cell| if doors.contains(&cell) { load } else { Content::Any });
        let loads = start.find(load).sorted_by_key(|cell| cell % 40);
        let steps: usize =
            loads.zip(doors).map(|(at, door)| start.shape().distance(at, door)).sum();

        let puzzle = Puzzle::new(start, Goal::Board(goal)).unwrap();
        let bounds = search(&puzzle, |bounds| bounds.upper().is_some());
        let length = replayed_length(&puzzle, Path::clone(&bounds.incumbent().unwrap()));
        assert!(length < most_moves_a_step * steps as u64 && bounds.nodes() < 3 * length);
    }
}
