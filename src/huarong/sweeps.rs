//! Many queries at once on a small board, one in each lane of a vector.
//!
//! The Bellman-Ford algorithm needs no open list, so all lanes can do the same work: it sweeps down
//! and up the board and relaxes the edges of each row, until no distance falls. That relaxes far
//! more edges than A* does, but each takes a few instructions for all the lanes, and no branch.
//!
//! Sums saturate, so each distance ends as the lesser of the true one and [`INFINITE`].

use std::iter::zip;
use std::mem::{replace, take};
use std::ops::{BitOr, BitXor};

use super::blank_search::BlankSearch;
use super::detours::{Detour, PAIRS};
use super::graph::{CellGraph, HalfEdge};
use super::grid::ValidQuery;
use super::limits::MAX_SWEPT_CELLS;
use super::search::{ByDirection, PieceGraph};
use crate::runtime::Reservation;
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::simd::Cpu;

/// The most queries that are answered at once.
pub(super) const LANES: usize = 32;

const INFINITE: u16 = u16::MAX;

/// A step of the piece, with its detour, has fewer moves than the board has cells.
const MAX_STEP_COST: u16 = MAX_SWEPT_CELLS as u16;

/// One step of A* takes about as long as relaxing the edges at this many vectors.
const VECTORS_PER_STEP: usize = 12;

const UP: usize = 0;
const DOWN: usize = 1;
const LEFT: usize = 2;
const RIGHT: usize = 3;

pub(super) struct Sweeper {
    step_costs: Vec<StepCosts>,
    /// For each cell, its row in the target table of each lane. Before that, the blank's walks are
    /// computed in the same memory.
    distances: Vec<[Lanes; 4]>,
    _reservation: Reservation,
}

/// For each of the [`PAIRS`] of directions at a cell: the moves of the detour, and one of the piece.
type StepCosts = [u16; 6];

impl Sweeper {
    pub const BYTES_PER_CELL: usize = size_of::<StepCosts>() + size_of::<[Lanes; 4]>() + 1;

    /// Computes every detour of a board with at most [`MAX_SWEPT_CELLS`] cells.
    pub async fn new(board: &PieceGraph, search: &mut BlankSearch, memory: Reservation) -> Self {
        let PieceGraph { topology, detours } = board;
        let count = topology.graph.cell_count();
        let (mut step_costs, mut distances) =
            (Vec::with_capacity(count), Vec::with_capacity(count));
        for cell in 0..count {
            let (mut costs, exits) = ([INFINITE; 6], topology.corridors.cycle_exits(cell));
            for from in exits {
                for to in exits.filter(|&to| to > from) {
                    let mut detour = Detour { from: HalfEdge::new(cell, from), to };
                    if !topology.corridors.is_junction(cell) {
                        detour = Detour::in_corridor(topology, detour.from);
                    }
                    let cost = match detours.quick(&topology.graph, detour) {
                        Some(cost) => cost,
                        None => detours.far(topology, search, detour).await,
                    };
                    costs[PAIRS[usize::from(from)][usize::from(to)]] =
                        u16::try_from(cost).map_or(INFINITE, |cost| cost + 1);
                }
            }
            step_costs.push(costs);
            distances.push([Lanes::all(INFINITE); 4]);
            search.counter.step().await;
        }
        Self { step_costs, distances, _reservation: memory }
    }

    /// The fewest moves for each of up to [`LANES`] queries, whose targets are within reach and not
    /// the piece's own cell. It gives up after about `max_steps`, or if an answer is too large.
    pub async fn run(
        &mut self,
        graph: &CellGraph,
        queries: &[ValidQuery],
        max_steps: u64,
        counter: &mut YieldCounter,
    ) -> Option<Vec<u64>> {
        let mut sweeps = Sweeps::new(graph, max_steps, counter);
        let approaches = self.approaches(graph, queries, &mut sweeps).await?;
        self.fill_target_tables(graph, queries, &mut sweeps).await?;
        let answer = |(lane, (query, approaches)): (usize, (&ValidQuery, [u16; 4]))| {
            let remaining = self.distances[query.piece].iter().map(|lanes| lanes.0[lane]);
            let totals = zip(approaches, remaining).map(|(walk, rest)| walk.saturating_add(rest));
            totals.min().filter(|&total| total < INFINITE).map(u64::from)
        };
        zip(queries, approaches).enumerate().map(answer).collect()
    }

