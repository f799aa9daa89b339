//! What spreading a proof costs, and how many workers one daemon can feed.

#[path = "../../tests/cluster/mock.rs"]
mod mock;
#[path = "../../tests/cluster/rig.rs"]
mod rig;

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio::time::{sleep, timeout};

use crate::daemon::client::{self, connect, detached, order, square};
use crate::daemon::oracle::shuffled;
use crate::daemon::process::{self, Daemon, Setup};
use mock::{DaemonReply, MockWorker};
use rig::{Broker, Logged};

/// Small tables are all built within the warm-up, so every process searches with the same.
const MEMORY: &str = "--memory=64MiB";
const WARM_UP: Duration = Duration::from_secs(8);
const WINDOW: Duration = Duration::from_secs(12);
const MOCK_WINDOW: Duration = Duration::from_secs(4);

/// Prints a Markdown table. Daemon, broker and workers all share this machine's cores.
pub fn run(binary: &Path) {
    let (folder, broker) = (tempfile::tempdir().unwrap(), Broker::start(&[]));
    let (cache, url) = (folder.path().to_str().unwrap(), broker.url());
    let daemon = |flags: &[&str]| {
        Setup::new(&[flags, &[MEMORY, "--cache-dir", cache]].concat()).binary(binary).start()
    };
    let worker =
        || Logged::spawn(rig::worker(binary).args([MEMORY, "--cache-dir", cache, "--nats", &url]));
    println!("| Work | Measured | Unit |\n|---|--:|---|");
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let (local, _) = measure(&daemon(&["--threads=2"]), &[]).await;
        println!("| Two local threads | {:.2} | M nodes/s |", local.nodes / 1e6);

        let (daemon, workers) = (daemon(&["--threads=1", "--nats", &url]), [worker(), worker()]);
        let (all, id) = measure(&daemon, &workers).await;
        let (rate, share) = (all.nodes / 1e6, 100.0 * all.nodes / local.nodes);
        println!("| Two one-thread workers and the daemon's one thread | {rate:.2} | M nodes/s |");
        println!("| The same, against two local threads | {share:.0} | % |");
        // The daemon's thread takes CPU from the workers here, and hides any time they wait.
        let per_cpu =
            100.0 * (all.worker_nodes / all.worker_cpu) / (local.nodes / local.daemon_cpu);
        let busy = 100.0 * all.worker_busy / 2.0;
        let product = per_cpu * busy / 100.0;
        println!(
            "| A worker's nodes per CPU second, against a local thread's | {per_cpu:.0} | % |"
        );
        println!("| The time for which a worker holds a unit | {busy:.0} | % |");
        println!("| A worker's efficiency, the product of those two | {product:.0} | % |");

        let (client, began) = (connect(&daemon).await, Instant::now());
        let abandoned = || workers.each_ref().map(|worker| worker.log().matches("no word").count());
        let before = abandoned();
        client.cancel(&id).await;
        let have_stopped = || abandoned().iter().zip(before).all(|(&now, before)| now > before);
        client::eventually(async || have_stopped().then_some(())).await;
        println!("| Cancelling stops both workers | {} | ms |", began.elapsed().as_millis());

        drop(workers);
        submit(&daemon).await;
        let units = units_per_second(&url).await;
        println!("| Units handed back unsearched, by 16 mock workers | {units:.0} | units/s |");
    });
}

/// Amounts for each second of the window.
struct Rates {
    nodes: f64,
    daemon_cpu: f64,
    worker_nodes: f64,
    worker_cpu: f64,
    worker_busy: f64,
}

async fn submit(daemon: &Daemon) -> String {
    connect(daemon).await.submit(detached(order(square(shuffled(5, 1))))).await.unwrap().id()
}

async fn measure(daemon: &Daemon, workers: &[Logged]) -> (Rates, String) {
    let (client, id) = (connect(daemon).await, submit(daemon).await);
    let totals = async || {
        let job = client.job(&id).await.unwrap();
        assert_eq!(job.result, None, "the proof ended within the window");
        let of_workers = |amount: fn(&Logged) -> f64| workers.iter().map(amount).sum::<f64>();
        [
            job.progress.unwrap().nodes as f64,
            daemon.cpu_time().as_secs_f64(),
            of_workers(|worker| worker.accepted().0 as f64),
            of_workers(|worker| worker.cpu_time().as_secs_f64()),
            of_workers(|worker| worker.accepted().1),
        ]
    };
    sleep(WARM_UP).await;
    let before = totals().await;
    sleep(WINDOW).await;
    let after = totals().await;
    let [nodes, daemon_cpu, worker_nodes, worker_cpu, worker_busy] =
        std::array::from_fn(|which| (after[which] - before[which]) / WINDOW.as_secs_f64());
    (Rates { nodes, daemon_cpu, worker_nodes, worker_cpu, worker_busy }, id)
}

/// Units a second that are published, claimed, reported and accepted.
async fn units_per_second(url: &str) -> f64 {
    let (mock, accepted) = (MockWorker::connect(url).await, Cell::new(0));
    let hand_back = async || {
        let unit = mock.take().await;
        let reply = mock.send(&unit, unit.untouched(0)).await;
        accepted.update(|count| count + u32::from(reply == Some(DaemonReply::Accepted)));
    };
    hand_back().await;
    let for_ever = async |_| loop {
        hand_back().await;
    };
    let _: Result<Vec<()>, _> = timeout(MOCK_WINDOW, join_all((0..16).map(for_ever))).await;
    f64::from(accepted.get()) / MOCK_WINDOW.as_secs_f64()
}
