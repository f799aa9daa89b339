//! The geometry of a *box*: a rectangular grid with any number of axes.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;

use super::cell::Cell;
use super::invalid::Invalid;
use super::limits::{MAX_AXES, MAX_CELLS};

/// The sides of a box, outermost axis first: `2x5` is two rows of five.
///
/// ```
/// let shape: slided::Shape = "2x5".parse()?;
/// assert_eq!(shape.sides(), [2, 5]);
/// assert_eq!(shape.cell_count(), 10);
/// # Ok::<(), slided::Invalid>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape(Arc<Axes>);

#[derive(PartialEq, Eq, Hash)]
struct Axes {
    sides: Vec<usize>,
    strides: Vec<usize>,
}

impl Shape {
    /// A box with these sides, if it is within the limits on axes and cells.
    pub fn new(sides: &[usize]) -> Result<Self, Invalid> {
        if sides.is_empty() || sides.len() > MAX_AXES {
            let axes = sides.len();
            return Err(Invalid::new(format!("a board has 1 to {MAX_AXES} axes, not {axes}")));
        }
        if sides.contains(&0) {
            return Err(Invalid::new("every side of a board is at least 1"));
        }
        if sides.iter().fold(1, |cells: usize, &side| cells.saturating_mul(side)) > MAX_CELLS {
            let sides = sides.iter().join("x");
            return Err(Invalid::new(format!("{sides} is over the limit of {MAX_CELLS} cells")));
        }
        Ok(Self::within_limits(sides.to_vec()))
    }

    fn within_limits(sides: Vec<usize>) -> Self {
        let strides = (1..=sides.len()).map(|inner| sides[inner..].iter().product()).collect();
        Self(Arc::new(Axes { sides, strides }))
    }

    /// The length of each axis.
    pub fn sides(&self) -> &[usize] {
        &self.0.sides
    }

    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        self.0.sides[0] * self.0.strides[0]
    }

    pub(crate) fn axes(&self) -> usize {
        self.0.sides.len()
    }

    /// How far apart in row-major order two neighbours along each axis are.
    pub(crate) fn strides(&self) -> &[usize] {
        &self.0.strides
    }

    /// The same cells, in the same order, without the axes of length 1.
    pub(crate) fn squeezed(&self) -> Self {
        let sides = self.sides().iter().copied().filter(|&side| side > 1).collect_vec();
        Self::within_limits(if sides.is_empty() { vec![1] } else { sides })
    }

    pub(crate) fn coordinate(&self, cell: Cell, axis: usize) -> usize {
        cell / self.0.strides[axis] % self.0.sides[axis]
    }

    pub(crate) fn coordinates(&self, cell: Cell) -> impl Iterator<Item = usize> + '_ {
        (0..self.axes()).map(move |axis| self.coordinate(cell, axis))
    }

    /// The cell at `coordinates`, if they name one.
    pub(crate) fn cell_at(&self, coordinates: &[usize]) -> Option<Cell> {
        let inside = coordinates.len() == self.axes()
            && coordinates.iter().zip(self.sides()).all(|(at, side)| at < side);
        inside.then(|| coordinates.iter().zip(self.strides()).map(|(at, step)| at * step).sum())
    }

    /// A cell's coordinates as messages and MOVE lines write them: `[2,1]`.
    pub(crate) fn name(&self, cell: Cell) -> String {
        format!("[{}]", self.coordinates(cell).format(","))
    }

    /// The next cell in a direction. Direction `2 * axis` lowers the coordinate on that axis and
    /// `2 * axis + 1` raises it, so `direction ^ 1` is the opposite direction.
    pub(crate) fn step(&self, cell: Cell, direction: usize) -> Option<Cell> {
        let axis = direction / 2;
        let (at, stride) = (self.coordinate(cell, axis), self.0.strides[axis]);
        if direction.is_multiple_of(2) {
            (at > 0).then(|| cell - stride)
        } else {
            (at + 1 < self.0.sides[axis]).then(|| cell + stride)
        }
    }

    pub(crate) fn directions(&self) -> std::ops::Range<usize> {
        0..2 * self.axes()
    }

    pub(crate) fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> + '_ {
        self.directions().filter_map(move |direction| self.step(cell, direction))
    }

    /// The Manhattan distance.
    pub(crate) fn distance(&self, a: Cell, b: Cell) -> usize {
        self.coordinates(a).zip(self.coordinates(b)).map(|(a, b)| a.abs_diff(b)).sum()
    }
}

impl FromStr for Shape {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let sides = text.split(['x', 'X', '×']).map(|side| side.trim().parse());
        match sides.take(MAX_AXES + 1).collect::<Result<Vec<usize>, _>>() {
            Ok(sides) => Self::new(&sides),
            Err(_) => Err(Invalid::new("a shape is its sides joined by x, as in 4x4 or 3x3x3")),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.sides().iter().format("x"))
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
