//! Paths that have been replayed, and their moves.

use std::fmt;
use std::sync::Arc;

use super::board::Board;
use super::cell::Content;
use super::instance::Puzzle;
use super::path::{Path, PathCursor, Step};
use super::shape::Shape;
use crate::runtime::coroutine::{YieldCounter, run_to_completion};

/// A sequence of moves that has been replayed from a puzzle's start to its goal.
#[derive(Clone, Debug)]
pub struct Solution {
    start: Board,
    path: Arc<Path>,
}

impl Solution {
    /// The only constructor. It checks that every step is legal, and that they reach the goal.
    pub(crate) async fn replay_in_slices(puzzle: &Puzzle, path: Arc<Path>) -> Option<Self> {
        let (mut replay, mut counter) = (Replay::new(puzzle.start()), YieldCounter::default());
        for step in path.steps() {
            replay.slide(step)?;
            counter.step().await;
        }
        let start = puzzle.start().clone();
        puzzle.goal().is_met_by(replay.cells()).then_some(Self { start, path })
    }

    pub(crate) fn replay(puzzle: &Puzzle, path: Arc<Path>) -> Option<Self> {
        run_to_completion(Self::replay_in_slices(puzzle, path))
    }

    /// The number of moves.
    pub fn length(&self) -> u64 {
        self.path.len()
    }

    /// The moves in order, unpacked as they are read.
    pub fn moves(&self) -> Moves {
        Moves {
            path: self.path.clone(),
            cursor: PathCursor::default(),
            replay: Replay::new(&self.start),
        }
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
}

impl Iterator for Moves {
    type Item = Move;

    fn next(&mut self) -> Option<Move> {
        let step = self.path.read(&mut self.cursor)?;
        let tile = self.replay.slide(step)?;
        Some(Move::new(self.replay.shape.clone(), tile, step))
    }
}

/// One tile sliding into a neighbouring blank. It prints as `[2,1] -> [1,1]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    shape: Shape,
    tile: u32,
    step: Step,
}

impl Move {
    pub(crate) fn new(shape: Shape, tile: u32, step: Step) -> Self {
        Self { shape, tile, step }
    }

    /// The number on the tile.
    pub fn tile(&self) -> u32 {
        self.tile
    }

    /// Where the tile was: from 0, outermost axis first.
    pub fn source(&self) -> Vec<usize> {
        self.shape.coordinates(self.step.source).collect()
    }

    /// Where the tile goes.
    pub fn target(&self) -> Vec<usize> {
        self.shape.coordinates(self.step.target).collect()
    }

    pub(crate) fn step(&self) -> Step {
        self.step
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Step { source, target } = self.step;
        write!(f, "{} -> {}", self.shape.name(source), self.shape.name(target))
    }
}

/// A board that is being played on.
#[derive(Clone, Debug)]
pub(crate) struct Replay {
    shape: Shape,
    cells: Vec<Content>,
}

impl Replay {
    pub fn new(start: &Board) -> Self {
        Self { shape: start.shape().clone(), cells: start.cells().to_vec() }
    }

    /// Makes a step between neighbours, and gives the tile's number. If the source holds no tile or
    /// the target no blank, it changes nothing and gives `None`.
    pub fn slide(&mut self, Step { source, target }: Step) -> Option<u32> {
        let (Content::Tile(tile), Content::Blank) = (self.cells[source], self.cells[target]) else {
            return None;
        };
        self.cells.swap(source, target);
        Some(tile.get())
    }

    pub fn cells(&self) -> &[Content] {
        &self.cells
    }

    pub fn board(&self) -> Board {
        Board::new(self.shape.clone(), self.cells.clone()).expect("sliding keeps the cell count")
    }
}
