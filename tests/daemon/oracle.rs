//! Seeded puzzles, and their answers by plain breadth-first search.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::sync::LazyLock;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A solvable square board, for the goal `last`.
pub fn shuffled(side: usize, seed: u64) -> Vec<i64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut cells: Vec<i64> = (0..(side * side) as i64).collect();
    loop {
        cells.shuffle(&mut rng);
        // Each move is one swap, and changes the blank's distance from its goal cell by one.
        let blank = cells.iter().position(|&cell| cell == 0).unwrap();
        if (swaps_to_goal(cells.clone()) + blank / side + blank % side).is_multiple_of(2) {
            return cells;
        }
    }
}

fn swaps_to_goal(mut cells: Vec<i64>) -> usize {
    let (count, mut swaps) = (cells.len(), 0);
    for cell in 0..count {
        while let home = (cells[cell] as usize + count - 1) % count
            && home != cell
        {
            cells.swap(cell, home);
            swaps += 1;
        }
    }
    swaps
}

/// The length of an 8-puzzle's shortest solution.
pub fn eight_distance(cells: &[i64]) -> u64 {
    static DISTANCES: LazyLock<HashMap<[u8; 9], u64>> = LazyLock::new(|| {
        distances([1, 2, 3, 4, 5, 6, 7, 8, 0], |board| {
            let blank = board.iter().position(|&cell| cell == 0).unwrap();
            let slide = |tile| {
                let mut next = board;
                next.swap(blank, tile);
                next
            };
            neighbours(3, blank).map(slide).collect()
        })
    });
    DISTANCES[&std::array::from_fn(|cell| cells[cell] as u8)]
}

/// A square Huarong Dao board.
pub struct Floor {
    pub side: usize,
    pub movable: Vec<bool>,
}

impl Floor {
    /// About one cell in seven is fixed.
    pub fn random(side: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        Self { side, movable: (0..side * side).map(|_| rng.random_ratio(6, 7)).collect() }
    }

    /// Valid queries, each the cells of a blank, a piece and a target.
    pub fn queries(&self, count: usize, seed: u64) -> Vec<[usize; 3]> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        std::iter::repeat_with(|| [(); 3].map(|()| rng.random_range(0..self.movable.len())))
            .filter(|&[blank, piece, _]| {
                blank != piece && self.movable[blank] && self.movable[piece]
            })
            .take(count)
            .collect()
    }

    pub fn distance(&self, [blank, piece, target]: [usize; 3]) -> Option<u64> {
        let cells = self.movable.len();
        let mut seen = vec![false; cells * cells];
        let mut queue = VecDeque::from([(blank, piece, 0)]);
        while let Some((blank, piece, length)) = queue.pop_front() {
            if piece == target {
                return Some(length);
            }
            for next in neighbours(self.side, blank).filter(|&next| self.movable[next]) {
                let piece = if next == piece { blank } else { piece };
                if !std::mem::replace(&mut seen[next * cells + piece], true) {
                    queue.push_back((next, piece, length + 1));
                }
            }
        }
        None
    }
}

fn distances<S: Copy + Eq + Hash>(start: S, next: impl Fn(S) -> Vec<S>) -> HashMap<S, u64> {
    let (mut found, mut queue) = (HashMap::from([(start, 0)]), VecDeque::from([(start, 0)]));
    while let Some((state, length)) = queue.pop_front() {
        for state in next(state) {
            if let Entry::Vacant(entry) = found.entry(state) {
                queue.push_back((state, *entry.insert(length + 1)));
            }
        }
    }
    found
}

pub fn neighbours(side: usize, cell: usize) -> impl Iterator<Item = usize> {
    let (row, column) = (cell / side, cell % side);
    let vertical = [(row > 0).then(|| cell - side), (row + 1 < side).then(|| cell + side)];
    let horizontal = [(column > 0).then(|| cell - 1), (column + 1 < side).then(|| cell + 1)];
    vertical.into_iter().chain(horizontal).flatten()
}
