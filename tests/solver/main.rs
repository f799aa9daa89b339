//! Classic puzzles through the public library, against breadth-first search and published counts.

#[path = "../support/mod.rs"]
mod support;

use std::collections::HashSet;
use std::time::Duration;

use slided::{Board, Config, Content, Engine, Goal, Limits, Outcome, Puzzle, Shape, StopCause};

fn engine() -> Engine {
    Engine::new(Config::default().with_cache_dir(support::shared_cache()).with_threads(2))
}

fn puzzle(start: &str, goal: Goal) -> Puzzle {
    Puzzle::new(start.parse().unwrap(), goal).unwrap()
}

/// The boards at each distance from `goal`, up to `depth`.
fn layers(sides: &[usize], goal: &[u32], depth: usize) -> Vec<Vec<Vec<u32>>> {
    let mut seen = HashSet::from([goal.to_vec()]);
    let mut layers = vec![vec![goal.to_vec()]];
    while layers.len() <= depth {
        let mut next = Vec::new();
        for board in layers.last().unwrap() {
            let (blank, mut stride) = (board.iter().position(|&tile| tile == 0).unwrap(), 1);
            for side in sides.iter().rev() {
                let at = blank / stride % side;
                for cell in
                    [(at > 0).then(|| blank - stride), (at + 1 < *side).then(|| blank + stride)]
                        .into_iter()
                        .flatten()
                {
                    let mut moved = board.clone();
                    moved.swap(blank, cell);
                    next.extend(seen.insert(moved.clone()).then_some(moved));
                }
                stride *= side;
            }
        }
        if next.is_empty() {
            break;
        }
        layers.push(next);
    }
    layers
}

fn proven_length(engine: &Engine, shape: &Shape, start: &[u32], goal: &[u32]) -> usize {
    let board = |tiles: &[u32]| {
        Board::new(shape.clone(), tiles.iter().copied().map(Content::from_number)).unwrap()
    };
    let answer = engine
        .solve(&Puzzle::new(board(start), Goal::Board(board(goal))).unwrap(), Limits::default());
    assert_eq!(answer.outcome, Outcome::Optimal);
    answer.length().unwrap() as usize
}

fn last(shape: &Shape) -> Vec<u32> {
    (1..shape.cell_count() as u32).chain([0]).collect()
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn the_lengths_of_all_boards_have_the_published_distribution() {
    let engine = engine();
    let rows = support::data_rows("distances.tsv");
    for name in ["2x3", "3x3", "2x2x2"] {
        let row = rows.iter().find(|row| row[0] == name && row[1] == "corner").unwrap();
        let published: Vec<usize> = row[6].split(' ').map(|count| count.parse().unwrap()).collect();
        let shape: Shape = name.parse().unwrap();
        let mut counts = vec![0; published.len()];
        for board in layers(shape.sides(), &last(&shape), usize::MAX).iter().flatten() {
            counts[proven_length(&engine, &shape, board, &last(&shape))] += 1;
        }
        assert_eq!(counts, published, "{name}");
    }
}

#[test]
fn lengths_agree_with_breadth_first_search_for_any_goal() {
    let engine = engine();
    for (name, depth) in
        [("3x3x3", 9), ("2x2x2x2", 10), ("2x1x4", 36), ("4x3", 17), ("6x7", 11), ("4x4x4", 7)]
    {
        let shape: Shape = name.parse().unwrap();
        let mut shuffled = last(&shape);
        shuffled.rotate_right(shape.cell_count() / 2);
        shuffled.swap(0, 1);
        for goal in [last(&shape), shuffled] {
            for (distance, layer) in layers(shape.sides(), &goal, depth).iter().enumerate() {
                for board in layer.iter().step_by(layer.len().div_ceil(40)) {
                    assert_eq!(
                        proven_length(&engine, &shape, board, &goal),
                        distance,
                        "{name} {board:?}"
                    );
                }
            }
        }
    }
}

/// The first of Korf's 15-puzzles.
const FIFTEEN: (&str, u64) = ("14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3", 57);

#[test]
fn bounds_enclose_the_optimum_at_any_node_limit() {
    let engine = engine();
    for limit in (0..20).map(|power| (1 << power) - 1) {
        let answer =
            engine.solve(&puzzle(FIFTEEN.0, Goal::First), Limits::default().with_nodes(limit));
        assert!(
            answer.lower_bound <= FIFTEEN.1
                && answer.length().is_none_or(|length| length >= FIFTEEN.1)
        );
        assert!(answer.outcome == Outcome::Optimal || answer.stopped_by == StopCause::Nodes);
        assert!(answer.nodes <= limit + 10_000, "{} nodes for a limit of {limit}", answer.nodes);
        assert!(limit < 5_000 || answer.solution.is_some(), "no solution within {limit} nodes");
    }
}

#[test]
fn many_threads_on_no_memory_and_no_cache_still_prove_the_optimum() {
    let engine = Engine::new(Config::default().without_cache().with_memory(0).with_threads(7));
    let easy = puzzle("14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15", Goal::First);
    let answer = engine.solve(&easy, Limits::default().with_time(Duration::MAX));
    assert_eq!((answer.outcome, answer.length()), (Outcome::Optimal, Some(45)));
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let engine = Engine::new(Config::default().with_cache_dir(file.path().join("tables")));
    assert_eq!(
        engine.solve(&puzzle(FIFTEEN.0, Goal::First), Limits::default()).length(),
        Some(FIFTEEN.1)
    );
}

#[test]
fn without_any_time_what_is_plain_to_see_is_still_said() {
    let solve = |start| {
        engine().solve(&puzzle(start, Goal::Last), Limits::default().with_time(Duration::ZERO))
    };
    assert_eq!(solve("1 2/3 0").outcome, Outcome::Optimal);
    assert_eq!(solve("2 1/3 0").outcome, Outcome::Unsolvable);
    let open = solve("8 6 7/2 5 4/3 0 1");
    assert_eq!((open.outcome, open.stopped_by), (Outcome::Unknown, StopCause::Time));
    assert!((21..=31).contains(&open.lower_bound));
}
