//! Prunes move sequences that have a better twin (Taylor and Korf, 1993).
//!
//! Among the walks of the blank that have the same effect, one is first: the shortest, and of
//! those the least by its directions. Every part of a first walk is itself first. So a search may
//! drop any walk that contains a second one, and still keeps the first shortest solution. That
//! holds however many second walks it knows, which lets searches with different automata share
//! one proof.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::pages::Pages;
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, PerCell};
use crate::runtime::{MemoryBudget, yield_now};

/// Recognises second walks, as the blank moves.
#[derive(Clone)]
pub(crate) struct Automaton {
    /// A row for each state, with the next state for each direction.
    pub(super) rows: std::sync::Arc<Pages>,
    pub(super) directions: usize,
}

/// A state of an [`Automaton`]: the offset of its row.
pub(crate) type State = u32;

/// Where walls and second walks lead.
pub(crate) const PRUNED: State = 0;

impl Automaton {
    /// The state of a blank that has not moved yet.
    pub fn start(&self, blank: Cell) -> State {
        ((1 + blank) * self.directions) as State
    }

    /// The rows of all states, one after another.
    #[inline(always)]
    pub fn rows(&self) -> &[State] {
        bytemuck::cast_slice(self.rows.bytes())
    }
}

/// Directions in four bits each after a leading 1, the last move lowest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Walk(u128);

impl Walk {
    const EMPTY: Self = Self(1);
    const MAX_LEN: u32 = 31;

    fn len(self) -> u32 {
        self.0.ilog2() / 4
    }

    fn then(self, direction: usize) -> Self {
        Self(self.0 << 4 | direction as u128)
    }

    fn directions(self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.len()).rev().map(move |index| (self.0 >> (4 * index) & 15) as usize)
    }

    fn without_first(self) -> Self {
        let marker = 1 << (4 * (self.len() - 1));
        Self(self.0 & (marker - 1) | marker)
    }
}

/// The rows of an automaton that knows the first `boards` boards around each cell.
pub(super) async fn build(grid: &Bitboard, boards: usize, memory: &MemoryBudget) -> Option<Pages> {
    const BYTES_A_BOARD: u64 = 400;
    let _reservation = memory.reserve(boards as u64 * BYTES_A_BOARD)?;
    let mut second_walks = Vec::new();
    for start in 0..grid.shape().cell_count() {
        second_walks.push(find_second_walks(grid, start, boards).await);
    }
    let mut trie = Trie::new(grid);
    for (start, walks) in second_walks.iter().enumerate() {
        for (count, &walk) in walks.iter().enumerate() {
            let first = walk.directions().next().expect("it has a better twin");
            let is_minimal = !second_walks[usize::from(grid.steps()[first][start])]
                .contains(&walk.without_first());
            if is_minimal {
                trie.forbid(start, walk);
            }
            if count % 1024 == 0 {
                yield_now().await;
            }
        }
    }
    let rows = trie.into_rows().await;
    let mut pages = Pages::zeroed(rows.len() / 2, memory)?;
    pages.bytes_mut().copy_from_slice(bytemuck::cast_slice(&rows));
    Some(pages)
}

/// The walks from `start` that are first but for their last move. Of those that merely take a
/// move back, only the shortest.
async fn find_second_walks(grid: &Bitboard, start: Cell, boards: usize) -> FxHashSet<Walk> {
    let identity: PerCell = std::array::from_fn(|cell| cell as u8);
    let mut seen =
        FxHashSet::with_capacity_and_hasher(boards + grid.steps().len(), Default::default());
    seen.insert(identity);
    let mut queue = VecDeque::from([(Walk::EMPTY, identity, start)]);
    let mut second_walks = FxHashSet::default();
    for count in 0_usize.. {
        let Some((walk, board, blank)) = queue.pop_front() else { break };
        if walk.len() == Walk::MAX_LEN || (seen.len() >= boards && walk.len() > 1) {
            break;
        }
        let way_back =
            walk.directions().next_back().filter(|_| walk.len() > 1).map(|last| last ^ 1);
        for (direction, step) in grid.steps().iter().enumerate() {
            let (next, mut board) = (usize::from(step[blank]), board);
            if next == blank || Some(direction) == way_back {
                continue;
            }
            board.swap(blank, next);
            if seen.insert(board) {
                queue.push_back((walk.then(direction), board, next));
            } else {
                second_walks.insert(walk.then(direction));
            }
        }
        if count % 512 == 0 {
            yield_now().await;
        }
    }
    second_walks
}

/// Forbidden walks, on their way to an Aho-Corasick automaton with a root for each cell.
struct Trie<'g> {
    grid: &'g Bitboard,
    directions: usize,
    rows: Vec<State>,
}

const UNSET: State = State::MAX;

impl<'g> Trie<'g> {
    fn new(grid: &'g Bitboard) -> Self {
        let directions = grid.steps().len();
        let mut rows = vec![PRUNED; directions];
        rows.resize((1 + grid.shape().cell_count()) * directions, UNSET);
        Self { grid, directions, rows }
    }

    fn root(&self, cell: Cell) -> usize {
        (1 + cell) * self.directions
    }

    fn forbid(&mut self, start: Cell, walk: Walk) {
        let mut directions = walk.directions();
        let last = directions.next_back().expect("it has a better twin");
        let mut row = self.root(start);
        for direction in directions {
            if self.rows[row + direction] == UNSET {
                self.rows[row + direction] = self.rows.len() as State;
                self.rows.resize(self.rows.len() + self.directions, UNSET);
            }
            row = self.rows[row + direction] as usize;
        }
        self.rows[row + last] = PRUNED;
    }

    /// Sends each unset transition where the longest proper suffix goes. States are numbered
    /// anew, breadth first, which keeps the busy shallow ones together in the cache.
    async fn into_rows(self) -> Vec<State> {
        let cells = 0..self.grid.shape().cell_count();
        let mut queue: VecDeque<_> =
            cells.clone().map(|cell| (self.root(cell), Err(cell))).collect();
        let mut rows = vec![PRUNED; self.directions];
        let mut next_row = self.root(cells.end);
        while let Some((row, suffix)) = queue.pop_front() {
            for (direction, step) in self.grid.steps().iter().enumerate() {
                let fallback = match suffix {
                    Ok(suffix_row) => rows[suffix_row + direction],
                    Err(cell) if usize::from(step[cell]) == cell => PRUNED,
                    Err(cell) => self.root(step[cell].into()) as State,
                };
                rows.push(match (self.rows[row + direction], fallback) {
                    (PRUNED, _) | (_, PRUNED) => PRUNED,
                    (UNSET, _) => fallback,
                    (child, _) => {
                        queue.push_back((child as usize, Ok(fallback as usize)));
                        next_row += self.directions;
                        (next_row - self.directions) as State
                    }
                });
            }
            if rows.len().is_multiple_of(4096) {
                yield_now().await;
            }
        }
        rows
    }
}
