//! The evaluation by which a beam ranks boards. It is learned, and is no lower bound:
//!
//! ```text
//! score = the sum of a convex cost of each tile's displacement + the sum of the features' weights
//! ```
//!
//! Every feature depends only on where tiles stand relative to their homes and to each other, so
//! one set of weights serves many sizes and goals. A move changes only the features around one tile.

pub(super) mod features;
pub(super) mod weights;

use std::sync::Arc;

use itertools::{Itertools, iproduct};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::reduction::Subproblem;
use crate::puzzle::geometry::grid::GridGraph;
use crate::puzzle::{Cell, Shape};
use features::{Adjacency, Dimensions, TileCode};
use features::{BLANK, FREE, SIGN, SPANS, TILE_CODES, WALL, ZONE_FEATURES, ZONES};
use weights::{UNIT, Weights};

/// Lower is better. Only differences mean anything.
pub(super) type Score = i64;

/// Scores the moves of one subproblem. It keeps a board of n cells in 4n + 2 bytes:
///
/// | Bytes | Hold |
/// |---|---|
/// | `0..n` | the [`TileCode`] of the tile on each cell |
/// | `n` | [`WALL`], which stands for every cell beyond the edge |
/// | `n + 1..2n + 1` | the [`TileCode`] of the tile with each home |
/// | `2n + 1` | [`WALL`] again |
/// | `2n + 2..4n + 2` | the home of the tile on each cell, as a `u16` |
pub(super) struct Evaluator {
    dimensions: Dimensions,
    weights: Arc<Weights>,
    cells: usize,
    is_large: bool,
    /// For each cell, the cells at [`Dimensions::offsets`] from it, with n for those beyond the
    /// edge.
    around: Vec<u16>,
    /// A tile's entry in `displacements` is `home_indices[home] - cell_indices[cell]`.
    cell_indices: Vec<u32>,
    /// None for a home on which anything may end.
    home_indices: Vec<Option<u32>>,
    displacements: Vec<DisplacementCost>,
    /// For each cell, the first of its zone's features.
    zones: Vec<u16>,
}

/// All that depends only on a tile's displacement.
#[derive(Clone, Copy)]
struct DisplacementCost {
    cost: i32,
    code: TileCode,
    zone_feature: u8,
    /// The displacement feature whose weight is part of `cost`, for training.
    #[cfg(any(test, feature = "tuning"))]
    spans: u8,
}

const FREE_TILE: DisplacementCost = DisplacementCost {
    cost: 0,
    code: FREE,
    zone_feature: 0,
    #[cfg(any(test, feature = "tuning"))]
    spans: 0,
};

impl Evaluator {
    /// Whether the table of all displacements is quick to build. With 13 axes it has 3^13 entries.
    pub fn suits(shape: &Shape) -> bool {
        displacement_count(shape) <= 600_000
    }

    /// The size of an evaluator, without the weights, which all share.
    pub fn bytes(shape: &Shape) -> usize {
        let per_cell = 2 * Dimensions::of(shape.axes()).neighbours() + 4 + 8 + 2;
        shape.cell_count() * per_cell + displacement_count(shape) * size_of::<DisplacementCost>()
    }

    pub fn board_bytes(cells: usize) -> usize {
        4 * cells + 2
    }

    /// A `variant` other than 0 seeds noise on the displacement costs, which diversifies the beams.
    pub fn new(subproblem: &Subproblem, variant: u64) -> Self {
        const NOISE: u64 = UNIT as u64 / 4;
        let shape = subproblem.grid.shape();
        let is_large = shape.cell_count() > 80 || shape.sides().iter().any(|&side| side > 10);
        let weights = Weights::trained(Dimensions::of(shape.axes()), is_large);
        let mut evaluator = Self::with_weights(subproblem, weights, is_large);
        if variant > 0 {
            for (entry, index) in evaluator.displacements.iter_mut().zip(0u32..) {
                entry.cost += (xxh3_64_with_seed(&index.to_le_bytes(), variant) % NOISE) as i32;
            }
        }
        evaluator
    }

    pub fn with_weights(subproblem: &Subproblem, weights: Arc<Weights>, is_large: bool) -> Self {
        let Subproblem { grid, tiles, free, .. } = subproblem;
        let (sides, cells) = (grid.shape().sides(), grid.cells().len());
        let dimensions = Dimensions::of(sides.len());
        let index = |cell| {
            let axes = grid.coordinates(cell).iter().zip(sides);
            axes.fold(0, |index, (&at, &side)| index * (2 * side as u32 - 1) + u32::from(at))
        };
        let home_index = |home: Cell| (!free[home]).then(|| index(home) + index(cells - 1));
        let from_blank_home = |cell| grid.distance(cell, tiles.blank_home());
        let farthest = grid.cells().map(from_blank_home).fold(1, usize::max);
        let zone =
            |cell| features::ZONE + from_blank_home(cell) * (ZONES - 1) / farthest * ZONE_FEATURES;
        Self {
            around: around(grid, dimensions),
            cell_indices: grid.cells().map(index).collect(),
            home_indices: grid.cells().map(home_index).collect(),
            displacements: displacements(sides, is_large, &weights),
            zones: grid.cells().map(|cell| zone(cell) as u16).collect(),
            dimensions,
            weights,
            cells,
            is_large,
        }
    }

