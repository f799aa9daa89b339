//! Paths that have been replayed, and their moves.

use std::fmt;
use std::sync::Arc;

use super::instance::Puzzle;
use super::path::{Path, PathCursor, Step};
use super::replay::Replay;
use super::rules::MoveCounter;
use super::shape::Shape;
use crate::runtime::coroutine::{YieldCounter, run_to_completion};

/// A sequence of moves that has been replayed from a puzzle's start to its goal.
#[derive(Clone, Debug)]
pub struct Solution {
    puzzle: Puzzle,
    path: Arc<Path>,
    length: u64,
}

impl Solution {
    /// The only constructor. It checks that every step is legal, and that they reach the goal.
    pub(crate) async fn replay_in_slices(puzzle: &Puzzle, path: Arc<Path>) -> Option<Self> {
        let (mut replay, mut counter) = (Replay::of(puzzle), YieldCounter::default());
        let mut moves = MoveCounter::new(puzzle.grouping());
        for step in path.steps() {
            replay.slide(step)?;
            moves.push(step);
            counter.step().await;
        }
        let solution = Self { puzzle: puzzle.clone(), path, length: moves.moves };
        puzzle.goal().is_met_by(replay.cells()).then_some(solution)
    }

    pub(crate) fn replay(puzzle: &Puzzle, path: Arc<Path>) -> Option<Self> {
        run_to_completion(Self::replay_in_slices(puzzle, path))
    }

    /// The number of moves, in the puzzle's metric.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The steps in order, unpacked as they are read. In every metric, each is one piece going one
    /// cell, and [`Move::turn`] tells which counted move it belongs to.
    pub fn moves(&self) -> Moves {
        Moves {
            path: self.path.clone(),
            cursor: PathCursor::default(),
            replay: Replay::of(&self.puzzle),
            counter: MoveCounter::new(self.puzzle.grouping()),
        }
    }

    /// The steps of each counted move.
    pub(crate) fn turns(&self) -> impl Iterator<Item = Vec<Move>> + use<> {
        let mut moves = self.moves().peekable();
        std::iter::from_fn(move || {
            let turn = moves.peek()?.turn;
            Some(std::iter::from_fn(|| moves.next_if(|it| it.turn == turn)).collect())
        })
    }

    pub(crate) fn puzzle(&self) -> &Puzzle {
        &self.puzzle
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

/// The moves of a [`Solution`].
#[derive(Clone, Debug)]
pub struct Moves {
    path: Arc<Path>,
    cursor: PathCursor,
    replay: Replay,
    counter: MoveCounter,
}

impl Iterator for Moves {
    type Item = Move;

    fn next(&mut self) -> Option<Move> {
        let step = self.path.read(&mut self.cursor)?;
        let tile = self.replay.slide(step)?;
        Some(Move::new(self.replay.shape().clone(), tile, step, self.counter.push(step)))
    }
}

/// One piece going one cell. It prints as `[2,1] -> [1,1]`.
///
/// The position of a block or a car is its first cell in row-major order.
#[derive(Clone, Debug, Eq)]
pub struct Move {
    shape: Shape,
    tile: u32,
    step: Step,
    turn: u64,
}

impl Move {
    pub(crate) fn new(shape: Shape, tile: u32, step: Step, turn: u64) -> Self {
        Self { shape, tile, step, turn }
    }

    /// The number on the piece.
    pub fn tile(&self) -> u32 {
        self.tile
    }

    /// Where the piece was: from 0, outermost axis first.
    pub fn source(&self) -> Vec<usize> {
        self.shape.coordinates(self.step.source).collect()
    }

    /// Where the piece goes.
    pub fn target(&self) -> Vec<usize> {
        self.shape.coordinates(self.step.target).collect()
    }

    /// The counted move that this step belongs to, from 0. In a hint, it numbers the choices.
    pub fn turn(&self) -> u64 {
        self.turn
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(crate) fn step(&self) -> Step {
        self.step
    }
}

/// Moves are equal if they do the same, whatever their turns are.
impl PartialEq for Move {
    fn eq(&self, other: &Self) -> bool {
        (&self.shape, self.tile, self.step) == (&other.shape, other.tile, other.step)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Step { source, target } = self.step;
        write!(f, "{} -> {}", self.shape.name(source), self.shape.name(target))
    }
}
