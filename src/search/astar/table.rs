//! Exact distances for a few classes of tokens, with the others taken off the board.
//!
//! Unlike pattern databases they know this puzzle's goal and fixed cells, so they are not kept.

use std::ops::Range;

use itertools::Itertools;

use super::Context;
use super::model::{BLANKS, Model, Spot, relocate};
use crate::runtime::Reservation;

const MAX_TOKENS: usize = 16;
const MAX_TABLES: usize = 8;

/// Entries in one table, for each generation of them.
const SIZES: [u64; 4] = [1 << 16, 1 << 20, 1 << 24, 1 << 28];

const UNREACHED: u8 = u8::MAX;

/// The classes of each table of one generation.
///
/// A table with the blanks counts every move. Those without count the moves of their own tiles,
/// and can be added up.
#[derive(PartialEq)]
pub(super) struct Plan {
    pub groups: Vec<Vec<usize>>,
    pub entries: u64,
}

/// Ever stronger plans, of at most `max_entries` each.
pub(super) fn plans(model: &Model, max_entries: u64) -> Vec<Plan> {
    let plan = |size| {
        let mut groups = pack(model, &[BLANKS], size);
        // With all else on the board, one table is exact. With many, each says little.
        match &groups[..] {
            [all] if all.len() == model.classes.len() => {}
            _ => {
                groups.retain(|_| model.spots() > model.start.len());
                groups.truncate(MAX_TABLES / 2);
                let additive = pack(model, &[], size);
                let helps = |group: &Vec<usize>| {
                    group.len() > 1 || model.classes[group[0]].tokens.len() > 1
                };
                groups.extend(additive.into_iter().filter(helps).take(MAX_TABLES));
            }
        }
        Plan { entries: groups.iter().map(|group| entries(model, group)).sum(), groups }
    };
    let plans = SIZES.into_iter().filter(|size| size / 16 <= max_entries).map(plan);
    plans.filter(|plan| (1..=max_entries).contains(&plan.entries)).dedup().collect()
}

/// Fills groups with consecutive classes of tiles. Each group starts as `base`.
fn pack(model: &Model, base: &[usize], size: u64) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for class in (1..model.classes.len()).take(MAX_TABLES * MAX_TOKENS) {
        let with = |group: &[usize]| {
            Some([group, &[class]].concat()).filter(|group| entries(model, group) <= size)
        };
        match groups.last_mut().and_then(|last| Some((with(last)?, last))) {
            Some((longer, last)) => *last = longer,
            None => groups.extend(with(base)),
        }
    }
    groups
}

pub(super) fn entries(model: &Model, group: &[usize]) -> u64 {
    let counts = group.iter().map(|&class| model.classes[class].tokens.len());
    if counts.clone().sum::<usize>() > MAX_TOKENS {
        return u64::MAX;
    }
    counts.map(|count| binomial(model.spots(), count)).fold(1, u64::saturating_mul)
}

fn binomial(n: usize, k: usize) -> u64 {
    let next =
        |ways: u64, i: usize| Some(ways.checked_mul(n.saturating_sub(i) as u64)? / (i as u64 + 1));
    (0..k).try_fold(1, next).unwrap_or(u64::MAX)
}

pub(super) struct Table {
    /// The model's tokens that it tracks.
    tokens: Vec<usize>,
    /// What each of them adds to an index on each spot: a class is ranked as a combination.
    weights: Vec<Vec<u32>>,
    distances: Vec<u8>,
    _reservation: Reservation,
}

