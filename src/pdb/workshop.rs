//! Turns plans into guides, by loading or building each piece once.

use std::hash::Hash;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::automaton::{self, Automaton};
use super::build::{self, SCRATCH_FACTOR};
use super::cache::{Cache, CachedTable};
use super::guide::Guide;
use super::layout::Layout;
use super::pages::Pages;
use super::pattern::{Pattern, PatternTable};
use super::plan::Plan;
use crate::pdb::limits::MAX_TABLE_BYTES;
use crate::puzzle::Shape;
use crate::runtime::{MemoryBudget, SharedCoroutine, SliceStatus, TimeSlice};

// Rough costs on one core. They only decide when a table is worth having.
const BUILD_NANOS_A_BYTE: f64 = 60.0;
const LOAD_NANOS_A_BYTE: f64 = 0.4;

/// Something being made, or made. None if it did not fit in memory.
type Piece<T> = Arc<SharedCoroutine<Option<T>>>;

/// Where tables come from.
pub(super) struct Workshop {
    cache: Option<Cache>,
    memory: MemoryBudget,
    layouts: Shelf<(Shape, usize), Arc<Layout>>,
    tables: Shelf<String, PatternTable>,
    automata: Shelf<String, Automaton>,
}

/// The pieces of one plan. They stay in memory for as long as an order has them.
pub(super) struct Order {
    plan: Plan,
    tables: Vec<Piece<PatternTable>>,
    automaton: Piece<Automaton>,
    /// How many tables have room for their scratch space at once.
    max_builders: usize,
}

impl Workshop {
    pub fn new(cache: Option<Cache>, memory: MemoryBudget) -> Self {
        Self { cache, memory, layouts: Shelf::new(), tables: Shelf::new(), automata: Shelf::new() }
    }

    /// Whether the plan leaves a quarter of the memory budget to everything else.
    pub fn has_room_for(&self, plan: &Plan) -> bool {
        self.max_builders(plan) > 0
    }

    /// The processor time that the missing pieces would take.
    pub fn cost(&self, plan: &Plan) -> Duration {
        let nanos = |&(pattern, bytes): &(Pattern, u64)| {
            let name = table_name(plan, pattern);
            let rate = match (self.tables.find(&name), self.cached(&name)) {
                (Some(_), _) => 0.0,
                (None, Some(_)) => LOAD_NANOS_A_BYTE,
                (None, None) => BUILD_NANOS_A_BYTE,
            };
            rate * bytes as f64
        };
        Duration::from_nanos(plan.tables.iter().map(nanos).sum::<f64>() as u64)
    }

    /// The plan's files, as far as they are in the cache.
    pub fn files(&self, plan: &Plan) -> impl Iterator<Item = CachedTable> {
        let tables = plan.tables.iter().map(|&(pattern, _)| table_name(plan, pattern));
        tables.chain([automaton_name(plan)]).filter_map(|name| self.cached(&name))
    }

    pub fn order(&self, plan: &Plan) -> Order {
        Order {
            tables: plan.tables.iter().map(|&(pattern, _)| self.table(plan, pattern)).collect(),
            automaton: self.automaton(plan),
            max_builders: self.max_builders(plan).max(1),
            plan: plan.clone(),
        }
    }

    fn max_builders(&self, plan: &Plan) -> usize {
        let spare = (self.memory.limit() / 4 * 3).saturating_sub(plan.bytes());
        (spare / (SCRATCH_FACTOR * plan.tables[0].1)) as usize
    }

    fn cached(&self, name: &str) -> Option<CachedTable> {
        self.cache.as_ref()?.find(name)
    }

    fn table(&self, plan: &Plan, pattern: Pattern) -> Piece<PatternTable> {
        let (grid, memory) = (plan.grid.clone(), self.memory.clone());
        let layout =
            self.layouts.find_or_start((grid.shape().clone(), pattern.tiles()), async move {
                Layout::new(grid, pattern.tiles(), &memory).await.map(Arc::new)
            });
        let (name, cache, memory) =
            (table_name(plan, pattern), self.cache.clone(), self.memory.clone());
        self.tables.find_or_start(name.clone(), async move {
            let layout = layout.finish().await.clone()?;
            let build = build::build(&layout, pattern, &memory);
            let bits = load_or(build, cache, &name, layout.words(), &memory).await?;
            Some(PatternTable { pattern, layout, bits })
        })
    }

