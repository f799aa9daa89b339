//! What a move list does, as far as a replay without any search can tell.

use crate::engine::answer::Answer;
use crate::notation::moves::{Game, MoveStyle, ParsedMove, read_moves};
use crate::puzzle::{Board, Grouping, Invalid, MoveCounter, Path, Puzzle};

/// The first wasted move is looked for among this many steps, so that a replay needs little memory.
const MAX_KEPT_STEPS: u64 = 100_000;

/// What a move list does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The number of moves in the list. Steps that the metric joins count as one.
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
    /// Whether that bound is the optimum. If not, the true excess may be less.
    pub excess_is_exact: bool,
    /// The notation in which the moves were read.
    pub style: MoveStyle,
    /// The moves as they were read, in that notation and without decoration. It ends after 1 MiB.
    pub moves_read: String,
    /// What was skipped in reading them, in words.
    pub notes: Vec<String>,
    /// The board after the last move, or before the first illegal one.
    pub final_board: Board,
    /// The length of a shortest solution from `final_board`, if that is proven.
    pub remaining_distance: Option<u64>,
    /// It is proven that no solution from `final_board` is shorter. It is `None` if no search was
    /// made, or if the puzzle is unsolvable.
    pub remaining_lower_bound: Option<u64>,
    /// The index of the first move that did not bring the board closer to the goal. It is `None` if
    /// there is no such move, or if the search could not prove which it is.
    pub first_wasted_index: Option<u64>,
    /// The number of moves before the illegal step, or of all.
    pub(super) legal_moves: u64,
    /// Their steps, up to the move that reaches [`MAX_KEPT_STEPS`].
    pub(super) path: Path,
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

impl Verdict {
    /// Reads `text` and plays its moves.
    pub(crate) fn of_text(
        puzzle: &Puzzle,
        text: &str,
        style: Option<MoveStyle>,
    ) -> Result<Self, Invalid> {
        let list = read_moves(text, puzzle, style)?;
        let mut verdict = Self::of_moves(puzzle, list.len, list.iter());
        if !verdict.reaches_goal && list.is_reversible() {
            let reversed = Self::of_moves(puzzle, list.len, list.iter().map(ParsedMove::reversed));
            verdict.works_reversed = reversed.reaches_goal;
        }
        (verdict.moves_read, verdict.style, verdict.notes) = (list.echo(), list.style, list.notes);
        Ok(verdict)
    }

    /// Plays `moves`, which are `steps` steps in all.
    pub(crate) fn of_moves(
        puzzle: &Puzzle,
        steps: u64,
        mut moves: impl Iterator<Item = ParsedMove>,
    ) -> Self {
        let (mut game, mut path) = (Game::new(puzzle), Path::new(puzzle.shape()));
        let (mut counter, mut legal_moves, mut kept_moves) =
            (MoveCounter::new(puzzle.grouping()), 0, 0);
        let mut illegal = None;
        for parsed in moves.by_ref() {
            let step = match game.play(parsed) {
                Ok(step) => step,
                Err(reason) => {
                    illegal = Some(IllegalMove { index: counter.push(parsed.step()), reason });
                    break;
                }
            };
            legal_moves = counter.push(step) + 1;
            // A move is kept whole, unless it alone would double the path.
            if path.len() < MAX_KEPT_STEPS
                || legal_moves == kept_moves && path.len() < 2 * MAX_KEPT_STEPS
            {
                kept_moves = legal_moves;
                path.push(step);
            }
        }
        let length = match puzzle.grouping() {
            Grouping::Single => steps,
            _ => {
                moves.for_each(|parsed| _ = counter.push(parsed.step()));
                counter.moves
            }
        };
        let final_board = game.board();
        let is_on_goal = puzzle.goal().is_met_by(final_board.cells());
        Self {
            length,
            reaches_goal: is_on_goal && illegal.is_none(),
            illegal,
            works_reversed: false,
            best: None,
            excess: None,
            excess_is_exact: false,
            style: MoveStyle::Lines,
            moves_read: String::new(),
            notes: Vec::new(),
            final_board,
            remaining_distance: is_on_goal.then_some(0),
            remaining_lower_bound: is_on_goal.then_some(0),
            first_wasted_index: None,
            legal_moves,
            path,
        }
    }
}
