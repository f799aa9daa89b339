//! Reduces any puzzle without fixed cells to one with a single blank and distinct tiles.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::permutation::Permutation;
use super::sub_box::SubBox;
use crate::puzzle::geometry::grid::GridGraph;
use crate::puzzle::{Cell, Content, Puzzle, Step};

/// A puzzle in which every tile and blank has been assigned a home.
///
/// Only the *working blank* moves. The other blanks count as tiles, whose moves cost nothing.
pub(super) struct Reduction {
    pub puzzle: Puzzle,
    pub grid: GridGraph,
    /// A move of another blank that comes first, to correct the parity.
    pub parity_move: Option<Step>,
    /// The board after that move. It is solvable.
    pub start: Permutation,
    /// For each home, its class: the first home on which the goal wants the same content. Tiles of
    /// one class may swap homes. The working blank's home is a class of its own.
    pub classes: Vec<u16>,
}

/// What is left to solve within a smaller box, whose cells are numbered from 0 again.
#[derive(Clone)]
pub(super) struct Subproblem {
    pub grid: GridGraph,
    pub tiles: Permutation,
    /// For each home, its class.
    pub classes: Vec<u16>,
    /// For each home, whether anything may end there.
    pub free: Vec<bool>,
}

impl Reduction {
    /// None if the puzzle is unsolvable.
    pub fn new(puzzle: &Puzzle) -> Option<Self> {
        let grid = GridGraph::new(puzzle.shape().squeezed());
        let (board, goal) = (puzzle.start().cells(), puzzle.goal().cells());
        let (blank, spare) = working_blank(&grid, board)?;
        let mut start = Permutation::new(assign_homes(&grid, board, goal), blank);
        let blank_is_free = goal[start.blank_home()] == Content::Any;
        if blank_is_free {
            // Construction fills the cells around the blank's home last. With that home far from
            // the cells that the goal names, the goal is met early.
            start.swap_homes(blank, start.position(farthest_free_cell(&grid, goal)?));
        }

        let mut parity_move = None;
        if !start.is_solvable(&grid) {
            let tiles = grid.cells().filter(|&cell| cell != blank);
            let free = tiles.clone().filter(|&cell| goal[start.home(cell)] == Content::Any);
            let free = free.take(2).collect_vec();
            let (a, b) = match (&free[..], two_equal_tiles(tiles, board), spare) {
                (&[a, b], ..) | (_, Some((a, b)), _) => (a, b),
                (.., Some(step)) => {
                    parity_move = spare;
                    (step.source, step.target)
                }
                // This corrects the parity only if their homes are an even distance apart.
                (&[tile], ..) if blank_is_free => (tile, blank),
                _ => return None,
            };
            start.swap_homes(a, b);
        }

        let mut firsts = BTreeMap::new();
        let classes = grid.cells().map(|home| {
            *firsts.entry((goal[home], home == start.blank_home())).or_insert(home as u16)
        });
        let classes = classes.collect();
        let solvable = start.is_solvable(&grid);
        solvable.then(|| Self { puzzle: puzzle.clone(), grid, parity_move, start, classes })
    }

    /// Whether the goal is a single arrangement of distinct tiles, from which to search backwards.
    pub fn is_reversible(&self) -> bool {
        self.puzzle.start().cells().iter().all_unique()
            && self.puzzle.goal().find(Content::Any).next().is_none()
    }

    /// The part of `tiles` in `sub_box`, which holds the blank and the homes of all its tiles.
    pub fn subproblem(&self, tiles: &Permutation, sub_box: &SubBox) -> Subproblem {
        let cells = sub_box.cells(&self.grid);
        let inner = |cell| cells.binary_search(&cell).expect("it is in the sub-box");
        let homes = cells.iter().map(|&cell| inner(tiles.home(cell)) as u16).collect();
        let goal = self.puzzle.goal().cells();
        Subproblem {
            grid: GridGraph::new(sub_box.shape()),
            tiles: Permutation::new(homes, inner(tiles.blank())),
            classes: cells.iter().map(|&home| self.classes[home]).collect(),
            free: cells.iter().map(|&home| goal[home] == Content::Any).collect(),
        }
    }
}

