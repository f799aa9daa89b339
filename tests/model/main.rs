//! The puzzle model and Huarong Dao, through the public library.

mod huarong;
mod oracle;
#[path = "../support/mod.rs"]
mod support;

use slided::{Board, Content, Goal, Puzzle, Shape};
