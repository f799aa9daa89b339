//! The heuristic: the greatest of several lower bounds, and 0 exactly on the goal.

use itertools::Itertools;

use super::Context;
use super::assignment::Assignment;
use super::distances::Distances;
use super::model::{BLANKS, Model, Spot};
use super::table::{Plan, Table};

/// With more tiles than this, the sum of their ways says more than the escort of any one.
const MAX_ESCORTED_TILES: usize = 12;

/// Pairs of a blank and a tile that are worth comparing at every node.
const MAX_PAIRS: usize = 256;

/// In place of a term from which the goal cannot be reached.
const HOPELESS: u64 = 1 << 40;

pub(super) struct Guide<'a> {
    pub model: &'a Model,
    distances: Distances,
    assignment: Assignment,
    /// Each bounds the moves of its own classes of tiles, so they add up.
    terms: Vec<Term>,
    term_of_class: Vec<usize>,
    /// Each bounds all moves.
    overall: Vec<Table>,
    /// The terms of the state in focus, and their sum.
    values: Vec<u64>,
    sum: u64,
    is_eager: bool,
}

enum Term {
    Assignment(usize),
    Table(Box<Table>),
}

impl<'a> Guide<'a> {
    /// A guide that needs no preparation.
    pub fn new(model: &'a Model) -> Self {
        let mut guide = Self {
            model,
            distances: Distances::new(model),
            assignment: Assignment::default(),
            terms: Vec::new(),
            term_of_class: Vec::new(),
            overall: Vec::new(),
            values: Vec::new(),
            sum: 0,
            is_eager: false,
        };
        guide.set_terms(Vec::new());
        guide
    }

    /// Gives up being a lower bound, so that fewer moves look alike: while one tile is far from
    /// home the others still count, and so do blanks that stray.
    pub fn eager(self) -> Self {
        Self { is_eager: true, ..self }
    }

    pub async fn measure_distances(&mut self, context: &mut Context) {
        self.distances.measure(self.model, context).await;
    }

    /// Replaces the tables with those of `plan` that fit in memory.
    pub async fn build_tables(&mut self, plan: &Plan, context: &mut Context) {
        self.overall.clear();
        self.set_terms(Vec::new());
        let mut additive = Vec::new();
        for group in &plan.groups {
            match Table::build(self.model, group, context).await {
                Some(table) if group[0] == BLANKS => self.overall.push(table),
                table => additive.extend(table.map(|table| (&group[..], table))),
            }
        }
        self.set_terms(additive);
    }

    /// A bound for the start, or 0 if it has no solution.
    pub fn start_bound(&mut self) -> u32 {
        self.focus(&self.model.start);
        self.bound(&self.model.start, None).unwrap_or(0)
    }

    /// Prepares for the bounds of `state` and its successors.
    pub fn focus(&mut self, state: &[Spot]) {
        for term in 0..self.terms.len() {
            self.values[term] = self.term(term, state);
        }
        self.sum = self.values.iter().sum();
    }

    /// A bound for a state that differs from the one in focus in its blanks and at most in the
    /// class `moved`. None if it has no solution.
    pub fn bound(&mut self, state: &[Spot], moved: Option<usize>) -> Option<u32> {
        let mut sum = self.sum;
        if let Some(term) = moved.map(|class| self.term_of_class[class]) {
            sum = sum - self.values[term] + self.term(term, state);
        }
        let sum = u32::try_from(sum).ok()?;
        let mut bound = sum.max(self.assign(BLANKS, state));
        if sum > 0 {
            bound = bound.max(sum + self.approach(state)).max(self.escorts(state));
        }
        for table in &self.overall {
            bound = bound.max(table.get(state)?);
        }
        Some(match sum {
            1.. if self.is_eager => bound + sum + self.straying(state),
            _ => bound + self.parity_gap(state, bound),
        })
    }

    fn set_terms(&mut self, tables: Vec<(&[usize], Table)>) {
        self.terms.clear();
        self.term_of_class = vec![usize::MAX; self.model.classes.len()];
        for (group, table) in tables {
            group.iter().for_each(|&class| self.term_of_class[class] = self.terms.len());
            self.terms.push(Term::Table(Box::new(table)));
        }
        for (class, term) in self.term_of_class.iter_mut().enumerate().skip(1) {
            if *term == usize::MAX {
                *term = self.terms.len();
                self.terms.push(Term::Assignment(class));
            }
        }
        self.values = vec![0; self.terms.len()];
    }

