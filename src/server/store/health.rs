//! What can be wrong with the store.

/// The store could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the store failed: {0}")]
pub(crate) struct Error(pub(super) String);

impl From<anyhow::Error> for Error {
    fn from(cause: anyhow::Error) -> Self {
        Self(format!("{cause:#}"))
    }
}

/// The file's bytes are not what was written. Unlike an I/O error, this does not pass with time.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Damage(pub String);

/// The state of the store, with any problem in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Health {
    Good,
    /// It works, but it was damaged, and the operator has not yet removed the damaged file.
    Repaired(String),
    /// It takes no writes.
    Failing(String),
}

impl Health {
    pub fn is_serving(&self) -> bool {
        !matches!(self, Self::Failing(_))
    }

    /// Empty if there is none.
    pub fn problem(&self) -> &str {
        match self {
            Self::Good => "",
            Self::Repaired(problem) | Self::Failing(problem) => problem,
        }
    }
}
