//! Blocks, cars, metrics and counts of solutions, against a plain breadth-first search.

use std::collections::BTreeSet;

use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use slided::{
    Board, Content, Goal, Limits, Metric, Outcome, Pieces, Puzzle, Scramble, Shape, StopCause,
};

use crate::engine;
use crate::rules_oracle::{Cells, Rules};
use crate::support::data_rows;

const METRICS: [Metric; 3] = [Metric::Step, Metric::Slide, Metric::Piece];
const KLOTSKI: &str = "HAAI/HAAI/JBBK/JNOK/P..Q";

/// Labels that grow from random cells, with a few walls, until two or three cells are left.
fn random_start(shape: &Shape, pieces: Pieces, rng: &mut ChaCha8Rng) -> Cells {
    let (columns, count) = (shape.sides()[1], shape.cell_count());
    let (mut cells, mut order) = (vec![Content::Blank; count], Vec::from_iter(0..count));
    order.shuffle(rng);
    let blanks =
        if pieces == Pieces::Tiles { rng.random_range(1..=2) } else { rng.random_range(2..=4) };
    for (&first, label) in order.iter().zip(1..) {
        let is_free = |cells: &Cells, cell: usize| cells.get(cell) == Some(&Content::Blank);
        let free = cells.iter().filter(|&&it| it == Content::Blank).count();
        if !is_free(&cells, first) || free <= blanks {
            continue;
        }
        let (size, stride) =
            (rng.random_range(1..=4).min(free - blanks), *[1, columns].choose(rng).unwrap());
        let mut own = vec![first];
        for _ in 1..if pieces == Pieces::Tiles { 1 } else { size.max(2).min(free - 1) } {
            let last = own[own.len() - 1];
            let next = match pieces {
                Pieces::Cars => last + stride,
                _ => *[last + 1, last + columns, last.wrapping_sub(1)].choose(rng).unwrap(),
            };
            let is_beside = next.abs_diff(last) == columns || next / columns == last / columns;
            if is_beside && is_free(&cells, next) && !own.contains(&next) {
                own.push(next);
            }
        }
        let content = match pieces {
            _ if rng.random_ratio(1, 14) => Content::Fixed,
            Pieces::Cars if own.len() == 1 => continue,
            Pieces::Tiles if count > 6 => Content::from_number(label % 3 + 1),
            _ => Content::from_number(label),
        };
        own.into_iter().for_each(|cell| cells[cell] = content);
    }
    cells
}

/// A random start, and a goal that names some pieces where a walk, or a jump, has left them.
fn random_puzzle(pieces: Pieces, metric: Metric, seed: u64) -> Option<Puzzle> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let shapes = match pieces {
        Pieces::Tiles => ["2x3", "3x2", "3x3", "2x4", "1x5"],
        Pieces::Blocks => ["3x3", "3x4", "4x3", "2x5", "6x1"],
        _ => ["4x4", "5x5", "4x5", "3x6", "2x7"],
    };
    let shape: Shape = shapes.choose(rng).unwrap().parse().unwrap();
    let board = |cells: Cells| Board::new(shape.clone(), cells).unwrap();
    let start = random_start(&shape, pieces, rng);
    let new = |start, goal| Puzzle::with_pieces(board(start), Goal::Board(board(goal)), pieces);
    let rules = Rules::of(&new(start.clone(), start.clone()).ok()?.with_metric(Metric::Step).ok()?);
    let mut goal = start.clone();
    for _ in 0..60 {
        goal = rules.moves(&goal).into_iter().choose(rng).unwrap_or(goal);
    }
    if rng.random_ratio(1, 5) {
        goal.reverse();
    }
    let named: Vec<_> = start
        .iter()
        .copied()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter(|_| rng.random_ratio(3, 5))
        .collect();
    let open =
        |it: &Content| if named.contains(it) || *it == Content::Fixed { *it } else { Content::Any };
    new(start, goal.iter().map(open).collect()).ok()?.with_metric(metric).ok()
}

/// For each kind of piece and each metric, this many random puzzles.
fn random_puzzles(count: usize) -> impl Iterator<Item = Puzzle> {
    let kinds = [Pieces::Tiles, Pieces::Blocks, Pieces::Cars]
        .into_iter()
        .flat_map(|it| METRICS.map(|metric| (it, metric)));
    kinds.flat_map(move |(pieces, metric)| {
        let puzzles = (0..).filter_map(move |seed| random_puzzle(pieces, metric, seed));
        puzzles.filter(|it| !Rules::of(it).is_goal(it.start().cells())).take(count)
    })
}

