//! Depth-first search with linear conflicts. It needs no tables, so it serves the first moments of
//! a solve, and boards too large for pattern databases.

use super::dfs::{Dfs, DfsFactory, Expansion, Threshold};
use super::linear_conflict::LinearConflicts;
use super::subtrees::{Prefix, Subtrees};
use crate::puzzle::geometry::grid::{Direction, Directions};

impl DfsFactory for LinearConflicts {
    fn root_h(&self) -> u64 {
        self.h()
    }

    fn max_depth(&self) -> u64 {
        u64::MAX
    }

    fn new_dfs(&self, threshold: Threshold) -> Box<dyn Dfs> {
        let (board, f_limit) = (self.clone(), threshold.f_limit);
        Box::new(LinearConflictDfs { board, f_limit, path: Prefix::new(), frames: Vec::new() })
    }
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

    /// Prunes the current node if g + h > `f_limit`, or else lists its moves but the one back.
    fn visit(&mut self, result: &mut Expansion) {
        if self.path.len() as u64 + self.board.h() > self.f_limit {
            return;
        }
        if self.board.h() == 0 {
            return result.record_solution(self.path.clone());
        }
        result.nodes += 1;
        let moves = self.board.moves();
        self.frames[self.path.len()].untried =
            self.path.last().map_or(moves, |last| moves.without(last ^ 1));
    }

    fn untried_at(&self, depth: usize) -> impl Iterator<Item = Prefix> {
        let untried = self.frames[depth].untried;
        untried.map(move |direction| [&self.path[..depth], &[direction]].concat())
    }
}
