//! Tables of distances from every cell, for the pieces and targets that many queries name.
//!
//! A table is built once the searches that it would have saved have taken as many steps as building
//! it does. The total is then at most about twice that of the best choice in hindsight.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::graph::{CellGraph, HalfEdge};
use super::limits::MAX_BOARD_TABLE_BYTES;
use super::search::{self, ByDirection, PieceGraph, Workspace};
use crate::puzzle::Cell;
use crate::runtime::Reservation;
use crate::runtime::coroutine::YieldCounter;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TableKey {
    /// For a piece on this cell: from each cell of the blank, its walk to each of the piece's
    /// neighbours.
    Piece(Cell),
    /// For this target: from each cell of the piece, with the blank on each of its neighbours, the
    /// fewest moves that begin with a step of the piece.
    Target(Cell),
}

/// A table: one row for each cell.
type Rows = Vec<ByDirection>;

const UNREACHABLE: u32 = u32::MAX;

pub(super) struct DistanceCache {
    /// For each cell, the search steps spent on it as the piece's cell and as the target.
    steps_spent: Vec<[AtomicU32; 2]>,
    searches: AtomicU64,
    tables: RwLock<FxHashMap<TableKey, (Rows, Reservation)>>,
}

impl DistanceCache {
    pub const BYTES_PER_CELL: usize = size_of::<[AtomicU32; 2]>();

    pub async fn new(cells: usize, counter: &mut YieldCounter) -> Self {
        let mut steps_spent = Vec::with_capacity(cells);
        for _ in 0..cells {
            steps_spent.push(Default::default());
            counter.step().await;
        }
        Self { steps_spent, searches: AtomicU64::new(0), tables: RwLock::default() }
    }

    pub fn get(&self, key: TableKey, cell: Cell) -> Option<ByDirection> {
        self.tables.read().get(&key).map(|(table, _)| table[cell])
    }

    /// Records search steps that a table would have saved. If it should be built now, this gives
    /// its size in bytes.
    pub fn record_search(&self, key: TableKey, steps: u64) -> Option<u64> {
        let cells = self.steps_spent.len();
        let (spent, build_steps) = match key {
            TableKey::Piece(cell) => (&self.steps_spent[cell][0], cells as u32),
            TableKey::Target(cell) => (&self.steps_spent[cell][1], 3 * cells as u32),
        };
        // One query, however slow, is no sign that more will follow.
        let steps = steps.min(u64::from(build_steps / 2)) as u32;
        if steps == 0 {
            return None;
        }
        // After this many searches, every cell is likely to be named again.
        let is_busy = self.searches.fetch_add(1, Relaxed) > 4 * cells as u64;
        let breaks_even = spent.fetch_add(steps, Relaxed) + steps > build_steps;
        if !(breaks_even || is_busy && steps as usize > cells / 6) {
            return None;
        }
        spent.store(0, Relaxed);
        let bytes = (cells * size_of::<ByDirection>()) as u64;
        ((self.tables.read().len() as u64 + 1) * bytes <= MAX_BOARD_TABLE_BYTES).then_some(bytes)
    }

    pub fn insert(&self, key: TableKey, table: Rows, reservation: Reservation) {
        self.tables.write().insert(key, (table, reservation));
    }
}

impl TableKey {
    pub async fn build(self, board: &PieceGraph, space: &mut Workspace) -> Option<Rows> {
        let (graph, counter) = (&board.topology.graph, &mut space.blank.counter);
        match self {
            Self::Piece(cell) => Some(piece_table(graph, cell, counter).await),
            Self::Target(cell) => target_table(board, space, cell).await,
        }
    }
}

/// One breadth-first search from each neighbour of the piece.
async fn piece_table(graph: &CellGraph, piece: Cell, counter: &mut YieldCounter) -> Rows {
    let mut table = Vec::with_capacity(graph.cell_count());
    for _ in 0..graph.cell_count() {
        table.push([UNREACHABLE; 4]);
        counter.step().await;
    }
    // Marking the piece's cell as visited keeps the searches off it.
    table[piece] = [0; 4];
    let mut queue = VecDeque::new();
    for direction in graph.exits(piece) {
        let (start, column) = (graph.step(piece, direction), usize::from(direction));
        table[start][column] = 0;
        queue.push_back(start);
        while let Some(cell) = queue.pop_front() {
            for next in graph.exits(cell).map(|exit| graph.step(cell, exit)) {
                if table[next][column] == UNREACHABLE {
                    table[next][column] = table[cell][column] + 1;
                    queue.push_back(next);
                }
            }
            counter.step().await;
        }
    }
    table
}

/// `None` if some distance does not fit 31 bits.
async fn target_table(board: &PieceGraph, space: &mut Workspace, target: Cell) -> Option<Rows> {
    search::dijkstra(board, space, target).await;
    let mut table = Vec::with_capacity(board.topology.graph.cell_count());
    for cell in 0..board.topology.graph.cell_count() {
        let mut row = [UNREACHABLE; 4];
        for (direction, entry) in (0..).zip(&mut row) {
            match space.open.g(HalfEdge::new(cell, direction).index()) {
                u64::MAX => {}
                g => *entry = u32::try_from(g).ok().filter(|&g| g < UNREACHABLE / 2)?,
            }
        }
        table.push(row);
        space.blank.counter.step().await;
    }
    Some(table)
}
