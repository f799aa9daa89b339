//! A* over the piece's steps.
//!
//! A node is the piece on a junction, with the blank on the side it came from. An edge turns the
//! blank to another side and takes the piece along that corridor. Stepping back never pays.

use super::Position;
use super::blocks::Block;
use super::corridors::{Link, Stop};
use super::floor::{Floor, Port, Side};
use super::frontier::Frontier;
use super::grid::Trip;
use super::prepared::{Prepared, Workspace};
use super::tables::{Row, Subject};
use super::turns::{IMPOSSIBLE, LEAST_FAR_TURN, Turn};
use super::walk::{Walk, Walker};
use crate::puzzle::Cell;

/// The fewest moves for a trip within `block`. Tables are used, and paid for.
pub(super) async fn distance(
    board: &Prepared,
    space: &mut Workspace,
    trip: Trip,
    block: Block,
) -> u64 {
    let mut approach = Approach::new(board, trip, block);
    let steps_before = space.walker.pace.steps();
    let distance = match board.tables.row(Subject::Target(trip.target), trip.piece) {
        Some(onwards) => {
            let mut best = u64::MAX;
            for (at_least, side) in approach.openings(|side| onwards[side]) {
                if at_least < best {
                    let walk = approach.length(&mut space.walker, side).await;
                    best = best.min(walk + u64::from(onwards[side]));
                }
            }
            best
        }
        None => search(space, &mut approach).await.1,
    };
    let search_steps = space.walker.pace.steps() - steps_before - approach.steps;
    board.tables.charge(board, space, Subject::Piece(trip.piece), approach.steps).await;
    board.tables.charge(board, space, Subject::Target(trip.target), search_steps).await;
    distance
}

/// The fewest moves for a trip within `block`, and the cells that the piece steps on, last first.
pub(super) async fn course(
    board: &Prepared,
    space: &mut Workspace,
    trip: Trip,
    block: Block,
) -> (u64, Vec<u32>) {
    let (mut node, length) = search(space, &mut Approach::new(board, trip, block)).await;
    let mut cells = Vec::new();
    while node != Port::NONE {
        let before = Port::from_index(space.frontier.predecessor(node.index()));
        let origin = if before == Port::NONE { trip.piece } else { before.cell() };
        loop {
            cells.push(node.cell() as u32);
            space.walker.pace.step().await;
            let back = board.floor.across(node);
            if back.cell() == origin {
                break;
            }
            node = board.corridors.onwards(back);
        }
        node = before;
    }
    (length, cells)
}

/// Leaves in the frontier the cost of every port, from the piece on `cell` with the blank on any
/// side. Moves can be undone, so that is also the cost back.
pub(super) async fn flood(board: &Prepared, space: &mut Workspace, cell: Cell) {
    let mut search = Search::new(board, space, None);
    for side in board.floor.exits(cell) {
        search.ride(Port::NONE, Port::new(cell, side), 0).await;
    }
    search.settle(u64::MAX).await;
}

/// The last node of a shortest route, and its cost.
async fn search(space: &mut Workspace, approach: &mut Approach<'_>) -> (Port, u64) {
    let (board, Trip { piece, target, .. }) = (approach.board, approach.trip);
    let (floor, position) = (&board.floor, board.floor.position(target));
    let aim = Aim { cell: target, position, stop: board.corridors.stop(target) };
    let mut search = Search::new(board, space, Some(aim));
    let after = |side| 1 + on_open_floor(floor, floor.across(Port::new(piece, side)), position);
    // The blank's walk to a side is measured only once that side could matter.
    for (at_least, side) in approach.openings(after) {
        if let Some(end) = search.settle(at_least).await {
            return end;
        }
        let walk = approach.length(search.walker, side).await;
        search.ride(Port::NONE, Port::new(piece, side), walk).await;
    }
    search.settle(u64::MAX).await.expect("the piece gets anywhere in its block")
}

/// The cost from `node` to `target` were no cell fixed: 3 for a step after a change of axis, and
/// 5 for one straight on.
fn on_open_floor(floor: &Floor, node: Port, target: Position) -> u32 {
    let here = floor.position(node.cell());
    let steps = [here.row.abs_diff(target.row), here.column.abs_diff(target.column)];
    let (along, across) = (steps[node.side() / 2], steps[1 - node.side() / 2]);
    3 * (along + across) + 2 * along.saturating_sub(across).max(across.saturating_sub(along + 1))
}

struct Search<'a> {
    board: &'a Prepared,
    frontier: &'a mut Frontier,
    walker: &'a mut Walker,
    /// Without one, the search visits every cell.
    aim: Option<Aim>,
}

struct Aim {
    cell: Cell,
    position: Position,
    stop: Stop,
}

impl<'a> Search<'a> {
    fn new(board: &'a Prepared, space: &'a mut Workspace, aim: Option<Aim>) -> Self {
        space.frontier.restart();
        Self { board, frontier: &mut space.frontier, walker: &mut space.walker, aim }
    }

