//! The coordinates and neighbours of a box's cells, in tables, for code that needs them at every
//! move.

use std::ops::Range;

use crate::puzzle::{Cell, Shape};

/// As in [`Shape::step`]: twice the axis, plus 1 if the coordinate rises. `direction ^ 1` is the
/// opposite one.
pub(crate) type Direction = u8;

/// The graph whose vertices are the cells of a box, and whose edges join neighbours.
#[derive(Clone)]
pub(crate) struct GridGraph {
    shape: Shape,
    axes: usize,
    coordinates: Vec<u16>,
    /// For each direction, what a step adds to a cell.
    offsets: Vec<isize>,
    exits: Vec<Directions>,
}

impl GridGraph {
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

/// A set of directions, with bit d for direction d. It iterates in ascending order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Directions(pub u32);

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
