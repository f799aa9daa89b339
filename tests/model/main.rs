//! The puzzle model, hints, grading, scrambles and Huarong Dao, through the public library.

mod analysis;
mod huarong;
#[path = "../../src/puzzle/solvability/oracle.rs"]
mod oracle;
mod puzzles;
mod rules;
mod rules_oracle;
mod solve;
#[path = "../support/mod.rs"]
mod support;

use slided::{Board, Config, Content, Engine, Goal, Move, Puzzle, Shape};

fn engine() -> Engine {
    Engine::new(Config::default().with_threads(1).with_cache_dir(support::shared_cache()))
}
