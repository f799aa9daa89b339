//! The heuristic of A*: the maximum of several admissible bounds. It is 0 exactly on the goal.
//!
//! A move takes one tile and one blank one step each. So bounds on the moves of disjoint classes of
//! tiles can be added, while a bound on the moves of the blanks bounds all moves:
//!
//! ```text
//! sum = the sum, over the classes of tiles, of an assignment bound or an additive PDB
//! h   = max(sum + approach_bound, single_tile_bound, assignment_bound(blanks),
//!           PDBs with blanks, the escort bound)
//! ```
//!
//! Last, h is rounded up to the parity that every solution has, if there is one.

use std::sync::Arc;

use itertools::Itertools;

use super::assignment::{AssignmentSolver, MAX_HUNGARIAN_STEPS};
use super::context::SearchContext;
use super::distances::Distances;
use super::escort_bound::EscortBound;
use super::instance_pdb::{self, InstancePdb};
use super::piece_space::{BLANKS, PieceClass, PieceSpace};
use super::state_space::Vertex;

/// A search of no more nodes than this is not worth building any PDB for.
pub(crate) const NODES_WITHOUT_PDBS: u64 = 1 << 11;

/// With more tracked tiles than this, the additive bound dominates the single-tile bound.
const MAX_TILES_FOR_SINGLE_TILE_BOUND: usize = 12;

/// The bounds that look at every pair of a blank and a tile are skipped above this many pairs.
const MAX_PAIRS: usize = 256;

/// The value of a term if the goal cannot be reached. No sum that includes it fits a `u32`.
const DEAD_END: u64 = 1 << 40;

pub(crate) struct Heuristic {
    pub space: Arc<PieceSpace>,
    distances: Distances,
    /// Each class of tiles belongs to exactly one term.
    terms: Vec<AdditiveTerm>,
    term_of_class: Vec<usize>,
    /// These count every move, so they cannot be added to anything.
    pdbs_with_blanks: Vec<InstancePdb>,
    escort_bound: Option<Box<EscortBound>>,
    is_admissible: bool,
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct HeuristicScratch {
    assignment: AssignmentSolver,
    /// The value of each term in the parent state, and their sum.
    parent_values: Vec<u64>,
    parent_sum: u64,
}

impl HeuristicScratch {
    /// Whether every home of a tile is filled in the parent state.
    pub fn are_tiles_home(&self) -> bool {
        self.parent_sum == 0
    }
}

enum AdditiveTerm {
    /// The assignment bound of this class.
    Assignment(usize),
    Pdb(Box<InstancePdb>),
}

impl Heuristic {
    /// A heuristic that needs no preparation: it has Manhattan distances, and no PDBs.
    pub fn new(space: &Arc<PieceSpace>) -> Self {
        let mut heuristic = Self {
            space: space.clone(),
            distances: Distances::manhattan(space),
            terms: Vec::new(),
            term_of_class: Vec::new(),
            pdbs_with_blanks: Vec::new(),
            escort_bound: None,
            is_admissible: true,
        };
        heuristic.set_terms(Vec::new());
        heuristic
    }

    /// A heuristic whose PDBs take about as long to build as `nodes` take to expand.
    pub async fn for_search_of(
        nodes: u64,
        space: &Arc<PieceSpace>,
        context: &mut SearchContext,
    ) -> Self {
        let mut heuristic = Self::new(space);
        heuristic.measure_distances(context).await;
        let max_entries = (instance_pdb::ENTRIES_PER_NODE * nodes).min(context.max_bytes / 4);
        if nodes > NODES_WITHOUT_PDBS
            && let Some(tier) = instance_pdb::tiers(space, max_entries).pop()
        {
            heuristic.build_pdbs(&tier.patterns, context).await;
        }
        heuristic
    }

    /// Makes it h + sum + `blank_spread`, which is not admissible, for searches that prove nothing.
    /// The maximum alone has wide plateaus: while one tile is far from home, no move of another
    /// changes it.
    pub fn inadmissible(self) -> Self {
        Self { is_admissible: false, ..self }
    }

    pub async fn measure_distances(&mut self, context: &mut SearchContext) {
        self.distances.measure(context).await;
    }

    /// Replaces the PDBs with one for each pattern, as far as they fit in memory.
    pub async fn build_pdbs(&mut self, patterns: &[Vec<usize>], context: &mut SearchContext) {
        self.pdbs_with_blanks.clear();
        self.set_terms(Vec::new());
        let mut additive = Vec::new();
        for pattern in patterns {
            match InstancePdb::build(&self.space, pattern, context).await {
                Some(pdb) if pattern[0] == BLANKS => self.pdbs_with_blanks.push(pdb),
                Some(pdb) => additive.push((&pattern[..], pdb)),
                None => {}
            }
        }
        self.set_terms(additive);
    }

