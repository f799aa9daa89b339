//! Limits on pictures.

/// Cells in a picture.
pub const MAX_PICTURE_CELLS: usize = 10_000;

/// Moves that a picture shows; it says so when there are more.
pub const MAX_PICTURE_MOVES: usize = 5_000;
