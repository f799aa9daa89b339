//! Swaps two tiles with the help of several blanks (Kornhauser, Miller and Spirakis, 1984).
//!
//! Two tiles can pass each other at a junction that has two blanks beside it. To swap two, a search
//! brings them there, they change places, and the moves that brought them are undone.

use itertools::{Itertools, iproduct};

use super::super::subgoals;
use super::Player;
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Cell, Content, Goal, Puzzle, Step};
use crate::search::astar::best_first::SearchEnd;
use crate::search::astar::context::SearchContext;

const UNMARKED: Content = Content::from_number(1);
const MARKED: [Content; 2] = [Content::from_number(2), Content::from_number(3)];

/// Swaps the tile on `home` with the nearest one that the goal wants there, and that can get there.
pub(super) async fn fill(
    player: &mut Player,
    home: Cell,
    goal: &Board,
    context: &mut SearchContext,
) -> Option<()> {
    let (board, wanted) = (player.replay.board(), goal.cells());
    let copies = board.find(wanted[home]).filter(|&cell| wanted[cell] != wanted[home]);
    for cell in copies.sorted_by_key(|&cell| board.shape().distance(cell, home)) {
        context.counter.spend(wanted.len()).await;
        let [start, swapped] = [[cell, home], [home, cell]].map(|pair| marked(&board, pair));
        if solvability::between(&start, &swapped) == Solvability::Solvable {
            return swap(player, start, home, context).await;
        }
    }
    None
}

/// The board with all tiles alike but two.
fn marked(board: &Board, pair: [Cell; 2]) -> Board {
    board.refilled(|cell| match (pair.iter().position(|&it| it == cell), board.cells()[cell]) {
        (Some(index), _) => MARKED[index],
        (None, Content::Tile(_)) => UNMARKED,
        (None, other) => other,
    })
}

/// Swaps the marked tiles, the second of which is on `home`.
async fn swap(
    player: &mut Player,
    board: Board,
    home: Cell,
    context: &mut SearchContext,
) -> Option<()> {
    let (shape, is_open) = (board.shape(), |cell: &Cell| board.cells()[*cell] != Content::Fixed);
    let anything =
        board.refilled(|cell| if is_open(&cell) { Content::Any } else { Content::Fixed });

    // Two searches, the first for one tile alone, are far cheaper than one for both.
    let mut steps = search(&board, &anything.with(&[home], MARKED[0]), context).await?;
    let mut cells = board.cells().to_vec();
    steps.iter().for_each(|step| cells.swap(step.source, step.target));
    let near =
        board.refilled(|cell| if cells[cell] == MARKED[1] { MARKED[0] } else { cells[cell] });

    let junctions =
        (0..cells.len()).filter(is_open).sorted_by_key(|&cell| shape.distance(cell, home));
    for junction in junctions {
        let sides = shape.neighbours(junction).filter(is_open).collect_vec();
        let layouts = iproduct!(sides.clone(), sides.into_iter().array_combinations());
        let layouts = layouts.filter(|(behind, aside): &(_, [_; 2])| !aside.contains(behind));
        for (behind, [left, right]) in layouts.collect_vec() {
            let goal = anything.with(&[junction, behind], MARKED[0]);
            let goal = goal.with(&[left, right], Content::Blank);
            let Some(rest) = search(&near, &goal, context).await else { continue };
            steps.extend(rest);
            steps.retain(|&step| player.slide(step));
            let passing = [
                (junction, left),
                (behind, junction),
                (junction, right),
                (left, junction),
                (junction, behind),
                (right, junction),
            ];
            let passing = passing.map(|(source, target)| Step { source, target });
            let undoing = steps.into_iter().rev().map(Step::reversed);
            passing.into_iter().chain(undoing).for_each(|step| _ = player.slide(step));
            return player.reserve(context).await;
        }
    }
    None
}

/// Steps that meet the goal, with as few of the blanks as will do. The others count as tiles.
async fn search(board: &Board, goal: &Board, context: &mut SearchContext) -> Option<Vec<Step>> {
    let may_be_solvable =
        |start: &Board| !matches!(solvability::between(start, goal), Solvability::Unsolvable(_));
    context.counter.spend(board.cells().len()).await;
    if !may_be_solvable(board) {
        return None;
    }
    let tile = board.find(MARKED[0]).next()?;
    let blanks =
        board.find(Content::Blank).sorted_by_key(|&cell| board.shape().distance(cell, tile));
    let blanks = blanks.collect_vec();
    let counts = [1, 2, 3, 4, 6, 8, blanks.len()].map(|count| count.min(blanks.len()));
    for count in counts.into_iter().dedup().collect_vec() {
        let start = board.with(&blanks[count..], UNMARKED);
        if let Ok(puzzle) = Puzzle::new(start, Goal::Board(goal.clone()))
            && may_be_solvable(puzzle.start())
            && let SearchEnd::Found(path) = subgoals::search(&puzzle, u64::MAX, context).await
        {
            return Some(path.steps().collect());
        }
    }
    None
}
