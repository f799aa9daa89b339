//! Shortest walks of the blank while the piece stands still.

use std::cmp::min_by_key;

use super::blocks::Block;
use super::corridors::Link;
use super::floor::{Floor, Port, Sides};
use super::frontier::Frontier;
use super::prepared::Prepared;
use crate::puzzle::Cell;
use crate::runtime::coroutine::YieldCounter;

/// A walk that is known to exist.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub from: Cell,
    pub to: Cell,
    pub around: Cell,
}

pub(super) struct Walker {
    frontier: Frontier,
    pub pace: YieldCounter,
}

impl Walker {
    pub fn new(floor: &Floor) -> Self {
        Self { frontier: Frontier::new(floor.cell_count()), pace: YieldCounter::default() }
    }

    /// The length of a walk within one block, found from junction to junction.
    pub async fn length(&mut self, board: &Prepared, walk: Walk) -> u32 {
        let Prepared { floor, corridors, .. } = board;
        let (goal, piece) = (corridors.stop(walk.to), corridors.stop(walk.around));
        let follow = |cell, side| {
            let link = corridors.link(cell, side);
            min_by_key(goal.cut(link), piece.cut(link), |link| link.length)
        };
        let exits = |cell| corridors.on_cycles(cell);
        self.search(floor, walk, exits, follow, |cell| cell == walk.to).await.1
    }

    /// The one cell by which the blank can enter the piece's block, and its distance.
    pub async fn enter(&mut self, board: &Prepared, block: Block, walk: Walk) -> (Cell, u32) {
        self.cell_by_cell(&board.floor, walk, |cell| board.blocks.contains(block, cell)).await
    }

    /// Pushes the cells that the blank steps on, the last one first.
    pub async fn trace(&mut self, floor: &Floor, walk: Walk, cells: &mut Vec<u32>) {
        let (mut cell, _) = self.cell_by_cell(floor, walk, |cell| cell == walk.to).await;
        while cell != walk.from {
            cells.push(cell as u32);
            cell = self.frontier.predecessor(cell);
        }
    }

    async fn cell_by_cell(
        &mut self,
        floor: &Floor,
        walk: Walk,
        is_goal: impl Fn(Cell) -> bool,
    ) -> (Cell, u32) {
        let step = |cell, side| Link::step(floor, Port::new(cell, side));
        self.search(floor, walk, |cell| floor.exits(cell), step, is_goal).await
    }

    async fn search(
        &mut self,
        floor: &Floor,
        walk: Walk,
        exits: impl Fn(Cell) -> Sides,
        follow: impl Fn(Cell, usize) -> Link,
        is_goal: impl Fn(Cell) -> bool,
    ) -> (Cell, u32) {
        let aim = floor.position(walk.to);
        let frontier = &mut self.frontier;
        frontier.restart();
        let (mut cell, mut cost) = (walk.from, 0);
        while !is_goal(cell) {
            for Link { end, length } in exits(cell).map(|side| follow(cell, side)) {
                let next = end.cell();
                if next != walk.around && next != walk.from {
                    let rest = || floor.position(next).distance(aim);
                    frontier.offer(next, cost + u64::from(length), cell, rest);
                }
            }
            (cell, cost) = frontier.pop_within(u64::MAX).expect("the walk exists");
            self.pace.step().await;
        }
        (cell, cost as u32)
    }
}
