//! What it costs a tile to stand away from the home that it is bound for. It is no lower bound.

use itertools::Itertools;

use crate::runtime::Reservation;
use crate::search::astar::context::SearchContext;
use crate::search::astar::distances::nearest_distances;
use crate::search::astar::piece_space::PieceSpace;
use crate::search::astar::state_space::Vertex;

/// A home of a tile, numbered from 1, class by class.
pub(super) type Home = u16;

/// A tile that is bound for no home costs nothing.
pub(super) const NO_HOME: Home = 0;

/// Radii count in this fraction of a cell.
const RADIUS_UNIT: f32 = 8.0;

/// Costs count in this fraction of a move.
pub(super) const UNIT: f32 = 64.0;

const MAX_RADII: usize = 1 << 23;

/// The *radius* between a vertex and a home is their Euclidean distance, plus the detour around the
/// fixed cells. It suits tiles better than the number of steps, because a step that goes straight on
/// takes five moves, and one that turns takes three.
pub(super) struct Radii {
    /// For each vertex, the radius to each [`Home`].
    radii: Vec<u16>,
    stride: usize,
    _reservation: Reservation,
}

impl Radii {
    /// None if the table would be too large.
    pub async fn new(space: &PieceSpace, context: &mut SearchContext) -> Option<Self> {
        let homes = space.classes[1..].iter().flat_map(|class| &class.homes).copied().collect_vec();
        let stride = 1 + homes.len();
        let entries = Some(stride * space.vertex_count()).filter(|&it| it <= MAX_RADII)?;
        let reservation = context.try_reserve(2 * entries as u64)?;
        let mut radii = vec![0; entries];
        for (home, column) in homes.into_iter().zip(1..) {
            for (steps, vertex) in nearest_distances(space, &[home]).into_iter().zip(0..) {
                let axes = space.coordinates(vertex).iter().zip(space.coordinates(home));
                let offsets = axes.map(|(a, b)| f32::from(a.abs_diff(*b)));
                let (sum, squares) = offsets.fold((0.0, 0.0), |(sum, squares), offset| {
                    (sum + offset, squares + offset * offset)
                });
                let radius = f32::sqrt(squares) + f32::from(steps) - sum;
                radii[usize::from(vertex) * stride + column] =
                    (RADIUS_UNIT * radius).round() as u16;
            }
            context.counter.spend(space.vertex_count() / 8).await;
        }
        Some(Self { radii, stride, _reservation: reservation })
    }
}

/// The cost of a radius r is `weight` × r^`exponent` moves.
pub(super) struct HomeCosts<'a> {
    radii: &'a Radii,
    by_radius: Vec<i32>,
}

impl<'a> HomeCosts<'a> {
    /// Beyond this radius, costs do not grow. It leaves room to add up those of all tiles.
    const MAX_RADIUS: usize = 1 << 13;

    pub fn new(radii: &'a Radii, weight: f32, exponent: f32) -> Self {
        let longest =
            (RADIUS_UNIT as usize * radii.radii.len() / radii.stride).min(Self::MAX_RADIUS);
        let cost = |radius| (weight * UNIT * (radius as f32 / RADIUS_UNIT).powf(exponent)) as i32;
        Self { radii, by_radius: (0..=longest).map(cost).collect() }
    }

    #[inline]
    pub fn get(&self, vertex: Vertex, home: Home) -> i64 {
        let radius = self.radii.radii[usize::from(vertex) * self.radii.stride + usize::from(home)];
        self.by_radius[usize::from(radius).min(self.by_radius.len() - 1)].into()
    }

    /// The tile of a class with which the one at index `tile` best exchanges homes if it stands on
    /// `vertex`, and the cost of that tile plus the change for the other. It may be the tile itself.
    #[inline]
    pub fn best_exchange(
        &self,
        tile: usize,
        vertex: Vertex,
        vertices: &[Vertex],
        homes: &[Home],
    ) -> (usize, i64) {
        let (own, mut best) = (homes[tile], (tile, self.get(vertex, homes[tile])));
        for (other, (&at, &home)) in vertices.iter().zip(homes).enumerate() {
            let cost = self.get(vertex, home) + self.get(at, own) - self.get(at, home);
            if cost < best.1 {
                best = (other, cost);
            }
        }
        best
    }

    /// A home for each tracked tile of the start, such that no exchange of two would cost less.
    pub async fn assign(&self, space: &PieceSpace, context: &mut SearchContext) -> Vec<Home> {
        let (mut homes, mut numbers) = (vec![NO_HOME; space.start.len()], 1..);
        for class in &space.classes[1..] {
            let (vertices, homes) =
                (&space.start[class.pieces.clone()], &mut homes[class.pieces.clone()]);
            homes[..class.homes.len()].fill_with(|| numbers.next().expect("it has no end"));
            let mut has_changed = true;
            while std::mem::take(&mut has_changed) {
                for (tile, &vertex) in vertices.iter().enumerate() {
                    let (other, _) = self.best_exchange(tile, vertex, vertices, homes);
                    homes.swap(tile, other);
                    has_changed |= other != tile;
                    context.counter.spend(1 + vertices.len() / 32).await;
                }
            }
        }
        homes
    }
}