    /// Whether the box is so large that a beam needs a blank potential, and a steeper convex cost.
    pub fn is_large(&self) -> bool {
        self.is_large
    }

    /// The subproblem's start, in the layout above.
    pub fn board(&self, Subproblem { grid, tiles, .. }: &Subproblem) -> Vec<u8> {
        let mut board = vec![WALL; Self::board_bytes(self.cells)];
        grid.cells().for_each(|cell| self.put(&mut board, cell, tiles.home(cell)));
        self.mark(&mut board, tiles.blank(), BLANK);
        board
    }

    /// The home of the tile on `cell`.
    pub fn home(&self, board: &[u8], cell: Cell) -> Cell {
        u16::from_ne_bytes(board[2 * self.cells + 2..].as_chunks().0[cell]).into()
    }

    /// The part of a tile's score that depends only on its displacement.
    pub fn displacement_cost(&self, cell: Cell, home: Cell) -> i32 {
        self.displacement(cell, home).cost
    }

    /// Makes what stands on `cell` a [`BLANK`] or a [`WALL`].
    pub fn mark(&self, board: &mut [u8], cell: Cell, code: TileCode) {
        board[cell] = code;
        board[self.cells + 1 + self.home(board, cell)] = code;
    }

    pub fn slide(&self, board: &mut [u8], source: Cell, blank: Cell) {
        self.put(board, blank, self.home(board, source));
        board[source] = BLANK;
    }

    /// What sliding the tile on `source` would add to the score. Leaves `board` as it was.
    #[inline]
    pub fn change(&self, board: &mut [u8], source: Cell, blank: Cell) -> Score {
        use Dimensions::{Three, Two};
        Score::from(match self.dimensions {
            Two => self.change_among::<{ Two.neighbours() }, { Two.home_neighbours() }>(
                Two, board, source, blank,
            ),
            Three => self.change_among::<{ Three.neighbours() }, { Three.home_neighbours() }>(
                Three, board, source, blank,
            ),
            higher => self.change_among::<0, 0>(higher, board, source, blank),
        })
    }

    /// Visits the features whose weights, with the untrained costs, add up to a board's score.
    #[cfg(any(test, feature = "tuning"))]
    pub fn for_each_feature(&self, board: &[u8], mut visit: impl FnMut(usize)) {
        let (dimensions, cells) = (self.dimensions, self.cells);
        let (by_cell, by_home) = board.split_at(cells + 1);
        for (cell, own) in (0..cells).zip(0..) {
            let zone = usize::from(self.zones[cell]);
            if by_cell[cell] == BLANK {
                visit(zone + ZONE_FEATURES - 1);
            } else {
                let displacement = self.displacement(cell, self.home(board, cell));
                visit(zone + usize::from(displacement.zone_feature));
                visit(features::DISPLACEMENT + usize::from(displacement.spans));
            }

            let around = &self.around[cell * dimensions.neighbours()..][..dimensions.neighbours()];
            let home_neighbours = &around[..dimensions.home_neighbours()];
            let adjacencies = [
                (Adjacency::Cells, by_cell, 0, around),
                (Adjacency::Homes, by_home, around.len(), home_neighbours),
            ];
            for (adjacency, codes, first, others) in adjacencies {
                let code = |at: u16| codes[usize::from(at)];
                // Each pair and block is counted at the first of its cells that is on the board.
                for (partner, &other) in (first..).zip(others).filter(|&(_, &other)| other > own) {
                    visit(dimensions.pair(code(own), partner, code(other)));
                }
                if let (Dimensions::Two, Some(&ring)) = (dimensions, others.first_chunk()) {
                    for block in features::blocks_around(own, ring) {
                        if block.iter().all(|&other| other >= own) {
                            let signs = block.map(|at| SIGN[usize::from(code(at))]);
                            visit(features::block(adjacency, signs));
                        }
                    }
                }
            }
        }
    }

