//! Move pruning with a finite-state machine (Taylor and Korf, 1993).
//!
//! Among the sequences of blank moves that lead from one cell to the same board, the *canonical*
//! one is the shortest, with ties broken by comparing directions lexicographically. The others are
//! *duplicates*. The automaton rejects every path that contains a known duplicate.
//!
//! This keeps a shortest solution. If the canonical solution contained a duplicate, replacing that
//! with its canonical sequence would give a shorter or lexicographically smaller solution, which is
//! a contradiction. The argument holds for any set of known duplicates, so searches with different
//! automata all keep the same solution and can share one proof.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, PerCell};
use crate::runtime::HugePages;
use crate::runtime::{MemoryBudget, yield_now};

/// Reads the blank's moves, and reaches [`PRUNED`] as soon as they end in a known duplicate.
#[derive(Clone)]
pub(crate) struct PruningAutomaton {
    /// A row for each state, with the next state for each direction.
    pub(super) rows: std::sync::Arc<HugePages>,
    pub(super) directions: usize,
}

/// A state of a [`PruningAutomaton`]: the offset of its row.
pub(crate) type AutomatonState = u32;

/// The state after a move that leaves the board or completes a duplicate.
pub(crate) const PRUNED: AutomatonState = 0;

impl PruningAutomaton {
    /// The state of a blank that has not moved yet.
    pub fn start(&self, blank: Cell) -> AutomatonState {
        ((1 + blank) * self.directions) as AutomatonState
    }

    /// The rows of all states, one after another.
    #[inline(always)]
    pub fn rows(&self) -> &[AutomatonState] {
        bytemuck::cast_slice(self.rows.bytes())
    }
}

/// Directions in four bits each after a leading 1, the last move lowest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MoveSequence(u128);

impl MoveSequence {
    const EMPTY: Self = Self(1);
    const MAX_LEN: u32 = 31;

    fn len(self) -> u32 {
        self.0.ilog2() / 4
    }

    fn followed_by(self, direction: usize) -> Self {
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

pub(super) const SCRATCH_BYTES_PER_BOARD: u64 = 400;

/// The rows of an automaton with the duplicates that a breadth-first search of `boards` boards
/// finds from each cell. None if memory is lacking.
pub(super) async fn build(
    grid: &Bitboard,
    boards: usize,
    memory: &MemoryBudget,
) -> Option<HugePages> {
    let _reservation = memory.reserve(boards as u64 * SCRATCH_BYTES_PER_BOARD)?;
    let mut duplicates = Vec::new();
    for start in 0..grid.shape().cell_count() {
        duplicates.push(find_duplicates(grid, start, boards).await);
    }
    let mut trie = DuplicateTrie::new(grid);
    for (start, sequences) in duplicates.iter().enumerate() {
        for (count, &sequence) in sequences.iter().enumerate() {
            let first = sequence.directions().next().expect("a duplicate has at least one move");
            let is_minimal = !duplicates[usize::from(grid.steps()[first][start])]
                .contains(&sequence.without_first());
            if is_minimal {
                trie.forbid(start, sequence);
            }
            if count % 1024 == 0 {
                yield_now().await;
            }
        }
    }
    let rows = trie.into_rows().await;
    let mut pages = HugePages::zeroed(rows.len() / 2, memory)?;
    pages.bytes_mut().copy_from_slice(bytemuck::cast_slice(&rows));
    Some(pages)
}

/// The duplicates from `start` whose proper prefixes are all canonical. A move followed by its
/// inverse is listed only at length 2, since longer sequences that end so contain that one.
async fn find_duplicates(grid: &Bitboard, start: Cell, boards: usize) -> FxHashSet<MoveSequence> {
    let identity: PerCell = std::array::from_fn(|cell| cell as u8);
    let mut seen =
        FxHashSet::with_capacity_and_hasher(boards + grid.steps().len(), Default::default());
    seen.insert(identity);
    let mut queue = VecDeque::from([(MoveSequence::EMPTY, identity, start)]);
    let mut duplicates = FxHashSet::default();
    for count in 0_usize.. {
        let Some((sequence, board, blank)) = queue.pop_front() else { break };
        if sequence.len() == MoveSequence::MAX_LEN || (seen.len() >= boards && sequence.len() > 1) {
            break;
        }
        let inverse =
            sequence.directions().next_back().filter(|_| sequence.len() > 1).map(|last| last ^ 1);
        for (direction, step) in grid.steps().iter().enumerate() {
            let (next, mut board) = (usize::from(step[blank]), board);
            if next == blank || Some(direction) == inverse {
                continue;
            }
            board.swap(blank, next);
            if seen.insert(board) {
                queue.push_back((sequence.followed_by(direction), board, next));
            } else {
                duplicates.insert(sequence.followed_by(direction));
            }
        }
        if count % 512 == 0 {
            yield_now().await;
        }
    }
    duplicates
}

/// A trie of duplicates, with a root for each cell. It becomes an Aho-Corasick automaton.
struct DuplicateTrie<'g> {
    grid: &'g Bitboard,
    directions: usize,
    rows: Vec<AutomatonState>,
}

const UNSET: AutomatonState = AutomatonState::MAX;

impl<'g> DuplicateTrie<'g> {
    fn new(grid: &'g Bitboard) -> Self {
        let directions = grid.steps().len();
        let mut rows = vec![PRUNED; directions];
        rows.resize((1 + grid.shape().cell_count()) * directions, UNSET);
        Self { grid, directions, rows }
    }

    fn root(&self, cell: Cell) -> usize {
        (1 + cell) * self.directions
    }

    fn forbid(&mut self, start: Cell, sequence: MoveSequence) {
        let mut directions = sequence.directions();
        let last = directions.next_back().expect("a duplicate has at least one move");
        let mut row = self.root(start);
        for direction in directions {
            if self.rows[row + direction] == UNSET {
                self.rows[row + direction] = self.rows.len() as AutomatonState;
                self.rows.resize(self.rows.len() + self.directions, UNSET);
            }
            row = self.rows[row + direction] as usize;
        }
        self.rows[row + last] = PRUNED;
    }

    /// Sends each unset transition to where the longest proper suffix goes. States are renumbered
    /// breadth first, which keeps the often used shallow ones together in the processor's cache.
    async fn into_rows(self) -> Vec<AutomatonState> {
        let cells = 0..self.grid.shape().cell_count();
        // A row, and the new row of its longest proper suffix. A root has `Err(its cell)` instead.
        let mut queue: VecDeque<_> =
            cells.clone().map(|cell| (self.root(cell), Err(cell))).collect();
        let mut rows = vec![PRUNED; self.directions];
        let mut next_row = self.root(cells.end);
        while let Some((row, suffix)) = queue.pop_front() {
            for (direction, step) in self.grid.steps().iter().enumerate() {
                let fallback = match suffix {
                    Ok(suffix_row) => rows[suffix_row + direction],
                    Err(cell) if usize::from(step[cell]) == cell => PRUNED,
                    Err(cell) => self.root(step[cell].into()) as AutomatonState,
                };
                rows.push(match (self.rows[row + direction], fallback) {
                    (PRUNED, _) | (_, PRUNED) => PRUNED,
                    (UNSET, _) => fallback,
                    (child, _) => {
                        queue.push_back((child as usize, Ok(fallback as usize)));
                        next_row += self.directions;
                        (next_row - self.directions) as AutomatonState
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
