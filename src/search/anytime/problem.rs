//! Any puzzle, recast as one with a single blank and distinct tiles.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::tiles::Tiles;
use crate::puzzle::geometry::grid::{Grid, Region};
use crate::puzzle::{Cell, Content, Puzzle, Step};

/// A puzzle in which everything has been given a home.
///
/// One blank does all the work. The others count as tiles, whose moves cost nothing.
pub(super) struct Problem {
    pub puzzle: Puzzle,
    pub grid: Grid,
    /// A move of another blank that comes first, to mend the parity.
    pub prelude: Option<Step>,
    /// The board after the prelude. Solvable.
    pub start: Tiles,
    /// For each home, the first of those that want the same thing: their tiles may trade homes.
    /// The working blank's home is a kind of its own.
    pub kinds: Vec<u16>,
}

/// What is left of a problem within a smaller box, whose cells are numbered afresh.
#[derive(Clone)]
pub(super) struct Stage {
    pub grid: Grid,
    pub tiles: Tiles,
    /// For each home, a number that it shares with the others of its kind.
    pub kinds: Vec<u16>,
    /// For each home, whether anything may end there.
    pub free: Vec<bool>,
}

impl Problem {
    /// None if the puzzle is unsolvable.
    pub fn new(puzzle: &Puzzle) -> Option<Self> {
        let grid = Grid::new(puzzle.shape().squeezed());
        let (held, wanted) = (puzzle.start().cells(), puzzle.goal().cells());
        let (blank, spare) = working_blank(&grid, held)?;
        let mut start = Tiles::new(assign(&grid, held, wanted), blank);
        let blank_is_free = wanted[start.blank_home()] == Content::Any;
        if blank_is_free {
            // The builder ends around the blank's home, so the cells that matter then come first.
            start.exchange(blank, start.place(remotest_free_cell(&grid, wanted)?));
        }

        let mut prelude = None;
        if !start.is_solvable(&grid) {
            let tiles = grid.cells().filter(|&cell| cell != blank);
            let free = tiles.clone().filter(|&cell| wanted[start.home(cell)] == Content::Any);
            let free = free.take(2).collect_vec();
            let (a, b) = match (&free[..], twins(tiles, held), spare) {
                (&[a, b], ..) | (_, Some((a, b)), _) => (a, b),
                (.., Some(step)) => {
                    prelude = spare;
                    (step.source, step.target)
                }
                // This mends the parity only if their homes are an even distance apart.
                (&[tile], ..) if blank_is_free => (tile, blank),
                _ => return None,
            };
            start.exchange(a, b);
        }

        let mut firsts = BTreeMap::new();
        let kinds = grid.cells().map(|home| {
            *firsts.entry((wanted[home], home == start.blank_home())).or_insert(home as u16)
        });
        let kinds = kinds.collect();
        let solvable = start.is_solvable(&grid);
        solvable.then(|| Self { puzzle: puzzle.clone(), grid, prelude, start, kinds })
    }

    /// Whether the goal is a single arrangement of distinct tiles, from which to search backwards.
    pub fn is_reversible(&self) -> bool {
        self.puzzle.start().cells().iter().all_unique()
            && self.puzzle.goal().find(Content::Any).next().is_none()
    }

    /// The part of `tiles` in `region`, which holds the blank and the homes of all its tiles.
    pub fn stage(&self, tiles: &Tiles, region: &Region) -> Stage {
        let cells = region.cells(&self.grid);
        let inner = |cell| cells.binary_search(&cell).expect("is in the region");
        let homes = cells.iter().map(|&cell| inner(tiles.home(cell)) as u16).collect();
        let wanted = self.puzzle.goal().cells();
        Stage {
            grid: Grid::new(region.shape()),
            tiles: Tiles::new(homes, inner(tiles.blank())),
            kinds: cells.iter().map(|&home| self.kinds[home]).collect(),
            free: cells.iter().map(|&home| wanted[home] == Content::Any).collect(),
        }
    }
}

/// The blank that does the work, and a move that another blank can make.
fn working_blank(grid: &Grid, held: &[Content]) -> Option<(Cell, Option<Step>)> {
    let is_blank = |cell: &Cell| held[*cell] == Content::Blank;
    let blanks = grid.cells().filter(is_blank).collect_vec();
    let spare = blanks.iter().filter(|_| blanks.len() > 1).find_map(|&target| {
        grid.neighbours(target).find(|cell| !is_blank(cell)).map(|source| Step { source, target })
    });
    let blank = blanks.into_iter().find(|&cell| spare.is_none_or(|step| step.target != cell))?;
    Some((blank, spare))
}

fn remotest_free_cell(grid: &Grid, wanted: &[Content]) -> Option<Cell> {
    let (free, named): (Vec<_>, Vec<_>) = grid.cells().partition(|&at| wanted[at] == Content::Any);
    free.into_iter().max_by_key(|&cell| distances(grid, cell, &named).sum::<usize>())
}

/// The distances from `cell` to a few of `others`, spread among them.
fn distances(grid: &Grid, cell: Cell, others: &[Cell]) -> impl Iterator<Item = usize> {
    const SAMPLE: usize = 8;
    others.iter().step_by(others.len() / SAMPLE + 1).map(move |&other| grid.distance(cell, other))
}

/// Two of `cells` that hold the same thing.
fn twins(cells: impl Iterator<Item = Cell>, held: &[Content]) -> Option<(Cell, Cell)> {
    let sorted = cells.sorted_by_key(|&cell| held[cell]);
    sorted.tuple_windows().find(|&(a, b)| held[a] == held[b])
}

/// A home for what stands on each cell, not far from it.
fn assign(grid: &Grid, held: &[Content], wanted: &[Content]) -> Vec<u16> {
    let mut groups = BTreeMap::<Content, (Vec<Cell>, Vec<Cell>)>::new();
    for cell in grid.cells().filter(|&cell| held[cell] != wanted[cell]) {
        groups.entry(held[cell]).or_default().0.push(cell);
        groups.entry(wanted[cell]).or_default().1.push(cell);
    }
    let (_, mut free) = groups.remove(&Content::Any).unwrap_or_default();
    let mut unwanted = Vec::new();
    let mut assigned = (0..).take(held.len()).collect_vec();
    for (mut places, mut homes) in groups.into_values() {
        if places.len() > homes.len() {
            places.sort_by_cached_key(|&place| distances(grid, place, &homes).min());
            unwanted.extend(places.drain(homes.len()..));
        }
        pair_up(grid, &mut places, &mut homes, 0, &mut assigned);
    }
    pair_up(grid, &mut unwanted, &mut free, 0, &mut assigned);
    assigned
}

/// Matches two equally large sets of cells by halving both along each axis in turn.
fn pair_up(grid: &Grid, places: &mut [Cell], homes: &mut [Cell], axis: usize, into: &mut [u16]) {
    match (&*places, &*homes) {
        ([], _) => {}
        (&[place], &[home]) => into[place] = home as u16,
        _ => {
            let half = places.len() / 2;
            let [places, homes] = [places, homes].map(|cells| {
                cells.select_nth_unstable_by_key(half, |&at| (grid.coordinates(at)[axis], at));
                cells.split_at_mut(half)
            });
            let next = (axis + 1) % grid.shape().axes();
            pair_up(grid, places.0, homes.0, next, into);
            pair_up(grid, places.1, homes.1, next, into);
        }
    }
}
