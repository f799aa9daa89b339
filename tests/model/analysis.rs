//! Verify, hint and scramble.

use std::collections::HashMap;

use itertools::Itertools;
use slided::{Board, Config, Engine, Goal, Limits, MoveStyle, Outcome, Puzzle, Scramble};

use crate::engine;
use crate::oracle::{self, TestRng, board, puzzle};

const LAST: &str = "1 2 3 4 5 6 7 8 0";

#[test]
fn hints_list_exactly_the_optimal_moves() {
    let (mut rng, engine) = (TestRng::new(9), engine());
    for _ in 0..200 {
        let puzzle = rng.puzzle(5_000);
        let (start, distances) = (puzzle.start(), oracle::distances_to_goal(&puzzle));
        let distance = distances.get(start.cells()).copied();
        let mut expected = oracle::successors(start.cells(), &oracle::edges(start.shape().sides()));
        expected.retain(|next| distances.get(next).is_some_and(|rest| Some(rest + 1) == distance));
        expected.sort();

        for limits in [Limits::default(), Limits::default().with_nodes(40)] {
            let hint = engine.hint(&puzzle, limits);
            let after = |next| oracle::after(start, next).cells().to_vec();
            let found = hint.moves.iter().map(after).sorted().collect_vec();
            assert!(hint.complete || limits.nodes.is_some());
            assert!(!hint.proven || hint.distance == distance, "{puzzle:?}");
            assert!(!hint.proven || found.iter().all(|next| expected.contains(next)), "{puzzle:?}");
            assert!(!hint.complete || found == expected, "{puzzle:?}");
        }
    }
}

#[test]
fn a_hint_without_proof_is_the_best_known_move() {
    let start = scrambled("7x7", Goal::Last, None, 0);
    let limits = Limits::default().with_time(std::time::Duration::from_millis(300));
    let hint = engine().hint(&Puzzle::new(start, Goal::Last).unwrap(), limits);
    assert_eq!((hint.outcome, hint.moves.len()), (Outcome::Bounded, 1));
    assert!(!hint.proven && !hint.complete);
}

#[test]
fn verdicts_give_the_excess_in_every_notation() {
    let (engine, puzzle) = (engine(), puzzle("3x3", "4 1 3 7 2 6 0 5 8", LAST));
    let verify =
        |moves, style| engine.verify(&puzzle, moves, style, Some(Limits::default())).unwrap();
    for (moves, style, excess) in [
        ("7 4 1 2 5 8", None, 0),
        ("D2LU2L", None, 0),
        ("UURDDRLR", Some(MoveStyle::BlankDirections), 2),
    ] {
        let verdict = verify(moves, style);
        assert!(verdict.reaches_goal && verdict.excess_is_exact && !verdict.works_reversed);
        assert_eq!((verdict.length, verdict.excess), (6 + excess, Some(excess)));
    }
    let reversed = verify("UURDDR", None);
    assert!(reversed.works_reversed && !reversed.reaches_goal);
    let short = verify("7 4", None);
    assert!(!short.reaches_goal && short.illegal.is_none() && short.excess.is_none());
}

