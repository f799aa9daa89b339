//! The page of Prometheus metrics.

use std::io;

use axum::Router;
use axum::routing::get;
use http::header::{CONNECTION, CONTENT_TYPE};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::service::Service;
use super::transport::Listener;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves `/metrics` for ever.
pub(super) async fn serve(listener: Listener, service: Service) -> io::Result<()> {
    let scrape =
        async move || ([(CONTENT_TYPE, OPEN_METRICS), (CONNECTION, "close")], page(&service));
    axum::serve(listener, Router::new().route("/metrics", get(scrape))).await
}

fn page(Service { jobs, boards, metrics, .. }: &Service) -> String {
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
    jobs.metrics().register(&mut registry);
    metrics.register(&mut registry);
    let mut page = String::new();
    encode(&mut page, &registry).expect("a string takes all that is written");
    page
}
