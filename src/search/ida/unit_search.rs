//! A cluster worker's search of some subtrees, with the partitions that the daemon has chosen.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::Mutex;

use super::frontier::Frontier;
use super::iterations::Ida;
use crate::pdb::{
    MAX_PARTITIONS, Partition, PdbCollection, PdbRegistry, Purpose, ShapePdbs, TableSet,
    is_partition_of,
};
use crate::puzzle::Classic;
use crate::runtime::{SliceStatus, TimeSlice};
use crate::search::bounds::Bounds;

pub(crate) struct UnitSearch {
    pub ida: Ida,
    /// The standard collections and the pools. It is empty if the shape has no tables.
    tables: Vec<Arc<ShapePdbs>>,
    partitions: Vec<Partition>,
    /// The number of tables that the present heuristic was made from.
    table_count: Mutex<usize>,
}

impl UnitSearch {
    /// `frontier` must be valid for `classic`. The tables are those that a search of `job_time`
    /// would have made due.
    pub fn new(
        classic: Classic,
        frontier: Frontier,
        partitions: Vec<Partition>,
        job_time: Duration,
        registry: &PdbRegistry,
        bounds: &Bounds,
    ) -> Self {
        let purposes = [Purpose::BlankHome(classic.blank_home()), Purpose::Pool];
        let tables =
            purposes.iter().filter_map(|&it| registry.shape_pdbs(&classic.shape, it)).collect_vec();
        for pdbs in &tables {
            pdbs.record_search_time(job_time.saturating_sub(pdbs.search_time()));
        }
        let ida = Ida::new(classic, None, bounds);
        ida.restrict_to(frontier);
        Self { ida, tables, partitions, table_count: Mutex::default() }
    }

    /// Spends the slice on tables that are due, or else on searching.
    pub fn work(&self, slice: &TimeSlice, bounds: &Bounds) -> SliceStatus {
        if self.tables.iter().any(|pdbs| pdbs.build(slice)) {
            return SliceStatus::Worked;
        }
        self.use_new_tables(bounds);
        let started = Instant::now();
        let status = self.ida.work(slice, bounds);
        self.tables.iter().for_each(|pdbs| pdbs.record_search_time(started.elapsed()));
        status
    }

    fn use_new_tables(&self, bounds: &Bounds) {
        let sets = self.tables.iter().filter_map(|pdbs| pdbs.tables()).collect_vec();
        let (mut known, count) = (self.table_count.lock(), TableSet::count(&sets));
        if std::mem::replace(&mut *known, count) != count
            && let Some(pdbs) = self.collection(&TableSet::union(&sets))
        {
            self.ida.set_heuristic(Arc::new(pdbs), bounds);
        }
    }

    /// The daemon's partitions for which there are tables here, and then the standard ones.
    fn collection(&self, tables: &TableSet) -> Option<PdbCollection> {
        let blank_home = self.ida.board().blank_home();
        let (placed, tiles) =
            (tables.placements(blank_home), tables.grid.all() & !(1 << blank_home));
        let standard =
            self.tables[0].collection().map(|it| it.partition_homes()).unwrap_or_default();
        let is_usable = |partition: &&Partition| {
            is_partition_of(partition, tiles) && partition.iter().all(|it| placed.contains_key(it))
        };
        let usable = self.partitions.iter().chain(&standard).filter(is_usable).unique();
        let partitions = usable.take(MAX_PARTITIONS).cloned().collect_vec();
        (!partitions.is_empty()).then(|| {
            PdbCollection::new(tables, blank_home, &partitions, |homes| placed[&homes].clone())
        })
    }
}
