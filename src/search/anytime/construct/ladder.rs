//! The last two tiles of a slab, placed in the fewest moves within six cells.

use std::collections::VecDeque;
use std::sync::LazyLock;

use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::{Direction, Directions, Grid};
use crate::search::anytime::tiles::Tiles;

const CELLS: usize = 6;

/// Three rungs of two cells. The first is to be filled. Where no axis is longer than 2, the
/// ladder bends, which makes no difference to its moves.
pub(super) struct Ladder([Cell; CELLS]);

impl Ladder {
    pub fn new(
        grid: &Grid,
        top: [Cell; 2],
        inward: Direction,
        exits: impl Fn(Cell) -> Directions,
    ) -> Self {
        let middle = top.map(|cell| grid.step(cell, inward));
        let ways = exits(middle[0]).within(exits(middle[1])).without(inward ^ 1);
        let ways = ways.filter(|&way| grid.ahead(top[0], top[1], way) == 0);
        let onward = ways.max_by_key(|&way| way == inward).expect("a core lies beyond the slab");
        let bottom = middle.map(|cell| grid.step(cell, onward));
        Self([top[0], top[1], middle[0], middle[1], bottom[0], bottom[1]])
    }

    pub fn middle_rung(&self) -> [Cell; 2] {
        [self.0[2], self.0[3]]
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.0.contains(&cell)
    }

    /// Where the blank goes next, or none once both tiles are home. All three are on the ladder.
    pub fn next_cell(&self, tiles: &Tiles) -> Option<Cell> {
        let cells = [tiles.place(self.0[0]), tiles.place(self.0[1]), tiles.blank()];
        let [first, second, blank] = cells.map(|cell| self.0.iter().position(|&own| own == cell));
        NEXT[first?][second?][blank?].map(|next| self.0[next])
    }
}

/// The blank's next cell, by the cells of the two tiles and its own.
static NEXT: LazyLock<[[[Option<usize>; CELLS]; CELLS]; CELLS]> = LazyLock::new(|| {
    let mut next = [[[None; CELLS]; CELLS]; CELLS];
    let mut queue: VecDeque<_> = (2..CELLS).map(|blank| ([0, 1], blank)).collect();
    while let Some((tiles, blank)) = queue.pop_front() {
        for cell in (0..CELLS).filter(|&cell| cell == blank ^ 1 || cell.abs_diff(blank) == 2) {
            let moved = tiles.map(|tile| if tile == cell { blank } else { tile });
            let entry = &mut next[moved[0]][moved[1]][cell];
            if moved != [0, 1] && entry.is_none() {
                *entry = Some(blank);
                queue.push_back((moved, cell));
            }
        }
    }
    next
});
