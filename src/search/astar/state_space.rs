//! What A* needs to know of a puzzle.

use crate::puzzle::Path;

/// One element of a state. For tiles it is a cell that is not fixed, numbered among those alone.
pub(crate) type Vertex = u16;

/// A graph of states with a heuristic. Every state is a list of the same number of vertices.
///
/// The moves need not be all that the rules allow, as long as they make up a shortest solution from
/// every state. A space in which solutions are counted lists them all.
pub(crate) trait StateSpace: Send + Sync + 'static {
    type Move: Copy + Send + Sync;

    /// One thread's buffers. They describe the state whose moves it listed last.
    type Scratch: Send + Sync;

    fn start(&self) -> &[Vertex];

    /// Every vertex is below this.
    fn vertex_count(&self) -> usize;

    fn scratch(&self) -> Self::Scratch;

    /// A lower bound on the distance to the goal that is 0 only there, or none if there is no way.
    fn heuristic(&self, state: &[Vertex], scratch: &mut Self::Scratch) -> Option<u32>;

    /// Appends the moves from `state`. Returns the work done, in the steps of a `YieldCounter`.
    fn list_moves(
        &self,
        state: &[Vertex],
        scratch: &mut Self::Scratch,
        moves: &mut Vec<Self::Move>,
    ) -> usize;

    /// The work of making a move and evaluating the child, in the same steps.
    fn steps_per_child(&self) -> usize;

    /// Makes a move in place, and returns its cost, which is at least 1.
    fn apply(&self, state: &mut [Vertex], next: Self::Move) -> u32;

    /// The heuristic of the state that `last` led to, from the state whose moves were listed last.
    fn child_heuristic(
        &self,
        child: &[Vertex],
        last: Self::Move,
        scratch: &mut Self::Scratch,
    ) -> Option<u32>;

    /// The solution that passes through `states`, each of which is a move from the one before.
    fn path(&self, states: &[Vec<Vertex>]) -> Path;
}
