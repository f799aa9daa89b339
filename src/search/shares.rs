//! How a job's time is shared between proving and improving.

use std::time::Duration;

use crate::budget::limits::FAR_PROOF;

/// A puzzle that the exact search settles within this time never pays for anything else.
const HEAD_START: Duration = Duration::from_millis(2);

/// Without a limit, a proof is what the user wants. Tables change its prospects so much that they
/// are not judged before this time.
const BENEFIT_OF_THE_DOUBT: Duration = Duration::from_secs(20);

/// The share that improving keeps when a proof is within reach. It often finds the shortest
/// solution, which spares the exact search its last and longest iteration.
const SCOUTING: f64 = 0.08;

/// The two things that a job can gain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    Prove,
    Improve,
}

/// Where a job stands.
pub(super) struct Outlook {
    pub elapsed: Duration,
    pub time_limit: Option<Duration>,
    /// Whether a quarter of the node limit is gone.
    pub nodes_run_low: bool,
    pub has_solution: bool,
    pub has_tables: bool,
    /// How long the proof of the best solution may take on all threads, if that can be told.
    pub seconds_to_prove: Option<f64>,
}

impl Outlook {
    /// The part of the time that should go to shorter solutions.
    pub fn improving_share(&self) -> f64 {
        if !self.has_solution {
            let head_start = self.time_limit.map_or(HEAD_START, |limit| HEAD_START.min(limit / 4));
            return if self.elapsed < head_start && !self.nodes_run_low { 0.0 } else { 0.9 };
        }
        let time_left =
            self.time_limit.map_or(FAR_PROOF, |limit| limit.saturating_sub(self.elapsed));
        let Some(seconds) = self.seconds_to_prove else { return 0.4 };
        match (seconds / time_left.as_secs_f64(), self.time_limit) {
            (_, None) if self.has_tables && self.elapsed < BENEFIT_OF_THE_DOUBT => SCOUTING,
            (..1.0, _) => SCOUTING,
            // The best solution is seldom the shortest, so the forecast errs on the long side.
            (..100.0, None) => SCOUTING,
            (..100.0, Some(_)) | (_, None) => 0.5,
            (_, Some(_)) => 0.92,
        }
    }
}

/// Deals out turns so that each aim gets its share.
#[derive(Default)]
pub(super) struct Dealer {
    /// The seconds that improving is owed; negative if it has had too much.
    owed: f64,
}

impl Dealer {
    pub fn next(&self, share: f64) -> Aim {
        if share > 0.0 && self.owed >= 0.0 { Aim::Improve } else { Aim::Prove }
    }

    pub fn record(&mut self, aim: Aim, share: f64, time: Duration) {
        /// Credit does not pile up while one aim has nothing to do.
        const MAX_DEBT: f64 = 0.02;
        let had = if aim == Aim::Improve { 1.0 } else { 0.0 };
        self.owed = (self.owed + (share - had) * time.as_secs_f64()).clamp(-MAX_DEBT, MAX_DEBT);
    }
}
