//! Keeps an estimate of a running proof's progress, in a small share of its time.
//!
//! It samples two trees: that of the current iteration, and that of the last one that the incumbent
//! needs. The share that is done comes from comparing the first sample with the unfinished
//! subtrees, so it holds for any number of threads and machines, and after a restart.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::dfs::{DfsFactory, LAYER_BYTES, Threshold};
use super::iterations::Ida;
use super::proof_time::RemainingWork;
use super::tree_sample::TreeSample;
use crate::pdb::Upgrades;
use crate::runtime::coroutine::Coroutine;
use crate::runtime::{MemoryBudget, Reservation, TimeSlice};

/// A solve that takes less than this never pays for an estimate.
const FIRST_UPDATE: Duration = Duration::from_millis(300);

const UPDATE_INTERVAL: Duration = Duration::from_millis(100);

/// Sampling takes at most about 1/40 of one thread's time, and updates at most about 1/200.
const WORK_PER_SAMPLING: u32 = 40;
const WORK_PER_UPDATE: u32 = 200;

/// The nodes of a sample, which sets the resolution of `iteration_done`.
pub(super) const SAMPLE_NODES: usize = 512;

/// A tree is sampled up to this many times. The error falls with the square root of the number.
const MAX_RUNS: u32 = 16;

/// How far a proof has come. [`crate::Progress`] describes the fields.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ProofEstimate {
    /// The threshold of the iteration that it is about.
    pub f_limit: u64,
    pub iteration_done: Option<f64>,
    pub time_to_proof: Option<Duration>,
    pub is_far: bool,
}

/// What an estimate depends on, apart from the search itself.
pub(crate) struct SolveContext {
    pub elapsed: Duration,
    pub incumbent: Option<u64>,
    /// The threads that the exact search gets when a proof is within reach.
    pub threads: f64,
    pub upgrades: Upgrades,
}

pub(crate) struct ProofEstimator {
    samples: Mutex<Samples>,
    /// It has its own lock, so that reading it never waits for sampling.
    estimate: Mutex<ProofEstimate>,
}

struct Samples {
    /// The heuristic that the trees were sampled with.
    factory: Option<Arc<dyn DfsFactory>>,
    /// The current iteration's tree, and the last one's.
    trees: [Option<TreeSample>; 2],
    /// A sample that is being drawn, and its index in `trees`.
    running: Option<(usize, Coroutine<TreeSample>)>,
    runs_started: u64,
    /// The incumbent's length, and the work time at which it was first seen.
    incumbent: Option<(u64, Duration)>,
    sampling_time: Duration,
    next_update: Duration,
    reservation: Reservation,
}

impl ProofEstimator {
    pub fn new(memory: &MemoryBudget) -> Self {
        let samples = Samples {
            factory: None,
            trees: [None, None],
            running: None,
            runs_started: 0,
            incumbent: None,
            sampling_time: Duration::ZERO,
            next_update: FIRST_UPDATE,
            reservation: memory.empty_reservation(),
        };
        Self { samples: Mutex::new(samples), estimate: Mutex::default() }
    }

    pub fn estimate(&self) -> ProofEstimate {
        *self.estimate.lock()
    }

    /// Samples or updates the estimate, if that is due at the work time `elapsed`. False if not.
    pub fn work(
        &self,
        ida: &Ida,
        slice: &TimeSlice,
        elapsed: Duration,
        context: impl FnOnce() -> SolveContext,
    ) -> bool {
        let Some(mut samples) = self.samples.try_lock() else { return false };
        if samples.running.is_none() && elapsed < samples.next_update {
            return false;
        }
        let began = Instant::now();
        let is_ready = samples.advance(slice).is_ready();
        samples.sampling_time += began.elapsed();
        if is_ready {
            let began = Instant::now();
            let estimate = samples.update(ida, &context(), self.estimate());
            *self.estimate.lock() = estimate;
            samples.next_update = elapsed + UPDATE_INTERVAL.max(began.elapsed() * WORK_PER_UPDATE);
        }
        true
    }
}

impl Samples {
    /// Works on the sample that is being drawn. Ready once there is none.
    fn advance(&mut self, slice: &TimeSlice) -> Poll<()> {
        let Some((index, running)) = &mut self.running else { return Poll::Ready(()) };
        let sample = std::task::ready!(running.advance(slice));
        match &mut self.trees[*index] {
            Some(known) if known.threshold == sample.threshold => known.merge(sample),
            other => *other = Some(sample),
        }
        self.running = None;
        Poll::Ready(())
    }

