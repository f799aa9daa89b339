//! Where the cells of a box lie on a page.

use crate::puzzle::Cell;

/// The side of a cell, in the picture's units.
pub(super) const CELL: usize = 40;

/// The two innermost axes make a slice. Further axes lay slices out across, then down, in turn.
pub(super) struct Layout {
    /// Innermost first.
    axes: Vec<Axis>,
    /// Width and height.
    pub size: [usize; 2],
}

struct Axis {
    side: usize,
    /// 0 across the page, 1 down it.
    runs: usize,
    /// The distance between neighbours.
    pitch: usize,
}

impl Layout {
    pub fn new(sides: &[usize]) -> Self {
        let mut layout = Self { axes: Vec::new(), size: [CELL; 2] };
        for (depth, &side) in sides.iter().rev().enumerate() {
            let (runs, gap) = (depth % 2, depth / 2 * CELL / 2);
            let pitch = layout.size[runs] + gap;
            layout.size[runs] = side * pitch - gap;
            layout.axes.push(Axis { side, runs, pitch });
        }
        layout
    }

    /// The top left corner of a cell.
    pub fn corner(&self, mut cell: Cell) -> [usize; 2] {
        let mut corner = [0; 2];
        for axis in &self.axes {
            corner[axis.runs] += cell % axis.side * axis.pitch;
            cell /= axis.side;
        }
        corner
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_lie_side_by_side_and_then_below() {
        let layout = Layout::new(&[2, 2, 2, 3]);
        assert_eq!(layout.size, [260, 180]);
        let corners = [0, 2, 3, 6, 12, 23].map(|cell| layout.corner(cell));
        assert_eq!(corners, [[0, 0], [80, 0], [0, 40], [140, 0], [0, 100], [220, 140]]);
    }
}
