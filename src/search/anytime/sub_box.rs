//! Boxes within a board.

use std::ops::Range;

use itertools::Itertools;

use crate::puzzle::geometry::grid::{Direction, GridGraph};
use crate::puzzle::{Cell, Shape};

/// A box within a grid: a range of coordinates on each axis.
#[derive(Clone, Debug)]
pub(super) struct SubBox(Vec<Range<u16>>);

impl SubBox {
    pub fn whole(grid: &GridGraph) -> Self {
        Self(grid.shape().sides().iter().map(|&side| 0..side as u16).collect())
    }

    /// A cube of about `cells` cells, centred on `centre` and cut off at the edges.
    pub fn around(grid: &GridGraph, centre: Cell, cells: usize) -> Self {
        let radius = ((cells as f32).powf(1.0 / grid.shape().axes() as f32) / 2.0) as u16;
        let near = |(&at, &side): (&u16, &usize)| {
            at.saturating_sub(radius)..(at + radius + 1).min(side as u16)
        };
        Self(grid.coordinates(centre).iter().zip(grid.shape().sides()).map(near).collect())
    }

    pub fn cell_count(&self) -> usize {
        self.0.iter().map(Range::len).product()
    }

    pub fn shape(&self) -> Shape {
        Shape::new(&self.0.iter().map(Range::len).collect_vec()).expect("is part of a shape")
    }

    /// The cells in row-major order.
    pub fn cells(&self, grid: &GridGraph) -> Vec<Cell> {
        self.cells_toward(grid, grid.cells().end - 1)
    }

    /// Cuts off the outer layer of the longest axis that is farther from `spared`. Returns that
    /// slab, and the direction from it into what is left.
    pub fn peel(&mut self, grid: &GridGraph, spared: Cell) -> (Self, Direction) {
        let axis = self.0.iter().position_max_by_key(|range| range.len()).expect("has an axis");
        let (at, mut slab) = (grid.coordinates(spared)[axis], self.clone());
        let Range { start, end } = self.0[axis];
        let from_below = at - start >= end - 1 - at;
        (slab.0[axis], self.0[axis]) = match from_below {
            true => (start..start + 1, start + 1..end),
            false => (end - 1..end, start..end - 1),
        };
        (slab, 2 * axis as Direction + Direction::from(from_below))
    }

    /// The cells line by line, ending in the corner nearest to `last`.
    pub fn cells_toward(&self, grid: &GridGraph, last: Cell) -> Vec<Cell> {
        let axes = self.0.iter().zip(grid.shape().strides()).zip(grid.coordinates(last));
        axes.fold(vec![0], |cells, ((range, stride), &at)| {
            let mut line = range.clone().map(|at| usize::from(at) * stride).collect_vec();
            if 2 * at + 1 < range.start + range.end {
                line.reverse();
            }
            cells.iter().cartesian_product(&line).map(|(outer, inner)| outer + inner).collect()
        })
    }
}
