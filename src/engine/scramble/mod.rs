//! Scrambles: solvable boards that are made from a seed.
//!
//! A seed must give the same boards in every release. So no call to the random number generator in
//! this module may be added, removed or reordered.

mod enumerate;
mod random_walk;
mod rng;

use std::sync::Arc;

use futures::executor::block_on;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Engine;
use super::solver::{LimitedSolver, Solver};
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Content, Goal, Invalid, Puzzle, Shape};
use crate::runtime::Limits;
use enumerate::BoardLayer;
use random_walk::board_at;
use rng::SeededRng;

/// An endless series of boards for one goal. A seed gives the same series on every machine and in
/// every release.
///
/// The boards have the goal's tiles and blanks. Its `?` cells stand for the lowest numbers that it
/// does not use, and for one blank if it has none.
#[derive(Clone, Debug)]
pub struct Scramble {
    goal: Board,
    /// What the `?` cells stand for, any blank first.
    unnamed: Arc<[Content]>,
    seed: u64,
    method: Method,
}

#[derive(Clone, Debug)]
enum Method {
    Uniform,
    /// Picks among all the boards at this distance.
    Enumerate(u64, Arc<BoardLayer>),
    /// Makes random moves until a solve proves this distance.
    RandomWalk(u64),
}

/// One board of a [`Scramble`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scrambled {
    /// None if the distance was not reached within the limits.
    pub board: Option<Board>,
    /// The proven length of its shortest solution, if one was asked for.
    pub distance: Option<u64>,
}

impl Engine {
    /// Board number `index` of a scramble. `limits` matter only for an exact distance, and decide
    /// whether the board is found, never which it is.
    ///
    /// ```
    /// use slided::{Config, Engine, Goal, Limits, Puzzle, Scramble};
    ///
    /// let engine = Engine::new(Config::default().without_cache());
    /// let scramble = Scramble::new(&"3x3".parse()?, Goal::Last, 7)?.at_distance(20)?;
    /// let board = engine.scramble(&scramble, 0, Limits::default()).board.unwrap();
    /// let answer = engine.solve(&Puzzle::new(board, Goal::Last)?, Limits::default());
    /// assert_eq!(answer.length(), Some(20));
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn scramble(&self, series: &Scramble, index: u64, limits: Limits) -> Scrambled {
        let Ok(scrambled) = block_on(scramble(self, series, index, limits));
        scrambled
    }
}

pub(crate) async fn scramble<S: Solver>(
    solver: &S,
    series: &Scramble,
    index: u64,
    limits: Limits,
) -> Result<Scrambled, S::Error> {
    let rng = &mut SeededRng::new(series.seed, index);
    let (board, distance) = match &series.method {
        Method::Uniform => (Some(series.uniform(rng)), None),
        Method::Enumerate(distance, layer) => (Some(series.pick(layer, rng)), Some(*distance)),
        Method::RandomWalk(distance) => {
            let solved = Puzzle::new(series.solved(rng), Goal::Board(series.goal.clone()));
            let solved = solved.expect("the board meets the goal");
            let solver = LimitedSolver::new(solver, limits);
            (board_at(*distance, &solved, solver, rng).await?, Some(*distance))
        }
    };
    Ok(Scrambled { distance: distance.filter(|_| board.is_some()), board })
}

impl Scramble {
    /// Boards that are uniformly random among the solvable ones. A named goal has one blank.
    pub fn new(shape: &Shape, goal: Goal, seed: u64) -> Result<Self, Invalid> {
        let numbered = (0..shape.cell_count() as u32).map(Content::from_number);
        let goal = goal.board_for(&Board::new(shape.clone(), numbered)?)?;
        if goal.shape() != shape {
            let problem = format!("the shape is {shape}, but the goal is {}", goal.shape());
            return Err(Invalid::new(problem));
        }
        let used: FxHashSet<_> = goal.cells().iter().collect();
        if !used.contains(&Content::Blank) && !used.contains(&Content::Any) {
            return Err(Invalid::new("the goal has no blank; write it as 0"));
        }
        let unused = (0..).map(Content::from_number).filter(|content| !used.contains(content));
        let unnamed = unused.take(goal.find(Content::Any).count()).collect();
        Ok(Self { goal, unnamed, seed, method: Method::Uniform })
    }

