//! The score by which a beam ranks boards: a sum of small tables with fitted weights.
//!
//! Every term depends only on where tiles stand relative to their homes and to each other, so one
//! set of weights serves all sizes and goals. A move changes only the terms around one tile.

#[cfg(test)]
mod fit;
mod terms;
mod weights;

use std::sync::Arc;

use itertools::{Itertools, iproduct};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::problem::Stage;
use crate::puzzle::geometry::grid::Grid;
use crate::puzzle::{Cell, Shape};
use terms::{BLANK, FREE, Family, LOOKS, Look, SIGN, SPANS, View, WALL, ZONE_TERMS, ZONES};
use weights::{UNIT, Weights};

/// Lower is better. Only differences mean anything.
pub(super) type Score = i64;

/// Scores the moves on one stage.
///
/// It keeps a board in [`Guide::board_bytes`] bytes: the looks by cell and then a wall, the looks
/// by home and then a wall, and each cell's home in two bytes.
pub(super) struct Guide {
    family: Family,
    weights: Arc<Weights>,
    cells: usize,
    spacious: bool,
    /// For each cell, those at the family's offsets from it; `cells` if beyond the edge.
    around: Vec<u16>,
    /// A home's code less a cell's code is the place in `journeys` of the way between them.
    cell_codes: Vec<u32>,
    home_codes: Vec<Option<u32>>,
    journeys: Vec<Journey>,
    /// For each cell, the first of its zone's terms.
    zones: Vec<u16>,
}

/// One way from a cell to a home.
#[derive(Clone, Copy)]
struct Journey {
    cost: i32,
    look: Look,
    zone_term: u8,
    /// The travel term that is part of `cost`, for fitting.
    #[cfg(test)]
    spans: u8,
}

const NO_JOURNEY: Journey = Journey {
    cost: 0,
    look: FREE,
    zone_term: 0,
    #[cfg(test)]
    spans: 0,
};

impl Guide {
    /// Whether the table of journeys is quick to build. It is not with 13 axes.
    pub fn suits(shape: &Shape) -> bool {
        shape.sides().iter().map(|side| 2 * side - 1).product::<usize>() <= 600_000
    }

    pub fn board_bytes(cells: usize) -> usize {
        4 * cells + 2
    }

    /// Each `variant` but 0 has slightly different tastes, so that its beam goes another way.
    pub fn new(stage: &Stage, variant: u64) -> Self {
        const NOISE: u64 = UNIT as u64 / 4;
        let shape = stage.grid.shape();
        let spacious = shape.cell_count() > 80 || shape.sides().iter().any(|&side| side > 10);
        let mut guide =
            Self::with_weights(stage, Weights::fitted(Family::of(shape.axes())), spacious);
        if variant > 0 {
            for (journey, index) in guide.journeys.iter_mut().zip(0u32..) {
                journey.cost += (xxh3_64_with_seed(&index.to_le_bytes(), variant) % NOISE) as i32;
            }
        }
        guide
    }

    fn with_weights(stage: &Stage, weights: Arc<Weights>, spacious: bool) -> Self {
        let Stage { grid, tiles, free, .. } = stage;
        let (sides, cells) = (grid.shape().sides(), grid.cells().len());
        let family = Family::of(sides.len());
        let code = |cell| {
            let axes = grid.coordinates(cell).iter().zip(sides);
            axes.fold(0, |code, (&at, &side)| code * (2 * side as u32 - 1) + u32::from(at))
        };
        let home_code = |home: Cell| (!free[home]).then(|| code(home) + code(cells - 1));
        let remoteness = |cell| grid.distance(cell, tiles.blank_home());
        let farthest = grid.cells().map(remoteness).fold(1, usize::max);
        let zone = |cell| terms::ZONE + remoteness(cell) * (ZONES - 1) / farthest * ZONE_TERMS;
        Self {
            around: around(grid, family),
            cell_codes: grid.cells().map(code).collect(),
            home_codes: grid.cells().map(home_code).collect(),
            journeys: journeys(sides, spacious, &weights),
            zones: grid.cells().map(|cell| zone(cell) as u16).collect(),
            family,
            weights,
            cells,
            spacious,
        }
    }

    /// Whether the box is so large that a beam needs a relief, and the prior more weight.
    pub fn is_spacious(&self) -> bool {
        self.spacious
    }

    /// The stage's start.
    pub fn board(&self, Stage { grid, tiles, .. }: &Stage) -> Vec<u8> {
        let mut board = vec![WALL; Self::board_bytes(self.cells)];
        grid.cells().for_each(|cell| self.put(&mut board, cell, tiles.home(cell)));
        board[tiles.blank()] = BLANK;
        board[self.cells + 1 + tiles.blank_home()] = BLANK;
        board
    }

    /// The home of the tile on `cell`.
    pub fn home(&self, board: &[u8], cell: Cell) -> Cell {
        u16::from_ne_bytes(board[2 * self.cells + 2..].as_chunks().0[cell]).into()
    }

    /// The part of a tile's score that depends only on its way from `cell` to `home`.
    pub fn travel(&self, cell: Cell, home: Cell) -> i32 {
        self.journey(cell, home).cost
    }

    pub fn slide(&self, board: &mut [u8], source: Cell, blank: Cell) {
        self.put(board, blank, self.home(board, source));
        board[source] = BLANK;
    }

    /// What sliding the tile on `source` would add to the score. Leaves `board` as it was.
    #[inline]
    pub fn change(&self, board: &mut [u8], source: Cell, blank: Cell) -> Score {
        use Family::{Plane, Solid};
        Score::from(match self.family {
            Plane => self.change_among::<{ Plane.neighbours() }, { Plane.relatives() }>(
                Plane, board, source, blank,
            ),
            Solid => self.change_among::<{ Solid.neighbours() }, { Solid.relatives() }>(
                Solid, board, source, blank,
            ),
            higher => self.change_among::<0, 0>(higher, board, source, blank),
        })
    }

