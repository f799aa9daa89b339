//! Stopping in time to send an answer.

use std::time::Duration;

use tokio::time::Instant;

use super::limits::{DEADLINE_MARGIN, DEADLINE_MARGIN_PER_MOVE, PROGRESS_INTERVAL};

/// When a client will give up on its call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    began: Instant,
    timeout: Duration,
}

impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        Self { began: Instant::now(), timeout }
    }

    pub async fn passed(self) {
        tokio::time::sleep(self.timeout.saturating_sub(self.began.elapsed())).await;
    }

    /// Waits for the last moment at which an answer of `moves()` moves can still be sent.
    pub(super) async fn near(self, moves: impl Fn() -> u64) {
        loop {
            let left = self.time_for_work(moves());
            tokio::time::sleep(left.min(PROGRESS_INTERVAL)).await;
            if left <= PROGRESS_INTERVAL {
                return;
            }
        }
    }

    /// How much longer work may go on, if `moves` are to be sent after it.
    pub fn time_for_work(self, moves: u64) -> Duration {
        let (least, most) = DEADLINE_MARGIN;
        let margin = (self.timeout / 10).clamp(least, most).min(self.timeout / 2);
        let sending = DEADLINE_MARGIN_PER_MOVE * moves.try_into().unwrap_or(u32::MAX);
        self.timeout.saturating_sub(self.began.elapsed() + margin + sending)
    }
}
