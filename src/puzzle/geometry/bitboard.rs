//! Geometry for boards so small that a set of cells is one machine word.

use std::sync::Arc;

use itertools::Itertools;

use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::puzzle::{Cell, Shape};

/// A set of cells: bit `c` stands for cell `c`.
pub(crate) type CellSet = u32;

/// A byte for each cell.
pub(crate) type PerCell = [u8; MAX_TABLE_CELLS];

/// The cells of a set, in ascending order.
#[inline(always)]
pub(crate) fn members(mut cells: CellSet) -> impl Iterator<Item = Cell> {
    std::iter::from_fn(move || {
        let cell = (cells != 0).then(|| cells.trailing_zeros() as Cell)?;
        cells &= cells - 1;
        Some(cell)
    })
}

/// A shape that pattern databases can serve: two or more axes, and at most 32 cells.
#[derive(Clone, Debug)]
pub(crate) struct Bitboard {
    shape: Shape,
    /// For each axis, its stride and the cells that have a neighbour with a higher coordinate.
    axes: Vec<(usize, CellSet)>,
    /// For each direction, the next cell; at the edge, the cell itself.
    steps: Vec<PerCell>,
    left_behind: Arc<[[CellSet; MAX_TABLE_CELLS]; MAX_TABLE_CELLS]>,
}

impl Bitboard {
    pub fn of(shape: &Shape) -> Option<Self> {
        let shape = shape.squeezed();
        let cells = 0..shape.cell_count();
        if shape.axes() < 2 || cells.len() > MAX_TABLE_CELLS {
            return None;
        }
        let steps = shape.directions().map(|direction| {
            let step = |cell| cells.contains(&cell).then(|| shape.step(cell, direction))?;
            std::array::from_fn(|cell| step(cell).unwrap_or(cell) as u8)
        });
        let steps: Vec<PerCell> = steps.collect();
        let axes = shape.strides().iter().enumerate().map(|(axis, &stride)| {
            let has_next = cells.clone().filter(|&cell| steps[2 * axis + 1][cell] != cell as u8);
            (stride, has_next.map(|cell| 1 << cell).sum())
        });
        let mut left_behind = [[0; MAX_TABLE_CELLS]; MAX_TABLE_CELLS];
        for (direction, step) in steps.iter().enumerate() {
            let layer = |cell| shape.coordinate(cell, direction / 2);
            let mut layers = [0; MAX_TABLE_CELLS];
            cells.clone().for_each(|cell| layers[layer(cell)] |= 1 << cell);
            for from in cells.clone().filter(|&from| usize::from(step[from]) != from) {
                let at = layer(from);
                let behind = if direction % 2 == 1 { &layers[..=at] } else { &layers[at..] };
                left_behind[from][usize::from(step[from])] = behind.iter().sum();
            }
        }
        Some(Self { axes: axes.collect(), left_behind: Arc::new(left_behind), steps, shape })
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn all(&self) -> CellSet {
        CellSet::MAX >> (CellSet::BITS as usize - self.shape.cell_count())
    }

    /// For each direction, the next cell from every cell; at the edge, the cell itself.
    #[inline(always)]
    pub fn steps(&self) -> &[PerCell] {
        &self.steps
    }

    /// The homes that are farther from `to` than from its neighbour `from`.
    #[inline(always)]
    pub fn left_behind(&self, from: Cell, to: Cell) -> CellSet {
        self.left_behind[from % MAX_TABLE_CELLS][to % MAX_TABLE_CELLS]
    }

    /// The cells that are adjacent to any of `cells`.
    #[inline(always)]
    pub fn dilate(&self, cells: CellSet) -> CellSet {
        let along = |&(stride, has_next): &(usize, CellSet)| {
            (cells & has_next) << stride | cells >> stride & has_next
        };
        self.axes.iter().map(along).fold(0, |all, some| all | some)
    }

    /// The cells that a blank on `cell` reaches without moving the `occupied` ones.
    #[inline(always)]
    pub fn region(&self, occupied: CellSet, cell: Cell) -> CellSet {
        let mut region = 1 << cell;
        loop {
            let grown = region | self.dilate(region) & !occupied;
            if grown == region {
                return region;
            }
            region = grown;
        }
    }

    /// Every rotation and reflection of the box, the identity first.
    pub fn symmetries(&self) -> Vec<Symmetry> {
        let (shape, sides) = (&self.shape, self.shape.sides());
        let keeps_sides = |order: &Vec<usize>| order.iter().map(|&axis| &sides[axis]).eq(sides);
        let orders = (0..shape.axes()).permutations(shape.axes()).filter(keeps_sides);
        let symmetry = |(order, flips): (Vec<usize>, u32)| {
            let mut image = PerCell::default();
            for (cell, image) in image.iter_mut().enumerate().take(shape.cell_count()) {
                for (axis, &source) in order.iter().enumerate() {
                    let at = shape.coordinate(cell, source);
                    let at = if flips >> axis & 1 == 1 { sides[axis] - 1 - at } else { at };
                    *image += (at * shape.strides()[axis]) as u8;
                }
            }
            Symmetry(image)
        };
        orders.cartesian_product(0..1 << shape.axes()).map(symmetry).collect()
    }
}

/// A rotation or reflection of the shape, as the image of each cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Symmetry(PerCell);

impl Symmetry {
    #[inline(always)]
    pub fn cell(&self, cell: Cell) -> Cell {
        self.0[cell % MAX_TABLE_CELLS].into()
    }

    #[inline(always)]
    pub fn images(&self) -> &PerCell {
        &self.0
    }

    /// The cells whose images are in `cells`.
    pub fn preimage(&self, grid: &Bitboard, cells: CellSet) -> CellSet {
        members(grid.all()).map(|cell| (cells >> self.cell(cell) & 1) << cell).sum()
    }

    pub fn cells(&self, cells: CellSet) -> CellSet {
        members(cells).map(|cell| 1 << self.cell(cell)).sum()
    }
}
