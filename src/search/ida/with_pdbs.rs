//! IDA* together with the tables that it pays for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Ida;
use crate::pdb::{Account, PdbRegistry};
use crate::puzzle::Classic;
use crate::runtime::{SliceStatus, TimeSlice};
use crate::search::Bounds;

/// A job spends at most this many times its own search on tables, so an easy puzzle never waits
/// for one that others have ordered.
const BUILD_PER_SEARCH: u32 = 4;

/// The exact search of a classic puzzle.
pub(crate) struct IdaWithPdbs {
    pub ida: Ida,
    account: Option<Arc<Account>>,
    /// The time that this job may still give to tables.
    build_allowance: Mutex<Duration>,
}

impl IdaWithPdbs {
    pub fn new(classic: Classic, library: &PdbRegistry, bounds: &Bounds) -> Self {
        let account = library.account(&classic.shape, classic.blank_home());
        let ida = Ida::new(classic, account.as_ref().and_then(|account| account.guide()), bounds);
        Self { ida, account, build_allowance: Mutex::default() }
    }

    /// Buys tables as if `time` had been spent on searching here, and puts building them first.
    #[cfg(feature = "cluster")]
    pub fn expect_effort(&self, time: Duration) {
        if let Some(account) = &self.account {
            account.pay_rent(time.saturating_sub(account.rent()));
            *self.build_allowance.lock() = Duration::MAX;
        }
    }

    pub fn has_tables(&self) -> bool {
        self.account.is_some()
    }

    pub fn is_building(&self) -> bool {
        self.account.as_ref().is_some_and(|account| account.is_building())
    }

    pub fn work(&self, slice: &TimeSlice, bounds: &Bounds) -> SliceStatus {
        let Some(account) = &self.account else { return self.ida.work(slice, bounds) };
        if self.build(account, slice) {
            return SliceStatus::Worked;
        }
        if let Some(guide) = account.guide() {
            self.ida.adopt(guide, bounds);
        }
        let started = Instant::now();
        let turn = self.ida.work(slice, bounds);
        let searched = started.elapsed();
        account.pay_rent(searched);
        self.change_allowance(|allowance| allowance.saturating_add(searched * BUILD_PER_SEARCH));
        if bounds.is_settled() {
            // Puzzles that take one slice must buy their tables too, if they come in numbers.
            self.build(account, &TimeSlice::new(searched, &Default::default()));
        }
        turn
    }

    fn build(&self, account: &Account, slice: &TimeSlice) -> bool {
        let (allowance, started) = (*self.build_allowance.lock(), Instant::now());
        let worked = !allowance.is_zero() && account.build(&slice.at_most(allowance));
        if worked {
            self.change_allowance(|allowance| allowance.saturating_sub(started.elapsed()));
        }
        worked
    }

    fn change_allowance(&self, change: impl FnOnce(Duration) -> Duration) {
        let mut allowance = self.build_allowance.lock();
        *allowance = change(*allowance);
    }
}