    /// Adds the escort bound if it applies and fits, and gives it `rounds` more to tune its prices.
    pub async fn tune_escort_bound(&mut self, rounds: u32, context: &mut SearchContext) {
        if self.escort_bound.is_none() {
            self.escort_bound = EscortBound::new(&self.space, context).await.map(Box::new);
        }
        if let Some(bound) = &mut self.escort_bound {
            bound.tune(rounds, context).await;
        }
    }

    /// About how long it takes to evaluate a child, in the steps of a `YieldCounter`.
    pub(super) fn steps_per_child(&self) -> usize {
        let (blanks, tiles) =
            (self.space.blanks(&self.space.start), self.space.tiles(&self.space.start));
        let assignments =
            self.space.classes.iter().map(|class| class.homes.len().pow(2) * class.pieces.len());
        let hungarian = assignments.max().unwrap_or(0).min(MAX_HUNGARIAN_STEPS) / 256;
        2 + self.space.start.len() / 8
            + hungarian
            + (blanks.len() * tiles.len()).min(MAX_PAIRS) / 16
    }

    /// The h of any state, or none if it cannot reach the goal. The state becomes the parent.
    pub(super) fn evaluate(&self, state: &[Vertex], scratch: &mut HeuristicScratch) -> Option<u32> {
        self.set_parent(state, scratch);
        self.evaluate_child(state, None, scratch)
    }

    /// Computes the terms of `state`, so that a child needs only the term of the tile that moved.
    pub(super) fn set_parent(&self, state: &[Vertex], scratch: &mut HeuristicScratch) {
        let HeuristicScratch { assignment, parent_values, parent_sum } = scratch;
        parent_values.clear();
        parent_values
            .extend(self.terms.iter().map(|term| self.term_value(term, state, assignment)));
        *parent_sum = parent_values.iter().sum();
    }

    /// The h of a state that differs from the parent only in its blanks and in `moved_class`.
    pub(super) fn evaluate_child(
        &self,
        state: &[Vertex],
        moved_class: Option<usize>,
        scratch: &mut HeuristicScratch,
    ) -> Option<u32> {
        let mut sum = scratch.parent_sum;
        if let Some(term) = moved_class.map(|class| self.term_of_class[class]) {
            sum -= scratch.parent_values[term];
            sum += self.term_value(&self.terms[term], state, &mut scratch.assignment);
        }
        let sum = u32::try_from(sum).ok()?;
        let mut h = sum.max(self.assignment_bound(BLANKS, state, &mut scratch.assignment));
        if sum > 0 {
            h = h.max(sum + self.approach_bound(state));
            h = h.max(match &self.escort_bound {
                Some(bound) if self.space.tiles(state).len() == 1 => bound.get(state),
                Some(bound) => bound.get(state).max(self.single_tile_bound(state)),
                None => self.single_tile_bound(state),
            });
        }
        for pdb in &self.pdbs_with_blanks {
            h = h.max(pdb.get(state)?);
        }
        if sum > 0 && !self.is_admissible {
            return Some(h + sum + self.blank_spread(state));
        }
        Some(h + self.parity_gap(state, h))
    }

    /// Makes a term of each PDB, and gives every class that they leave out an assignment bound.
    fn set_terms(&mut self, additive: Vec<(&[usize], InstancePdb)>) {
        self.terms.clear();
        self.term_of_class = vec![usize::MAX; self.space.classes.len()];
        for (pattern, pdb) in additive {
            pattern.iter().for_each(|&class| self.term_of_class[class] = self.terms.len());
            self.terms.push(AdditiveTerm::Pdb(Box::new(pdb)));
        }
        for (class, term) in self.term_of_class.iter_mut().enumerate().skip(1) {
            if *term == usize::MAX {
                *term = self.terms.len();
                self.terms.push(AdditiveTerm::Assignment(class));
            }
        }
    }

    fn term_value(
        &self,
        term: &AdditiveTerm,
        state: &[Vertex],
        solver: &mut AssignmentSolver,
    ) -> u64 {
        match term {
            AdditiveTerm::Assignment(class) => self.assignment_bound(*class, state, solver).into(),
            AdditiveTerm::Pdb(pdb) => pdb.get(state).map_or(DEAD_END, u64::from),
        }
    }

    fn assignment_bound(
        &self,
        class: usize,
        state: &[Vertex],
        solver: &mut AssignmentSolver,
    ) -> u32 {
        let class = &self.space.classes[class];
        solver.bound(&state[class.pieces.clone()], &class.homes, &self.distances)
    }

    /// The minimum, over blanks b and tracked tiles t, of dist(b, t) - 1.
    ///
    /// If sum > 0, some tracked tile has to move, and before the first does, a blank has to reach
    /// its side. Only untracked tiles move until then, so these moves can be added to the sum.
    fn approach_bound(&self, state: &[Vertex]) -> u32 {
        let (blanks, tiles) = (self.space.blanks(state), self.space.tiles(state));
        if !self.space.has_untracked_tiles() || blanks.len() * tiles.len() > MAX_PAIRS {
            return 0;
        }
        let pairs = blanks.iter().cartesian_product(tiles);
        pairs.map(|(&blank, &tile)| self.distances.between(blank, tile) - 1).min().unwrap_or(0)
    }

