//! Follows the distance of every pattern from move to move.

use super::database::PlacedPattern;
use super::descent::Distance;
use super::lookup::{Lookups, MAX_LOOKUPS};
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, PerCell, members};
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::runtime::simd::Cpu;

/// A board, with the distance of each pattern on it.
#[derive(Clone)]
pub(super) struct Position {
    /// The cell of each tile. The blank counts as the tile of its home.
    pub cells: PerCell,
    pub blank: Cell,
    pub distances: Vec<Distance>,
}

pub(super) struct Tracker<'t> {
    grid: &'t Bitboard,
    patterns: &'t [PlacedPattern],
    /// For each tile, the patterns that contain it.
    of_tile: [Vec<u32>; MAX_TABLE_CELLS],
    lookups: Box<Lookups<'t, u32>>,
}

impl<'t> Tracker<'t> {
    pub fn new(grid: &'t Bitboard, patterns: &'t [PlacedPattern]) -> Self {
        let mut of_tile = [const { Vec::new() }; _];
        for (pattern, index) in patterns.iter().zip(0..) {
            members(pattern.homes).for_each(|tile| of_tile[tile].push(index));
        }
        Self { grid, patterns, of_tile, lookups: Box::new(Lookups::new(grid, patterns)) }
    }

    /// The position after the tile on `from` has slid into the blank, which must be beside it.
    pub fn slide(&mut self, position: &Position, from: Cell) -> Position {
        Cpu::fastest().run(
            #[inline(always)]
            |cpu| {
                let mut next = Position { blank: from, ..position.clone() };
                let [tile, blank] =
                    [from, position.blank].map(|it| cpu.position(&next.cells, it as u8));
                next.cells.swap(tile, blank);
                let manhattan_rises = self.grid.left_behind(from, position.blank) >> tile & 1 == 1;
                for indices in self.of_tile[tile].chunks(MAX_LOOKUPS) {
                    let patterns = indices.iter().map(|&it| (&self.patterns[it as usize], it));
                    self.lookups.add(cpu, &next.cells, from as u8, patterns);
                    self.lookups.resolve(|index, is_odd| {
                        let distance = &mut next.distances[index as usize];
                        *distance = distance.after_move(manhattan_rises, is_odd);
                    });
                }
                next
            },
        )
    }
}