#[test]
fn lengths_counts_and_lists_agree_with_breadth_first_search() {
    let (engine, mut unsolvable, mut several) = (engine(), 0, 0);
    for puzzle in random_puzzles(40) {
        let (rules, start) = (Rules::of(&puzzle), puzzle.start().cells());
        let count = engine.count_solutions(&puzzle, Limits::default());
        let Some((length, ways)) = rules.search(start) else {
            assert_eq!(
                (count.answer.outcome, count.solutions.as_deref()),
                (Outcome::Unsolvable, Some("0")),
                "{puzzle:?}"
            );
            unsolvable += 1;
            continue;
        };
        assert_eq!(
            (count.answer.outcome, count.answer.length()),
            (Outcome::Optimal, Some(length)),
            "{puzzle:?}"
        );
        assert_eq!(count.solutions, Some(ways.to_string()), "{puzzle:?}");
        let listed = engine.all_solutions(&puzzle, Limits::default()).take(20);
        let replay = |solution: slided::Solution| {
            let boards = rules.replay(start, solution.moves());
            assert!(
                boards.len() as u64 == length && rules.is_goal(&boards[boards.len() - 1]),
                "{puzzle:?}"
            );
            boards
        };
        replay(count.answer.solution.unwrap());
        assert_eq!(
            listed.map(replay).collect::<BTreeSet<_>>().len() as u128,
            ways.min(20),
            "{puzzle:?}"
        );
        several += usize::from(ways > 1);
    }
    assert!(unsolvable > 10 && several > 50, "{unsolvable} and {several}");
}

#[test]
fn hints_are_exactly_the_moves_that_come_closer() {
    let engine = engine();
    for puzzle in random_puzzles(8) {
        let (rules, start) = (Rules::of(&puzzle), puzzle.start().cells());
        let Some((length, _)) = rules.search(start) else { continue };
        let mut closer = rules.moves(start);
        closer.retain(|board| rules.search(board).is_some_and(|(rest, _)| rest < length));
        let hint = engine.hint(&puzzle, Limits::default());
        let choices: Vec<_> =
            hint.choices().flat_map(|steps| rules.replay(start, steps.to_vec())).collect();
        assert_eq!(
            (hint.distance, hint.complete, choices.len()),
            (Some(length), true, closer.len()),
            "{puzzle:?}"
        );
        assert_eq!(BTreeSet::from_iter(choices), closer, "{puzzle:?}");
    }
}

#[test]
fn a_layout_is_scrambled_to_exact_distances() {
    let (engine, mut checked) = (engine(), 0);
    for layout in random_puzzles(6).filter(|it| it.pieces() != Pieces::Tiles) {
        let rules = Rules::of(&layout);
        let series = Scramble::of_layout(&layout, 3).unwrap().at_distances(1..=9).unwrap();
        for index in 0..3 {
            let scrambled = engine.scramble(&series, index, Limits::default());
            let found = scrambled.board.and_then(|board| rules.search(board.cells()));
            assert_eq!(found.map(|(length, _)| length), scrambled.distance, "{layout:?}");
            assert_eq!(
                scrambled.distance.is_some(),
                rules.search(layout.start().cells()).is_some()
            );
            checked += usize::from(scrambled.distance > Some(2));
        }
    }
    assert!(checked > 10, "{checked}");
}

#[test]
fn the_classic_layout_has_its_published_lengths() {
    let (engine, puzzle) = (engine(), KLOTSKI.parse::<Puzzle>().unwrap());
    assert_eq!((puzzle.pieces(), puzzle.metric()), (Pieces::Blocks, Metric::Piece));
    for (metric, length) in METRICS.into_iter().zip([116, 90, 81]) {
        let puzzle = puzzle.clone().with_metric(metric).unwrap();
        // The second solve makes a table of the whole component, and the third reads it.
        for _ in 0..3 {
            let solution = engine.solve(&puzzle, Limits::default()).solution.unwrap();
            let boards = Rules::of(&puzzle).replay(puzzle.start().cells(), solution.moves());
            assert_eq!((solution.length(), boards.len() as u64), (length, length));
        }
    }
    let series = Scramble::of_layout(&puzzle, 1).unwrap().at_distance(500).unwrap();
    let reason = engine.scramble(&series, 0, Limits::default()).reason.unwrap();
    assert!(reason.contains("needs more than"), "{reason}");
}

#[test]
fn a_limit_leaves_a_sound_bound_and_no_count() {
    let count =
        engine().count_solutions(&KLOTSKI.parse().unwrap(), Limits::default().with_nodes(2000));
    assert_eq!(
        (count.answer.outcome, count.solutions, count.stopped_by),
        (Outcome::Unknown, None, StopCause::Nodes)
    );
    assert!((5..81).contains(&count.answer.lower_bound));
}

#[test]
fn a_large_board_in_the_multi_tile_metric_gets_a_solution_and_a_bound() {
    let engine = engine();
    let series = Scramble::new(&"6x6".parse().unwrap(), Goal::Last, 5).unwrap();
    let start = engine.scramble(&series, 0, Limits::default()).board.unwrap();
    let puzzle = Puzzle::new(start, Goal::Last).unwrap().with_metric(Metric::Slide).unwrap();
    let handle = engine.start(&puzzle, Limits::default());
    let answer = handle.run_with(|solution| {
        if solution.length() < 160 {
            handle.cancel();
        }
    });
    let (rules, solution) = (Rules::of(&puzzle), answer.solution.unwrap());
    let boards = rules.replay(puzzle.start().cells(), solution.moves());
    assert!(boards.len() as u64 == solution.length() && rules.is_goal(&boards[boards.len() - 1]));
    assert!(
        answer.outcome == Outcome::Bounded && answer.lower_bound > 20,
        "{}",
        answer.lower_bound
    );
}

