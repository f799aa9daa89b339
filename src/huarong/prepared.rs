//! All that is known about a board, and the memory it takes.

use bytesize::ByteSize;
use parking_lot::Mutex;

use super::blocks::Blocks;
use super::corridors::Corridors;
use super::floor::Floor;
use super::frontier::Frontier;
use super::grid::Trip;
use super::tables::Tables;
use super::turns::Turns;
use super::walk::Walker;
use super::{Distance, Grid, Query, search};
use crate::huarong::limits::MAX_IDLE_WORKSPACES;
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::{MemoryBudget, Reservation};

pub(super) struct Prepared {
    pub grid: Grid,
    pub floor: Floor,
    pub blocks: Blocks,
    pub corridors: Corridors,
    pub turns: Turns,
    pub tables: Tables,
    idle: Mutex<Vec<Workspace>>,
    memory: MemoryBudget,
    _reservation: Reservation,
}

/// What one search at a time scribbles on.
pub(super) struct Workspace {
    pub frontier: Frontier,
    pub walker: Walker,
    _reservation: Reservation,
}

/// The memory budget has no room for a board, or for a search on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the memory budget has no room for the {} that this board needs", ByteSize(*.needed))]
pub(crate) struct OutOfMemory {
    pub needed: u64,
}

/// The grid and the floor take a byte each.
const BYTES_PER_CELL: usize = 2
    + Blocks::BYTES_PER_CELL
    + Corridors::BYTES_PER_CELL
    + Turns::BYTES_PER_CELL
    + Tables::BYTES_PER_CELL;

/// The fixed parts, which matter when there are many tiny boards.
const OVERHEAD_BYTES: usize = 1024;

impl Prepared {
    pub async fn new(grid: Grid, memory: MemoryBudget) -> Result<Self, OutOfMemory> {
        let _reservation = reserve(&memory, grid.cells().len() * BYTES_PER_CELL)?;
        let pace = &mut YieldCounter::default();
        let floor = Floor::new(&grid, pace).await;
        let blocks = Blocks::new(&floor, pace).await;
        let corridors = Corridors::new(&floor, &blocks, pace).await;
        let turns = Turns::new(&grid, pace).await;
        let tables = Tables::new(floor.cell_count(), pace).await;
        let idle = Mutex::default();
        Ok(Self { grid, floor, blocks, corridors, turns, tables, idle, memory, _reservation })
    }

    pub async fn distances(&self, queries: &[Query]) -> Result<Vec<Distance>, OutOfMemory> {
        let mut space = self.workspace()?;
        let mut distances = Vec::with_capacity(queries.len());
        for &query in queries {
            distances.push(match self.grid.locate(query) {
                Ok(trip) => Ok(self.distance(&mut space, trip).await),
                Err(fault) => Err(fault),
            });
            space.walker.pace.step().await;
        }
        self.keep(space);
        Ok(distances)
    }

    async fn distance(&self, space: &mut Workspace, trip: Trip) -> Option<u64> {
        if trip.piece == trip.target {
            return Some(0);
        }
        let block = self.blocks.passage(&self.floor, trip)?;
        Some(search::distance(self, space, trip, block).await)
    }

    pub fn workspace(&self) -> Result<Workspace, OutOfMemory> {
        if let Some(space) = self.idle.lock().pop() {
            return Ok(space);
        }
        let cells = self.floor.cell_count();
        let _reservation = self.reserve(5 * cells * Frontier::BYTES_PER_NODE)?;
        Ok(Workspace {
            frontier: Frontier::new(4 * cells),
            walker: Walker::new(&self.floor),
            _reservation,
        })
    }

    /// Keeps a workspace for later queries, if there is memory to spare.
    pub fn keep(&self, space: Workspace) {
        let mut idle = self.idle.lock();
        if idle.len() < MAX_IDLE_WORKSPACES && self.is_plentiful(0) {
            idle.push(space);
        }
    }

    pub fn reserve(&self, bytes: usize) -> Result<Reservation, OutOfMemory> {
        reserve(&self.memory, bytes)
    }

    /// Memory for something that merely saves time, and so must push nothing else out.
    pub fn reserve_if_plentiful(&self, bytes: u64) -> Option<Reservation> {
        self.is_plentiful(bytes).then(|| self.memory.reserve(bytes))?
    }

    fn is_plentiful(&self, bytes: u64) -> bool {
        self.memory.used() + bytes <= self.memory.limit() / 4 * 3
    }
}

fn reserve(memory: &MemoryBudget, bytes: usize) -> Result<Reservation, OutOfMemory> {
    let needed = (bytes + OVERHEAD_BYTES) as u64;
    memory.reserve(needed).ok_or(OutOfMemory { needed })
}
