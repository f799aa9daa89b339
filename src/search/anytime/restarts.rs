//! The widths and directions of successive runs.

use std::time::{Duration, Instant};

use super::beam::Beam;
use super::beam_run::{BeamConfig, RunEnd};
use super::eval::Evaluator;
use super::reduction::Reduction;
use crate::runtime::MemoryBudget;

const FIRST_WIDTH: usize = 4;
const GROWTH: usize = 4;

/// A beam takes at most this, and at most an eighth of the budget: the exact search needs it more.
const MAX_BEAM_BYTES: u64 = 1 << 29;

/// When other work holds the memory that a run needs, it is tried again after this, then after
/// twice as long, and so on: about 20 s in all. Narrower beams are tried meanwhile.
const FIRST_RETRY: Duration = Duration::from_millis(20);
const MAX_RETRIES: u32 = 10;

/// First construction alone, then ever wider beams. Under a time limit, the last beam on each
/// thread is as wide as the rest of the time allows.
pub(super) struct RestartPolicy {
    /// No beam may be wider. 0 once beams can do no more.
    max_width: usize,
    /// After a run found no memory: a temporary maximum width, and the time at which it ends.
    backoff: Option<(usize, Instant)>,
    reversible: bool,
    memory_limit: u64,
    retries: u32,
    /// Even construction found no memory.
    has_given_up: bool,
    started: u64,
    running: usize,
    /// How many runs have started since `widest` last changed.
    started_since_widest: u64,
    fewest_moves: usize,
    expected_moves: usize,
    /// The greatest width of a run that has ended.
    widest: Option<usize>,
    /// The job's time that this run took, divided by its mean width.
    time_per_width: Option<Duration>,
    construction_time: Duration,
}

impl RestartPolicy {
    pub fn new(reduction: &Reduction, memory: &MemoryBudget) -> Self {
        let shape = reduction.grid.shape();
        let bytes = MAX_BEAM_BYTES.min(memory.limit() / 8) as usize;
        let fitting = bytes / Beam::slot_bytes(shape);
        Self {
            max_width: if Evaluator::suits(shape) { fitting } else { 0 },
            backoff: None,
            reversible: reduction.is_reversible(),
            memory_limit: memory.limit(),
            retries: 0,
            has_given_up: false,
            started: 0,
            running: 0,
            started_since_widest: 0,
            fewest_moves: usize::MAX,
            expected_moves: usize::MAX,
            widest: None,
            time_per_width: None,
            construction_time: Duration::ZERO,
        }
    }

    /// The run to start now, if any is worth it.
    pub fn next(&mut self, time_left: Option<Duration>) -> Option<BeamConfig> {
        self.backoff.take_if(|(_, until)| *until <= Instant::now());
        let max_width = self.backoff.map_or(usize::MAX, |(width, _)| width).min(self.max_width);
        let width = match self.widest {
            None if self.running == 0 && self.backoff.is_none() && !self.has_given_up => 0,
            Some(widest) if widest < max_width => {
                self.width_after(widest, time_left).min(max_width)
            }
            _ => return None,
        };
        let backwards = self.reversible && width > 0 && self.started.is_multiple_of(2);
        let variant = self.started_since_widest / (1 + u64::from(self.reversible));
        self.started += 1;
        self.started_since_widest += 1;
        self.running += 1;
        Some(BeamConfig {
            width,
            backwards,
            variant,
            expected_moves: self.expected_moves,
            time_left,
            construction_time: self.construction_time,
        })
    }

    /// Records a run that ended with `left` of the time limit.
    pub fn end(&mut self, config: BeamConfig, end: RunEnd, left: Option<Duration>) {
        self.running -= 1;
        let RunEnd::Solved { exhaustive, moves, expanded } = end else {
            // Beside the run, the solve holds an incumbent of at most about `fewest_moves` bytes.
            let own = if self.widest.is_some() { self.fewest_moves as u64 } else { 0 };
            let may_fit =
                matches!(end, RunEnd::OutOfMemory { needed } if needed + own <= self.memory_limit);
            if may_fit && let Some((width, _)) = &mut self.backoff {
                *width = (config.width / 2).min(*width);
            } else if may_fit && self.retries < MAX_RETRIES {
                let delay = FIRST_RETRY * (1 << self.retries);
                self.backoff = Some((config.width / 2, Instant::now() + delay));
                self.retries += 1;
            } else {
                self.max_width = self.max_width.min(config.width / 2);
                self.has_given_up = config.width == 0;
            }
            return;
        };
        if exhaustive {
            self.max_width = 0;
        }
        self.fewest_moves = self.fewest_moves.min(moves);
        // A beam needs about half the moves of the constructive solver.
        self.expected_moves = if self.widest.is_none() { moves / 2 } else { self.fewest_moves };
        if self.widest < Some(config.width) {
            (self.widest, self.started_since_widest, self.retries) = (Some(config.width), 0, 0);
            let spent = config.time_left.zip(left).map(|(then, now)| then.saturating_sub(now));
            if config.width == 0 {
                self.construction_time = spent.unwrap_or_default();
            }
            self.time_per_width = spent
                .filter(|spent| expanded > 0 && !spent.is_zero())
                .map(|spent| spent.mul_f64(moves as f64 / expanded as f64));
        }
    }

    /// Whether a run may start later, though none can now.
    pub fn has_more(&self) -> bool {
        self.running > 0 || self.backoff.is_some()
    }

    fn width_after(&self, widest: usize, time_left: Option<Duration>) -> usize {
        let wider = FIRST_WIDTH.max(GROWTH * widest);
        match time_left.zip(self.time_per_width) {
            Some((time_left, per_width)) => match time_left.div_duration_f64(per_width) as usize {
                // No much wider beam would fit after this one, so it takes all the time left.
                affordable if affordable < 2 * GROWTH * wider => affordable + 1,
                _ => wider,
            },
            None => wider,
        }
    }
}
