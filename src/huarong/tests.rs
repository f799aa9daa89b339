//! Slices and memory. The answers themselves are tested from outside the crate.

use std::time::Duration;

use super::*;
use crate::runtime::StopFlag;

/// Works in the shortest of slices, and counts them.
fn finish<T>(mut work: Work<T>) -> (Result<T, OutOfMemory>, usize) {
    let stop = StopFlag::default();
    let mut slices = 1;
    loop {
        match work.advance(&TimeSlice::new(Duration::ZERO, &stop)) {
            Poll::Ready(result) => return (result, slices),
            Poll::Pending => slices += 1,
        }
    }
}

/// An open floor with pillars, which mislead the search enough to keep it busy.
fn hall(side: usize) -> Grid {
    let movable =
        (0..side * side).map(|cell| (cell / side).is_multiple_of(2) || cell % side % 3 != 1);
    Grid::new(side, side, movable).unwrap()
}

fn across(side: u32) -> Query {
    let corner = Position::new(0, 0);
    Query { blank: corner, piece: Position::new(side - 1, side - 1), target: corner }
}

#[test]
fn work_in_slices_gives_the_answers_of_work_at_once() {
    let expected = Board::new(hall(99)).distance(across(99)).unwrap().unwrap();
    let (board, slices) = finish(Preparation::new(hall(99), &MemoryBudget::new(1 << 30)));
    assert!(slices > 20);
    let board = board.unwrap();
    let (distances, slices) = finish(Batch::new(board.clone(), vec![across(99)]));
    assert!(slices > 5);
    assert_eq!(distances.unwrap(), [Ok(Some(expected))]);
    let route = finish(Routing::new(board, across(99)).unwrap()).0.unwrap().unwrap();
    assert_eq!((route.length(), route.count() as u64), (expected, expected));
}

#[test]
fn a_cell_that_is_asked_about_often_needs_no_more_search() {
    let board = Board::new(hall(99));
    let first = finish(Batch::new(board.clone(), vec![across(99); 200])).0.unwrap();
    let (again, slices) = finish(Batch::new(board, vec![across(99); 200]));
    assert_eq!(again.unwrap(), first);
    assert!(first.iter().all(|distance| *distance == first[0]));
    assert!(slices <= 2);
}

#[test]
fn memory_is_refused_cleanly_and_given_back() {
    let mut outcomes = Vec::new();
    for limit in (1..40).map(|step| step * 10_000) {
        let memory = MemoryBudget::new(limit);
        let board = finish(Preparation::new(hall(31), &memory)).0;
        let answers = board.map(|board| finish(Batch::new(board, vec![across(31); 20])).0);
        outcomes.push(answers.map(|answers| answers.map(|all| all[19]).ok()).ok());
        assert_eq!(memory.used(), 0);
    }
    outcomes.dedup();
    assert_eq!(outcomes, [None, Some(None), Some(Some(Board::new(hall(31)).distance(across(31))))]);
}
