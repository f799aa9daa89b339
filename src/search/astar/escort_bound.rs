//! A lower bound on the moves with which several blanks, or *escorts*, bring one tile to a home.
//!
//! Each step of the tile is one move, and before it a blank travels to the vertex ahead. The step
//! leaves that blank just behind the tile. A table holds the least cost of a relaxed problem, in
//! which other tiles are never in the way, and most blanks are not followed one by one. With a
//! vertex's distance from the nearest home as its *level*, a step may be served by:
//!
//! | Blank | Stands | Its travel costs at least |
//! |---|---|---|
//! | First | Beside the tile | The shortest way around the tile |
//! | Second | Beside the first | The shortest way around the tile, before or after its last step |
//! | Forgotten | On level m or above | m - the level ahead |
//! | Any other | Anywhere | The *price* of the vertex ahead |
//!
//! A blank that falls further behind is forgotten, which may lower m. Prices differ by at most 1
//! between neighbours, so a blank's real travel is at least the price ahead less the price of where
//! it stands. It makes that first trip only once. So every solution costs at least the table's value
//! less the prices under those other blanks, whatever the prices are. This is a Lagrangian
//! relaxation, and subgradient steps find the prices that make it tightest at the start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::replace;
use std::sync::Arc;

use itertools::{chain, izip};

use super::context::SearchContext;
use super::distances::nearest_distances;
use super::piece_space::PieceSpace;
use super::state_space::Vertex;
use super::trails::{TileStep, Trails};
use crate::runtime::Reservation;

/// Costs and prices count in this fraction of a move.
const UNIT: u32 = 64;

/// The table tells apart m - the tile's level from 0 to one less than this. A lower m is always safe.
const GAPS: usize = 8;

/// No step costs more with a forgotten blank, so a higher price would gain nothing.
const MAX_PRICE: u32 = UNIT * GAPS as u32;

const INFINITE: u32 = u32::MAX / 4;

/// The bound is computed for each tile of its class, so that class must be small.
const MAX_TILES: usize = 16;

pub(super) struct EscortBound {
    space: Arc<PieceSpace>,
    class: usize,
    levels: Vec<u16>,
    /// The vertices on each level.
    by_level: Vec<Vec<Vertex>>,
    trails: Trails,
    /// The entry for a trail and a gap is `trail * GAPS + gap`.
    values: Vec<u32>,
    /// For each vertex, the cheapest way down by 1, 2 and 3 levels among forgotten blanks.
    descents: Vec<[Descent; 3]>,
    /// The Lagrange multiplier of each blank of the start.
    multipliers: Vec<u32>,
    /// For each vertex, its price and the blank that sets it: the least multiplier + distance.
    prices: Vec<(u32, u16)>,
    _reservation: Reservation,
}

/// The entry that some steps of one move each lead to.
#[derive(Clone, Copy, Default, PartialEq)]
struct Descent {
    entry: u32,
    steps: u32,
}

/// One way to make the next step.
#[derive(Clone, Copy)]
struct Choice {
    /// The cost of the step and of all that follow.
    value: u32,
    next_entry: usize,
    priced_blank: Option<u16>,
}

impl EscortBound {
    /// The size of the table, if the bound applies.
    pub fn entries(space: &PieceSpace) -> Option<usize> {
        let applies = space.has_untracked_tiles() && space.blanks(&space.start).len() > 1;
        (applies && classes(space).next().is_some()).then(|| Trails::count(space) * GAPS)
    }

    /// The bound for the class of the farthest tile, with an empty table.
    pub async fn new(space: &Arc<PieceSpace>, context: &mut SearchContext) -> Option<Self> {
        let entries = Self::entries(space)?;
        let bytes = 4 * entries + Trails::bytes(space) + 96 * space.vertex_count();
        let reservation = context.try_reserve(bytes as u64)?;
        let class = classes(space).max_by_key(|&class| {
            let (tiles, homes) =
                (&space.start[space.classes[class].pieces.clone()], &space.classes[class].homes);
            tiles
                .iter()
                .map(|&tile| homes.iter().map(|&home| space.distance(tile, home)).min())
                .max()
        })?;
        let levels = nearest_distances(space, &space.classes[class].homes);
        let mut by_level = Vec::<Vec<Vertex>>::new();
        for (&level, vertex) in levels.iter().zip(0..).filter(|&(&level, _)| level < u16::MAX) {
            by_level.resize_with(by_level.len().max(usize::from(level) + 1), Vec::new);
            by_level[usize::from(level)].push(vertex);
        }
        Some(Self {
            by_level,
            trails: Trails::new(space, &levels, context).await,
            values: vec![0; entries],
            descents: vec![Default::default(); space.vertex_count()],
            multipliers: vec![0; space.blanks(&space.start).len()],
            prices: Vec::new(),
            space: space.clone(),
            _reservation: reservation,
            class,
            levels,
        })
    }

