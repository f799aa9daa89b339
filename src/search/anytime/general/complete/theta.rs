//! Solves a *theta graph*, which is three paths between two junctions, with one blank.
//!
//! Some walk cycles three tiles and leaves all others in place (Wilson, 1974). To cycle any three,
//! the blank brings them to where those stood, makes that walk, and retraces its steps.

use itertools::Itertools;

use super::walk::{Ear, Tile, Walk};
use crate::puzzle::Cell;
use crate::search::astar::context::SearchContext;

/// The graph is the cycle of rank 0 and `first_ear`, on whose exit the blank starts and ends.
pub(super) async fn solve(
    walk: &mut Walk,
    first_ear: &Ear,
    wanted_on: &[Tile],
    context: &mut SearchContext,
) -> Option<()> {
    let paths = three_paths(walk, first_ear)?;
    // The longest path has at least two inner cells, and serves as the ear from here on.
    let ear = Ear { cells: paths.iter().max_by_key(|path| path.len())?.clone(), rank: 1 };
    paths.iter().flatten().for_each(|&cell| walk.ranks[cell] = 0);
    ear.inner_cells().iter().for_each(|&cell| walk.ranks[cell] = 1);
    for &cell in ear.inner_cells().iter().rev() {
        walk.push(wanted_on[cell], &ear, context).await?;
    }
    walk.move_blank(ear.exit(), ear.rank, None);

    let (cycling, cells) = three_cycle(&paths, walk.ranks.len(), context).await;
    let gathering = gather(walk, cells.map(|cell| walk.tile_on[cell]), &ear, context).await?;
    let mut unplaced = paths.iter().flatten().copied().sorted().dedup().collect_vec();
    loop {
        unplaced.retain(|&cell| walk.tile_on[cell] != wanted_on[cell]);
        let Some(&home) = unplaced.first() else { return Some(()) };
        let (tile, occupant) = (wanted_on[home], walk.tile_on[home]);
        let mut others = unplaced.iter().map(|&cell| walk.tile_on[cell]);
        let third = others.find(|&other| other != tile && other != occupant)?;
        let setup = gather(walk, [tile, occupant, third], &ear, context).await?;
        walk.follow(setup.iter().copied());
        walk.follow(gathering.iter().rev().copied());
        walk.follow(cycling.iter().copied());
        walk.follow(gathering.iter().copied());
        walk.follow(setup.iter().rev().copied());
        walk.account(2 * (setup.len() + gathering.len()) + cycling.len(), context).await?;
    }
}

/// The three paths from the ear's entrance to its exit.
fn three_paths(walk: &mut Walk, ear: &Ear) -> Option<[Vec<Cell>; 3]> {
    let (grid, ranks) = (walk.router.grid.clone(), &walk.ranks);
    let on_cycle = |cell| ranks[cell] == 0 && cell != ear.entrance();
    let arcs = grid.neighbours(ear.entrance()).filter(|&cell| on_cycle(cell)).filter_map(|first| {
        let way = walk.router.way(first, on_cycle, |cell| cell == ear.exit())?;
        Some([&[ear.entrance()], &way[..]].concat())
    });
    arcs.chain([ear.cells.clone()]).collect_array()
}

/// A walk from the ear's exit and back that would leave the three tiles on the ear's second cell,
/// its first cell and its entrance.
async fn gather(
    walk: &Walk,
    tiles: [Tile; 3],
    ear: &Ear,
    context: &mut SearchContext,
) -> Option<Vec<Cell>> {
    let mut trial = Walk::new(walk.blank, walk.ranks.clone(), context);
    let [first, second, third] = tiles.map(|tile| walk.cell_of[tile]);
    trial.push(first, ear, context).await?;
    trial.push(second, ear, context).await?;
    trial.fetch(third, ear, context).await?;
    trial.bring(third, ear, context).await?;
    Some(trial.trail.iter().map(|&cell| cell.into()).chain([trial.blank]).collect())
}

/// A walk from the paths' last cell and back that takes the tiles on three cells each to the next.
///
/// The commutator K of two loops is a 3-cycle, or else two swaps. Then for some sequence of loops G,
/// the conjugate G K G⁻¹ has just one tile in common with K, and the square of their product is a
/// 3-cycle.
async fn three_cycle(
    paths: &[Vec<Cell>; 3],
    cell_count: usize,
    context: &mut SearchContext,
) -> (Vec<Cell>, [Cell; 3]) {
    let there_and_back =
        |[out, back]: [&Vec<Cell>; 2]| out.iter().rev().chain(back).copied().collect_vec();
    let loops = paths.iter().array_combinations().map(there_and_back).collect_vec();
    let reversed = |walk: &[Cell]| walk.iter().rev().copied().collect_vec();
    let commutator =
        [loops[0].clone(), loops[1].clone(), reversed(&loops[0]), reversed(&loops[1])].concat();
    let mut length = 0;
    loop {
        for word in std::iter::repeat_n(&loops, length).multi_cartesian_product() {
            let shift = word.into_iter().flatten().copied().collect_vec();
            let product = [&commutator[..], &shift, &commutator, &reversed(&shift)].concat();
            let walk = product.repeat(2).into_iter().dedup().collect_vec();
            let mut tile_on = (0..cell_count).collect_vec();
            walk.windows(2).for_each(|pair| tile_on.swap(pair[0], pair[1]));
            if let Some([last, _, _]) =
                (0..cell_count).filter(|&it| tile_on[it] != it).collect_array()
            {
                return (walk, [tile_on[tile_on[last]], tile_on[last], last]);
            }
            context.counter.spend((walk.len() + cell_count) / 16).await;
        }
        length += 1;
    }
}
