//! Solving a board one home at a time.
//!
//! Homes are filled from the far side inwards. Filled ones become fixed cells as soon as the rules
//! of solvability say that the rest can do without them, so each search is about a few tiles.

use itertools::{Itertools, chain};

use super::Context;
use super::astar::{self, Aim, End};
use super::distances::from_first_in_region;
use super::greedy::{LEAST_EFFORT, guide_for};
use super::model::{BLANKS, Model, Spot, essential_goal};
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Cell, Content, Goal, Path, Puzzle, Replay, Step};

pub(super) struct Stages {
    start: Board,
    /// What is left of the puzzle. The goal has its blanks gathered, to be near the last homes.
    board: Board,
    goal: Board,
    /// The moves that gathered them, to be taken back at the end.
    gathering: Vec<Step>,
    /// The homes of tiles that have not had their turn, the farthest last.
    waiting: Vec<Cell>,
    /// Those that have, but cannot be fixed yet. The last one may still lack its tile.
    pending: Vec<Cell>,
    path: Path,
}

impl Stages {
    pub fn new(puzzle: &Puzzle) -> Self {
        let model = Model::new(puzzle);
        let blank_homes = &model.classes[BLANKS].homes;
        let centres = chain(blank_homes, model.blanks(&model.start)).copied();
        let distances = from_first_in_region(&model, centres);
        let distance = |spot: &Spot| distances[usize::from(*spot)];
        let cell = |spot: Spot| model.cells[usize::from(spot)];

        let (mut goal, mut gathering) = (essential_goal(puzzle).cells().to_vec(), Vec::new());
        for mut blank in blank_homes.iter().copied().sorted_by_key(distance) {
            while let Some(&next) = (model.neighbours(blank).iter()).find(|next| {
                distance(next) < distance(&blank) && goal[cell(**next)] != Content::Blank
            }) {
                goal.swap(cell(blank), cell(next));
                gathering.push(Step { source: cell(next), target: cell(blank) });
                blank = next;
            }
        }
        let homes =
            (0..model.spots() as Spot).filter(|&spot| matches!(goal[cell(spot)], Content::Tile(_)));
        let mut stages = Self {
            start: puzzle.start().clone(),
            board: puzzle.start().clone(),
            waiting: homes.sorted_by_key(distance).map(cell).collect(),
            goal: puzzle.goal().refilled(|cell| goal[cell]),
            gathering,
            pending: Vec::new(),
            path: Path::new(puzzle.shape()),
        };
        stages.take_next_home();
        stages
    }

    /// Goes on until the path is offered, or a stage needs more than `max_effort` nodes. Only then
    /// does it come back, to be tried again.
    pub async fn advance(mut self, max_effort: u64, context: &mut Context) -> Option<Self> {
        loop {
            let mut end = End::Exhausted;
            for stage in self.stages() {
                end = solve(&stage, max_effort, context).await;
                if !matches!(end, End::Exhausted) {
                    break;
                }
            }
            let path = match end {
                End::Found(path) => path,
                End::OutOfNodes => return Some(self),
                End::Exhausted | End::OutOfMemory => return None,
            };
            let mut replay = Replay::new(&self.board);
            for step in path.steps() {
                replay.slide(step);
                self.path.push(step);
            }
            self.board = replay.board();
            if self.waiting.is_empty() {
                context.bounds.offer(self.finish());
                return None;
            }
            context.pace.spend(self.board.cells().len()).await;
            self.fix_pending();
            self.take_next_home();
            context.pace.spend(self.board.cells().len()).await;
        }
    }

