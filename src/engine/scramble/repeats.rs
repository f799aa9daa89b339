//! Leaves out the boards of a scramble that have come before.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Scramble, Scrambled};
use crate::puzzle::{Board, Content};
use crate::runtime::Limits;

pub(crate) struct RepeatFilter {
    /// Two boards with one hash would cost a board that is not given, never a repeat.
    seen: FxHashSet<u64>,
    /// The number of distances that boards are drawn from.
    distances: u64,
    /// How many repeats have come in a row, and since when.
    repeats: u64,
    since: Instant,
    patience: Duration,
    pub is_exhausted: bool,
}

impl RepeatFilter {
    pub fn new(series: &Scramble, limits: Limits) -> Self {
        Self {
            seen: FxHashSet::default(),
            distances: series.distance_count(),
            repeats: 0,
            since: Instant::now(),
            patience: limits.time.unwrap_or(Duration::MAX),
            is_exhausted: false,
        }
    }

    /// What to give in place of the series' next board: itself, nothing, or the news that no other
    /// board seems to be left.
    ///
    /// If one board is missing, a draw finds it with a chance of at least 1 / (distances * (seen + 1)).
    /// After 16 times that many repeats, the chance of having missed it is below e^-16.
    pub fn pass(&mut self, next: Scrambled) -> Option<Scrambled> {
        if next.board.as_ref().is_none_or(|board| self.seen.insert(hash(board))) {
            self.repeats = 0;
            return Some(next);
        }
        if self.repeats == 0 {
            self.since = Instant::now();
        }
        self.repeats += 1;
        let enough = self.distances.saturating_mul(16 * (self.seen.len() as u64 + 1));
        self.is_exhausted = self.repeats >= enough || self.since.elapsed() >= self.patience;
        self.is_exhausted.then(Scrambled::default)
    }
}

fn hash(board: &Board) -> u64 {
    let mut hash = Xxh3Default::new();
    for content in board.cells() {
        hash.update(&if let Content::Tile(tile) = content { tile.get() } else { 0 }.to_le_bytes());
    }
    hash.digest()
}
