//! When to build or load stronger tables.
//!
//! Nobody knows how much more searching is to come (in online algorithms, this is the ski-rental
//! problem). So a collection is made once the time spent on searching its shape reaches a fixed
//! fraction of its cost. Easy puzzles then never pay for large tables, and hard ones lose only a
//! constant factor.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::build_plan::BuildPlan;
use super::cache::Cache;
use super::collection::{PdbCollection, TableSet};
use super::collection_spec::CollectionSpec;
use super::loader::{Cost, LoadStatus, LoadedTier, PdbLoader, PendingCollection};
use super::pool;
use super::slide_heuristic::SlidePdbs;
use super::slide_table::MAX_SLIDE_CELLS;
use crate::puzzle::geometry::bitboard::Bitboard;
use crate::puzzle::{Cell, Shape};
use crate::runtime::coroutine::run_to_completion;
use crate::runtime::{MemoryBudget, Reclaim, SharedCoroutine, SliceStatus, TimeSlice};

/// A collection is requested once search time >= its cost / this. It is more than 1 because the
/// next iteration of a search costs several times as much as all those before it.
const COST_PER_SEARCH_TIME: u32 = 3;

/// Building a pool counts this many times, so that it lengthens a first run by only a fraction.
const POOL_BUILD_FACTOR: u32 = 6;

/// Below this search time, even listing the tiers would cost too much.
const FIRST_CHECK: Duration = Duration::from_micros(300);

/// What a series of tiers is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// The standard collections for boards whose blank ends on this cell.
    BlankHome(Cell),
    /// The [pools](pool), from which partitions are chosen for hard boards.
    Pool,
}

/// The tables of one engine, by shape and purpose.
pub(crate) struct PdbRegistry {
    loader: Arc<PdbLoader>,
    shapes: Mutex<FxHashMap<(Shape, Purpose), Arc<ShapePdbs>>>,
    /// For the multi-tile metric, by shape and home of the blank.
    slides: Mutex<FxHashMap<(Shape, Cell), Arc<SlidePdbs>>>,
}

impl PdbRegistry {
    pub fn new(cache: Option<Cache>, memory: &MemoryBudget) -> Arc<Self> {
        let loader = Arc::new(PdbLoader::new(cache, memory.clone()));
        let registry =
            Arc::new(Self { loader, shapes: Mutex::default(), slides: Mutex::default() });
        memory.reclaim_from(Arc::downgrade(&registry) as _);
        registry
    }

    /// None if the shape has only one axis, or too many cells.
    pub fn shape_pdbs(&self, shape: &Shape, purpose: Purpose) -> Option<Arc<ShapePdbs>> {
        let key = (shape.clone(), purpose);
        let mut shapes = self.shapes.lock();
        if let Some(shape_pdbs) = shapes.get(&key) {
            return Some(shape_pdbs.clone());
        }
        let shape_pdbs = ShapePdbs::new(self.loader.clone(), Bitboard::of(shape)?, purpose);
        Some(shapes.entry(key).or_insert(Arc::new(shape_pdbs)).clone())
    }

    /// None unless the shape has two axes and few enough cells.
    pub fn slide_pdbs(&self, shape: &Shape, blank_home: Cell) -> Option<Arc<SlidePdbs>> {
        let new = || Arc::new(SlidePdbs::new(self.loader.clone(), shape, blank_home));
        (shape.axes() == 2 && shape.cell_count() <= MAX_SLIDE_CELLS).then(|| {
            self.slides.lock().entry((shape.clone(), blank_home)).or_insert_with(new).clone()
        })
    }