#[test]
fn verdicts_give_the_final_board_its_distance_and_the_first_wasted_move() {
    let (mut rng, engine, mut late_mistakes) = (TestRng::new(11), engine(), 0);
    for _ in 0..200 {
        let puzzle = rng.puzzle(5_000);
        let (shape, distances) = (puzzle.shape(), oracle::distances_to_goal(&puzzle));
        let edges = oracle::edges(shape.sides());
        let coordinates = shape.sides().iter().map(|&side| 0..side).multi_cartesian_product();
        let names = coordinates.map(|cell| format!("{cell:?}")).collect_vec();

        // A walk that mostly takes an optimal move.
        let (mut cells, mut moves, mut wasted) =
            (puzzle.start().cells().to_vec(), Vec::new(), None);
        for index in 0..rng.below(14) as u64 {
            let mut choices = oracle::successors(&cells, &edges);
            choices.sort_by_key(|next| distances.get(next));
            let choice = if rng.below(4) == 0 { rng.below(choices.len().max(1)) } else { 0 };
            let Some(next) = choices.into_iter().nth(choice) else { break };
            if distances.get(&next).is_some_and(|after| *after >= distances[&cells]) {
                wasted.get_or_insert(index);
            }
            let changed = (0..cells.len()).filter(|&cell| cells[cell] != next[cell]);
            let source_first = changed.sorted_by_key(|&cell| cells[cell] == slided::Content::Blank);
            moves.push(source_first.map(|cell| &names[cell]).join(" -> "));
            cells = next;
        }
        late_mistakes += usize::from(wasted > Some(1));

        let (text, distance) = (moves.join("\n"), distances.get(&cells).copied());
        let verify = |limits| engine.verify(&puzzle, &text, None, Some(limits)).unwrap();
        let full = verify(Limits::default());
        assert_eq!(full.final_board.cells(), cells);
        assert_eq!(
            (full.remaining_distance, full.first_wasted_index),
            (distance, wasted),
            "{puzzle:?} {text}"
        );
        // With too few nodes it may say less, but nothing false.
        let cut = verify(Limits::default().with_nodes(20));
        assert!(cut.remaining_distance.is_none() || cut.remaining_distance == distance);
        assert!(distance.is_none() || cut.remaining_lower_bound <= distance);
        assert!(cut.first_wasted_index.is_none() || cut.first_wasted_index == wasted);
    }
    assert!(late_mistakes > 20, "{late_mistakes}");
}

#[test]
fn an_excess_over_a_mere_bound_says_so() {
    let puzzle = puzzle("3x3", "8 6 7 2 5 4 3 0 1", LAST);
    let solution = engine().solve(&puzzle, Limits::default()).solution.unwrap();
    let moves = solution.moves().map(|next| next.tile()).join(" ");
    // Another engine, for the first may by now hold a table that knows the distance outright.
    let verdict =
        engine().verify(&puzzle, &moves, None, Some(Limits::default().with_nodes(0))).unwrap();
    assert!(verdict.excess > Some(0) && !verdict.excess_is_exact);
}

#[test]
fn the_first_illegal_move_is_named_with_its_fault() {
    let puzzle = puzzle("2x3", "1 2 @ 3 0 4", "1 2 @ 3 4 0");
    for (moves, index, words) in [
        ("2 1 4", 2, "tile 4 is not next to the blank on [0,0]"),
        ("9", 0, "no tile 9"),
        ("Slide tile 4 up", 0, "tile 4 can move left, but not up"),
        ("Move tile 3 from [0,1] to [1,1]", 0, "[0,1] holds tile 2, not tile 3"),
        ("LL", 1, "off the board"),
        ("LD", 1, "[0,2] is fixed"),
        ("MOVE 0: [0,0] -> [1,1]", 0, "not neighbours"),
        ("MOVE 0: [0,0] -> [0,1]", 0, "holds tile 2"),
        ("MOVE 0: [1,1] -> [1,0]", 0, "no tile on [1,1]"),
        ("MOVE 0: [2,1] -> [1,1]", 0, "leaves the board"),
    ] {
        let illegal = engine().verify(&puzzle, moves, None, None).unwrap().illegal.unwrap();
        assert!(illegal.index == index && illegal.reason.contains(words), "{moves}: {illegal:?}");
    }
}

