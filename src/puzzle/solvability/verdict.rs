//! The result of the solvability rules.

/// What the rules say about a puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Solvability {
    Solvable,
    /// With the reason, in words.
    Unsolvable(String),
    /// Only a search can tell. This happens only with fixed cells and several blanks.
    Undecided,
}
