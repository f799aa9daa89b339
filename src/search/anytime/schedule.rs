//! Which attempt comes next.

use std::time::{Duration, Instant};

use super::attempt::{Plan, Report};
use super::beam::Beam;
use super::guide::Guide;
use super::problem::Problem;
use crate::runtime::MemoryBudget;

const FIRST_WIDTH: usize = 4;
const GROWTH: usize = 4;

/// A beam takes at most this, and at most an eighth of the budget: the exact search needs it more.
const BEAM_BYTES: u64 = 1 << 29;

/// When other work holds the memory that the builder needs, it tries again after this, then after
/// twice as long, and so on: about 20 s in all.
const FIRST_RETRY: Duration = Duration::from_millis(20);
const MAX_RETRIES: u32 = 10;

/// First the builder alone, then ever wider beams. Under a time limit, the last beam on each
/// thread is as wide as the rest of the time allows.
pub(super) struct Schedule {
    /// No beam may be wider. 0 once beams can do no more.
    ceiling: usize,
    reversible: bool,
    memory: MemoryBudget,
    /// When the builder is next due; none while it runs, and once it has ended or given up.
    builder_due: Option<Instant>,
    retries: u32,
    started: u64,
    running: usize,
    /// How many have started since `widest` last changed.
    alike: u64,
    shortest_route: usize,
    /// The widest attempt that has ended; none until the builder's has.
    widest: Option<usize>,
    /// The job's time that a unit of width took in that attempt.
    unit_time: Option<Duration>,
}

impl Schedule {
    pub fn new(problem: &Problem, memory: &MemoryBudget) -> Self {
        let shape = problem.grid.shape();
        let bytes = BEAM_BYTES.min(memory.limit() / 8) as usize;
        let fitting = bytes / Beam::slot_bytes(shape.cell_count(), shape.axes());
        Self {
            ceiling: if Guide::suits(shape) { fitting } else { 0 },
            reversible: problem.is_reversible(),
            memory: memory.clone(),
            builder_due: Some(Instant::now()),
            retries: 0,
            started: 0,
            running: 0,
            alike: 0,
            shortest_route: usize::MAX,
            widest: None,
            unit_time: None,
        }
    }

    /// The attempt to start now, if any is worth it.
    pub fn next(&mut self, time: Option<Duration>) -> Option<Plan> {
        let width = match self.widest {
            None if self.builder_due.take_if(|due| *due <= Instant::now()).is_some() => 0,
            Some(widest) if widest < self.ceiling => self.width_after(widest, time),
            _ => return None,
        };
        let backwards = self.reversible && width > 0 && self.started.is_multiple_of(2);
        let variant = self.alike / (1 + u64::from(self.reversible));
        self.started += 1;
        self.alike += 1;
        self.running += 1;
        Some(Plan { width, backwards, variant, expected: self.shortest_route, time })
    }

    /// Learns from an attempt that ended with `left` to go; without a report if memory ran out.
    pub fn end(&mut self, plan: Plan, report: Option<Report>, left: Option<Duration>) {
        self.running -= 1;
        let Some(Report { exhaustive, route, expanded }) = report else {
            if plan.width > 0 {
                self.ceiling = self.ceiling.min(plan.width / 2);
            } else if self.retries < MAX_RETRIES && self.memory.used() > 0 {
                self.builder_due = Some(Instant::now() + FIRST_RETRY * (1 << self.retries));
                self.retries += 1;
            }
            return;
        };
        if exhaustive {
            self.ceiling = 0;
        }
        self.shortest_route = self.shortest_route.min(route);
        if self.widest < Some(plan.width) {
            (self.widest, self.alike) = (Some(plan.width), 0);
            let spent = plan.time.zip(left).map(|(time, left)| time.saturating_sub(left));
            self.unit_time = spent
                .filter(|spent| expanded > 0 && !spent.is_zero())
                .map(|spent| spent.mul_f64(route as f64 / expanded as f64));
        }
    }

    /// Whether an attempt may start later, though none can now.
    pub fn has_more(&self) -> bool {
        self.running > 0 || self.builder_due.is_some()
    }

    fn width_after(&self, widest: usize, time: Option<Duration>) -> usize {
        let wider = FIRST_WIDTH.max(GROWTH * widest);
        let width = match time.zip(self.unit_time) {
            Some((time, unit)) => match time.div_duration_f64(unit) as usize {
                // There would be no time for a much wider one after it.
                affordable if affordable < 2 * GROWTH * wider => affordable + 1,
                _ => wider,
            },
            None => wider,
        };
        width.min(self.ceiling)
    }
}
