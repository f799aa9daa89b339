//! Limits on pattern databases.

/// Tiles in a pattern. The rank of a permutation must fit 16 bits, and 8! = 40,320.
pub const MAX_PATTERN_TILES: usize = 8;

/// The size of one table. Larger ones take minutes to build, and several small ones do as well.
pub const MAX_TABLE_BYTES: u64 = 256 << 20;
