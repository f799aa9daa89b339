//! Swaps two tiles with the help of several blanks (Kornhauser, Miller and Spirakis, 1984).
//!
//! Two tiles can pass each other at a junction that has two blanks beside it. To swap two, they are
//! brought there, they change places, and the moves that brought them are undone.

use itertools::Itertools;

use super::Player;
use super::regions::{Placement, Regions, move_until};
use super::router::Router;
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Cell, Content, Step};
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
            let mut trial = Player::new(&start, context);
            let passing = bring_to_junction(&mut trial, cell, home, context).await?;
            let undoing = trial.path.reversed();
            for step in trial.path.steps().chain(passing).chain(undoing.steps()) {
                player.slide(step);
            }
            return player.reserve(context).await;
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

/// Brings the marked tiles, which are on `far` and `home`, to a junction. Returns the steps with
/// which they then pass each other.
async fn bring_to_junction(
    player: &mut Player,
    far: Cell,
    home: Cell,
    context: &mut SearchContext,
) -> Option<[Step; 6]> {
    // Two searches, the first for one tile alone, are far cheaper than one for both.
    let is_home = |placement: &Placement, _: &Regions| (placement.tiles == [home]).then_some(());
    move_until(player, vec![far], home, is_home, context).await?;

    let grid = context.grid.clone();
    let layout = |Placement { tiles, blanks }: &Placement, regions: &Regions| {
        let orders = [[tiles[0], tiles[1]], [tiles[1], tiles[0]]].into_iter();
        orders.filter(|&[a, b]| grid.distance(a, b) == 1).find_map(|[junction, behind]| {
            let sides =
                grid.neighbours(junction).filter_map(|cell| Some((cell, regions.of_cell[cell]?)));
            let [(left, _), (right, _)] = sides
                .array_combinations()
                .find(|&[(_, a), (_, b)]| blanks[a] > 0 && blanks[b] > usize::from(a == b))?;
            Some([junction, behind, left, right])
        })
    };
    let pair = vec![home, player.replay.board().find(MARKED[1]).next()?];
    let [junction, behind, left, right] = move_until(player, pair, home, layout, context).await?;

    let mut router = Router::new(&grid);
    for side in [left, right] {
        let cells = player.replay.cells();
        let is_open = |cell| cells[cell] != Content::Fixed && cell != junction && cell != behind;
        let is_spare = |cell| cells[cell] == Content::Blank && (cell == side || cell != left);
        let way = router.way(side, is_open, is_spare)?;
        player.fetch_blank(&way, context).await?;
    }
    let passing = [
        (junction, left),
        (behind, junction),
        (junction, right),
        (left, junction),
        (junction, behind),
        (right, junction),
    ];
    Some(passing.map(|(source, target)| Step { source, target }))
}
