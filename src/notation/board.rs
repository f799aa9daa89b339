//! One board: which notation it is in, and which shape it has.

use std::rc::Rc;

use super::source::{Scanner, Source, is_closing, is_gap, is_opening, is_quote, lines};
use super::{Format, nested, rows, title};
use crate::puzzle::{Board, Content, Culprit, Goal, Invalid, Puzzle, Shape, Side};

/// A board, and where in the text each of its cells stands.
#[derive(Clone)]
pub(super) struct Drawn<'a> {
    pub board: Board,
    pub spots: Rc<[&'a str]>,
}

/// Cells in the order of the text.
pub(super) type Cells<'a> = Vec<(Content, &'a str)>;

/// Reads a text that holds one board and nothing else, but for titles and comments.
pub(super) fn read<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
    format: Option<Format>,
) -> Result<Drawn<'a>, Invalid> {
    let text = without_assignment(title::skip(source, text));
    let mut scanner = Scanner { rest: text };
    scanner.take_if(is_quote);
    match scanner.peek() {
        None => return Err(source.error(text, "there is no board")),
        Some(first) if is_opening(first) && !is_row_a_line(text) => {}
        Some(_) if format == Some(Format::Nested) => return Err(scanner.unexpected(source, "`[`")),
        Some(_) => return rows::read(source, text, shape, format),
    }
    if let Some(format) = format.filter(|format| !matches!(format, Format::Nested | Format::Flat)) {
        return Err(source.error(text, format!("brackets contradict --format {format}")));
    }
    let (sides, cells) = nested::read(source, &mut scanner)?;
    while scanner.take_if(is_gap).is_some() {}
    if scanner.peek().is_some() {
        return Err(scanner.unexpected(source, "the end of the board"));
    }
    let is_flat = sides.len() == 1 && (shape.is_some() || format != Some(Format::Nested));
    if is_flat && (shape.is_some() || format.is_some() || square_side(cells.len()).is_some()) {
        Drawn::flat(source, cells, shape)
    } else {
        Drawn::shaped(source, &sides, cells, shape)
    }
}

/// Drops the `board =` of a line that was copied from a program.
fn without_assignment(text: &str) -> &str {
    let mut scanner = Scanner { rest: text };
    scanner.peek();
    let name = scanner.take_while(|c| c.is_alphabetic() || c == '_');
    let assigns = !name.is_empty() && scanner.take_if(|c| c == '=').is_some();
    if assigns { scanner.rest } else { text }
}

/// Whether the first of several lines is a whole list, as when a program prints row by row.
fn is_row_a_line(text: &str) -> bool {
    let mut lines = lines(text);
    let is_list =
        |line: &str| line.matches(is_opening).count() == 1 && line.matches(is_closing).count() == 1;
    lines.next().is_some_and(is_list) && lines.next().is_some_and(is_list)
}

fn square_side(cells: usize) -> Option<usize> {
    Some(cells.isqrt()).filter(|side| side * side == cells)
}

impl<'a> Drawn<'a> {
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
        Ok(Self { board, spots: cells.iter().map(|cell| cell.1).collect() })
    }

    /// The puzzle that starts with this board.
    pub fn aim_at(&self, goal: Goal, source: &Source) -> Result<Puzzle, Invalid> {
        Puzzle::new(self.board.clone(), goal).map_err(|error| self.locate(error, source))
    }

    /// Adds line and column to a fault of the puzzle that starts with this board.
    pub fn locate(&self, error: Invalid, source: &Source) -> Invalid {
        match error.culprit() {
            Some(Culprit { side: Side::Start, cell }) => source.error(self.spots[cell], error),
            Some(Culprit { side: Side::Goal, .. }) => error,
            None => source.error(self.spots[0], error),
        }
    }
}
