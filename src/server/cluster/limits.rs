//! Limits and defaults of a proof that is spread over machines.

use std::time::Duration;

/// A job stays in the daemon until it has been worked on for this long.
pub const MIN_JOB_TIME: Duration = Duration::from_secs(1);

/// Jobs that are spread at once. The others search locally until one of these ends.
pub const MAX_SPREAD_JOBS: usize = 16;

/// Workers that may wait for a unit at once. The broker allocates for all of them in advance.
pub const MAX_IDLE_WORKERS: i64 = 16_384;

/// How long a worker searches a unit before it reports what is left.
pub const DEFAULT_UNIT_TIME: &str = "2s";

/// How often a worker asks the daemon whether to go on, and tells the broker that it is alive.
pub const HEARTBEAT: Duration = Duration::from_millis(200);

/// How long to wait for a reply from the broker or a daemon. A worker then abandons its unit.
pub const REPLY_TIMEOUT: Duration = Duration::from_millis(1500);

/// The broker gives a silent worker's unit to another after this long.
pub const ACK_WAIT: Duration = Duration::from_secs(2);

/// The daemon revokes a lease of which it has heard nothing for this long.
pub const LEASE_TIMEOUT: Duration = Duration::from_secs(4);

/// Replaces [`LEASE_TIMEOUT`] while the daemon's own threads have nothing else to search. It is
/// five heartbeats.
pub const IDLE_LEASE_TIMEOUT: Duration = Duration::from_secs(1);

/// The broker forgets a unit after this long, so that none pile up without workers.
pub const UNIT_LIFETIME: Duration = Duration::from_secs(30);

/// How often the daemon looks for leases to revoke.
pub const LEASE_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// The pause after a failure, after a worker has refused a unit, and after no worker took any.
pub const RETRY_DELAY: Duration = Duration::from_secs(1);

/// The broker nodes that hold the stream. With three, a majority outlives the loss of any one.
pub const STREAM_REPLICAS: usize = 3;

/// A broker node that leaves two pings in a row unanswered is given up for another.
pub const PING_INTERVAL: Duration = Duration::from_secs(3);

/// A worker counts as active for this long after its last message.
pub const ACTIVE_WORKER_TIME: Duration = Duration::from_secs(10);
