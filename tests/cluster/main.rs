//! One proof over several processes, through a real broker: `nats-server` must be installed.

#[path = "../daemon/client.rs"]
mod client;
mod failover;
mod mock;
mod operator;
#[allow(dead_code, reason = "only its boards are needed here")]
#[path = "../daemon/oracle.rs"]
mod oracle;
#[path = "../support/daemon.rs"]
mod process;
mod rig;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::time::Duration;

use client::{Client, connect, detached, eventually, idle, join, order, pb, square, text};
use mock::{DaemonReply, Frontier, MockWorker, WorkerMessage};
use process::{BINARY, Daemon, Setup, command};
use rig::{Broker, Logged};

/// Korf and Felner's 24-puzzle number 40, of published length 82, five moves into a shortest
/// solution. The proof takes a tenth as long from there.
const KNOWN: (&str, u64) = ("2 17 3 4 7 12 10 8 13 16 21 24 5 0 18 20 15 19 14 9 22 11 6 1 23", 77);

/// It keeps the tables small, so that they are built at once and the proof takes seconds.
const MEMORY: &str = "--memory=24MiB";

struct Cluster {
    workers: Vec<Logged>,
    daemon: Daemon,
    client: Client,
    broker: Broker,
}

impl Cluster {
    /// A daemon with workers has even less memory, so that it cannot finish before they begin.
    async fn of(workers: usize) -> Self {
        let memory = if workers == 0 { MEMORY } else { "--memory=2MiB" };
        let broker = Broker::start(&[]);
        let daemon =
            Daemon::start(&["--nats", &broker.url(), "--threads=1", memory, "--log=slided=debug"]);
        let workers = (0..workers).map(|_| worker(&["--nats", &broker.url()])).collect();
        Self { workers, client: connect(&daemon).await, daemon, broker }
    }

    async fn prove(&self) -> String {
        let goal_form = Some(pb::puzzle::GoalForm::Goal("first".into()));
        let puzzle = Some(pb::Puzzle { goal_form, ..text(KNOWN.0).unwrap() });
        self.client.submit(detached(order(puzzle))).await.unwrap().id()
    }

    async fn search_for_ever(&self) -> String {
        self.client.submit(detached(order(square(oracle::shuffled(7, 0))))).await.unwrap().id()
    }

    /// Waits until every worker has had more nodes accepted.
    async fn all_contribute(&self) {
        for (worker, before) in
            self.workers.iter().map(|worker| (worker, worker.accepted().0)).collect::<Vec<_>>()
        {
            eventually(async || (worker.accepted().0 > before).then_some(())).await;
        }
    }

    async fn is_running(&self, id: &str) -> bool {
        connect(&self.daemon).await.job(id).await.unwrap().result.is_none()
    }
}

fn worker(flags: &[&str]) -> Logged {
    let mut worker = rig::worker(BINARY.as_ref());
    worker.env("SLIDED_UNIT_TIME", "300ms").env("SLIDED_CACHE_DIR", support::shared_cache());
    Logged::spawn(worker.arg(MEMORY).args(flags))
}

async fn falls_idle(worker: &Logged) {
    let is_idle = async || {
        let before = worker.cpu_time();
        tokio::time::sleep(Duration::from_millis(300)).await;
        (worker.cpu_time() == before).then_some(())
    };
    eventually(is_idle).await;
}

/// Two workers have a part in the proof, and then `failure` happens during the search.
async fn prove_despite(failure: impl FnOnce(&mut Cluster)) {
    let mut cluster = Cluster::of(2).await;
    let id = cluster.prove().await;
    cluster.all_contribute().await;
    assert!(cluster.is_running(&id).await, "the proof is too short for this test");
    assert_eq!(cluster.client.status().await.workers, Some(2));
    failure(&mut cluster);
    assert_eq!(join(&cluster.daemon, &id).await.finish().await.optimum(), KNOWN.1);
    for worker in &cluster.workers {
        falls_idle(worker).await;
    }
}

#[tokio::test]
async fn two_workers_share_a_proof() {
    prove_despite(|_| ()).await;
}

#[tokio::test]
async fn a_proof_survives_a_worker() {
    prove_despite(|cluster| cluster.workers.remove(0).kill()).await;
}

#[tokio::test]
async fn a_proof_survives_the_broker_and_its_storage() {
    prove_despite(|cluster| cluster.broker.replace()).await;
}

