//! The state space of a classic puzzle with its pattern databases, and without any move pruning.

use std::sync::Arc;

use itertools::Itertools;

use crate::pdb::{Distance, PdbCollection, tile_cells};
use crate::puzzle::{Cell, Classic, Path};
use crate::search::astar::state_space::{StateSpace, Vertex};

/// More partitions would save fewer nodes than their look-ups cost.
const PARTITIONS: usize = 8;

/// A state has the cell of each tile, and then the distance of each pattern. A database gives that
/// only as a change, so it is carried along. It depends on nothing but the board.
pub(super) struct PdbSpace {
    board: Classic,
    pdbs: Arc<PdbCollection>,
    /// The patterns in a state, as indices into the collection's.
    patterns: Vec<usize>,
    /// Each partition, as indices into `patterns`.
    partitions: Vec<Vec<usize>>,
    start: Vec<Vertex>,
}

impl PdbSpace {
    pub fn new(board: Classic, pdbs: Arc<PdbCollection>) -> Self {
        let distances = pdbs.distances(&board);
        let ranked =
            pdbs.h_values(&distances).zip(&pdbs.partitions).k_largest_by_key(PARTITIONS, |it| it.0);
        let chosen = ranked.map(|(_, partition)| partition).collect_vec();
        let patterns = chosen.iter().copied().flatten().copied().unique().collect_vec();
        let index =
            |pattern: &usize| patterns.iter().position(|it| it == pattern).expect("it is listed");
        let partitions = chosen.iter().map(|it| it.iter().map(index).collect()).collect();
        let cells = tile_cells(&board).into_iter().take(board.homes.len()).map(Vertex::from);
        let start = cells.chain(patterns.iter().map(|&it| pack(distances[it]))).collect();
        Self { board, pdbs, patterns, partitions, start }
    }

    fn blank(&self, state: &[Vertex]) -> Cell {
        state[self.pdbs.blank_home].into()
    }
}

fn pack(distance: Distance) -> Vertex {
    2 * distance.moves + Vertex::from(distance.is_excess_odd)
}

impl StateSpace for PdbSpace {
    /// The cell to which the blank goes.
    type Move = Cell;
    type Scratch = ();

    fn start(&self) -> &[Vertex] {
        &self.start
    }

    fn vertex_count(&self) -> usize {
        1 << 10
    }

    fn scratch(&self) {}

    fn heuristic(&self, state: &[Vertex], (): &mut ()) -> Option<u32> {
        let distances = &state[self.board.homes.len()..];
        let sum =
            |partition: &Vec<usize>| partition.iter().map(|&it| u32::from(distances[it] / 2)).sum();
        self.partitions.iter().map(sum).max()
    }

    fn list_moves(&self, state: &[Vertex], (): &mut (), moves: &mut Vec<Cell>) -> usize {
        moves.extend(self.board.shape.neighbours(self.blank(state)));
        1
    }

    fn steps_per_child(&self) -> usize {
        4
    }

    fn apply(&self, state: &mut [Vertex], from: Cell) -> u32 {
        let blank = self.blank(state);
        let (cells, distances) = state.split_at_mut(self.board.homes.len());
        let tile =
            cells.iter().position(|&cell| Cell::from(cell) == from).expect("a tile is there");
        cells.swap(tile, self.pdbs.blank_home);
        let manhattan_rises = self.pdbs.grid.left_behind(from, blank) >> tile & 1 == 1;
        for (&pattern, packed) in self.patterns.iter().zip(distances) {
            let pattern = &self.pdbs.patterns[pattern];
            if pattern.homes >> tile & 1 == 1 {
                let before = Distance { moves: *packed / 2, is_excess_odd: *packed % 2 == 1 };
                *packed =
                    pack(before.after_move(manhattan_rises, pattern.is_excess_odd(cells, from)));
            }
        }
        1
    }

    fn child_heuristic(&self, child: &[Vertex], _: Cell, (): &mut ()) -> Option<u32> {
        self.heuristic(child, &mut ())
    }

    fn path(&self, states: &[Vec<Vertex>]) -> Path {
        let blanks = states[1..].iter().map(|state| self.blank(state));
        Path::of_blank(&self.board.shape, self.board.blank, blanks)
    }
}
