//! Turns a [`CollectionSpec`] into a [`PdbCollection`]. Each table is loaded or built only once,
//! however many collections and threads want it.

use std::hash::Hash;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::FutureExt;
use itertools::{Itertools, chain};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::build::{self, SCRATCH_FACTOR};
use super::cache::{Cache, CachedTable};
use super::collection::{PdbCollection, TableSet};
use super::collection_spec::{CollectionSpec, StandardPartitions};
use super::database::{Pattern, PatternDatabase, PlacedPattern};
use super::limits::MAX_TABLE_BYTES;
use super::move_pruning::{self, PruningAutomaton};
use super::ranking::Ranking;
use super::slide_build;
use super::slide_table::{ColouredGoal, SequenceRanking, SlideTable};
use crate::puzzle::Shape;
use crate::runtime::HugePages;
use crate::runtime::{
    MemoryBudget, SLICE, SharedCoroutine, SliceStatus, TimeSlice, run_on_threads,
};

/// The rough cost on one core. It only decides when a table is worth having.
const BUILD_NANOS_PER_BYTE: f64 = 60.0;

/// A table that is being loaded or built, or is ready. Its output is None if that failed.
pub(super) type SharedBuild<T> = Arc<SharedCoroutine<Option<T>>>;

/// The processor time for loading the tables that are cached, and for building the others.
#[derive(Default)]
pub(super) struct Cost {
    pub load: Duration,
    pub build: Duration,
}

/// Finds tables in memory or in the cache, or builds them.
pub(super) struct PdbLoader {
    cache: Option<Cache>,
    memory: MemoryBudget,
    rankings: WeakCache<usize, Arc<Ranking>>,
    tables: WeakCache<String, PatternDatabase>,
    automata: WeakCache<String, PruningAutomaton>,
    slide_tables: WeakCache<ColouredGoal, SlideTable>,
}

/// The tables of one collection, ready or not. They stay in memory for as long as this exists.
pub(super) struct PendingCollection {
    spec: CollectionSpec,
    tables: Vec<SharedBuild<PatternDatabase>>,
    automaton: SharedBuild<PruningAutomaton>,
    /// How many tables have room for their scratch space at once.
    max_builders: usize,
}

impl PdbLoader {
    pub fn new(cache: Option<Cache>, memory: MemoryBudget) -> Self {
        let (rankings, tables, automata) = (WeakCache::new(), WeakCache::new(), WeakCache::new());
        Self { cache, memory, rankings, tables, automata, slide_tables: WeakCache::new() }
    }

    /// Whether the tables, and the scratch space to build one, fit their share of the budget.
    pub fn has_room_for(&self, spec: &CollectionSpec) -> bool {
        self.max_builders(spec) > 0
    }

    /// What it would take to get the databases that are not in memory.
    pub fn cost(&self, spec: &CollectionSpec) -> Cost {
        let mut cost = Cost::default();
        for &(pattern, bytes) in &spec.tables {
            let name = table_name(spec, pattern);
            let cache = self.cache.as_ref().filter(|cache| cache.find(&name).is_some());
            let time =
                |nanos_per_byte| Duration::from_nanos((nanos_per_byte * bytes as f64) as u64);
            match (self.tables.find(spec.grid.shape(), name), cache) {
                (Some(_), _) => {}
                (None, Some(cache)) => cost.load += time(cache.speed.nanos_per_byte()),
                (None, None) => cost.build += time(BUILD_NANOS_PER_BYTE),
            }
        }
        cost
    }

    /// Those of the collection's files that are in the cache.
    pub fn files(&self, spec: &CollectionSpec) -> impl Iterator<Item = CachedTable> {
        let tables = spec.tables.iter().map(|&(pattern, _)| table_name(spec, pattern));
        tables
            .chain([self.automaton_name(spec)])
            .filter_map(|name| self.cache.as_ref()?.find(&name))
    }

    /// The bytes of the finished tables that are in memory for `shape`.
    pub fn loaded_bytes(&self, shape: &Shape) -> u64 {
        let (tables, automata) = (self.tables.ready(shape), self.automata.ready(shape));
        let rankings = tables.iter().map(|table| &table.ranking).unique_by(|it| Arc::as_ptr(it));
        let pages = chain(tables.iter().map(|it| &it.bits), automata.iter().map(|it| &it.rows));
        let slide_tables = self.slide_tables.ready(shape);
        let pages = chain(pages, slide_tables.iter().map(|it| &it.entries));
        let sizes = chain(pages.map(|it| it.bytes().len()), rankings.map(|it| it.bytes()));
        sizes.sum::<usize>() as u64
    }

