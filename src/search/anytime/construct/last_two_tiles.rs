//! The last two tiles of a slab, placed in the fewest moves within six cells.

use std::collections::VecDeque;
use std::sync::LazyLock;

use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::{Direction, Directions, GridGraph};
use crate::search::anytime::permutation::Permutation;

const CELLS: usize = 6;

/// A window of three rows of two cells, whose first row is to be filled. Where no axis is longer
/// than 2, the window bends around an edge, which makes no difference to the moves within it.
pub(super) struct LastTwoTiles([Cell; CELLS]);

impl LastTwoTiles {
    pub fn new(
        grid: &GridGraph,
        top: [Cell; 2],
        inward: Direction,
        exits: impl Fn(Cell) -> Directions,
    ) -> Self {
        let middle = top.map(|cell| grid.step(cell, inward));
        let directions = exits(middle[0]).within(exits(middle[1])).without(inward ^ 1);
        let directions = directions.filter(|&direction| grid.ahead(top[0], top[1], direction) == 0);
        let onward = directions
            .max_by_key(|&direction| direction == inward)
            .expect("a core lies beyond the slab");
        let bottom = middle.map(|cell| grid.step(cell, onward));
        Self([top[0], top[1], middle[0], middle[1], bottom[0], bottom[1]])
    }

    pub fn middle_row(&self) -> [Cell; 2] {
        [self.0[2], self.0[3]]
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.0.contains(&cell)
    }

    /// Where the blank goes next, or none once both tiles are home. All three are in the window.
    pub fn next_cell(&self, tiles: &Permutation) -> Option<Cell> {
        let cells = [tiles.position(self.0[0]), tiles.position(self.0[1]), tiles.blank()];
        let [first, second, blank] = cells.map(|cell| self.0.iter().position(|&own| own == cell));
        NEXT_CELL[first?][second?][blank?].map(|next| self.0[next])
    }
}

/// The blank's next cell, by the cells of the two tiles and its own, from a backward breadth-first
/// search.
static NEXT_CELL: LazyLock<[[[Option<usize>; CELLS]; CELLS]; CELLS]> = LazyLock::new(|| {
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
