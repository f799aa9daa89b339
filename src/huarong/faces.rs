//! The faces of the board's graph.
//!
//! The graph is drawn in the plane, and its edges cut the plane into regions, called faces. A face
//! is the square between four movable cells, a hole that fixed cells leave, or the outside.

use super::graph::CellGraph;
use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::Direction;
use crate::runtime::coroutine::YieldCounter;

/// Names a face by the first of its points.
pub(super) type FaceId = u32;

/// Point i is the top left corner of cell i. The board's right edge has the points of its left
/// edge, and one last point stands for its bottom edge. All of those are in the outer face.
pub(super) struct Faces {
    face_of_point: Vec<FaceId>,
    /// For each face, the number of its points.
    areas: Vec<u32>,
}

/// Up, right, down and left. Corner i of a cell lies between directions i and i + 1 of these.
pub(super) const CLOCKWISE: [Direction; 4] = [0, 3, 1, 2];

impl Faces {
    pub const BYTES_PER_CELL: usize = size_of::<FaceId>() + size_of::<u32>();

    /// Union-find. Two adjacent points are in one face unless an edge passes between them.
    pub async fn new(graph: &CellGraph, counter: &mut YieldCounter) -> Self {
        let [up, right, down, left] = CLOCKWISE;
        let last = graph.cell_count();
        let mut parents = Vec::with_capacity(last + 1);
        for point in 0..=last as u32 {
            parents.push(point);
            counter.step().await;
        }
        for cell in 0..last {
            for (edge, along) in [(up, right), (left, down)] {
                if !graph.exits(cell).contains(edge) {
                    unite(&mut parents, cell, graph.step(cell, along).min(last));
                }
            }
            counter.step().await;
        }
        let mut areas = vec![0; last + 1];
        for point in 0..=last {
            // A parent comes before its children, so it already points to the root.
            parents[point] = parents[parents[point] as usize];
            areas[parents[point] as usize] += 1;
            counter.step().await;
        }
        Self { face_of_point: parents, areas }
    }

    /// The faces at the four corners of `cell`, clockwise from the top right.
    pub fn around(&self, graph: &CellGraph, cell: Cell) -> [FaceId; 4] {
        let (below, last) = (graph.step(cell, 1), graph.cell_count());
        [cell + 1, below + 1, below, cell].map(|point| self.face_of_point[point.min(last)])
    }

    pub fn area(&self, face: FaceId) -> usize {
        self.areas[face as usize] as usize
    }
}

/// Joins the sets of two points under the lesser root.
fn unite(parents: &mut [u32], a: usize, b: usize) {
    let [a, b] = [a, b].map(|mut point| {
        while parents[point] as usize != point {
            parents[point] = parents[parents[point] as usize];
            point = parents[point] as usize;
        }
        point
    });
    parents[a.max(b)] = a.min(b) as u32;
}
