//! A job's progress, in words and as a bar.

use std::time::Duration;

use indicatif::{HumanCount, HumanDuration};

use super::console::{ProgressLine, say};
use crate::runtime::Limits;
use crate::server::grpc::pb;

/// Shows the progress of one job while it lives.
pub(super) struct JobProgress {
    line: ProgressLine,
    /// The job's limits, as far as this process knows them.
    limits: Limits,
    has_warned: bool,
}

impl JobProgress {
    pub fn new(limits: Limits) -> Self {
        Self { line: ProgressLine, limits, has_warned: false }
    }

    pub fn show(&mut self, progress: &pb::Progress) {
        self.line.show(share_done(progress, self.limits), || describe(progress));
        if progress.proof_is_far && !self.has_warned {
            self.has_warned = true;
            say!("note: the proof looks more than an hour away; stopping keeps the best solution");
        }
    }
}

/// The share of the job's time that has passed, until the proof or a limit, whichever is nearest.
/// None if no end is in sight.
fn share_done(progress: &pb::Progress, limits: Limits) -> Option<f64> {
    let spent = duration_of(progress.work_time).as_secs_f64();
    let of_proof = time_to_proof(progress).map(|left| spent / (spent + left.as_secs_f64()));
    let of_time = limits.time.map(|limit| spent / limit.as_secs_f64());
    let of_nodes = limits.nodes.map(|limit| progress.nodes as f64 / limit as f64);
    [of_proof, of_time, of_nodes].into_iter().flatten().reduce(f64::max)
}

fn describe(progress: &pb::Progress) -> String {
    let best = progress.best_length.map_or("none yet".to_owned(), |best| best.to_string());
    let (state, bound) = (state_name(progress.state()), progress.lower_bound);
    let mut text = format!("{state}: best {best}, at least {bound}");
    if let Some(done) = progress.iteration_done {
        text += &format!(" (iteration {:.0}%)", (done * 100.0).floor());
    }
    match time_to_proof(progress) {
        _ if progress.proof_is_far => text += ", proof over an hour away",
        Some(left) => text += &format!(", proof in about {}", HumanDuration(left)),
        None => {}
    }
    format!("{text}, {} nodes/s", HumanCount(progress.nodes_per_second as u64))
}

fn time_to_proof(progress: &pb::Progress) -> Option<Duration> {
    progress.time_to_proof?.try_into().ok()
}

pub(super) fn state_name(state: pb::JobState) -> &'static str {
    match state {
        pb::JobState::Unspecified | pb::JobState::Queued => "queued",
        pb::JobState::BuildingTables => "building tables",
        pb::JobState::Searching => "searching",
        pb::JobState::Finished => "finished",
        pb::JobState::Failed => "failed",
    }
}

pub(super) fn duration_of(sent: Option<prost_types::Duration>) -> Duration {
    sent.and_then(|sent| sent.try_into().ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_measures_time_and_not_how_close_the_bounds_are() {
        let seconds = |seconds| Some(prost_types::Duration { seconds, nanos: 0 });
        let close = pb::Progress {
            lower_bound: 126,
            best_length: Some(128),
            work_time: seconds(2),
            ..Default::default()
        };
        let ten_seconds = Limits::default().with_time(Duration::from_secs(10));
        assert_eq!(share_done(&close, Limits::default()), None);
        assert_eq!(share_done(&close, ten_seconds), Some(0.2));
        let near = pb::Progress { time_to_proof: seconds(2), ..close };
        assert_eq!(share_done(&near, ten_seconds), Some(0.5));
    }
}
