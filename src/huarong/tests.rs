//! Time slices, the amount of work and memory.

use std::task::Poll;
use std::time::Duration;

use super::*;
use crate::runtime::coroutine::Coroutine;
use crate::runtime::{StopFlag, TimeSlice};

/// Works in the shortest of slices, and counts them.
fn finish<T>(work: impl Future<Output = T> + Send + 'static) -> (T, usize) {
    let (mut work, stop) = (Coroutine::new(work), StopFlag::default());
    let mut slices = 1;
    loop {
        match work.advance(&TimeSlice::new(Duration::ZERO, &stop)) {
            Poll::Ready(result) => return (result, slices),
            Poll::Pending => slices += 1,
        }
    }
}

/// An open board with regular fixed cells, which make the heuristic weak and the search long.
fn pillars(side: usize) -> Grid {
    let movable =
        (0..side * side).map(|cell| (cell / side).is_multiple_of(2) || cell % side % 3 != 1);
    Grid::new(side, side, movable).unwrap()
}

fn corner_to_corner(side: u32) -> Query {
    let corner = Position::new(0, 0);
    Query { blank: corner, piece: Position::new(side - 1, side - 1), target: corner }
}

#[test]
fn slicing_the_work_does_not_change_the_answers() {
    let expected = Board::new(pillars(99)).distance(corner_to_corner(99)).unwrap().unwrap();
    let (board, slices) = finish(Board::prepare(pillars(99), MemoryBudget::new(1 << 30)));
    assert!(slices > 20);
    let board = board.unwrap();
    let (distances, slices) = finish(board.clone().distances(vec![corner_to_corner(99)]));
    assert!(slices > 5);
    assert_eq!(distances.unwrap(), [Ok(Some(expected))]);
    let route = finish(board.find_route(corner_to_corner(99))).0.unwrap().unwrap().unwrap();
    assert_eq!((route.length(), route.count() as u64), (expected, expected));
}

#[test]
fn a_cell_that_is_asked_about_often_needs_no_more_search() {
    let board = Board::new(pillars(99));
    let first = finish(board.clone().distances(vec![corner_to_corner(99); 200])).0.unwrap();
    let (again, slices) = finish(board.distances(vec![corner_to_corner(99); 200]));
    assert_eq!(again.unwrap(), first);
    assert!(first.iter().all(|distance| *distance == first[0]));
    assert!(slices <= 2);
}

#[test]
fn a_ring_with_loops_takes_linear_work() {
    for [height, width] in [[2, 2], [3, 4], [9, 12]] {
        let [small, large] = [2_000, 20_000].map(|columns| {
            let rows = height + 2;
            let movable = (0..rows * columns).map(|cell| {
                let (row, column) = (cell / columns, cell % columns);
                let along = column % (width + 2);
                let on_loop = row < height && (along == 0 || along == width - 1)
                    || row == height - 1 && along < width;
                on_loop || [0, rows - 1].contains(&row) || [0, columns - 1].contains(&column)
            });
            let board = Board::new(Grid::new(rows, columns, movable).unwrap());
            let [blank, piece, target] = [0, 1, columns as u32 - 1].map(|at| Position::new(0, at));
            let (answers, slices) = finish(board.distances(vec![Query { blank, piece, target }]));
            assert!(answers.unwrap()[0].unwrap() > Some(columns.pow(2) as u64 / 10));
            slices
        });
        assert!(large <= 12 * small, "{small} and {large} slices with loops of {height}x{width}");
    }
}

#[test]
fn a_batch_takes_less_work_than_its_queries_one_by_one() {
    let position = |seed: u32| Position::new(seed * 7 % 15 * 2, seed * 11 % 29);
    let queries = (0..256).map(|seed| Query {
        blank: position(seed),
        piece: position(seed + 100),
        target: position(3 * seed + 200),
    });
    let queries: Vec<_> = queries.collect();
    let [(swept, few), (searched, many)] = [u64::MAX, 300_000].map(|limit| {
        // The lower limit leaves no room for a sweeper.
        let board = finish(Board::prepare(pillars(30), MemoryBudget::new(limit))).0.unwrap();
        finish(board.distances(queries.clone()))
    });
    assert_eq!(swept.unwrap(), searched.unwrap());
    assert!(2 * few < many, "{few} and {many} slices");
}

#[test]
fn memory_is_refused_cleanly_and_given_back() {
    let mut outcomes = Vec::new();
    for limit in (1..40).map(|step| step * 10_000) {
        let memory = MemoryBudget::new(limit);
        let board = finish(Board::prepare(pillars(31), memory.clone())).0;
        let answers = board.map(|board| finish(board.distances(vec![corner_to_corner(31); 20])).0);
        outcomes.push(answers.map(|answers| answers.map(|all| all[19]).ok()).ok());
        assert_eq!(memory.used(), 0);
    }
    outcomes.dedup();
    assert_eq!(
        outcomes,
        [None, Some(None), Some(Some(Board::new(pillars(31)).distance(corner_to_corner(31))))]
    );
}
