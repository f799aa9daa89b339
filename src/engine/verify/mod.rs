//! Grading a move list against the shortest solutions.

mod verdict;

use futures::executor::block_on;

use super::Engine;
use super::answer::{Answer, Outcome};
use super::decision::{Decision, Solved, after};
use super::solver::{LimitedSolver, Solver};
use crate::notation::MoveStyle;
use crate::puzzle::{Invalid, Path, Puzzle, Step};
use crate::runtime::Limits;
pub use verdict::{IllegalMove, Verdict};

impl Engine {
    /// Replays a move list. If there are `limits`, searches within them tell how far a solution is
    /// from the shortest, how far any other list ends from the goal, and which move was first
    /// wasted.
    ///
    /// Without a `style` the notation is recognised, and letters are the directions of the tiles.
    /// Only text that cannot be read is an error; an illegal move is a verdict.
    ///
    /// ```
    /// use slided::{Config, Engine, Goal, Limits, Puzzle};
    ///
    /// let engine = Engine::new(Config::default().without_cache());
    /// let puzzle = Puzzle::new("1 2 3/4 0 6/7 5 8".parse()?, Goal::Last)?;
    /// let verdict = engine.verify(&puzzle, "6 6 5 8", None, Some(Limits::default()))?;
    /// assert_eq!((verdict.reaches_goal, verdict.excess), (true, Some(2)));
    ///
    /// let moves = "1. Move 5 up\n2. Move 7 right";
    /// let verdict = engine.verify(&puzzle, moves, None, Some(Limits::default()))?;
    /// assert_eq!((verdict.remaining_distance, verdict.first_wasted_index), (Some(2), Some(1)));
    ///
    /// // These are the directions of the blank.
    /// assert!(engine.verify(&puzzle, "DR", None, None)?.works_reversed);
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn verify(
        &self,
        puzzle: &Puzzle,
        moves: &str,
        style: Option<MoveStyle>,
        limits: Option<Limits>,
    ) -> Result<Verdict, Invalid> {
        let replayed = Verdict::of_text(puzzle, moves, style)?;
        let Some(limits) = limits else { return Ok(replayed) };
        let Ok(verdict) = block_on(verify(self, puzzle, replayed, limits));
        Ok(verdict)
    }
}

/// Adds to a verdict what searches can prove within `limits`.
pub(crate) async fn verify<S: Solver>(
    solver: &S,
    puzzle: &Puzzle,
    mut verdict: Verdict,
    limits: Limits,
) -> Result<Verdict, S::Error> {
    let mut solver = LimitedSolver::new(solver, limits);
    if verdict.remaining_distance.is_none() {
        let rest = solver.solve(puzzle.restarted_from(verdict.final_board.clone())).await?;
        if let Some(reason) = rest.reason {
            verdict.notes.push(format!("no moves can solve this puzzle: {reason}"));
            return Ok(verdict);
        }
        verdict.remaining_lower_bound = Some(rest.lower_bound);
        verdict.remaining_distance = rest.length().filter(|_| rest.outcome == Outcome::Optimal);
    }
    let played = verdict.legal_moves;
    if !verdict.reaches_goal && (played == 0 || solver.is_exhausted()) {
        return Ok(verdict);
    }

    let best = solver.solve(puzzle.clone()).await?;
    let at_least = played + verdict.remaining_lower_bound.unwrap_or(0);
    if best.outcome == Outcome::Optimal && at_least > best.lower_bound {
        verdict.first_wasted_index =
            first_wasted(&mut solver, puzzle, &best, &verdict.path, played).await?;
    }
    if verdict.reaches_goal {
        let excess = verdict.length.checked_sub(best.lower_bound);
        verdict.excess = Some(excess.expect("no solution is shorter than a proven bound"));
        verdict.excess_is_exact = best.outcome == Outcome::Optimal || excess == Some(0);
        verdict.best = Some(best);
    }
    Ok(verdict)
}

/// The index of the first wasted move, given the optimal `best` and that one of the first `played`
/// moves is wasted. It is `None` if the limits end the search first.
///
/// Let d(k) be the distance to the goal after k moves. A move lowers it by at most 1, so k + d(k)
/// never decreases. The first k moves waste nothing exactly if k + d(k) = d(0), and bisection finds
/// the greatest such k.
async fn first_wasted<S: Solver>(
    solver: &mut LimitedSolver<'_, S>,
    puzzle: &Puzzle,
    best: &Answer,
    path: &Path,
    played: u64,
) -> Result<Option<u64>, S::Error> {
    let (distance, grouping) = (best.lower_bound, puzzle.grouping());
    let shortest = || grouping.split(best.solution.iter().flat_map(|it| it.path().steps()));
    let moves: Vec<Vec<Step>> = grouping.split(path.steps()).collect();
    // The first `good` moves waste nothing, and the first `bad` do.
    let mut good = moves.iter().zip(shortest()).take_while(|(a, b)| *a == b).count() as u64;
    let mut bad = played.min(distance + 1);
    let steps = |from: u64, to: u64| moves[from as usize..to as usize].concat();
    let after_good = |good| after(puzzle, &steps(0, good));
    let rest = shortest().skip(good as usize).flatten();
    let mut solved = Solved::new(after_good(good), distance - good, rest);
    while good + 1 < bad {
        let middle = good.midpoint(bad).min(moves.len() as u64);
        if middle == good || solver.is_exhausted() {
            return Ok(None);
        }
        match solved.decide(&steps(good, middle), solver, 1).await? {
            Decision::Optimal(rest) => {
                good = middle;
                solved = Solved::new(after_good(good), rest.length(), rest.path().steps());
            }
            Decision::Wasteful => bad = middle,
            Decision::Unknown => return Ok(None),
        }
    }
    Ok(Some(good))
}
