//! Huarong Dao as text: the input format of the NOIP 2013 contest problem, and a board on its own.
//!
//! The text is read piece by piece, since a file may be far larger than the memory budget.

mod lexer;
mod parser;
#[cfg(test)]
mod tests;
mod walls;

pub(crate) use parser::{JudgeFile, JudgeQuery, JudgeReader, SizeCheck, WallMap};
pub(crate) use walls::read_walls;
