//! The score by which a [trip beam](super::trip_beam) ranks boards. It is no lower bound:
//!
//! ```text
//! score = the sum, over the tracked tiles, of the cost of the way home and of the nearest blank
//!         + a weight for each unfilled home + the learned score
//! ```
//!
//! When a tile moves, it exchanges homes with an equal tile if that lowers the score.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::super::eval::Evaluator;
use super::beam_moves::BeamMove;
use super::home_costs::{Home, HomeCosts, Radii, UNIT};
use super::learned::LearnedScore;
use super::tuning::Tuning;
use crate::search::astar::context::SearchContext;
use crate::search::astar::piece_space::{BLANKS, PieceSpace};
use crate::search::astar::state_space::Vertex;

/// The nearest blanks are left out above this many pairs of a blank and a tile.
const MAX_PAIRS: usize = 1 << 14;

/// Lower than the score of any other board.
const GOAL_SCORE: i64 = -1 << 46;

/// Sums over the pieces of a board, which a move changes only a little.
#[derive(Clone, Copy)]
pub(super) struct Totals {
    pub hash: u64,
    /// The score without the blanks' part.
    pub cost: i64,
    /// The homes, those of blanks included, that lack their piece.
    pub unfilled: u16,
}

/// A *board* is the vertex of every piece, the home of every piece, and the learned score's part.
pub(super) struct Scorer<'a> {
    space: &'a PieceSpace,
    pub costs: HomeCosts<'a>,
    learned: Option<LearnedScore<'a>>,
    /// Those of the [`Tuning`], in [`UNIT`]s.
    unfilled_weight: i64,
    blank_weight: i64,
    behind_weight: i64,
    /// The class that the goal wants on each vertex.
    wanted: Vec<Option<u16>>,
    /// Random numbers for the hash: one for each vertex, and then one for each class.
    keys: Vec<u64>,
    /// One for each tile of the parent that is not home.
    nearest: Vec<NearestBlanks>,
}

/// The cost and the index of the two blanks that cost a tile least. A missing second one has the
/// greatest cost.
struct NearestBlanks {
    tile: u16,
    blanks: [(i64, u16); 2],
}

impl<'a> Scorer<'a> {
    pub fn new(space: &'a PieceSpace, radii: &'a Radii, tuning: Tuning) -> Self {
        let mut wanted = vec![None; space.vertex_count()];
        for (class, index) in space.classes.iter().zip(0..) {
            class.homes.iter().for_each(|&home| wanted[usize::from(home)] = Some(index));
        }
        let (keys, in_units) =
            (0..wanted.len() + space.classes.len(), |moves| (UNIT * moves) as i64);
        let pairs = space.blanks(&space.start).len() * space.tiles(&space.start).len();
        Self {
            space,
            costs: HomeCosts::new(radii, tuning.radius_weight, tuning.exponent),
            learned: tuning.learned_variant.map(|variant| LearnedScore::new(space, variant)),
            unfilled_weight: in_units(tuning.unfilled_weight),
            blank_weight: if pairs <= MAX_PAIRS { in_units(tuning.blank_weight) } else { 0 },
            behind_weight: in_units(tuning.behind_weight),
            wanted,
            keys: keys.map(|index| xxh3_64_with_seed(&index.to_le_bytes(), tuning.seed)).collect(),
            nearest: Vec::new(),
        }
    }

    /// An upper estimate of the bytes that a beam needs however narrow it is.
    pub fn bytes(&self) -> usize {
        let shape = self.space.grid.shape();
        64 * shape.cell_count() + self.learned.as_ref().map_or(0, |_| Evaluator::bytes(shape))
    }

    pub fn board_len(&self) -> usize {
        2 * self.space.start.len() + self.learned.as_ref().map_or(0, |learned| learned.start.len())
    }

    /// The board of the start, and its totals. Only differences in cost mean anything.
    pub async fn start(&self, context: &mut SearchContext) -> (Vec<u16>, Totals) {
        let (space, homes) = (self.space, self.costs.assign(self.space, context).await);
        let unfilled = (space.vertex_count() - space.free.len()) as u16;
        let mut totals = Totals { hash: 0, cost: 0, unfilled };
        for (&vertex, &class) in space.start.iter().zip(&space.class_of_piece) {
            totals.hash ^= self.key(class, vertex);
            totals.unfilled -= self.fills(class, vertex);
        }
        let learned = self.learned.as_ref().map_or(&[][..], |learned| &learned.start);
        ([&space.start[..], &homes, learned].concat(), totals)
    }

    /// Makes a move in which the tile exchanges homes with `partner`.
    pub fn apply(&self, board: &mut [u16], next: BeamMove, partner: u16) {
        let (pieces, rest) = board.split_at_mut(self.space.start.len());
        if let Some(tile) = next.tile.map(usize::from) {
            rest.swap(tile, partner.into());
            if let Some(learned) = &self.learned {
                learned.slide(&mut rest[pieces.len()..], pieces[tile], next.to);
            }
        }
        next.apply(pieces);
    }