    /// The maximum, over homes, of the minimum, over the tiles of the home's class, of
    /// [`Self::moves_to_bring`]. It is admissible because one of those tiles must end there.
    fn single_tile_bound(&self, state: &[Vertex]) -> u32 {
        let (blanks, tiles) = (self.space.blanks(state), self.space.tiles(state));
        let pairs = |class: &PieceClass| class.homes.len() * class.pieces.len() * blanks.len();
        if tiles.len() > MAX_TILES_FOR_SINGLE_TILE_BOUND
            || self.space.classes[1..].iter().map(pairs).sum::<usize>() > MAX_PAIRS
        {
            return 0;
        }
        let mut bound = 0;
        for class in &self.space.classes[1..] {
            for &home in &class.homes {
                let tiles = state[class.pieces.clone()].iter();
                let moves = tiles.map(|&tile| self.moves_to_bring(tile, home, blanks));
                bound = bound.max(moves.min().unwrap_or(0));
            }
        }
        bound
    }

    /// A lower bound on all the moves that are made until `tile` stands on `home`.
    ///
    /// Call a vertex's distance from `home` its level, and let d be the tile's level. For each k
    /// from d down to 1, the tile goes from level k to k - 1 for a first time. That step needs a
    /// blank on level k - 1 and leaves it on level k, so this blank must descend 2 levels before it
    /// serves a later step. Every move moves one blank, so a step costs at least 3 moves in all.
    ///
    /// The exception is the first step that a blank b serves. For that it has to descend only
    /// lag(b) = max(0, level(b) - (d - 1)) levels, which saves at most saving(b) = max(0, 2 -
    /// lag(b)). But the blank that moves the tile first must also come next to it, which gives:
    ///
    /// ```text
    /// moves >= 3d - 2 - sum of saving(b) + min of (saving(b) + max(lag(b), dist(b, tile) - 1))
    /// ```
    ///
    /// Suppose instead that b first moves the tile away from `home`. That takes dist(b, tile)
    /// moves, and the tile's way back one more. It leaves b on level d, from where b saves only 1.
    /// So moves >= 3d + dist(b, tile) - the other blanks' savings, which exceeds the bound above
    /// because lag(b) <= dist(b, tile) + 1.
    fn moves_to_bring(&self, tile: Vertex, home: Vertex, blanks: &[Vertex]) -> u32 {
        let d = self.distances.between(tile, home);
        if d == 0 {
            return 0;
        }
        let (mut savings, mut first_step) = (0, u32::MAX);
        for &blank in blanks {
            let lag = (self.distances.between(blank, home) + 1).saturating_sub(d);
            let saving = 2u32.saturating_sub(lag);
            savings += saving;
            first_step = first_step.min(saving + lag.max(self.distances.between(blank, tile) - 1));
        }
        let moves = (3 * d + first_step).saturating_sub(savings + 2);
        let [blank] = *blanks else { return moves };

        // A single blank has to go around the tile. So after the first step, a turn takes 3 moves
        // and going straight on takes 5. With n steps along the longest axis and m along the
        // others, at least n - m - 1 go straight on. Two extra steps cost at least 6 moves, and
        // save at most 4.
        let offsets = self.distances.offsets(tile, home);
        let (steps, longest) = offsets.fold((0, 0), |(sum, max), it| (sum + it, it.max(max)));
        let straight = (2 * longest).saturating_sub(steps + 1);
        moves.max(self.distances.between(blank, tile) + 3 * (steps - 1) + 2 * straight)
    }

    /// The sum of the distances from the first unfilled home to all blanks but the farthest. It
    /// keeps the blanks together, and is no lower bound.
    fn blank_spread(&self, state: &[Vertex]) -> u32 {
        let unfilled = self.space.classes[1..].iter().find_map(|class| {
            class.homes.iter().find(|home| state[class.pieces.clone()].binary_search(home).is_err())
        });
        let Some(&home) = unfilled else { return 0 };
        let distances = self.space.blanks(state).iter().map(|&it| self.distances.between(it, home));
        distances.clone().sum::<u32>() - distances.max().unwrap_or(0)
    }

    /// 1 if no solution has the parity of `h`, or else 0.
    ///
    /// Every move changes the sum of all the blanks' coordinates by 1. So if the goal places every
    /// blank, a solution's length has the parity of the difference between the two sums.
    fn parity_gap(&self, state: &[Vertex], h: u32) -> u32 {
        let (blanks, homes) = (self.space.blanks(state), &self.space.classes[BLANKS].homes);
        if blanks.len() > homes.len() {
            return 0;
        }
        let offsets = blanks.iter().zip(homes).flat_map(|(&a, &b)| self.distances.offsets(a, b));
        (offsets.sum::<u32>() + h) % 2
    }
}
