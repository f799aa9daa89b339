//! Limits of the searches.

use std::time::Duration;

/// A proof that looks further away than this is reported as far.
pub const FAR_PROOF: Duration = Duration::from_secs(3600);

/// What a worker hands back is split only while fewer work items than this are queued.
#[cfg(feature = "cluster")]
pub const MAX_QUEUED_FOR_SPLIT: usize = 64;
