//! A board with everything that is computed for it, and the memory that this takes.

use bytesize::ByteSize;
use parking_lot::Mutex;

use super::blank_search::BlankSearch;
use super::detours::DetourCosts;
use super::distance_cache::{DistanceCache, TableKey};
use super::grid::{Grid, ValidQuery};
use super::limits::MAX_IDLE_WORKSPACES;
use super::open_list::IndexedOpenList;
use super::search::{PieceGraph, QuerySearch, Workspace};
use super::topology::Topology;
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::{MemoryBudget, Reservation};

pub(super) struct PreparedBoard {
    pub grid: Grid,
    pub graph: PieceGraph,
    pub cache: DistanceCache,
    idle_workspaces: Mutex<Vec<Workspace>>,
    memory: MemoryBudget,
    _reservation: Reservation,
}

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

    /// Memory for something that only saves time.
    pub fn reserve_spare(&self, bytes: u64) -> Option<Reservation> {
        if self.has_spare_memory(bytes) { self.memory.reserve(bytes) } else { None }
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
