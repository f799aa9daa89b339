//! Grading a move list.

use futures::executor::block_on;

use super::Engine;
use super::answer::{Answer, Outcome};
use super::solver::Solver;
use crate::notation::{MoveStyle, Written as ParsedMove, read_moves};
use crate::puzzle::{Cell, Content, Invalid, Puzzle, Replay, Shape, Step};
use crate::runtime::Limits;

/// What a move list does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The number of moves in the list.
    pub length: u64,
    /// The first move that cannot be made.
    pub illegal: Option<IllegalMove>,
    /// Every move is legal, and they end on the goal.
    pub reaches_goal: bool,
    /// The list fails, but its letters solve the puzzle when read by the opposite convention:
    /// as directions of the blank rather than of the tiles, or the other way round.
    pub works_reversed: bool,
    /// The search for the optimum, if one was made.
    pub best: Option<Answer>,
    /// By how many moves the list exceeds that search's lower bound.
    pub excess: Option<u64>,
    /// That bound is the optimum. Otherwise the true excess may be less.
    pub excess_is_exact: bool,
}

/// A move that breaks the rules.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IllegalMove {
    /// Its index in the list, from 0.
    pub index: u64,
    /// What is wrong with it, in words.
    pub reason: String,
}

impl Engine {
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
}

/// Adds to the verdict on a solution how far it is from the shortest.
pub(crate) async fn verify<S: Solver>(
    solver: &S,
    puzzle: &Puzzle,
    replayed: Verdict,
    limits: Limits,
) -> Result<Verdict, S::Error> {
    if !replayed.reaches_goal {
        return Ok(replayed);
    }
    let best = solver.solve(puzzle.clone(), limits).await?;
    let excess = replayed.length.checked_sub(best.lower_bound);
    let excess = excess.expect("no solution is shorter than a proven bound");
    let excess_is_exact = best.outcome == Outcome::Optimal || excess == 0;
    Ok(Verdict { best: Some(best), excess: Some(excess), excess_is_exact, ..replayed })
}

impl Verdict {
    /// Reads and plays `moves`, without any search.
    pub(crate) fn replay(
        puzzle: &Puzzle,
        moves: &str,
        style: Option<MoveStyle>,
    ) -> Result<Self, Invalid> {
        let list = read_moves(moves, puzzle.start(), style)?;
        let mut verdict = Self::of_moves(puzzle, list.len(), list.iter());
        if !verdict.reaches_goal && list.style().opposite().is_some() {
            verdict.works_reversed =
                play(puzzle, list.iter().map(ParsedMove::reversed)) == Ok(true);
        }
        Ok(verdict)
    }

    /// Plays `length` moves, without any search.
    pub(crate) fn of_moves(
        puzzle: &Puzzle,
        length: u64,
        moves: impl Iterator<Item = ParsedMove>,
    ) -> Self {
        let played = play(puzzle, moves);
        Self {
            length,
            reaches_goal: played == Ok(true),
            illegal: played.err(),
            works_reversed: false,
            best: None,
            excess: None,
            excess_is_exact: false,
        }
    }
}

/// Whether the moves end on the goal.
fn play(puzzle: &Puzzle, moves: impl Iterator<Item = ParsedMove>) -> Result<bool, IllegalMove> {
    let blank = puzzle.start().find(Content::Blank).next().expect("a start has a blank");
    let mut game = Game { shape: puzzle.shape(), replay: Replay::new(puzzle.start()), blank };
    for (index, parsed) in (0..).zip(moves) {
        game.make(parsed).map_err(|reason| IllegalMove { index, reason })?;
    }
    Ok(puzzle.goal().is_met_by(game.replay.cells()))
}

struct Game<'a> {
    shape: &'a Shape,
    replay: Replay,
    /// Where the blank is. Only notations that need a board with one blank use this.
    blank: Cell,
}

impl Game<'_> {
    fn make(&mut self, parsed: ParsedMove) -> Result<(), String> {
        let step @ Step { source, target } = self.step_for(parsed)?;
        if self.replay.slide(step).is_some() {
            self.blank = source;
            return Ok(());
        }
        let cells = self.replay.cells();
        Err(match (cells[source], cells[target]) {
            (Content::Fixed, _) => format!("{} is fixed", self.shape.name(source)),
            (_, Content::Fixed) => format!("{} is fixed", self.shape.name(target)),
            (Content::Blank, _) => format!("there is no tile on {}", self.shape.name(source)),
            (_, tile) => format!("{} is not blank: it holds tile {tile}", self.shape.name(target)),
        })
    }

    /// The two neighbouring cells that a move means.
    fn step_for(&self, parsed: ParsedMove) -> Result<Step, String> {
        let (shape, cells, target) = (self.shape, self.replay.cells(), self.blank);
        let source = match parsed {
            ParsedMove::OffBoard => return Err("it leaves the board".to_owned()),
            ParsedMove::Step(step) if shape.distance(step.source, step.target) == 1 => {
                return Ok(step);
            }
            ParsedMove::Step(Step { source, target }) => {
                let [source, target] = [source, target].map(|cell| shape.name(cell));
                return Err(format!("{source} and {target} are not neighbours"));
            }
            ParsedMove::Toward(direction) => shape.step(target, direction).ok_or_else(|| {
                format!("it would take the blank on {} off the board", shape.name(target))
            }),
            ParsedMove::Tile(0) => Err("0 is the blank, not a tile".to_owned()),
            ParsedMove::Tile(number) => {
                let tile = Content::from_number(number);
                shape.neighbours(target).find(|&cell| cells[cell] == tile).ok_or_else(|| {
                    if cells.contains(&tile) {
                        format!("tile {tile} is not next to the blank on {}", shape.name(target))
                    } else {
                        format!("the board has no tile {tile}")
                    }
                })
            }
        };
        Ok(Step { source: source?, target })
    }
}
