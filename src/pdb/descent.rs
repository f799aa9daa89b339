//! The whole distance of a pattern, from a database that stores only one bit of it.
//!
//! That bit tells which moves lower the distance. Following such moves leads to the goal, and their
//! number is the distance. All patterns descend in step, so that their cache misses overlap.

use std::hint::select_unpredictable;

use super::database::PlacedPattern;
use super::limits::MAX_PATTERN_TILES;
use super::lookup::{Lookups, MAX_LOOKUPS};
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, PerCell, members};
use crate::puzzle::{Cell, Classic};
use crate::runtime::simd::Cpu;

/// The cell of each tile. The blank counts as the tile of its home.
pub(crate) fn tile_cells(board: &Classic) -> PerCell {
    let mut cells = std::array::from_fn(|cell| cell as u8);
    board.homes.iter().zip(0..).for_each(|(&home, cell)| cells[usize::from(home)] = cell);
    cells
}

/// A pattern's distance, and the bit that its database has for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Distance {
    pub moves: u16,
    pub is_excess_odd: bool,
}

impl Distance {
    /// The distance after a move of one of the pattern's tiles.
    #[inline(always)]
    pub fn after_move(self, manhattan_rises: bool, is_excess_odd: bool) -> Self {
        let rises = manhattan_rises ^ self.is_excess_odd ^ is_excess_odd;
        Self { moves: self.moves + 2 * u16::from(rises) - 1, is_excess_odd }
    }
}

/// The distance of each pattern on a solvable board.
pub(crate) fn distances(
    grid: &Bitboard,
    patterns: &[PlacedPattern],
    cells: &PerCell,
    blank: Cell,
) -> Vec<Distance> {
    let max_moves = MAX_PATTERN_TILES * grid.steps().len();
    let descend = |patterns| {
        Cpu::fastest().run(
            #[inline(always)]
            |cpu| descend(cpu, grid, patterns, cells, blank),
        )
    };
    patterns.chunks(MAX_LOOKUPS / max_moves).flat_map(descend).collect()
}

/// One pattern on its way to the goal. The cells of the other tiles mean nothing.
#[derive(Clone, Copy)]
struct Walk {
    index: usize,
    cells: PerCell,
    blank: u8,
    is_excess_odd: bool,
    /// A move that lowers the distance, once one is found.
    next: Option<TileMove>,
}

#[derive(Clone, Copy, Default)]
struct TileMove {
    walk: u8,
    tile: u8,
    to: u8,
    /// The move lowers the distance if the new entry is this.
    falls_if_odd: bool,
}

#[inline(always)]
fn descend(
    cpu: Cpu,
    grid: &Bitboard,
    patterns: &[PlacedPattern],
    &cells: &PerCell,
    blank: Cell,
) -> Vec<Distance> {
    let (mut lookups, blank) = (Lookups::new(grid, patterns), blank as u8);
    let walk = |index| Walk { index, cells, blank, is_excess_odd: false, next: None };
    let mut walks: Vec<_> = (0..patterns.len()).map(walk).collect();
    let tags = (0..).map(|walk| TileMove { walk, ..TileMove::default() });
    lookups.add(cpu, &cells, blank, patterns.iter().zip(tags));
    lookups.resolve(|tag, is_odd| walks[usize::from(tag.walk)].is_excess_odd = is_odd);

    let start = |walk: &Walk| Distance { moves: 0, is_excess_odd: walk.is_excess_odd };
    let mut distances: Vec<_> = walks.iter().map(start).collect();
    while !walks.is_empty() {
        for (walk, number) in walks.iter().zip(0..) {
            walk.add_moves(cpu, grid, &patterns[walk.index], number, &mut lookups);
        }
        lookups.resolve(|tile_move, is_odd| {
            let next = &mut walks[usize::from(tile_move.walk)].next;
            *next = select_unpredictable(is_odd == tile_move.falls_if_odd, Some(tile_move), *next);
        });
        walks.retain_mut(|walk| {
            let Some(TileMove { tile, to, falls_if_odd, .. }) = walk.next.take() else {
                return false;
            };
            walk.blank = std::mem::replace(&mut walk.cells[usize::from(tile)], to);
            walk.is_excess_odd = falls_if_odd;
            let moves = &mut distances[walk.index].moves;
            *moves = moves.checked_add(1).expect("the descent ends at the goal");
            true
        });
    }
    distances
}

impl Walk {
    /// Adds a look-up for each move of one of the pattern's tiles into the blank's region.
    #[inline(always)]
    fn add_moves<'t>(
        &self,
        cpu: Cpu,
        grid: &Bitboard,
        pattern: &'t PlacedPattern,
        walk: u8,
        lookups: &mut Lookups<'t, TileMove>,
    ) {
        let (mut occupied, mut in_table): (CellSet, CellSet) = (0, 0);
        for cell in members(pattern.homes).map(|tile| Cell::from(self.cells[tile])) {
            occupied |= 1 << cell;
            in_table |= 1 << pattern.symmetry.cell(cell);
        }
        let block = |cell| pattern.table.ranking.block(in_table, pattern.symmetry.cell(cell));
        let blank_block = block(self.blank.into());
        for tile in members(pattern.homes) {
            let from = Cell::from(self.cells[tile]);
            for to in members(grid.dilate(1 << from) & !occupied) {
                if block(to) != blank_block {
                    continue;
                }
                let manhattan_rises = grid.left_behind(from, to) >> tile & 1 == 1;
                let falls_if_odd = manhattan_rises ^ self.is_excess_odd;
                let tag = TileMove { walk, tile: tile as u8, to: to as u8, falls_if_odd };
                let mut cells = self.cells;
                cells[tile] = to as u8;
                lookups.add(cpu, &cells, from as u8, [(pattern, tag)]);
            }
        }
    }
}
