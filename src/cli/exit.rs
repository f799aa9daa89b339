//! Exit codes.

use std::io;
use std::process::ExitCode;

use tonic::{Code, Status};

use super::console::say;
use super::limits::INTERRUPTED_EXIT_CODE;
use crate::engine::Outcome;
use crate::puzzle::Invalid;

/// How a command ends. The variants are in order of severity, and a batch exits with the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Done,
    Unsolvable,
    Unknown,
    FailedCheck,
    Invalid,
    Failure,
    Interrupted,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failure => 1,
            Self::Invalid => 2,
            Self::Unsolvable => 3,
            Self::Unknown => 4,
            Self::FailedCheck => 5,
            Self::Interrupted => INTERRUPTED_EXIT_CODE,
        }
    }

    /// Tells the user what went wrong, unless the reader of stdout has merely gone away.
    pub fn explain(error: &anyhow::Error) -> Self {
        let closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
        if error.downcast_ref().is_some_and(closed_pipe) {
            return Self::Done;
        }
        if let Some(InvalidInput(reason)) = InvalidInput::of(error) {
            say!("invalid: {reason}");
            return Self::Invalid;
        }
        match error.downcast_ref::<Status>() {
            Some(status) if status.code() == Code::Unimplemented => {
                say!("error: the daemon is too old for this command, or is not slided's");
            }
            Some(status) => say!("error: {} ({:?})", status.message(), status.code()),
            None => say!("error: {error:#}"),
        }
        Self::Failure
    }
}

/// Why input is invalid, whether this process or the service found out.
pub(super) struct InvalidInput(pub String);

impl InvalidInput {
    /// None for an error of any other kind.
    pub fn of(error: &anyhow::Error) -> Option<Self> {
        match error.downcast_ref::<Status>() {
            Some(status) if status.code() == Code::InvalidArgument => {
                Some(Self(status.message().to_owned()))
            }
            _ if error.is::<Invalid>() => Some(Self(format!("{error:#}"))),
            _ => None,
        }
    }
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Optimal | Outcome::Bounded => Self::Done,
            Outcome::Unsolvable => Self::Unsolvable,
            Outcome::Unknown => Self::Unknown,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}
