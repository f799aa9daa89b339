//! Precomputed forms of a [`Shape`](super::Shape), for loops that cannot afford its divisions.

pub(crate) mod bitboard;
pub(crate) mod grid;
