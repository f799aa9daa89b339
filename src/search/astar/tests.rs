use std::time::Duration;

use super::*;
use crate::puzzle::solvability::oracle::{self, TestRng};
use crate::puzzle::{Board, Content, Goal, Solution};
use crate::runtime::coroutine::run_to_completion;
use crate::runtime::{SliceStatus, TimeSlice};
use crate::search::anytime::weighted_astar;

/// Advances in the shortest of slices, until `is_enough`.
fn run(
    search: fn(&Puzzle, &MemoryBudget, &Arc<Bounds>) -> AStarTask,
    puzzle: &Puzzle,
    memory: &MemoryBudget,
    is_enough: impl Fn(&Bounds) -> bool,
) -> Arc<Bounds> {
    let bounds = Arc::new(Bounds::new(None));
    let search = search(puzzle, memory, &bounds);
    let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
    while search.advance(&slice) == SliceStatus::Worked && !is_enough(&bounds) {}
    bounds
}

fn replayed_length(puzzle: &Puzzle, bounds: &Bounds) -> Option<u64> {
    bounds.incumbent().map(|path| Solution::replay(puzzle, path).expect("the path solves").length())
}

#[test]
fn exact_and_weighted_astar_agree_with_breadth_first_search() {
    let (mut rng, memory) = (TestRng::new(4), MemoryBudget::new(1 << 30));
    for _ in 0..1500 {
        let puzzle = rng.puzzle(5_000);
        let expected = oracle::distance(&puzzle);
        let bounds = run(exact, &puzzle, &memory, |bounds| {
            assert!(bounds.lower() <= expected.unwrap_or(u64::MAX), "{puzzle:?}");
            false
        });
        assert!(bounds.is_settled(), "{puzzle:?}");
        assert_eq!(replayed_length(&puzzle, &bounds), expected, "{puzzle:?}");

        let bounds = run(weighted_astar, &puzzle, &memory, |_| false);
        assert_eq!(replayed_length(&puzzle, &bounds), expected, "{puzzle:?}");
        assert_eq!(memory.used(), 0);

        // Here the incumbent comes from another thread, at whatever moment.
        let bounds = Arc::new(Bounds::new(None));
        std::thread::scope(|scope| {
            for search in [weighted_astar, exact].map(|new| new(&puzzle, &memory, &bounds)) {
                let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
                scope.spawn(move || while search.advance(&slice) != SliceStatus::Finished {});
            }
        });
        assert_eq!(replayed_length(&puzzle, &bounds), expected, "{puzzle:?}");
        assert!(
            bounds.is_settled() && bounds.lower() <= expected.unwrap_or(u64::MAX),
            "{puzzle:?}"
        );
    }
}

#[test]
fn the_heuristic_is_admissible_on_every_state() {
    let (mut rng, memory) = (TestRng::new(5), MemoryBudget::new(1 << 30));
    for _ in 0..300 {
        let puzzle = rng.puzzle(4_000);
        let distances = oracle::distances_to_goal(&puzzle);
        let context =
            &mut SearchContext::new(&puzzle, &Arc::new(Bounds::new(None)), &memory, 1 << 30);
        let space = StateSpace::new(&puzzle, &context.grid);
        let mut heuristics = vec![Heuristic::new(&space), Heuristic::new(&space)];
        let classes = space.classes.len();
        let singly = (1..classes).flat_map(|class| [vec![class], vec![0, class]]).collect();
        let in_pairs = (2..classes).step_by(2).map(|class| vec![class - 1, class]).collect();
        for patterns in [singly, in_pairs] {
            let mut patterns: Vec<Vec<usize>> = patterns;
            patterns.retain(|pattern| instance_pdb::entries(&space, pattern) < 20_000);
            let mut heuristic = Heuristic::new(&space);
            run_to_completion(heuristic.build_pdbs(&patterns, context));
            heuristics.push(heuristic);
        }
        for heuristic in &mut heuristics[1..] {
            run_to_completion(heuristic.measure_distances(context));
        }
        for (cells, distance) in distances {
            let board = Board::new(puzzle.shape().clone(), cells).unwrap();
            let state = StateSpace::new(&puzzle.restarted_from(board.clone()), &space.grid).start;
            for heuristic in &mut heuristics {
                let h = u64::from(heuristic.evaluate(&state).unwrap());
                assert!(h <= distance && (h == 0) == (distance == 0), "{board:?} in {puzzle:?}");
            }
        }
    }
}

#[test]
fn large_boards_with_fixed_cells_get_a_solution() {
    let mut rng = TestRng::new(6);
    for (shape, walls, blanks, labels) in
        [("8x8", 4, 1, 99), ("8x8", 6, 3, 99), ("12x12", 12, 2, 3), ("4x4x4", 6, 1, 99)]
    {
        let shape: crate::Shape = shape.parse().unwrap();
        let tile = |cell| Content::from_number(1 + cell as u32 % labels);
        let mut cells: Vec<_> = (0..shape.cell_count()).map(tile).collect();
        cells[..walls].fill(Content::Fixed);
        cells[walls..][..blanks].fill(Content::Blank);
        solvability::permute(&mut cells, &mut |bound| rng.below(bound));
        let goal = Board::new(shape, cells).unwrap();
        let start = solvability::shuffle(&goal, &mut |bound| rng.below(bound));
        let puzzle = Puzzle::new(start, Goal::Board(goal)).unwrap();

        let memory = MemoryBudget::new(1 << 30);
        let bounds = run(weighted_astar, &puzzle, &memory, |bounds| {
            bounds.upper().is_some() || bounds.nodes() > 2_000_000
        });
        assert!(replayed_length(&puzzle, &bounds).is_some(), "{puzzle:?}");
    }
}

#[test]
fn a_search_waits_while_others_hold_the_memory_and_then_needs_little() {
    let line = ("[1,0,2,0,3]", "[1,2,3,0,0]");
    for (start, goal) in [line, ("1 3 6/0 5 2/4 0 7", "1 2 3/4 5 6/7 0 0")] {
        let puzzle = Puzzle::new(start.parse().unwrap(), goal.parse().unwrap()).unwrap();
        let memory = MemoryBudget::new(1 << 30);
        for search in [exact, weighted_astar] {
            let mut others = memory.reserve(memory.limit()).unwrap();
            let bounds = Arc::new(Bounds::new(None));
            let search = search(&puzzle, &memory, &bounds);
            let advance = || search.advance(&TimeSlice::new(Duration::ZERO, bounds.stop_flag()));
            while advance() == SliceStatus::Worked {}
            assert_eq!((advance(), bounds.upper()), (SliceStatus::Idle, None));

            assert!(others.resize(memory.limit() - (64 << 10)));
            while advance() == SliceStatus::Worked {}
            assert_eq!(advance(), SliceStatus::Finished);
            assert_eq!(replayed_length(&puzzle, &bounds), oracle::distance(&puzzle));
        }
    }
}
