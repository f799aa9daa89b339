//! How a solve's time is split between the exact search and the anytime search.

use std::time::Duration;

use super::limits::FAR_PROOF;

/// The exact search runs alone for this long, so an easy puzzle never sets up the anytime search.
const EXACT_HEAD_START: Duration = Duration::from_millis(2);

/// Without a time limit the user wants a proof. Pattern databases may make one far cheaper than it
/// first looks, so the forecast is not trusted until they have had this long to be built.
const FORECAST_WARM_UP: Duration = Duration::from_secs(20);

/// The anytime search keeps this share even when a proof is within reach. It often finds the
/// shortest solution, which spares IDA* its last and longest iteration.
pub(super) const MIN_ANYTIME_SHARE: f64 = 0.08;

/// The two searches that a solve alternates between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SearchKind {
    /// Raises the lower bound, and in the end finds a shortest solution.
    Exact,
    /// Finds a solution early, and then shorter ones.
    Anytime,
}

/// What the split depends on.
pub(super) struct SearchStatus {
    pub elapsed: Duration,
    pub time_limit: Option<Duration>,
    /// Whether a quarter of the node limit is spent.
    pub nodes_run_low: bool,
    /// The length of the best solution less the lower bound, if there is a solution.
    pub gap: Option<u64>,
    pub is_classic: bool,
    pub can_use_tables: bool,
    /// How long the proof of the best solution may take on all threads, if there is a forecast.
    pub seconds_to_prove: Option<f64>,
}

impl SearchStatus {
    /// The share of the time, from 0 to 1, that should go to the anytime search.
    pub fn anytime_share(&self) -> f64 {
        let Some(gap) = self.gap else {
            let head_start =
                self.time_limit.map_or(EXACT_HEAD_START, |limit| EXACT_HEAD_START.min(limit / 4));
            return if self.elapsed < head_start && !self.nodes_run_low { 0.0 } else { 0.9 };
        };
        // A* makes no forecast. Each move of the gap costs it about twice the one before.
        if !self.is_classic {
            return match gap {
                ..=4 => 0.3,
                5..=12 => 0.5,
                _ => 0.75,
            };
        }
        let Some(seconds) = self.seconds_to_prove else { return 0.4 };
        // The forecast is for the best solution so far, which is seldom the shortest. So a proof
        // that looks up to 100 times too slow may still succeed.
        let Some(limit) = self.time_limit else {
            let is_warming_up = self.can_use_tables && self.elapsed < FORECAST_WARM_UP;
            let may_succeed = is_warming_up || seconds < 100.0 * FAR_PROOF.as_secs_f64();
            return if may_succeed { MIN_ANYTIME_SHARE } else { 0.5 };
        };
        match seconds / limit.saturating_sub(self.elapsed).as_secs_f64() {
            ..1.0 => MIN_ANYTIME_SHARE,
            ..100.0 => 0.5,
            _ => 0.92,
        }
    }
}

/// Deficit round robin between the two searches.
#[derive(Default)]
pub(super) struct DeficitCounter {
    /// The anytime search's share of all the time so far, less the time that it had, in seconds.
    deficit: f64,
}

impl DeficitCounter {
    /// Both searches, beginning with the one that has had less than its share.
    pub fn order(&self, anytime_share: f64) -> [SearchKind; 2] {
        if anytime_share > 0.0 && self.deficit >= 0.0 {
            [SearchKind::Anytime, SearchKind::Exact]
        } else {
            [SearchKind::Exact, SearchKind::Anytime]
        }
    }

    pub fn record(&mut self, kind: SearchKind, anytime_share: f64, time: Duration) {
        /// A search that has nothing to do for a while does not save its share up.
        const MAX_DEFICIT: f64 = 0.02;

        let received = if kind == SearchKind::Anytime { 1.0 } else { 0.0 };
        self.deficit += (anytime_share - received) * time.as_secs_f64();
        self.deficit = self.deficit.clamp(-MAX_DEFICIT, MAX_DEFICIT);
    }
}
