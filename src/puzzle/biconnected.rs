//! The biconnected components of a graph of cells, by Hopcroft and Tarjan's depth-first search.
//!
//! A biconnected component, or block, is a maximal subgraph that stays connected when any one cell
//! is removed. Every edge is in exactly one block, and an edge on no cycle is a block of its own.

use super::cell::Cell;
use super::geometry::grid::{Direction, Directions};
use crate::runtime::coroutine::YieldCounter;

/// Names a block by the second of its cells that the search reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlockId(u32);

/// A depth-first forest, with the block of each tree edge. It has one entry for each cell.
pub(crate) struct BlockForest(Vec<TreeNode>);

#[derive(Clone, Copy)]
struct TreeNode {
    /// The cells of the subtree have the preorder numbers `order..end`. 0 means not reached.
    order: u32,
    end: u32,
    root: u32,
    /// A root is its own parent.
    parent: u32,
    /// The block of the edge to the parent.
    block: BlockId,
}

const NO_BLOCK: BlockId = BlockId(u32::MAX);

/// A cell on the path from the root to where the search is.
struct PathEntry {
    cell: u32,
    untried: Directions,
    /// The low point: the least preorder number that an edge from the subtree leads to.
    low: u32,
}

impl BlockForest {
    /// Includes the two stacks of the search.
    pub const BYTES_PER_CELL: usize =
        size_of::<TreeNode>() + size_of::<PathEntry>() + size_of::<u32>();

    /// Searches from each of `roots` that is not yet reached, and tries low directions first.
    pub async fn new(
        cell_count: usize,
        roots: impl Iterator<Item = Cell>,
        exits: impl Fn(Cell) -> Directions,
        step: impl Fn(Cell, Direction) -> Cell,
        counter: &mut YieldCounter,
    ) -> Self {
        let mut nodes = Vec::with_capacity(cell_count);
        for cell in 0..cell_count as u32 {
            nodes.push(TreeNode { order: 0, end: 0, root: cell, parent: cell, block: NO_BLOCK });
            counter.step().await;
        }
        let mut path = Vec::with_capacity(cell_count);
        let mut unassigned = Vec::with_capacity(cell_count);
        let mut order = 1;
        for root in roots {
            counter.step().await;
            if nodes[root].order == 0 {
                nodes[root].order = order;
                path.push(PathEntry { cell: root as u32, untried: exits(root), low: order });
                order += 1;
            }
            while let Some(entry) = path.last_mut() {
                if let Some(direction) = entry.untried.next() {
                    let next = step(entry.cell as Cell, direction);
                    if nodes[next].order != 0 {
                        entry.low = entry.low.min(nodes[next].order);
                        continue;
                    }
                    nodes[next] =
                        TreeNode { order, root: root as u32, parent: entry.cell, ..nodes[next] };
                    let untried = exits(next).without(direction ^ 1);
                    path.push(PathEntry { cell: next as u32, untried, low: order });
                    unassigned.push(next as u32);
                    order += 1;
                } else {
                    let PathEntry { cell, low, .. } = *entry;
                    path.pop();
                    nodes[cell as Cell].end = order;
                    let Some(parent) = path.last_mut() else { break };
                    parent.low = parent.low.min(low);
                    // No edge leads from the subtree to above the parent, so a block is complete.
                    if low >= nodes[parent.cell as Cell].order {
                        while nodes[cell as Cell].block == NO_BLOCK {
                            let member = unassigned.pop().expect("the cell is still on the stack");
                            nodes[member as Cell].block = BlockId(cell);
                            counter.step().await;
                        }
                    }
                }
                counter.step().await;
            }
        }
        Self(nodes)
    }

    /// The preorder numbers of the subtree of `cell`. Its own comes first.
    pub fn subtree(&self, cell: Cell) -> std::ops::Range<usize> {
        self.0[cell].order as usize..self.0[cell].end as usize
    }

    pub fn parent(&self, cell: Cell) -> Cell {
        self.0[cell].parent as Cell
    }

    pub fn are_connected(&self, a: Cell, b: Cell) -> bool {
        self.0[a].root == self.0[b].root
    }

    /// Whether the edge from the parent of `cell` is the first that the search took in its block.
    pub fn starts_block(&self, cell: Cell) -> bool {
        self.0[cell].block == BlockId(cell as u32)
    }

    /// The block that holds two different cells. There is at most one.
    pub fn common_block(&self, a: Cell, b: Cell) -> Option<BlockId> {
        let block = self.block_of_edge(a, b);
        (block != NO_BLOCK && self.contains(block, a) && self.contains(block, b)).then_some(block)
    }

    /// The block of the edge between two neighbours.
    pub fn block_of_edge(&self, a: Cell, b: Cell) -> BlockId {
        let (a, b) = (&self.0[a], &self.0[b]);
        if a.order > b.order { a.block } else { b.block }
    }

    pub fn contains(&self, block: BlockId, cell: Cell) -> bool {
        self.0[cell].block == block || self.top(block) == cell
    }

    /// The cell of the block that is nearest to the root.
    pub fn top(&self, block: BlockId) -> Cell {
        self.parent(block.0 as Cell)
    }

    /// Whether the tree path from the root to `cell` uses an edge of `block`.
    pub fn is_below(&self, cell: Cell, block: BlockId) -> bool {
        self.subtree(block.0 as Cell).contains(&self.subtree(cell).start)
    }
}