#[test]
fn a_count_may_exceed_every_integer_type() {
    // One blank crosses an n x n board of equal tiles in C(2n - 2, n - 1) shortest ways.
    let (shape, mut cells) =
        ("70x70".parse::<Shape>().unwrap(), vec![Content::from_number(1); 4900]);
    cells[0] = Content::Blank;
    let goal = Goal::Board(Board::new(shape.clone(), cells.iter().rev().copied()).unwrap());
    let puzzle = Puzzle::new(Board::new(shape, cells).unwrap(), goal).unwrap();
    let count = engine().count_solutions(&puzzle, Limits::default());
    assert_eq!(count.solutions.as_deref(), Some("23623985175715118288974865541854103729000"));
}

#[test]
fn verdicts_count_the_moves_of_the_metric() {
    let (engine, puzzle) =
        (engine(), Puzzle::parse_with("AAB/..B/C..\nGoal: ???/???/?AA", Pieces::Blocks).unwrap());
    let verify = |moves| engine.verify(&puzzle, moves, None, Some(Limits::default())).unwrap();
    // The first two lines are one move, which is optimal. Then A stops half way to [2,0].
    let wasteful = verify("[2,0] -> [2,1]\n[2,1] -> [2,2]\n[0,0] -> [1,0]\n[2,2] -> [2,0]");
    assert_eq!(
        (wasteful.length, wasteful.first_wasted_index, wasteful.illegal),
        (3, Some(1), None)
    );
    for (moves, index, reason) in [
        ("[0,1] -> [1,1]", 0, "named by its first cell, [0,0]"),
        ("[2,0] -> [2,2]\n[0,0] -> [2,0] -> [2,1]", 1, "cannot enter [2,2]"),
        ("[0,0] -> [1,1]", 0, "not neighbours"),
        ("[1,0] -> [1,1]", 0, "no piece on [1,0]"),
    ] {
        let illegal = verify(moves).illegal.unwrap();
        assert!(illegal.index == index && illegal.reason.contains(reason), "{moves}: {illegal:?}");
    }
}

#[test]
fn faulty_pieces_are_refused_with_the_cause() {
    let wide = ["............"; 11].join("/").replacen('.', "A", 1);
    for (text, pieces, cause) in [
        ("A.A/BBB", Pieces::Blocks, "column 3: start cell [0,2]: it is not connected to [0,0]"),
        ("AA./A../...", Pieces::Cars, "a car is straight"),
        ("AA./.B./...", Pieces::Cars, "at least two cells"),
        ("AA./...\nGoal: A??/A??", Pieces::Blocks, "another shape"),
        ("AA./...\nGoal: ???/?A?", Pieces::Blocks, "another shape"),
        ("AA./...\nGoal: ???/BB?", Pieces::Blocks, "no piece with this label"),
        ("AA./...\nGoal: ???/AA?", Pieces::Cars, "another line"),
        ("AA#/...\nGoal: ?AA/???", Pieces::Blocks, "only one of start and goal is fixed"),
        ("AA../BB..", Pieces::Blocks, "one largest piece"),
        ("AA./...", Pieces::Blocks, "no middle"),
        ("BB./...", Pieces::Cars, "a car X or A"),
        ("AA./..\n", Pieces::Blocks, "this row has 2 cells"),
        (&wide, Pieces::Blocks, "limit of 128 cells"),
    ] {
        let error = Puzzle::parse_with(text, pieces).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    let two_blanks: Puzzle = "1 2 3/4 0 0".parse().unwrap();
    assert!(two_blanks.with_metric(Metric::Slide).unwrap_err().to_string().contains("one blank"));
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn small_boards_have_the_published_multi_tile_distances() {
    let engine = engine();
    for row in &data_rows("slide-distances.tsv")[1..4] {
        let series = Scramble::new(&row[0].parse().unwrap(), Goal::Last, 0).unwrap();
        let published: Vec<usize> = row[1].split(' ').map(|it| it.parse().unwrap()).collect();
        let mut counts = vec![0; published.len()];
        for scrambled in
            engine.unique_scrambles(&series, Limits::default()).take(published.iter().sum())
        {
            let puzzle = Puzzle::new(scrambled.board.unwrap(), Goal::Last).unwrap();
            let answer =
                engine.solve(&puzzle.with_metric(Metric::Slide).unwrap(), Limits::default());
            counts[answer.length().unwrap() as usize] += 1;
        }
        assert_eq!(counts, published, "{}", row[0]);
    }
}
