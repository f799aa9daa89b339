//! Solving a board one home at a time.
//!
//! Homes are filled from the outside towards an open place. Filled ones become fixed cells as soon as the rules
//! of solvability say that the rest can do without them, so each search is about a few tiles.

use std::cmp::Reverse;
use std::collections::VecDeque;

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
    /// Those of them that come next, because they make a passage with the pending ones.
    ear: VecDeque<Cell>,
    /// Those that have had their turn, but cannot be fixed yet. The last one may still lack its tile.
    pending: Vec<Cell>,
    path: Path,
}

impl Stages {
    pub fn new(puzzle: &Puzzle) -> Self {
        let model = Model::new(puzzle);
        let blank_homes = &model.classes[BLANKS].homes;
        let distances = from_first_in_region(&model, roomiest_first(&model));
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
        Self {
            start: puzzle.start().clone(),
            board: puzzle.start().clone(),
            waiting: homes.sorted_by_key(distance).map(cell).collect(),
            goal: puzzle.goal().refilled(|cell| goal[cell]),
            gathering,
            ear: VecDeque::new(),
            pending: Vec::new(),
            path: Path::new(puzzle.shape()),
        }
    }

    /// Goes on until the path is offered, or a stage needs more than `max_effort` nodes. Only then
    /// does it come back, to be tried again.
    pub async fn advance(mut self, max_effort: u64, context: &mut Context) -> Option<Self> {
        if self.pending.is_empty() {
            self.take_next_home(context).await;
        }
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
            play(path.steps(), &mut replay, &mut self.path);
            self.board = replay.board();
            if self.waiting.is_empty() {
                context.bounds.update_incumbent(self.finish());
                return None;
            }
            context.pace.spend(self.board.cells().len()).await;
            self.fix_pending();
            self.take_next_home(context).await;
        }
    }

    /// Ways to state the next stage, the easiest first: filling the pending homes, or at last
    /// meeting all of the goal.
    fn stages(&self) -> impl Iterator<Item = Puzzle> + use<> {
        let (mut starts, mut goal) = (Vec::new(), self.goal.clone());
        if let Some(&home) = self.pending.last().filter(|_| !self.waiting.is_empty()) {
            let fixed = with_fixed(&goal, &self.pending);
            goal = goal.refilled(|cell| match fixed.cells()[cell] {
                Content::Fixed => goal.cells()[cell],
                _ => Content::Any,
            });
            starts.extend([1, 2, 3, 4, 8].map(|blanks| self.simplified(home, blanks)));
        }
        starts.push(self.board.clone());
        starts.dedup();
        let puzzle = move |start| Puzzle::new(start, Goal::Board(goal.clone())).ok();
        let may_work = |stage: &Puzzle| {
            !matches!(solvability::between(stage.start(), stage.goal()), Solvability::Unsolvable(_))
        };
        starts.into_iter().filter_map(puzzle).filter(may_work)
    }

    /// The board with only the pending tiles, the nearest one for `home` and the `blanks` nearest
    /// to that. All else passes for tiles of no importance, which spares the search their choices.
    fn simplified(&self, home: Cell, blanks: usize) -> Board {
        let (board, wanted) = (&self.board, self.goal.cells());
        let placed = &self.pending[..self.pending.len() - 1];
        let copies = board.find(wanted[home]).filter(|cell| !placed.contains(cell));
        let tile = copies.min_by_key(|&cell| board.shape().distance(cell, home)).unwrap_or(home);
        let nearness = |&cell: &Cell| (board.shape().distance(cell, tile), cell);
        let blanks = board.find(Content::Blank).k_smallest_by_key(blanks, nearness);

        let is_unnamed = |other: &Content| self.pending.iter().all(|&cell| wanted[cell] != *other);
        let other =
            (1..).map(Content::from_number).find(is_unnamed).expect("there are many numbers");
        let hide = |&content: &Content| if content == Content::Fixed { content } else { other };
        let mut cells = board.cells().iter().map(hide).collect_vec();
        for cell in chain!(placed.iter().copied(), [tile], blanks) {
            cells[cell] = board.cells()[cell];
        }
        board.refilled(|cell| cells[cell])
    }

    fn fix_pending(&mut self) {
        let [board, goal] = [&self.board, &self.goal].map(|board| with_fixed(board, &self.pending));
        if solvability::between(&board, &goal) == Solvability::Solvable {
            (self.board, self.goal) = (board, goal);
            self.pending.clear();
        }
    }

    /// Takes the next home of the current ear. Of the ears on the far side, the next is the first
    /// that the rest can lose without falling into more blocks.
    async fn take_next_home(&mut self, context: &mut Context) {
        const CANDIDATES: usize = 24;

        if self.ear.is_empty() {
            let rest = with_fixed(&self.goal, &self.pending);
            let blocks = solvability::count_blocks(&rest);
            for &home in self.waiting.iter().rev().take(CANDIDATES) {
                context.pace.spend(rest.cells().len()).await;
                let ear = ear_through(&rest, home);
                let is_safe = solvability::count_blocks(&with_fixed(&rest, &ear)) <= blocks;
                if is_safe || self.ear.is_empty() {
                    self.ear = ear.into();
                }
                if is_safe {
                    break;
                }
            }
        }
        if let Some(home) = self.ear.pop_front() {
            self.waiting.retain(|&other| other != home);
            self.pending.push(home);
        }
    }

    /// Scatters the blanks again.
    fn finish(mut self) -> Path {
        let mut replay = Replay::new(&self.start);
        self.path.steps().for_each(|step| _ = replay.slide(step));
        let back = |step: Step| Step { source: step.target, target: step.source };
        play(self.gathering.into_iter().rev().map(back), &mut replay, &mut self.path);
        self.path
    }
}