/// Seeds must give these boards in every release. If this fails, fix the code, not the list.
#[test]
fn seeds_give_the_boards_they_always_gave() {
    let explicit = |shape, cells| Goal::Board(board(shape, cells));
    let boards = [
        scrambled("4x4", Goal::Last, None, 0),
        scrambled("2x2x2", Goal::First, None, 1),
        scrambled("3x3", Goal::Snail, Some(25), 2),
        scrambled("4x4", Goal::Last, Some(30), 3),
        scrambled("2x14", Goal::Last, Some(12), 4),
        scrambled("2x4", explicit("2x4", "1 2 @ 3 ? ? ? 4"), None, 5),
        scrambled("2x4", explicit("2x4", "1 1 @ 3 0 2 0 4"), None, 6),
    ];
    let expected = [
        "9 14 12 13 0 1 8 7 10 6 2 5 15 4 3 11",
        "5 7 1 4 2 0 3 6",
        "1 6 8 0 4 5 7 2 3",
        "5 1 6 3 9 0 4 7 14 8 2 10 13 11 15 12",
        "1 2 3 4 5 6 7 8 9 24 10 25 13 14 15 16 17 18 19 20 21 0 22 23 12 11 26 27",
        "1 2 @ 0 5 6 4 3",
        "2 0 @ 3 1 1 4 0",
    ];
    assert_eq!(boards.map(|board| board.cells().iter().join(" ")), expected);
}

#[test]
fn scrambles_are_uniform_among_the_solvable_boards() {
    let engine = engine();
    for (shape, goal, solvable) in [
        ("2x3", "1 2 3 4 5 0", 360),
        ("2x3", "1 2 3 4 ? ?", 360),
        ("2x3", "1 ? 3 4 5 ?", 720),
        ("2x3", "1 1 2 2 0 0", 90),
        ("4", "? 1 ? ?", 16),
        ("2x3", "1 2 @ 3 0 4", 15),
    ] {
        let goal = Goal::Board(board(shape, goal));
        let recipe = Scramble::new(&shape.parse().unwrap(), goal.clone(), 1).unwrap();
        let draw = |index| engine.scramble(&recipe, index, Limits::default()).board.unwrap();
        let counts: HashMap<Board, usize> = (0..40 * solvable).map(draw).counts();
        assert_eq!(counts.len() as u64, solvable, "{goal:?}");
        for (board, count) in counts {
            assert!((15..70).contains(&count), "{board:?} came {count} times");
            assert!(oracle::distance(&Puzzle::new(board, goal.clone()).unwrap()).is_some());
        }
    }
}

#[test]
fn small_scrambles_have_their_distance_up_to_the_greatest() {
    let (mut rng, engine, mut checked) = (TestRng::new(10), engine(), 0);
    for seed in 0..150 {
        let goal = rng.puzzle(300).goal().clone();
        let recipe = Scramble::new(goal.shape(), Goal::Board(goal.clone()), seed).unwrap();
        let named = goal.cells().iter().filter(|&&cell| cell != slided::Content::Any).count();
        if goal.cells().len() > 16 || goal.cells().len() - named > 2 {
            continue;
        }
        let distance = rng.below(12) as u64;
        let Ok(recipe) = recipe.at_distance(distance) else { continue };
        let board = engine.scramble(&recipe, 0, Limits::default()).board.unwrap();
        assert_eq!(
            oracle::distance(&Puzzle::new(board, Goal::Board(goal)).unwrap()),
            Some(distance)
        );
        checked += 1;
    }
    assert!(checked > 30);
    for (shape, diameter) in
        [("2x2", 6), ("3x2", 21), ("3x3", 31), ("2x2x2", 19), ("4x4", 80), ("40", 39)]
    {
        let recipe = Scramble::new(&shape.parse().unwrap(), Goal::Last, 0).unwrap();
        assert!(recipe.clone().at_distance(diameter).is_ok());
        let refusal = recipe.at_distance(diameter + 1).unwrap_err().to_string();
        assert!(refusal.ends_with(&format!("more than {diameter}")), "{refusal}");
    }
}