    /// Every tier and pool that boards of this kind could use within the memory budget. None if
    /// the shape has only one axis, or too many cells.
    pub fn plan(&self, shape: &Shape, blank_home: Cell) -> Option<BuildPlan<'_>> {
        let mut specs = Vec::new();
        for purpose in [Purpose::BlankHome(blank_home), Purpose::Pool] {
            let pdbs = self.shape_pdbs(shape, purpose)?;
            specs.extend(pdbs.within_budget(run_to_completion(pdbs.tiers.finish())));
        }
        Some(BuildPlan { loader: &self.loader, specs })
    }

    /// The shapes that have tables in memory or on the way, sorted by their sides.
    pub fn loaded(&self) -> Vec<LoadedTables> {
        let (shapes, slides) = (self.shapes.lock(), self.slides.lock());
        let of_steps = shapes.iter().map(|((shape, _), pdbs)| (shape, pdbs.is_building()));
        let of_slides = slides.iter().map(|((shape, _), pdbs)| (shape, pdbs.is_building()));
        let by_shape = of_steps.chain(of_slides).into_group_map();
        let loaded = by_shape.into_iter().map(|(shape, are_building)| LoadedTables {
            shape: shape.clone(),
            bytes: self.loader.loaded_bytes(shape),
            building: are_building.contains(&true),
        });
        let loaded = loaded.filter(|tables| tables.bytes > 0 || tables.building);
        loaded.sorted_by(|a, b| a.shape.sides().cmp(b.shape.sides())).collect()
    }
}

/// The tables in memory for one shape. They are counted together, because goals with the blank on
/// different cells share some of them.
pub(crate) struct LoadedTables {
    pub shape: Shape,
    pub bytes: u64,
    /// Whether stronger ones are being built or loaded.
    pub building: bool,
}

impl Reclaim for PdbRegistry {
    fn evict_one(&self) -> bool {
        if self.slides.lock().extract_if(|_, pdbs| Arc::strong_count(pdbs) == 1).next().is_some() {
            return true;
        }
        let mut shapes = self.shapes.lock();
        let unused = shapes.iter().filter(|(_, shape_pdbs)| Arc::strong_count(shape_pdbs) == 1);
        let oldest = unused.min_by_key(|(_, shape_pdbs)| shape_pdbs.state.lock().last_used);
        oldest.map(|(key, _)| key.clone()).is_some_and(|key| shapes.remove(&key).is_some())
    }
}

/// The tier in use for one shape and purpose, and its upgrades. All jobs share it.
pub(crate) struct ShapePdbs {
    loader: Arc<PdbLoader>,
    purpose: Purpose,
    /// Lists the tiers, which for pools takes many slices.
    tiers: SharedCoroutine<Vec<CollectionSpec>>,
    state: Mutex<UpgradeState>,
}

struct UpgradeState {
    /// Processor time spent on searching, over all jobs.
    search_time: Duration,
    /// The search time at which to look for an upgrade again.
    next_check: Duration,
    /// The search time at which the cheapest upgrade was due, at the last check.
    next_due: Duration,
    last_used: Instant,
    /// The tiers that are stronger than the one in use, once they have been listed.
    upgrades: Option<Vec<CollectionSpec>>,
    /// The collection that is being loaded or built, and its index in `upgrades`.
    pending: Option<(Arc<PendingCollection>, usize)>,
    /// The collection in use. The second field holds strong references to its tables, so that the
    /// loader's weak cache still finds them for other homes of the blank.
    current: Option<(LoadedTier, Arc<PendingCollection>)>,
}

/// The tiers that are stronger than the one in use, and fit the memory budget.
#[derive(Clone, Copy, Default)]
pub(crate) struct Upgrades {
    pub count: usize,
    /// The further processor time of search after which the first of them is requested.
    pub due_in: Duration,
}

impl ShapePdbs {
    fn new(loader: Arc<PdbLoader>, grid: Bitboard, purpose: Purpose) -> Self {
        let state = UpgradeState {
            search_time: Duration::ZERO,
            next_check: FIRST_CHECK,
            next_due: Duration::ZERO,
            last_used: Instant::now(),
            upgrades: None,
            pending: None,
            current: None,
        };
        let tiers = SharedCoroutine::new(async move {
            match purpose {
                Purpose::BlankHome(home) => CollectionSpec::tiers(&grid, home),
                Purpose::Pool => pool::list(grid).await,
            }
        });
        Self { loader, purpose, tiers, state: Mutex::new(state) }
    }

    /// The standard collection of the strongest tier that is ready.
    pub fn collection(&self) -> Option<Arc<PdbCollection>> {
        self.current()?.collection
    }

    /// The tables of the strongest tier that is ready.
    pub fn tables(&self) -> Option<Arc<TableSet>> {
        Some(self.current()?.tables)
    }

    fn current(&self) -> Option<LoadedTier> {
        let mut state = self.state.lock();
        state.last_used = Instant::now();
        state.current.as_ref().map(|(tier, _)| tier.clone())
    }

