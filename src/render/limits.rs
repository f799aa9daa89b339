//! Limits on pictures.

/// Cells in a picture.
pub const MAX_PICTURE_CELLS: usize = 10_000;

/// Steps that a picture shows; it says so when there are more.
pub const MAX_PICTURE_MOVES: usize = 5_000;

/// An upper estimate of the memory for the largest picture and its text.
pub const MAX_PICTURE_BYTES: u64 = 8 << 20;
