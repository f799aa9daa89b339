//! The limits of one hint, scramble or verdict.

use crate::runtime::Limits;
use crate::server::limits::DEFAULT_ITEM_TIME;

/// These calls cannot be watched or resumed like jobs, so they always have a time limit.
pub(super) fn item_limits(requested: Limits) -> Limits {
    requested.with_time(requested.time.unwrap_or(DEFAULT_ITEM_TIME))
}
