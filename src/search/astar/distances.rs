//! Lower bounds on the way between two spots.

use std::collections::VecDeque;

use super::Context;
use super::model::{Model, Spot};
use crate::runtime::Reservation;

/// Manhattan distances, until true ones have been measured.
pub(super) struct Distances {
    axes: usize,
    coordinates: Vec<u16>,
    /// For each spot, empty or the distance from every spot.
    rows: Vec<Vec<u16>>,
    _reservation: Option<Reservation>,
}

/// Between regions.
const NO_WAY: u16 = u16::MAX;

const MAX_ENTRIES: usize = 1 << 23;

/// Up to here, measuring from every spot takes well under a millisecond.
const FEW_SPOTS: usize = 200;

impl Distances {
    pub fn new(model: &Model) -> Self {
        let coordinates = model.cells.iter().flat_map(|&cell| model.shape.coordinates(cell));
        let coordinates = coordinates.map(|at| at as u16).collect();
        Self { axes: model.shape.axes(), coordinates, rows: Vec::new(), _reservation: None }
    }

    /// Measures the ways to all homes, if they are not too many, or to none.
    pub async fn measure(&mut self, model: &Model, context: &mut Context) {
        let spots = model.spots();
        let sources: Vec<Spot> = if spots <= FEW_SPOTS {
            (0..spots as Spot).collect()
        } else if spots < model.shape.cell_count() {
            model.classes.iter().flat_map(|class| &class.homes).copied().collect()
        } else {
            return;
        };
        let entries = Some(sources.len() * spots).filter(|&entries| entries <= MAX_ENTRIES);
        self._reservation = entries.and_then(|entries| context.reserve(2 * entries as u64));
        if self._reservation.is_some() {
            self.rows = vec![Vec::new(); spots];
            for source in sources {
                self.rows[usize::from(source)] = from_first_in_region(model, [source]);
                context.pace.spend(spots / 8 + 1).await;
            }
        }
    }

    /// Never changes by more than 1 when `spot` moves to a neighbour.
    #[inline]
    pub fn between(&self, spot: Spot, home: Spot) -> u32 {
        match self.rows.get(usize::from(home)).and_then(|row| row.get(usize::from(spot))) {
            Some(&distance) => distance.into(),
            None => self.offsets(spot, home).sum(),
        }
    }

    /// How far apart two spots are along each axis.
    pub fn offsets(&self, a: Spot, b: Spot) -> impl Iterator<Item = u32> {
        self.coordinates(a).iter().zip(self.coordinates(b)).map(|(a, b)| a.abs_diff(*b).into())
    }

    pub fn coordinates(&self, spot: Spot) -> &[u16] {
        &self.coordinates[usize::from(spot) * self.axes..][..self.axes]
    }
}

/// The distance of every spot from the first of `sources` that is in its region.
pub(super) fn from_first_in_region(
    model: &Model,
    sources: impl IntoIterator<Item = Spot>,
) -> Vec<u16> {
    let mut row = vec![NO_WAY; model.spots()];
    let mut queue = VecDeque::new();
    for source in sources {
        if row[usize::from(source)] == NO_WAY {
            row[usize::from(source)] = 0;
            queue.push_back(source);
        }
        while let Some(spot) = queue.pop_front() {
            for &next in model.neighbours(spot) {
                if row[usize::from(next)] == NO_WAY {
                    row[usize::from(next)] = row[usize::from(spot)] + 1;
                    queue.push_back(next);
                }
            }
        }
    }
    row
}
