//! Boards of blocks or cars, picked among all that moves can make of one layout.

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::{Duration, Instant};

use super::Scrambled;
use super::rng::SeededRng;
use crate::engine::solver::Solver;
use crate::puzzle::Puzzle;
use crate::runtime::{Limits, SharedCoroutine, TimeSlice};
use crate::search::{Bounds, Census};

pub(super) struct Rearrangements {
    pub layout: Puzzle,
    /// Without them, every board is equally likely.
    distances: Option<RangeInclusive<u64>>,
    /// The first board that is asked for starts it, and all boards work on it.
    census: OnceLock<SharedCoroutine<Option<Census>>>,
    nodes: Arc<Bounds>,
}

impl Rearrangements {
    pub fn new(layout: Puzzle, distances: Option<RangeInclusive<u64>>) -> Arc<Self> {
        Arc::new(Self {
            layout,
            distances,
            census: OnceLock::new(),
            nodes: Arc::new(Bounds::new(None)),
        })
    }

    /// An upper bound, if distances are given.
    pub fn distance_count(&self) -> Option<u64> {
        /// No census that fits in memory has nearly so many layers.
        const MAX_LAYERS: u64 = 1 << 10;
        self.distances.as_ref().map(|it| (it.end() - it.start()).min(MAX_LAYERS) + 1)
    }

    pub async fn pick<S: Solver>(
        self: &Arc<Self>,
        solver: &S,
        limits: Limits,
        rng: &mut SeededRng,
    ) -> Result<Scrambled, S::Error> {
        let census = self.census.get_or_init(|| {
            let distances = self.distances.clone().unwrap_or(0..=u64::MAX);
            let memory = solver.engine().memory().clone();
            SharedCoroutine::new(Census::take(
                self.layout.clone(),
                distances,
                memory,
                self.nodes.clone(),
            ))
        });
        if census.output().is_none() {
            solver.advance(self.clone().work_within(limits)).await?;
        }
        let census = match census.output() {
            None => return Ok(Scrambled::default()),
            Some(None) => {
                return Ok(Scrambled::failed("the layout has too many boards for --memory"));
            }
            Some(Some(census)) => census,
        };
        let sizes = census.sizes();
        if sizes.is_empty() {
            return Ok(Scrambled::failed(match census.greatest_distance {
                Some(most) => format!("no board of this layout needs more than {most} moves"),
                None => "no board of this layout can reach the goal".to_owned(),
            }));
        }
        let Some(distances) = &self.distances else {
            let (mut index, mut layer) = (rng.below(sizes.iter().sum()), 0);
            while index >= sizes[layer] {
                (index, layer) = (index - sizes[layer], layer + 1);
            }
            return Ok(Scrambled::found(census.board(layer, index), Some(layer as u64)));
        };
        let layer = rng.below(sizes.len());
        let board = census.board(layer, rng.below(sizes[layer]));
        Ok(Scrambled::found(board, Some(distances.start() + layer as u64)))
    }

    fn work_within(self: Arc<Self>, limits: Limits) -> impl FnMut(&TimeSlice) -> Poll<()> {
        let mut time_left = limits.time.unwrap_or(Duration::MAX);
        let max_nodes = self.nodes.nodes().saturating_add(limits.nodes.unwrap_or(u64::MAX));
        move |slice| {
            let (census, began) = (self.census.get().expect("it has been started"), Instant::now());
            census.advance(slice);
            time_left = time_left.saturating_sub(began.elapsed());
            let is_over = time_left.is_zero() || self.nodes.nodes() >= max_nodes;
            if is_over || census.output().is_some() { Poll::Ready(()) } else { Poll::Pending }
        }
    }
}

// A `Scramble` promises both. After a panic, the census can only panic again.
impl UnwindSafe for Rearrangements {}
impl RefUnwindSafe for Rearrangements {}

impl fmt::Debug for Rearrangements {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rearrangements").field(&self.layout).field(&self.distances).finish()
    }
}
