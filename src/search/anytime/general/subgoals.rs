//! A first solution among fixed cells, found by filling one home after another.
//!
//! Homes are filled from the outside towards the most open part of the board. Filled ones become
//! fixed cells as soon as the rest stays solvable without them, so each search has only a few
//! tiles.
//!
//! A passage that is one cell wide must become fixed all at once, or it would leave dead ends. So
//! the homes are taken in *ears*, as in an ear decomposition: paths whose removal leaves the rest
//! biconnected.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use itertools::{Itertools, chain};

use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Cell, Content, Goal, Path, Puzzle, Replay, Step};
use crate::runtime::Reservation;
use crate::search::astar::best_first::{self, SearchEnd, SearchMode};
use crate::search::astar::context::SearchContext;
use crate::search::astar::distances::first_distances;
use crate::search::astar::heuristic::{Heuristic, NODES_WITHOUT_PDBS};
use crate::search::astar::piece_space::{BLANKS, PieceSpace, goal_without_filler};
use crate::search::astar::state_space::Vertex;
use crate::search::astar::trip_space::TripSpace;

pub(super) struct SubgoalSearch {
    start: Board,
    /// The board after `path`, with the finished homes fixed.
    board: Board,
    /// The goal with the same cells fixed, and with its blanks gathered near the last homes.
    goal: Board,
    /// The moves that gathered the blanks, to be undone at the end.
    gathering: Vec<Step>,
    /// The homes that have not been begun, the farthest from the open part last.
    waiting: Vec<Cell>,
    /// Those of them that come next, because they are the rest of the current ear.
    ear: VecDeque<Cell>,
    /// The homes that are filled but cannot be fixed yet, and last the one that is being filled.
    pending: Vec<Cell>,
    path: Path,
    path_memory: Option<Reservation>,
}

pub(super) enum SubgoalFailure {
    /// The search may go on with a higher limit.
    NeedsMoreNodes,
    Final,
}

impl SubgoalSearch {
    pub fn new(puzzle: &Puzzle, space: &PieceSpace) -> Self {
        let blank_homes = &space.classes[BLANKS].homes;
        let distances = first_distances(space, most_open_first(space));
        let distance = |vertex: &Vertex| distances[usize::from(*vertex)];
        let cell = |vertex: Vertex| space.cell(vertex);

        let (mut goal, mut gathering) = (goal_without_filler(puzzle).cells().to_vec(), Vec::new());
        for mut blank in blank_homes.iter().copied().sorted_by_key(distance) {
            while let Some(&next) = (space.neighbours(blank).iter()).find(|next| {
                distance(next) < distance(&blank) && goal[cell(**next)] != Content::Blank
            }) {
                goal.swap(cell(blank), cell(next));
                gathering.push(Step { source: cell(next), target: cell(blank) });
                blank = next;
            }
        }
        let homes = (0..space.vertex_count() as Vertex)
            .filter(|&vertex| matches!(goal[cell(vertex)], Content::Tile(_)));
        Self {
            start: puzzle.start().clone(),
            board: puzzle.start().clone(),
            waiting: homes.sorted_by_key(distance).map(cell).collect(),
            goal: puzzle.goal().refilled(|cell| goal[cell]),
            gathering,
            ear: VecDeque::new(),
            pending: Vec::new(),
            path: Path::new(puzzle.shape()),
            path_memory: None,
        }
    }

    /// Goes on until it has a solution, or fails. No subgoal gets more than `max_nodes` nodes.
    pub async fn advance(
        &mut self,
        max_nodes: u64,
        context: &mut SearchContext,
    ) -> Result<Path, SubgoalFailure> {
        if self.pending.is_empty() {
            self.take_next_home(context).await;
        }
        loop {
            let mut end = SearchEnd::Exhausted;
            for subgoal in self.formulations() {
                end = search(&subgoal, max_nodes, context).await;
                if !matches!(end, SearchEnd::Exhausted) {
                    break;
                }
            }
            let path = match end {
                SearchEnd::Found(path) => path,
                SearchEnd::OutOfNodes => return Err(SubgoalFailure::NeedsMoreNodes),
                SearchEnd::Exhausted | SearchEnd::OutOfMemory => return Err(SubgoalFailure::Final),
            };
            let mut replay = Replay::new(&self.board);
            play(path.steps(), &mut replay, &mut self.path);
            self.board = replay.board();
            let reservation =
                self.path_memory.get_or_insert_with(|| context.memory.empty_reservation());
            if !context.resize(reservation, self.path.as_bytes().len() as u64).await {
                return Err(SubgoalFailure::Final);
            }
            if self.waiting.is_empty() {
                return Ok(self.finish());
            }
            context.counter.spend(self.board.cells().len()).await;
            self.fix_pending();
            self.take_next_home(context).await;
        }
    }

