//! Which moves begin a shortest solution.

use std::collections::VecDeque;

use futures::executor::block_on;
use itertools::Itertools;

use super::Engine;
use super::answer::{Outcome, StopCause};
use super::checkpoint::Checkpoint;
use super::decision::{Decision, Solved, after};
use super::solver::{LimitedSolver, Solver};
use crate::puzzle::{Cell, Move, Puzzle, Replay, Solution, Step, legal_moves};
use crate::runtime::Limits;

/// The distance to the goal, and the best next moves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hint {
    /// What has been found and proven.
    pub outcome: Outcome,
    /// The length of the best known solution.
    pub distance: Option<u64>,
    /// It is proven that no solution is shorter.
    pub lower_bound: u64,
    /// The choices for the next move, sorted by their cells. There are none on a solved board.
    /// Where a move has several steps, they follow each other: see [`Hint::choices`].
    pub moves: Vec<Move>,
    /// Each of the moves begins a shortest solution. If not, `moves` holds only the first move of
    /// the best known solution, if there is one.
    pub proven: bool,
    /// It is also proven that no other move does.
    pub complete: bool,
    /// Why the puzzle is unsolvable, if it is.
    pub reason: Option<String>,
}

impl Hint {
    /// The steps of each choice for the next move. In the step metric, each choice is one step.
    pub fn choices(&self) -> impl Iterator<Item = &[Move]> {
        self.moves.chunk_by(|a, b| a.turn() == b.turn())
    }
}

impl Engine {
    /// The distance to the goal, and every move that begins a shortest solution.
    ///
    /// If `limits` end the search first, the hint is the best move known, and says so. If the board
    /// lies on a solution that this engine found lately, the hint is no worse than the rest of that.
    ///
    /// ```
    /// use slided::{Config, Engine, Goal, Limits, Puzzle};
    ///
    /// let engine = Engine::new(Config::default().without_cache());
    /// let puzzle = Puzzle::new("1 2 3/4 0 6/7 5 8".parse()?, Goal::Last)?;
    /// let hint = engine.hint(&puzzle, Limits::default());
    /// assert_eq!((hint.distance, hint.complete), (Some(2), true));
    /// assert_eq!(hint.moves.iter().map(|next| next.tile()).collect::<Vec<_>>(), [5]);
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn hint(&self, puzzle: &Puzzle, limits: Limits) -> Hint {
        let Ok(hint) = block_on(hint(self, puzzle, limits));
        hint
    }
}

pub(crate) async fn hint<S: Solver>(
    solver: &S,
    puzzle: &Puzzle,
    limits: Limits,
) -> Result<Hint, S::Error> {
    let (recent, mut solver) =
        (solver.engine().recent_solutions(), LimitedSolver::new(solver, limits));
    let known = recent.rest_from(puzzle);
    let seed = Checkpoint::seed(0, known.as_ref().map(Solution::path));
    let answer = solver.solve_from(puzzle.clone(), seed, 1).await?;
    let is_worth_remembering = answer.is_worth_remembering();
    if is_worth_remembering && answer.length() != known.as_ref().map(Solution::length) {
        recent.save();
    }
    let proven = answer.stopped_by == StopCause::Proof;
    let grouping = puzzle.grouping();
    let first = answer.solution.as_ref().and_then(|it| grouping.split(it.path().steps()).next());
    let mut choices = Vec::from_iter(first.map(|steps| grouping.corners(&steps)));
    let mut hint = Hint {
        outcome: answer.outcome,
        distance: answer.length(),
        lower_bound: answer.lower_bound,
        moves: numbered(puzzle, &choices),
        proven,
        complete: proven,
        reason: answer.reason,
    };
    let Some(shortest) = answer.solution.filter(|it| proven && it.length() > 0) else {
        return Ok(hint);
    };

    // Each other move gets an equal share of the limits, and if that settles nothing, a second try
    // with what the others did not use.
    let solved = Solved::new(puzzle.clone(), shortest.length(), shortest.path().steps());
    let others = legal_moves(puzzle).into_iter().filter(|next| ends(next) != ends(&choices[0]));
    let mut untested: VecDeque<_> = others.map(|next| (next, false)).collect();
    while !solver.is_exhausted()
        && let Some((next, is_second_try)) = untested.pop_front()
    {
        let steps = steps_of(puzzle, &next);
        match solved.decide(&steps, &mut solver, untested.len() + 1).await? {
            Decision::Optimal(rest) => {
                if is_worth_remembering {
                    recent.remember(&after(puzzle, &steps), &rest);
                }
                choices.push(next);
            }
            Decision::Wasteful => {}
            Decision::Unknown if is_second_try => hint.complete = false,
            Decision::Unknown => untested.push_back((next, true)),
        }
    }
    if is_worth_remembering && choices.len() > 1 {
        recent.save();
    }
    hint.complete &= untested.is_empty();
    hint.moves = numbered(puzzle, &choices);
    Ok(hint)
}

/// The steps of the move with these corners.
fn steps_of(puzzle: &Puzzle, corners: &[Cell]) -> Vec<Step> {
    let leg = |pair: &[Cell]| puzzle.grouping().leg(puzzle.shape(), pair[0], pair[1]);
    corners.windows(2).filter_map(leg).flatten().collect()
}

/// Where a move begins and ends, which is all that tells it from another.
fn ends(corners: &[Cell]) -> [Cell; 2] {
    [corners[0], corners[corners.len() - 1]]
}

fn numbered(puzzle: &Puzzle, choices: &[Vec<Cell>]) -> Vec<Move> {
    let mut moves = Vec::new();
    for (corners, turn) in choices.iter().sorted_by_key(|it| ends(it)).zip(0..) {
        let mut replay = Replay::of(puzzle);
        for step in steps_of(puzzle, corners) {
            let tile = replay.slide(step).expect("the move is legal");
            moves.push(Move::new(puzzle.shape().clone(), tile, step, turn));
        }
    }
    moves
}
