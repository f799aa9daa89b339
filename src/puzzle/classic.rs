//! The classic puzzle, as a permutation.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cell::{Cell, Content};
use super::instance::Puzzle;
use super::shape::Shape;

/// One blank, distinct tiles, no fixed cell and a complete goal.
///
/// Each tile is named by its home, which is its cell in the goal. So a table that is built for one
/// shape and one home of the blank serves every such goal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Classic {
    /// Without axes of length 1.
    pub shape: Shape,
    /// For each cell, the home of what stands on it, the blank included.
    pub homes: Vec<u16>,
    pub blank: Cell,
}

impl Classic {
    /// `None` if the puzzle is not classic. Its metric does not matter.
    pub fn of(puzzle: &Puzzle) -> Option<Self> {
        if puzzle.pieces().are_rigid() {
            return None;
        }
        let (start, goal) = (puzzle.start().cells(), puzzle.goal().cells());
        let mut home_of: FxHashMap<Content, u16> = goal.iter().copied().zip(0..).collect();
        if home_of.contains_key(&Content::Fixed) {
            return None;
        }
        // A lone `?` can only mean the one thing that the goal does not name.
        let mut home = |content| home_of.remove(content).or_else(|| home_of.remove(&Content::Any));
        let homes = start.iter().map(&mut home).collect::<Option<_>>()?;
        let blank = puzzle.start().find(Content::Blank).next()?;
        let distinct = start.iter().all_unique();
        distinct.then(|| Self { shape: puzzle.shape().squeezed(), homes, blank })
    }

    pub fn blank_home(&self) -> Cell {
        self.homes[self.blank].into()
    }

    /// The puzzle from this one's goal to its start. Its solutions are this one's, backwards.
    pub fn reversed(&self) -> Self {
        let mut homes = self.homes.clone();
        self.homes.iter().zip(0..).for_each(|(&home, cell)| homes[usize::from(home)] = cell);
        Self { shape: self.shape.clone(), homes, blank: self.blank_home() }
    }

    /// The sum of the tiles' Manhattan distances from their homes. It is admissible, because a move
    /// takes one tile one cell.
    pub fn manhattan(&self) -> u64 {
        let tiles = self.homes.iter().enumerate().filter(|&(cell, _)| cell != self.blank);
        tiles.map(|(cell, &home)| self.shape.distance(cell, home.into()) as u64).sum()
    }
}
