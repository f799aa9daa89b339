//! What it costs to bring the blank from one side of the piece to another.
//!
//! Each cost is found when first needed, and kept. Most come from a glance at the cells nearby;
//! the rest take a search, and one of those serves a whole corridor.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Grid;
use super::floor::{Port, Side};
use super::prepared::Prepared;
use super::walk::{Walk, Walker};
use crate::runtime::coroutine::YieldCounter;

/// The blank's way from `from` to another side of the same cell.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub from: Port,
    pub to: Side,
}

pub(super) struct Turns {
    /// For each cell and pair of its sides, the cost, or 0 until it is known.
    costs: Vec<[AtomicU32; 6]>,
    /// One bit for each movable cell, with a margin of fixed ones all round.
    bits: Vec<u8>,
    bits_per_row: usize,
}

/// The cost of a turn between two blocks.
pub(super) const IMPOSSIBLE: u32 = u32::MAX;

/// How many cells a glance sees in each direction.
const SIGHT: usize = 3;

/// A walk that leaves that sight is at least this long.
const OUT_OF_SIGHT: u32 = 8;

/// No turn that a glance leaves open costs less.
pub(super) const LEAST_FAR_TURN: u32 = OUT_OF_SIGHT + 2;

impl Turns {
    pub const BYTES_PER_CELL: usize = size_of::<[AtomicU32; 6]>() + 1;

    pub async fn new(grid: &Grid, pace: &mut YieldCounter) -> Self {
        let bits_per_row = grid.columns() + SIGHT;
        let mut bits = vec![0; (grid.rows() + 2 * SIGHT + 1) * bits_per_row / 8 + 2];
        let mut costs = Vec::with_capacity(grid.cells().len());
        for (row, cells) in grid.cells().chunks(grid.columns()).enumerate() {
            for (bit, &movable) in ((row + SIGHT) * bits_per_row + SIGHT..).zip(cells) {
                bits[bit / 8] |= u8::from(movable) << (bit % 8);
                costs.push(Default::default());
                pace.step().await;
            }
        }
        Self { costs, bits, bits_per_row }
    }

    fn slot(&self, Turn { from, to }: Turn) -> &AtomicU32 {
        const PAIRS: [[u8; 4]; 4] = [[0, 0, 1, 2], [0, 0, 3, 4], [1, 3, 0, 5], [2, 4, 5, 0]];
        &self.costs[from.cell()][usize::from(PAIRS[from.side()][to])]
    }
}

impl Turn {
    /// The turn that stands for all those inside a corridor: they cost alike, since the blank has
    /// to go round the same cycle. `port` is on a cell inside it.
    pub fn in_corridor(board: &Prepared, port: Port) -> Self {
        let Prepared { floor, corridors, .. } = board;
        let end = |port: Port| corridors.link(port.cell(), port.side()).end;
        let from = floor.across(end(port).min(end(corridors.onwards(port))));
        Self { from, to: corridors.onwards(from).side() }
    }

    /// The cost, if it takes no search.
    #[inline]
    pub fn quick_cost(self, board: &Prepared) -> Option<u32> {
        match board.turns.slot(self).load(Relaxed) {
            0 => self.glance(board).inspect(|&cost| board.turns.slot(self).store(cost, Relaxed)),
            cost => Some(cost),
        }
    }

    /// The cost of a turn that has no quick one.
    pub async fn far_cost(self, board: &Prepared, walker: &mut Walker) -> u32 {
        let Prepared { floor, blocks, turns, .. } = board;
        let (around, sides) = (self.from.cell(), [self.from.side(), self.to]);
        let [before, after] = sides.map(|side| blocks.of_edge(floor, around, side));
        let [from, to] = sides.map(|side| floor.beside(around, side));
        let walk = Walk { from, to, around };
        let cost = if before == after { walker.length(board, walk).await } else { IMPOSSIBLE };
        turns.slot(self).store(cost, Relaxed);
        cost
    }

    /// Floods the 7x7 cells around the piece, held in one word, a byte to a row.
    fn glance(self, board: &Prepared) -> Option<u32> {
        const PIECE: u64 = 1 << (9 * SIGHT);
        const BESIDE: [u64; 4] = [PIECE >> 8, PIECE << 8, PIECE >> 1, PIECE << 1];

        let Turns { bits, bits_per_row, .. } = &board.turns;
        let centre = board.floor.position(self.from.cell());
        let corner = centre.row as usize * bits_per_row + centre.column as usize;
        let row = |row: usize| {
            let bit = corner + row * bits_per_row;
            let pair = u16::from_le_bytes([bits[bit / 8], bits[bit / 8 + 1]]);
            u64::from(pair >> (bit % 8) & 0x7f) << (8 * row)
        };
        let open = (0..=2 * SIGHT).map(row).sum::<u64>() & !PIECE;

        let straight_on = self.from.side() ^ 1 == self.to;
        let mut reached = BESIDE[self.from.side()];
        (1..=OUT_OF_SIGHT + 2 * u32::from(straight_on)).find(|_| {
            reached = (reached << 8 | reached >> 8 | reached << 1 | reached >> 1) & open;
            reached & BESIDE[self.to] != 0
        })
    }
}
