//! What past iterations say about those to come.

use std::time::Duration;

use super::walker::Horizon;

/// The effort spent on the current iteration and the one before.
#[derive(Default)]
pub(super) struct Forecast {
    current: Effort,
    previous: Effort,
    /// How many times more nodes the previous iteration had than the one before it.
    growth: f64,
    /// The current iteration's nodes at each depth.
    profile: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Effort {
    nodes: u64,
    time: Duration,
}

impl Forecast {
    pub fn record(&mut self, nodes: u64, time: Duration, profile: &[u64]) {
        self.current.nodes = self.current.nodes.saturating_add(nodes);
        self.current.time = self.current.time.saturating_add(time);
        self.profile.resize(self.profile.len().max(profile.len()), 0);
        self.profile.iter_mut().zip(profile).for_each(|(sum, nodes)| *sum += nodes);
    }

    /// Closes the books on an iteration, and gives the depth from which the next one can afford
    /// to overshoot.
    pub fn next_iteration(&mut self) -> u64 {
        /// One node in this many lies beyond that depth. Each has about six more overshooting.
        const TAIL: u64 = 25;
        /// Each iteration reaches this much deeper than the one before.
        const DEEPENING: u64 = 3;

        self.growth = self.current.nodes as f64 / self.previous.nodes.max(1) as f64;
        self.previous = std::mem::take(&mut self.current);
        let profile = std::mem::take(&mut self.profile);
        let (total, mut tail) = (profile.iter().sum::<u64>(), 0);
        let last_crowded = profile.iter().rposition(|nodes| {
            tail += nodes;
            tail > total / TAIL
        });
        last_crowded.map_or(Horizon::NO_OVERSHOOT, |depth| depth as u64 + DEEPENING)
    }

    /// The processor seconds that this iteration and `further` more would take.
    pub fn seconds(&self, further: u64) -> f64 {
        // Early ratios are erratic; in the long run all boxes lie in this range.
        let growth = self.growth.clamp(4.0, 30.0);
        let whole =
            (self.previous.time.as_secs_f64() * growth).max(self.current.time.as_secs_f64());
        whole.max(1e-6) * growth.powf(further as f64)
    }
}
