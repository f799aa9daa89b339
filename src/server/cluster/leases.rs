//! The units of one job that are with the broker or with workers, and when to revoke them.

use std::collections::HashMap;
use std::time::Instant;

use super::limits::{IDLE_LEASE_TIMEOUT, LEASE_CHECK_INTERVAL, LEASE_TIMEOUT, RETRY_DELAY};
use super::protocol::{DaemonReply, WorkerMessage};
use crate::engine::SolveHandle;
use crate::engine::work_unit::{LeaseId, WorkUnit, WorkUnitReport};

/// Dropping the table revokes all its leases.
pub(super) struct LeaseTable<'a> {
    handle: &'a SolveHandle,
    leases: HashMap<LeaseId, LeaseState>,
    /// How many of the units no worker has claimed.
    unclaimed: usize,
    /// The daemon's own threads have nothing left to search in this iteration.
    is_daemon_idle: bool,
    /// The broker's queue is empty, and there was no unit to put on it.
    is_queue_empty: bool,
    /// When units were last revoked unclaimed. Publishing more at once would only repeat that.
    backoff_since: Option<Instant>,
}

struct LeaseState {
    is_claimed: bool,
    last_heard: Instant,
}

impl<'a> LeaseTable<'a> {
    pub fn new(handle: &'a SolveHandle) -> Self {
        let (leases, is_daemon_idle, is_queue_empty) = (HashMap::new(), false, false);
        Self { handle, leases, unclaimed: 0, is_daemon_idle, is_queue_empty, backoff_since: None }
    }

    /// The next unit to publish. A few are kept on the queue, so that no worker has to wait.
    pub fn next_unit(&mut self) -> Option<(LeaseId, WorkUnit)> {
        let is_wanted = self.unclaimed < 2 + self.leases.len() / 8;
        if !is_wanted || self.backoff_since.is_some_and(|since| since.elapsed() < RETRY_DELAY) {
            return None;
        }
        let leased = self.handle.lease_unit();
        self.is_queue_empty = leased.is_none() && self.unclaimed == 0;
        let (lease, unit) = leased?;
        self.leases.insert(lease, LeaseState { is_claimed: false, last_heard: Instant::now() });
        self.unclaimed += 1;
        Some((lease, unit))
    }

    pub fn receive(&mut self, message: WorkerMessage) -> DaemonReply {
        use WorkerMessage::{Done, Failed, Heartbeat};
        self.backoff_since = None;
        let (Heartbeat(lease) | Done(lease, _) | Failed(lease)) = message;
        // The daemon's own threads hold leases too, which no worker's message may end.
        let Some(state) = self.leases.get_mut(&lease) else { return DaemonReply::Abandon };
        let was_claimed = state.is_claimed;
        *state = LeaseState { is_claimed: true, last_heard: Instant::now() };
        self.unclaimed -= usize::from(!was_claimed);
        let others_lack_work = self.is_daemon_idle || self.is_queue_empty;
        match message {
            Heartbeat(_) if !self.handle.holds_lease(lease) => DaemonReply::Abandon,
            Heartbeat(_) if was_claimed && others_lack_work => DaemonReply::ReportNow,
            Heartbeat(_) => DaemonReply::Continue,
            Done(_, report) => self.close(lease, Some(report)),
            Failed(_) => self.close(lease, None),
        }
    }

    fn close(&mut self, lease: LeaseId, report: Option<WorkUnitReport>) -> DaemonReply {
        self.leases.remove(&lease);
        if report.is_some_and(|report| self.handle.complete_lease(lease, report)) {
            return DaemonReply::Accepted;
        }
        self.handle.revoke(lease);
        DaemonReply::Abandon
    }

    /// Revokes the units that are lost, and the unclaimed ones if the daemon needs work itself.
    pub fn revoke_overdue(&mut self) {
        let handle = self.handle;
        let timeout = if self.is_daemon_idle { IDLE_LEASE_TIMEOUT } else { LEASE_TIMEOUT };
        self.revoke_if(|id, state| !handle.holds_lease(id) || state.last_heard.elapsed() > timeout);
        self.is_daemon_idle = handle.waits_only_for(self.leases.len());
        // A free worker would have claimed a unit within one interval.
        let is_unwanted = |state: &LeaseState| {
            !state.is_claimed && state.last_heard.elapsed() > LEASE_CHECK_INTERVAL
        };
        if self.is_daemon_idle && self.leases.values().any(is_unwanted) {
            self.revoke_if(|_, state| is_unwanted(state));
            self.backoff_since = Some(Instant::now());
        }
    }

    fn revoke_if(&mut self, is_due: impl Fn(LeaseId, &LeaseState) -> bool) {
        for (lease, state) in self.leases.extract_if(|&lease, state| is_due(lease, state)) {
            self.handle.revoke(lease);
            self.unclaimed -= usize::from(!state.is_claimed);
        }
    }
}

impl Drop for LeaseTable<'_> {
    fn drop(&mut self) {
        self.revoke_if(|_, _| true);
    }
}
