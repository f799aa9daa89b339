//! IDA* together with the building of its pattern databases.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::iterations::Ida;
use crate::pdb::{PdbRegistry, ShapePdbs, Upgrades};
use crate::puzzle::Classic;
use crate::runtime::{SliceStatus, TimeSlice};
use crate::search::bounds::Bounds;

/// A job spends at most this many times its own search time on tables, so an easy puzzle never
/// waits for tables that other jobs have requested.
const BUILD_PER_SEARCH: u32 = 4;

/// The exact search of a classic puzzle.
pub(crate) struct IdaWithPdbs {
    pub ida: Ida,
    pdbs: Option<Arc<ShapePdbs>>,
    /// The time that this job may still give to tables.
    build_allowance: Mutex<Duration>,
}

impl IdaWithPdbs {
    pub fn new(classic: Classic, registry: &PdbRegistry, bounds: &Bounds) -> Self {
        let pdbs = registry.shape_pdbs(&classic.shape, classic.blank_home());
        let ida = Ida::new(classic, pdbs.as_ref().and_then(|pdbs| pdbs.collection()), bounds);
        Self { ida, pdbs, build_allowance: Mutex::default() }
    }

    /// Requests tables as if `time` had been spent on searching here, and builds them before
    /// searching.
    #[cfg(feature = "cluster")]
    pub fn assume_search_time(&self, time: Duration) {
        if let Some(pdbs) = &self.pdbs {
            pdbs.record_search_time(time.saturating_sub(pdbs.search_time()));
            *self.build_allowance.lock() = Duration::MAX;
        }
    }

    /// Whether pattern databases can serve this shape. None need be built yet.
    pub fn can_use_tables(&self) -> bool {
        self.pdbs.is_some()
    }

    pub fn is_building(&self) -> bool {
        self.pdbs.as_ref().is_some_and(|pdbs| pdbs.is_building())
    }

    pub fn upgrades(&self) -> Upgrades {
        self.pdbs.as_ref().map(|pdbs| pdbs.upgrades()).unwrap_or_default()
    }

    /// Spends the slice on tables that are due, if this solve may, and otherwise on searching.
    pub fn work(&self, slice: &TimeSlice, bounds: &Bounds) -> SliceStatus {
        let Some(pdbs) = &self.pdbs else { return self.ida.work(slice, bounds) };
        if self.build(pdbs, slice) {
            return SliceStatus::Worked;
        }
        if let Some(collection) = pdbs.collection() {
            self.ida.set_heuristic(collection, bounds);
        }
        let started = Instant::now();
        let status = self.ida.work(slice, bounds);
        let searched = started.elapsed();
        pdbs.record_search_time(searched);
        self.change_allowance(|allowance| allowance.saturating_add(searched * BUILD_PER_SEARCH));
        if bounds.is_settled() {
            // A stream of puzzles that each take one slice must get its tables built too.
            self.build(pdbs, &TimeSlice::new(searched, &Default::default()));
        }
        status
    }

    fn build(&self, pdbs: &ShapePdbs, slice: &TimeSlice) -> bool {
        let (allowance, started) = (*self.build_allowance.lock(), Instant::now());
        let worked = !allowance.is_zero() && pdbs.build(&slice.at_most(allowance));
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
