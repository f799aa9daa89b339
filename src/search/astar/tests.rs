use std::collections::HashMap;
use std::time::Duration;

use super::*;
use crate::puzzle::solvability::oracle::{self, TestRng};
use crate::puzzle::{Board, Content, Goal, Solution};
use crate::runtime::coroutine::run_to_completion;
use crate::runtime::{SliceStatus, TimeSlice};
use crate::search::anytime::AnytimeSearch;
use state_space::StateSpace;

/// Advances in the shortest of slices, until `is_enough`.
fn run(puzzle: &Puzzle, memory: &MemoryBudget, is_enough: impl Fn(&Bounds) -> bool) -> Arc<Bounds> {
    let bounds = Arc::new(Bounds::new(None));
    let search = exact(puzzle, memory, &bounds);
    let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
    while search.advance(&slice) == SliceStatus::Worked && !is_enough(&bounds) {}
    bounds
}

fn replayed_length(puzzle: &Puzzle, bounds: &Bounds) -> Option<u64> {
    bounds.incumbent().map(|path| Solution::replay(puzzle, path).expect("the path solves").length())
}

#[test]
fn astar_agrees_with_breadth_first_search() {
    let (mut rng, memory) = (TestRng::new(4), MemoryBudget::new(1 << 30));
    for _ in 0..1500 {
        let puzzle = rng.puzzle(5_000);
        let expected = oracle::distance(&puzzle);
        let bounds = run(&puzzle, &memory, |bounds| {
            assert!(bounds.lower() <= expected.unwrap_or(u64::MAX), "{puzzle:?}");
            false
        });
        assert!(bounds.is_settled(), "{puzzle:?}");
        assert_eq!(replayed_length(&puzzle, &bounds), expected, "{puzzle:?}");
        assert_eq!(memory.used(), 0);

        // Here three threads share the search, and the incumbent may come from a fourth.
        let bounds = Arc::new(Bounds::new(None));
        let (search, anytime) =
            (exact(&puzzle, &memory, &bounds), AnytimeSearch::new(&puzzle, &memory, &bounds));
        let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    while search.advance(&slice) != SliceStatus::Finished {
                        assert!(bounds.lower() <= expected.unwrap_or(u64::MAX), "{puzzle:?}");
                        std::thread::yield_now();
                    }
                });
            }
            while !bounds.is_settled()
                && anytime.work(&slice, &bounds, None) != SliceStatus::Finished
            {}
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
        let space = Arc::new(PieceSpace::new(&puzzle, &context.grid));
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
            let state = PieceSpace::new(&puzzle.restarted_from(board.clone()), &space.grid).start;
            for heuristic in &heuristics {
                let h = u64::from(
                    heuristic.evaluate(&state, &mut HeuristicScratch::default()).unwrap(),
                );
                assert!(h <= distance && (h == 0) == (distance == 0), "{board:?} in {puzzle:?}");
            }
        }
    }
}

/// A few loads and several blanks among equal tiles, on a board with some fixed cells.
fn warehouse(rng: &mut TestRng) -> Puzzle {
    let (shape, blanks, loads) = rng.pick(&[
        ("5x6", 2, 1),
        ("3x10", 2, 1),
        ("2x12", 3, 1),
        ("4x5", 3, 1),
        ("4x4", 4, 1),
        ("3x4", 6, 1),
        ("2x3x3", 3, 1),
        ("4x4", 2, 2),
        ("3x4", 3, 2),
    ]);
    let (shape, walls): (crate::Shape, _) = (shape.parse().unwrap(), rng.pick(&[0, 1, 2, 4]));
    let kinds = [(0, blanks), (2, loads), (1, shape.cell_count())];
    let numbers =
        kinds.into_iter().flat_map(|(number, count)| vec![Content::from_number(number); count]);
    let mut cells =
        chain!(vec![Content::Fixed; walls], numbers).take(shape.cell_count()).collect_vec();
    (1..cells.len()).for_each(|last| cells.swap(last, rng.below(last + 1)));
    let start = Board::new(shape, cells.clone()).unwrap();
    let open = (0..cells.len()).filter(|&cell| cells[cell] != Content::Fixed).collect_vec();
    open.iter().for_each(|&cell| cells.swap(cell, rng.pick(&open)));
    let shows_blanks = rng.below(4) == 0;
    let goal = start.refilled(|cell| match cells[cell] {
        content if content == Content::from_number(1) => Content::Any,
        Content::Blank if !shows_blanks => Content::Any,
        content => content,
    });
    Puzzle::new(start, Goal::Board(goal)).unwrap()
}

