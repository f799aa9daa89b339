//! The daemon under more load than it has room for: the latency of small jobs, and the peak memory.
//!
//! Each case has a daemon of its own, with two threads and an empty table cache. Every move that
//! arrives is replayed, and every length that is claimed optimal is checked.

mod jobs;
mod probes;
mod report;

use std::io::{BufWriter, Write};
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::join_all;
use itertools::Itertools;
use tempfile::TempDir;
use tonic::Code;

use crate::args::Args;
use crate::daemon::client::{self, order, pb};
use crate::daemon::oracle::Floor;
use crate::daemon::process::{Daemon, Setup};
use crate::process;
use jobs::{Replay, random_puzzle};
use probes::Probe;
use report::{Case, Report, Samples};

/// How long each load is kept up, and how long small jobs are sent meanwhile.
const WINDOW: Duration = Duration::from_secs(12);

/// A random board of two rows of this length gets a first solution of about 25 million moves.
const LONG_ROW: usize = 2760;

/// Prints two Markdown tables.
pub fn run(args: &Args) {
    let mut report = Report::default();
    // First, while this process is small: a child's peak memory starts from its parent's.
    judge_file(args, &mut report);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let usual = [Probe::OneMove, Probe::Eight, Probe::FiveMilliseconds];
        many_jobs(args, &mut report, (4000, 6), 2048, &usual).await;
        many_watchers(args, &mut report).await;
        for side in [5, 30, 100] {
            many_jobs(args, &mut report, (3000, side), 512, &[Probe::Eight]).await;
        }
        large_requests(args, &mut report).await;
        many_jobs(args, &mut report, (500, 100), 128, &[Probe::TwoBlanks]).await;
    });
    report.print();
}

fn scaled(args: &Args, amount: usize) -> usize {
    (amount * args.load_percent).div_ceil(100)
}

fn window(args: &Args) -> Duration {
    WINDOW * args.load_percent as u32 / 100
}

/// A daemon, and the folder of its cache.
fn start(args: &Args, budget_mib: u64, flags: &[&str]) -> (Daemon, TempDir) {
    let (cache, memory) = (TempDir::new().unwrap(), format!("{budget_mib}MiB"));
    let common = ["--memory", &memory, "--cache-dir", cache.path().to_str().unwrap()];
    (Setup::new(&[&common, flags].concat()).binary(&args.binary).start(), cache)
}

/// Submits `count` square boards without a limit, and reads their streams while small jobs are sent.
async fn many_jobs(
    args: &Args,
    report: &mut Report,
    (count, side): (usize, usize),
    budget_mib: u64,
    probes: &[Probe],
) {
    let (count, (daemon, _cache)) = (scaled(args, count), start(args, budget_mib, &[]));
    let client = jobs::connect(&daemon).await;
    let submit = async |seed| {
        let request = order(random_puzzle([side, side], seed as u64));
        let (id, events) = jobs::submit(&client, request).await?;
        Some((id, tokio::spawn(events)))
    };
    let submissions = futures::stream::iter(0..count).map(submit);
    let accepted: Vec<_> = submissions.buffered(64).collect().await;
    let accepted = accepted.into_iter().flatten().collect_vec();
    let samples = probes::run(&daemon, probes, window(args)).await;

    // Closing its stream cancels a job without an answer. The first two are asked for theirs.
    let (mut asked, admitted) = (Vec::new(), accepted.len());
    for (index, (id, events)) in accepted.into_iter().enumerate() {
        if events.is_finished() {
            events.await.unwrap();
        } else if index < 2 {
            asked.push((id, events));
        } else {
            events.abort();
        }
    }
    for (id, events) in asked {
        client.cancel(&id).await;
        events.await.unwrap();
    }
    let name = format!("{count} {side}x{side} jobs");
    let peak_bytes = daemon.peak_bytes();
    report.add(Case { name, budget_mib, admitted, refused: count - admitted, peak_bytes, samples });
}

