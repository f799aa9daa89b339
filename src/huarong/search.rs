//! A* over the steps of the piece.
//!
//! A node is the piece on a junction, with the blank on the cell that the piece came from. An edge
//! is a detour of the blank to another exit, and then the piece's steps to the next junction.
//!
//! The piece never steps straight back, since that only undoes the last move. So no shortest route
//! turns round inside a corridor, and contracting the corridors loses none.

use super::blank_search::{BlankSearch, BlankWalk};
use super::corridors::{Link, SplitPoint};
use super::detours::{Detour, DetourCosts, IMPOSSIBLE};
use super::graph::{CellGraph, HalfEdge};
use super::grid::{Position, ValidQuery};
use super::local_search::MIN_FAR_COST;
use super::open_list::IndexedOpenList;
use super::topology::Topology;
use crate::puzzle::Cell;
use crate::puzzle::biconnected::BlockId;
use crate::puzzle::geometry::grid::Direction;
use crate::runtime::Reservation;

/// The nodes of the search, and the costs of its edges.
pub(super) struct PieceGraph {
    pub topology: Topology,
    pub detours: DetourCosts,
}

/// The arrays that one query at a time works in.
pub(super) struct Workspace {
    pub open: IndexedOpenList,
    pub blank: BlankSearch,
    pub _reservation: Reservation,
}

/// One distance for each direction.
pub(super) type ByDirection = [u32; 4];

/// A lower bound on the moves from `node` to `target`. It is admissible for this reason:
///
/// A detour takes at least 2 moves to the other axis and at least 4 to the opposite direction, and
/// fixed cells only make it longer. So a step of the piece costs at least 3, and at least 5 if it
/// goes straight on. The piece needs `a` steps along the axis of its last step and `b` across it.
/// However they are ordered, at least `max(a - b, b - a - 1, 0)` of them go straight on. A route
/// with two more steps than that pays at least 6 for them, and saves at most 4 by turning.
fn heuristic(graph: &CellGraph, node: HalfEdge, target: Position) -> u32 {
    let here = graph.position(node.cell());
    let steps = [here.row.abs_diff(target.row), here.column.abs_diff(target.column)];
    let axis = usize::from(node.direction() / 2);
    let (a, b) = (steps[axis], steps[1 - axis]);
    3 * (a + b) + 2 * a.saturating_sub(b).max(b.saturating_sub(a + 1))
}

/// Leaves in `space.open` the g value of every state, starting from the piece on `cell` with the
/// blank on any neighbour. Every move can be undone, so that is also the distance back.
pub(super) async fn dijkstra(board: &PieceGraph, space: &mut Workspace, cell: Cell) {
    let mut search = PieceSearch::new(board, space, None);
    for direction in board.topology.graph.exits(cell) {
        search.relax_corridor(HalfEdge::NONE, HalfEdge::new(cell, direction), 0).await;
    }
    search.expand_up_to(u64::MAX).await;
}

/// A query whose target can be reached within `block`. A route begins with the approach: the
/// blank's walk to the neighbour of the piece on which the piece first steps.
pub(super) struct QuerySearch<'a> {
    board: &'a PieceGraph,
    query: ValidQuery,
    block: BlockId,
    /// The length of each approach, if a table has it.
    approaches: Option<ByDirection>,
    /// Where the blank enters the block, and after how many moves.
    entry: Option<(Cell, u32)>,
    /// The search steps spent on approaches, which a table would have saved.
    pub approach_steps: u64,
}

impl<'a> QuerySearch<'a> {
    /// `None` if the target is out of reach. It must not be the piece's own cell.
    pub fn new(board: &'a PieceGraph, query: ValidQuery, row: Option<ByDirection>) -> Option<Self> {
        let block = board.topology.block_for(query)?;
        Some(Self { board, query, block, approaches: row, entry: None, approach_steps: 0 })
    }

