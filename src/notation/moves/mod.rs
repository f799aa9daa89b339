//! Notations for moves: writing them, and reading lists as people and language models write them.
//!
//! [`read_moves`] works from the outside in:
//!
//! | File | Finds |
//! |---|---|
//! | `answer`, `json` | the part of the text that is marked as the answer, if any |
//! | `parser`, `numbering`, `prose` | the list in that part, among bullets, step numbers and titles |
//! | `phrase` | one move in the list |
//! | `token`, `words` | the tokens that all of the above work on |
//! | `ambiguity` | whether the list as a whole has a second plausible reading |

mod ambiguity;
mod answer;
mod json;
mod limits;
mod list;
mod numbering;
mod parser;
mod phrase;
mod play;
mod prose;
mod reader;
mod style;
#[cfg(test)]
mod tests;
mod token;
mod words;

pub(crate) use limits::{MAX_ECHO_BYTES, max_move_count, reading_bytes};
pub(crate) use play::{Game, ParsedMove};
pub(crate) use reader::read_moves;
pub use style::MoveStyle;
pub(crate) use style::{write_corners, write_move_line};
