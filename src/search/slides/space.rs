//! The state space of the multi-tile metric, for any board of tiles with one blank.
//!
//! A push along an axis of side s takes at most s - 1 tiles one cell each, all the same way. So with
//! `ahead` and `behind` the sums of the tiles' distances from their homes in the two directions,
//!
//! ```text
//! pushes along the axis >= ceil(ahead / (s - 1)) + ceil(behind / (s - 1))
//! ```
//!
//! A push moves no tile more than one cell, so the greatest distance of a single tile in each
//! direction is a bound too. No shortest solution has two pushes in a row along one axis,
//! so h = max(the sum over the axes, 2 * the greatest of them - 1).

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::pdb::SlideHeuristic;
use crate::puzzle::geometry::grid::{Direction, GridGraph};
use crate::puzzle::{Cell, Classic, Content, Grouping, Path, Puzzle};
use crate::search::astar::state_space::{StateSpace, Vertex};

/// A state has the class of what stands on each cell, and then the blank's cell.
pub(crate) struct SlideSpace {
    pub(super) grid: Arc<GridGraph>,
    start: Vec<Vertex>,
    /// The class that the goal wants on each cell.
    goal: Vec<Option<Vertex>>,
    is_fixed: Vec<bool>,
    /// For each class and axis, the least and the greatest coordinate on which its tiles may end.
    ranges: Vec<[u16; 2]>,
    tables: Option<Arc<SlideHeuristic>>,
}

impl SlideSpace {
    /// `tables` must be those of the puzzle, which is then classic.
    pub fn new(
        puzzle: &Puzzle,
        grid: &Arc<GridGraph>,
        tables: Option<Arc<SlideHeuristic>>,
    ) -> Self {
        let (start, goal) = (puzzle.start().cells(), puzzle.goal().cells());
        // A class is named by its last home, as the tiles of a classic puzzle are. All tiles without
        // a home are the class of a `?` cell.
        let class_of: FxHashMap<Content, Vertex> = goal.iter().copied().zip(0..).collect();
        let class = |content| class_of.get(content).or(class_of.get(&Content::Any)).copied();
        let mut state = match Classic::of(puzzle) {
            Some(classic) => classic.homes,
            None => start.iter().map(|content| class(content).unwrap_or(0)).collect(),
        };

        let axes = grid.shape().axes();
        let (mut ranges, copies) = (vec![[0, u16::MAX]; goal.len() * axes], start.iter().counts());
        for (content, homes) in goal.iter().zip(0..).into_group_map() {
            if content.is_tile() && copies[content] == homes.len() {
                for axis in 0..axes {
                    let coordinates = homes.iter().map(|&home| grid.coordinates(home)[axis]);
                    let (least, greatest) = coordinates.minmax().into_option().unwrap_or_default();
                    ranges[usize::from(class_of[content]) * axes + axis] = [least, greatest];
                }
            }
        }
        state.extend(puzzle.start().find(Content::Blank).map(|blank| blank as Vertex));
        Self {
            grid: grid.clone(),
            start: state,
            goal: goal.iter().map(|it| class(it).filter(|_| *it != Content::Any)).collect(),
            is_fixed: start.iter().map(|&content| content == Content::Fixed).collect(),
            ranges,
            tables,
        }
    }

    /// How far a tile of `class` on `cell` has to go along `axis`: up its coordinates, and down.
    #[inline]
    pub(super) fn offsets(&self, class: Vertex, cell: Cell, axis: usize) -> [u32; 2] {
        let coordinates = self.grid.coordinates(cell);
        let ([least, greatest], at) =
            (self.ranges[usize::from(class) * coordinates.len() + axis], coordinates[axis]);
        [least.saturating_sub(at), at.saturating_sub(greatest)].map(u32::from)
    }

    pub(super) fn is_goal(&self, state: &[Vertex]) -> bool {
        self.goal.iter().zip(state).all(|(wanted, class)| wanted.is_none_or(|it| it == *class))
    }

    pub(super) fn blank(state: &[Vertex]) -> Cell {
        state[state.len() - 1].into()
    }

    /// The solution in which the blank comes to rest on these cells, the start's first.
    pub(super) fn path_of_blank(&self, cells: impl Iterator<Item = Cell>) -> Path {
        let shape = self.grid.shape();
        let leg = |(blank, farthest)| Grouping::PushedRow.leg(shape, farthest, blank);
        Path::of_steps(shape, cells.tuple_windows().filter_map(leg).flatten())
    }

    fn axis_bound(&self, cells: &[Vertex], axis: usize) -> u32 {
        let (mut sums, mut greatest) = ([0; 2], [0; 2]);
        for (cell, &class) in cells.iter().enumerate() {
            for (way, offset) in self.offsets(class, cell, axis).into_iter().enumerate() {
                (sums[way], greatest[way]) = (sums[way] + offset, offset.max(greatest[way]));
            }
        }
        let longest_push = self.grid.shape().sides()[axis].max(2) as u32 - 1;
        [0, 1].map(|way| sums[way].div_ceil(longest_push).max(greatest[way])).iter().sum()
    }
}

impl StateSpace for SlideSpace {
    /// The way that the blank goes, and how far.
    type Move = (Direction, u16);
    type Scratch = ();

    fn start(&self) -> &[Vertex] {
        &self.start
    }

    fn vertex_count(&self) -> usize {
        self.goal.len()
    }

    fn scratch(&self) {}

    fn heuristic(&self, state: &[Vertex], (): &mut ()) -> Option<u32> {
        let (cells, blank) = (&state[..self.goal.len()], Self::blank(state));
        let h = match &self.tables {
            Some(views) => views.iter().map(|it| it.distance(cells, blank as u8).into()).max()?,
            None => {
                let bounds = (0..self.grid.shape().axes()).map(|axis| self.axis_bound(cells, axis));
                let (sum, greatest) = bounds.fold((0, 0), |(sum, max), it| (sum + it, it.max(max)));
                u32::max(sum, (2 * greatest).saturating_sub(1))
            }
        };
        Some(if h == 0 && !self.is_goal(cells) { 1 } else { h })
    }

    fn list_moves(&self, state: &[Vertex], (): &mut (), moves: &mut Vec<Self::Move>) -> usize {
        for direction in self.grid.exits(Self::blank(state)) {
            let next = |&cell: &Cell| {
                let next = self
                    .grid
                    .exits(cell)
                    .contains(direction)
                    .then(|| self.grid.step(cell, direction));
                next.filter(|&next| !self.is_fixed[next])
            };
            let row = std::iter::successors(next(&Self::blank(state)), next);
            moves.extend(row.zip(1..).map(|(_, distance)| (direction, distance)));
        }
        1 + moves.len() / 16
    }

    fn steps_per_child(&self) -> usize {
        1 + self.goal.len() * self.grid.shape().axes() / 32
    }

    fn apply(&self, state: &mut [Vertex], (direction, distance): Self::Move) -> u32 {
        let mut blank = Self::blank(state);
        for _ in 0..distance {
            let next = self.grid.step(blank, direction);
            state.swap(blank, next);
            blank = next;
        }
        state[self.goal.len()] = blank as Vertex;
        1
    }

    fn child_heuristic(&self, child: &[Vertex], _: Self::Move, (): &mut ()) -> Option<u32> {
        self.heuristic(child, &mut ())
    }

    fn path(&self, states: &[Vec<Vertex>]) -> Path {
        self.path_of_blank(states.iter().map(|state| Self::blank(state)))
    }
}