    fn automaton(&self, plan: &Plan) -> Piece<Automaton> {
        let (grid, boards) = (plan.grid.clone(), plan.automaton_boards());
        let (name, cache, memory) = (automaton_name(plan), self.cache.clone(), self.memory.clone());
        self.automata.find_or_start(name.clone(), async move {
            let build = automaton::build(&grid, boards, &memory);
            let rows = load_or(build, cache, &name, MAX_TABLE_BYTES as usize / 8, &memory).await?;
            Some(Automaton { rows, directions: grid.steps().len() })
        })
    }
}

async fn load_or(
    build: impl Future<Output = Option<Pages>>,
    cache: Option<Cache>,
    name: &str,
    max_words: usize,
    memory: &MemoryBudget,
) -> Option<Arc<Pages>> {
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

fn table_name(plan: &Plan, pattern: Pattern) -> String {
    format!(
        "{}-{}tiles-{:08x}-{}",
        plan.grid.shape(),
        pattern.tiles(),
        pattern.homes,
        pattern.blank
    )
}

fn automaton_name(plan: &Plan) -> String {
    format!("{}-pruning-{}", plan.grid.shape(), plan.automaton_boards())
}

/// How an order stands.
pub(super) enum Delivery {
    Pending,
    Ready(Arc<Guide>),
    OutOfMemory,
}

impl Order {
    /// Works on a piece that no other thread has in hand. False if there is none.
    pub fn advance(&self, slice: &TimeSlice) -> bool {
        let pending = self.tables.iter().filter(|table| table.output().is_none());
        pending.take(self.max_builders).any(|table| table.advance(slice) == SliceStatus::Worked)
            || self.automaton.advance(slice) == SliceStatus::Worked
    }

    /// The share of the tables' bytes that is ready.
    pub fn progress(&self) -> f64 {
        let sized = self.tables.iter().zip(&self.plan.tables);
        let ready: u64 =
            sized.filter(|(table, _)| table.output().is_some()).map(|(_, (_, bytes))| bytes).sum();
        ready as f64 / self.plan.bytes() as f64
    }

    pub fn delivery(&self) -> Delivery {
        let failed = self.tables.iter().any(|table| matches!(table.output(), Some(None)));
        let tables: Option<Vec<_>> =
            self.tables.iter().map(|table| table.output()?.as_ref()).collect();
        match (self.automaton.output(), tables) {
            _ if failed => Delivery::OutOfMemory,
            (Some(None), _) => Delivery::OutOfMemory,
            (Some(Some(automaton)), Some(tables)) => {
                let find = |pattern| tables.iter().find(|table| table.pattern == pattern).copied();
                let table = |pattern| find(pattern).expect("the plan lists it").clone();
                Delivery::Ready(Arc::new(Guide::new(&self.plan, automaton.clone(), table)))
            }
            _ => Delivery::Pending,
        }
    }
}

/// Finds the pieces that someone still holds.
struct Shelf<K, T>(Mutex<FxHashMap<K, Weak<SharedCoroutine<Option<T>>>>>);

impl<K: Hash + Eq, T> Shelf<K, T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn find(&self, key: &K) -> Option<Piece<T>> {
        self.0.lock().get(key)?.upgrade()
    }

    fn find_or_start(
        &self,
        key: K,
        work: impl Future<Output = Option<T>> + Send + 'static,
    ) -> Piece<T> {
        let mut pieces = self.0.lock();
        let known = pieces.entry(key).or_default();
        known.upgrade().unwrap_or_else(|| {
            let piece = Arc::new(SharedCoroutine::new(work));
            *known = Arc::downgrade(&piece);
            piece
        })
    }
}
