//! Why a call fails, and the status code and reason that the client gets.

use std::collections::HashMap;
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::pb::ErrorReason;
use crate::huarong::OutOfMemory;
use crate::puzzle::Invalid;
use crate::server::board_cache::UnknownBoard;
use crate::server::jobs::{self, Fault};
use crate::server::limits::{MAX_ERROR_BYTES, QUEUE_RETRY_DELAY};
use crate::server::store;

const DOMAIN: &str = "slided";
const REASON_PREFIX: &str = "ERROR_REASON_";

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    UnknownBoard(#[from] UnknownBoard),
    #[error(transparent)]
    BoardTooLarge(#[from] OutOfMemory),
    #[error(transparent)]
    Jobs(#[from] jobs::Error),
    #[error("the call needs `authorization: Bearer TOKEN`, with this daemon's token")]
    BadToken,
    #[error("the call's deadline has passed")]
    DeadlinePassed,
    #[error("the daemon has no memory for this call at the moment; try again")]
    Overloaded,
    #[error("the request is too large for this daemon's memory budget")]
    RequestTooLarge,
    #[error("the rest of the request did not arrive in time")]
    RequestStalled,
    /// The client's own stream broke.
    #[error(transparent)]
    Inbound(#[from] Status),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Jobs(fault.into())
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        Self::Jobs(error.into())
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        use jobs::Error as Jobs;
        let is_overloaded = matches!(error, Error::Overloaded | Error::Jobs(Jobs::MemoryBusy));
        let (code, reason) = match error {
            Error::Inbound(status) => return status,
            Error::Invalid(_) => (Code::InvalidArgument, ErrorReason::InvalidInput),
            Error::UnknownBoard(_) => (Code::NotFound, ErrorReason::BoardNotFound),
            Error::BadToken => (Code::Unauthenticated, ErrorReason::BadToken),
            Error::DeadlinePassed | Error::RequestStalled => {
                (Code::DeadlineExceeded, ErrorReason::DeadlinePassed)
            }
            Error::Overloaded | Error::RequestTooLarge => {
                (Code::ResourceExhausted, ErrorReason::OutOfMemory)
            }
            Error::BoardTooLarge(_) | Error::Jobs(Jobs::OutOfMemory | Jobs::MemoryBusy) => {
                (Code::ResourceExhausted, ErrorReason::OutOfMemory)
            }
            Error::Jobs(Jobs::UnknownJob) => (Code::NotFound, ErrorReason::JobNotFound),
            Error::Jobs(Jobs::RequestIdReused(_)) => {
                (Code::AlreadyExists, ErrorReason::RequestIdReused)
            }
            Error::Jobs(Jobs::QueueFull(_)) => (Code::ResourceExhausted, ErrorReason::QueueFull),
            Error::Jobs(Jobs::NoStore) => (Code::FailedPrecondition, ErrorReason::NoStore),
            Error::Jobs(Jobs::Store(_)) => (Code::Unavailable, ErrorReason::StoreFailed),
            Error::Jobs(Jobs::ShuttingDown) => (Code::Unavailable, ErrorReason::ShuttingDown),
            Error::Jobs(Jobs::Fault(_)) => (Code::Internal, ErrorReason::InternalFault),
        };
        let name = reason.as_str_name().trim_start_matches(REASON_PREFIX);
        let mut details = ErrorDetails::with_error_info(name, DOMAIN, HashMap::new());
        if reason == ErrorReason::QueueFull || is_overloaded {
            details.set_retry_info(Some(QUEUE_RETRY_DELAY));
        }
        Self::with_error_details(code, clipped(error.to_string()), details)
    }
}

/// The stable reason of an error; unspecified if it does not come from the service.
pub(crate) fn error_reason(status: &Status) -> ErrorReason {
    let info = status.get_details_error_info().filter(|info| info.domain == DOMAIN);
    info.and_then(|info| ErrorReason::from_str_name(&format!("{REASON_PREFIX}{}", info.reason)))
        .unwrap_or_default()
}

/// How long the service asks its client to wait before it tries again.
pub(crate) fn retry_delay(status: &Status) -> Option<Duration> {
    status.get_details_retry_info()?.retry_delay
}

/// Cuts a message short so that it fits a header.
pub(super) fn clipped(mut message: String) -> String {
    if message.len() > MAX_ERROR_BYTES {
        message.truncate(message.floor_char_boundary(MAX_ERROR_BYTES));
        message.push_str("...");
    }
    message
}
