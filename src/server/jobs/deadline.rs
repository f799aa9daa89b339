//! Stopping in time to send an answer.

use std::time::Duration;

use tokio::time::Instant;

use super::limits::{DEADLINE_MARGIN, DEADLINE_MARGIN_PER_MOVE, PROGRESS_INTERVAL};

/// When a client will give up on its call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    began: Instant,
    timeout: Duration,
    /// How often the moves are sent after the work has stopped.
    copies: u32,
}

impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        Self { began: Instant::now(), timeout, copies: 1 }
    }

    /// The same deadline, for a stream that has to send this many copies of its moves.
    pub fn with_copies(self, copies: u32) -> Self {
        Self { copies, ..self }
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
        self.timeout.saturating_sub(self.began.elapsed() + margin + sending * self.copies)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_stops_earlier_for_each_copy_of_the_moves() {
        const HOUR: u64 = 3600;
        let deadline = Deadline::after(Duration::from_secs(10 * HOUR));
        let hours_left = |copies| {
            let left = deadline.with_copies(copies).time_for_work(HOUR * 1_000_000);
            left.as_secs().div_ceil(HOUR)
        };
        assert_eq!([0, 1, 3].map(hours_left), [10, 9, 7]);
    }
}