impl Table {
    /// Searches backwards from all goal states. None if memory runs out.
    pub async fn build(model: &Model, group: &[usize], context: &mut Context) -> Option<Self> {
        let mut table = Self::blank(model, group, context).await?;
        let width = table.tokens.len();
        // For each token, the tokens of its class, as this table numbers them.
        let mut classes: Vec<Range<usize>> = Vec::new();
        for count in group.iter().map(|&class| model.classes[class].tokens.len()) {
            let class = classes.len()..classes.len() + count;
            classes.resize(class.end, class);
        }
        let blanks = if group[0] == BLANKS { classes[0].len() } else { 0 };

        let (mut layer, mut next_layer) = (Layer::new(context), Layer::new(context));
        for state in goal_states(model, group) {
            if state.iter().array_combinations().all(|[a, b]| a != b) {
                table.visit(&state, 0, &mut layer)?;
            }
            context.pace.spend(2).await;
        }
        let mut depth = 0;
        while !layer.spots.is_empty() {
            depth = (depth + 1).min(UNREACHED - 1);
            for state in layer.spots.chunks_exact(width) {
                for mover in 0..if blanks > 0 { blanks } else { width } {
                    for &to in model.neighbours(state[mover]) {
                        let next = &mut [0; MAX_TOKENS][..width];
                        next.copy_from_slice(state);
                        match state.iter().position(|&spot| spot == to) {
                            None => {}
                            Some(tile) if blanks > 0 && tile >= blanks => {
                                relocate(next, &classes[tile], tile, state[mover]);
                            }
                            Some(_) => continue,
                        }
                        relocate(next, &classes[mover], mover, to);
                        table.visit(next, depth, &mut next_layer)?;
                    }
                }
                context.pace.spend(2).await;
            }
            std::mem::swap(&mut layer, &mut next_layer);
            next_layer.spots.clear();
        }
        Some(table)
    }

    /// A lower bound on the moves from `state`, or none if it cannot reach the goal.
    #[inline]
    pub fn get(&self, state: &[Spot]) -> Option<u32> {
        let distance = self.distances[self.index(self.tokens.iter().map(|&token| state[token]))];
        (distance != UNREACHED).then_some(distance.into())
    }

    async fn blank(model: &Model, group: &[usize], context: &mut Context) -> Option<Self> {
        let size = entries(model, group) as usize;
        let _reservation = context.reserve(size as u64)?;
        let (mut tokens, mut weights, mut stride) = (Vec::new(), Vec::new(), 1);
        for class in group.iter().map(|&class| &model.classes[class]) {
            for (rank, token) in class.tokens.clone().enumerate() {
                let weight = |spot| binomial(spot, rank + 1).saturating_mul(stride) as u32;
                tokens.push(token);
                weights.push((0..model.spots()).map(weight).collect());
                context.pace.spend(model.spots() / 8).await;
            }
            stride *= binomial(model.spots(), class.tokens.len());
        }
        let mut distances = Vec::with_capacity(size);
        while distances.len() < size {
            distances.resize(size.min(distances.len() + 4096), UNREACHED);
            context.pace.spend(32).await;
        }
        Some(Self { tokens, weights, distances, _reservation })
    }

    #[inline]
    fn index(&self, spots: impl Iterator<Item = Spot>) -> usize {
        spots.zip(&self.weights).map(|(spot, weights)| weights[usize::from(spot)] as usize).sum()
    }

    #[inline]
    fn visit(&mut self, state: &[Spot], depth: u8, layer: &mut Layer) -> Option<()> {
        let index = self.index(state.iter().copied());
        if self.distances[index] == UNREACHED {
            self.distances[index] = depth;
            layer.push(state)?;
        }
        Some(())
    }
}

/// Every class on its homes, and its other tokens on any free spots, which may clash.
fn goal_states(model: &Model, group: &[usize]) -> impl Iterator<Item = Vec<Spot>> {
    let placements = group.iter().map(|&class| {
        let class = &model.classes[class];
        let extras =
            model.free.iter().copied().combinations(class.tokens.len() - class.homes.len());
        extras.map(move |extra| class.homes.iter().copied().merge(extra).collect_vec())
    });
    placements.multi_cartesian_product().map(|classes| classes.concat())
}

/// The states at one depth, end to end.
struct Layer {
    spots: Vec<Spot>,
    reservation: Reservation,
}

impl Layer {
    fn new(context: &Context) -> Self {
        Self { spots: Vec::new(), reservation: context.memory.empty_reservation() }
    }

    fn push(&mut self, state: &[Spot]) -> Option<()> {
        if self.spots.len() + state.len() > self.spots.capacity() {
            let more = self.spots.len() / 2 + 16 * state.len();
            self.reservation
                .resize((size_of::<Spot>() * (self.spots.len() + more)) as u64)
                .then_some(())?;
            self.spots.reserve_exact(more);
        }
        self.spots.extend_from_slice(state);
        Some(())
    }
}
