//! The ways to write moves.

use std::str::FromStr;
use std::{fmt, io};

use itertools::Itertools;

use crate::notation::format::by_name;
use crate::puzzle::{Content, Grouping, Invalid, Move, Puzzle};

/// The letters for up, down, left and right: the order of a two-axis shape's directions.
pub(super) const LETTERS: [char; 4] = ['U', 'D', 'L', 'R'];

/// A way to write moves. It parses and prints as the names below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MoveStyle {
    /// `lines`: `MOVE 0: [1,0] -> [2,0]`, for any board. A move of several steps has the corners of its
    /// path. The other styles write each step.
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
    pub(crate) fn check(self, puzzle: &Puzzle) -> Result<(), Invalid> {
        let start = puzzle.start();
        let mut tiles = start.cells().iter().filter(|cell| matches!(cell, Content::Tile(_)));
        let need = match self {
            Self::Lines => return Ok(()),
            _ if puzzle.pieces().are_rigid() => "tiles",
            _ if start.find(Content::Blank).count() > 1 => "one blank",
            Self::Tiles if !tiles.all_unique() => "distinct tiles",
            Self::TileDirections | Self::BlankDirections if start.shape().axes() > 2 => {
                "at most two axes"
            }
            _ => return Ok(()),
        };
        Err(Invalid::new(format!("moves as {self} need a board with {need}; use MOVE lines")))
    }

    /// Writes the steps of move number `index` of a list. Only MOVE lines end their own lines.
    pub(crate) fn write(
        self,
        out: &mut impl io::Write,
        index: u64,
        steps: &[Move],
        grouping: Grouping,
    ) -> io::Result<()> {
        if self == Self::Lines {
            write!(out, "MOVE {index}: ")?;
            write_corners(out, steps, grouping)?;
            return writeln!(out);
        }
        steps.iter().enumerate().try_for_each(|(at, it)| match self {
            Self::TileDirections => write!(out, "{}", letter(&it.source(), &it.target())),
            Self::BlankDirections => write!(out, "{}", letter(&it.target(), &it.source())),
            _ if index == 0 && at == 0 => write!(out, "{}", it.tile()),
            _ => write!(out, " {}", it.tile()),
        })
    }
}

/// Writes one move as `[3,1] -> [4,1] -> [4,0]`.
pub(crate) fn write_corners(
    out: &mut impl io::Write,
    moves: &[Move],
    grouping: Grouping,
) -> io::Result<()> {
    let corners = grouping.corners(&moves.iter().map(Move::step).collect_vec());
    let cells = corners
        .into_iter()
        .format_with("] -> [", |cell, f| f(&moves[0].shape().coordinates(cell).format(",")));
    write!(out, "[{cells}]")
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
