//! The time to a proof, from the estimated tree sizes, and the conditions for reporting it.

use std::time::Duration;

use crate::pdb::Upgrades;
use crate::search::limits::FAR_PROOF;

/// Before this much work time, the anytime search has had no fair chance to find a short solution.
const WARM_UP: Duration = Duration::from_secs(2);

/// The incumbent is taken to be optimal once it has stood for half the work time, or for this long.
const STABLE_AFTER: Duration = Duration::from_secs(30);

/// On boards that need more further iterations than this, the incumbent is seldom optimal.
const MAX_ITERATIONS_AHEAD: u64 = 5;

/// A generous guess at how many times faster one more tier of tables makes a search.
const GAIN_PER_TIER: f64 = 100.0;

/// All that is known about the work that a proof still needs.
#[derive(Clone, Copy)]
pub(super) struct RemainingWork {
    /// The nodes of the current iteration.
    pub nodes: f64,
    /// The share of them that is still to be searched.
    pub share_left: f64,
    /// How many times more nodes each further iteration has than the one before.
    pub growth: f64,
    /// Whether the trees were sampled to their ends. If not, `nodes` and `growth` are too low.
    pub is_complete: bool,
    /// The further iterations that the proof takes, assuming that the incumbent is optimal.
    pub iterations_ahead: u64,
    /// Nodes for each second on one thread.
    pub speed: f64,
    pub threads: f64,
    pub upgrades: Upgrades,
    pub elapsed: Duration,
    /// The work time since the incumbent last improved.
    pub incumbent_age: Duration,
}

impl RemainingWork {
    /// None unless both the tables and the incumbent are likely to stay as they are.
    pub fn time_to_proof(&self) -> Option<Duration> {
        let is_stable =
            self.elapsed >= WARM_UP && self.incumbent_age >= STABLE_AFTER.min(self.elapsed / 2);
        let knows_length = self.iterations_ahead == 0
            || is_stable && self.iterations_ahead <= MAX_ITERATIONS_AHEAD;
        let seconds = self.processor_seconds(self.iterations_ahead);
        let keeps_tables = self.upgrades.count == 0 || seconds < self.upgrades.due_in.as_secs_f64();
        if !(self.is_complete && knows_length && keeps_tables) {
            return None;
        }
        Duration::try_from_secs_f64(seconds / self.threads).ok()
    }

    /// Whether the proof is more than an hour away. Without an estimated time, that must hold even
    /// if each further tier gains [`GAIN_PER_TIER`], and only a third of the further iterations are
    /// needed.
    pub fn is_far(&self) -> bool {
        if let Some(time) = self.time_to_proof() {
            return time > FAR_PROOF;
        }
        let gain = GAIN_PER_TIER.powi(self.upgrades.count as i32);
        let seconds = self.processor_seconds(self.iterations_ahead / 3) / gain / self.threads;
        self.elapsed >= WARM_UP && seconds > FAR_PROOF.as_secs_f64()
    }

    /// nodes * (share_left + growth + growth^2 + ... + growth^further) / speed.
    fn processor_seconds(&self, further: u64) -> f64 {
        let later = (0..further).fold(0.0, |sum, _| (sum + 1.0) * self.growth);
        self.nodes * (self.share_left + later) / self.speed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn seconds(seconds: u64) -> Duration {
        Duration::from_secs(seconds)
    }

    /// Half of 20 s is left of this iteration, and the next two take 200 s and 2,000 s.
    const WORK: RemainingWork = RemainingWork {
        nodes: 4e7,
        share_left: 0.5,
        growth: 10.0,
        is_complete: true,
        iterations_ahead: 2,
        speed: 1e6,
        threads: 2.0,
        upgrades: Upgrades { count: 0, due_in: Duration::ZERO },
        elapsed: seconds(10),
        incumbent_age: seconds(9),
    };

    fn verdict(work: RemainingWork) -> (Option<Duration>, bool) {
        (work.time_to_proof(), work.is_far())
    }

    #[test]
    fn the_time_is_that_of_all_iterations_below_the_incumbent() {
        assert_eq!(verdict(WORK), (Some(seconds(2210)), false));
        assert_eq!(
            verdict(RemainingWork { iterations_ahead: 3, ..WORK }),
            (Some(seconds(22_210)), true)
        );
    }

    #[test]
    fn a_new_incumbent_gives_no_time_unless_this_iteration_ends_the_proof() {
        let work = RemainingWork { incumbent_age: seconds(1), iterations_ahead: 4, ..WORK };
        assert_eq!(verdict(work), (None, false));
        assert_eq!(
            verdict(RemainingWork { iterations_ahead: 0, ..work }),
            (Some(seconds(10)), false)
        );
    }

    #[test]
    fn there_is_no_time_if_stronger_tables_will_come_before_the_end() {
        let due_in = |due_in| {
            verdict(RemainingWork {
                upgrades: Upgrades { count: 2, due_in },
                iterations_ahead: 4,
                ..WORK
            })
        };
        assert_eq!(due_in(seconds(5)), (None, false));
        assert_eq!(due_in(seconds(1_000_000)), (Some(seconds(222_210)), true));
    }

    #[test]
    fn a_wide_gap_is_far_without_a_time_but_not_at_once() {
        for iterations_ahead in [12, 1_000_000] {
            let work = RemainingWork { iterations_ahead, ..WORK };
            assert_eq!(verdict(work), (None, true));
            assert_eq!(verdict(RemainingWork { elapsed: seconds(1), ..work }), (None, false));
        }
    }

    #[test]
    fn an_unknown_speed_or_size_gives_no_time() {
        assert_eq!(verdict(RemainingWork { speed: f64::NAN, ..WORK }), (None, false));
        assert_eq!(verdict(RemainingWork { is_complete: false, ..WORK }), (None, false));
    }
}
