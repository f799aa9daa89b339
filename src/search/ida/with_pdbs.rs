//! IDA* together with the building and choosing of its pattern databases.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::Mutex;

use super::chooser::{Chooser, FIRST_CHOICE};
use super::iterations::Ida;
use crate::pdb::{PdbRegistry, Purpose, ShapePdbs, TableSet, Upgrades};
use crate::puzzle::Classic;
use crate::runtime::{MemoryBudget, SliceStatus, TimeSlice};
use crate::search::bounds::Bounds;

/// A job spends at most this many times its own search time on tables, so an easy puzzle never
/// waits for tables that other jobs have requested.
const BUILD_PER_SEARCH: u32 = 4;

/// The exact search of a classic puzzle.
pub(crate) struct IdaWithPdbs {
    pub ida: Ida,
    tables: Option<Tables>,
    chooser: Chooser,
    times: Mutex<Times>,
}

struct Tables {
    /// The standard collections for a search from the start, and for one from the goal.
    standard: [Arc<ShapePdbs>; 2],
    pool: Arc<ShapePdbs>,
}

#[derive(Clone, Copy, Default)]
struct Times {
    searched: Duration,
    /// The time that this job may still give to tables.
    build_allowance: Duration,
}

impl IdaWithPdbs {
    pub fn new(
        classic: Classic,
        registry: &PdbRegistry,
        memory: &MemoryBudget,
        bounds: &Bounds,
    ) -> Self {
        let find = |purpose| registry.shape_pdbs(&classic.shape, purpose);
        let tables = find(Purpose::Pool).and_then(|pool| {
            let standard = |home| find(Purpose::BlankHome(home));
            let standard = [standard(classic.blank_home())?, standard(classic.blank)?];
            Some(Tables { standard, pool })
        });
        let pdbs = tables.as_ref().and_then(|tables| tables.standard[0].collection());
        let (ida, chooser) = (Ida::new(classic, pdbs, bounds), Chooser::new(memory));
        Self { ida, tables, chooser, times: Mutex::default() }
    }

    /// Whether pattern databases can serve this shape. None need be built yet.
    pub fn can_use_tables(&self) -> bool {
        self.tables.is_some()
    }

    pub fn is_building(&self) -> bool {
        self.tables.iter().flat_map(|tables| self.wanted(tables)).any(|it| it.is_building())
    }

    /// The stronger standard collections to come. A larger pool gains too little to count.
    pub fn upgrades(&self) -> Upgrades {
        let tables = self.tables.as_ref().filter(|_| self.chooser.chosen().is_none());
        tables.map(|tables| self.standard(tables).upgrades()).unwrap_or_default()
    }

    /// Spends the slice on tables or a choice of partitions if one is due, or else on searching.
    pub fn work(&self, slice: &TimeSlice, bounds: &Bounds) -> SliceStatus {
        let Some(tables) = &self.tables else { return self.ida.work(slice, bounds) };
        if self.build(tables, slice) || self.chooser.work(&self.ida, slice, bounds) {
            return SliceStatus::Worked;
        }
        if let Some(pdbs) = self.chooser.chosen().or_else(|| self.standard(tables).collection()) {
            self.ida.set_heuristic(pdbs, bounds);
        }
        let started = Instant::now();
        let status = self.ida.work(slice, bounds);
        let searched = started.elapsed();
        self.record_search_time(tables, searched, bounds);
        if bounds.is_settled() {
            // A stream of puzzles that each take one slice must get its tables built too.
            self.build(tables, &TimeSlice::new(searched, &Default::default()));
        }
        status
    }

    fn standard<'t>(&self, tables: &'t Tables) -> &'t ShapePdbs {
        &tables.standard[usize::from(self.ida.is_backward())]
    }

    /// The tables that this job would gain from: the standard ones until it has partitions of its
    /// own, and the pool once it has proven hard.
    fn wanted<'t>(&self, tables: &'t Tables) -> impl Iterator<Item = &'t ShapePdbs> {
        let standard = self.chooser.chosen().is_none().then(|| self.standard(tables));
        let pool = (self.times.lock().searched >= FIRST_CHOICE).then_some(&*tables.pool);
        standard.into_iter().chain(pool)
    }

    fn record_search_time(&self, tables: &Tables, time: Duration, bounds: &Bounds) {
        self.wanted(tables).for_each(|pdbs| pdbs.record_search_time(time));
        let mut times = self.times.lock();
        times.searched = times.searched.saturating_add(time);
        times.build_allowance = times.build_allowance.saturating_add(time * BUILD_PER_SEARCH);
        let searched = times.searched;
        drop(times);

        // A choice among weak tables would soon be out of date.
        let has_strong_tables =
            || tables.pool.tables().is_some() || self.standard(tables).is_complete();
        if searched >= FIRST_CHOICE && has_strong_tables() {
            let all = tables.standard.iter().chain([&tables.pool]);
            let sets = all.filter_map(|pdbs| pdbs.tables()).collect_vec();
            let count = TableSet::count(&sets);
            self.chooser
                .start_if_due(&self.ida, bounds, searched, count, || TableSet::union(&sets));
        }
    }

    fn build(&self, tables: &Tables, slice: &TimeSlice) -> bool {
        let (allowance, started) = (self.times.lock().build_allowance, Instant::now());
        let worked = !allowance.is_zero()
            && self.wanted(tables).any(|pdbs| pdbs.build(&slice.at_most(allowance)));
        if worked {
            let allowance = &mut self.times.lock().build_allowance;
            *allowance = allowance.saturating_sub(started.elapsed());
        }
        worked
    }
}
