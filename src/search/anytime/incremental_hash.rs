//! Hashes of boards, updated move by move.

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::reduction::Subproblem;
use crate::puzzle::Cell;

/// Like Zobrist hashing, but with products instead of a table of cells × tiles keys:
/// hash = the sum, over the cells, of key(cell) * key(its tile), modulo 2^64.
///
/// Equal tiles share a key, and tiles that may end anywhere have the key 0. So all the boards that
/// meet the goal have the same hash.
pub(super) struct IncrementalHash {
    pub start: u64,
    pub goal: u64,
    cells: Vec<u64>,
    /// For each home, its tile's key minus the blank's key. So the blank adds nothing to a hash.
    tiles: Vec<u64>,
}

impl IncrementalHash {
    pub fn new(Subproblem { grid, tiles, classes, free }: &Subproblem) -> Self {
        let key = |table: u64, index: u16| xxh3_64_with_seed(&index.to_le_bytes(), table);
        let cells = grid.cells().map(|cell| key(0, cell as u16)).collect_vec();
        let own = |home: Cell| if free[home] { 0 } else { key(1, classes[home]) };
        let blank = own(tiles.blank_home());
        let keys = grid.cells().map(|home| own(home).wrapping_sub(blank)).collect_vec();
        let hash = |home: &dyn Fn(Cell) -> Cell| {
            let products = grid.cells().map(|cell| cells[cell].wrapping_mul(keys[home(cell)]));
            products.fold(0, u64::wrapping_add)
        };
        Self { start: hash(&|cell| tiles.home(cell)), goal: hash(&|cell| cell), cells, tiles: keys }
    }

    /// The hash after the tile with this `home` slides from `source` into `blank`.
    pub fn slide(&self, hash: u64, home: Cell, source: Cell, blank: Cell) -> u64 {
        let shift = self.cells[blank].wrapping_sub(self.cells[source]);
        hash.wrapping_add(shift.wrapping_mul(self.tiles[home]))
    }

    /// Tells boards apart by their blank too, even if the goal does not care where it ends.
    pub fn with_blank(&self, hash: u64, blank: Cell) -> u64 {
        hash ^ self.cells[blank]
    }
}
