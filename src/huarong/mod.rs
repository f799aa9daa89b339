//! Huarong Dao: the fewest moves that bring one marked piece to a target, with one blank.
//!
//! Every other movable cell holds an unmarked piece, which may end anywhere. Prepare a [`Board`]
//! once, and ask it any number of queries, from any number of threads.
//!
//! ```
//! use slided::huarong::{Board, Grid, Position, Query};
//!
//! let board = Board::new(Grid::new(3, 3, [true; 9])?);
//! let corner = Position::new(0, 0);
//! let query = Query { blank: corner, piece: Position::new(2, 2), target: corner };
//! assert_eq!(board.distance(query)?, Some(13));
//!
//! let route = board.route(query)?.expect("the target is within reach");
//! assert_eq!(route.filter(|slide| slide.is_piece).count(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod blank_search;
mod bottlenecks;
mod corridors;
mod detours;
mod distance_cache;
mod faces;
mod graph;
mod grid;
pub(crate) mod limits;
mod local_search;
mod open_list;
#[cfg(test)]
mod oracle_tests;
mod prepared;
mod route;
mod search;
mod sweeps;
#[cfg(test)]
mod tests;
mod topology;

use std::fmt;
use std::sync::Arc;

use crate::runtime::MemoryBudget;
use crate::runtime::coroutine::run_to_completion;
pub(crate) use batch::QueryResult;
pub use grid::{BadQuery, Grid, Position, Query, Role};
pub(crate) use prepared::OutOfMemory;
use prepared::PreparedBoard;
pub use route::{Route, Slide};

/// A grid that is prepared for queries. Clones share it, and the distances that it caches.
#[derive(Clone)]
pub struct Board(Arc<PreparedBoard>);

const UNLIMITED: &str = "a board made by `new` has no memory limit";

impl Board {
    /// Prepares `grid`, in linear time.
    pub fn new(grid: Grid) -> Self {
        run_to_completion(Self::prepare(grid, MemoryBudget::new(u64::MAX))).expect(UNLIMITED)
    }

    /// Which cells are movable.
    pub fn grid(&self) -> &Grid {
        &self.0.grid
    }

    /// The fewest moves that bring the piece to the target, or `None` if no moves do.
    pub fn distance(&self, query: Query) -> Result<Option<u64>, BadQuery> {
        run_to_completion(batch::distances(&self.0, &[query])).expect(UNLIMITED)[0]
    }

    /// A shortest sequence of moves, or `None` if the target is out of reach.
    pub fn route(&self, query: Query) -> Result<Option<Route>, BadQuery> {
        run_to_completion(self.clone().find_route(query)).expect(UNLIMITED)
    }
}

/// For the daemon, which runs the same operations as coroutines within a memory budget.
impl Board {
    pub(crate) async fn prepare(grid: Grid, memory: MemoryBudget) -> Result<Self, OutOfMemory> {
        Ok(Self(Arc::new(PreparedBoard::new(grid, memory).await?)))
    }

    pub(crate) async fn distances(
        self,
        queries: Vec<Query>,
    ) -> Result<Vec<QueryResult>, OutOfMemory> {
        batch::distances(&self.0, &queries).await
    }

    pub(crate) async fn find_route(
        self,
        query: Query,
    ) -> Result<Result<Option<Route>, BadQuery>, OutOfMemory> {
        match self.grid().validate(query) {
            Ok(query) => Route::find(self.0, query).await.map(Ok),
            Err(fault) => Ok(Err(fault)),
        }
    }

    /// The memory of `grid` once it is prepared.
    pub(crate) fn bytes(grid: &Grid) -> usize {
        grid.cells().len() * prepared::BYTES_PER_CELL
    }

    /// The memory of one search on `grid`.
    pub(crate) fn search_bytes(grid: &Grid) -> usize {
        grid.cells().len() * prepared::WORKSPACE_BYTES_PER_CELL
    }

    /// Whether a clone or a route refers to the same board.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Board").field(self.grid()).finish()
    }
}
