//! Limits on pattern databases.

/// Tiles in a pattern. The rank of a permutation must fit 16 bits, and 8! = 40,320.
pub const MAX_PATTERN_TILES: usize = 8;

/// Patterns in a partition. The smallest tables have 4 tiles, and a board has at most 31.
pub const MAX_PATTERNS: usize = 8;

/// Partitions that one search uses. A set of them is a 32-bit word.
pub const MAX_PARTITIONS: usize = 32;

/// The size of one table. Larger ones take minutes to build, and several small ones do as well.
pub const MAX_TABLE_BYTES: u64 = 256 << 20;