    /// The fewest moves, given the exact number that remain after each approach.
    pub async fn distance_given(&mut self, space: &mut Workspace, remaining: ByDirection) -> u64 {
        let remaining = |direction| remaining[usize::from(direction)];
        let mut best = u64::MAX;
        for (lower_bound, direction) in self.first_steps(remaining) {
            if lower_bound < best {
                let approach = self.approach(&mut space.blank, direction).await;
                best = best.min(approach + u64::from(remaining(direction)));
            }
        }
        best
    }

    /// The last node of a shortest route, and the route's length.
    pub async fn run(&mut self, space: &mut Workspace) -> (HalfEdge, u64) {
        let Topology { graph, corridors, .. } = &self.board.topology;
        let ValidQuery { piece, target, .. } = self.query;
        let position = graph.position(target);
        let target = SearchTarget { cell: target, position, split: corridors.split_at(target) };
        let mut search = PieceSearch::new(self.board, space, Some(target));
        let remaining =
            |exit| 1 + heuristic(graph, graph.twin(HalfEdge::new(piece, exit)), position);
        // An approach takes a search of its own, so it waits until f has reached its lower bound.
        // A route that is found before then is no longer than any that begins with that approach.
        for (lower_bound, direction) in self.first_steps(remaining) {
            if let Some(end) = search.expand_up_to(lower_bound).await {
                return end;
            }
            let g = self.approach(search.blank, direction).await;
            search.relax_corridor(HalfEdge::NONE, HalfEdge::new(piece, direction), g).await;
        }
        search.expand_up_to(u64::MAX).await.expect("the piece can reach all of its block")
    }

    /// The length of a shortest route, and the cells that the piece steps on, the last one first.
    pub async fn piece_path(&mut self, space: &mut Workspace) -> (u64, Vec<u32>) {
        let Topology { graph, corridors, .. } = &self.board.topology;
        let (mut node, length) = self.run(space).await;
        let mut cells = Vec::new();
        while node != HalfEdge::NONE {
            let parent = HalfEdge::from_index(space.open.parent(node.index()));
            let origin = if parent == HalfEdge::NONE { self.query.piece } else { parent.cell() };
            loop {
                cells.push(node.cell() as u32);
                space.blank.counter.step().await;
                let back = graph.twin(node);
                if back.cell() == origin {
                    break;
                }
                node = corridors.other_exit(back);
            }
            node = parent;
        }
        (length, cells)
    }

    /// The directions in which the piece can start, each with a lower bound on the whole route, in
    /// ascending order. `remaining` is a lower bound on the moves after the approach.
    fn first_steps<F: Fn(Direction) -> u32>(
        &self,
        remaining: F,
    ) -> impl Iterator<Item = (u64, Direction)> + use<F> {
        let (topology, ValidQuery { blank, piece, .. }) = (&self.board.topology, self.query);
        let graph = &topology.graph;
        let mut steps = [(u64::MAX, 0); 4];
        for exit in topology.exits_in_block(piece, self.block) {
            let approach = match self.approaches {
                Some(lengths) => lengths[usize::from(exit)],
                None => graph.position(blank).distance(graph.position(graph.step(piece, exit))),
            };
            steps[usize::from(exit)] = (u64::from(approach) + u64::from(remaining(exit)), exit);
        }
        steps.sort_unstable();
        steps.into_iter().take_while(|&(lower_bound, _)| lower_bound != u64::MAX)
    }

    /// The length of the approach to the piece's neighbour in `direction`.
    async fn approach(&mut self, search: &mut BlankSearch, direction: Direction) -> u64 {
        if let Some(lengths) = self.approaches {
            return lengths[usize::from(direction)].into();
        }
        let (topology, ValidQuery { blank, piece, .. }) = (&self.board.topology, self.query);
        let steps_before = search.counter.steps();
        let walk = BlankWalk { from: blank, to: topology.graph.step(piece, direction), piece };
        // Every walk from one start enters the block at the same cell. Two entries would close a
        // cycle, which would then be part of the block.
        let in_block = |cell| topology.blocks.contains(self.block, cell);
        let (from, outside) = match self.entry {
            Some(entry) => entry,
            None => search.cell_by_cell(&topology.graph, walk, in_block).await,
        };
        self.entry = Some((from, outside));
        let inside = search.length(topology, BlankWalk { from, ..walk }).await;
        self.approach_steps += search.counter.steps() - steps_before;
        (outside + inside).into()
    }
}

