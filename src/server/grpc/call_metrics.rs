//! Counts and durations of the calls that have ended.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tonic::Code;

pub(super) struct CallMetrics {
    ended: Family<[(&'static str, String); 2], Counter>,
    seconds: Family<[(&'static str, &'static str); 1], Histogram>,
}

impl CallMetrics {
    pub fn count(&self, method: &'static str, code: Code, seconds: f64) {
        let labels = [("method", method.to_owned()), ("code", format!("{code:?}"))];
        self.ended.get_or_create(&labels).inc();
        self.seconds.get_or_create(&[("method", method)]).observe(seconds);
    }

    pub fn register(&self, registry: &mut Registry) {
        registry.register("calls", "Calls that have ended", self.ended.clone());
        registry.register("call_seconds", "How long calls lasted", self.seconds.clone());
    }
}

impl Default for CallMetrics {
    fn default() -> Self {
        let histogram = || Histogram::new(exponential_buckets(1e-4, 10.0, 8));
        Self { ended: Family::default(), seconds: Family::new_with_constructor(histogram) }
    }
}
