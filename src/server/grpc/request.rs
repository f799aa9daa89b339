//! Reading requests.

use super::convert::{check_size, known, reading};
use super::error::Error;
use super::pb;
use crate::notation::ParsedPuzzle;
use crate::puzzle::Invalid;
use crate::server::job_spec::{JobSpec, Priority};
use crate::server::jobs::Pool;
use crate::server::jobs::limits::MAX_JOB_LABEL_BYTES;
use crate::server::limits::{INLINE_TEXT_BYTES, MAX_REQUEST_ID_BYTES};

/// Parses a request: on the caller's thread if it is small, and otherwise on a compute thread.
pub(super) async fn read<R: prost::Message + 'static, T: Send + 'static>(
    pool: &Pool,
    request: R,
    parse: fn(R) -> Result<T, Invalid>,
) -> Result<T, Error> {
    if request.encoded_len() <= INLINE_TEXT_BYTES {
        return Ok(parse(request)?);
    }
    Ok(pool.call(move || parse(request)).await??)
}

/// The job that a request asks for, and the notes on its text.
pub(super) fn job_spec(request: pb::SolveNkRequest) -> Result<(JobSpec, Vec<String>), Invalid> {
    let priority = match known("priority", request.priority)? {
        pb::Priority::Low => Priority::Low,
        pb::Priority::Unspecified | pb::Priority::Normal => Priority::Normal,
        pb::Priority::High => Priority::High,
    };
    check_size("request_id", &request.request_id, MAX_REQUEST_ID_BYTES)?;
    check_size("label", &request.label, MAX_JOB_LABEL_BYTES)?;
    let ParsedPuzzle { puzzle, limits, notes, unsolvable_note, .. } =
        reading(request.puzzle, request.limits)?;
    let spec = JobSpec {
        puzzle,
        limits,
        priority,
        detached: request.detach,
        fresh: request.fresh,
        request_id: Some(request.request_id).filter(|id| !id.is_empty()),
        label: request.label,
        unsolvable_note: unsolvable_note.map(str::to_owned),
    };
    Ok((spec, notes))
}

impl From<Priority> for pb::Priority {
    fn from(priority: Priority) -> Self {
        match priority {
            Priority::Low => Self::Low,
            Priority::Normal => Self::Normal,
            Priority::High => Self::High,
        }
    }
}
