//! Notations for moves.

mod list;
mod style;

pub(crate) use list::{ParsedMove as Written, read_moves};
pub use style::MoveStyle;
pub(crate) use style::write_move_line;