    /// Expands the nodes with an estimated total of at most `limit`, until one is on the target.
    async fn settle(&mut self, limit: u64) -> Option<(Port, u64)> {
        let board = self.board;
        while let Some((node, cost)) = self.frontier.pop_within(limit) {
            let (node, cell) = (Port::from_index(node), Port::from_index(node).cell());
            if self.aim.as_ref().is_some_and(|aim| aim.cell == cell) {
                return Some((node, cost));
            }
            for side in board.corridors.on_cycles(cell).without(node.side()) {
                let exit = Port::new(cell, side);
                let link = self.link(exit);
                let turn = Turn { from: node, to: side };
                let walk = match turn.quick_cost(board) {
                    Some(walk) => walk,
                    None if !self.could_improve(link, cost + u64::from(LEAST_FAR_TURN)) => continue,
                    None => turn.far_cost(board, self.walker).await,
                };
                match (walk, link.length) {
                    (IMPOSSIBLE, _) => {}
                    (_, 1) => self.arrive(node, link.end, cost + u64::from(walk) + 1),
                    _ => self.ride(node, exit, cost + u64::from(walk)).await,
                }
            }
            self.walker.pace.step().await;
        }
        None
    }

    /// Takes the piece out of `exit`, where the blank has come at `cost`, to the end of that link.
    async fn ride(&mut self, from: Port, exit: Port, cost: u64) {
        let (board, link) = (self.board, self.link(exit));
        let mut walk = 0;
        if link.length > 1 {
            let turn = Turn::in_corridor(board, board.floor.across(exit));
            walk = match turn.quick_cost(board) {
                Some(walk) => walk,
                None if !self.could_improve(link, cost) => return,
                None => turn.far_cost(board, self.walker).await,
            };
        }
        self.arrive(from, link.end, cost + 1 + u64::from(link.length - 1) * u64::from(walk + 1));
    }

    #[inline]
    fn arrive(&mut self, from: Port, node: Port, cost: u64) {
        let floor = &self.board.floor;
        let rest = || self.aim.as_ref().map_or(0, |aim| on_open_floor(floor, node, aim.position));
        self.frontier.offer(node.index(), cost, from.index(), rest);
    }

    #[inline]
    fn link(&self, exit: Port) -> Link {
        match &self.aim {
            Some(aim) => aim.stop.cut(self.board.corridors.link(exit.cell(), exit.side())),
            None => Link::step(&self.board.floor, exit),
        }
    }

    fn could_improve(&self, link: Link, cost: u64) -> bool {
        cost + u64::from(link.length) < self.frontier.cost(link.end.index())
    }
}

/// The blank's first walk, to some side of the piece.
struct Approach<'a> {
    board: &'a Prepared,
    trip: Trip,
    block: Block,
    known: Option<Row>,
    /// Where the blank enters the block, and after how many moves.
    entry: Option<(Cell, u32)>,
    /// The work that a table would have saved.
    steps: u64,
}

impl<'a> Approach<'a> {
    fn new(board: &'a Prepared, trip: Trip, block: Block) -> Self {
        let known = board.tables.row(Subject::Piece(trip.piece), trip.blank);
        Self { board, trip, block, known, entry: None, steps: 0 }
    }

    /// The sides by which the piece can set out, each with a lower bound on the whole trip, the
    /// lowest first.
    fn openings<F: Fn(Side) -> u32>(&self, after: F) -> impl Iterator<Item = (u64, Side)> + use<F> {
        let (Prepared { floor, blocks, .. }, Trip { blank, piece, .. }) = (self.board, self.trip);
        let mut openings = [(u64::MAX, 0); 4];
        for side in
            floor.exits(piece).filter(|&side| blocks.of_edge(floor, piece, side) == self.block)
        {
            let direct =
                || floor.position(blank).distance(floor.position(floor.beside(piece, side)));
            let walk = self.known.map_or_else(direct, |row| row[side]);
            openings[side] = (u64::from(walk) + u64::from(after(side)), side);
        }
        openings.sort_unstable();
        openings.into_iter().take_while(|&(at_least, _)| at_least != u64::MAX)
    }

    async fn length(&mut self, walker: &mut Walker, side: Side) -> u64 {
        if let Some(row) = self.known {
            return row[side].into();
        }
        let (board, Trip { blank, piece, .. }) = (self.board, self.trip);
        let steps_before = walker.pace.steps();
        let walk = Walk { from: blank, to: board.floor.beside(piece, side), around: piece };
        let (from, outside) = match self.entry {
            Some(entry) => entry,
            None => *self.entry.insert(walker.enter(board, self.block, walk).await),
        };
        let inside = walker.length(board, Walk { from, ..walk }).await;
        self.steps += walker.pace.steps() - steps_before;
        (outside + inside).into()
    }
}
