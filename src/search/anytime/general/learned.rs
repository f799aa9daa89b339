//! The [learned evaluation](super::super::eval) for boards whose tiles are all distinct, however many
//! blanks and fixed cells they have. It was trained with one blank and no fixed cells.

use itertools::Itertools;

use super::super::eval::features::{BLANK, WALL};
use super::super::eval::{Evaluator, Score};
use super::super::permutation::Permutation;
use super::super::reduction::Subproblem;
use crate::search::astar::piece_space::PieceSpace;
use crate::search::astar::state_space::Vertex;

pub(super) struct LearnedScore<'a> {
    space: &'a PieceSpace,
    evaluator: Evaluator,
    /// The evaluator's form of the start.
    pub start: Vec<u16>,
}

impl<'a> LearnedScore<'a> {
    pub fn applies(space: &PieceSpace) -> bool {
        let are_distinct = space.classes[1..].iter().all(|class| class.pieces.len() == 1);
        are_distinct && space.free.is_empty() && space.grid.shape().axes() <= 3
    }

    /// A `variant` other than 0 seeds some noise.
    pub fn new(space: &'a PieceSpace, variant: u64) -> Self {
        let (grid, count) = (&space.grid, space.grid.cells().len());
        let mut homes = grid.cells().map(|cell| cell as u16).collect_vec();
        let mut is_fixed = vec![true; count];
        for (&vertex, &home) in
            space.start.iter().zip(space.classes.iter().flat_map(|class| &class.homes))
        {
            (homes[space.cell(vertex)], is_fixed[space.cell(vertex)]) =
                (space.cell(home) as u16, false);
        }
        let blanks = space.blanks(&space.start).iter().map(|&it| space.cell(it));
        let tiles = Permutation::new(
            homes,
            blanks.clone().nth(blanks.len() / 2).expect("a puzzle has a blank"),
        );
        let subproblem = Subproblem {
            grid: (**grid).clone(),
            tiles,
            classes: Vec::new(),
            free: vec![false; count],
        };
        let evaluator = Evaluator::new(&subproblem, variant);
        let mut board = evaluator.board(&subproblem);
        blanks.for_each(|cell| evaluator.mark(&mut board, cell, BLANK));
        grid.cells()
            .filter(|&cell| is_fixed[cell])
            .for_each(|cell| evaluator.mark(&mut board, cell, WALL));
        Self {
            space,
            evaluator,
            start: board.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect(),
        }
    }

    /// What sliding the tile on `source` would add to the score. Leaves `board` as it was.
    pub fn change(&self, board: &mut [u16], source: Vertex, blank: Vertex) -> Score {
        let board = bytemuck::cast_slice_mut(board);
        self.evaluator.change(board, self.space.cell(source), self.space.cell(blank))
    }

    pub fn slide(&self, board: &mut [u16], source: Vertex, blank: Vertex) {
        let board = bytemuck::cast_slice_mut(board);
        self.evaluator.slide(board, self.space.cell(source), self.space.cell(blank));
    }
}