    fn term(&mut self, term: usize, state: &[Spot]) -> u64 {
        match self.terms[term] {
            Term::Assignment(class) => self.assign(class, state).into(),
            Term::Table(ref table) => table.get(state).map_or(HOPELESS, u64::from),
        }
    }

    fn assign(&mut self, class: usize, state: &[Spot]) -> u32 {
        let class = &self.model.classes[class];
        let tokens = &state[class.tokens.clone()];
        self.assignment.bound(tokens, &class.homes, &self.distances, &self.model.shape)
    }

    /// The moves of untracked tiles that must come before any tracked one can move.
    fn approach(&self, state: &[Spot]) -> u32 {
        let (blanks, tiles) = (self.model.blanks(state), self.model.tiles(state));
        if state.len() == self.model.spots() || blanks.len() * tiles.len() > MAX_PAIRS {
            return 0;
        }
        let pairs = blanks.iter().cartesian_product(tiles);
        pairs.map(|(&blank, &tile)| self.distances.between(blank, tile) - 1).min().unwrap_or(0)
    }

    /// The most that it takes to fill any one home.
    fn escorts(&self, state: &[Spot]) -> u32 {
        let (blanks, tiles) = (self.model.blanks(state), self.model.tiles(state));
        if tiles.len() > MAX_ESCORTED_TILES || blanks.len() * tiles.len() > MAX_PAIRS {
            return 0;
        }
        let mut most = 0;
        for class in &self.model.classes[1..] {
            for &home in &class.homes {
                let tiles = state[class.tokens.clone()].iter();
                most =
                    most.max(tiles.map(|&tile| self.escort(blanks, tile, home)).min().unwrap_or(0));
            }
        }
        most
    }

    /// The moves that the blanks need to bring one tile home.
    ///
    /// Each step that takes the tile nearer than ever needs a blank ahead of it, and leaves that
    /// blank behind, 2 moves from being ahead again. So a step costs 3, less what a blank saves
    /// once by starting level with the tile or ahead. One blank must also come for the first move.
    fn escort(&self, blanks: &[Spot], tile: Spot, home: Spot) -> u32 {
        let steps = self.distances.between(tile, home);
        if steps == 0 {
            return 0;
        }
        let (mut savings, mut first_move) = (0, u32::MAX);
        for &blank in blanks {
            let behind = (self.distances.between(blank, home) + 1).saturating_sub(steps);
            let saving = 2u32.saturating_sub(behind);
            savings += saving;
            first_move =
                first_move.min(saving + behind.max(self.distances.between(blank, tile) - 1));
        }
        let mut moves = (3 * steps + first_move).saturating_sub(savings + 2);
        if let [blank] = *blanks {
            // A lone blank needs 2 more for each step that follows one along the same axis.
            let (total, longest) = self
                .distances
                .offsets(tile, home)
                .fold((0, 0), |(sum, most), offset| (sum + offset, offset.max(most)));
            let straight = (2 * longest).saturating_sub(total + 1);
            moves = moves.max(self.distances.between(blank, tile) + 3 * (total - 1) + 2 * straight);
        }
        moves
    }

    /// How far all blanks but the farthest are from the first home that lacks its tile.
    fn straying(&self, state: &[Spot]) -> u32 {
        let lacking = self.model.classes[1..].iter().find_map(|class| {
            class.homes.iter().find(|home| state[class.tokens.clone()].binary_search(home).is_err())
        });
        let Some(&home) = lacking else { return 0 };
        let ways =
            self.model.blanks(state).iter().map(|&blank| self.distances.between(blank, home));
        ways.clone().sum::<u32>() - ways.max().unwrap_or(0)
    }

    /// If the goal places every blank, their colours on a chessboard fix the parity of a solution.
    fn parity_gap(&self, state: &[Spot], bound: u32) -> u32 {
        let (blanks, homes) = (self.model.blanks(state), &self.model.classes[BLANKS].homes);
        if blanks.len() > homes.len() {
            return 0;
        }
        let ways = blanks
            .iter()
            .zip(homes)
            .flat_map(|(&blank, &home)| self.distances.offsets(blank, home));
        (ways.sum::<u32>() + bound) % 2
    }
}