    /// The target table of a query of the last run, unless a distance in it may have saturated.
    pub fn target_table(&self, lane: usize) -> Option<Vec<ByDirection>> {
        let mut is_exact = true;
        let mut entry = |lanes: &Lanes| match lanes.0[lane] {
            INFINITE => u32::MAX,
            distance => {
                // The first sum to saturate would have come from a distance that fails this test.
                is_exact &= distance < INFINITE - MAX_STEP_COST;
                distance.into()
            }
        };
        let table = self.distances.iter().map(|row| row.each_ref().map(&mut entry)).collect();
        is_exact.then_some(table)
    }

    /// For each query, the blank's walk to each neighbour of the piece.
    async fn approaches(
        &mut self,
        graph: &CellGraph,
        queries: &[ValidQuery],
        sweeps: &mut Sweeps<'_>,
    ) -> Option<Vec<[u16; 4]>> {
        // For each cell: the length of the walk to it, and the cost of leaving it. No walk passes
        // through a fixed cell or through the piece, because it could never leave.
        let cells = &mut self.distances.as_flattened_mut().as_chunks_mut().0[..graph.cell_count()];
        for (cell, entry) in cells.iter_mut().enumerate() {
            let leaving = if graph.exits(cell).0 == 0 { INFINITE } else { 1 };
            *entry = [Lanes::all(INFINITE), Lanes::all(leaving)];
        }
        for (lane, query) in queries.iter().enumerate() {
            cells[query.blank][0].0[lane] = 0;
            cells[query.piece][1].0[lane] = INFINITE;
        }
        sweeps.converge(cells, &Blank).await?;
        let lengths = |(lane, query): (usize, &ValidQuery)| {
            let mut lengths = [INFINITE; 4];
            for exit in graph.exits(query.piece) {
                lengths[usize::from(exit)] = cells[graph.step(query.piece, exit)][0].0[lane];
            }
            lengths
        };
        Some(queries.iter().enumerate().map(lengths).collect())
    }

    /// Moves the piece away from each target. Every move can be undone, so that gives the distances
    /// back.
    async fn fill_target_tables(
        &mut self,
        graph: &CellGraph,
        queries: &[ValidQuery],
        sweeps: &mut Sweeps<'_>,
    ) -> Option<()> {
        let states = self.distances.as_flattened_mut();
        states.fill(Lanes::all(INFINITE));
        for (lane, query) in queries.iter().enumerate() {
            for exit in graph.exits(query.target) {
                states[graph.twin(HalfEdge::new(query.target, exit)).index()].0[lane] = 1;
            }
        }
        sweeps.converge(&mut self.distances, &Piece(&self.step_costs)).await
    }
}

/// What moves from cell to cell, with `N` vectors for each cell.
trait Mover<const N: usize> {
    /// The distances after a step from `cell`, which has `entry`, in `direction`.
    fn step(&self, cell: usize, entry: &[Lanes; N], direction: usize) -> Lanes;

    /// Which vector of the next cell holds the distances after a step in `direction`.
    fn arrival(direction: usize) -> usize;
}

struct Blank;

impl Mover<2> for Blank {
    #[inline(always)]
    fn step(&self, _: usize, [walk, leaving]: &[Lanes; 2], _: usize) -> Lanes {
        walk.plus(*leaving)
    }

    #[inline(always)]
    fn arrival(_: usize) -> usize {
        0
    }
}

struct Piece<'a>(&'a [StepCosts]);

impl Mover<4> for Piece<'_> {
    #[inline(always)]
    fn step(&self, cell: usize, entry: &[Lanes; 4], to: usize) -> Lanes {
        let costs = self.0[cell];
        let (straight, left, right) = (to ^ 1, to ^ 2, to ^ 3);
        let turning = (entry[left].plus(Lanes::all(costs[PAIRS[left][to]])))
            .min(entry[right].plus(Lanes::all(costs[PAIRS[right][to]])));
        turning.min(entry[straight].plus(Lanes::all(costs[PAIRS[straight][to]])))
    }

    /// The blank is behind the piece.
    #[inline(always)]
    fn arrival(direction: usize) -> usize {
        direction ^ 1
    }
}

