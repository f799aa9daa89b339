//! The cost of a detour: a shortest walk of the blank from one neighbour of the piece to another.
//!
//! Each cost is computed when it is first needed, and kept. A breadth-first search of the 7x7 cells
//! around the piece finds most. The others take an A* search.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::blank_search::{BlankSearch, BlankWalk};
use super::graph::{CellGraph, HalfEdge};
use super::grid::Grid;
use super::topology::Topology;
use crate::puzzle::geometry::grid::Direction;
use crate::runtime::coroutine::YieldCounter;

/// The piece stays on `from.cell()`, and the blank goes from its neighbour in `from.direction()` to
/// its neighbour in the direction `to`.
#[derive(Clone, Copy)]
pub(super) struct Detour {
    pub from: HalfEdge,
    pub to: Direction,
}

impl Detour {
    /// One detour that stands for all those in a corridor, given an exit of a cell inside it.
    ///
    /// A detour is a shortest cycle through the piece's cell, less its two edges there. Every cycle
    /// through one cell of a corridor passes through all of them, so their detours cost the same.
    pub fn in_corridor(Topology { graph, corridors, .. }: &Topology, exit: HalfEdge) -> Self {
        let end = corridors.link(exit).end.min(corridors.link(corridors.other_exit(exit)).end);
        let from = graph.twin(end);
        Self { from, to: corridors.other_exit(from).direction() }
    }
}

pub(super) struct DetourCosts {
    /// For each cell and each pair of directions, the cost, or 0 while it is unknown.
    costs: Vec<[AtomicU32; 6]>,
    /// One bit for each cell, set if it is movable, with a margin of fixed cells all round.
    bits: Vec<u8>,
    bits_per_row: usize,
}

/// The cost of a detour between edges of different blocks.
pub(super) const IMPOSSIBLE: u32 = u32::MAX;

/// The local search sees this many cells in each direction.
const RADIUS: usize = 3;

/// A detour that leaves the local search's window has at least this many moves, or 2 more if its
/// ends are opposite each other. So if the local search finds one within that length, it is a
/// shortest one.
const MAX_LOCAL_COST: u32 = 2 * (RADIUS as u32 + 1);

/// A lower bound on every detour that the local search does not find. Costs are even. A detour of
/// exactly [`MAX_LOCAL_COST`] that leaves the window goes out and back in on adjacent lines. Its
/// two cells on the window's edge are neighbours, so there is a shorter one inside.
pub(super) const MIN_FAR_COST: u32 = MAX_LOCAL_COST + 2;

impl DetourCosts {
    pub const BYTES_PER_CELL: usize = size_of::<[AtomicU32; 6]>() + 1;

    pub async fn new(grid: &Grid, counter: &mut YieldCounter) -> Self {
        let bits_per_row = grid.columns() + RADIUS;
        let mut bits = vec![0; (grid.rows() + 2 * RADIUS + 1) * bits_per_row / 8 + 2];
        let mut costs = Vec::with_capacity(grid.cells().len());
        for (row, cells) in grid.cells().chunks(grid.columns()).enumerate() {
            for (bit, &movable) in ((row + RADIUS) * bits_per_row + RADIUS..).zip(cells) {
                bits[bit / 8] |= u8::from(movable) << (bit % 8);
                costs.push(Default::default());
                counter.step().await;
            }
        }
        Self { costs, bits, bits_per_row }
    }

    /// The cost, if it is known or the local search finds it.
    #[inline]
    pub fn quick(&self, graph: &CellGraph, detour: Detour) -> Option<u32> {
        let slot = self.slot(detour);
        match slot.load(Relaxed) {
            0 => self.local_bfs(graph, detour).inspect(|&cost| slot.store(cost, Relaxed)),
            cost => Some(cost),
        }
    }

    /// The cost by A* search, for a detour that [`Self::quick`] has no answer for.
    pub async fn far(&self, topology: &Topology, search: &mut BlankSearch, detour: Detour) -> u32 {
        let (piece, directions) = (detour.from.cell(), [detour.from.direction(), detour.to]);
        let [from, to] = directions.map(|direction| topology.graph.step(piece, direction));
        let [before, after] = directions.map(|direction| topology.block_of_edge(piece, direction));
        let walk = BlankWalk { from, to, piece };
        let cost = if before == after { search.length(topology, walk).await } else { IMPOSSIBLE };
        self.slot(detour).store(cost, Relaxed);
        cost
    }

    fn slot(&self, Detour { from, to }: Detour) -> &AtomicU32 {
        /// Numbers the six unordered pairs of directions.
        const PAIRS: [[u8; 4]; 4] = [[0, 0, 1, 2], [0, 0, 3, 4], [1, 3, 0, 5], [2, 4, 5, 0]];
        &self.costs[from.cell()][usize::from(PAIRS[usize::from(from.direction())][usize::from(to)])]
    }

    /// Breadth-first search in the 7x7 window around the piece. A set of cells is one word, with
    /// a byte for each row.
    fn local_bfs(&self, graph: &CellGraph, Detour { from, to }: Detour) -> Option<u32> {
        const PIECE: u64 = 1 << (9 * RADIUS);
        const NEIGHBOURS: [u64; 4] = [PIECE >> 8, PIECE << 8, PIECE >> 1, PIECE << 1];

        let centre = graph.position(from.cell());
        let corner = centre.row as usize * self.bits_per_row + centre.column as usize;
        let row = |row: usize| {
            let bit = corner + row * self.bits_per_row;
            let pair = u16::from_le_bytes([self.bits[bit / 8], self.bits[bit / 8 + 1]]);
            u64::from(pair >> (bit % 8) & 0x7f) << (8 * row)
        };
        let open = (0..=2 * RADIUS).map(row).sum::<u64>() & !PIECE;

        let are_opposite = from.direction() ^ 1 == to;
        let mut reached = NEIGHBOURS[usize::from(from.direction())];
        (1..=MAX_LOCAL_COST + 2 * u32::from(are_opposite)).find(|_| {
            reached = (reached << 8 | reached >> 8 | reached << 1 | reached >> 1) & open;
            reached & NEIGHBOURS[usize::from(to)] != 0
        })
    }
}
