//! A box's geometry in tables, for code that asks about it at every move.

use std::ops::Range;

use itertools::Itertools;

use crate::puzzle::{Cell, Shape};

/// As in [`Shape::step`]: twice the axis, plus one for up. `direction ^ 1` is the way back.
pub(crate) type Direction = u8;

/// A box, with each cell's coordinates at hand.
#[derive(Clone)]
pub(crate) struct Grid {
    shape: Shape,
    axes: usize,
    coordinates: Vec<u16>,
    offsets: Vec<isize>,
    exits: Vec<Directions>,
}

impl Grid {
    pub fn new(shape: Shape) -> Self {
        let coordinates = (0..shape.cell_count()).flat_map(|cell| shape.coordinates(cell));
        let offsets = shape.strides().iter().flat_map(|&step| [-(step as isize), step as isize]);
        let mut grid = Self {
            axes: shape.axes(),
            coordinates: coordinates.map(|at| at as u16).collect(),
            offsets: offsets.collect(),
            exits: Vec::new(),
            shape,
        };
        let corners = [0, grid.cells().end - 1];
        let exits = |cell| corners.iter().flat_map(|&corner| grid.toward(cell, corner)).collect();
        grid.exits = grid.cells().map(exits).collect();
        grid
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn cells(&self) -> Range<Cell> {
        0..self.shape.cell_count()
    }

    pub fn coordinates(&self, cell: Cell) -> &[u16] {
        &self.coordinates[cell * self.axes..][..self.axes]
    }

    /// The directions in which `cell` has a neighbour.
    pub fn exits(&self, cell: Cell) -> Directions {
        self.exits[cell]
    }

    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> + '_ {
        self.exits[cell].map(move |direction| self.step(cell, direction))
    }

    /// The neighbour of `cell`, which must have one in that direction.
    pub fn step(&self, cell: Cell, direction: Direction) -> Cell {
        cell.wrapping_add_signed(self.offsets[usize::from(direction)])
    }

    /// How far `to` lies from `from` in `direction`; negative if it lies behind.
    pub fn ahead(&self, from: Cell, to: Cell, direction: Direction) -> i32 {
        let at = |cell| i32::from(self.coordinates[cell * self.axes + usize::from(direction / 2)]);
        if direction % 2 == 1 { at(to) - at(from) } else { at(from) - at(to) }
    }

    /// The directions that lead from `from` closer to `to`.
    pub fn toward(&self, from: Cell, to: Cell) -> Directions {
        let axes = self.coordinates(from).iter().zip(self.coordinates(to)).rev();
        Directions(axes.fold(0, |set, (a, b)| set << 2 | u32::from(b > a) << 1 | u32::from(b < a)))
    }

    pub fn distance(&self, a: Cell, b: Cell) -> usize {
        let axes = self.coordinates(a).iter().zip(self.coordinates(b));
        axes.map(|(a, &b)| usize::from(a.abs_diff(b))).sum()
    }
}

/// A set of directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Directions(u32);

impl Directions {
    pub fn contains(self, direction: Direction) -> bool {
        self.0 >> direction & 1 == 1
    }

    pub fn without(self, direction: Direction) -> Self {
        Self(self.0 & !(1 << direction))
    }

    pub fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn is_only(self, direction: Direction) -> bool {
        self.0 == 1 << direction
    }
}

impl Iterator for Directions {
    type Item = Direction;

    fn next(&mut self) -> Option<Direction> {
        let first = (self.0 != 0).then_some(self.0.trailing_zeros() as Direction);
        self.0 &= self.0.wrapping_sub(1);
        first
    }
}

impl FromIterator<Direction> for Directions {
    fn from_iter<I: IntoIterator<Item = Direction>>(directions: I) -> Self {
        Self(directions.into_iter().fold(0, |set, direction| set | 1 << direction))
    }
}

/// A box within a grid: a range of coordinates on each axis.
#[derive(Clone, Debug)]
pub(crate) struct Region(Vec<Range<u16>>);

impl Region {
    pub fn whole(grid: &Grid) -> Self {
        Self(grid.shape.sides().iter().map(|&side| 0..side as u16).collect())
    }

    /// A cube of about `cells` cells, centred on `centre` and cut off at the edges.
    pub fn around(grid: &Grid, centre: Cell, cells: usize) -> Self {
        let radius = ((cells as f32).powf(1.0 / grid.axes as f32) / 2.0) as u16;
        let near = |(&at, &side): (&u16, &usize)| {
            at.saturating_sub(radius)..(at + radius + 1).min(side as u16)
        };
        Self(grid.coordinates(centre).iter().zip(grid.shape.sides()).map(near).collect())
    }

    pub fn cell_count(&self) -> usize {
        self.0.iter().map(Range::len).product()
    }

    pub fn shape(&self) -> Shape {
        Shape::new(&self.0.iter().map(Range::len).collect_vec()).expect("is part of a shape")
    }

    /// The cells in row-major order.
    pub fn cells(&self, grid: &Grid) -> Vec<Cell> {
        self.cells_toward(grid, grid.cells().end - 1)
    }

    /// Cuts off a slab that does not hold `spared`, across the longest axis. Gives the slab, and
    /// the direction from it into what is left.
    pub fn peel(&mut self, grid: &Grid, spared: Cell) -> (Self, Direction) {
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
    pub fn cells_toward(&self, grid: &Grid, last: Cell) -> Vec<Cell> {
        let axes = self.0.iter().zip(grid.shape.strides()).zip(grid.coordinates(last));
        axes.fold(vec![0], |cells, ((range, stride), &at)| {
            let mut line = range.clone().map(|at| usize::from(at) * stride).collect_vec();
            if 2 * at + 1 < range.start + range.end {
                line.reverse();
            }
            cells.iter().cartesian_product(&line).map(|(outer, inner)| outer + inner).collect()
        })
    }
}