    fn update(
        &mut self,
        ida: &Ida,
        context: &SolveContext,
        before: ProofEstimate,
    ) -> ProofEstimate {
        let frontier = ida.frontier();
        let (f_limit, state) = (frontier.threshold.f_limit, ida.state.lock());
        let (factory, speed) = (state.factory.clone(), state.forecast.speed());
        let counted = state.iteration_nodes as f64;
        if state.threshold.f_limit != f_limit {
            return before; // The iteration has ended just now.
        }
        drop(state);

        let mut estimate = ProofEstimate { f_limit, time_to_proof: None, ..before };
        estimate.iteration_done.take_if(|_| before.f_limit != f_limit);
        if !self.factory.as_ref().is_some_and(|known| Arc::ptr_eq(known, &factory)) {
            (self.factory, self.trees, estimate.is_far) =
                (Some(factory.clone()), [None, None], false);
        }
        self.trees[0].take_if(|tree| tree.threshold.f_limit != f_limit);
        self.trees[1].take_if(|tree| tree.threshold.f_limit <= f_limit);
        if let Some(length) =
            context.incumbent.filter(|&it| self.incumbent.is_none_or(|known| it < known.0))
        {
            // The first incumbent may come from a checkpoint, so it counts as found at time 0.
            self.incumbent =
                Some((length, self.incumbent.map_or(Duration::ZERO, |_| context.elapsed)));
        }

        let ahead = context.incumbent.map(|length| length.saturating_sub(f_limit + 2) / 2);
        let sampled_ahead = ahead.unwrap_or(0).min((factory.max_threshold() - f_limit) / 2);
        let last = (sampled_ahead > 0).then(|| Threshold::new(f_limit + 2 * sampled_ahead));
        let may_sample = context.elapsed >= self.sampling_time * WORK_PER_SAMPLING;
        let wanted = if may_sample { [Some(frontier.threshold), last] } else { [None, None] };
        self.start_sample(factory, wanted);

        let [Some(current), last] = &self.trees else { return estimate };
        let share_left = current.share_within(&frontier.open);
        if current.is_complete {
            // Counting the finished nodes is smoother than estimating them, but misses those that
            // were searched before a restart or on another machine.
            let left = current.size() * share_left;
            let done = counted.max(current.size() - left);
            let before = estimate.iteration_done.unwrap_or(0.0);
            estimate.iteration_done = Some(before.max(done / (done + left)));
        }
        let (Some(iterations_ahead), Some((_, since))) = (ahead, self.incumbent) else {
            return estimate;
        };
        let (growth, last_is_complete) = match last {
            _ if iterations_ahead == 0 => (1.0, true),
            None => return estimate,
            Some(last) => {
                let steps = (last.threshold.f_limit - f_limit) / 2;
                let growth = (last.size() / current.size()).powf(1.0 / steps as f64);
                (growth.max(1.0), last.is_complete && steps >= iterations_ahead)
            }
        };
        let work = RemainingWork {
            nodes: current.size(),
            share_left,
            growth,
            is_complete: current.is_complete && last_is_complete,
            iterations_ahead,
            speed,
            threads: context.threads,
            upgrades: context.upgrades,
            elapsed: context.elapsed,
            incumbent_age: context.elapsed.saturating_sub(since),
        };
        ProofEstimate { time_to_proof: work.time_to_proof(), is_far: work.is_far(), ..estimate }
    }

    /// Starts to sample one of the `wanted` trees, alternately, unless both are known well enough
    /// or memory is lacking.
    fn start_sample(&mut self, factory: Arc<dyn DfsFactory>, wanted: [Option<Threshold>; 2]) {
        let needs_run = |index: usize| {
            let threshold = wanted[index]?;
            let known = self.trees[index].as_ref().filter(|tree| tree.threshold == threshold);
            known
                .is_none_or(|tree| tree.is_complete && tree.runs < MAX_RUNS)
                .then_some((index, threshold))
        };
        let first = (self.runs_started % 2) as usize;
        let next = needs_run(first).or_else(|| needs_run(1 - first));
        let kept: u64 = self.trees.iter().flatten().map(TreeSample::bytes).sum();
        // A layer takes `LAYER_BYTES`, and the collected paths and spare capacity as much again.
        let needed = kept + next.map_or(0, |_| 2 * LAYER_BYTES as u64);
        if self.reservation.resize(needed)
            && let Some((index, threshold)) = next
        {
            self.runs_started += 1;
            let seed = self.runs_started;
            let sample =
                async move { TreeSample::new(&*factory, threshold, SAMPLE_NODES, seed).await };
            self.running = Some((index, Coroutine::new(sample)));
        }
    }
}
