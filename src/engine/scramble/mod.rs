//! Seeded boards.
//!
//! A seed's boards are promised for good. Every draw in this module, and the order of the draws,
//! is part of that promise.

mod enumerate;
mod random_walk;
mod rng;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::engine::solver::{Allowance, Solver};
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Content, Goal, Invalid, Puzzle, Shape};
use crate::runtime::Limits;
use enumerate::Census;
use rng::Dice;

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
    /// Picks among all the boards at a distance.
    Census(u64, Arc<Census>),
    /// Walks until a solve proves that distance.
    Climb(u64),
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

pub(crate) async fn scramble<S: Solver>(
    solver: &S,
    recipe: &Scramble,
    index: u64,
    limits: Limits,
) -> Result<Scrambled, S::Error> {
    let dice = &mut Dice::new(recipe.seed, index);
    let (board, distance) = match &recipe.method {
        Method::Uniform => (Some(recipe.uniform(dice)), None),
        Method::Census(distance, census) => (Some(census.pick(recipe, dice)), Some(*distance)),
        Method::Climb(distance) => {
            let solved = Puzzle::new(recipe.solved(dice), Goal::Board(recipe.goal.clone()));
            let solved = solved.expect("the board meets the goal");
            let allowance = Allowance::new(solver, limits);
            (random_walk::to(*distance, &solved, allowance, dice).await?, Some(*distance))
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
        let method = match (Census::take(&self, distance), greatest_distance(&self.goal)) {
            (Some(census), _) => Method::Census(distance, Arc::new(census.map_err(impossible)?)),
            (None, Some(greatest)) if distance > greatest => return Err(impossible(greatest)),
            (None, _) => Method::Climb(distance),
        };
        Ok(Self { method, ..self })
    }

    /// The goal, written out cell by cell.
    pub fn goal(&self) -> &Board {
        &self.goal
    }

    fn uniform(&self, dice: &mut Dice) -> Board {
        /// Enough for any box, and for any small board.
        const CELLS_TO_DEAL: usize = 1 << 18;

        let solved = self.solved(dice);
        // A blank that may end on many cells makes some boards easier to come by from the goal
        // than others. Dealing at random does not favour them, but may never succeed.
        if self.unnamed.len() > 1 && self.unnamed[0] == Content::Blank {
            let is_open = |content: &Content| *content != Content::Fixed;
            let mut pack = solved.cells().iter().copied().filter(is_open).collect_vec();
            for _ in 0..CELLS_TO_DEAL / solved.cells().len() {
                dice.permute(&mut pack);
                let board = fill(&solved, is_open, &pack);
                if solvability::between(&board, &self.goal) == Solvability::Solvable {
                    return board;
                }
            }
        }
        solvability::shuffle(&solved, &mut |bound| dice.below(bound))
    }

    /// A random one of the boards that meet the goal.
    fn solved(&self, dice: &mut Dice) -> Board {
        let mut unnamed = self.unnamed.to_vec();
        dice.permute(&mut unnamed);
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
    /// The published diameters for a blank that ends in a corner, by the sorted sides.
    const DIAMETERS: [([usize; 2], usize); 4] =
        [([2, 5], 55), ([2, 6], 80), ([3, 4], 53), ([4, 4], 80)];

    let (shape, cells) = (goal.shape().squeezed(), goal.cells());
    let blanks = || goal.find(Content::Blank);
    let is_free = |cell: usize| matches!(cells[cell], Content::Blank | Content::Fixed);
    let is_frozen =
        blanks().count() > 0 && blanks().all(|cell| shape.neighbours(cell).all(is_free));
    if is_frozen || cells.iter().all(|content| matches!(content, Content::Any | Content::Fixed)) {
        return Some(0);
    }
    let greatest = match *shape.sides() {
        [length] => blanks().count().max(1) * (length - blanks().count().max(1)),
        [rows, columns] if !cells.contains(&Content::Fixed) => {
            let sides = [rows.min(columns), rows.max(columns)];
            let (_, diameter) = DIAMETERS.into_iter().find(|(known, _)| *known == sides)?;
            let corners = [0, columns - 1, cells.len() - columns, cells.len() - 1];
            let ways = blanks().cartesian_product(corners).map(|(a, b)| shape.distance(a, b));
            diameter + ways.min()?
        }
        _ => return None,
    };
    Some(greatest as u64)
}
