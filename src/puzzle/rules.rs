//! What the numbers on a board stand for, and what counts as one move.

use std::fmt;

use itertools::Itertools;

use super::cell::Cell;
use super::path::{Path, Step};
use super::shape::Shape;

/// What equal numbers on a board stand for. It parses and prints in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pieces {
    /// Interchangeable tiles of one cell.
    #[default]
    Tiles,
    /// One rigid piece of any connected shape, as in Klotski.
    Blocks,
    /// One straight piece that moves only along its length, as in Rush Hour.
    Cars,
}

/// What counts as one move. It parses and prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// One piece going one cell. It is the default for tiles.
    Step,
    /// One straight push: a block or a car going any distance, or a row of tiles shifting into the
    /// one blank. It is the default for cars.
    Slide,
    /// One piece going along any path. It is the default for blocks.
    Piece,
}

impl Pieces {
    pub(crate) const ALL: [Self; 3] = [Self::Tiles, Self::Blocks, Self::Cars];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Tiles => "tiles",
            Self::Blocks => "blocks",
            Self::Cars => "cars",
        }
    }

    pub(crate) fn are_rigid(self) -> bool {
        self != Self::Tiles
    }

    pub(crate) fn default_metric(self) -> Metric {
        match self {
            Self::Tiles => Metric::Step,
            Self::Blocks => Metric::Piece,
            Self::Cars => Metric::Slide,
        }
    }
}

impl Metric {
    pub(crate) const ALL: [Self; 3] = [Self::Step, Self::Slide, Self::Piece];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Step => "step",
            Self::Slide => "slide",
            Self::Piece => "piece",
        }
    }
}

impl fmt::Display for Pieces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Which consecutive steps make one counted move. That depends on the steps alone, so a path needs
/// no marks between its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grouping {
    /// Each step is a move.
    Single,
    /// Tiles follow each other in one direction.
    PushedRow,
    /// One piece goes on in one direction.
    SameDirection,
    /// One piece goes on.
    SamePiece,
}

impl Grouping {
    /// Whether `next` belongs to the same move as the step before it.
    pub fn joins(self, before: Step, next: Step) -> bool {
        match self {
            Self::Single => false,
            Self::PushedRow => next.target == before.source && next.offset() == before.offset(),
            Self::SameDirection => next.source == before.target && next.offset() == before.offset(),
            Self::SamePiece => next.source == before.target,
        }
    }

    /// The number of moves that `steps` make.
    pub fn count(self, steps: impl IntoIterator<Item = Step>) -> u64 {
        let mut counter = MoveCounter::new(self);
        steps.into_iter().for_each(|step| _ = counter.push(step));
        counter.moves
    }

    pub fn length(self, path: &Path) -> u64 {
        if self == Self::Single { path.len() } else { self.count(path.steps()) }
    }

    /// The steps of each move.
    pub fn split(self, steps: impl Iterator<Item = Step>) -> impl Iterator<Item = Vec<Step>> {
        let moves = steps.map(|step| vec![step]);
        moves.coalesce(move |mut steps, next| {
            if !self.joins(steps[steps.len() - 1], next[0]) {
                return Err((steps, next));
            }
            steps.extend(next);
            Ok(steps)
        })
    }

    /// The corners of one move's path. A pushed row goes from its farthest tile to the blank.
    pub fn corners(self, steps: &[Step]) -> Vec<Cell> {
        let (first, last) = (steps[0], steps[steps.len() - 1]);
        if self == Self::PushedRow {
            return vec![last.source, first.target];
        }
        let bends = steps.iter().tuple_windows().filter(|(a, b)| a.offset() != b.offset());
        let bends = bends.map(|(before, _)| before.target);
        [first.source].into_iter().chain(bends).chain([last.target]).collect()
    }

    /// The steps from one corner to the next, or `None` unless they differ on exactly one axis.
    pub fn leg(self, shape: &Shape, from: Cell, to: Cell) -> Option<Leg> {
        let differs = |&axis: &usize| shape.coordinate(from, axis) != shape.coordinate(to, axis);
        let stride = shape.strides()[(0..shape.axes()).filter(differs).exactly_one().ok()?];
        let (count, stride) = (from.abs_diff(to) / stride, stride as isize);
        let offset = if to > from { stride } else { -stride };
        // In a pushed row, the tile beside the blank goes first.
        let (source, advance) = match self {
            Self::PushedRow => (to.wrapping_add_signed(-offset), -offset),
            _ => (from, offset),
        };
        Some(Leg { source, offset, advance, count })
    }
}

/// The steps of a straight part of a move.
pub(crate) struct Leg {
    source: Cell,
    offset: isize,
    /// From the source of one step to that of the next.
    advance: isize,
    count: usize,
}

impl Iterator for Leg {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        self.count = self.count.checked_sub(1)?;
        let source = self.source;
        self.source = source.wrapping_add_signed(self.advance);
        Some(Step { source, target: source.wrapping_add_signed(self.offset) })
    }
}

/// Counts the moves of steps that come one at a time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MoveCounter {
    grouping: Grouping,
    last: Option<Step>,
    pub moves: u64,
}

impl MoveCounter {
    pub fn new(grouping: Grouping) -> Self {
        Self { grouping, last: None, moves: 0 }
    }

    /// Returns the index of the move that the step belongs to. `None` stands for a step that has no
    /// meaning, and is a move of its own.
    pub fn push(&mut self, step: impl Into<Option<Step>>) -> u64 {
        let step = step.into();
        let is_joined = self.last.zip(step).is_some_and(|(a, b)| self.grouping.joins(a, b));
        (self.last, self.moves) = (step, self.moves + u64::from(!is_joined));
        self.moves - 1
    }
}
