//! Biconnected components, which settle without search whether a target can be reached.
//!
//! Between two steps of the piece the blank must get around it, which it can exactly when both
//! steps lie in one block. So the piece never leaves the block of its first step.

use super::floor::{Floor, Side, Sides};
use super::grid::Trip;
use crate::puzzle::Cell;
use crate::runtime::coroutine::YieldCounter;

/// A block, known by the first cell that the depth-first search found after entering it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block(u32);

/// A depth-first forest of the floor. For each cell: a row of [`Node`].
pub(super) struct Blocks(Vec<Node>);

#[derive(Clone, Copy)]
struct Node {
    /// The subtree is numbered `order..end`, from 1.
    order: u32,
    end: u32,
    root: u32,
    parent: u32,
    /// That of the edge to the parent.
    block: Block,
}

const NONE: u32 = u32::MAX;

/// A cell on the search's current path.
struct Visit {
    cell: u32,
    untried: Sides,
    /// The lowest order that its subtree touches.
    low: u32,
}

impl Blocks {
    /// With the stacks that building takes.
    pub const BYTES_PER_CELL: usize = size_of::<Node>() + size_of::<Visit>() + size_of::<u32>();

    pub async fn new(floor: &Floor, pace: &mut YieldCounter) -> Self {
        let count = floor.cell_count();
        let mut nodes = Vec::with_capacity(count);
        for root in 0..count as u32 {
            nodes.push(Node { order: 0, end: 0, root, parent: NONE, block: Block(NONE) });
            pace.step().await;
        }
        let (mut path, mut unassigned) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut order = 1;
        for root in 0..count {
            pace.step().await;
            if nodes[root].order == 0 {
                nodes[root].order = order;
                path.push(Visit { cell: root as u32, untried: floor.exits(root), low: order });
                order += 1;
            }
            while let Some(visit) = path.last_mut() {
                if let Some(side) = visit.untried.next() {
                    let next = floor.beside(visit.cell as Cell, side);
                    if nodes[next].order != 0 {
                        visit.low = visit.low.min(nodes[next].order);
                        continue;
                    }
                    nodes[next] =
                        Node { order, root: root as u32, parent: visit.cell, ..nodes[next] };
                    let untried = floor.exits(next).without(side ^ 1);
                    path.push(Visit { cell: next as u32, untried, low: order });
                    unassigned.push(next as u32);
                    order += 1;
                } else {
                    let Visit { cell, low, .. } = *visit;
                    path.pop();
                    nodes[cell as Cell].end = order;
                    let Some(parent) = path.last_mut() else { break };
                    parent.low = parent.low.min(low);
                    if low >= nodes[parent.cell as Cell].order {
                        while nodes[cell as Cell].block == Block(NONE) {
                            let member = unassigned.pop().expect("the cell is still on the stack");
                            nodes[member as Cell].block = Block(cell);
                            pace.step().await;
                        }
                    }
                }
                pace.step().await;
            }
        }
        Self(nodes)
    }

    /// The block in which the piece gets to a target other than its own cell, if it can.
    pub fn passage(&self, floor: &Floor, Trip { blank, piece, target }: Trip) -> Option<Block> {
        let shared = |own: Cell, other| {
            let block = self.0[own].block;
            (block != Block(NONE) && self.contains(block, other)).then_some(block)
        };
        let block = shared(piece, target).or_else(|| shared(target, piece))?;
        let blank_gets_in = if self.top(block) == piece {
            self.is_under(blank, block)
        } else {
            let at_piece = floor.exits(piece).map(|side| self.of_edge(floor, piece, side));
            let mut behind_piece = at_piece.filter(|&other| other != block);
            self.0[blank].root == self.0[piece].root
                && !behind_piece.any(|other| self.is_under(blank, other))
        };
        blank_gets_in.then_some(block)
    }

    pub fn of_edge(&self, floor: &Floor, cell: Cell, side: Side) -> Block {
        let (here, there) = (&self.0[cell], &self.0[floor.beside(cell, side)]);
        if here.order > there.order { here.block } else { there.block }
    }

    pub fn contains(&self, block: Block, cell: Cell) -> bool {
        self.0[cell].block == block || self.top(block) == cell
    }

    /// The cell by which the search entered the block.
    pub fn top(&self, block: Block) -> Cell {
        self.0[block.0 as Cell].parent as Cell
    }

    /// Whether `cell` is in the block, its top apart, or hangs from it.
    fn is_under(&self, cell: Cell, block: Block) -> bool {
        let Node { order, end, .. } = self.0[block.0 as Cell];
        (order..end).contains(&self.0[cell].order)
    }
}