#[tokio::test]
async fn a_proof_survives_the_daemon() {
    prove_despite(|cluster| cluster.daemon.restart()).await;
}

#[tokio::test]
async fn workers_return_after_any_failure_and_stop_when_the_job_is_cancelled() {
    let mut cluster = Cluster::of(1).await;
    let id = cluster.search_for_ever().await;
    cluster.all_contribute().await;
    cluster.broker.replace();
    cluster.all_contribute().await;
    cluster.daemon.restart();
    cluster.all_contribute().await;
    assert!(cluster.workers.remove(0).terminate());

    // Only a reply from the daemon can end this worker's unit.
    let url = cluster.broker.url();
    let slow_worker = worker(&["--nats", &url, "--unit-time=1h"]);
    slow_worker.wait_for("took a unit");
    connect(&cluster.daemon).await.cancel(&id).await;
    falls_idle(&slow_worker).await;
    idle(&cluster.daemon).await;
}

#[tokio::test]
async fn a_daemon_starts_without_its_broker_and_keeps_short_jobs_to_itself() {
    let mut broker = Broker::start(&[]);
    broker.kill();
    let flags = ["--nats", &broker.url(), "--threads=1", MEMORY, "--log=slided=debug"];
    let (daemon, workers) = (Daemon::start(&flags), vec![worker(&flags[..2])]);
    let client = connect(&daemon).await;
    assert_eq!(client.solve(order(text("413726058"))).await.optimum(), 6);

    broker.replace();
    let cluster = Cluster { workers, daemon, client, broker };
    cluster.workers[0].wait_for("ready for units");
    assert_eq!(cluster.client.solve(order(text("867254301"))).await.optimum(), 31);
    assert!(!cluster.daemon.log().contains("spreading"));
    assert_eq!(cluster.client.status().await.workers, Some(0));
    cluster.search_for_ever().await;
    cluster.all_contribute().await;
}

#[tokio::test]
async fn only_the_first_valid_report_of_a_leased_unit_counts() {
    const MANY: u64 = 1 << 50;
    let cluster = Cluster::of(0).await;
    let id = cluster.search_for_ever().await;
    let mock = MockWorker::connect(&cluster.broker.url()).await;
    let done = |lease, left, solution| WorkerMessage::Done { lease, left, solution, nodes: MANY };

    let unit = mock.take().await;
    assert_eq!(mock.send(&unit, unit.untouched(MANY)).await, Some(DaemonReply::Accepted));
    assert_eq!(mock.send(&unit, unit.untouched(MANY)).await, Some(DaemonReply::Abandon));
    assert_eq!(
        mock.send(&unit, done(u64::MAX, unit.frontier.clone(), None)).await,
        Some(DaemonReply::Abandon)
    );

    let unit = mock.take().await;
    let unsolved = done(unit.lease, unit.frontier.clone(), Some(vec![]));
    assert_eq!(mock.send(&unit, unsolved).await, Some(DaemonReply::Abandon));
    let unit = mock.take().await;
    let foreign = Frontier { fingerprint: 0, open: vec![], ..unit.frontier.clone() };
    assert_eq!(mock.send(&unit, done(unit.lease, foreign, None)).await, Some(DaemonReply::Abandon));

    let unit = mock.take().await;
    mock.send(&unit, WorkerMessage::Failed { lease: unit.lease }).await.unwrap();
    assert_eq!(mock.send(&unit, unit.untouched(MANY)).await, Some(DaemonReply::Abandon));

    let progress = cluster.client.progress(&id).await;
    assert_eq!((progress.nodes / MANY, progress.state() == pb::JobState::Finished), (1, false));
}

#[tokio::test]
async fn a_bound_waits_for_every_unit_and_a_lost_one_is_searched_after_all() {
    let cluster = Cluster::of(0).await;
    let id = cluster.prove().await;
    let mock = MockWorker::connect(&cluster.broker.url()).await;
    let (unit, heartbeat) = loop {
        let unit = mock.take().await;
        let heartbeat = WorkerMessage::Heartbeat { lease: unit.lease };
        // The daemon asks for the unit when it has searched all the rest.
        let is_last = async || {
            mock.send(&unit, heartbeat.clone())
                .await
                .filter(|reply| *reply != DaemonReply::Continue)
        };
        if eventually(is_last).await == DaemonReply::ReportNow {
            break (unit, heartbeat);
        }
    };
    for _ in 0..10 {
        tokio::time::sleep(Duration::from_millis(50)).await;
        let bound = cluster.client.progress(&id).await.lower_bound;
        // Stronger tables may restart the iteration, which ends the lease.
        let is_awaited =
            !matches!(mock.send(&unit, heartbeat.clone()).await, None | Some(DaemonReply::Abandon));
        assert!(bound == unit.frontier.bound || !is_awaited);
    }
    assert_eq!(join(&cluster.daemon, &id).await.finish().await.optimum(), KNOWN.1);
    assert_eq!(mock.send(&unit, unit.untouched(1)).await, None);
}

