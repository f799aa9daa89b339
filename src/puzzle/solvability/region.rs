//! Connected cells, and how they hang together.

use crate::puzzle::{Board, Cell, Content, Shape};

/// Cells that no fixed cells separate, as a depth-first tree.
///
/// A node is known by its place in preorder, so each subtree is a range. The root is an end of a
/// line, else the blank if there is just one, else a junction if there is any.
pub(super) struct Region {
    pub shape: Shape,
    pub nodes: Vec<Node>,
}

pub(super) struct Node {
    pub cell: Cell,
    pub parent: usize,
    /// Nodes in the subtree, this one included.
    pub size: usize,
    pub degree: usize,
    /// The highest node that the subtree touches other than by the edge to the parent.
    pub low: usize,
    /// Edges to ancestors.
    edges_up: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The nodes are in order from end to end.
    Line,
    /// The nodes are in order around it.
    Ring,
    Branched,
}

/// A biconnected component: a single edge, a ring, or something with more than one cycle.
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

const UNSEEN: usize = usize::MAX;

impl Region {
    pub fn all(board: &Board) -> Vec<Self> {
        let mut node_of = vec![UNSEEN; board.cells().len()];
        let mut regions = Vec::new();
        for cell in 0..node_of.len() {
            if node_of[cell] == UNSEEN && board.cells()[cell] != Content::Fixed {
                let survey = Self::explore(board, cell, &mut node_of);
                survey.nodes.iter().for_each(|node| node_of[node.cell] = UNSEEN);
                regions.push(Self::explore(board, survey.best_root(board), &mut node_of));
            }
        }
        regions
    }

    /// What `board` has on each node.
    pub fn read(&self, board: &Board) -> Vec<Content> {
        self.nodes.iter().map(|node| board.cells()[node.cell]).collect()
    }

    pub fn name(&self, node: usize) -> String {
        self.shape.name(self.nodes[node].cell)
    }

    pub fn form(&self) -> Form {
        if self.nodes.iter().any(|node| node.degree > 2) {
            Form::Branched
        } else if self.nodes.iter().any(|node| node.degree < 2) {
            Form::Line
        } else {
            Form::Ring
        }
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let inside = move |child: usize| (child < node + self.nodes[node].size).then_some(child);
        std::iter::successors(inside(node + 1), move |&last| inside(last + self.nodes[last].size))
    }

    /// The blocks, each after the one that leads to it.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut block_of = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            block_of[index] = block_of[node.parent];
            if node.low >= node.parent {
                block_of[index] = blocks.len();
                blocks.push(Block { nodes: vec![node.parent], edges: 0 });
            }
            let block = &mut blocks[block_of[index]];
            block.nodes.push(index);
            block.edges += node.edges_up;
        }
        blocks
    }

    fn best_root(&self, board: &Board) -> Cell {
        let blanks = || self.nodes.iter().filter(|node| board.cells()[node.cell] == Content::Blank);
        let root = match self.form() {
            Form::Line => self.nodes.iter().find(|node| node.degree < 2),
            _ if blanks().count() == 1 => blanks().next(),
            _ => self.nodes.iter().find(|node| node.degree > 2),
        };
        root.unwrap_or(&self.nodes[0]).cell
    }

    fn explore(board: &Board, root: Cell, node_of: &mut [usize]) -> Self {
        let shape = board.shape();
        let mut nodes: Vec<Node> = Vec::new();
        let mut stack = vec![(root, 0)];
        while let Some((cell, parent)) = stack.pop() {
            if node_of[cell] != UNSEEN {
                continue;
            }
            let index = nodes.len();
            node_of[cell] = index;
            let mut node = Node { cell, parent, size: 1, degree: 0, low: index, edges_up: 0 };
            for next in shape.neighbours(cell).filter(|&at| board.cells()[at] != Content::Fixed) {
                node.degree += 1;
                match node_of[next] {
                    UNSEEN => stack.push((next, index)),
                    ancestor => {
                        node.edges_up += 1;
                        node.low = node.low.min(if ancestor == parent { index } else { ancestor });
                    }
                }
            }
            nodes.push(node);
        }
        for index in (1..nodes.len()).rev() {
            let Node { parent, size, low, .. } = nodes[index];
            nodes[parent].size += size;
            nodes[parent].low = nodes[parent].low.min(low);
        }
        Self { shape: shape.clone(), nodes }
    }
}