    /// Improves the prices for the start by `rounds` subgradient steps, and computes the table.
    pub async fn tune(&mut self, rounds: u32, context: &mut SearchContext) {
        const FIRST_STEP: f64 = 0.6;
        const LAST_STEP: f64 = 0.03;
        self.fill(context).await;
        for round in 0..rounds {
            let step =
                FIRST_STEP * (LAST_STEP / FIRST_STEP).powf(f64::from(round) / f64::from(rounds));
            self.adjust_multipliers((step * f64::from(UNIT)) as u32);
            // One sweep is not exact, but near enough to show the next direction.
            self.set_prices();
            self.sweep(false, context).await;
        }
        self.fill(context).await;
    }

    /// The best bound for any tile of the class, and any choice of its first blank.
    pub fn get(&self, state: &[Vertex]) -> u32 {
        let (space, blanks) = (&self.space, self.space.blanks(state));
        let blanks_beside = |vertex| {
            space.neighbours(vertex).iter().copied().filter(|it| blanks.binary_search(it).is_ok())
        };
        let mut best = 0;
        for &tile in &state[space.classes[self.class].pieces.clone()] {
            let level = self.level(tile);
            if level == 0 || level == u16::MAX {
                continue;
            }
            // The prices under the blanks below the tile's level, and then under those on each level.
            let slot = |blank| usize::from(self.level(blank).saturating_sub(level - 1)).min(GAPS);
            let price = |blank: Vertex| self.prices[usize::from(blank)].0;
            let mut prices = [0; GAPS + 1];
            blanks.iter().for_each(|&blank| prices[slot(blank)] += price(blank));

            for first in chain!([None], blanks_beside(tile).map(Some)) {
                let second = first.and_then(|it| blanks_beside(it).max_by_key(|&it| price(it)));
                let mut prices = prices;
                chain!(first, second).for_each(|blank| prices[slot(blank)] -= price(blank));
                // Any m will do. The blanks from that level up are forgotten, which saves their prices.
                let values = &self.values[self.trails.index(space, tile, first, second) * GAPS..];
                let mut refund = 0;
                for (value, price) in values.iter().zip(&prices[..GAPS]) {
                    refund += price;
                    best = best.max(value.saturating_sub(refund));
                }
            }
        }
        best.div_ceil(UNIT)
    }

    /// Computes the exact table. Values fall from infinity, until a sweep changes none.
    async fn fill(&mut self, context: &mut SearchContext) {
        self.set_prices();
        for &vertex in self.by_level[1..].iter().flatten() {
            let trails = self.trails.of(vertex);
            self.values[trails.start * GAPS..trails.end * GAPS].fill(INFINITE);
            let entry = (trails.start * GAPS) as u32;
            self.descents[usize::from(vertex)] = [Descent { entry, steps: 0 }; 3];
        }
        let mut is_downward = false;
        while self.sweep(is_downward, context).await {
            is_downward = !is_downward;
        }
    }

    /// One round of value iteration. Says whether anything changed.
    async fn sweep(&mut self, is_downward: bool, context: &mut SearchContext) -> bool {
        let (mut has_changed, levels) = (false, self.by_level.len());
        for index in 1..levels {
            let level = if is_downward { levels - index } else { index };
            for index in 0..self.by_level[level].len() {
                let vertex = self.by_level[level][index];
                has_changed |= self.update(vertex);
                context
                    .counter
                    .spend(2 * self.trails.of(vertex).len() + self.by_level[level].len() / 16)
                    .await;
            }
        }
        has_changed
    }

    fn update(&mut self, vertex: Vertex) -> bool {
        let level = self.level(vertex);
        let descents =
            [1, 2, 3].map(|depth| self.best_descent(vertex, level.saturating_sub(depth)));
        let mut has_changed =
            replace(&mut self.descents[usize::from(vertex)], descents) != descents;
        for trail in self.trails.of(vertex) {
            for gap in 0..if self.trails.steps(trail).is_empty() { 0 } else { GAPS } {
                let value = self.best_choice(trail, level + gap as u16).value;
                has_changed |= replace(&mut self.values[trail * GAPS + gap], value) != value;
            }
        }
        has_changed
    }