    /// Lifts the tile off the board, and compares what it adds on either cell.
    #[inline(always)]
    fn change_among<const NEIGHBOURS: usize, const RELATIVES: usize>(
        &self,
        family: Family,
        board: &mut [u8],
        source: Cell,
        blank: Cell,
    ) -> i32 {
        let home = self.home(board, source);
        let lifted = std::mem::replace(&mut board[source], BLANK);
        let (by_cell, by_home) = board.split_at(self.cells + 1);
        let relatives = self.looks::<RELATIVES>(by_home, home * NEIGHBOURS);
        let mut adds = [0; 2];
        for (adds, cell) in adds.iter_mut().zip([source, blank]) {
            let Journey { cost, look, zone_term, .. } = self.journey(cell, home);
            let zone = usize::from(self.zones[cell]);
            let neighbours = self.looks::<NEIGHBOURS>(by_cell, cell * NEIGHBOURS);
            *adds = cost + self.weights.get(zone + usize::from(zone_term))
                - self.weights.get(zone + ZONE_TERMS - 1)
                + self.pairs(family.pair(look, 0, 0), &neighbours)
                + self.pairs(family.pair(look, NEIGHBOURS, 0), &relatives);
            if family == Family::Plane {
                *adds += self.blocks(View::Cells, look, &neighbours)
                    - self.blocks(View::Cells, BLANK, &neighbours)
                    + self.blocks(View::Homes, look, &relatives);
            }
        }
        board[source] = lifted;
        adds[1] - adds[0]
    }

    #[inline(always)]
    fn looks<const N: usize>(&self, looks: &[Look], first: usize) -> [usize; N] {
        let around = &self.around[first..][..N];
        std::array::from_fn(|index| usize::from(looks[usize::from(around[index])]) % LOOKS)
    }

    #[inline(always)]
    fn pairs<const N: usize>(&self, first: usize, partners: &[usize; N]) -> i32 {
        let rows = self.weights.rows::<N>(first).iter().zip(partners);
        rows.map(|(row, &partner)| i32::from(row[partner])).sum()
    }

    /// The four blocks that `look` forms with the ring around it.
    #[inline(always)]
    fn blocks(&self, view: View, look: Look, partners: &[usize]) -> i32 {
        let ring = std::array::from_fn(|index| SIGN[partners[index]]);
        let mut sum = 0;
        for signs in terms::blocks_around(SIGN[usize::from(look) % LOOKS], ring) {
            sum += self.weights.get(terms::block(view, signs));
        }
        sum
    }

    fn put(&self, board: &mut [u8], cell: Cell, home: Cell) {
        let look = self.journey(cell, home).look;
        board[cell] = look;
        board[self.cells + 1 + home] = look;
        board[2 * self.cells + 2..].as_chunks_mut().0[cell] = (home as u16).to_ne_bytes();
    }

    fn journey(&self, cell: Cell, home: Cell) -> Journey {
        let journey = |code: u32| self.journeys[(code - self.cell_codes[cell]) as usize];
        self.home_codes[home].map_or(NO_JOURNEY, journey)
    }
}

fn around(grid: &Grid, family: Family) -> Vec<u16> {
    let offsets = family.offsets();
    let shifted = |(cell, offset): (Cell, &Vec<i32>)| {
        let mut axes = grid.coordinates(cell).iter().zip(offset).zip(grid.shape().sides());
        axes.try_fold(0, |outer, ((&at, &along), &side)| {
            let at = usize::from(at).checked_add_signed(along as isize)?;
            (at < side).then_some(outer * side + at)
        })
    };
    let cells = iproduct!(grid.cells(), &offsets).map(shifted);
    cells.map(|cell| cell.unwrap_or(grid.cells().end) as u16).collect()
}

/// Every way home that fits between these sides, in row-major order.
fn journeys(sides: &[usize], spacious: bool, weights: &Weights) -> Vec<Journey> {
    #[derive(Clone, Copy, Default)]
    struct Way {
        look: i32,
        longest: i32,
        total: i32,
        squares: i32,
    }
    let reach = Family::of(sides.len()).reach();
    let extend = |(way, along): (Way, i32)| Way {
        look: way.look * (2 * reach + 1) + along.clamp(-reach, reach) + reach,
        longest: way.longest.max(along.abs()),
        total: way.total + along.abs(),
        squares: way.squares + along * along,
    };
    let ways = sides.iter().fold(vec![Way::default()], |ways, &side| {
        iproduct!(ways, 1 - side as i32..side as i32).map(extend).collect_vec()
    });
    let journey = |Way { look, longest, total, squares }| {
        let [first, rest] = [longest, total - longest].map(|span| (span as usize).min(SPANS - 1));
        let spans = first * SPANS + rest;
        Journey {
            cost: prior(squares, spacious) + weights.get(terms::TRAVEL + spans),
            look: look as Look,
            zone_term: total.min(ZONE_TERMS as i32 - 2) as u8,
            #[cfg(test)]
            spans: spans as u8,
        }
    };
    ways.into_iter().map(journey).collect()
}

/// The cost of a journey before any fitting, from its squared length. It is convex, so that
/// the tiles with far to go move first, and more so on spacious boards.
fn prior(squares: i32, spacious: bool) -> i32 {
    /// Leaves room to add the weights.
    const HIGHEST: f32 = 2e9;
    let squares = squares as f32;
    let cost = 0.35 * squares.powf(0.65) + if spacious { 0.15 * squares } else { 0.0 };
    (UNIT * cost).min(HIGHEST) as i32
}
