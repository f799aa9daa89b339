//! The ways to write moves.

use std::str::FromStr;
use std::{fmt, io};

use itertools::Itertools;

use crate::notation::format::by_name;
use crate::puzzle::{Board, Content, Invalid, Move};

/// The letters for up, down, left and right: the order of a two-axis shape's directions.
pub(super) const LETTERS: [char; 4] = ['U', 'D', 'L', 'R'];

/// A way to write moves. It parses and prints as the names below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MoveStyle {
    /// `lines`: `MOVE 0: [1,0] -> [2,0]`, for any board.
    #[default]
    Lines,
    /// `tiles`: `7 4 1 2 5 8`, for one blank and distinct tiles.
    Tiles,
    /// `tile-directions`: `DDLUUL`, the way each tile goes; for one blank and at most two axes.
    TileDirections,
    /// `blank-directions`: `UURDDR`, the way the blank goes; for the same boards.
    BlankDirections,
}

impl MoveStyle {
    pub(crate) const ALL: [Self; 4] =
        [Self::Lines, Self::Tiles, Self::TileDirections, Self::BlankDirections];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Tiles => "tiles",
            Self::TileDirections => "tile-directions",
            Self::BlankDirections => "blank-directions",
        }
    }

    /// The style that uses the same letters for the opposite moves.
    pub(crate) fn opposite(self) -> Option<Self> {
        match self {
            Self::TileDirections => Some(Self::BlankDirections),
            Self::BlankDirections => Some(Self::TileDirections),
            Self::Lines | Self::Tiles => None,
        }
    }

    /// Refuses a board on which this style would be ambiguous.
    pub(crate) fn check(self, start: &Board) -> Result<(), Invalid> {
        let mut tiles = start.cells().iter().filter(|cell| matches!(cell, Content::Tile(_)));
        let need = match self {
            Self::Lines => return Ok(()),
            _ if start.find(Content::Blank).count() > 1 => "one blank",
            Self::Tiles if !tiles.all_unique() => "distinct tiles",
            Self::TileDirections | Self::BlankDirections if start.shape().axes() > 2 => {
                "at most two axes"
            }
            _ => return Ok(()),
        };
        Err(Invalid::new(format!("moves as {self} need a board with {need}; use MOVE lines")))
    }

    /// Writes move number `index` of a list. Only MOVE lines end their own lines.
    pub(crate) fn write(self, out: &mut impl io::Write, index: u64, it: &Move) -> io::Result<()> {
        match self {
            Self::Lines => write_move_line(out, index, it.source(), it.target()),
            Self::Tiles if index == 0 => write!(out, "{}", it.tile()),
            Self::Tiles => write!(out, " {}", it.tile()),
            Self::TileDirections => write!(out, "{}", letter(&it.source(), &it.target())),
            Self::BlankDirections => write!(out, "{}", letter(&it.target(), &it.source())),
        }
    }
}

pub(crate) fn write_move_line<C: IntoIterator<Item: fmt::Display>>(
    out: &mut impl io::Write,
    index: u64,
    source: C,
    target: C,
) -> io::Result<()> {
    let [source, target] = [source, target].map(|cell| cell.into_iter().format(","));
    writeln!(out, "MOVE {index}: [{source}] -> [{target}]")
}

/// The way from one cell to its neighbour. The innermost axis runs left and right.
fn letter(from: &[usize], to: &[usize]) -> char {
    LETTERS[2 * usize::from(from.last() != to.last()) + usize::from(from < to)]
}

impl FromStr for MoveStyle {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        by_name(text, "a notation for moves", &Self::ALL, Self::name)
    }
}

impl fmt::Display for MoveStyle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