    /// Prepares to score the children of a board. Returns how many pairs of pieces it compared.
    pub fn set_parent(&mut self, board: &[u16]) -> usize {
        let (pieces, homes) = board.split_at(self.space.start.len());
        let blanks = self.space.blanks(pieces);
        self.nearest.clear();
        for tile in (blanks.len()..pieces.len()).take_while(|_| self.blank_weight > 0) {
            if self.costs.get(pieces[tile], homes[tile]) == 0 {
                continue;
            }
            let mut best = [(i64::MAX, 0); 2];
            for (&vertex, blank) in blanks.iter().zip(0..) {
                let entry = (self.blank_cost(vertex, pieces[tile], homes[tile]), blank);
                best =
                    if entry < best[0] { [entry, best[0]] } else { [best[0], best[1].min(entry)] };
            }
            self.nearest.push(NearestBlanks { tile: tile as u16, blanks: best });
        }
        self.nearest.len() * blanks.len()
    }

    pub fn hash_after(&self, board: &[u16], totals: Totals, next: BeamMove) -> u64 {
        self.shifts(board, next).fold(totals.hash, |hash, (class, from, to)| {
            hash ^ self.key(class, from) ^ self.key(class, to)
        })
    }

    /// The totals after a move, and the piece with which its tile exchanges homes. The hash is left
    /// as it is, since the caller has the new one already.
    pub fn totals_after(
        &self,
        board: &mut [u16],
        mut totals: Totals,
        next: BeamMove,
    ) -> (Totals, u16) {
        let (board, learned_part) = board.split_at_mut(2 * self.space.start.len());
        let (pieces, homes) = board.split_at(self.space.start.len());
        for (class, from, to) in self.shifts(board, next) {
            let (emptied, filled) = (self.fills(class, from), self.fills(class, to));
            totals.unfilled = totals.unfilled + emptied - filled;
            totals.cost += self.unfilled_weight * (i64::from(emptied) - i64::from(filled));
        }
        let Some(tile) = next.tile.map(usize::from) else { return (totals, 0) };
        if let Some(learned) = &self.learned {
            totals.cost += learned.change(learned_part, pieces[tile], next.to);
        }
        let class = &self.space.classes[self.space.class_of_piece[tile]].pieces;
        let (vertices, class_homes) = (&pieces[class.clone()], &homes[class.clone()]);
        let (other, cost) =
            self.costs.best_exchange(tile - class.start, next.to, vertices, class_homes);
        totals.cost += cost - self.costs.get(pieces[tile], homes[tile]);
        (totals, (class.start + other) as u16)
    }

    /// The score of a child of the parent, given the result of [`Self::totals_after`].
    pub fn score_after(&self, board: &[u16], next: BeamMove, totals: Totals, partner: u16) -> i64 {
        if totals.unfilled == 0 {
            return GOAL_SCORE;
        }
        let (pieces, homes) = board.split_at(self.space.start.len());
        let (mut score, end, home) =
            (totals.cost, next.blank_end(pieces), homes[usize::from(partner)]);
        if self.blank_weight > 0 && next.tile.is_some() && self.costs.get(next.to, home) > 0 {
            // Only blanks that were near the tile before its step are considered.
            let before = self.nearest.iter().find(|it| Some(it.tile) == next.tile);
            let others = before.iter().flat_map(|it| it.blanks).filter(|it| it.1 != next.blank);
            let costs =
                others.map(|(_, blank)| self.blank_cost(pieces[usize::from(blank)], next.to, home));
            score += costs.fold(self.blank_cost(end, next.to, home), i64::min);
        }
        for nearest in self.nearest.iter().filter(|it| Some(it.tile) != next.tile) {
            let tile = usize::from(nearest.tile);
            let (unmoved, _) = nearest.blanks[usize::from(nearest.blanks[0].1 == next.blank)];
            score += unmoved.min(self.blank_cost(end, pieces[tile], homes[tile]));
        }
        score
    }

    #[inline]
    fn blank_cost(&self, blank: Vertex, tile: Vertex, home: Home) -> i64 {
        /// The cost of one cell of radius.
        const CELL: i64 = 4 * UNIT as i64;
        let steps = self.space.distance(blank, tile);
        let behind = (self.costs.get(blank, home) - self.costs.get(tile, home)).clamp(-CELL, CELL);
        self.blank_weight * i64::from(steps) + self.behind_weight * behind / CELL
    }

    /// The class of each piece that a move shifts, with where it starts and ends.
    fn shifts(
        &self,
        pieces: &[Vertex],
        next: BeamMove,
    ) -> impl Iterator<Item = (usize, Vertex, Vertex)> {
        let blank = (BLANKS, pieces[usize::from(next.blank)], next.blank_end(pieces));
        let shift = |tile: usize| (self.space.class_of_piece[tile], pieces[tile], next.to);
        [blank].into_iter().chain(next.tile.map(usize::from).map(shift))
    }

    fn fills(&self, class: usize, vertex: Vertex) -> u16 {
        (self.wanted[usize::from(vertex)] == Some(class as u16)).into()
    }

    /// What a piece adds to the hash: the folded product of two keys.
    fn key(&self, class: usize, vertex: Vertex) -> u64 {
        let [a, b] = [self.wanted.len() + class, vertex.into()].map(|at| u128::from(self.keys[at]));
        ((a * b) >> 64) as u64 ^ (a * b) as u64
    }
}
