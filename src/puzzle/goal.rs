//! Named goals, and the boards they stand for.

use std::iter::repeat_n;

use itertools::Itertools;

use super::board::Board;
use super::cell::{Cell, Content};
use super::invalid::{FaultyCell, Invalid};
use super::shape::Shape;

/// Where the pieces should end.
///
/// `Last`, `First` and `Snail` skip fixed cells, and need the tiles 1 to m, once each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Goal {
    /// 1, 2, ... and then the blanks.
    #[default]
    Last,
    /// The blanks, and then 1, 2, ...
    First,
    /// 1, 2, ... clockwise and inwards, and then the blanks. For two axes only.
    Snail,
    /// Any arrangement, perhaps with [`Content::Any`] on some cells.
    Board(Board),
    /// The one largest block in the middle of the bottom edge, or the car X (24), or else A (1), at
    /// the right edge. For blocks and cars only.
    Exit,
}

impl Goal {
    /// The named goals of tiles.
    pub(crate) const NAMED: [Self; 3] = [Self::Last, Self::First, Self::Snail];

    pub(crate) fn name(&self) -> Option<&'static str> {
        match self {
            Self::Last => Some("last"),
            Self::First => Some("first"),
            Self::Snail => Some("snail"),
            Self::Exit => Some("exit"),
            Self::Board(_) => None,
        }
    }

    /// The goal written out for the tiles, blanks and fixed cells of `start`.
    pub(crate) fn board_for(&self, start: &Board) -> Result<Board, Invalid> {
        let mut order = match self {
            Self::Board(board) => return Ok(board.clone()),
            Self::Exit => {
                return Err(Invalid::new("the goal `exit` is for blocks and cars (--pieces)"));
            }
            Self::Snail => spiral(start.shape())?,
            Self::Last | Self::First => (0..start.cells().len()).collect(),
        };
        order.retain(|&cell| start.cells()[cell] != Content::Fixed);
        let blanks = start.find(Content::Blank).count();
        let tile_count = order.len() - blanks;
        check_numbering(start, tile_count)?;

        let leading_blanks = if *self == Self::First { blanks } else { 0 };
        let numbers =
            repeat_n(0, leading_blanks).chain(1..=tile_count as u32).chain(repeat_n(0, blanks));
        let mut cells = start.cells().to_vec();
        for (cell, number) in order.into_iter().zip(numbers) {
            cells[cell] = Content::from_number(number);
        }
        Board::new(start.shape().clone(), cells)
    }
}

/// Refuses a repeated or out-of-range number, which is nearly always a typing error.
fn check_numbering(start: &Board, tile_count: usize) -> Result<(), Invalid> {
    let mut seen = vec![false; tile_count];
    for (cell, content) in start.cells().iter().enumerate() {
        let Content::Tile(number) = content else { continue };
        let fault = match seen.get_mut(number.get() as usize - 1) {
            Some(seen @ false) => {
                *seen = true;
                continue;
            }
            Some(true) => "appears twice",
            None => "is out of range",
        };
        let problem = format!(
            "tile {number} {fault}: a named goal needs the tiles 1 to {tile_count}, once each; \
             other tiles need an explicit goal (--goal)"
        );
        return Err(start.invalid(FaultyCell::Start(cell), &problem));
    }
    Ok(())
}

/// The cells clockwise and inwards from the top left corner.
fn spiral(shape: &Shape) -> Result<Vec<Cell>, Invalid> {
    let &[rows, columns] = shape.sides() else {
        return Err(Invalid::new(format!("the goal `snail` needs two axes; the board is {shape}")));
    };
    let ring_and_rank = |&cell: &Cell| {
        let (row, column) = (cell / columns, cell % columns);
        let (below, beyond) = (rows - 1 - row, columns - 1 - column);
        let ring = row.min(column).min(below).min(beyond);
        let is_top_or_right = row == ring || beyond == ring;
        (ring, if is_top_or_right { row + column } else { rows + columns + below + beyond })
    };
    Ok((0..rows * columns).sorted_by_key(ring_and_rank).collect())
}
