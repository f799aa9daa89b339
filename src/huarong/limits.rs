//! Limits on Huarong Dao boards.

/// Cells in a board, in any proportions.
pub const MAX_BOARD_CELLS: usize = 4_000_000;

/// Bytes of distance tables that one board may keep for the cells that many queries name.
pub const MAX_BOARD_TABLE_BYTES: u64 = 64 << 20;

/// Sets of search arrays that a board keeps between queries.
pub const MAX_IDLE_WORKSPACES: usize = 8;