    /// The next subgoal as several puzzles, the easiest first. It is to fill the pending homes or,
    /// when none are waiting, to meet the whole goal.
    fn formulations(&self) -> impl Iterator<Item = Puzzle> + use<> {
        let (mut starts, mut goal) = (Vec::new(), self.goal.clone());
        if let Some(&home) = self.pending.last().filter(|_| !self.waiting.is_empty()) {
            let fixed = goal.with(&self.pending, Content::Fixed);
            goal = goal.refilled(|cell| match fixed.cells()[cell] {
                Content::Fixed => goal.cells()[cell],
                _ => Content::Any,
            });
            starts.extend([1, 2, 3, 4, 8].map(|blanks| self.simplified(home, blanks)));
        }
        starts.push(self.board.clone());
        starts.dedup();
        let puzzle = move |start| Puzzle::new(start, Goal::Board(goal.clone())).ok();
        let may_be_solvable = |subgoal: &Puzzle| {
            !matches!(
                solvability::between(subgoal.start(), subgoal.goal()),
                Solvability::Unsolvable(_)
            )
        };
        starts.into_iter().filter_map(puzzle).filter(may_be_solvable)
    }

    /// The board with only the pending tiles, the nearest one for `home` and the `blanks` nearest
    /// to that. Everything else becomes an untracked tile, which shrinks the state space.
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

    /// Makes the pending homes fixed cells, if the rest is then known to be solvable.
    fn fix_pending(&mut self) {
        let [board, goal] =
            [&self.board, &self.goal].map(|board| board.with(&self.pending, Content::Fixed));
        if solvability::between(&board, &goal) == Solvability::Solvable {
            (self.board, self.goal) = (board, goal);
            self.pending.clear();
        }
    }

    /// Takes the next home of the current ear. A new ear is the farthest one whose removal does
    /// not split the rest into more biconnected components.
    async fn take_next_home(&mut self, context: &mut SearchContext) {
        const CANDIDATES: usize = 24;

        if self.ear.is_empty() {
            let rest = self.goal.with(&self.pending, Content::Fixed);
            let blocks = solvability::count_blocks(&rest);
            for &home in self.waiting.iter().rev().take(CANDIDATES) {
                context.counter.spend(rest.cells().len()).await;
                let ear = ear_through(&rest, home);
                let is_safe = solvability::count_blocks(&rest.with(&ear, Content::Fixed)) <= blocks;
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

    /// Undoes the gathering of the blanks, which completes the solution.
    fn finish(&self) -> Path {
        let (mut replay, mut path) = (Replay::new(&self.start), self.path.clone());
        path.steps().for_each(|step| _ = replay.slide(step));
        play(self.gathering.iter().rev().map(|step| step.reversed()), &mut replay, &mut path);
        path
    }
}

/// The vertices by the summed degree of their neighbours, highest first, and then by their distance
/// from the middle.
fn most_open_first(space: &PieceSpace) -> impl Iterator<Item = Vertex> {
    let degrees =
        |vertex| space.neighbours(vertex).iter().map(|&next| space.neighbours(next).len());
    let off_middle = |vertex: Vertex| {
        let axes = space.coordinates(vertex).iter().zip(space.grid.shape().sides());
        axes.map(|(&at, side)| usize::from(at).abs_diff(side / 2)).sum::<usize>()
    };
    let rank = |&vertex: &Vertex| (Reverse(degrees(vertex).sum::<usize>()), off_middle(vertex));
    (0..space.vertex_count() as Vertex).sorted_by_cached_key(rank)
}

/// Makes and records the steps, except those whose untracked tile is really another blank.
fn play(steps: impl Iterator<Item = Step>, replay: &mut Replay, path: &mut Path) {
    steps.filter(|&step| replay.slide(step).is_some()).for_each(|step| path.push(step));
}

/// `home`, and the homes that become dead ends once it is fixed, in the order in which they do.
fn ear_through(goal: &Board, home: Cell) -> Vec<Cell> {
    let (shape, mut cells) = (goal.shape(), goal.cells().to_vec());
    let (mut ear, mut stack) = (Vec::new(), vec![home]);
    while let Some(cell) = stack.pop() {
        let degree = shape.neighbours(cell).filter(|&next| cells[next] != Content::Fixed).count();
        if matches!(cells[cell], Content::Tile(_)) && (cell == home || degree < 2) {
            cells[cell] = Content::Fixed;
            ear.push(cell);
            stack.extend(shape.neighbours(cell));
        }
    }
    ear
}

/// Runs weighted A* with ever more nodes, and larger pattern databases to match.
async fn search(subgoal: &Puzzle, max_nodes: u64, context: &mut SearchContext) -> SearchEnd {
    let space = Arc::new(PieceSpace::new(subgoal, &context.grid));
    let mut nodes = NODES_WITHOUT_PDBS;
    loop {
        let heuristic = Heuristic::for_search_of(nodes, &space, context).await.inadmissible();
        let mode = SearchMode::Weighted { weight_quarters: 12, shorter_than: None };
        let limit = nodes + 4 * space.vertex_count() as u64;
        match best_first::search(&Arc::new(TripSpace(heuristic)), mode, limit, context).await {
            SearchEnd::OutOfNodes if nodes < max_nodes => {
                nodes = max_nodes.min(nodes.saturating_mul(8))
            }
            end => return end,
        }
    }
}
