//! Limits on pattern databases.

/// Tiles in a pattern: the number of their order fits 16 bits.
pub const MAX_PATTERN_TILES: usize = 8;

/// The size of one table. Larger ones take minutes to build, and several small ones do as well.
pub const MAX_TABLE_BYTES: u64 = 256 << 20;
