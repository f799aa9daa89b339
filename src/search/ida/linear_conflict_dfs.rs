//! Depth-first search with linear conflicts. It needs no tables, so it serves the first moments of
//! a solve, and boards too large for pattern databases.

use super::dfs::{Dfs, DfsFactory, Expansion, LAYER_BYTES, Layer, LayerNode, Threshold};
use super::linear_conflict::LinearConflicts;
use super::subtrees::{Prefix, Subtrees};
use crate::pdb::Weighted;
use crate::puzzle::geometry::grid::{Direction, Directions};

impl DfsFactory for LinearConflicts {
    fn root_h(&self) -> u64 {
        self.h()
    }

    fn max_threshold(&self) -> u64 {
        u64::MAX
    }

    fn new_dfs(&self, threshold: Threshold) -> Box<dyn Dfs> {
        let (board, f_limit) = (self.clone(), threshold.f_limit);
        Box::new(LinearConflictDfs { board, f_limit, path: Prefix::new(), frames: Vec::new() })
    }

    fn root_layer(&self, threshold: Threshold) -> Box<dyn Layer> {
        let nodes = vec![(self.clone(), Prefix::new())];
        // A node is a board and a path. It has up to two children for each axis.
        let bytes = (2 * self.shape().cell_count() + 1024) * (2 * self.shape().axes() + 1);
        let width = (LAYER_BYTES / bytes).min(256);
        Box::new(LinearConflictLayer { nodes, f_limit: threshold.f_limit, width })
    }
}

struct LinearConflictLayer {
    nodes: Vec<(LinearConflicts, Prefix)>,
    f_limit: u64,
    width: usize,
}

impl Layer for LinearConflictLayer {
    fn max_width(&self) -> usize {
        self.width
    }

    fn advance(&mut self, parents: &[Weighted<LayerNode>]) -> Vec<Weighted<LayerNode>> {
        let (mut nodes, mut children) = (std::mem::take(&mut self.nodes), Vec::new());
        for &Weighted { item, weight } in parents {
            let (board, path) = &mut nodes[item.id];
            let h = board.h();
            for direction in moves_after(board, path) {
                board.slide(direction);
                if let Some(spare) = self.f_limit.checked_sub(path.len() as u64 + 1 + board.h()) {
                    let item = LayerNode { id: self.nodes.len(), slack: spare / 2 };
                    children.push(Weighted { item, weight });
                    self.nodes.push((board.clone(), [path, &[direction][..]].concat()));
                }
                board.undo(direction, h);
            }
        }
        children
    }

    fn prefix(&self, node: LayerNode) -> Prefix {
        self.nodes[node.id].1.clone()
    }
}

/// The moves from the end of `path`, without the one that undoes the last.
fn moves_after(board: &LinearConflicts, path: &[Direction]) -> Directions {
    path.last().map_or(board.moves(), |last| board.moves().without(last ^ 1))
}

/// Makes and undoes moves on one board.
struct LinearConflictDfs {
    board: LinearConflicts,
    f_limit: u64,
    path: Prefix,
    /// One for each node on the path, the last included; none between subtrees.
    frames: Vec<Frame>,
}

struct Frame {
    h: u64,
    untried: Directions,
}

impl Dfs for LinearConflictDfs {
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, result: &mut Expansion) -> bool {
        const CELLS_PER_NODE: u64 = 16;
        self.board.effort = 0;
        while result.nodes.max(self.board.effort / CELLS_PER_NODE) < effort
            && result.solution.is_none()
        {
            match self.frames.last_mut().map(|frame| frame.untried.next()) {
                Some(None) => self.backtrack(),
                Some(Some(direction)) => {
                    self.advance(direction);
                    self.visit(result);
                }
                None => {
                    let Some(prefix) = todo.0.pop() else { break };
                    self.frames.push(Frame { h: self.board.h(), untried: Directions::default() });
                    prefix.into_iter().for_each(|direction| self.advance(direction));
                    self.visit(result);
                }
            }
        }
        self.frames.is_empty() && todo.is_empty()
    }

    fn open(&self) -> Subtrees {
        // A path can be thousands of moves long. Below some depth, its whole subtree is listed.
        const MAX_BRANCH_POINTS: usize = 64;
        let mut branch_points = (0..self.frames.len())
            .filter(|&depth| self.frames[depth].untried != Directions::default());
        let listed = branch_points.by_ref().take(MAX_BRANCH_POINTS);
        let mut open: Vec<_> = listed.flat_map(|depth| self.untried_at(depth)).collect();
        open.extend(branch_points.next().map(|depth| self.path[..depth].to_vec()));
        Subtrees(open)
    }

    fn split_off(&mut self) -> Subtrees {
        let has_untried = |frame: &Frame| frame.untried != Directions::default();
        let shallowest = self.frames.iter().take(self.path.len()).position(has_untried);
        let Some(depth) = shallowest else { return Subtrees::default() };
        let given = Subtrees(self.untried_at(depth).collect());
        self.frames[depth].untried = Directions::default();
        given
    }

    fn stop_overshooting(&mut self) {}
}

impl LinearConflictDfs {
    fn advance(&mut self, direction: Direction) {
        self.board.slide(direction);
        self.board.effort += 1;
        self.path.push(direction);
        self.frames.push(Frame { h: self.board.h(), untried: Directions::default() });
    }

    fn backtrack(&mut self) {
        self.frames.pop();
        if let (Some(direction), Some(parent)) = (self.path.pop(), self.frames.last()) {
            self.board.undo(direction, parent.h);
        }
    }

    /// Prunes the current node if g + h > `f_limit`, or else lists its moves, except the one that
    /// undoes the last.
    fn visit(&mut self, result: &mut Expansion) {
        if self.path.len() as u64 + self.board.h() > self.f_limit {
            return;
        }
        if self.board.h() == 0 {
            return result.record_solution(self.path.clone());
        }
        result.nodes += 1;
        self.frames[self.path.len()].untried = moves_after(&self.board, &self.path);
    }

    fn untried_at(&self, depth: usize) -> impl Iterator<Item = Prefix> {
        let untried = self.frames[depth].untried;
        untried.map(move |direction| [&self.path[..depth], &[direction]].concat())
    }
}