    /// Ways to state the next stage, the easiest first: filling the pending homes, or at last
    /// meeting all of the goal.
    fn stages(&self) -> Vec<Puzzle> {
        let (held, wanted) = (self.board.cells(), self.goal.cells());
        let puzzle = |start, goal: &Board| {
            Puzzle::new(start, Goal::Board(goal.clone())).expect("the board has the goal's tiles")
        };
        let Some(&home) = self.pending.last().filter(|_| !self.waiting.is_empty()) else {
            return vec![puzzle(self.board.clone(), &self.goal)];
        };
        let is_pending = self.pending_mask();
        let goal = self.goal.refilled(|cell| {
            if is_pending[cell] || wanted[cell] == Content::Fixed {
                wanted[cell]
            } else {
                Content::Any
            }
        });
        let mut stages = vec![puzzle(self.board.clone(), &goal)];

        // Of many equal tiles, it is far easier to follow one.
        let is_spare = |cell: &Cell| *cell == home || !is_pending[*cell];
        let copies = self.board.find(wanted[home]).filter(is_spare);
        let nearest = copies.min_by_key(|&cell| self.board.shape().distance(cell, home));
        let unnamed = |content: &Content| self.pending.iter().all(|&cell| wanted[cell] != *content);
        let other = (1..).map(Content::from_number).find(unnamed).expect("numbers do not run out");
        let one_copy = self.board.refilled(|cell| match held[cell] {
            Content::Tile(_) if Some(cell) != nearest && is_spare(&cell) => other,
            content => content,
        });
        let has_copies = |&cell: &Cell| {
            one_copy.find(wanted[cell]).count() < self.board.find(wanted[cell]).count()
        };
        if self.pending.iter().any(has_copies)
            && !matches!(solvability::between(&one_copy, &goal), Solvability::Unsolvable(_))
        {
            stages.insert(0, puzzle(one_copy, &goal));
        }
        stages
    }

    fn fix_pending(&mut self) {
        let is_pending = self.pending_mask();
        let [board, goal] = [&self.board, &self.goal].map(|old| {
            old.refilled(|cell| if is_pending[cell] { Content::Fixed } else { old.cells()[cell] })
        });
        if solvability::between(&board, &goal) == Solvability::Solvable {
            (self.board, self.goal) = (board, goal);
            self.pending.clear();
        }
    }

    /// Takes the farthest home, unless the pending ones leave a dead end, which has to go with them.
    fn take_next_home(&mut self) {
        let (shape, is_pending) = (self.board.shape(), self.pending_mask());
        let is_open =
            |cell: &Cell| self.board.cells()[*cell] != Content::Fixed && !is_pending[*cell];
        let beside_pending =
            self.pending.iter().flat_map(|&cell| shape.neighbours(cell)).filter(is_open);
        let dead_ends =
            beside_pending.filter(|&cell| shape.neighbours(cell).filter(is_open).count() < 2);
        let places =
            dead_ends.filter_map(|cell| self.waiting.iter().rposition(|&home| home == cell));
        let place = places.max().or(self.waiting.len().checked_sub(1));
        self.pending.extend(place.map(|place| self.waiting.remove(place)));
    }

    fn pending_mask(&self) -> Vec<bool> {
        let mut mask = vec![false; self.board.cells().len()];
        self.pending.iter().for_each(|&cell| mask[cell] = true);
        mask
    }

    /// Scatters the blanks again. A move is void where a `?` has turned out to hide another blank.
    fn finish(mut self) -> Path {
        let mut replay = Replay::new(&self.start);
        self.path.steps().for_each(|step| _ = replay.slide(step));
        for Step { source, target } in self.gathering.into_iter().rev() {
            let back = Step { source: target, target: source };
            if replay.slide(back).is_some() {
                self.path.push(back);
            }
        }
        self.path
    }
}

/// Searches with ever more effort, and tables to match.
async fn solve(stage: &Puzzle, max_effort: u64, context: &mut Context) -> End {
    let model = Model::new(stage);
    let mut effort = LEAST_EFFORT;
    loop {
        let mut guide = guide_for(&model, effort, context).await;
        let aim = Aim::Path { greed: 12, shorter_than: None };
        match astar::search(&mut guide, aim, effort + 4 * model.spots() as u64, context).await {
            End::OutOfNodes if effort < max_effort => effort = max_effort.min(8 * effort),
            end => return end,
        }
    }
}
