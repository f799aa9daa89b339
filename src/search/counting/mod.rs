//! Counts and lists the solutions of a length that is proven to be the shortest.
//!
//! The searches that prove it skip solutions of equal length on purpose, so this is a pass of its
//! own. It works on any [`StateSpace`](super::astar::state_space::StateSpace) that lists every move.

mod depth_first;
mod pdb_space;

use std::sync::Arc;

use num_bigint::BigUint;
use parking_lot::Mutex;

use super::astar::context::SearchContext;
use super::astar::heuristic::Heuristic;
use super::astar::piece_space::PieceSpace;
use super::astar::step_space::StepSpace;
use super::astar::trip_space::TripSpace;
use super::bounds::Bounds;
use super::portfolio::Resources;
use super::slides::SlideSpace;
use super::{blocks, slides};
use crate::pdb::Purpose;
use crate::puzzle::{Classic, Grouping, Path, Puzzle, Solution};
use crate::runtime::yield_now;
use depth_first::count;
use pdb_space::PdbSpace;

/// Where a listed solution waits until it is taken.
pub(crate) struct Sink {
    puzzle: Puzzle,
    solution: Mutex<Option<Solution>>,
}

impl Sink {
    pub fn new(puzzle: &Puzzle) -> Self {
        Self { puzzle: puzzle.clone(), solution: Mutex::default() }
    }

    /// To be called whenever the search has yielded.
    pub fn take(&self) -> Option<Solution> {
        self.solution.lock().take()
    }

    async fn send(&self, path: Path) {
        let solution = Solution::replay_in_slices(&self.puzzle, Arc::new(path)).await;
        *self.solution.lock() = Some(solution.expect("a counted path solves the puzzle"));
        yield_now().await;
    }
}

/// The number of solutions of `length` moves, or `None` if memory runs out. `proof_nodes` tells how
/// hard the puzzle is. It counts its own nodes in `bounds`.
pub(crate) async fn count_solutions(
    puzzle: Puzzle,
    length: u64,
    proof_nodes: u64,
    resources: Arc<Resources>,
    bounds: Arc<Bounds>,
    sink: Option<Arc<Sink>>,
) -> Option<BigUint> {
    let (memory, sink) = (&resources.memory, sink.as_deref());
    let context = &mut SearchContext::new(&puzzle, &bounds, memory, memory.limit() / 4);
    if length == 0 {
        if let Some(sink) = sink {
            sink.send(Path::new(puzzle.shape())).await;
        }
        return Some(1_u8.into());
    }
    if puzzle.moves_whole_pieces() {
        let mut wide = SearchContext::new(&puzzle, &bounds, memory, memory.limit() / 4 * 3);
        let space = blocks::with_every_move(&puzzle, &resources.components, &mut wide).await;
        return count(&space, length, sink, context).await;
    }
    if puzzle.grouping() == Grouping::PushedRow {
        let tables = match slides::tables(&puzzle, &resources.pdbs) {
            Some(tables) => tables.heuristic(proof_nodes).await,
            None => None,
        };
        return count(&SlideSpace::new(&puzzle, &context.grid, tables), length, sink, context)
            .await;
    }
    let with_pdbs = Classic::of(&puzzle).and_then(|board| {
        let pdbs =
            resources.pdbs.shape_pdbs(&board.shape, Purpose::BlankHome(board.blank_home()))?;
        Some(PdbSpace::new(board, pdbs.collection()?))
    });
    if let Some(space) = with_pdbs {
        return count(&space, length, sink, context).await;
    }
    let pieces = Arc::new(PieceSpace::new(&puzzle, &context.grid));
    let heuristic = Heuristic::for_search_of(proof_nodes.saturating_mul(4), &pieces, context).await;
    count(&StepSpace(TripSpace(heuristic)), length, sink, context).await
}
