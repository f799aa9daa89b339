//! Limits of the searches.

use std::time::Duration;

/// A proof that looks further away than this is reported as far.
pub const FAR_PROOF: Duration = Duration::from_secs(3600);

/// What is handed back is split only while fewer lots than this are queued.
#[cfg(feature = "cluster")]
pub const MAX_SPLIT_LOTS: usize = 64;
