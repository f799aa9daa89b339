//! A cell, and what it holds.

use std::fmt;
use std::num::NonZeroU32;

/// A cell's index in row-major order.
pub(crate) type Cell = usize;

/// What one cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Content {
    /// A tile, or part of a piece. [`Pieces`](super::Pieces) says what equal numbers mean.
    Tile(NonZeroU32),
    /// No tile; written `0`.
    Blank,
    /// A fixed cell, which nothing can enter; written `@`.
    Fixed,
    /// In a goal: any tile, or a blank; written `?`.
    Any,
}

impl Content {
    /// The tile with this number, or the blank for 0.
    pub const fn from_number(number: u32) -> Self {
        match NonZeroU32::new(number) {
            Some(tile) => Self::Tile(tile),
            None => Self::Blank,
        }
    }

    pub(crate) fn is_tile(self) -> bool {
        matches!(self, Self::Tile(_))
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tile(number) => number.fmt(f),
            Self::Blank => f.pad("0"),
            Self::Fixed => f.pad("@"),
            Self::Any => f.pad("?"),
        }
    }
}
