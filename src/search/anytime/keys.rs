//! Hashes of boards, updated move by move.

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::problem::Stage;
use crate::puzzle::Cell;

/// A hash is the sum, over the board, of each cell's key times the key of what stands on it.
///
/// Equal tiles share a key, and whatever may end anywhere has the key 0. So all the boards that
/// meet the goal have one hash.
pub(super) struct Keys {
    pub start: u64,
    pub goal: u64,
    cells: Vec<u64>,
    /// By home, less the blank's key.
    tiles: Vec<u64>,
}

impl Keys {
    pub fn new(Stage { grid, tiles, kinds, free }: &Stage) -> Self {
        let key = |table: u64, index: u16| xxh3_64_with_seed(&index.to_le_bytes(), table);
        let cells = grid.cells().map(|cell| key(0, cell as u16)).collect_vec();
        let own = |home: Cell| if free[home] { 0 } else { key(1, kinds[home]) };
        let blank = own(tiles.blank_home());
        let keys = grid.cells().map(|home| own(home).wrapping_sub(blank)).collect_vec();
        let hash = |home: &dyn Fn(Cell) -> Cell| {
            let products = grid.cells().map(|cell| cells[cell].wrapping_mul(keys[home(cell)]));
            products.fold(0, u64::wrapping_add)
        };
        Self { start: hash(&|cell| tiles.home(cell)), goal: hash(&|cell| cell), cells, tiles: keys }
    }

    /// The hash after the tile that is bound for `home` slides from `source` into `blank`.
    pub fn slide(&self, hash: u64, home: Cell, source: Cell, blank: Cell) -> u64 {
        let shift = self.cells[blank].wrapping_sub(self.cells[source]);
        hash.wrapping_add(shift.wrapping_mul(self.tiles[home]))
    }

    /// Tells boards apart by their blank too, even if the goal does not care where it ends.
    pub fn with_blank(&self, hash: u64, blank: Cell) -> u64 {
        hash ^ self.cells[blank]
    }
}