/// 50 calls watch one stored result. One reads it all, and the others stop after their first moves.
async fn many_watchers(args: &Args, report: &mut Report) {
    let (mut writer, _cache) = start(args, 1024, &[]);
    let client = jobs::connect(&writer).await;
    let request = client::detached(order(random_puzzle([2, scaled(args, LONG_ROW)], 1)));
    let job_id = client.submit(request).await.unwrap().id();
    client.until(&job_id, |now| now.best_length.is_some()).await;
    let length = client.cancel(&job_id).await.length.unwrap();
    drop(client);
    assert!(writer.terminate().success());

    let (daemon, _cache) = start(args, 128, &["--data-dir", writer.data_dir().to_str().unwrap()]);
    let client = jobs::connect(&daemon).await;
    let watch = async |_| {
        let request = pb::WatchJobRequest { job_id: job_id.clone(), ..Default::default() };
        let started = Instant::now();
        let mut events = client.clone().watch_job(request).await.unwrap().into_inner();
        let mut replay = Replay::default();
        while replay.length() == 0 {
            replay.watched(events.message().await.unwrap().unwrap());
        }
        (started.elapsed(), replay, events)
    };
    let mut watchers = join_all((0..50).map(watch)).await;
    let times = watchers.iter().map(|(time, ..)| *time).collect_vec();
    let (_, mut replay, mut events) = watchers.pop().unwrap();
    let read_all = async {
        while let Some(event) = events.message().await.unwrap() {
            replay.watched(event);
        }
    };
    let (mut samples, ()) =
        tokio::join!(probes::run(&daemon, &[Probe::Eight], window(args) / 3), read_all);
    assert_eq!(replay.result().length, Some(length));
    samples.push(Samples { name: "First moves of a watcher", times, missed: 0 });
    let (name, peak_bytes) = (format!("50 watchers of {length} moves"), daemon.peak_bytes());
    report.add(Case { name, budget_mib: 128, admitted: 50, refused: 0, peak_bytes, samples });
}

/// 24 connections each send a puzzle of 64 MiB, which the daemon must read to find it too long.
async fn large_requests(args: &Args, report: &mut Report) {
    let (daemon, _cache) = start(args, 512, &[]);
    let mebibytes = scaled(args, 64).max(4);
    let request = order(client::text(&"1 ".repeat((mebibytes << 19) - 16)));
    let clients = join_all((0..24).map(|_| jobs::connect(&daemon))).await;
    let send = async |client: &client::Client| {
        let Err(status) = client.submit(request.clone()).await else { panic!("it is no puzzle") };
        assert!(
            matches!(status.code(), Code::InvalidArgument | Code::ResourceExhausted),
            "{status}"
        );
        status.code() == Code::ResourceExhausted
    };
    let small = probes::run(&daemon, &[Probe::Eight], window(args) / 3);
    let (samples, refusals) = tokio::join!(small, join_all(clients.iter().map(send)));
    let refused = refusals.into_iter().filter(|&is_refused| is_refused).count();
    let (name, peak_bytes) = (format!("24 requests of {mebibytes} MiB"), daemon.peak_bytes());
    report.add(Case {
        name,
        budget_mib: 512,
        admitted: 24 - refused,
        refused,
        peak_bytes,
        samples,
    });
}

/// `slided query` on one 30x30 board, with 500 queries that are repeated until the file is full.
fn judge_file(args: &Args, report: &mut Report) {
    let floor = Floor::random(30, 1);
    let queries = floor.queries(500, 2);
    let line = |query: &[usize; 3]| {
        query.iter().flat_map(|cell| [cell / 30 + 1, cell % 30 + 1]).join(" ") + "\n"
    };
    let lines: String = queries.iter().map(line).collect();
    let mebibytes = scaled(args, 256);
    let count = ((mebibytes << 20) - 4096) / lines.len() * queries.len();

    let file = tempfile::NamedTempFile::new().unwrap();
    let mut out = BufWriter::new(&file);
    writeln!(out, "30 30 {count}").unwrap();
    for row in floor.movable.chunks(30) {
        writeln!(out, "{}", row.iter().map(|&movable| u8::from(movable)).format(" ")).unwrap();
    }
    for _ in 0..count / queries.len() {
        out.write_all(lines.as_bytes()).unwrap();
    }
    out.flush().unwrap();

    let path = file.path().to_str().unwrap();
    let run = process::run(args.slided(&["query", "--memory", "128MiB", path]));
    let answer = |&query| floor.distance(query).map_or("-1".to_owned(), |moves| moves.to_string());
    let answers = queries.iter().map(answer).collect_vec();
    assert!(run.stdout.lines().eq(answers.iter().cycle().take(count)), "an answer is wrong");
    let times = vec![Duration::from_secs_f64(run.seconds)];
    let samples = vec![Samples { name: "The whole file", times, missed: 0 }];
    let (name, peak_bytes) = (format!("Judge file of {mebibytes} MiB"), run.peak_bytes);
    report.add(Case { name, budget_mib: 128, admitted: count, refused: 0, peak_bytes, samples });
}
