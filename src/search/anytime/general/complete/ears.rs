//! Solves a component with one blank, block by block.
//!
//! A block that is no ring is a cycle to which ears have been added one at a time. They are filled
//! in the opposite order, each as a stack (Surynek, 2009). The cycle and the first ear are left to
//! [`theta`](super::theta).

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::router::Router;
use super::walk::{Ear, OUTSIDE, Tile, Walk};
use super::{Player, theta};
use crate::puzzle::solvability::{self, BlockCells, meets};
use crate::puzzle::{Board, Cell, Content};
use crate::search::astar::context::SearchContext;

/// The blank of `board` is where the goal wants it. The player's board may have more blanks.
pub(super) async fn solve(
    player: &mut Player,
    board: &Board,
    goal: &Board,
    context: &mut SearchContext,
) -> Option<()> {
    let (cells, mut router) = (board.cells(), Router::new(&context.grid));
    let blank = board.find(Content::Blank).next()?;
    for BlockCells { cells: block, is_ring } in solvability::blocks(board) {
        if block[1..].iter().all(|&cell| meets(cells[cell], goal.cells()[cell])) {
            continue;
        }
        // The walk back undoes all that the walk to the block did.
        let way =
            router.way(blank, |cell| cells[cell] != Content::Fixed, |cell| cell == block[0])?;
        player.walk(&way, context).await?;
        if is_ring {
            let own = &block[1..];
            let fits = |&turns: &usize| {
                own.iter()
                    .cycle()
                    .skip(turns)
                    .zip(own)
                    .all(|(&from, &to)| meets(cells[from], goal.cells()[to]))
            };
            for _ in 0..(1..block.len()).find(fits)? {
                player.walk(&[&block, &block[..1]].concat(), context).await?;
            }
        } else {
            let mut walk = solve_block(&block, assign(&block[1..], board, goal)?, context).await?;
            walk.trail.push(block[0] as u16);
            player.walk(&walk.trail, context).await?;
        }
        player.walk(&way.into_iter().rev().collect_vec(), context).await?;
    }
    Some(())
}

/// The tile that is to end on each cell. It is an even permutation of `own`, as Wilson's rule asks.
fn assign(own: &[Cell], board: &Board, goal: &Board) -> Option<Vec<Tile>> {
    let (held, wanted) = (board.cells(), goal.cells());
    let mut wanted_on = (0..held.len()).collect_vec();
    let mut spare = FxHashMap::<Content, Vec<Tile>>::default();
    let unmet = || own.iter().copied().filter(|&cell| held[cell] != wanted[cell]);
    unmet().for_each(|tile| spare.entry(held[tile]).or_default().push(tile));
    let (free, named): (Vec<_>, Vec<_>) = unmet().partition(|&cell| wanted[cell] == Content::Any);
    for cell in named {
        wanted_on[cell] = spare.get_mut(&wanted[cell])?.pop()?;
    }
    free.iter().zip(spare.into_values().flatten()).for_each(|(&cell, tile)| wanted_on[cell] = tile);

    if solvability::is_odd(wanted_on.clone()) {
        let by_tile = own.iter().copied().sorted_by_key(|&cell| held[wanted_on[cell]]);
        let equal =
            by_tile.tuple_windows().find(|&(a, b)| held[wanted_on[a]] == held[wanted_on[b]]);
        let (a, b) = equal.or(free.into_iter().next_tuple())?;
        wanted_on.swap(a, b);
    }
    Some(wanted_on)
}

/// A walk from the block's first cell and back that leaves `wanted_on` each cell.
async fn solve_block(
    block: &[Cell],
    mut wanted_on: Vec<Tile>,
    context: &mut SearchContext,
) -> Option<Walk> {
    let (ranks, ears) = decompose(block, context).await?;
    let mut walk = Walk::new(block[0], ranks, context);
    for ear in ears[1..].iter().rev() {
        if walk.ranks[walk.blank] == ear.rank {
            walk.move_blank(ear.exit(), ear.rank + 1, None);
        }
        if ear.inner_cells().iter().any(|&cell| walk.tile_on[cell] != wanted_on[cell]) {
            for &cell in ear.inner_cells().iter().rev() {
                walk.push(wanted_on[cell], ear, context).await?;
            }
        }
    }
    // The last part begins and ends with the blank on a junction, so the goal's blank goes there too.
    walk.move_blank(block[0], ears[0].rank + 1, None);
    let way = walk.move_blank(ears[0].exit(), ears[0].rank + 1, None);
    way.windows(2).for_each(|pair| wanted_on.swap(pair[0], pair[1]));
    theta::solve(&mut walk, &ears[0], &wanted_on, context).await?;
    walk.follow(way.into_iter().rev());
    Some(walk)
}

/// An ear decomposition with short ears. The cycle passes the block's first cell, and has rank 0.
async fn decompose(block: &[Cell], context: &mut SearchContext) -> Option<(Vec<usize>, Vec<Ear>)> {
    const UNRANKED: usize = OUTSIDE - 1;
    let (grid, mut router) = (context.grid.clone(), Router::new(&context.grid));
    let mut ranks = vec![OUTSIDE; grid.cells().len()];
    block.iter().for_each(|&cell| ranks[cell] = UNRANKED);
    ranks[block[0]] = 0;

    // A shortest cycle through a cell has no chord.
    let beside = grid.neighbours(block[0]).filter(|&cell| ranks[cell] == UNRANKED).collect_vec();
    let around = |&from: &Cell| {
        router.way(
            from,
            |cell| ranks[cell] == UNRANKED,
            |cell| cell != from && beside.contains(&cell),
        )
    };
    let mut ranked = beside.iter().filter_map(around).min_by_key(Vec::len)?;
    ranked.iter().for_each(|&cell| ranks[cell] = 0);
    ranked.push(block[0]);

    let (mut ears, mut read) = (Vec::new(), 0);
    while let Some(&entrance) = ranked.get(read) {
        let Some(first) = grid.neighbours(entrance).find(|&cell| ranks[cell] == UNRANKED) else {
            read += 1;
            continue;
        };
        let is_open = |cell| ranks[cell] != OUTSIDE && cell != entrance;
        let way = router.way(first, is_open, |cell| ranks[cell] != UNRANKED)?;
        let ear = Ear { cells: [&[entrance], &way[..]].concat(), rank: ears.len() + 1 };
        ear.inner_cells().iter().for_each(|&cell| ranks[cell] = ear.rank);
        ranked.extend(ear.inner_cells());
        ears.push(ear);
        context.counter.spend(router.take_work()).await;
    }
    Some((ranks, ears))
}
