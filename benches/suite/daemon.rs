//! The daemon's own overhead, and how it behaves under load. Every answer is checked.

#[path = "../../tests/daemon/client.rs"]
pub mod client;
#[path = "../../tests/daemon/oracle.rs"]
pub mod oracle;
#[path = "../../tests/support/daemon.rs"]
pub mod process;

use std::path::Path;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::join_all;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use client::{Client, Watch, channel, connect, order, pb, route_query, square};
use oracle::{Floor, eight_distance, shuffled};
use process::{Daemon, Setup};

const BUDGET_MIB: u64 = 1024;
const BATCH: usize = 500;

/// Prints a Markdown table. The daemon has two threads, and begins with an empty table cache.
pub fn run(binary: &Path) {
    let cache = tempfile::tempdir().unwrap();
    let (memory, cache) = (format!("{BUDGET_MIB}MiB"), cache.path().to_str().unwrap());
    let daemon = Setup::new(&["--memory", &memory, "--cache-dir", cache]).binary(binary).start();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    println!("| Work | Measured | Unit |\n|---|--:|---|");
    runtime.block_on(async {
        let work = Workload::new(connect(&daemon).await).await;
        call_rates(&daemon, &work).await;
        memory_over_many_jobs(&daemon, &work).await;
        under_load(&daemon, &work).await;
    });
}

/// Short calls, whose answers are checked against breadth-first search.
struct Workload {
    client: Client,
    board_id: String,
    queries: Vec<pb::RouteQuery>,
    lengths: Vec<Option<u64>>,
}

impl Workload {
    async fn new(client: Client) -> Self {
        let floor = Floor::random(30, 1);
        let queries = floor.queries(BATCH, 2);
        // The first call fills the oracle's table, which must not be timed.
        eight_distance(&shuffled(3, 0));
        Self {
            board_id: client.load(&floor).await.unwrap(),
            lengths: queries.iter().map(|&query| floor.distance(query)).collect(),
            queries: queries.iter().map(|&query| route_query(floor.side, query)).collect(),
            client,
        }
    }

    async fn query(&self, number: usize) {
        let lengths = self.client.lengths(&self.board_id, vec![self.queries[number % BATCH]]).await;
        assert_eq!(lengths.unwrap(), [self.lengths[number % BATCH]]);
    }

    async fn batch(&self) {
        let lengths = self.client.lengths(&self.board_id, self.queries.clone()).await;
        assert_eq!(lengths.unwrap(), self.lengths);
    }

    async fn solve(&self, seed: usize) {
        let cells = shuffled(3, seed as u64);
        let optimum = eight_distance(&cells);
        let request = pb::SolveNkRequest { fresh: true, ..order(square(cells)) };
        assert_eq!(self.client.solve(request).await.optimum(), optimum);
    }
}

async fn call_rates(daemon: &Daemon, work: &Workload) {
    let health = HealthClient::new(channel(daemon).await);
    let check = async |_| {
        let reply = health.clone().check(HealthCheckRequest::default()).await;
        assert_eq!(reply.unwrap().into_inner().status(), ServingStatus::Serving);
    };
    let queries = BATCH as f64 * rate(1000, 1, |_| work.batch()).await;
    row("Query, warm 30x30 board, batches of 500", queries, "queries/s");

    for in_flight in [1, 32] {
        let checks = rate(20_000, in_flight, check).await;
        row(&format!("Health check, {in_flight} in flight"), checks, "calls/s");
        let queries = rate(20_000, in_flight, |number| work.query(number)).await;
        row(&format!("One Query, {in_flight} in flight"), queries, "calls/s");
        let solves = rate(10_000, in_flight, |seed| work.solve(seed)).await;
        row(&format!("8-puzzle SolveNk, {in_flight} in flight"), solves, "calls/s");
    }
}

async fn memory_over_many_jobs(daemon: &Daemon, work: &Workload) {
    rate(10_000, 32, |seed| work.solve(seed)).await;
    row("Resident memory after 10,000 jobs", mebibytes(daemon), "MiB");
    rate(90_000, 32, |number| work.solve(10_000 + number)).await;
    row("Resident memory after 100,000 jobs", mebibytes(daemon), "MiB");
}

async fn under_load(daemon: &Daemon, work: &Workload) {
    let submit = async |seed| work.client.submit(order(square(shuffled(5, seed)))).await.unwrap();
    let long: Vec<Watch> = join_all((0..4).map(submit)).await;

    let (mut solves, mut queries, mut peak) = (Vec::new(), Vec::new(), 0.0_f64);
    for number in 0..1000 {
        tokio::time::sleep(Duration::from_millis(3)).await;
        solves.push(time(work.solve(number)).await);
        tokio::time::sleep(Duration::from_millis(3)).await;
        queries.push(time(work.query(number)).await);
        peak = peak.max(mebibytes(daemon));
    }
    for (name, mut times) in [("8-puzzle SolveNk", solves), ("One Query", queries)] {
        times.sort();
        let name = format!("{name} beside four 24-puzzles, 99th percentile");
        row(&name, milliseconds(times[times.len() * 99 / 100]), "ms");
    }
    let streams = time(rate(1000, 1000, |seed| work.solve(seed))).await;
    row("1,000 8-puzzles at once, beside four 24-puzzles", milliseconds(streams), "ms");
    let peak = peak.max(mebibytes(daemon));
    row("Most resident memory during that load", peak, "MiB");

    let cancel = async |watch: &Watch| {
        let stopped_by = work.client.cancel(&watch.id()).await.stopped_by();
        assert_eq!(stopped_by, pb::StopCause::Cancellation, "the load ended early");
    };
    let cancelling = time(join_all(long.iter().map(cancel))).await;
    let before = daemon.cpu_time();
    tokio::time::sleep(Duration::from_secs(1)).await;
    row("Cancelling the four 24-puzzles", milliseconds(cancelling), "ms");
    row("CPU time in the following second", milliseconds(daemon.cpu_time() - before), "ms");
    join_all(long.into_iter().map(Watch::finish)).await;
}

/// Makes the calls, and returns their rate per second.
async fn rate<F: Future<Output = ()>>(
    calls: usize,
    in_flight: usize,
    call: impl FnMut(usize) -> F,
) -> f64 {
    let all = futures::stream::iter(0..calls).for_each_concurrent(in_flight, call);
    calls as f64 / time(all).await.as_secs_f64()
}

async fn time(work: impl Future) -> Duration {
    let started = Instant::now();
    work.await;
    started.elapsed()
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn mebibytes(daemon: &Daemon) -> f64 {
    daemon.resident_bytes() as f64 / f64::from(1 << 20)
}

fn row(work: &str, measured: f64, unit: &str) {
    let decimals = usize::from(measured < 1000.0);
    println!("| {work} | {measured:.decimals$} | {unit} |");
}
