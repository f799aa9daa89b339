//! Shortest solutions to sliding puzzles.

mod boards;
mod budget;
mod cli;
mod engine;
mod grpc;
mod huarong;
mod jobs;
mod notation;
mod puzzle;
mod render;
mod search;
mod store;
mod tables;

pub use budget::Limits;
pub use engine::{Answer, Outcome, StopCause};
pub use puzzle::{Board, Content, Goal, Invalid, Move, Moves, Puzzle, Shape, Solution};
