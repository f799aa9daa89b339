//! Distances from every cell, kept for the pieces and targets that are asked about often.
//!
//! Rent, then buy: a table is built once searches have spent on its subject what it would cost.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::floor::{Floor, Port};
use super::prepared::{Prepared, Workspace};
use super::search;
use crate::huarong::limits::MAX_BOARD_TABLE_BYTES;
use crate::puzzle::Cell;
use crate::runtime::Reservation;
use crate::runtime::coroutine::YieldCounter;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    /// For each cell of the blank, its walk to each side of a piece here.
    Piece(Cell),
    /// For each cell of the piece and side of the blank, the moves to here that begin with a step
    /// to that side.
    Target(Cell),
}

/// One distance for each side.
pub(super) type Row = [u32; 4];

const NO_WAY: u32 = u32::MAX;

pub(super) struct Tables {
    /// For each cell, the search steps spent on it as a piece and as a target.
    rent: Vec<[AtomicU32; 2]>,
    /// How many charges there have been.
    searches: AtomicU64,
    owned: RwLock<FxHashMap<Subject, (Vec<Row>, Reservation)>>,
}

impl Tables {
    pub const BYTES_PER_CELL: usize = size_of::<[AtomicU32; 2]>();

    pub async fn new(cells: usize, pace: &mut YieldCounter) -> Self {
        let mut rent = Vec::with_capacity(cells);
        for _ in 0..cells {
            rent.push(Default::default());
            pace.step().await;
        }
        Self { rent, searches: AtomicU64::new(0), owned: RwLock::default() }
    }

    pub fn row(&self, subject: Subject, cell: Cell) -> Option<Row> {
        self.owned.read().get(&subject).map(|(rows, _)| rows[cell])
    }

    /// Records search steps that the table of `subject` would have saved, and builds it when due.
    pub async fn charge(
        &self,
        board: &Prepared,
        space: &mut Workspace,
        subject: Subject,
        steps: u64,
    ) {
        let cells = self.rent.len();
        let (rent, price) = match subject {
            Subject::Piece(cell) => (&self.rent[cell][0], cells as u32),
            Subject::Target(cell) => (&self.rent[cell][1], 3 * cells as u32),
        };
        // However costly, a single query is no sign of more to come.
        let steps = steps.min(u64::from(price / 2)) as u32;
        if steps == 0 {
            return;
        }
        // On a board that is asked about all over, every cell's turn will come again.
        let is_busy = self.searches.fetch_add(1, Relaxed) > 4 * cells as u64;
        let is_paid = rent.fetch_add(steps, Relaxed) + steps > price;
        if !(is_paid || is_busy && steps as usize > cells / 6) {
            return;
        }
        rent.store(0, Relaxed);
        let bytes = (cells * size_of::<Row>()) as u64;
        if (self.owned.read().len() as u64 + 1) * bytes > MAX_BOARD_TABLE_BYTES {
            return;
        }
        let Some(reservation) = board.reserve_if_plentiful(bytes) else { return };
        let rows = match subject {
            Subject::Piece(cell) => {
                Some(walks_to(&board.floor, cell, &mut space.walker.pace).await)
            }
            Subject::Target(cell) => routes_to(board, space, cell).await,
        };
        self.owned.write().extend(rows.map(|rows| (subject, (rows, reservation))));
    }
}

/// A breadth-first search from each side of the piece.
async fn walks_to(floor: &Floor, piece: Cell, pace: &mut YieldCounter) -> Vec<Row> {
    let mut rows = Vec::with_capacity(floor.cell_count());
    for _ in 0..floor.cell_count() {
        rows.push([NO_WAY; 4]);
        pace.step().await;
    }
    rows[piece] = [0; 4];
    let mut queue = std::collections::VecDeque::new();
    for side in floor.exits(piece) {
        rows[floor.beside(piece, side)][side] = 0;
        queue.push_back(floor.beside(piece, side));
        while let Some(cell) = queue.pop_front() {
            for next in floor.exits(cell).map(|exit| floor.beside(cell, exit)) {
                if rows[next][side] == NO_WAY {
                    rows[next][side] = rows[cell][side] + 1;
                    queue.push_back(next);
                }
            }
            pace.step().await;
        }
    }
    rows
}

/// None if some distance is too great for a row.
async fn routes_to(board: &Prepared, space: &mut Workspace, target: Cell) -> Option<Vec<Row>> {
    search::flood(board, space, target).await;
    let mut rows = Vec::with_capacity(board.floor.cell_count());
    for cell in 0..board.floor.cell_count() {
        let mut row = [NO_WAY; 4];
        for (side, entry) in row.iter_mut().enumerate() {
            match space.frontier.cost(Port::new(cell, side).index()) {
                u64::MAX => {}
                cost => *entry = u32::try_from(cost).ok().filter(|&cost| cost < NO_WAY / 2)?,
            }
        }
        rows.push(row);
        space.walker.pace.step().await;
    }
    Some(rows)
}
