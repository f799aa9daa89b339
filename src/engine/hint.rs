//! Which moves begin a shortest solution.

use std::collections::VecDeque;

use crate::engine::solver::{Allowance, Solver};
use crate::engine::{Outcome, StopCause};
use crate::puzzle::{Board, Content, Move, Puzzle, Replay, Step};
use crate::runtime::Limits;

/// What to do next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hint {
    /// How far the puzzle is settled.
    pub outcome: Outcome,
    /// The length of the best known solution.
    pub distance: Option<u64>,
    /// It is proven that no solution is shorter.
    pub lower_bound: u64,
    /// Alternatives for the next move, by their cells. There are none on a solved board.
    pub moves: Vec<Move>,
    /// Each of the moves begins a shortest solution. Otherwise there is at most the best known.
    pub proven: bool,
    /// It is also proven that no other move does.
    pub complete: bool,
    /// Why an unsolvable puzzle is so, in words.
    pub reason: Option<String>,
}

pub(crate) async fn hint<S: Solver>(
    solver: &S,
    puzzle: &Puzzle,
    limits: Limits,
) -> Result<Hint, S::Error> {
    let mut allowance = Allowance::new(solver, limits);
    let answer = allowance.solve(puzzle.clone(), 1).await?;
    let proven = answer.stopped_by == StopCause::Proof;
    let mut hint = Hint {
        outcome: answer.outcome,
        distance: answer.length(),
        lower_bound: answer.lower_bound,
        moves: answer.solution.and_then(|solution| solution.moves().next()).into_iter().collect(),
        proven,
        complete: proven,
        reason: answer.reason,
    };
    if !proven || hint.moves.is_empty() {
        return Ok(hint);
    }

    // Each other move gets a fair share, and a second try with what the quick ones have left over.
    let others = legal_moves(puzzle.start()).filter(|next| *next != hint.moves[0]);
    let mut open: VecDeque<_> = others.map(|next| (next, false)).collect();
    while !allowance.is_spent()
        && let Some((next, is_second_try)) = open.pop_front()
    {
        let mut replay = Replay::new(puzzle.start());
        replay.slide(next.step());
        let rest = allowance.solve(puzzle.restarted_from(replay.board()), open.len() + 1).await?;
        if rest.length() == Some(hint.lower_bound - 1) {
            hint.moves.push(next);
        } else if rest.lower_bound < hint.lower_bound {
            hint.complete &= !is_second_try;
            open.extend((!is_second_try).then_some((next, true)));
        }
    }
    hint.complete &= open.is_empty();
    hint.moves.sort_by_key(|next| (next.step().source, next.step().target));
    Ok(hint)
}

fn legal_moves(board: &Board) -> impl Iterator<Item = Move> {
    board.find(Content::Blank).flat_map(move |target| {
        board.shape().neighbours(target).filter_map(move |source| {
            let Content::Tile(tile) = board.cells()[source] else { return None };
            Some(Move::new(board.shape().clone(), tile.get(), Step { source, target }))
        })
    })
}
