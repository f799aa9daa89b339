//! The memory of IDA*'s depth-first searches.
//!
//! A solve keeps as many search stacks as the most threads that have worked on it at once. The
//! first is part of its working memory. The others are reserved from the budget, and a thread for
//! whose stack there is no room does not join the search.

use parking_lot::Mutex;

use crate::puzzle::Shape;
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::runtime::{MemoryBudget, Reservation, SliceStatus};

/// An upper estimate of the bytes of one depth-first search, with its subtrees in the work queue.
pub(crate) fn stack_bytes(shape: &Shape) -> u64 {
    let (cells, axes) = (shape.cell_count() as u64, shape.squeezed().axes() as u64);
    if cells <= MAX_TABLE_CELLS as u64 {
        // A node takes 192 bytes, and its path up to about 448 more, in the tree of paths and in
        // the work queue. The stack grows by up to about
        // 64 * axes nodes for each unit of the root's slack, which stays below cells / 2.
        640 * 32 * axes * cells
    } else {
        // One board, and a path that is pruned within some hundred moves.
        2 * cells + (16 << 10) * axes
    }
}

/// Lets as many threads into a solve's IDA* as it has memory for.
pub(crate) struct StackBudget {
    stack_bytes: u64,
    state: Mutex<StackCount>,
}

struct StackCount {
    running: u64,
    /// The stacks beyond the first that `reservation` covers.
    reserved: u64,
    reservation: Reservation,
}

impl StackBudget {
    pub fn new(shape: &Shape, memory: &MemoryBudget) -> Self {
        let state = StackCount { running: 0, reserved: 0, reservation: memory.empty_reservation() };
        Self { stack_bytes: stack_bytes(shape), state: Mutex::new(state) }
    }

    /// Runs `search`, or returns `Idle` if there is no room for one more stack.
    pub fn run(&self, search: impl FnOnce() -> SliceStatus) -> SliceStatus {
        let mut state = self.state.lock();
        let others = state.running;
        if others > state.reserved {
            if !state.reservation.resize(others * self.stack_bytes) {
                return SliceStatus::Idle;
            }
            state.reserved = others;
        }
        state.running += 1;
        drop(state);
        let status = search();
        self.state.lock().running -= 1;
        status
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_further_thread_needs_room_for_its_stack() {
        /// How many of `threads` get in at the same time.
        fn admitted(budget: &StackBudget, threads: u32) -> u32 {
            let mut count = 0;
            if threads > 0 {
                budget.run(|| {
                    count = 1 + admitted(budget, threads - 1);
                    SliceStatus::Worked
                });
            }
            count
        }

        let shape = "5x5".parse().unwrap();
        for (room, expected) in [(0, 1), (2, 3), (100, 8)] {
            let memory = MemoryBudget::new(room * stack_bytes(&shape));
            let budget = StackBudget::new(&shape, &memory);
            assert_eq!([admitted(&budget, 8), admitted(&budget, 8)], [expected; 2]);
            assert_eq!(memory.used(), u64::from(expected - 1) * stack_bytes(&shape));
        }
    }
}
