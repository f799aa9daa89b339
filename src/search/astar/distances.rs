//! Lower bounds on the distance between two vertices.

use std::collections::VecDeque;
use std::sync::Arc;

use super::context::SearchContext;
use super::piece_space::PieceSpace;
use super::state_space::Vertex;
use crate::runtime::Reservation;

/// Shortest-path distances around the fixed cells where they have been measured, and Manhattan
/// distances elsewhere.
pub(super) struct Distances {
    pub space: Arc<PieceSpace>,
    /// For each vertex, the distance to it from every vertex. Empty if that was not measured.
    rows: Vec<Vec<u16>>,
    _reservation: Option<Reservation>,
}

const UNREACHABLE: u16 = u16::MAX;

const MAX_ENTRIES: usize = 1 << 23;

/// Up to here, measuring from every vertex takes well under a millisecond.
const MAX_VERTICES_FOR_ALL_PAIRS: usize = 200;

impl Distances {
    pub fn manhattan(space: &Arc<PieceSpace>) -> Self {
        Self { space: space.clone(), rows: Vec::new(), _reservation: None }
    }

    /// Measures the distances to all homes, or to none if that takes too much memory.
    pub async fn measure(&mut self, context: &mut SearchContext) {
        let (space, vertices) = (&*self.space, self.space.vertex_count());
        let targets: Vec<Vertex> = if vertices <= MAX_VERTICES_FOR_ALL_PAIRS {
            space.vertices().collect()
        } else if vertices < space.grid.cells().len() {
            space.classes.iter().flat_map(|class| &class.homes).copied().collect()
        } else {
            return; // Without fixed cells, Manhattan distances are exact.
        };
        let entries = targets.len() * vertices;
        if entries <= MAX_ENTRIES
            && let Some(reservation) = context.try_reserve(2 * entries as u64)
        {
            (self.rows, self._reservation) = (vec![Vec::new(); vertices], Some(reservation));
            for target in targets {
                self.rows[usize::from(target)] = nearest_distances(space, &[target]);
                context.counter.spend(vertices / 8 + 1).await;
            }
        }
    }

    /// At most the true distance. It changes by at most 1 when `from` moves to a neighbour.
    #[inline]
    pub fn between(&self, from: Vertex, to: Vertex) -> u32 {
        match self.rows.get(usize::from(to)).and_then(|row| row.get(usize::from(from))) {
            Some(&distance) => distance.into(),
            None => self.space.distance(from, to),
        }
    }

    /// How far apart two vertices are along each axis.
    pub fn offsets(&self, a: Vertex, b: Vertex) -> impl Iterator<Item = u32> {
        let axes = self.space.coordinates(a).iter().zip(self.space.coordinates(b));
        axes.map(|(a, b)| a.abs_diff(*b).into())
    }
}

/// The distance of every vertex from the nearest of `sources`.
pub(crate) fn nearest_distances(space: &PieceSpace, sources: &[Vertex]) -> Vec<u16> {
    let mut row = vec![UNREACHABLE; space.vertex_count()];
    spread(space, sources, &mut row);
    row
}

/// The distance of every vertex from the first of `sources` that it is connected to.
pub(crate) fn first_distances(
    space: &PieceSpace,
    sources: impl IntoIterator<Item = Vertex>,
) -> Vec<u16> {
    let mut row = vec![UNREACHABLE; space.vertex_count()];
    for source in sources {
        if row[usize::from(source)] == UNREACHABLE {
            spread(space, &[source], &mut row);
        }
    }
    row
}

/// Breadth-first search over the vertices that have no distance yet.
fn spread(space: &PieceSpace, sources: &[Vertex], row: &mut [u16]) {
    sources.iter().for_each(|&source| row[usize::from(source)] = 0);
    let mut queue = VecDeque::from_iter(sources.iter().copied());
    while let Some(vertex) = queue.pop_front() {
        for &next in space.neighbours(vertex) {
            if row[usize::from(next)] == UNREACHABLE {
                row[usize::from(next)] = row[usize::from(vertex)] + 1;
                queue.push_back(next);
            }
        }
    }
}
