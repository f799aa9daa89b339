//! A solution among fixed cells that is long, but that needs no search of the whole puzzle.
//!
//! It follows the proofs of the solvability rules. Each connected component is solved alone. Its
//! blanks first go to where they will end, and then:
//!
//! - the tiles of a ring are rotated;
//! - elsewhere, tiles are swapped in pairs ([`swaps`]) until one blank can do the rest ([`ears`]).

mod ears;
mod regions;
mod router;
mod swaps;
mod theta;
mod walk;

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::puzzle::solvability::{self, Solvability, meets};
use crate::puzzle::{Board, Cell, Content, Path, Puzzle, Replay, Step};
use crate::runtime::Reservation;
use crate::search::astar::context::SearchContext;
use router::Router;

/// None if the puzzle is unsolvable, if memory runs out, or if the solvability rules cannot tell
/// where the blanks should end.
pub(super) async fn solve(puzzle: &Puzzle, context: &mut SearchContext) -> Option<Path> {
    let (start, goal) = (puzzle.start(), puzzle.goal());
    if matches!(solvability::between(start, goal), Solvability::Unsolvable(_)) {
        return None;
    }
    let mut player = Player::new(start, context);
    for cells in solvability::components(start) {
        if cells.iter().all(|&cell| meets(start.cells()[cell], goal.cells()[cell])) {
            continue;
        }
        let [start, goal] = [start, goal].map(|board| only(board, &cells));
        let goal = with_all_blanks(&start, goal, context).await?;
        player.replay = Replay::new(&start);
        move_blanks(&mut player, &goal, context).await?;
        match &solvability::blocks(&start)[..] {
            _ if goal.is_met_by(player.replay.cells()) => {}
            [block] if block.is_ring => rotate(&mut player, &block.cells, &goal, context).await?,
            _ => place_tiles(&mut player, &goal, context).await?,
        }
    }
    Some(player.path)
}

/// A board that is being played on, with the moves so far.
struct Player {
    replay: Replay,
    path: Path,
    reservation: Reservation,
}

impl Player {
    fn new(board: &Board, context: &SearchContext) -> Self {
        let (replay, path) = (Replay::new(board), Path::new(board.shape()));
        Self { replay, path, reservation: context.memory.empty_reservation() }
    }

    /// Makes the first cell of `way` blank, and the last one not. Each blank on the way takes the
    /// place of the one before it.
    async fn fetch_blank(&mut self, way: &[Cell], context: &mut SearchContext) -> Option<()> {
        let is_blank = |&cell: &Cell| self.replay.cells()[cell] == Content::Blank;
        let blanks = way.iter().positions(is_blank).collect_vec();
        for (end, blank) in [0].into_iter().chain(blanks).tuple_windows() {
            self.walk(&way[end..=blank].iter().rev().copied().collect_vec(), context).await?;
        }
        Some(())
    }

    /// Takes a blank along `cells`, from the first. Passing another blank takes no move.
    async fn walk(
        &mut self,
        cells: &[impl Copy + Into<Cell>],
        context: &mut SearchContext,
    ) -> Option<()> {
        for pair in cells.windows(2) {
            self.slide(Step { source: pair[1].into(), target: pair[0].into() });
            context.counter.step().await;
        }
        self.reserve(context).await
    }

    /// Makes a step and returns true, unless its source is blank too.
    fn slide(&mut self, step: Step) -> bool {
        self.replay.slide(step).map(|_| self.path.push(step)).is_some()
    }

    async fn reserve(&mut self, context: &mut SearchContext) -> Option<()> {
        context.resize(&mut self.reservation, self.path.as_bytes().len() as u64).await.then_some(())
    }
}

