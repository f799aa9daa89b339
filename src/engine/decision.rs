//! Whether some moves begin a shortest solution, when the distance is known.

use super::checkpoint::Checkpoint;
use super::limits::MAX_SEED_MOVES;
use super::solver::{LimitedSolver, Solver};
use crate::puzzle::{Path, Puzzle, Replay, Solution, Step};

pub(super) enum Decision {
    /// With a shortest solution from the board after the moves.
    Optimal(Solution),
    Wasteful,
    /// The limits ended the search.
    Unknown,
}

/// A puzzle with its proven distance to the goal.
pub(super) struct Solved {
    puzzle: Puzzle,
    distance: u64,
    /// A shortest solution, unless it is too long to be copied for each decision.
    shortest: Option<Vec<Step>>,
}

impl Solved {
    pub fn new(puzzle: Puzzle, distance: u64, shortest: impl Iterator<Item = Step>) -> Self {
        let shortest = (distance <= MAX_SEED_MOVES).then(|| shortest.collect());
        Self { puzzle, distance, shortest }
    }

    /// Decides whether `steps` begin a shortest solution, within 1 / `shares` of the limits.
    ///
    /// Let d be the distance, and k <= d the number of their moves. The board after them is at least
    /// d - k moves from the goal, or the start would be nearer than d. The steps are optimal
    /// exactly if it is no further, so its search begins at that bound and stops above it. Undoing
    /// the steps gives it a solution of d + k moves from the outset.
    ///
    /// The search must not wait for the bounds to meet: if the goal has `?` cells, solutions can
    /// differ in parity, and the distance may be d - k + 1.
    pub async fn decide<S: Solver>(
        &self,
        steps: &[Step],
        solver: &mut LimitedSolver<'_, S>,
        shares: usize,
    ) -> Result<Decision, S::Error> {
        let wanted = self.distance - self.puzzle.grouping().count(steps.iter().copied());
        let by_undoing = self.shortest.as_ref().map(|shortest| {
            let steps =
                steps.iter().rev().map(|step| step.reversed()).chain(shortest.iter().copied());
            Path::of_steps(self.puzzle.shape(), steps)
        });
        let seed = Checkpoint::seed(wanted, by_undoing.as_ref()).with_cutoff(wanted);
        let rest = solver.solve_from(after(&self.puzzle, steps), seed, shares).await?;
        Ok(match rest.solution {
            Some(solution) if solution.length() == wanted => Decision::Optimal(solution),
            _ if rest.lower_bound > wanted => Decision::Wasteful,
            _ => Decision::Unknown,
        })
    }
}

/// The puzzle that is left after these legal steps.
pub(super) fn after(puzzle: &Puzzle, steps: &[Step]) -> Puzzle {
    let mut replay = Replay::of(puzzle);
    steps.iter().for_each(|&step| _ = replay.slide(step));
    puzzle.restarted_from(replay.board())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Config, Engine, StopCause};
    use crate::puzzle::Goal;
    use crate::runtime::Limits;

    #[test]
    fn a_solve_ends_when_its_bound_passes_the_cutoff() {
        let engine = Engine::new(Config::default().with_threads(1).without_cache());
        // No proof of either is within the node limit, and the second needs A*.
        for (blanks, shape) in [(1, "7x7"), (2, "6x6")] {
            let shape: crate::Shape = shape.parse().unwrap();
            let tiles = shape.cell_count() as u32 - blanks;
            let numbers = (1..=tiles).rev().chain((0..blanks).map(|_| 0));
            let start = crate::Board::new(shape, numbers.map(crate::Content::from_number));
            let puzzle = Puzzle::new(start.unwrap(), Goal::Last).unwrap();
            let limits = Limits::default().with_nodes(1_000_000);
            let answer =
                engine.resume(&puzzle, limits, Checkpoint::default().with_cutoff(50)).run();
            assert!(answer.lower_bound > 50 && answer.length() != Some(answer.lower_bound));
            assert_eq!(answer.stopped_by, StopCause::Proof);
        }
    }
}