    /// Takes the tile off the board, and compares what it adds to the score on either cell.
    #[inline(always)]
    fn change_among<const NEIGHBOURS: usize, const HOME_NEIGHBOURS: usize>(
        &self,
        dimensions: Dimensions,
        board: &mut [u8],
        source: Cell,
        blank: Cell,
    ) -> i32 {
        let home = self.home(board, source);
        let code_on_source = std::mem::replace(&mut board[source], BLANK);
        let (by_cell, by_home) = board.split_at(self.cells + 1);
        let home_neighbours = self.codes::<HOME_NEIGHBOURS>(by_home, home * NEIGHBOURS);
        let mut values = [0; 2];
        for (value, cell) in values.iter_mut().zip([source, blank]) {
            let DisplacementCost { cost, code, zone_feature, .. } = self.displacement(cell, home);
            let zone = usize::from(self.zones[cell]);
            let neighbours = self.codes::<NEIGHBOURS>(by_cell, cell * NEIGHBOURS);
            *value = cost + self.weights.get(zone + usize::from(zone_feature))
                - self.weights.get(zone + ZONE_FEATURES - 1)
                + self.pairs(dimensions.pair(code, 0, 0), &neighbours)
                + self.pairs(dimensions.pair(code, NEIGHBOURS, 0), &home_neighbours);
            if dimensions == Dimensions::Two {
                *value += self.blocks(Adjacency::Cells, code, &neighbours)
                    - self.blocks(Adjacency::Cells, BLANK, &neighbours)
                    + self.blocks(Adjacency::Homes, code, &home_neighbours);
            }
        }
        board[source] = code_on_source;
        values[1] - values[0]
    }

    #[inline(always)]
    fn codes<const N: usize>(&self, codes: &[TileCode], first: usize) -> [usize; N] {
        let around = &self.around[first..][..N];
        std::array::from_fn(|index| usize::from(codes[usize::from(around[index])]) % TILE_CODES)
    }

    #[inline(always)]
    fn pairs<const N: usize>(&self, first: usize, partners: &[usize; N]) -> i32 {
        let rows = self.weights.rows::<N>(first).iter().zip(partners);
        rows.map(|(row, &partner)| i32::from(row[partner])).sum()
    }

    /// The weights of the four 2x2 blocks that `code` forms with the eight cells around it.
    #[inline(always)]
    fn blocks(&self, adjacency: Adjacency, code: TileCode, partners: &[usize]) -> i32 {
        let ring = std::array::from_fn(|index| SIGN[partners[index]]);
        let mut sum = 0;
        for signs in features::blocks_around(SIGN[usize::from(code) % TILE_CODES], ring) {
            sum += self.weights.get(features::block(adjacency, signs));
        }
        sum
    }

    fn put(&self, board: &mut [u8], cell: Cell, home: Cell) {
        let code = self.displacement(cell, home).code;
        board[cell] = code;
        board[self.cells + 1 + home] = code;
        board[2 * self.cells + 2..].as_chunks_mut().0[cell] = (home as u16).to_ne_bytes();
    }

    fn displacement(&self, cell: Cell, home: Cell) -> DisplacementCost {
        let entry = |index: u32| self.displacements[(index - self.cell_indices[cell]) as usize];
        self.home_indices[home].map_or(FREE_TILE, entry)
    }
}

fn around(grid: &GridGraph, dimensions: Dimensions) -> Vec<u16> {
    let offsets = dimensions.offsets();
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

fn displacement_count(shape: &Shape) -> usize {
    shape.sides().iter().map(|side| 2 * side - 1).product()
}

/// Every displacement that fits between these sides, in row-major order.
fn displacements(sides: &[usize], is_large: bool, weights: &Weights) -> Vec<DisplacementCost> {
    #[derive(Clone, Copy, Default)]
    struct Displacement {
        code: i32,
        longest: i32,
        total: i32,
        squares: i32,
    }
    let max = Dimensions::of(sides.len()).max_offset();
    let extend = |(vector, along): (Displacement, i32)| Displacement {
        code: vector.code * (2 * max + 1) + along.clamp(-max, max) + max,
        longest: vector.longest.max(along.abs()),
        total: vector.total + along.abs(),
        squares: vector.squares + along * along,
    };
    let vectors = sides.iter().fold(vec![Displacement::default()], |vectors, &side| {
        iproduct!(vectors, 1 - side as i32..side as i32).map(extend).collect_vec()
    });
    let displacement = |Displacement { code, longest, total, squares }| {
        let [first, rest] = [longest, total - longest].map(|span| (span as usize).min(SPANS - 1));
        let spans = first * SPANS + rest;
        DisplacementCost {
            cost: untrained_cost(squares, is_large) + weights.get(features::DISPLACEMENT + spans),
            code: code as TileCode,
            zone_feature: total.min(ZONE_FEATURES as i32 - 2) as u8,
            #[cfg(any(test, feature = "tuning"))]
            spans: spans as u8,
        }
    };
    vectors.into_iter().map(displacement).collect()
}

/// The cost of a displacement of Euclidean length r: 0.35 r^1.3, plus 0.15 r² on large boards. It
/// is convex, so that the tiles with farthest to go move first.
fn untrained_cost(squares: i32, is_large: bool) -> i32 {
    /// Leaves room to add the weights.
    const HIGHEST: f32 = 2e9;
    let squares = squares as f32;
    let cost = 0.35 * squares.powf(0.65) + if is_large { 0.15 * squares } else { 0.0 };
    (UNIT * cost).min(HIGHEST) as i32
}
