//! The calls that analyse a puzzle without making a job.

mod call;
mod describe;
mod hint;
mod limits;
mod scramble;
mod solutions;
mod verify;

pub(super) use describe::{draw, read_puzzle};
pub(super) use hint::hint;
pub(super) use scramble::scramble;
pub(super) use solutions::list_solutions;
pub(super) use verify::{verify, verify_one};
