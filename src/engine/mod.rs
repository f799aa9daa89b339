//! The library: solve, verify, hint and scramble, without a daemon.

mod answer;
pub(crate) mod around;

pub(crate) use answer::Progress;
pub use answer::{Answer, Outcome, StopCause};
