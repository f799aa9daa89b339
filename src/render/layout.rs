//! Where the cells of a box lie on a page.

use crate::puzzle::Cell;

/// The side of a cell, in the picture's units.
pub(super) const CELL: usize = 40;

/// The two innermost axes make a layer. Further axes repeat it alternately across and down.
pub(super) struct PageLayout {
    /// Innermost first.
    axes: Vec<PageAxis>,
    /// Width and height.
    pub size: [usize; 2],
}

struct PageAxis {
    side: usize,
    /// 0 if it runs across the page, and 1 if it runs down.
    dimension: usize,
    /// The distance between neighbours.
    pitch: usize,
}

impl PageLayout {
    pub fn new(sides: &[usize]) -> Self {
        let mut layout = Self { axes: Vec::new(), size: [CELL; 2] };
        for (depth, &side) in sides.iter().rev().enumerate() {
            let (dimension, gap) = (depth % 2, depth / 2 * CELL / 2);
            let pitch = layout.size[dimension] + gap;
            layout.size[dimension] = side * pitch - gap;
            layout.axes.push(PageAxis { side, dimension, pitch });
        }
        layout
    }

    /// The top left corner of a cell.
    pub fn corner(&self, mut cell: Cell) -> [usize; 2] {
        let mut corner = [0; 2];
        for axis in &self.axes {
            corner[axis.dimension] += cell % axis.side * axis.pitch;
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
        let layout = PageLayout::new(&[2, 2, 2, 3]);
        assert_eq!(layout.size, [260, 180]);
        let corners = [0, 2, 3, 6, 12, 23].map(|cell| layout.corner(cell));
        assert_eq!(corners, [[0, 0], [80, 0], [0, 40], [140, 0], [0, 100], [220, 140]]);
    }
}
