//! The model: shapes, boards, goals, moves and solvability.
//!
//! Nothing here does I/O. Constructors check their input, so every value is valid.

pub(crate) mod biconnected;
mod board;
mod cell;
mod classic;
pub(crate) mod geometry;
mod goal;
mod instance;
mod invalid;
pub(crate) mod limits;
mod path;
mod replay;
mod rigid;
mod rules;
mod shape;
mod solution;
pub(crate) mod solvability;
#[cfg(test)]
mod tests;

pub use board::Board;
pub(crate) use cell::Cell;
pub use cell::Content;
pub(crate) use classic::Classic;
pub use goal::Goal;
pub use instance::Puzzle;
pub(crate) use invalid::FaultyCell;
pub use invalid::Invalid;
pub(crate) use path::{Path, Step};
pub(crate) use replay::{Obstacle, Replay, legal_moves};
pub(crate) use rigid::Piece;
pub(crate) use rules::{Grouping, MoveCounter};
pub use rules::{Metric, Pieces};
pub use shape::Shape;
pub use solution::{Move, Moves, Solution};
