//! Depth-first search that needs no tables, for the first moments and for large boards.

use super::conflicts::Conflicts;
use super::subtrees::{Prefix, Subtrees};
use super::walker::{Harvest, Heuristic, Horizon, Stack};
use crate::puzzle::Classic;

/// Linear conflicts, set up for one start.
pub(super) struct Plain {
    start: Conflicts,
    directions: u8,
}

impl Plain {
    pub fn new(classic: &Classic) -> Self {
        Self { start: Conflicts::new(classic), directions: classic.shape.directions().end as u8 }
    }
}

impl Heuristic for Plain {
    fn at_start(&self) -> u64 {
        self.start.estimate()
    }

    fn max_depth(&self) -> u64 {
        u64::MAX
    }

    fn stack(&self, horizon: Horizon) -> Box<dyn Stack> {
        let (board, directions) = (self.start.clone(), self.directions);
        Box::new(Descent {
            board,
            directions,
            bound: horizon.bound,
            path: Prefix::new(),
            frames: Vec::new(),
        })
    }
}

/// One board, played forwards and backwards.
struct Descent {
    board: Conflicts,
    directions: u8,
    bound: u64,
    path: Prefix,
    /// One for each node on the path, the last included; none between subtrees.
    frames: Vec<Frame>,
}

struct Frame {
    estimate: u64,
    /// A bit for each direction that is still to be tried.
    untried: u32,
}

impl Stack for Descent {
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, harvest: &mut Harvest) -> bool {
        const CELLS_A_NODE: u64 = 16;
        self.board.effort = 0;
        while harvest.nodes.max(self.board.effort / CELLS_A_NODE) < effort
            && harvest.solution.is_none()
        {
            match self.frames.last_mut() {
                Some(Frame { untried: 0, .. }) => self.retreat(),
                Some(Frame { untried, .. }) => {
                    let direction = untried.trailing_zeros() as u8;
                    *untried &= *untried - 1;
                    self.advance(direction);
                    self.open_node(harvest);
                }
                None => {
                    let Some(prefix) = todo.0.pop() else { break };
                    self.frames.push(Frame { estimate: self.board.estimate(), untried: 0 });
                    prefix.into_iter().for_each(|direction| self.advance(direction));
                    self.open_node(harvest);
                }
            }
        }
        self.frames.is_empty() && todo.is_empty()
    }

    fn open(&self) -> Subtrees {
        // A path can be thousands of moves long. Below some depth, its whole subtree is listed.
        const MAX_BRANCH_POINTS: usize = 64;
        let mut branch_points =
            (0..self.frames.len()).filter(|&depth| self.frames[depth].untried != 0);
        let listed = branch_points.by_ref().take(MAX_BRANCH_POINTS);
        let mut open: Vec<_> = listed.flat_map(|depth| self.untried_at(depth)).collect();
        open.extend(branch_points.next().map(|depth| self.path[..depth].to_vec()));
        Subtrees(open)
    }

    fn donate(&mut self) -> Subtrees {
        let shallowest =
            self.frames.iter().take(self.path.len()).position(|frame| frame.untried != 0);
        let Some(depth) = shallowest else { return Subtrees::default() };
        let given = Subtrees(self.untried_at(depth).collect());
        self.frames[depth].untried = 0;
        given
    }

    fn stop_overshooting(&mut self) {}
}

impl Descent {
    fn advance(&mut self, direction: u8) {
        self.board.slide(direction);
        self.board.effort += 1;
        self.path.push(direction);
        self.frames.push(Frame { estimate: self.board.estimate(), untried: 0 });
    }

    fn retreat(&mut self) {
        self.frames.pop();
        if let (Some(direction), Some(parent)) = (self.path.pop(), self.frames.last()) {
            self.board.undo(direction, parent.estimate);
        }
    }

    /// Gives the node in hand its children, if it is within the bound.
    fn open_node(&mut self, harvest: &mut Harvest) {
        if self.path.len() as u64 + self.board.estimate() > self.bound {
            return;
        }
        if self.board.estimate() == 0 {
            return harvest.offer(self.path.clone());
        }
        harvest.nodes += 1;
        let way_back = self.path.last().map(|last| last ^ 1);
        let is_open = |&direction: &u8| {
            Some(direction) != way_back && self.board.beside_blank(direction).is_some()
        };
        self.frames[self.path.len()].untried =
            (0..self.directions).filter(is_open).map(|direction| 1 << direction).sum();
    }

    fn untried_at(&self, depth: usize) -> impl Iterator<Item = Prefix> {
        let untried = (0..self.directions)
            .filter(move |direction| self.frames[depth].untried >> direction & 1 == 1);
        untried.map(move |direction| [&self.path[..depth], &[direction]].concat())
    }
}
