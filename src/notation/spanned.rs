//! A board that remembers where in the text its cells stand.

use std::rc::Rc;

use super::source::Source;
use crate::puzzle::{Board, Content, Culprit, Goal, Invalid, Puzzle, Shape, Side};

/// A board, and where in the text each of its cells stands.
#[derive(Clone)]
pub(super) struct SpannedBoard<'a> {
    pub board: Board,
    pub spans: Rc<[&'a str]>,
}

/// Cells in the order of the text.
pub(super) type Cells<'a> = Vec<(Content, &'a str)>;

pub(super) fn square_side(cells: usize) -> Option<usize> {
    Some(cells.isqrt()).filter(|side| side * side == cells)
}

impl<'a> SpannedBoard<'a> {
    /// A list that leaves its shape to `shape`, or else to its count.
    pub fn flat(source: &Source, cells: Cells<'a>, shape: Option<&Shape>) -> Result<Self, Invalid> {
        match (shape, square_side(cells.len())) {
            (Some(shape), _) => Self::shaped(source, shape.sides(), cells, None),
            (None, Some(side)) => Self::shaped(source, &[side, side], cells, None),
            (None, None) => {
                let count = cells.len();
                let problem = format!("{count} cells make no square board; give --shape");
                Err(source.error(cells[0].1, problem))
            }
        }
    }

    /// A board whose text gives its sides, which must agree with `shape`. It has a cell or more.
    pub fn shaped(
        source: &Source,
        sides: &[usize],
        cells: Cells<'a>,
        shape: Option<&Shape>,
    ) -> Result<Self, Invalid> {
        let first = cells[0].1;
        let own = Shape::new(sides).map_err(|error| source.error(first, error))?;
        if let Some(shape) = shape.filter(|&shape| *shape != own) {
            let problem = format!("the board is {own}, but --shape or the start says {shape}");
            return Err(source.error(first, problem));
        }
        let board = Board::new(own, cells.iter().map(|cell| cell.0));
        let board = board.map_err(|error| source.error(first, error))?;
        Ok(Self { board, spans: cells.iter().map(|cell| cell.1).collect() })
    }

    /// The puzzle that starts with this board.
    pub fn with_goal(&self, goal: Goal, source: &Source) -> Result<Puzzle, Invalid> {
        Puzzle::new(self.board.clone(), goal).map_err(|error| self.locate(error, source))
    }

    /// Adds line and column to a fault of the puzzle that starts with this board.
    pub fn locate(&self, error: Invalid, source: &Source) -> Invalid {
        match error.culprit() {
            Some(Culprit { side: Side::Start, cell }) => source.error(self.spans[cell], error),
            Some(Culprit { side: Side::Goal, .. }) => error,
            None => source.error(self.spans[0], error),
        }
    }
}