#[test]
fn in_warehouses_the_escort_bound_is_admissible_and_trips_keep_every_distance() {
    let (mut rng, memory, mut tighter) = (TestRng::new(11), MemoryBudget::new(1 << 30), 0);
    for _ in 0..40 {
        let puzzle = warehouse(&mut rng);
        let context =
            &mut SearchContext::new(&puzzle, &Arc::new(Bounds::new(None)), &memory, 1 << 30);
        let space = Arc::new(PieceSpace::new(&puzzle, &context.grid));
        let [plain, mut tuned] = [(); 2].map(|()| Heuristic::new(&space));
        run_to_completion(tuned.tune_escort_bound(rng.pick(&[0, 3, 40]), context));
        let (plain, trips) = (TripSpace(plain), TripSpace(tuned));
        let (scratch, state_of) = (&mut trips.scratch(), |cells| {
            let board = Board::new(puzzle.shape().clone(), cells).unwrap();
            PieceSpace::new(&puzzle.restarted_from(board), &space.grid).start
        });
        let distances = oracle::distances_to_goal(&puzzle).into_iter();
        let distances: HashMap<_, _> =
            distances.map(|(cells, moves)| (state_of(cells), moves as u32)).collect();
        for (state, &distance) in &distances {
            let h = trips.heuristic(state, scratch).unwrap();
            assert!(h <= distance, "{state:?} in {puzzle:?}");
            tighter += usize::from(Some(h) > plain.heuristic(state, scratch));

            let mut moves = Vec::new();
            trips.list_moves(state, scratch, &mut moves);
            let by_way_of = |next| {
                let mut child = state.clone();
                trips.apply(&mut child, next) + distances[&child]
            };
            let best = moves.into_iter().map(by_way_of).min();
            assert!(distance == 0 || best == Some(distance), "{state:?} in {puzzle:?}");
        }
    }
    assert!(tighter > 10_000, "{tighter}");
}

#[test]
fn a_search_that_fills_its_memory_goes_on_to_the_proof() {
    let (mut rng, mut filled) = (TestRng::new(12), 0);
    for round in 0..200 {
        let puzzle = if round % 2 == 0 { warehouse(&mut rng) } else { rng.puzzle(3_000) };
        let (expected, memory) = (oracle::distance(&puzzle), MemoryBudget::new(40_000));
        // States get at most this, and the rest is for the stack.
        let max_bytes = rng.pick(&[4_000, 8_000, 16_000]);
        let bounds = Arc::new(Bounds::new(Some(30_000)));
        let context = SearchContext::new(&puzzle, &bounds, &memory, max_bytes);
        let search = SearchTask::new(context, |context| prove(puzzle.clone(), context));
        let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
        while search.advance(&slice) == SliceStatus::Worked && bounds.nodes_left() > 0 {
            assert!(bounds.lower() <= expected.unwrap_or(u64::MAX), "{puzzle:?}");
        }
        if bounds.is_settled() {
            assert_eq!(replayed_length(&puzzle, &bounds), expected, "{puzzle:?}");
            // A state takes over 50 bytes.
            filled += usize::from(bounds.nodes() > 2 * max_bytes / 50);
        }
    }
    assert!(filled > 10, "{filled}");
}

#[test]
fn a_search_waits_while_others_hold_the_memory_and_then_needs_little() {
    let line = ("[1,0,2,0,3]", "[1,2,3,0,0]");
    for (start, goal) in [line, ("1 3 6/0 5 2/4 0 7", "1 2 3/4 5 6/7 0 0")] {
        let puzzle = Puzzle::new(start.parse().unwrap(), goal.parse().unwrap()).unwrap();
        let memory = MemoryBudget::new(1 << 30);
        let mut others = memory.reserve(memory.limit()).unwrap();
        let bounds = Arc::new(Bounds::new(None));
        let search = exact(&puzzle, &memory, &bounds);
        let advance = || search.advance(&TimeSlice::new(Duration::ZERO, bounds.stop_flag()));
        while advance() == SliceStatus::Worked {}
        assert_eq!((advance(), bounds.upper()), (SliceStatus::Idle, None));

        assert!(others.resize(memory.limit() - (64 << 10)));
        while advance() == SliceStatus::Worked {}
        assert_eq!(advance(), SliceStatus::Finished);
        assert_eq!(replayed_length(&puzzle, &bounds), oracle::distance(&puzzle));
    }
}
