//! The assignment bound on the moves of one class of interchangeable pieces:
//!
//! ```text
//! the minimum, over one-to-one maps m from homes to pieces, of the sum of dist(m(home), home)
//! ```
//!
//! It is admissible because a solution ends with a different piece on each home, which is such a
//! map, and a move takes one piece of the class at most one step.

use itertools::{EitherOrBoth, Itertools};

use super::distances::Distances;
use super::piece_space::PieceSpace;
use super::state_space::Vertex;

/// The Hungarian method takes about homes² × pieces steps. Above this, a weaker bound is used.
pub(super) const MAX_HUNGARIAN_STEPS: usize = 1 << 13;

/// Buffers that are kept between calls.
#[derive(Default)]
pub(super) struct AssignmentSolver {
    pieces: Vec<Vertex>,
    homes: Vec<Vertex>,
    columns: Vec<PieceColumn>,
    home_potentials: Vec<i32>,
    /// The pieces and the homes in each layer across one axis.
    layer_counts: Vec<(u32, u32)>,
}

/// A piece's column of the cost matrix, in the Hungarian method. The rows are the homes.
#[derive(Clone, Copy, Default)]
struct PieceColumn {
    potential: i32,
    home: Option<usize>,
    slack: i32,
    previous: usize,
    is_visited: bool,
}

impl AssignmentSolver {
    /// A lower bound that is 0 only if every home has a piece. Both lists are sorted.
    #[inline]
    pub fn bound(&mut self, pieces: &[Vertex], homes: &[Vertex], distances: &Distances) -> u32 {
        if homes.len() <= 1 {
            let nearest =
                |&home| pieces.iter().map(|&vertex| distances.between(vertex, home)).min();
            return homes.first().and_then(nearest).unwrap_or(0);
        }
        // By the triangle inequality, a piece that is on a home may as well stay.
        self.pieces.clear();
        self.homes.clear();
        for pair in pieces.iter().merge_join_by(homes, Ord::cmp) {
            match pair {
                EitherOrBoth::Left(&piece) => self.pieces.push(piece),
                EitherOrBoth::Right(&home) => self.homes.push(home),
                EitherOrBoth::Both(..) => {}
            }
        }
        if self.homes.len().pow(2) * self.pieces.len() <= MAX_HUNGARIAN_STEPS {
            self.hungarian(distances)
        } else {
            // Each unfilled home also takes at least one move.
            self.cut_crossings(&distances.space).max(self.homes.len() as u32)
        }
    }

    /// The exact minimum, by shortest augmenting paths with potentials.
    fn hungarian(&mut self, distances: &Distances) -> u32 {
        let Self { pieces, homes, columns, home_potentials, .. } = self;
        // One more column holds the home that is being matched.
        let root = pieces.len();
        columns.clear();
        columns.resize(root + 1, PieceColumn::default());
        home_potentials.clear();
        home_potentials.resize(homes.len(), 0);
        for new_home in 0..homes.len() {
            for column in columns.iter_mut() {
                (column.slack, column.is_visited) = (i32::MAX, false);
            }
            columns[root].home = Some(new_home);
            let mut current = root;
            while let Some(home) = columns[current].home {
                columns[current].is_visited = true;
                let (mut least, mut next) = (i32::MAX, root);
                for (piece, column) in columns.iter_mut().enumerate().filter(|(_, c)| !c.is_visited)
                {
                    let cost = distances.between(pieces[piece], homes[home]) as i32;
                    let slack = cost - home_potentials[home] - column.potential;
                    if slack < column.slack {
                        (column.slack, column.previous) = (slack, current);
                    }
                    (least, next) = (least, next).min((column.slack, piece));
                }
                for column in columns.iter_mut() {
                    match column.home.filter(|_| column.is_visited) {
                        Some(home) => {
                            home_potentials[home] += least;
                            column.potential -= least;
                        }
                        None => column.slack -= least,
                    }
                }
                current = next;
            }
            while current != root {
                let previous = columns[current].previous;
                columns[current].home = columns[previous].home;
                current = previous;
            }
        }
        columns[root].potential.unsigned_abs()
    }

    /// The sum, over both sides of every cut between two layers, of max(0, homes - pieces).
    ///
    /// It is admissible because that many pieces must cross the cut, and a move crosses one cut.
    fn cut_crossings(&mut self, space: &PieceSpace) -> u32 {
        let Self { pieces, homes, layer_counts, .. } = self;
        let mut crossings = 0;
        for (axis, &side) in space.grid.shape().sides().iter().enumerate() {
            let layer = |vertex: Vertex| usize::from(space.coordinates(vertex)[axis]);
            layer_counts.clear();
            layer_counts.resize(side, (0, 0));
            pieces.iter().for_each(|&piece| layer_counts[layer(piece)].0 += 1);
            homes.iter().for_each(|&home| layer_counts[layer(home)].1 += 1);
            let (mut supply, mut demand) = (0, 0u32);
            for (more_supply, more_demand) in &*layer_counts {
                (supply, demand) = (supply + more_supply, demand + more_demand);
                let beyond =
                    (homes.len() as u32 - demand).saturating_sub(pieces.len() as u32 - supply);
                crossings += demand.saturating_sub(supply) + beyond;
            }
        }
        crossings
    }
}
