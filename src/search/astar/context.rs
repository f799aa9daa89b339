//! What every step of an A* coroutine needs at hand.

use std::sync::Arc;

use crate::puzzle::Puzzle;
use crate::puzzle::geometry::grid::GridGraph;
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::{MemoryBudget, Reservation};
use crate::search::bounds::Bounds;

pub(crate) struct SearchContext {
    /// The puzzle's box, which all its subproblems share.
    pub grid: Arc<GridGraph>,
    pub bounds: Arc<Bounds>,
    pub pace: YieldCounter,
    pub memory: MemoryBudget,
    /// The most that one reservation may hold, so that other work keeps some room.
    pub max_bytes: u64,
}

impl SearchContext {
    pub fn new(
        puzzle: &Puzzle,
        bounds: &Arc<Bounds>,
        memory: &MemoryBudget,
        max_bytes: u64,
    ) -> Self {
        let grid = Arc::new(GridGraph::new(puzzle.shape().squeezed()));
        let (bounds, memory) = (bounds.clone(), memory.clone());
        Self { grid, bounds, pace: YieldCounter::default(), memory, max_bytes }
    }

    pub fn reserve(&self, bytes: u64) -> Option<Reservation> {
        if bytes > self.max_bytes { None } else { self.memory.reserve(bytes) }
    }
}
