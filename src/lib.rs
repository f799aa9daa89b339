//! Shortest solutions to sliding puzzles, without a daemon.
//!
//! An [`Engine`] solves a [`Puzzle`]: a start and a goal on a box with any number of axes. Boards
//! may have several blanks, equal tiles and fixed cells, and goals may leave cells open. On two axes,
//! [`Pieces`] may also be blocks or cars of several cells, and a [`Metric`] says what one move is.
//!
//! ```
//! use slided::{Config, Engine, Goal, Limits, Outcome, Puzzle};
//!
//! let engine = Engine::new(Config::default());
//! let puzzle = Puzzle::new("1 2 3/4 0 6/7 5 8".parse()?, Goal::Last)?;
//! let answer = engine.solve(&puzzle, Limits::default());
//!
//! assert_eq!(answer.outcome, Outcome::Optimal);
//! let moves = answer.solution.unwrap().moves().map(|it| it.to_string());
//! assert_eq!(Vec::from_iter(moves), ["[2,1] -> [1,1]", "[2,2] -> [2,1]"]);
//! # Ok::<(), slided::Invalid>(())
//! ```
//!
//! An [`Answer`] claims only what is proven. Where [`Limits`] end the search first, it holds the
//! best solution found and a lower bound. Every [`Solution`] has been replayed.
//!
//! # Boards as text
//!
//! [`Board`] and [`Goal`] parse from every notation that the `slided` command reads, and print as
//! nested lists. An error says where and why.
//!
//! ```
//! use slided::Board;
//!
//! let board: Board = "3\n4 1 3\n7 2 6\nx 5 8".parse()?;
//! assert_eq!(board.to_string(), "[[4,1,3],[7,2,6],[0,5,8]]");
//!
//! let error = "4 1 3\n7 2\n0 5 8".parse::<Board>().unwrap_err();
//! assert_eq!(error.to_string(), "line 2, column 1: this row has 2 cells, but the first has 3");
//! assert_eq!((error.line(), error.column()), (Some(2), Some(1)));
//! # Ok::<(), slided::Invalid>(())
//! ```
//!
//! # What else the engine does
//!
//! | To | Use |
//! |---|---|
//! | Watch or cancel a solve, or get each shorter solution | [`Engine::start`], [`SolveHandle`] |
//! | Tell a player the optimal next moves | [`Engine::hint`] |
//! | Count or list the shortest solutions | [`Engine::count_solutions`], [`Engine::all_solutions`] |
//! | Grade a list of moves | [`Engine::verify`] |
//! | Make boards of a set difficulty from a seed | [`Engine::scramble`] |
//! | Route one piece among equal ones, many times on one board | [`huarong`] |

// Checkpoints, batches and the like have no caller but the command. Its build checks for dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod cli;
mod engine;
pub mod huarong;
mod notation;
mod pdb;
mod puzzle;
#[cfg(feature = "server")]
mod render;
mod runtime;
mod search;
#[cfg(feature = "server")]
mod server;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use engine::{AllSolutions, SolutionCount};
pub use engine::{Answer, Config, Engine, Outcome, Progress, SolveHandle, StopCause};
pub use engine::{Hint, IllegalMove, Scramble, Scrambled, Verdict};
pub use notation::MoveStyle;
pub use puzzle::{Board, Content, Goal, Invalid, Move, Moves, Puzzle, Shape, Solution};
pub use puzzle::{Metric, Pieces};
pub use runtime::Limits;
// For the programs in `src/bin` only: no promise of stability covers these.
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub use {pdb::tuning, search::training};

/// Keeps the manual's example compiling.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
