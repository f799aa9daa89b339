//! Instance-dependent pattern databases (PDBs). They are built for one goal and one set of fixed
//! cells, so unlike those of IDA* they are not cached.
//!
//! A pattern is a list of classes, and its PDB holds the exact distance to the goal of every
//! placement of their pieces. There are two kinds:
//!
//! - If the pattern includes the blanks, all other tiles become equal. Every real move is one
//!   abstract move, so PDB(state) <= the number of moves.
//! - Otherwise everything else is taken off the board. Every real move of one of the pattern's
//!   tiles is one abstract move, and other moves change nothing. So PDB(state) <= the number of
//!   moves of those tiles, and the PDBs of disjoint patterns can be added.
//!
//! A distance above 254 is stored as 254, which is still admissible.

use std::ops::Range;

use itertools::Itertools;

use super::context::SearchContext;
use super::piece_space::{BLANKS, PieceSpace, move_piece};
use super::state_space::Vertex;
use crate::pdb::binomial;
use crate::runtime::Reservation;

/// How many entries are built in the time that A* takes to expand one node.
pub(super) const ENTRIES_PER_NODE: u64 = 4;

const MAX_PATTERN_PIECES: usize = 16;
const MAX_ADDITIVE_PDBS: usize = 8;

/// The most entries that one PDB has, in each tier.
const TIER_SIZES: [u64; 4] = [1 << 16, 1 << 20, 1 << 24, 1 << 28];

const UNREACHED: u8 = u8::MAX;

/// The patterns of some PDBs that are used together, and their total size.
#[derive(PartialEq)]
pub(super) struct PdbTier {
    pub patterns: Vec<Vec<usize>>,
    pub entries: u64,
}

/// Ever stronger tiers, of at most `max_entries` each.
pub(super) fn tiers(space: &PieceSpace, max_entries: u64) -> Vec<PdbTier> {
    let tier = |size| {
        let mut patterns = group_classes(space, &[BLANKS], size);
        let is_perfect = matches!(&patterns[..], [all] if all.len() == space.classes.len());
        if !is_perfect {
            // If every tile is tracked, a pattern with the blanks covers too few of them to help.
            patterns.truncate(if space.has_untracked_tiles() { MAX_ADDITIVE_PDBS / 2 } else { 0 });
            let mut additive = group_classes(space, &[], size);
            // For a single tile, a PDB knows no more than the assignment bound.
            additive
                .retain(|pattern| pattern.len() > 1 || space.classes[pattern[0]].pieces.len() > 1);
            patterns.extend(additive.into_iter().take(MAX_ADDITIVE_PDBS));
        }
        PdbTier { entries: patterns.iter().map(|pattern| entries(space, pattern)).sum(), patterns }
    };
    let tiers = TIER_SIZES.into_iter().filter(|size| size / 16 <= max_entries).map(tier);
    tiers.filter(|tier| (1..=max_entries).contains(&tier.entries)).dedup().collect()
}

/// Groups consecutive classes of tiles into patterns of at most `size` entries, each after `base`.
fn group_classes(space: &PieceSpace, base: &[usize], size: u64) -> Vec<Vec<usize>> {
    let mut patterns: Vec<Vec<usize>> = Vec::new();
    for class in (1..space.classes.len()).take(MAX_ADDITIVE_PDBS * MAX_PATTERN_PIECES) {
        let with = |pattern: &[usize]| {
            Some([pattern, &[class]].concat()).filter(|pattern| entries(space, pattern) <= size)
        };
        match patterns.last_mut().and_then(|last| Some((with(last)?, last))) {
            Some((longer, last)) => *last = longer,
            None => patterns.extend(with(base)),
        }
    }
    patterns
}

/// The size of a pattern's PDB: the product, over its classes, of C(vertices, pieces).
pub(super) fn entries(space: &PieceSpace, pattern: &[usize]) -> u64 {
    let counts = pattern.iter().map(|&class| space.classes[class].pieces.len());
    if counts.clone().sum::<usize>() > MAX_PATTERN_PIECES {
        return u64::MAX;
    }
    counts.map(|count| binomial(space.vertex_count(), count)).fold(1, u64::saturating_mul)
}

pub(super) struct InstancePdb {
    /// The indices in a state of the pattern's pieces.
    pieces: Vec<usize>,
    /// What each piece adds to the index on each vertex. A class on the vertices v0 < v1 < ... has
    /// the rank C(v0, 1) + C(v1, 2) + ..., and the ranks are the digits of a mixed-radix number.
    weights: Vec<Vec<u32>>,
    distances: Vec<u8>,
    _reservation: Reservation,
}

