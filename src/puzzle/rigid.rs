//! Pieces of several cells: which cells they cover, what makes them valid, and the goal `exit`.

use itertools::Itertools;

use super::board::Board;
use super::cell::{Cell, Content};
use super::invalid::{FaultyCell, Invalid};
use super::limits::{MAX_BLOCK_CELLS, MAX_BLOCKS};
use super::rules::Pieces;
use super::shape::Shape;

/// The numbers of the letters X and A, which name the car that has to leave.
const EXIT_CARS: [Content; 2] = [Content::from_number(24), Content::from_number(1)];

/// All the cells that have one number.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub label: Content,
    /// In row-major order. The first is the piece's *position*.
    pub cells: Vec<Cell>,
}

impl Piece {
    /// The pieces of a board, in the order of their positions.
    pub fn all(board: &Board) -> Vec<Self> {
        let mut pieces = Vec::<Self>::new();
        for (cell, &label) in board.cells().iter().enumerate() {
            match pieces.iter_mut().rfind(|piece| piece.label == label) {
                Some(piece) => piece.cells.push(cell),
                None if label.is_tile() => pieces.push(Self { label, cells: vec![cell] }),
                None => {}
            }
        }
        pieces
    }

    pub fn position(&self) -> Cell {
        self.cells[0]
    }

    /// The rows and columns from its position to each of its cells.
    pub fn outline(&self, shape: &Shape) -> Vec<[isize; 2]> {
        let at = |cell, axis| shape.coordinate(cell, axis) as isize;
        let offset = |&cell: &Cell| [0, 1].map(|axis| at(cell, axis) - at(self.position(), axis));
        self.cells.iter().map(offset).collect()
    }

    /// The number of rows and of columns that it covers.
    pub fn size(&self, shape: &Shape) -> [usize; 2] {
        let coordinates = |axis| self.cells.iter().map(move |&cell| shape.coordinate(cell, axis));
        [0, 1].map(|axis| coordinates(axis).minmax().into_option().map_or(0, |(a, b)| b - a + 1))
    }

    /// The axis along which it lies, if it is straight and longer than one cell.
    pub fn long_axis(&self, shape: &Shape) -> Option<usize> {
        self.size(shape).iter().positions(|&side| side > 1).exactly_one().ok()
    }

    /// A cell that has no way to the piece's position within the piece.
    pub fn stray_cell(&self, shape: &Shape) -> Option<Cell> {
        let (mut reached, mut rest) = (vec![self.position()], self.cells[1..].to_vec());
        while let Some(cell) = reached.pop() {
            reached.extend(rest.extract_if(.., |other| shape.distance(cell, *other) == 1));
        }
        rest.first().copied()
    }
}

/// Checks the limits of the search that moves whole pieces. `what` needs that search.
pub(super) fn check_size(shape: &Shape, count: usize, what: &str) -> Result<(), Invalid> {
    let cells = shape.cell_count();
    let problem = if shape.axes() != 2 {
        format!("a board with two axes, but this one is {shape}")
    } else if cells > MAX_BLOCK_CELLS {
        format!("a board within the limit of {MAX_BLOCK_CELLS} cells, but {shape} has {cells}")
    } else if count > MAX_BLOCKS {
        format!("a board within the limit of {MAX_BLOCKS} pieces, but this one has {count}")
    } else {
        return Ok(());
    };
    Err(Invalid::new(format!("{what} need {problem}")))
}

pub(super) fn check_start(start: &Board, kind: Pieces) -> Result<(), Invalid> {
    let shape = start.shape();
    let count = start.cells().iter().filter(|content| content.is_tile()).unique().count();
    check_size(shape, count, kind.name())?;
    for piece in Piece::all(start) {
        if let Some(cell) = piece.stray_cell(shape) {
            let first = shape.name(piece.position());
            let problem = format!(
                "it is not connected to {first}, which has the same label; give each piece its own"
            );
            return Err(start.invalid(FaultyCell::Start(cell), &problem));
        }
        if kind == Pieces::Cars && piece.long_axis(shape).is_none() {
            let problem = "a car is straight, and at least two cells long";
            return Err(start.invalid(FaultyCell::Start(piece.position()), problem));
        }
    }
    Ok(())
}

/// Checks that each piece of the goal is a whole piece of the start, where that could stand.
pub(super) fn check_goal(start: &Board, goal: &Board, kind: Pieces) -> Result<(), Invalid> {
    let (shape, pieces) = (start.shape(), Piece::all(start));
    for wanted in Piece::all(goal) {
        let leaves_line = |piece: &Piece| {
            let across = piece.long_axis(shape).map_or(0, |axis| 1 - axis);
            shape.coordinate(piece.position(), across)
                != shape.coordinate(wanted.position(), across)
        };
        let problem = match pieces.iter().find(|piece| piece.label == wanted.label) {
            None => "the start has no piece with this label",
            Some(piece) if piece.outline(shape) != wanted.outline(shape) => {
                "this piece has another shape in the start; draw it whole, and not turned"
            }
            Some(piece) if kind == Pieces::Cars && leaves_line(piece) => {
                "this car lies on another line in the start, and cannot leave it"
            }
            Some(_) => continue,
        };
        return Err(goal.invalid(FaultyCell::Goal(wanted.position()), problem));
    }
    Ok(())
}

/// The goal `exit`, written out for a valid start.
pub(super) fn exit(start: &Board, kind: Pieces) -> Result<Board, Invalid> {
    let fail = |problem| Invalid::new(format!("the goal `exit` {problem}; draw a goal (--goal)"));
    let (shape, pieces) = (start.shape(), Piece::all(start));
    let (rows, columns) = (shape.sides()[0], shape.sides()[1]);
    let piece = if kind == Pieces::Cars {
        let car = EXIT_CARS.iter().find_map(|&label| pieces.iter().find(|it| it.label == label));
        car.ok_or_else(|| fail("needs a car X or A"))?
    } else {
        let largest = pieces.iter().max_set_by_key(|piece| piece.cells.len());
        largest.into_iter().exactly_one().map_err(|_| fail("needs one largest piece"))?
    };
    let ([height, width], top) = (piece.size(shape), piece.position() / columns);
    let left = piece.cells.iter().map(|cell| cell % columns).min().unwrap_or(0);
    let corner = match kind {
        Pieces::Cars if height > 1 => return Err(fail("needs its car to lie in a row")),
        Pieces::Cars => top * columns + columns - width,
        _ if (columns - width) % 2 == 1 => {
            return Err(fail("has no middle for a piece of this width"));
        }
        _ => (rows - height) * columns + (columns - width) / 2,
    };
    let cells = piece.cells.iter().map(|cell| cell + corner - (top * columns + left)).collect_vec();
    let is_fixed = |cell: Cell| start.cells()[cell] == Content::Fixed;
    if cells.iter().copied().any(is_fixed) {
        return Err(fail("lies on a wall"));
    }
    let open = start.refilled(|cell| if is_fixed(cell) { Content::Fixed } else { Content::Any });
    Ok(open.with(&cells, piece.label))
}
