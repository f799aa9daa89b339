//! Shortest walks of the blank while the piece stands still, by A*.
//!
//! The heuristic is the Manhattan distance. It is admissible because a move changes it by one.

use std::cmp::min_by_key;

use super::corridors::Link;
use super::graph::{CellGraph, HalfEdge};
use super::open_list::IndexedOpenList;
use super::topology::Topology;
use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::Directions;
use crate::runtime::coroutine::YieldCounter;

/// The ends of a walk that avoids the piece. The caller knows that there is one.
#[derive(Clone, Copy)]
pub(super) struct BlankWalk {
    pub from: Cell,
    pub to: Cell,
    pub piece: Cell,
}

pub(super) struct BlankSearch {
    open: IndexedOpenList,
    pub counter: YieldCounter,
}

impl BlankSearch {
    pub fn new(graph: &CellGraph) -> Self {
        Self { open: IndexedOpenList::new(graph.cell_count()), counter: YieldCounter::default() }
    }

    /// The length of a walk whose ends are in one block. A shortest walk never leaves that block,
    /// since it would have to return by the same cell, so the search can follow corridors.
    pub async fn length(&mut self, topology: &Topology, walk: BlankWalk) -> u32 {
        let Topology { graph, corridors, .. } = topology;
        let (goal, piece) = (corridors.split_at(walk.to), corridors.split_at(walk.piece));
        let follow = |exit| {
            let link = corridors.link(exit);
            min_by_key(goal.truncate(link), piece.truncate(link), |link| link.length)
        };
        let exits = |cell| corridors.cycle_exits(cell);
        self.search(graph, walk, exits, follow, |cell| cell == walk.to).await.1
    }

    /// The fewest moves from the junction `walk.from`, leaving by one of `first_exits`, to the
    /// junction that satisfies `is_goal` and that every such walk to `walk.to` passes first.
    pub async fn length_to_junction(
        &mut self,
        Topology { graph, corridors, .. }: &Topology,
        walk: BlankWalk,
        first_exits: Directions,
        is_goal: impl Fn(Cell) -> bool,
    ) -> u32 {
        let exits =
            |cell| if cell == walk.from { first_exits } else { corridors.cycle_exits(cell) };
        let is_goal = |cell| cell != walk.from && is_goal(cell);
        self.search(graph, walk, exits, |exit| corridors.link(exit), is_goal).await.1
    }

    /// Pushes the cells that the blank steps on, the last one first.
    pub async fn trace(&mut self, graph: &CellGraph, walk: BlankWalk, cells: &mut Vec<u32>) {
        let (mut cell, _) = self.cell_by_cell(graph, walk, |cell| cell == walk.to).await;
        while cell != walk.from {
            cells.push(cell as u32);
            cell = self.open.parent(cell);
            self.counter.step().await;
        }
    }

    /// The first cell of the walk that satisfies `is_goal`, and the moves up to there.
    pub async fn cell_by_cell(
        &mut self,
        graph: &CellGraph,
        walk: BlankWalk,
        is_goal: impl Fn(Cell) -> bool,
    ) -> (Cell, u32) {
        let follow = |exit| Link::single_step(graph, exit);
        self.search(graph, walk, |cell| graph.exits(cell), follow, is_goal).await
    }

    async fn search(
        &mut self,
        graph: &CellGraph,
        walk: BlankWalk,
        exits: impl Fn(Cell) -> Directions,
        follow: impl Fn(HalfEdge) -> Link,
        is_goal: impl Fn(Cell) -> bool,
    ) -> (Cell, u32) {
        let goal = graph.position(walk.to);
        self.open.clear();
        let (mut cell, mut g) = (walk.from, 0);
        while !is_goal(cell) {
            for Link { end, length } in exits(cell).map(|exit| follow(HalfEdge::new(cell, exit))) {
                let next = end.cell();
                if next != walk.piece && next != walk.from {
                    let h = || graph.position(next).distance(goal);
                    self.open.relax(next, g + u64::from(length), cell, h);
                }
            }
            (cell, g) = self.open.pop(u64::MAX).expect("the walk exists");
            self.counter.step().await;
        }
        (cell, g as u32)
    }
}