    /// Boards whose shortest solution has exactly `distance` moves, unless it is known that there
    /// are none.
    ///
    /// Up to the size of the 8-puzzle they are uniformly random among all such boards.
    pub fn at_distance(self, distance: u64) -> Result<Self, Invalid> {
        let impossible = |greatest| {
            let shape = self.goal.shape();
            Invalid::new(format!(
                "no {shape} board is {distance} moves from this goal: none needs more than \
                 {greatest}"
            ))
        };
        let method = match (BoardLayer::at(distance, &self.goal), greatest_distance(&self.goal)) {
            (Some(layer), _) => Method::Enumerate(distance, Arc::new(layer.map_err(impossible)?)),
            (None, Some(greatest)) if distance > greatest => return Err(impossible(greatest)),
            (None, _) => Method::RandomWalk(distance),
        };
        Ok(Self { method, ..self })
    }

    /// The goal, written out cell by cell.
    pub fn goal(&self) -> &Board {
        &self.goal
    }

    fn pick(&self, layer: &BoardLayer, rng: &mut SeededRng) -> Board {
        let board = layer.pick(&self.goal, rng);
        let mut tiles = self.unnamed.to_vec();
        tiles.retain(|&content| content != Content::Blank);
        rng.permute(&mut tiles);
        fill(&board, |content| *content == Content::Any, &tiles)
    }

    fn uniform(&self, rng: &mut SeededRng) -> Board {
        /// Rejection sampling gives up after shuffling this many cells in all. That is enough for
        /// small boards and for those without fixed cells, where half of the samples are solvable.
        const MAX_SHUFFLED_CELLS: usize = 1 << 18;

        let solved = self.solved(rng);
        // If the blank may end on several cells, some boards can be reached from more solved boards
        // than others, and shuffling a solved board would favour them. Rejection sampling does not.
        if self.unnamed.len() > 1 && self.unnamed[0] == Content::Blank {
            let is_movable = |content: &Content| *content != Content::Fixed;
            let mut contents = solved.cells().iter().copied().filter(is_movable).collect_vec();
            for _ in 0..MAX_SHUFFLED_CELLS / solved.cells().len() {
                rng.permute(&mut contents);
                let board = fill(&solved, is_movable, &contents);
                if solvability::between(&board, &self.goal) == Solvability::Solvable {
                    return board;
                }
            }
        }
        solvability::shuffle(&solved, &mut |bound| rng.below(bound))
    }

    /// A random one of the boards that meet the goal.
    fn solved(&self, rng: &mut SeededRng) -> Board {
        let mut unnamed = self.unnamed.to_vec();
        rng.permute(&mut unnamed);
        fill(&self.goal, |content| *content == Content::Any, &unnamed)
    }
}

/// `board` with `contents`, in order, on the cells that are `chosen`.
fn fill(board: &Board, chosen: impl Fn(&Content) -> bool, contents: &[Content]) -> Board {
    let mut contents = contents.iter();
    board.refilled(|cell| {
        let old = &board.cells()[cell];
        *if chosen(old) { contents.next().expect("one for each chosen cell") } else { old }
    })
}

/// A distance that no board exceeds, if one is known without search.
fn greatest_distance(goal: &Board) -> Option<u64> {
    /// The published diameters for a blank that ends in a corner, by the sorted side lengths.
    const DIAMETERS: [([usize; 2], usize); 4] =
        [([2, 5], 55), ([2, 6], 80), ([3, 4], 53), ([4, 4], 80)];

    let (shape, cells) = (goal.shape().squeezed(), goal.cells());
    let blanks = || goal.find(Content::Blank);
    let has_no_tile = |cell: usize| matches!(cells[cell], Content::Blank | Content::Fixed);
    let is_frozen =
        blanks().count() > 0 && blanks().all(|cell| shape.neighbours(cell).all(has_no_tile));
    if is_frozen || cells.iter().all(|content| matches!(content, Content::Any | Content::Fixed)) {
        return Some(0);
    }
    let greatest = match *shape.sides() {
        [length] => blanks().count().max(1) * (length - blanks().count().max(1)),
        [rows, columns] if !cells.contains(&Content::Fixed) => {
            let sides = [rows.min(columns), rows.max(columns)];
            let (_, diameter) = DIAMETERS.into_iter().find(|(known, _)| *known == sides)?;
            let corners = [0, columns - 1, cells.len() - columns, cells.len() - 1];
            let to_corners = blanks().cartesian_product(corners).map(|(a, b)| shape.distance(a, b));
            // Any board can be solved by way of the goal with its blank moved into a corner.
            diameter + to_corners.min()?
        }
        _ => return None,
    };
    Some(greatest as u64)
}
