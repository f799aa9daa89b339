//! A puzzle reduced to what its goal cares about.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::state_space::Vertex;
use crate::puzzle::geometry::grid::GridGraph;
use crate::puzzle::{Board, Cell, Content, Puzzle};

/// The *pieces* are the blanks, and the tiles whose numbers occur in the goal. The other tiles fill
/// the remaining vertices, and are not tracked.
///
/// A state lists the vertex of each piece, class by class. It is sorted within each class, so that
/// exchanging equal pieces gives the same state.
pub(crate) struct PieceSpace {
    pub grid: Arc<GridGraph>,
    /// The blanks, and then the classes of tiles in the order of their first homes.
    pub classes: Vec<PieceClass>,
    pub class_of_piece: Vec<usize>,
    pub start: Vec<Vertex>,
    /// The vertices on which the goal asks for nothing.
    pub free: Vec<Vertex>,
    cells: Vec<Cell>,
    /// The coordinates of each vertex, in a form that vectorises. Empty on more than four axes.
    points: Vec<[u16; 4]>,
    /// Those of vertex `v` are `neighbours[first_neighbour[v]..first_neighbour[v + 1]]`.
    neighbours: Vec<Vertex>,
    first_neighbour: Vec<usize>,
}

/// Interchangeable pieces.
pub(crate) struct PieceClass {
    /// Their indices in a state.
    pub pieces: Range<usize>,
    /// The vertices on which the goal wants one of them, sorted. There may be fewer than pieces.
    pub homes: Vec<Vertex>,
}

/// The index of the class of the blanks.
pub(crate) const BLANKS: usize = 0;

impl PieceSpace {
    pub fn new(puzzle: &Puzzle, grid: &Arc<GridGraph>) -> Self {
        let (start, goal) = (puzzle.start().cells(), goal_without_filler(puzzle));
        let cells = start.iter().positions(|&content| content != Content::Fixed).collect_vec();

        let mut class_of = FxHashMap::from_iter([(Content::Blank, BLANKS)]);
        let (mut homes, mut free) = (vec![Vec::new()], Vec::new());
        for (&cell, vertex) in cells.iter().zip(0..) {
            match goal.cells()[cell] {
                Content::Any => free.push(vertex),
                content => {
                    let class = *class_of.entry(content).or_insert(homes.len());
                    homes.resize(class_of.len(), Vec::new());
                    homes[class].push(vertex);
                }
            }
        }
        let piece = |(&cell, vertex): (&Cell, Vertex)| Some((*class_of.get(&start[cell])?, vertex));
        let (class_of_piece, start): (Vec<_>, Vec<_>) =
            cells.iter().zip(0..).filter_map(piece).sorted_unstable().unzip();
        let (mut classes, mut end) = (Vec::with_capacity(homes.len()), 0);
        for ((count, _), homes) in class_of_piece.iter().dedup_with_count().zip(homes) {
            classes.push(PieceClass { pieces: end..end + count, homes });
            end += count;
        }

        let mut vertex_of = vec![None::<Vertex>; grid.cells().len()];
        cells.iter().zip(0..).for_each(|(&cell, vertex)| vertex_of[cell] = Some(vertex));
        let (mut neighbours, mut first_neighbour) = (Vec::new(), vec![0]);
        for &cell in &cells {
            neighbours.extend(grid.neighbours(cell).filter_map(|next| vertex_of[next]));
            first_neighbour.push(neighbours.len());
        }
        let point = |&cell: &Cell| from_fn(|axis| *grid.coordinates(cell).get(axis).unwrap_or(&0));
        let points = cells.iter().take_while(|_| grid.shape().axes() <= 4).map(point).collect();
        let grid = grid.clone();
        Self {
            grid,
            classes,
            class_of_piece,
            start,
            free,
            cells,
            points,
            neighbours,
            first_neighbour,
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.cells.len()
    }

    pub fn vertices(&self) -> impl DoubleEndedIterator<Item = Vertex> + use<> {
        (0..self.vertex_count()).map(|vertex| vertex as Vertex)
    }

    pub fn has_untracked_tiles(&self) -> bool {
        self.start.len() < self.vertex_count()
    }

    pub fn cell(&self, vertex: Vertex) -> Cell {
        self.cells[usize::from(vertex)]
    }

    pub fn coordinates(&self, vertex: Vertex) -> &[u16] {
        self.grid.coordinates(self.cell(vertex))
    }

    /// The Manhattan distance.
    #[inline]
    pub fn distance(&self, a: Vertex, b: Vertex) -> u32 {
        match [a, b].map(|vertex| self.points.get(usize::from(vertex))) {
            [Some(a), Some(b)] => a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).sum::<u16>().into(),
            _ => self.grid.distance(self.cell(a), self.cell(b)) as u32,
        }
    }

    pub fn neighbours(&self, vertex: Vertex) -> &[Vertex] {
        let vertex = usize::from(vertex);
        &self.neighbours[self.first_neighbour[vertex]..self.first_neighbour[vertex + 1]]
    }

    pub fn blanks<'s>(&self, state: &'s [Vertex]) -> &'s [Vertex] {
        &state[self.classes[BLANKS].pieces.clone()]
    }

    pub fn tiles<'s>(&self, state: &'s [Vertex]) -> &'s [Vertex] {
        &state[self.classes[BLANKS].pieces.end..]
    }
}

/// Moves one piece of a class, and keeps the class sorted.
pub(super) fn move_piece(state: &mut [Vertex], class: &Range<usize>, mut piece: usize, to: Vertex) {
    while piece > class.start && state[piece - 1] > to {
        state[piece] = state[piece - 1];
        piece -= 1;
    }
    while piece + 1 < class.end && state[piece + 1] < to {
        state[piece] = state[piece + 1];
        piece += 1;
    }
    state[piece] = to;
}

/// An equivalent goal with fewer pieces. If the goal has no `?`, and copies of one tile fill over
/// two thirds of it, they become `?`: when everything else is in place, so are they.
pub(crate) fn goal_without_filler(puzzle: &Puzzle) -> Board {
    let (goal, cells) = (puzzle.goal(), puzzle.goal().cells());
    let movable = || cells.iter().copied().filter(|&content| content != Content::Fixed);
    // The Boyer-Moore majority vote.
    let vote = |(leader, lead), content| match lead {
        0 => (content, 1),
        _ => (leader, if content == leader { lead + 1 } else { lead - 1 }),
    };
    let (filler, _) = movable().fold((Content::Blank, 0), vote);
    let has_filler = filler != Content::Blank
        && !cells.contains(&Content::Any)
        && 3 * goal.find(filler).count() > 2 * movable().count();
    let is_filler = |cell: Cell| has_filler && cells[cell] == filler;
    goal.refilled(|cell| if is_filler(cell) { Content::Any } else { cells[cell] })
}