#[tokio::test]
async fn a_worker_refuses_units_of_another_version_or_pruning() {
    let cluster = Cluster::of(0).await;
    let id = cluster.search_for_ever().await;
    let mock = MockWorker::connect(&cluster.broker.url()).await;
    let unit = mock.take().await;
    cluster.client.cancel(&id).await;
    let worker = worker(&["--nats", &cluster.broker.url()]);
    let mut later = unit.clone();
    later.version = 2;
    mock.publish(&later).await;
    worker.wait_for("it has version 2");
    let mut foreign = unit;
    foreign.frontier.fingerprint ^= 1;
    mock.publish(&foreign).await;
    worker.wait_for("another version's pruning");
}

#[tokio::test]
async fn credentials_and_tls_reach_the_broker_and_no_log() {
    let folder = tempfile::tempdir().unwrap();
    let [cert, key, stranger] =
        ["cert", "key", "stranger"].map(|name| folder.path().join(name).display().to_string());
    let identity = || rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let ours = identity();
    fs::write(&cert, ours.cert.pem()).unwrap();
    fs::write(&key, ours.signing_key.serialize_pem()).unwrap();
    fs::write(&stranger, identity().cert.pem()).unwrap();
    let tls = ["--tlsverify", "--tlscert", &cert, "--tlskey", &key, "--tlscacert", &cert];
    let broker = Broker::start(&[&tls[..], &["--user", "me", "--pass", "open@sesame"]].concat());

    let url = |password| format!("tls://me:{password}@127.0.0.1:{}", broker.port);
    let (right, wrong) = (url("open%40sesame"), url("sesame"));
    let flags =
        |url, ca| ["--nats", url, "--nats-ca", ca, "--nats-cert", &cert, "--nats-key", &key];
    for flags in [flags(&wrong, &cert), flags(&right, &stranger)] {
        let refusal = Setup::new(&flags).refusal();
        assert!(
            refusal.contains("cannot use the broker") && !refusal.contains("sesame"),
            "{refusal}"
        );
    }
    let flags = flags(&right, &cert);
    let daemon = Daemon::start(&[&flags[..], &["--threads=1", MEMORY, "--log=debug"]].concat());
    let cluster =
        Cluster { workers: vec![worker(&flags)], client: connect(&daemon).await, daemon, broker };
    cluster.search_for_ever().await;
    cluster.all_contribute().await;
    assert!(!(cluster.daemon.log() + &cluster.workers[0].log()).contains("sesame"));

    let by_token = Broker::start(&["--auth", "sesame"]);
    worker(&["--nats", &by_token.url().replace("//", "//sesame@")]).wait_for("ready for units");
    let help =
        command(BINARY).args(["worker", "--help"]).env("SLIDED_NATS", &right).output().unwrap();
    assert!(help.status.success() && !String::from_utf8_lossy(&help.stdout).contains("sesame"));
}

#[tokio::test]
async fn a_creds_file_opens_a_broker_that_an_operator_runs() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: String| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    };
    let [account, other_account] = [(); 2].map(|()| nkeys::KeyPair::new_account());
    let broker = Broker::start(&["-c", &file("broker.conf", operator::broker_config(&account))]);
    let ours = file("ours.creds", operator::credentials(&account));
    let foreign = file("foreign.creds", operator::credentials(&other_account));

    let url = broker.url();
    let flags = |file| ["--nats", &url, "--nats-credentials", file];
    assert!(Setup::new(&flags(&foreign)).refusal().contains("cannot use the broker"));
    let daemon = Daemon::start(&[&flags(&ours)[..], &["--threads=1", MEMORY]].concat());
    let workers = vec![worker(&flags(&ours))];
    let cluster = Cluster { workers, client: connect(&daemon).await, daemon, broker };
    cluster.search_for_ever().await;
    cluster.all_contribute().await;
}