    pub fn request(&self, spec: &CollectionSpec) -> PendingCollection {
        PendingCollection {
            tables: spec.tables.iter().map(|&(pattern, _)| self.table(spec, pattern)).collect(),
            automaton: self.automaton(spec),
            max_builders: self.max_builders(spec).max(1),
            spec: spec.clone(),
        }
    }

    /// The last third of the budget is for the build, which needs three quarters of one table.
    pub fn has_room_for_slides(&self, bytes: u64) -> bool {
        bytes <= self.memory.limit() / 3 * 2
    }

    pub fn has_file(&self, goal: &ColouredGoal) -> bool {
        self.cache.as_ref().is_some_and(|cache| cache.find(&goal.name()).is_some())
    }

    pub fn slide_table(&self, shape: &Shape, goal: ColouredGoal) -> SharedBuild<SlideTable> {
        let (cache, memory) = (self.cache.clone(), self.memory.clone());
        self.slide_tables.find_or_start(shape, goal, async move {
            let ranking = Arc::new(SequenceRanking::new(&goal));
            let build = slide_build::build(goal, &ranking, &memory);
            let entries =
                load_or(build, cache, &goal.name(), goal.bytes() as usize / 8, &memory).await?;
            Some(SlideTable { ranking, entries })
        })
    }

    fn max_builders(&self, spec: &CollectionSpec) -> usize {
        // A pool comes on top of the standard tables.
        let quarters = if spec.standard.is_some() { 3 } else { 2 };
        let spare = (self.memory.limit() / 4 * quarters).saturating_sub(spec.bytes());
        (spare / (SCRATCH_FACTOR * spec.tables[0].1)) as usize
    }

    fn table(&self, spec: &CollectionSpec, pattern: Pattern) -> SharedBuild<PatternDatabase> {
        let (grid, memory) = (spec.grid.clone(), self.memory.clone());
        let ranking = self.rankings.find_or_start(spec.grid.shape(), pattern.tiles(), async move {
            Ranking::new(grid, pattern.tiles(), &memory).await.map(Arc::new)
        });
        let (name, cache, memory) =
            (table_name(spec, pattern), self.cache.clone(), self.memory.clone());
        self.tables.find_or_start(spec.grid.shape(), name.clone(), async move {
            let ranking = ranking.finish().await.clone()?;
            let build = build::build(&ranking, pattern, &memory);
            let bits = load_or(build, cache, &name, ranking.words(), &memory).await?;
            Some(PatternDatabase { pattern, ranking, bits })
        })
    }

    /// How many boards to search from each cell for the pruning automaton: a power of 4, chosen so
    /// that its build costs a fraction of the databases' and fits a quarter of the budget.
    fn automaton_boards(&self, spec: &CollectionSpec) -> usize {
        const TABLE_BYTES_PER_BOARD: u64 = 8;
        let worthwhile =
            spec.bytes() / TABLE_BYTES_PER_BOARD / spec.grid.shape().cell_count() as u64;
        let fitting = self.memory.limit() / 4 / move_pruning::SCRATCH_BYTES_PER_BOARD;
        1 << (worthwhile.min(fitting).clamp(1 << 6, 1 << 20).ilog2() & !1)
    }

    fn automaton_name(&self, spec: &CollectionSpec) -> String {
        format!("{}-pruning-{}", spec.grid.shape(), self.automaton_boards(spec))
    }

    fn automaton(&self, spec: &CollectionSpec) -> SharedBuild<PruningAutomaton> {
        let (grid, boards) = (spec.grid.clone(), self.automaton_boards(spec));
        let (name, cache, memory) =
            (self.automaton_name(spec), self.cache.clone(), self.memory.clone());
        self.automata.find_or_start(spec.grid.shape(), name.clone(), async move {
            let build = move_pruning::build(&grid, boards, &memory);
            let rows = load_or(build, cache, &name, MAX_TABLE_BYTES as usize / 8, &memory).await?;
            Some(PruningAutomaton { rows, directions: grid.steps().len() })
        })
    }
}

async fn load_or(
    build: impl Future<Output = Option<HugePages>>,
    cache: Option<Cache>,
    name: &str,
    max_words: usize,
    memory: &MemoryBudget,
) -> Option<Arc<HugePages>> {
    if let Some(cache) = &cache
        && let Some(pages) = cache.load(name, max_words, memory).await
    {
        return Some(Arc::new(pages));
    }
    let pages = build.await?;
    tracing::debug!(name, bytes = pages.bytes().len(), "built a table");
    if let Some(cache) = &cache {
        cache.save(name, &pages).await;
    }
    Some(Arc::new(pages))
}

fn table_name(spec: &CollectionSpec, pattern: Pattern) -> String {
    let Pattern { homes, blank } = pattern;
    format!("{}-{}tiles-{homes:08x}-{blank}-excess", spec.grid.shape(), pattern.tiles())
}

