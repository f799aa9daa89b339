//! The distance tables of whole connected components, which an engine keeps for later puzzles.
//!
//! Many layouts in a collection can be turned into each other by moves, and so can all the boards
//! of one game. A table answers any of them at once. It costs about two searches, so one is built
//! only when earlier searches of the same layout have cost that much too.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::distances::Distances;
use super::space::{BlockSpace, Layout};
use crate::runtime::{MemoryBudget, Reclaim};

const MAX_LAYOUTS: usize = 32;
const MAX_TABLES_PER_LAYOUT: usize = 64;

/// The states of the largest component that gets a table.
const MAX_STATES: usize = 1 << 22;

/// The layouts that were searched last, the latest first.
#[derive(Default)]
pub(crate) struct ComponentCache(Mutex<VecDeque<Entry>>);

struct Entry {
    layout: Layout,
    tables: VecDeque<Arc<dyn Distances>>,
    /// The states that searches have visited, less those visited for tables.
    credit: usize,
    /// The last attempt at a table gave up after this many states.
    given_up_at: usize,
}

impl ComponentCache {
    pub fn new(memory: &MemoryBudget) -> Arc<Self> {
        let cache = Arc::new(Self::default());
        memory.reclaim_from(Arc::downgrade(&cache) as _);
        cache
    }

    /// The table that has the start.
    pub(super) fn find(&self, space: &BlockSpace) -> Option<Arc<dyn Distances>> {
        self.with_entry(space, |entry| {
            entry.tables.iter().find(|table| table.get(&space.start).is_some()).cloned()
        })
    }

    /// Records a search that has found its goal among `visited` states. Returns how many more it may
    /// visit in the hope of exhausting its component, before [`Self::record_attempt`].
    pub(super) fn record_search(&self, space: &BlockSpace, visited: usize) -> usize {
        self.with_entry(space, |entry| {
            let is_due = entry.credit >= entry.given_up_at && visited < MAX_STATES;
            let allowance = if is_due { std::mem::take(&mut entry.credit) } else { 0 };
            entry.credit += visited;
            allowance.min(MAX_STATES - visited.min(MAX_STATES))
        })
    }

    /// Takes the table, or else learns that `allowance` was too small. What a table did not need
    /// is not given back, since building it costs as much again.
    pub(super) fn record_attempt(
        &self,
        space: &BlockSpace,
        allowance: usize,
        table: Option<Arc<dyn Distances>>,
    ) {
        self.with_entry(space, |entry| match table {
            Some(table) => {
                entry.tables.truncate(MAX_TABLES_PER_LAYOUT - 1);
                entry.tables.push_front(table);
                entry.given_up_at = 0;
            }
            None => entry.given_up_at = 2 * allowance,
        });
    }

    fn with_entry<T>(&self, space: &BlockSpace, work: impl FnOnce(&mut Entry) -> T) -> T {
        let mut entries = self.0.lock();
        let known = entries.iter().position(|entry| entry.layout == space.layout);
        let entry = known.and_then(|index| entries.remove(index)).unwrap_or_else(|| Entry {
            layout: space.layout.clone(),
            tables: VecDeque::new(),
            credit: 0,
            given_up_at: 0,
        });
        entries.truncate(MAX_LAYOUTS - 1);
        entries.push_front(entry);
        work(&mut entries[0])
    }
}

impl Reclaim for ComponentCache {
    fn evict_one(&self) -> bool {
        self.0.lock().iter_mut().rev().any(|entry| entry.tables.pop_back().is_some())
    }
}
