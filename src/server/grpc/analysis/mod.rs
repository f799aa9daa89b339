//! The calls that analyse a puzzle without making a job: Hint, Scramble and Verify.

mod call;
mod hint;
mod limits;
mod scramble;
mod verify;

pub(super) use hint::hint;
pub(super) use scramble::scramble;
pub(super) use verify::verify;