/// The spots with the most ways around them first, and of those the nearest to the middle.
fn roomiest_first(model: &Model) -> impl Iterator<Item = Spot> {
    let ways = |spot| model.neighbours(spot).iter().map(|&next| model.neighbours(next).len());
    let off_middle = |spot: Spot| {
        let coordinates = model.shape.coordinates(model.cells[usize::from(spot)]);
        coordinates.zip(model.shape.sides()).map(|(at, side)| at.abs_diff(side / 2)).sum::<usize>()
    };
    let rank = |&spot: &Spot| (Reverse(ways(spot).sum::<usize>()), off_middle(spot));
    (0..model.spots() as Spot).sorted_by_cached_key(rank)
}

/// Makes and records the steps, but for those whose tile turns out to be another blank.
fn play(steps: impl Iterator<Item = Step>, replay: &mut Replay, path: &mut Path) {
    steps.filter(|&step| replay.slide(step).is_some()).for_each(|step| path.push(step));
}

fn with_fixed(board: &Board, fixed: &[Cell]) -> Board {
    let mut cells = board.cells().to_vec();
    fixed.iter().for_each(|&cell| cells[cell] = Content::Fixed);
    board.refilled(|cell| cells[cell])
}

/// `home`, and the homes that are dead ends without it, each after a neighbour.
fn ear_through(goal: &Board, home: Cell) -> Vec<Cell> {
    let (shape, mut cells) = (goal.shape(), goal.cells().to_vec());
    let (mut ear, mut stack) = (Vec::new(), vec![home]);
    while let Some(cell) = stack.pop() {
        let ways = shape.neighbours(cell).filter(|&next| cells[next] != Content::Fixed).count();
        if matches!(cells[cell], Content::Tile(_)) && (cell == home || ways < 2) {
            cells[cell] = Content::Fixed;
            ear.push(cell);
            stack.extend(shape.neighbours(cell));
        }
    }
    ear
}

/// Searches with ever more effort, and tables to match.
async fn solve(stage: &Puzzle, max_effort: u64, context: &mut Context) -> End {
    let model = Model::new(stage);
    let mut effort = LEAST_EFFORT;
    loop {
        let mut guide = guide_for(&model, effort, context).await.eager();
        let aim = Aim::Path { greed: 12, shorter_than: None };
        match astar::search(&mut guide, aim, effort + 4 * model.spots() as u64, context).await {
            End::OutOfNodes if effort < max_effort => effort = max_effort.min(8 * effort),
            end => return end,
        }
    }
}
