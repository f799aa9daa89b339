//! All boards at some distances, for puzzles small enough to list.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::rng::SeededRng;
use crate::puzzle::{Board, Content};

/// As many as the 8-puzzle has. Breadth-first search lists them in milliseconds.
const MAX_ARRANGEMENTS: u64 = 362_880;

/// Four bits a cell, each an index into the kinds of content.
type Packed = u64;

/// One layer of a breadth-first search from the goal.
#[derive(Debug)]
pub(super) struct BoardLayer {
    /// The blank first. [`Content::Any`] stands for every tile that the goal does not name.
    kinds: Vec<Content>,
    /// Sorted, so that a pick does not depend on the order of discovery.
    boards: Vec<Packed>,
}

impl BoardLayer {
    /// The layers at those of `distances` that have boards. None if the puzzle is too large. If no
    /// board is that far, the error is the greatest distance.
    pub fn at(
        distances: &RangeInclusive<u64>,
        goal_board: &Board,
    ) -> Option<Result<Vec<Self>, u64>> {
        let (shape, goal) = (goal_board.shape(), goal_board.cells());
        if goal.len() > 16 {
            return None;
        }
        let mut solved = vec![goal.to_vec()];
        if !goal.contains(&Content::Blank) {
            let with_blank = |cell| [&goal[..cell], &[Content::Blank], &goal[cell + 1..]].concat();
            solved = goal_board.find(Content::Any).map(with_blank).collect();
        }
        if count_arrangements(&solved[0]) > MAX_ARRANGEMENTS {
            return None;
        }
        let kinds = [&Content::Blank].into_iter().chain(&solved[0]).copied().unique().collect_vec();
        let pack = |cells: &Vec<Content>| {
            let kind = |content| kinds.iter().position(|kind| kind == content).unwrap_or_default();
            cells.iter().rev().fold(0, |packed, content| packed << 4 | kind(content) as Packed)
        };
        let edges = (0..goal.len())
            .flat_map(|cell| shape.neighbours(cell).map(move |next| (cell, next)))
            .filter(|&(a, b)| a < b && goal[a] != Content::Fixed && goal[b] != Content::Fixed)
            .collect_vec();

        let (mut previous, mut boards) =
            (Vec::new(), solved.iter().map(pack).sorted().collect_vec());
        let mut layers = Vec::new();
        for reached in 0.. {
            if distances.contains(&reached) {
                layers.push(Self { kinds: kinds.clone(), boards: boards.clone() });
            }
            if reached == *distances.end() {
                break;
            }
            let mut next = boards.iter().flat_map(|&board| successors(board, &edges)).collect_vec();
            next.sort_unstable();
            next.dedup();
            next.retain(|board| {
                previous.binary_search(board).is_err() && boards.binary_search(board).is_err()
            });
            if next.is_empty() {
                return Some(if layers.is_empty() { Err(reached) } else { Ok(layers) });
            }
            previous = std::mem::replace(&mut boards, next);
        }
        Some(Ok(layers))
    }

    /// A random board of the layer, with `?` for the tiles that the goal does not name.
    pub fn pick(&self, goal: &Board, rng: &mut SeededRng) -> Board {
        let packed = self.boards[rng.below(self.boards.len())];
        goal.refilled(|cell| self.kinds[kind_on(packed, cell) as usize])
    }
}

fn kind_on(board: Packed, cell: usize) -> Packed {
    board >> (4 * cell) & 15
}

fn successors(board: Packed, edges: &[(usize, usize)]) -> impl Iterator<Item = Packed> {
    edges.iter().filter_map(move |&(a, b)| {
        let (on_a, on_b) = (kind_on(board, a), kind_on(board, b));
        let tile = on_a | on_b;
        ((on_a == 0) != (on_b == 0)).then_some(board ^ tile << (4 * a) ^ tile << (4 * b))
    })
}

/// The multinomial coefficient n! / (k1! k2! ...) of the cells that are not fixed.
fn count_arrangements(cells: &[Content]) -> u64 {
    let factorial = |count: usize| (1..=count as u64).product::<u64>();
    let copies = cells.iter().filter(|&&content| content != Content::Fixed).counts();
    factorial(copies.values().sum()) / copies.into_values().map(factorial).product::<u64>()
}