    /// Whether it has tables, and no stronger ones fit the memory budget.
    pub fn is_complete(&self) -> bool {
        let state = self.state.lock();
        state.current.is_some() && state.upgrades.as_ref().is_some_and(Vec::is_empty)
    }

    /// Records processor time spent on searching, and requests stronger tables if they are due.
    pub fn record_search_time(&self, time: Duration) {
        let mut state = self.state.lock();
        state.search_time = state.search_time.saturating_add(time);
        self.request_upgrade_if_due(&mut state);
    }

    #[cfg(feature = "cluster")]
    pub fn search_time(&self) -> Duration {
        self.state.lock().search_time
    }

    pub fn is_building(&self) -> bool {
        self.state.lock().pending.is_some()
    }

    pub fn upgrades(&self) -> Upgrades {
        let state = self.state.lock();
        let count = state.upgrades.as_ref().map_or(1, Vec::len);
        Upgrades { count, due_in: state.next_due.saturating_sub(state.search_time) }
    }

    /// Works on the requested tables. False if there is nothing for this thread to do.
    pub fn build(&self, slice: &TimeSlice) -> bool {
        if self.tiers.output().is_none() {
            let is_due = self.state.lock().search_time >= FIRST_CHECK;
            let worked = is_due && self.tiers.advance(slice) == SliceStatus::Worked;
            self.request_upgrade_if_due(&mut self.state.lock());
            return worked;
        }
        let Some((loading, tier)) = self.state.lock().pending.clone() else { return false };
        let worked = loading.advance(slice);
        let collection = match loading.status() {
            LoadStatus::Pending => return worked,
            LoadStatus::Ready(collection) => Some(collection),
            LoadStatus::Failed => None,
        };
        let mut state = self.state.lock();
        if state.pending.take_if(|(pending, _)| Arc::ptr_eq(pending, &loading)).is_none() {
            return worked; // Another thread has dealt with it.
        }
        let UpgradeState { upgrades, pending, current, search_time, next_check, .. } = &mut *state;
        let upgrades = upgrades.get_or_insert_default();
        if let Some(collection) = collection {
            upgrades.drain(..=tier);
            *current = Some((collection, loading));
        } else {
            // Fall back on the tier below, and try this one again when the search time has doubled.
            // The failed builds are dropped first, or the loader would find them again.
            drop(loading);
            tracing::debug!(bytes = upgrades[tier].bytes(), "tables could not be made");
            *next_check = search_time.saturating_mul(2);
            *pending =
                tier.checked_sub(1).map(|tier| (self.loader.request(&upgrades[tier]).into(), tier));
        }
        worked
    }

    /// Requests the strongest tier that the search time justifies, if there is one.
    fn request_upgrade_if_due(&self, state: &mut UpgradeState) {
        let is_due = state.pending.is_none() && state.search_time >= state.next_check;
        let Some(tiers) = self.tiers.output().filter(|_| is_due) else { return };
        let upgrades = state.upgrades.get_or_insert_with(|| self.within_budget(tiers));
        let due_time = |spec| {
            let Cost { load, build } = self.loader.cost(spec);
            match self.purpose {
                Purpose::BlankHome(_) => (load + build) / COST_PER_SEARCH_TIME,
                // A pool gains only a small factor, and a larger pool less than the first.
                Purpose::Pool => {
                    (load + build * POOL_BUILD_FACTOR) * if state.current.is_none() { 1 } else { 2 }
                }
            }
        };
        let due_times: Vec<_> = upgrades.iter().map(due_time).collect();
        let strongest_due = due_times.iter().rposition(|&due| due <= state.search_time);
        state.pending =
            strongest_due.map(|tier| (Arc::new(self.loader.request(&upgrades[tier])), tier));
        state.next_due = due_times.into_iter().min().unwrap_or(Duration::MAX);
        if state.pending.is_none() {
            // Costs fall when another process fills the cache, so check again before long.
            let soon = state.search_time.saturating_mul(2);
            state.next_check =
                if upgrades.is_empty() { Duration::MAX } else { state.next_due.min(soon) };
        }
    }

    fn within_budget(&self, tiers: &[CollectionSpec]) -> Vec<CollectionSpec> {
        tiers.iter().filter(|spec| self.loader.has_room_for(spec)).cloned().collect()
    }
}
