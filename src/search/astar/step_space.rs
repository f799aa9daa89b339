//! The state space of tiles with every single step, for counting. A proof needs only some orders of
//! the blanks' steps, and takes [`TripSpace`] instead.

use super::state_space::{StateSpace, Vertex};
use super::trip_space::{BlankMove, TripScratch, TripSpace};
use crate::puzzle::Path;

pub(crate) struct StepSpace(pub TripSpace);

impl StateSpace for StepSpace {
    type Move = BlankMove;
    type Scratch = TripScratch;

    fn start(&self) -> &[Vertex] {
        self.0.start()
    }

    fn vertex_count(&self) -> usize {
        self.0.vertex_count()
    }

    fn scratch(&self) -> TripScratch {
        self.0.scratch()
    }

    fn heuristic(&self, state: &[Vertex], scratch: &mut TripScratch) -> Option<u32> {
        self.0.heuristic(state, scratch)
    }

    fn list_moves(
        &self,
        state: &[Vertex],
        scratch: &mut TripScratch,
        moves: &mut Vec<BlankMove>,
    ) -> usize {
        self.0.list_steps(state, true, scratch, moves);
        1 + state.len() / 8
    }

    fn steps_per_child(&self) -> usize {
        self.0.steps_per_child()
    }

    fn apply(&self, state: &mut [Vertex], next: BlankMove) -> u32 {
        self.0.apply(state, next)
    }

    fn child_heuristic(
        &self,
        child: &[Vertex],
        last: BlankMove,
        scratch: &mut TripScratch,
    ) -> Option<u32> {
        self.0.child_heuristic(child, last, scratch)
    }

    fn path(&self, states: &[Vec<Vertex>]) -> Path {
        self.0.path(states)
    }
}
