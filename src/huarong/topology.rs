//! The structure of a board, which tells without search whether a target can be reached.
//!
//! Between two steps of the piece, the blank must get from behind it to in front of it. It can do
//! so exactly when a cycle holds both edges, that is, when they are in one block (biconnected
//! component). So the piece can reach every cell in the block of its first step, and no other.

use super::corridors::Corridors;
use super::faces::Faces;
use super::graph::CellGraph;
use super::grid::{Grid, ValidQuery};
use crate::puzzle::Cell;
use crate::puzzle::biconnected::{BlockForest, BlockId};
use crate::puzzle::geometry::grid::{Direction, Directions};
use crate::runtime::coroutine::YieldCounter;

pub(super) struct Topology {
    pub graph: CellGraph,
    pub blocks: BlockForest,
    pub corridors: Corridors,
    pub faces: Faces,
}

impl Topology {
    pub const BYTES_PER_CELL: usize =
        1 + BlockForest::BYTES_PER_CELL + Corridors::BYTES_PER_CELL + Faces::BYTES_PER_CELL;

    pub async fn new(grid: &Grid, counter: &mut YieldCounter) -> Self {
        let graph = CellGraph::new(grid, counter).await;
        let (count, step) = (graph.cell_count(), |cell, direction| graph.step(cell, direction));
        let blocks = BlockForest::new(count, 0..count, |at| graph.exits(at), step, counter).await;
        let corridors = Corridors::new(&graph, &blocks, counter).await;
        let faces = Faces::new(&graph, counter).await;
        Self { graph, blocks, corridors, faces }
    }

    /// The block through which the piece can reach a target that is not its own cell: one that
    /// holds both, and that the blank can enter without moving the piece.
    pub fn block_for(&self, ValidQuery { blank, piece, target }: ValidQuery) -> Option<BlockId> {
        let block = self.blocks.common_block(piece, target)?;
        if self.blocks.top(block) == piece {
            return self.blocks.is_below(blank, block).then_some(block);
        }
        // The piece is the top of all its other blocks, and cuts off whatever is below them.
        let at_piece = self.graph.exits(piece).map(|exit| self.block_of_edge(piece, exit));
        let is_cut_off =
            at_piece.filter(|&it| it != block).any(|it| self.blocks.is_below(blank, it));
        (self.blocks.are_connected(blank, piece) && !is_cut_off).then_some(block)
    }

    /// The directions of the edges at `cell` that are in `block`.
    pub fn exits_in_block(&self, cell: Cell, block: BlockId) -> Directions {
        self.graph.exits(cell).filter(|&exit| self.block_of_edge(cell, exit) == block).collect()
    }

    pub fn block_of_edge(&self, cell: Cell, direction: Direction) -> BlockId {
        self.blocks.block_of_edge(cell, self.graph.step(cell, direction))
    }
}