struct PieceSearch<'a> {
    board: &'a PieceGraph,
    open: &'a mut IndexedOpenList,
    blank: &'a mut BlankSearch,
    /// Without a target, h is 0, and every cell of a corridor is a node.
    target: Option<SearchTarget>,
}

struct SearchTarget {
    cell: Cell,
    position: Position,
    split: SplitPoint,
}

impl<'a> PieceSearch<'a> {
    fn new(board: &'a PieceGraph, space: &'a mut Workspace, target: Option<SearchTarget>) -> Self {
        space.open.clear();
        Self { board, open: &mut space.open, blank: &mut space.blank, target }
    }

    /// Expands the nodes with f <= `f_limit`. Returns the first on the target, with its g.
    async fn expand_up_to(&mut self, f_limit: u64) -> Option<(HalfEdge, u64)> {
        let PieceGraph { topology, detours } = self.board;
        while let Some((index, g)) = self.open.pop(f_limit) {
            let node = HalfEdge::from_index(index);
            if self.target.as_ref().is_some_and(|target| target.cell == node.cell()) {
                return Some((node, g));
            }
            for direction in topology.corridors.cycle_exits(node.cell()).without(node.direction()) {
                let exit = HalfEdge::new(node.cell(), direction);
                let link = self.link(exit);
                let detour = Detour { from: node, to: direction };
                let cost = match detours.quick(&topology.graph, detour) {
                    Some(cost) => cost,
                    None if !self.could_improve(link, g + u64::from(MIN_FAR_COST)) => continue,
                    None => detours.far(topology, self.blank, detour).await,
                };
                match (cost, link.length) {
                    (IMPOSSIBLE, _) => {}
                    (_, 1) => self.relax(node, link.end, g + u64::from(cost) + 1),
                    _ => self.relax_corridor(node, exit, g + u64::from(cost)).await,
                }
            }
            self.blank.counter.step().await;
        }
        None
    }

    /// Takes the piece along the link at `exit`, which the blank has reached after `g` moves. That
    /// costs `1 + (length - 1) * (detour + 1)`.
    async fn relax_corridor(&mut self, parent: HalfEdge, exit: HalfEdge, g: u64) {
        let (PieceGraph { topology, detours }, link) = (self.board, self.link(exit));
        let mut cost = 0;
        if link.length > 1 {
            let detour = Detour::in_corridor(topology, topology.graph.twin(exit));
            cost = match detours.quick(&topology.graph, detour) {
                Some(cost) => cost,
                None if !self.could_improve(link, g) => return,
                None => detours.far(topology, self.blank, detour).await,
            };
        }
        self.relax(parent, link.end, g + 1 + u64::from(link.length - 1) * u64::from(cost + 1));
    }

    #[inline]
    fn relax(&mut self, parent: HalfEdge, node: HalfEdge, g: u64) {
        let graph = &self.board.topology.graph;
        let h = || self.target.as_ref().map_or(0, |target| heuristic(graph, node, target.position));
        self.open.relax(node.index(), g, parent.index(), h);
    }

    #[inline]
    fn link(&self, exit: HalfEdge) -> Link {
        match &self.target {
            Some(target) => target.split.truncate(self.board.topology.corridors.link(exit)),
            None => Link::single_step(&self.board.topology.graph, exit),
        }
    }

    /// Each step of a link costs at least 1. If even that cannot lower the g value of its end, the
    /// exact cost of a detour is not worth a search.
    fn could_improve(&self, link: Link, g: u64) -> bool {
        g + u64::from(link.length) < self.open.g(link.end.index())
    }
}