impl InstancePdb {
    /// Searches breadth first, backwards from all goal states. None if memory runs out.
    pub async fn build(
        space: &PieceSpace,
        pattern: &[usize],
        context: &mut SearchContext,
    ) -> Option<Self> {
        let mut pdb = Self::allocate(space, pattern, context).await?;
        let width = pdb.pieces.len();
        // For each piece, the indices of its class in an abstract state.
        let mut classes: Vec<Range<usize>> = Vec::new();
        for count in pattern.iter().map(|&class| space.classes[class].pieces.len()) {
            let class = classes.len()..classes.len() + count;
            classes.resize(class.end, class);
        }
        let blanks = if pattern[0] == BLANKS { classes[0].len() } else { 0 };

        let (mut layer, mut next_layer) = (BfsLayer::new(context), BfsLayer::new(context));
        for state in goal_states(space, pattern) {
            if state.iter().array_combinations().all(|[a, b]| a != b) {
                pdb.visit(&state, 0, &mut layer)?;
            }
            context.counter.spend(2).await;
        }
        let mut depth = 0;
        while !layer.vertices.is_empty() {
            depth = (depth + 1).min(UNREACHED - 1);
            for state in layer.vertices.chunks_exact(width) {
                for mover in 0..if blanks > 0 { blanks } else { width } {
                    for &to in space.neighbours(state[mover]) {
                        let next = &mut [0; MAX_PATTERN_PIECES][..width];
                        next.copy_from_slice(state);
                        match state.iter().position(|&vertex| vertex == to) {
                            None => {}
                            Some(tile) if blanks > 0 && tile >= blanks => {
                                move_piece(next, &classes[tile], tile, state[mover]);
                            }
                            Some(_) => continue,
                        }
                        move_piece(next, &classes[mover], mover, to);
                        pdb.visit(next, depth, &mut next_layer)?;
                    }
                }
                context.counter.spend(2).await;
            }
            std::mem::swap(&mut layer, &mut next_layer);
            next_layer.vertices.clear();
        }
        Some(pdb)
    }

    /// A lower bound on the moves from `state`, or none if it cannot reach the goal.
    #[inline]
    pub fn get(&self, state: &[Vertex]) -> Option<u32> {
        let distance = self.distances[self.index(self.pieces.iter().map(|&piece| state[piece]))];
        (distance != UNREACHED).then_some(distance.into())
    }

    async fn allocate(
        space: &PieceSpace,
        pattern: &[usize],
        context: &mut SearchContext,
    ) -> Option<Self> {
        let size = entries(space, pattern) as usize;
        let width: usize = pattern.iter().map(|&class| space.classes[class].pieces.len()).sum();
        let _reservation = context.try_reserve((size + 4 * width * space.vertex_count()) as u64)?;
        let (mut pieces, mut weights, mut stride) = (Vec::new(), Vec::new(), 1);
        for class in pattern.iter().map(|&class| &space.classes[class]) {
            for (rank, piece) in class.pieces.clone().enumerate() {
                let weight = |vertex| binomial(vertex, rank + 1).saturating_mul(stride) as u32;
                pieces.push(piece);
                weights.push((0..space.vertex_count()).map(weight).collect());
                context.counter.spend(space.vertex_count() / 8).await;
            }
            stride *= binomial(space.vertex_count(), class.pieces.len());
        }
        let mut distances = Vec::with_capacity(size);
        while distances.len() < size {
            distances.resize(size.min(distances.len() + 4096), UNREACHED);
            context.counter.spend(32).await;
        }
        Some(Self { pieces, weights, distances, _reservation })
    }

    #[inline]
    fn index(&self, vertices: impl Iterator<Item = Vertex>) -> usize {
        vertices.zip(&self.weights).map(|(at, weights)| weights[usize::from(at)] as usize).sum()
    }

    #[inline]
    fn visit(&mut self, state: &[Vertex], depth: u8, layer: &mut BfsLayer) -> Option<()> {
        let index = self.index(state.iter().copied());
        if self.distances[index] == UNREACHED {
            self.distances[index] = depth;
            layer.push(state)?;
        }
        Some(())
    }
}

/// Every class on its homes, with its surplus pieces on any free vertices. Two classes may get the
/// same vertex; the caller skips such states.
fn goal_states(space: &PieceSpace, pattern: &[usize]) -> impl Iterator<Item = Vec<Vertex>> {
    let placements = pattern.iter().map(|&class| {
        let class = &space.classes[class];
        let extras =
            space.free.iter().copied().combinations(class.pieces.len() - class.homes.len());
        extras.map(move |extra| class.homes.iter().copied().merge(extra).collect_vec())
    });
    placements.multi_cartesian_product().map(|classes| classes.concat())
}

/// The abstract states at one depth, concatenated.
struct BfsLayer {
    vertices: Vec<Vertex>,
    reservation: Reservation,
}

impl BfsLayer {
    fn new(context: &SearchContext) -> Self {
        Self { vertices: Vec::new(), reservation: context.memory.empty_reservation() }
    }

    fn push(&mut self, state: &[Vertex]) -> Option<()> {
        if self.vertices.len() + state.len() > self.vertices.capacity() {
            let more = self.vertices.len() / 2 + 16 * state.len();
            self.reservation
                .resize((size_of::<Vertex>() * (self.vertices.len() + more)) as u64)
                .then_some(())?;
            self.vertices.reserve_exact(more);
        }
        self.vertices.extend_from_slice(state);
        Some(())
    }
}