/// The tables of a [`CollectionSpec`], and its standard partitions if it has any.
#[derive(Clone)]
pub(super) struct LoadedTier {
    pub tables: Arc<TableSet>,
    pub collection: Option<Arc<PdbCollection>>,
}

impl LoadedTier {
    fn new(spec: &CollectionSpec, tables: TableSet) -> Self {
        let collection = spec.standard.as_ref().map(|standard| {
            let StandardPartitions { blank_home, partitions, slots } = standard;
            let place = |homes| {
                let slot = slots.iter().find(|slot| slot.homes == homes)?;
                let table = tables.databases.iter().find(|it| it.pattern == slot.pattern)?;
                Some(PlacedPattern::new(table, slot.symmetry))
            };
            let place = |homes| place(homes).expect("the spec lists it");
            Arc::new(PdbCollection::new(&tables, *blank_home, partitions, place))
        });
        Self { tables: Arc::new(tables), collection }
    }
}

/// The state of a [`PendingCollection`].
pub(super) enum LoadStatus {
    Pending,
    Ready(LoadedTier),
    /// Memory was lacking, or a build panicked.
    Failed,
}

impl PendingCollection {
    /// Works on a table that no other thread is working on. False if there is none.
    pub fn advance(&self, slice: &TimeSlice) -> bool {
        let pending = self.tables.iter().filter(|table| table.output().is_none());
        pending.take(self.max_builders).any(|table| table.advance(slice) == SliceStatus::Worked)
            || self.automaton.advance(slice) == SliceStatus::Worked
    }

    /// Makes the collection, and calls `report` between slices. None if that fails.
    pub fn finish(&self, threads: usize, report: impl FnMut()) -> Option<LoadedTier> {
        let work = || match self.status() {
            LoadStatus::Pending if self.advance(&TimeSlice::new(SLICE, &Default::default())) => {
                SliceStatus::Worked
            }
            LoadStatus::Pending => SliceStatus::Idle,
            _ => SliceStatus::Finished,
        };
        run_on_threads(threads, work, report);
        let LoadStatus::Ready(collection) = self.status() else { return None };
        Some(collection)
    }

    /// The estimated bytes of the databases that are ready.
    pub fn ready_bytes(&self) -> u64 {
        let sized = self.tables.iter().zip(&self.spec.tables);
        sized.filter(|(table, _)| table.output().is_some()).map(|(_, (_, bytes))| bytes).sum()
    }

    pub fn status(&self) -> LoadStatus {
        let failed = self.tables.iter().any(|table| matches!(table.output(), Some(None)));
        let tables: Option<Vec<_>> =
            self.tables.iter().map(|table| table.output()?.as_ref()).collect();
        match (self.automaton.output(), tables) {
            _ if failed => LoadStatus::Failed,
            (Some(None), _) => LoadStatus::Failed,
            (Some(Some(automaton)), Some(tables)) => {
                let (grid, automaton) = (self.spec.grid.clone(), automaton.clone());
                let databases = tables.into_iter().cloned().collect();
                LoadStatus::Ready(LoadedTier::new(
                    &self.spec,
                    TableSet { grid, automaton, databases },
                ))
            }
            _ => LoadStatus::Pending,
        }
    }
}

/// Finds the builds that some [`PendingCollection`] still holds.
struct WeakCache<K, T>(Mutex<FxHashMap<(Shape, K), WeakBuild<T>>>);

type WeakBuild<T> = Weak<SharedCoroutine<Option<T>>>;

impl<K: Hash + Eq, T: Clone> WeakCache<K, T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn find(&self, shape: &Shape, key: K) -> Option<SharedBuild<T>> {
        self.0.lock().get(&(shape.clone(), key))?.upgrade()
    }

    /// The outputs of the finished builds for `shape`.
    fn ready(&self, shape: &Shape) -> Vec<T> {
        let builds = self.0.lock();
        let of_shape = builds.iter().filter(|((key, _), _)| key == shape);
        of_shape.filter_map(|(_, build)| build.upgrade()?.output()?.clone()).collect()
    }

    /// A panic in `work` makes its output None. Otherwise every thread that went on with the build
    /// would panic too, in jobs that have nothing to do with the first.
    fn find_or_start(
        &self,
        shape: &Shape,
        key: K,
        work: impl Future<Output = Option<T>> + Send + 'static,
    ) -> SharedBuild<T> {
        let mut builds = self.0.lock();
        let known = builds.entry((shape.clone(), key)).or_default();
        known.upgrade().unwrap_or_else(|| {
            let work = AssertUnwindSafe(work).catch_unwind().map(|output| {
                output.inspect_err(|_| tracing::error!("a table build panicked")).ok().flatten()
            });
            let build = Arc::new(SharedCoroutine::new(work));
            *known = Arc::downgrade(&build);
            build
        })
    }
}
