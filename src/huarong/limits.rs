//! Limits on Huarong Dao boards.

/// Cells in a board, in any proportions.
pub const MAX_BOARD_CELLS: usize = 4_000_000;

/// Bytes of distance tables that one board may keep for the cells that many queries name.
pub const MAX_BOARD_TABLE_BYTES: u64 = 64 << 20;

/// Cells in a board on which a batch may answer many queries at once. Distances then have 16 bits.
pub const MAX_SWEPT_CELLS: usize = 1 << 15;

/// Sets of search arrays that a board keeps between queries.
pub const MAX_IDLE_WORKSPACES: usize = 8;
