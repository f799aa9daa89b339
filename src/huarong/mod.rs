//! Huarong Dao: the fewest moves that bring one marked piece to a target, with one blank.
//!
//! Every other movable cell holds a piece of no importance. Prepare a [`Board`] once, and ask it
//! any number of queries, from any number of threads.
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

mod blocks;
mod corridors;
mod floor;
mod frontier;
mod grid;
pub(crate) mod limits;
mod prepared;
mod route;
mod search;
mod tables;
#[cfg(test)]
mod tests;
mod turns;
mod walk;

use std::fmt;
use std::sync::Arc;
use std::task::Poll;

use crate::runtime::coroutine::{Coroutine, run_to_completion};
use crate::runtime::{MemoryBudget, TimeSlice};
pub use grid::{BadQuery, Grid, Position, Query, Role};
pub(crate) use prepared::OutOfMemory;
use prepared::Prepared;
pub use route::{Route, Slide};

/// A grid that is ready for queries. Clones share it, and all that it learns from them.
#[derive(Clone)]
pub struct Board(Arc<Prepared>);

/// The fewest moves, or none if the target is out of reach.
pub(crate) type Distance = Result<Option<u64>, BadQuery>;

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
        run_to_completion(self.0.distances(&[query])).expect(UNLIMITED)[0]
    }

    /// A shortest sequence of moves, or `None` if the target is out of reach.
    pub fn route(&self, query: Query) -> Result<Option<Route>, BadQuery> {
        let trip = self.grid().locate(query)?;
        Ok(run_to_completion(Route::find(self.0.clone(), trip)).expect(UNLIMITED))
    }

    async fn prepare(grid: Grid, memory: MemoryBudget) -> Result<Self, OutOfMemory> {
        Ok(Self(Arc::new(Prepared::new(grid, memory).await?)))
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Board").field(self.grid()).finish()
    }
}

/// Work that advances in slices, within the memory budget. Dropping it cancels it.
pub(crate) struct Work<T>(Coroutine<Result<T, OutOfMemory>>);

pub(crate) type Preparation = Work<Board>;
pub(crate) type Batch = Work<Vec<Distance>>;
pub(crate) type Routing = Work<Option<Route>>;

impl<T> Work<T> {
    /// Not to be called again once it was ready.
    pub fn advance(&mut self, slice: &TimeSlice) -> Poll<Result<T, OutOfMemory>> {
        self.0.advance(slice)
    }
}

impl Preparation {
    pub fn new(grid: Grid, memory: &MemoryBudget) -> Self {
        Self(Coroutine::new(Board::prepare(grid, memory.clone())))
    }
}

impl Batch {
    pub fn new(board: Board, queries: Vec<Query>) -> Self {
        Self(Coroutine::new(async move { board.0.distances(&queries).await }))
    }
}

impl Routing {
    pub fn new(board: Board, query: Query) -> Result<Self, BadQuery> {
        let trip = board.grid().locate(query)?;
        Ok(Self(Coroutine::new(Route::find(board.0, trip))))
    }
}
