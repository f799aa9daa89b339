//! Plain breadth-first search over the whole model, and random puzzles small enough for it.
//!
//! It shares no logic with what it checks. `tests/model` compiles this file too, so it may use only
//! the public types.

#![allow(dead_code, reason = "the unit tests and the public tests each use a part")]

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use crate::{Board, Content, Goal, Move, Puzzle, Shape};

/// The length of a shortest solution.
pub fn distance(puzzle: &Puzzle) -> Option<u64> {
    let goal = puzzle.goal().cells();
    let distances = distances_from(puzzle.start());
    distances.into_iter().filter(|(cells, _)| meets(cells, goal)).map(|(_, moves)| moves).min()
}

pub fn meets(cells: &[Content], goal: &[Content]) -> bool {
    cells.iter().zip(goal).all(|(held, wanted)| held == wanted || *wanted == Content::Any)
}

/// Every arrangement that sliding reaches, with its distance.
pub fn distances_from(start: &Board) -> FxHashMap<Vec<Content>, u64> {
    breadth_first(vec![start.cells().to_vec()], start.shape().sides())
}

/// Every arrangement that sliding reaches, with its distance from the goal, if that is among them.
pub fn distances_to_goal(puzzle: &Puzzle) -> FxHashMap<Vec<Content>, u64> {
    let reachable = distances_from(puzzle.start()).into_keys();
    let solved = reachable.filter(|cells| meets(cells, puzzle.goal().cells()));
    breadth_first(solved.collect(), puzzle.shape().sides())
}

fn breadth_first(sources: Vec<Vec<Content>>, sides: &[usize]) -> FxHashMap<Vec<Content>, u64> {
    let mut queue: VecDeque<_> = sources.into_iter().map(|cells| (cells, 0)).collect();
    let mut distances: FxHashMap<_, _> = queue.iter().cloned().collect();
    let edges = edges(sides);
    while let Some((cells, moves)) = queue.pop_front() {
        for next in successors(&cells, &edges) {
            distances.entry(next).or_insert_with_key(|next| {
                queue.push_back((next.clone(), moves + 1));
                moves + 1
            });
        }
    }
    distances
}

/// The arrangements one move away.
pub fn successors(cells: &[Content], edges: &[(usize, usize)]) -> Vec<Vec<Content>> {
    let slides = |&&(a, b): &&(usize, usize)| {
        use Content::{Blank, Tile};
        matches!((cells[a], cells[b]), (Tile(_), Blank) | (Blank, Tile(_)))
    };
    let after = |&(a, b): &(usize, usize)| {
        let mut next = cells.to_vec();
        next.swap(a, b);
        next
    };
    edges.iter().filter(slides).map(after).collect()
}

/// The board after a move, which must be legal.
pub fn after(board: &Board, next: &Move) -> Board {
    let sides = board.shape().sides();
    let cell = |at: Vec<usize>| at.iter().zip(sides).fold(0, |cell, (at, side)| cell * side + at);
    let mut cells = board.cells().to_vec();
    assert_eq!(cells[cell(next.source())], Content::from_number(next.tile()));
    cells.swap(cell(next.source()), cell(next.target()));
    assert!(successors(board.cells(), &edges(sides)).contains(&cells), "{next} on {board:?}");
    Board::new(board.shape().clone(), cells).unwrap()
}

/// The pairs of neighbouring cells.
pub fn edges(sides: &[usize]) -> Vec<(usize, usize)> {
    let cells: usize = sides.iter().product();
    let mut edges = Vec::new();
    let mut stride = cells;
    for side in sides {
        stride /= side;
        let has_next = |cell: &usize| cell / stride % side + 1 < *side;
        edges.extend((0..cells).filter(has_next).map(|cell| (cell, cell + stride)));
    }
    edges
}

/// A board from its cells, separated by spaces.
pub fn board(shape: &str, cells: &str) -> Board {
    let cells = cells.split_whitespace().map(|word| match word {
        "@" => Content::Fixed,
        "?" => Content::Any,
        number => Content::from_number(number.parse().unwrap()),
    });
    Board::new(shape.parse().unwrap(), cells).unwrap()
}

pub fn puzzle(shape: &str, start: &str, goal: &str) -> Puzzle {
    Puzzle::new(board(shape, start), Goal::Board(board(shape, goal))).unwrap()
}

/// Seeded random numbers and puzzles.
pub struct TestRng(ChaCha8Rng);

impl TestRng {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// A puzzle of one to four axes and any mix of features, whose tiles can be arranged in at
    /// most `arrangements` ways.
    pub fn puzzle(&mut self, arrangements: u64) -> Puzzle {
        const SHAPES: &str = "1 4 7 1x6 2x2 2x1x2 2x3 3x2 2x4 3x3 2x5 2x7 3x4 3x5 4x4 4x5 2x2x2 \
                              2x2x3 2x3x3 1x2x3x1 2x2x2x2";
        let shapes: Vec<_> = SHAPES.split_whitespace().collect();
        let shape: Shape = self.pick(&shapes).parse().unwrap();
        let start = loop {
            let cells = self.cells(shape.cell_count());
            if cells.contains(&Content::Blank) && count_arrangements(&cells) <= arrangements {
                break cells;
            }
        };
        let goal = self.goal(&start, &edges(shape.sides()));
        let board = |cells| Board::new(shape.clone(), cells).unwrap();
        Puzzle::new(board(start), Goal::Board(board(goal))).unwrap()
    }

    fn cells(&mut self, count: usize) -> Vec<Content> {
        let walls = self.pick(&[0, 0, 1, 2, count / 4, count / 3, count / 3]);
        let blanks = self.pick(&[1, 1, 1, 2, 2, 3, 4, count / 2]);
        let distinct = self.pick(&[1, 2, 3, 4, count, count]);
        let colours = self.pick(&[1, 1, 2]);
        let mut cells: Vec<_> = (0..count)
            .map(|index| match index.checked_sub(blanks + walls) {
                None if index < blanks => Content::Blank,
                None => Content::Fixed,
                Some(tile) if tile < distinct => Content::from_number(tile as u32 + 3),
                Some(tile) => Content::from_number(1 + tile as u32 % colours),
            })
            .collect();
        (1..count).for_each(|last| cells.swap(last, self.below(last + 1)));
        cells
    }

    /// Makes random moves and then random swaps, so that every rule meets goals that pass and fail it.
    fn goal(&mut self, start: &[Content], edges: &[(usize, usize)]) -> Vec<Content> {
        let mut goal = start.to_vec();
        for _ in 0..self.below(200) {
            let mut options = successors(&goal, edges);
            if !options.is_empty() {
                goal = options.swap_remove(self.below(options.len()));
            }
        }
        let open: Vec<_> = (0..goal.len()).filter(|&cell| goal[cell] != Content::Fixed).collect();
        for _ in 0..self.pick(&[0, 1, 2, 3, 30]) {
            goal.swap(self.pick(&open), self.pick(&open));
        }
        for _ in 0..self.pick(&[0, 0, 0, 1, 2, 3, open.len(), 2 * open.len()]) {
            goal[self.pick(&open)] = Content::Any;
        }
        goal
    }
}

fn count_arrangements(cells: &[Content]) -> u64 {
    let mut copies = FxHashMap::<Content, u64>::default();
    let open = cells.iter().filter(|&&content| content != Content::Fixed);
    open.zip(1..).fold(1, |ways, (&content, placed)| {
        let copies = copies.entry(content).or_default();
        *copies += 1;
        ways * placed / *copies
    })
}
