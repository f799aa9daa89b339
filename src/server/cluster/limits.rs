//! Limits and defaults of a proof that is spread over machines.

use std::time::Duration;

/// A job stays in the daemon until it has been worked on for this long.
pub const LONG_JOB: Duration = Duration::from_secs(1);

/// Jobs that are spread at once. The others search locally until it is their turn.
pub const SPREAD_JOBS: usize = 16;

/// Workers that may wait for a unit at once. The broker allocates for all of them in advance.
pub const MAX_IDLE_WORKERS: i64 = 16_384;

/// How long a worker searches a unit before it hands the rest back.
pub const DEFAULT_UNIT_TIME: &str = "2s";

/// How often a worker asks the daemon whether to go on, and extends its lease.
pub const HEARTBEAT: Duration = Duration::from_millis(200);

/// A worker leaves a unit whose daemon takes longer than this to answer.
pub const ANSWER_TIMEOUT: Duration = Duration::from_millis(1500);

/// The broker gives a silent worker's unit to another after this long.
pub const LEASE: Duration = Duration::from_secs(2);

/// The daemon takes a unit of which it hears nothing for this long to be lost.
pub const UNIT_SILENCE: Duration = Duration::from_secs(4);

/// The same while the daemon's own threads have nothing else to search: five heartbeats.
pub const STARVED_SILENCE: Duration = Duration::from_secs(1);

/// The broker forgets a unit after this long, so that none pile up without workers.
pub const UNIT_LIFETIME: Duration = Duration::from_secs(30);

/// How often the daemon looks over what it has lent.
pub const REVIEW_INTERVAL: Duration = Duration::from_millis(20);

/// The pause after a failure, before a refused unit is offered again, and when nobody wants any.
pub const PAUSE: Duration = Duration::from_secs(1);
