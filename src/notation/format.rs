//! The names of the notations for boards.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::source::quote;
use crate::puzzle::Invalid;

/// A notation for boards. Naming one overrules recognition, and resolves an ambiguous text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// `[[4,1,3],[7,2,6],[0,5,8]]`
    Nested,
    /// Rows on lines.
    Grid,
    /// A line with the size, then the rows.
    Sized,
    /// `4 1 3/7 2 6/0 5 8`
    Slashes,
    /// `4 1 3 7 2 6 0 5 8`
    Flat,
    /// `413726058`
    Packed,
    /// The cell of each tile, for start and goal.
    Burns,
    /// A script of puzzles, limits and commands.
    PuzzleMuncher,
    /// Two boards in any notation: the start, and then the goal.
    StartGoal,
}

impl Format {
    pub const ALL: [Self; 9] = [
        Self::Nested,
        Self::Grid,
        Self::Sized,
        Self::Slashes,
        Self::Flat,
        Self::Packed,
        Self::Burns,
        Self::PuzzleMuncher,
        Self::StartGoal,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Nested => "nkpuzstate",
            Self::Grid => "grid",
            Self::Sized => "sized",
            Self::Slashes => "slashes",
            Self::Flat => "flat",
            Self::Packed => "packed",
            Self::Burns => "burns",
            Self::PuzzleMuncher => "puzzlemuncher",
            Self::StartGoal => "start-goal",
        }
    }
}

impl FromStr for Format {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        by_name(text, "a notation for boards", &Self::ALL, Self::name)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The one of `all` that is called `text`.
pub(super) fn by_name<T: Copy>(
    text: &str,
    kind: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, Invalid> {
    all.iter().copied().find(|&it| name(it).eq_ignore_ascii_case(text)).ok_or_else(|| {
        let names = all.iter().copied().map(name).join(", ");
        Invalid::new(format!("{} is not {kind}; these are: {names}", quote(text)))
    })
}
