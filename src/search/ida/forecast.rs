//! A forecast of the next iterations from the cost of the past ones. It sets the overshoot depth
//! and the split of time between the searches. It is too rough to show to users:
//! [`super::estimator`] is for that.

use std::time::Duration;

use super::dfs::Threshold;

/// The effort spent on the current iteration and the one before.
#[derive(Default)]
pub(super) struct Forecast {
    current: SearchCost,
    previous: SearchCost,
    /// How many times more nodes the previous iteration had than the one before it.
    growth: f64,
    /// The current iteration's nodes at each depth.
    nodes_by_depth: Vec<u64>,
    /// The effort since the heuristic last changed.
    with_heuristic: SearchCost,
}

#[derive(Clone, Copy, Default)]
struct SearchCost {
    nodes: u64,
    time: Duration,
}

impl Forecast {
    pub fn record(&mut self, nodes: u64, time: Duration, nodes_by_depth: &[u64]) {
        for cost in [&mut self.current, &mut self.with_heuristic] {
            cost.nodes = cost.nodes.saturating_add(nodes);
            cost.time = cost.time.saturating_add(time);
        }
        self.nodes_by_depth.resize(self.nodes_by_depth.len().max(nodes_by_depth.len()), 0);
        self.nodes_by_depth.iter_mut().zip(nodes_by_depth).for_each(|(sum, nodes)| *sum += nodes);
    }

    /// Nodes for each second of processor time, with the present heuristic.
    pub fn speed(&self) -> f64 {
        self.with_heuristic.nodes as f64 / self.with_heuristic.time.as_secs_f64()
    }

    pub fn reset_speed(&mut self) {
        self.with_heuristic = SearchCost::default();
    }

    /// For a search that has turned round, whose nodes lie at other depths.
    pub fn forget_depths(&mut self) {
        self.nodes_by_depth.clear();
    }

    /// Makes the speed include what other machines do while this one searches.
    #[cfg(feature = "cluster")]
    pub fn add_remote_nodes(&mut self, nodes: u64) {
        self.with_heuristic.nodes = self.with_heuristic.nodes.saturating_add(nodes);
    }

    /// Ends an iteration, and returns the next one's [`Threshold::overshoot_depth`].
    pub fn next_iteration(&mut self) -> u64 {
        /// Only the deepest 1/25 of the nodes overshoot. Each gains about six descendants by it, so
        /// the iteration grows by about 6/25.
        const TAIL: u64 = 25;
        /// Each iteration reaches this much deeper than the one before.
        const DEEPENING: u64 = 3;

        self.growth = self.current.nodes as f64 / self.previous.nodes.max(1) as f64;
        self.previous = std::mem::take(&mut self.current);
        let nodes_by_depth = std::mem::take(&mut self.nodes_by_depth);
        let (total, mut tail) = (nodes_by_depth.iter().sum::<u64>(), 0);
        let tail_start = nodes_by_depth.iter().rposition(|nodes| {
            tail += nodes;
            tail > total / TAIL
        });
        tail_start.map_or(Threshold::NO_OVERSHOOT, |depth| depth as u64 + DEEPENING)
    }

    /// The processor seconds that this iteration and `further` more would take.
    pub fn seconds(&self, further: u64) -> f64 {
        // Early ratios are erratic. In the long run, the growth on every shape lies in this range.
        let growth = self.growth.clamp(4.0, 30.0);
        let whole =
            (self.previous.time.as_secs_f64() * growth).max(self.current.time.as_secs_f64());
        whole.max(1e-6) * growth.powf(further as f64)
    }
}