/// The sweeps of one run, which may go on until `counter` reaches `end`.
struct Sweeps<'a> {
    columns: usize,
    end: u64,
    counter: &'a mut YieldCounter,
}

impl<'a> Sweeps<'a> {
    fn new(graph: &CellGraph, max_steps: u64, counter: &'a mut YieldCounter) -> Self {
        Self { columns: graph.columns(), end: counter.steps() + max_steps, counter }
    }

    /// Relaxes rows until no distance falls. One sweep follows a path until that turns against it.
    async fn converge<const N: usize>(
        &mut self,
        cells: &mut [[Lanes; N]],
        mover: &impl Mover<N>,
    ) -> Option<()> {
        let (rows, columns) = (cells.len() / self.columns, self.columns);
        let mut pending = vec![true; rows];
        let mut upwards = false;
        while pending.contains(&true) {
            for index in 0..rows {
                let row = if upwards { rows - 1 - index } else { index };
                if !take(&mut pending[row]) {
                    continue;
                }
                let [fell_above, fell_below] = Cpu::fastest().run(
                    #[inline(always)]
                    |_| relax_row(cells, row * columns, columns, mover),
                );
                pending[row.saturating_sub(1)] |= fell_above;
                pending[(row + 1).min(rows - 1)] |= fell_below;
                self.counter.spend((N * columns).div_ceil(VECTORS_PER_STEP)).await;
            }
            // Skipping rows takes time too.
            self.counter.spend(rows / 64).await;
            if self.counter.steps() > self.end {
                return None;
            }
            upwards = !upwards;
        }
        Some(())
    }
}

/// Relaxes every edge that leaves a cell of the row that starts at `first`. Says whether a distance
/// fell in the row above, and in the row below.
///
/// No shortest path steps straight back, so one pass in each direction completes the row itself.
#[inline(always)]
fn relax_row<const N: usize, M: Mover<N>>(
    cells: &mut [[Lanes; N]],
    first: usize,
    columns: usize,
    mover: &M,
) -> [bool; 2] {
    let (before, rest) = cells.split_at_mut(first);
    let (row, below) = rest.split_at_mut(columns);
    let above = &mut before[first.saturating_sub(columns)..];

    let mut arriving = Lanes::all(INFINITE);
    for (column, entry) in row.iter_mut().enumerate() {
        entry[M::arrival(RIGHT)].lower_to(arriving);
        arriving = mover.step(first + column, entry, RIGHT);
    }
    arriving = Lanes::all(INFINITE);
    for (column, entry) in row.iter_mut().enumerate().rev() {
        entry[M::arrival(LEFT)].lower_to(arriving);
        arriving = mover.step(first + column, entry, LEFT);
    }
    [relax_across(row, above, first, UP, mover), relax_across(row, below, first, DOWN, mover)]
}

/// Relaxes the edges from `row` to the `next` one, and says whether a distance fell.
#[inline(always)]
fn relax_across<const N: usize, M: Mover<N>>(
    row: &[[Lanes; N]],
    next: &mut [[Lanes; N]],
    first: usize,
    direction: usize,
    mover: &M,
) -> bool {
    let mut changed_bits = Lanes::all(0);
    for (column, (entry, next)) in zip(row, next).enumerate() {
        let distances = &mut next[M::arrival(direction)];
        let before = distances.lower_to(mover.step(first + column, entry, direction));
        changed_bits = changed_bits.combine(before.combine(*distances, u16::bitxor), u16::bitor);
    }
    changed_bits.0.into_iter().fold(0, u16::bitor) != 0
}

/// One distance for each query. The compiler turns these loops into vector instructions.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([u16; LANES]);

impl Lanes {
    #[inline(always)]
    fn all(value: u16) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn combine(mut self, other: Self, operation: impl Fn(u16, u16) -> u16) -> Self {
        for lane in 0..LANES {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.combine(other, u16::saturating_add)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.combine(other, u16::min)
    }

    /// Takes the minimum in each lane, and returns what was there before.
    #[inline(always)]
    fn lower_to(&mut self, other: Self) -> Self {
        replace(self, self.min(other))
    }
}
