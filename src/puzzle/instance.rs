//! A start with its goal.

use std::collections::HashMap;

use super::board::Board;
use super::cell::Content;
use super::goal::Goal;
use super::invalid::{FaultyCell, Invalid};
use super::shape::Shape;

/// A start and a goal that belong together. It may still be unsolvable.
///
/// ```
/// use slided::{Board, Content, Goal, Puzzle};
///
/// let start = Board::new("2x2".parse()?, [1, 2, 0, 3].map(Content::from_number))?;
/// let puzzle = Puzzle::new(start, Goal::Last)?;
/// assert_eq!(puzzle.goal().cells()[3], Content::Blank);
/// # Ok::<(), slided::Invalid>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Puzzle {
    start: Board,
    goal: Board,
}

impl Puzzle {
    /// Checks that `start` has a blank, and every tile and blank that `goal` asks for.
    pub fn new(start: Board, goal: Goal) -> Result<Self, Invalid> {
        if let Some(cell) = start.find(Content::Any).next() {
            let problem = "`?` belongs in a goal, not in a start";
            return Err(start.invalid(FaultyCell::Start(cell), problem));
        }
        if start.find(Content::Blank).next().is_none() {
            return Err(Invalid::new("the start has no blank; write it as 0"));
        }
        let goal = goal.board_for(&start)?;
        check_shape_and_fixed_cells(&start, &goal)?;
        check_tile_counts(&start, &goal)?;
        Ok(Self { start, goal })
    }

    /// The board as given.
    pub fn start(&self) -> &Board {
        &self.start
    }

    /// The goal, written out cell by cell.
    pub fn goal(&self) -> &Board {
        &self.goal
    }

    /// The shape of both boards.
    pub fn shape(&self) -> &Shape {
        self.start.shape()
    }

    /// The same goal from another arrangement of the same tiles.
    pub(crate) fn restarted_from(&self, start: Board) -> Self {
        Self { start, goal: self.goal.clone() }
    }
}

fn check_shape_and_fixed_cells(start: &Board, goal: &Board) -> Result<(), Invalid> {
    if start.shape() != goal.shape() {
        let (start, goal) = (start.shape(), goal.shape());
        return Err(Invalid::new(format!("the start is {start}, but the goal is {goal}")));
    }
    let differs = |(a, b): (&Content, &Content)| (*a == Content::Fixed) != (*b == Content::Fixed);
    match start.cells().iter().zip(goal.cells()).position(differs) {
        None => Ok(()),
        Some(cell) => {
            Err(goal.invalid(FaultyCell::Goal(cell), "only one of start and goal is fixed"))
        }
    }
}

fn check_tile_counts(start: &Board, goal: &Board) -> Result<(), Invalid> {
    let mut available = HashMap::<Content, usize>::new();
    for &content in start.cells() {
        *available.entry(content).or_default() += 1;
    }
    for (cell, &wanted) in goal.cells().iter().enumerate() {
        let problem = match (wanted, available.get_mut(&wanted)) {
            (Content::Any, _) => continue,
            (_, Some(left @ 1..)) => {
                *left -= 1;
                continue;
            }
            (Content::Blank, _) => "the goal has more blanks than the start".to_owned(),
            (tile, Some(_)) => format!("the goal has more tiles numbered {tile} than the start"),
            (tile, None) => format!("the start has no tile {tile}"),
        };
        return Err(goal.invalid(FaultyCell::Goal(cell), &problem));
    }
    Ok(())
}
