//! The connected components of a board, and their blocks (biconnected components).

use itertools::Itertools;

use crate::puzzle::biconnected::BlockForest;
use crate::puzzle::board::Board;
use crate::puzzle::cell::{Cell, Content};
use crate::puzzle::geometry::grid::{Direction, Directions};
use crate::puzzle::shape::Shape;
use crate::runtime::coroutine::{YieldCounter, run_to_completion};

/// A maximal set of connected cells that are not fixed, as a depth-first tree.
///
/// Nodes are numbered in preorder, so each subtree is a range. The root of a line is one of its
/// ends. Any other root is the blank if there is just one, or else a cell with three or more
/// neighbours if there is any.
pub(super) struct Component {
    pub shape: Shape,
    pub nodes: Vec<ComponentNode>,
}

pub(super) struct ComponentNode {
    pub cell: Cell,
    pub parent: usize,
    /// Nodes in the subtree, this one included.
    pub size: usize,
    pub degree: usize,
    edges_to_ancestors: usize,
    starts_block: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ComponentKind {
    /// The nodes are in order from end to end.
    Line,
    /// The nodes are in order around it.
    Ring,
    Branched,
}

/// A biconnected component: a single edge, a ring, or a graph with more than one cycle.
pub(super) struct Block {
    /// The node nearest the root comes first. Those of a ring are in order around it.
    pub nodes: Vec<usize>,
    edges: usize,
}

impl Block {
    pub fn is_ring(&self) -> bool {
        self.edges == self.nodes.len()
    }
}

/// The number of blocks on a board. With one blank, no tile can be exchanged with one of another
/// block.
pub(crate) fn count_blocks(board: &Board) -> usize {
    let forest = search(board, open_cells(board));
    open_cells(board).filter(|&cell| forest.starts_block(cell)).count()
}

/// The cells of each connected component.
pub(crate) fn components(board: &Board) -> Vec<Vec<Cell>> {
    Component::all(board)
        .iter()
        .map(|part| part.nodes.iter().map(|node| node.cell).collect())
        .collect()
}

/// The cells of a block. With one blank, the cell that is nearest to it comes first, unless the
/// component is a line. Those of a ring are in order around it.
pub(crate) struct BlockCells {
    pub cells: Vec<Cell>,
    pub is_ring: bool,
}

pub(crate) fn blocks(board: &Board) -> Vec<BlockCells> {
    let of_component = |part: Component| {
        part.blocks().into_iter().map(move |block| BlockCells {
            cells: block.nodes.iter().map(|&node| part.nodes[node].cell).collect(),
            is_ring: block.is_ring(),
        })
    };
    Component::all(board).into_iter().flat_map(of_component).collect()
}

impl Component {
    pub fn all(board: &Board) -> Vec<Self> {
        let components = Self::rooted_at(board, open_cells(board));
        Self::rooted_at(board, components.iter().map(|component| component.best_root(board)))
    }

    /// What `board` has on each node.
    pub fn read(&self, board: &Board) -> Vec<Content> {
        self.nodes.iter().map(|node| board.cells()[node.cell]).collect()
    }

    pub fn name(&self, node: usize) -> String {
        self.shape.name(self.nodes[node].cell)
    }

    pub fn kind(&self) -> ComponentKind {
        if self.nodes.iter().any(|node| node.degree > 2) {
            ComponentKind::Branched
        } else if self.nodes.iter().any(|node| node.degree < 2) {
            ComponentKind::Line
        } else {
            ComponentKind::Ring
        }
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let inside = move |child: usize| (child < node + self.nodes[node].size).then_some(child);
        std::iter::successors(inside(node + 1), move |&last| inside(last + self.nodes[last].size))
    }

    /// The blocks in preorder, so each comes after those between it and the root.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut block_of = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            block_of[index] = block_of[node.parent];
            if node.starts_block {
                block_of[index] = blocks.len();
                blocks.push(Block { nodes: vec![node.parent], edges: 0 });
            }
            let block = &mut blocks[block_of[index]];
            block.nodes.push(index);
            block.edges += node.edges_to_ancestors;
        }
        blocks
    }

    fn best_root(&self, board: &Board) -> Cell {
        let blanks = || self.nodes.iter().filter(|node| board.cells()[node.cell] == Content::Blank);
        let root = match self.kind() {
            ComponentKind::Line => self.nodes.iter().find(|node| node.degree < 2),
            _ if blanks().count() == 1 => blanks().next(),
            _ => self.nodes.iter().find(|node| node.degree > 2),
        };
        root.unwrap_or(&self.nodes[0]).cell
    }

    fn rooted_at(board: &Board, roots: impl Iterator<Item = Cell>) -> Vec<Self> {
        let forest = search(board, roots);
        let order = |cell| forest.subtree(cell).start;
        let neighbours = |cell| board.shape().neighbours(cell).filter(|&at| is_open(board, at));
        let node = |cell, root| ComponentNode {
            cell,
            parent: order(forest.parent(cell)) - order(root),
            size: forest.subtree(cell).len(),
            degree: neighbours(cell).count(),
            edges_to_ancestors: neighbours(cell).filter(|&at| order(at) < order(cell)).count(),
            starts_block: forest.starts_block(cell),
        };
        let cells = open_cells(board).sorted_by_key(|&cell| order(cell)).collect_vec();
        let trees = cells.chunk_by(|&a, &b| forest.are_connected(a, b));
        let nodes = trees.map(|tree| tree.iter().map(|&cell| node(cell, tree[0])).collect());
        nodes.map(|nodes| Self { shape: board.shape().clone(), nodes }).collect()
    }
}

/// Tries the shape's directions from the last to the first. Seeded scrambles depend on that order.
fn search(board: &Board, roots: impl Iterator<Item = Cell>) -> BlockForest {
    let (shape, count) = (board.shape(), board.shape().directions().len());
    let next = |cell, nth: Direction| shape.step(cell, count - 1 - usize::from(nth));
    let exits = |cell| -> Directions {
        let is_exit = |&nth: &Direction| next(cell, nth).is_some_and(|at| is_open(board, at));
        (0..count as Direction).filter(is_exit).collect()
    };
    let step = |cell, nth| next(cell, nth).expect("an exit leads to a cell");
    let counter = &mut YieldCounter::default();
    run_to_completion(BlockForest::new(shape.cell_count(), roots, exits, step, counter))
}

fn is_open(board: &Board, cell: Cell) -> bool {
    board.cells()[cell] != Content::Fixed
}

fn open_cells(board: &Board) -> impl Iterator<Item = Cell> {
    (0..board.cells().len()).filter(|&cell| is_open(board, cell))
}