#[test]
fn large_scrambles_have_their_distance_on_any_number_of_threads() {
    let warehouse = Goal::Board(board("5x5", &format!("1 {} @ 0 0", "? ".repeat(21))));
    let many_threads = Engine::new(Config::default().without_cache().with_threads(3));
    for (shape, goal, distance) in [
        ("4x4", Goal::First, 33),
        ("3x3x3", Goal::Last, 20),
        ("10x10", Goal::Last, 60),
        ("5x5", warehouse, 17),
    ] {
        let recipe = Scramble::new(&shape.parse().unwrap(), goal.clone(), 1).unwrap();
        let recipe = recipe.at_distance(distance).unwrap();
        let scrambled = engine().scramble(&recipe, 0, Limits::default());
        assert_eq!(many_threads.scramble(&recipe, 0, Limits::default()), scrambled);
        let puzzle = Puzzle::new(scrambled.board.unwrap(), goal).unwrap();
        assert_eq!(engine().solve(&puzzle, Limits::default()).length(), Some(distance));
    }
}

#[test]
fn a_distance_that_is_not_reached_gives_no_board() {
    let recipe = Scramble::new(&"5x5".parse().unwrap(), Goal::Last, 1).unwrap();
    let limits = Limits::default().with_nodes(20_000);
    let scrambled = engine().scramble(&recipe.at_distance(u64::MAX).unwrap(), 0, limits);
    assert_eq!((scrambled.board, scrambled.distance), (None, None));
}

fn scrambled(shape: &str, goal: Goal, distance: Option<u64>, index: u64) -> Board {
    let recipe = Scramble::new(&shape.parse().unwrap(), goal, 2013).unwrap();
    let recipe = distance.into_iter().try_fold(recipe, Scramble::at_distance).unwrap();
    engine().scramble(&recipe, index, Limits::default()).board.unwrap()
}

#[test]
fn following_hints_lowers_the_distance_with_every_move() {
    for shape in ["6x6", "7x7"] {
        let (engine, mut board) = (engine(), scrambled(shape, Goal::Last, None, 3));
        let mut last_distance = u64::MAX;
        // Few nodes after many: a search that began anew would find a longer solution.
        for nodes in [200_000].into_iter().chain([300, 3000].into_iter().cycle()) {
            let puzzle = Puzzle::new(board.clone(), Goal::Last).unwrap();
            let hint = engine.hint(&puzzle, Limits::default().with_nodes(nodes));
            let distance = hint.distance.unwrap();
            assert!(distance < last_distance, "{distance} after {last_distance} on {board:?}");
            let Some(next) = hint.moves.first() else { break };
            (board, last_distance) = (oracle::after(&board, next), distance);
        }
        assert_eq!(last_distance, 1);
    }
}

#[test]
fn a_hint_starts_from_the_rest_of_a_solve_or_of_another_process() {
    let folder = tempfile::tempdir().unwrap();
    let new_engine =
        || Engine::new(Config::default().with_threads(1).with_cache_dir(folder.path()));
    let (first, start) = (new_engine(), scrambled("7x7", Goal::Last, None, 4));
    let puzzle = |board: &Board| Puzzle::new(board.clone(), Goal::Last).unwrap();
    let [nothing, some] = [0, 100_000].map(|nodes| Limits::default().with_nodes(nodes));

    let solution = first.solve(&puzzle(&start), some).solution.unwrap();
    let later = solution.moves().take(40).fold(start, |board, next| oracle::after(&board, &next));
    assert_eq!(first.hint(&puzzle(&later), nothing).distance, Some(solution.length() - 40));

    let other = scrambled("7x7", Goal::Last, None, 5);
    let hint = first.hint(&puzzle(&other), some);
    let next = puzzle(&oracle::after(&other, &hint.moves[0]));
    assert_eq!(new_engine().hint(&next, nothing).distance, Some(hint.distance.unwrap() - 1));

    // A damaged file costs only the head start.
    let file = folder.path().join("recent-solutions");
    let saved = std::fs::read(&file).unwrap();
    for index in (0..saved.len()).step_by(7) {
        let mut damaged = saved.clone();
        damaged[index] ^= 1;
        std::fs::write(&file, damaged).unwrap();
        let distance = new_engine().hint(&next, nothing).distance;
        assert!(distance.is_none_or(|distance| Some(distance + 1) == hint.distance));
    }
}
