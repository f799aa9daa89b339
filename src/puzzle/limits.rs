//! Limits on the size of a board.

/// Cells in a board. Searches rely on a cell fitting 16 bits.
pub const MAX_CELLS: usize = 10_000;

/// Axes of a board.
pub const MAX_AXES: usize = 16;

/// Cells in a board that pattern databases serve: a set of cells is one 32-bit word.
pub const MAX_TABLE_CELLS: usize = 32;

/// Cells in a board of blocks or cars: a set of cells is one 128-bit word.
pub const MAX_BLOCK_CELLS: usize = 128;

/// Pieces on such a board.
pub const MAX_BLOCKS: usize = 64;
