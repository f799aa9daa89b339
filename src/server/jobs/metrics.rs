//! Totals over the jobs that have ended.

use std::sync::atomic::AtomicU64;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

use crate::server::job_spec::JobOutcome;

#[derive(Default)]
pub(crate) struct JobMetrics {
    ended: Family<[(&'static str, String); 1], Counter>,
    remembered: Counter,
    nodes: Counter,
    seconds: Counter<f64, AtomicU64>,
}

impl JobMetrics {
    pub(super) fn count(&self, outcome: &JobOutcome) {
        let outcome = match outcome {
            JobOutcome::Failed(_) => "failed".to_owned(),
            JobOutcome::Finished(answer) if answer.remembered => {
                self.remembered.inc();
                answer.outcome.to_string()
            }
            JobOutcome::Finished(answer) => {
                self.nodes.inc_by(answer.nodes);
                self.seconds.inc_by(answer.time.as_secs_f64());
                answer.outcome.to_string()
            }
        };
        self.ended.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn register(&self, registry: &mut Registry) {
        registry.register("jobs_ended", "Jobs that have ended", self.ended.clone());
        registry.register("jobs_remembered", "Jobs answered from memory", self.remembered.clone());
        registry.register("job_nodes", "Search nodes of ended jobs", self.nodes.clone());
        registry.register("job_work_seconds", "Work time of ended jobs", self.seconds.clone());
    }
}