/// The goal with a cell for every blank, chosen so that the puzzle stays solvable.
async fn with_all_blanks(
    start: &Board,
    mut goal: Board,
    context: &mut SearchContext,
) -> Option<Board> {
    loop {
        let unplaced = start.find(Content::Blank).count() - goal.find(Content::Blank).count();
        let is_taken = |&cell: &Cell| start.cells()[cell] != Content::Blank;
        let free = goal.find(Content::Any).sorted_by_key(is_taken).collect_vec();
        let all_at_once = goal.with(&free[..unplaced], Content::Blank);
        if unplaced == 0 || solvability::between(start, &all_at_once) == Solvability::Solvable {
            return Some(all_at_once);
        }
        let mut best = None;
        for cell in free {
            context.counter.spend(start.cells().len()).await;
            match solvability::between(start, &goal.with(&[cell], Content::Blank)) {
                Solvability::Solvable => {
                    best = Some(cell);
                    break;
                }
                Solvability::Undecided => best = best.or(Some(cell)),
                Solvability::Unsolvable(_) => {}
            }
        }
        goal = goal.with(&[best?], Content::Blank);
    }
}

/// Takes the blanks to their cells in the goal, whatever that does to the tiles.
async fn move_blanks(player: &mut Player, goal: &Board, context: &mut SearchContext) -> Option<()> {
    let mut router = Router::new(&context.grid);
    for home in goal.find(Content::Blank) {
        let (cells, wanted) = (player.replay.cells(), goal.cells());
        if cells[home] == Content::Blank {
            continue;
        }
        let is_spare = |cell| cells[cell] == Content::Blank && wanted[cell] != Content::Blank;
        let way = router.way(home, |cell| cells[cell] != Content::Fixed, is_spare)?;
        player.fetch_blank(&way, context).await?;
        context.counter.spend(router.take_work()).await;
    }
    Some(())
}

/// Moves every tile of a ring on to the place of the next, until the tiles meet the goal.
async fn rotate(
    player: &mut Player,
    ring: &[Cell],
    goal: &Board,
    context: &mut SearchContext,
) -> Option<()> {
    let is_blank = |player: &Player, cell: Cell| player.replay.cells()[cell] == Content::Blank;
    let first_blank = ring.iter().position(|&cell| is_blank(player, cell))?;
    let ring = [&ring[first_blank..], &ring[..=first_blank]].concat();
    let tiles = ring.iter().positions(|&cell| !is_blank(player, cell)).collect_vec();
    for _ in 0..=tiles.len() {
        let is_done =
            |&tile: &usize| meets(player.replay.cells()[ring[tile]], goal.cells()[ring[tile]]);
        if tiles.iter().all(is_done) {
            return Some(());
        }
        // The first tile waits on the first cell, which is also the last.
        for (to, from) in [0].iter().chain(&tiles).chain([&(ring.len() - 1)]).tuple_windows() {
            for index in (*to..*from).rev() {
                player.slide(Step { source: ring[index + 1], target: ring[index] });
            }
        }
        context.counter.spend(ring.len()).await;
        player.reserve(context).await?;
    }
    None
}

/// Solves a component whose blanks are where the goal wants them.
async fn place_tiles(player: &mut Player, goal: &Board, context: &mut SearchContext) -> Option<()> {
    let (wanted, other_blanks) = (goal.cells(), goal.find(Content::Blank).skip(1).collect_vec());
    let used = FxHashSet::from_iter(player.replay.cells());
    let unused = (1..).map(Content::from_number).find(|number| !used.contains(number))?;
    let one_blank_goal = goal.with(&other_blanks, unused);

    // Swaps are dear, so the largest block, in which one blank can do the most, comes last.
    let blocks = solvability::blocks(&one_blank_goal).into_iter();
    let cells =
        blocks.sorted_by_key(|block| Reverse(block.cells.len())).flat_map(|block| block.cells);
    let mut homes =
        cells.unique().filter(|&cell| matches!(wanted[cell], Content::Tile(_))).collect_vec();
    loop {
        let board = player.replay.board().with(&other_blanks, unused);
        if solvability::between(&board, &one_blank_goal) == Solvability::Solvable {
            return ears::solve(player, &board, &one_blank_goal, context).await;
        }
        homes.retain(|&home| board.cells()[home] != wanted[home]);
        swaps::fill(player, homes.pop()?, goal, context).await?;
    }
}

/// The board with all but `cells` fixed.
fn only(board: &Board, cells: &[Cell]) -> Board {
    let mut kept = vec![Content::Fixed; board.cells().len()];
    cells.iter().for_each(|&cell| kept[cell] = board.cells()[cell]);
    board.refilled(|cell| kept[cell])
}
