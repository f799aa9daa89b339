//! A board with everything that is computed for it, and the memory that this takes.

use bytesize::ByteSize;
use parking_lot::Mutex;

use super::blank_search::BlankSearch;
use super::detours::DetourCosts;
use super::distance_cache::{DistanceCache, TableKey};
use super::grid::{BadQuery, Grid, Query, ValidQuery};
use super::limits::MAX_IDLE_WORKSPACES;
use super::open_list::IndexedOpenList;
use super::search::{PieceGraph, QuerySearch, Workspace};
use super::topology::Topology;
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::{MemoryBudget, Reservation};

pub(super) struct PreparedBoard {
    pub grid: Grid,
    pub graph: PieceGraph,
    cache: DistanceCache,
    idle_workspaces: Mutex<Vec<Workspace>>,
    memory: MemoryBudget,
    _reservation: Reservation,
}

/// The fewest moves, or `None` if the target is out of reach.
pub(crate) type QueryResult = Result<Option<u64>, BadQuery>;

/// The memory budget has no room for a board, or for a search on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the memory budget has no room for the {} that this board needs", ByteSize(*.needed))]
pub(crate) struct OutOfMemory {
    /// For a search, this includes the board.
    pub needed: u64,
}

/// The grid itself takes one byte.
pub(super) const BYTES_PER_CELL: usize =
    1 + Topology::BYTES_PER_CELL + DetourCosts::BYTES_PER_CELL + DistanceCache::BYTES_PER_CELL;

/// The piece's search has four nodes for each cell, and the blank's has one.
pub(super) const WORKSPACE_BYTES_PER_CELL: usize = 5 * IndexedOpenList::BYTES_PER_NODE;

/// The memory that does not grow with the board. It matters when there are many tiny boards.
const OVERHEAD_BYTES: usize = 1024;

impl PreparedBoard {
    pub async fn new(grid: Grid, memory: MemoryBudget) -> Result<Self, OutOfMemory> {
        let _reservation = reserve(&memory, grid.cells().len() * BYTES_PER_CELL)?;
        let counter = &mut YieldCounter::default();
        let topology = Topology::new(&grid, counter).await;
        let graph = PieceGraph { topology, detours: DetourCosts::new(&grid, counter).await };
        let cache = DistanceCache::new(grid.cells().len(), counter).await;
        Ok(Self { grid, graph, cache, idle_workspaces: Mutex::default(), memory, _reservation })
    }

    pub async fn distances(&self, queries: &[Query]) -> Result<Vec<QueryResult>, OutOfMemory> {
        let mut space = self.take_workspace()?;
        let mut distances = Vec::with_capacity(queries.len());
        for &query in queries {
            distances.push(match self.grid.validate(query) {
                Ok(query) => Ok(self.distance(&mut space, query).await),
                Err(fault) => Err(fault),
            });
            space.blank.counter.step().await;
        }
        self.return_workspace(space);
        Ok(distances)
    }

    async fn distance(&self, space: &mut Workspace, query: ValidQuery) -> Option<u64> {
        if query.piece == query.target {
            return Some(0);
        }
        let mut search = self.search(query)?;
        let steps_before = space.blank.counter.steps();
        let distance = match self.cache.get(TableKey::Target(query.target), query.piece) {
            Some(remaining) => search.distance_given(space, remaining).await,
            None => search.run(space).await.1,
        };
        let piece_steps = space.blank.counter.steps() - steps_before - search.approach_steps;
        for (key, steps) in [
            (TableKey::Piece(query.piece), search.approach_steps),
            (TableKey::Target(query.target), piece_steps),
        ] {
            if let Some(bytes) = self.cache.record_search(key, steps)
                && self.has_spare_memory(bytes)
                && let Some(reservation) = self.memory.reserve(bytes)
                && let Some(table) = key.build(&self.graph, space).await
            {
                self.cache.insert(key, table, reservation);
            }
        }
        Some(distance)
    }

    /// The search for a target other than the piece's cell, or `None` if it is out of reach.
    pub fn search(&self, query: ValidQuery) -> Option<QuerySearch<'_>> {
        let approaches = self.cache.get(TableKey::Piece(query.piece), query.blank);
        QuerySearch::new(&self.graph, query, approaches)
    }

    pub fn take_workspace(&self) -> Result<Workspace, OutOfMemory> {
        if let Some(space) = self.idle_workspaces.lock().pop() {
            return Ok(space);
        }
        let cells = self.grid.cells().len();
        let _reservation = self.reserve(cells * WORKSPACE_BYTES_PER_CELL)?;
        let blank = BlankSearch::new(&self.graph.topology.graph);
        Ok(Workspace { open: IndexedOpenList::new(4 * cells), blank, _reservation })
    }

    /// Keeps a workspace for later queries, if there is memory to spare.
    pub fn return_workspace(&self, space: Workspace) {
        let mut idle = self.idle_workspaces.lock();
        if idle.len() < MAX_IDLE_WORKSPACES && self.has_spare_memory(0) {
            idle.push(space);
        }
    }

    pub fn reserve(&self, bytes: usize) -> Result<Reservation, OutOfMemory> {
        let board = (self.grid.cells().len() * BYTES_PER_CELL) as u64;
        reserve(&self.memory, bytes).map_err(|it| OutOfMemory { needed: board + it.needed })
    }

    /// Tables and idle workspaces only save time, and must not cause evictions. So they are kept
    /// only while a quarter of the budget stays free.
    fn has_spare_memory(&self, bytes: u64) -> bool {
        self.memory.used() + bytes <= self.memory.limit() / 4 * 3
    }
}

fn reserve(memory: &MemoryBudget, bytes: usize) -> Result<Reservation, OutOfMemory> {
    let needed = (bytes + OVERHEAD_BYTES) as u64;
    memory.reserve(needed).ok_or(OutOfMemory { needed })
}
