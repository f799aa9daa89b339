//! Prometheus metrics.

use std::io;

use axum::Router;
use axum::routing::get;
use http::header::CONTENT_TYPE;
use prometheus_client::encoding::text::encode;
use prometheus_client::encoding::{EncodeLabelSet, EncodeLabelValue, LabelValueEncoder};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tonic::Code;

use super::service::Service;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves `/metrics` for ever.
pub(super) async fn serve(listener: TcpListener, service: Service) -> io::Result<()> {
    let scrape = async move || ([(CONTENT_TYPE, OPEN_METRICS)], page(&service));
    axum::serve(listener, Router::new().route("/metrics", get(scrape))).await
}

fn page(Service { jobs, boards, metrics }: &Service) -> String {
    let mut registry = Registry::with_prefix("slided");
    let memory = jobs.engine().memory();
    for (name, help, value) in [
        ("jobs_unfinished", "Places taken in the queue", jobs.unfinished() as u64),
        ("boards_loaded", "Huarong Dao boards in memory", boards.loaded() as u64),
        ("compute_threads", "Threads that search", jobs.pool().size() as u64),
        ("memory_used_bytes", "The part of the memory budget in use", memory.used()),
        ("memory_limit_bytes", "The memory budget", memory.limit()),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
    jobs.tally().register(&mut registry);
    registry.register("calls", "Calls that have ended", metrics.ended.clone());
    registry.register("call_seconds", "How long calls lasted", metrics.seconds.clone());
    let mut page = String::new();
    encode(&mut page, &registry).expect("a string takes all that is written");
    page
}

pub(super) struct CallMetrics {
    ended: Family<CallLabels, Counter>,
    seconds: Family<[(&'static str, &'static str); 1], Histogram>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct CallLabels {
    method: &'static str,
    code: CodeLabel,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct CodeLabel(Code);

impl CallMetrics {
    pub fn count(&self, method: &'static str, code: Code, seconds: f64) {
        self.ended.get_or_create(&CallLabels { method, code: CodeLabel(code) }).inc();
        self.seconds.get_or_create(&[("method", method)]).observe(seconds);
    }
}

impl Default for CallMetrics {
    fn default() -> Self {
        let histogram = || Histogram::new(exponential_buckets(1e-4, 10.0, 8));
        Self { ended: Family::default(), seconds: Family::new_with_constructor(histogram) }
    }
}

impl EncodeLabelValue for CodeLabel {
    fn encode(&self, encoder: &mut LabelValueEncoder) -> std::fmt::Result {
        EncodeLabelValue::encode(&format!("{:?}", self.0), encoder)
    }
}
