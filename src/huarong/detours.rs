//! The cost of a detour: a shortest walk of the blank from one neighbour of the piece to another.
//!
//! Each cost is computed when it is first needed, and kept. A search of the 7x7 cells around the
//! piece finds most, and one of 15x15 cells most of the rest. The others take an A* search, which
//! the bottlenecks between the same two faces share.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::blank_search::{BlankSearch, BlankWalk};
use super::bottlenecks::{Bottleneck, FacePairs};
use super::graph::{CellGraph, HalfEdge};
use super::grid::Grid;
use super::local_search::{CellBits, LARGE, SMALL};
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
    /// For each cell and each of the [`PAIRS`], the cost, or 0 while it is unknown.
    costs: Vec<[AtomicU32; 6]>,
    cell_bits: CellBits,
    face_pairs: FacePairs,
}

/// Numbers the six unordered pairs of directions.
pub(super) const PAIRS: [[usize; 4]; 4] = [[0, 0, 1, 2], [0, 0, 3, 4], [1, 3, 0, 5], [2, 4, 5, 0]];

/// The cost of a detour between edges of different blocks.
pub(super) const IMPOSSIBLE: u32 = u32::MAX;

impl DetourCosts {
    pub const BYTES_PER_CELL: usize =
        size_of::<[AtomicU32; 6]>() + CellBits::BYTES_PER_CELL + FacePairs::BYTES_PER_CELL;

    pub async fn new(grid: &Grid, counter: &mut YieldCounter) -> Self {
        let mut costs = Vec::with_capacity(grid.cells().len());
        for _ in grid.cells() {
            costs.push(Default::default());
            counter.step().await;
        }
        let cell_bits = CellBits::new(grid, counter).await;
        Self { costs, cell_bits, face_pairs: FacePairs::default() }
    }

    /// The cost, if it is known or the small window gives it.
    #[inline]
    pub fn quick(&self, graph: &CellGraph, detour: Detour) -> Option<u32> {
        let slot = self.slot(detour);
        match slot.load(Relaxed) {
            0 => self.local::<SMALL>(graph, detour).inspect(|&cost| slot.store(cost, Relaxed)),
            cost => Some(cost),
        }
    }

    /// The cost of a detour that [`Self::quick`] has no answer for.
    pub async fn far(&self, topology: &Topology, search: &mut BlankSearch, detour: Detour) -> u32 {
        let (piece, directions) = (detour.from.cell(), [detour.from.direction(), detour.to]);
        let [from, to] = directions.map(|direction| topology.graph.step(piece, direction));
        let [before, after] = directions.map(|direction| topology.block_of_edge(piece, direction));
        let walk = BlankWalk { from, to, piece };
        let cost = if before != after {
            IMPOSSIBLE
        } else if let Some(cost) = self.local::<LARGE>(&topology.graph, detour) {
            cost
        } else if let Some(bottleneck) = Bottleneck::new(topology, piece, directions) {
            self.face_pairs.detour_cost(topology, search, walk, bottleneck).await
        } else {
            search.length(topology, walk).await
        };
        self.slot(detour).store(cost, Relaxed);
        cost
    }

    fn local<const WORDS: usize>(&self, graph: &CellGraph, detour: Detour) -> Option<u32> {
        let Detour { from, to } = detour;
        self.cell_bits.detour_cost::<WORDS>(graph.position(from.cell()), [from.direction(), to])
    }

    fn slot(&self, Detour { from, to }: Detour) -> &AtomicU32 {
        &self.costs[from.cell()][PAIRS[usize::from(from.direction())][usize::from(to)]]
    }
}
