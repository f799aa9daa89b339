//! The work around a solve: verify, hint and scramble.
//!
//! Each is written once, as an async function over a [`Solver`]. The daemon gives them its
//! scheduler; the library gives them the engine itself, and never has to wait.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use futures::executor::block_on;

use super::{
    Answer, Engine, Hint, Scramble, Scrambled, StopCause, Verdict, hint, scramble, verify,
};
use crate::notation::MoveStyle;
use crate::puzzle::{Invalid, Puzzle};
use crate::runtime::Limits;

/// Something that solves puzzles.
pub(crate) trait Solver: Sync {
    type Error: Send;

    fn solve(
        &self,
        puzzle: Puzzle,
        limits: Limits,
    ) -> impl Future<Output = Result<Answer, Self::Error>> + Send;
}

impl Solver for Engine {
    type Error = Infallible;

    async fn solve(&self, puzzle: Puzzle, limits: Limits) -> Result<Answer, Infallible> {
        Ok(Engine::solve(self, &puzzle, limits))
    }
}

impl Engine {
    /// The distance to the goal, and every move that begins a shortest solution.
    ///
    /// If `limits` end the search first, the hint is the best move known, and says so.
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

    /// Replays a move list. If it solves the puzzle and there are `limits`, a search within them
    /// tells how far it is from the shortest.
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
        let replayed = Verdict::replay(puzzle, moves, style)?;
        let Some(limits) = limits else { return Ok(replayed) };
        let Ok(verdict) = block_on(verify(self, puzzle, replayed, limits));
        Ok(verdict)
    }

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
    pub fn scramble(&self, recipe: &Scramble, index: u64, limits: Limits) -> Scrambled {
        let Ok(scrambled) = block_on(scramble(self, recipe, index, limits));
        scrambled
    }
}

/// One item's limits, shared among its solves.
pub(super) struct Allowance<'a, S> {
    solver: &'a S,
    left: Limits,
    /// When the last solve ended. Work between solves counts too.
    since: Instant,
    is_called_off: bool,
}

impl<'a, S: Solver> Allowance<'a, S> {
    pub fn new(solver: &'a S, limits: Limits) -> Self {
        Self { solver, left: limits, since: Instant::now(), is_called_off: false }
    }

    pub fn is_spent(&self) -> bool {
        self.is_called_off || self.left.time == Some(Duration::ZERO) || self.left.nodes == Some(0)
    }

    /// Solves `puzzle` with one of `shares` equal parts of what is left.
    pub async fn solve(&mut self, puzzle: Puzzle, shares: usize) -> Result<Answer, S::Error> {
        /// Waiting for a solve does not count, beyond what handing it to a thread may take.
        const HANDOVER: Duration = Duration::from_micros(200);

        self.charge(self.since.elapsed(), 0);
        let limits = Limits {
            time: self.left.time.map(|time| time / shares as u32),
            nodes: self.left.nodes.map(|nodes| nodes.div_ceil(shares as u64)),
        };
        let asked = Instant::now();
        let answer = self.solver.solve(puzzle, limits).await?;
        self.since = Instant::now();
        self.charge((self.since - asked).min(answer.time + HANDOVER), answer.nodes.max(1));
        // A solver that runs out of time before its limit has a deadline of its own.
        let is_early = limits.time.is_none_or(|limit| answer.time < limit);
        self.is_called_off |= answer.stopped_by == StopCause::Cancellation
            || answer.stopped_by == StopCause::Time && is_early;
        Ok(answer)
    }

    fn charge(&mut self, time: Duration, nodes: u64) {
        self.left.time = self.left.time.map(|left| left.saturating_sub(time));
        self.left.nodes = self.left.nodes.map(|left| left.saturating_sub(nodes));
    }
}