/// The working blank, and a move that another blank can make.
fn working_blank(grid: &GridGraph, board: &[Content]) -> Option<(Cell, Option<Step>)> {
    let is_blank = |cell: &Cell| board[*cell] == Content::Blank;
    let blanks = grid.cells().filter(is_blank).collect_vec();
    let spare = blanks.iter().filter(|_| blanks.len() > 1).find_map(|&target| {
        grid.neighbours(target).find(|cell| !is_blank(cell)).map(|source| Step { source, target })
    });
    let blank = blanks.into_iter().find(|&cell| spare.is_none_or(|step| step.target != cell))?;
    Some((blank, spare))
}

fn farthest_free_cell(grid: &GridGraph, goal: &[Content]) -> Option<Cell> {
    let (free, named): (Vec<_>, Vec<_>) = grid.cells().partition(|&at| goal[at] == Content::Any);
    free.into_iter().max_by_key(|&cell| sample_distances(grid, cell, &named).sum::<usize>())
}

/// The distances from `cell` to an evenly spaced sample of `others`.
fn sample_distances(grid: &GridGraph, cell: Cell, others: &[Cell]) -> impl Iterator<Item = usize> {
    const SAMPLE: usize = 8;
    others.iter().step_by(others.len() / SAMPLE + 1).map(move |&other| grid.distance(cell, other))
}

/// Two of `cells` that hold the same thing.
fn two_equal_tiles(cells: impl Iterator<Item = Cell>, board: &[Content]) -> Option<(Cell, Cell)> {
    let sorted = cells.sorted_by_key(|&cell| board[cell]);
    sorted.tuple_windows().find(|&(a, b)| board[a] == board[b])
}

/// A home for what stands on each cell, not far from it.
fn assign_homes(grid: &GridGraph, board: &[Content], goal: &[Content]) -> Vec<u16> {
    let mut groups = BTreeMap::<Content, (Vec<Cell>, Vec<Cell>)>::new();
    for cell in grid.cells().filter(|&cell| board[cell] != goal[cell]) {
        groups.entry(board[cell]).or_default().0.push(cell);
        groups.entry(goal[cell]).or_default().1.push(cell);
    }
    let (_, mut free) = groups.remove(&Content::Any).unwrap_or_default();
    let mut unwanted = Vec::new();
    let mut assigned = (0..).take(board.len()).collect_vec();
    for (mut cells, mut homes) in groups.into_values() {
        if cells.len() > homes.len() {
            cells.sort_by_cached_key(|&position| sample_distances(grid, position, &homes).min());
            unwanted.extend(cells.drain(homes.len()..));
        }
        pair_up(grid, &mut cells, &mut homes, 0, &mut assigned);
    }
    pair_up(grid, &mut unwanted, &mut free, 0, &mut assigned);
    assigned
}

/// Matches two equally large sets of cells by halving both along each axis in turn.
fn pair_up(
    grid: &GridGraph,
    cells: &mut [Cell],
    homes: &mut [Cell],
    axis: usize,
    into: &mut [u16],
) {
    match (&*cells, &*homes) {
        ([], _) => {}
        (&[position], &[home]) => into[position] = home as u16,
        _ => {
            let half = cells.len() / 2;
            let [cells, homes] = [cells, homes].map(|cells| {
                cells.select_nth_unstable_by_key(half, |&at| (grid.coordinates(at)[axis], at));
                cells.split_at_mut(half)
            });
            let next = (axis + 1) % grid.shape().axes();
            pair_up(grid, cells.0, homes.0, next, into);
            pair_up(grid, cells.1, homes.1, next, into);
        }
    }
}