    /// The table has no entry for a tile above level m. There every blank that it leaves behind is
    /// forgotten, and each step costs at least one move, until the tile is back on level m.
    fn best_descent(&self, from: Vertex, m: u16) -> Descent {
        let (space, least_steps) = (&self.space, u32::from(self.level(from) - m));
        let descents = self.by_level[usize::from(m)].iter().map(|&to| Descent {
            entry: (self.trails.of(to).start * GAPS) as u32,
            steps: least_steps.max(space.distance(from, to)),
        });
        let value = |descent: &Descent| UNIT * descent.steps + self.values[descent.entry as usize];
        descents.min_by_key(value).expect("no level below a vertex is empty")
    }

    #[inline(always)]
    fn best_choice(&self, trail: usize, m: u16) -> Choice {
        let mut best = Choice { value: INFINITE, next_entry: 0, priced_blank: None };
        for step in self.trails.steps(trail) {
            let mut offer = |travel: u32, keeps_first, m, priced_blank| {
                let (next_entry, descent) = self.entry_after(step, keeps_first, m);
                let value = travel + UNIT * (1 + descent) + self.values[next_entry];
                if value < best.value {
                    best = Choice { value, next_entry, priced_blank };
                }
            };
            let without_second = m.min(step.second_level);
            if let Some(travel) = step.first_travel {
                offer(UNIT * u32::from(travel), false, without_second, None);
                // If another blank served instead, the two could exchange roles.
                if travel == 0 {
                    continue;
                }
            }
            if let Some(travel) = step.second_travel {
                offer(UNIT * u32::from(travel), true, m, None);
            }
            let forgotten = (UNIT * u32::from(m.saturating_sub(step.level)), None);
            let (cost, blank) = self.prices[usize::from(step.to)];
            let (travel, blank) = forgotten.min((cost, Some(blank)));
            offer(travel, true, without_second, blank);
        }
        best
    }

    /// The entry that a step leads to, and how many more steps it takes to get there.
    #[inline(always)]
    fn entry_after(&self, step: &TileStep, keeps_first: bool, m: u16) -> (usize, u32) {
        let (trail, lowest) = step.after[usize::from(keeps_first)];
        if let Some(gap) = m.checked_sub(step.level) {
            return (trail as usize * GAPS + usize::from(gap).min(GAPS - 1), 0);
        }
        let descent =
            self.descents[usize::from(step.to)][usize::from(step.level - m.min(lowest) - 1)];
        (descent.entry as usize, descent.steps)
    }

    /// Changes each multiplier by `step` × (the steps that its blank serves on the cheapest way - 1).
    fn adjust_multipliers(&mut self, step: u32) {
        let space = &self.space;
        let entries = space.start[space.classes[self.class].pieces.clone()].iter();
        let entries = entries.map(|&tile| self.trails.of(tile).start * GAPS + GAPS - 1);
        let mut entry =
            entries.max_by_key(|&entry| self.values[entry]).expect("the class has tiles");
        let mut serving = Vec::new();
        // While values are not exact, the way may not end.
        for _ in 0..2 * space.vertex_count() {
            if !(1..INFINITE).contains(&self.values[entry]) {
                break;
            }
            let level = self.level(self.trails.tile(entry / GAPS));
            let choice = self.best_choice(entry / GAPS, level + (entry % GAPS) as u16);
            serving.extend(choice.priced_blank);
            entry = choice.next_entry;
        }
        serving.into_iter().for_each(|blank| self.multipliers[usize::from(blank)] += step);
        self.multipliers.iter_mut().for_each(|it| *it = it.saturating_sub(step).min(MAX_PRICE));
    }

    /// Dijkstra's algorithm from all blanks of the start.
    fn set_prices(&mut self) {
        let blanks = izip!(&self.multipliers, self.space.blanks(&self.space.start), 0..);
        let mut heap: BinaryHeap<_> =
            blanks.map(|(&cost, &at, blank)| Reverse((cost, at, blank))).collect();
        self.prices = vec![(MAX_PRICE, 0); self.space.vertex_count()];
        while let Some(Reverse((cost, vertex, blank))) = heap.pop() {
            if cost < self.prices[usize::from(vertex)].0 {
                self.prices[usize::from(vertex)] = (cost, blank);
                let neighbours = self.space.neighbours(vertex).iter();
                heap.extend(neighbours.map(|&next| Reverse((cost + UNIT, next, blank))));
            }
        }
    }

    fn level(&self, vertex: Vertex) -> u16 {
        self.levels[usize::from(vertex)]
    }
}

/// The small classes all of whose tiles have to reach a home.
fn classes(space: &PieceSpace) -> impl Iterator<Item = usize> {
    (1..space.classes.len()).filter(|&class| {
        let class = &space.classes[class];
        class.pieces.len() == class.homes.len() && class.pieces.len() <= MAX_TILES
    })
}
