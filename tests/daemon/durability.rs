//! Crashes, and damaged tables. `store.rs` has the failures of the store and of its disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;
use tonic::Code;

use crate::client::pb::{self, JobState, StopCause};
use crate::client::*;
use crate::oracle::{eight_distance, shuffled};
use crate::process::{BINARY, Daemon, command};

/// The first of Korf's hundred 15-puzzles, and its published length.
pub const KORF: (&str, u64) = ("14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3", 57);

pub fn korf() -> pb::SolveNkRequest {
    let goal_form = Some(pb::puzzle::GoalForm::Goal("first".into()));
    let puzzle = Some(pb::Puzzle { goal_form, ..text(KORF.0).unwrap() });
    pb::SolveNkRequest { fresh: true, ..order(puzzle) }
}

fn work_time(progress: &pb::Progress) -> Duration {
    progress.work_time.unwrap().try_into().unwrap()
}

#[tokio::test]
async fn no_acknowledged_job_is_lost_to_kill_9() {
    let mut daemon = Daemon::start(&[]);
    let (mut rng, mut seeds) = (ChaCha8Rng::seed_from_u64(9), 0..);
    let mut acknowledged = Vec::new();
    for _ in 0..8 {
        let client = connect(&daemon).await;
        acknowledged.push((client.submit(detached(korf())).await.unwrap().id(), KORF.1));
        let submit = async {
            for cells in seeds.by_ref().map(|seed| shuffled(3, seed)).take(40) {
                let id = client.submit(detached(order(square(cells.clone())))).await.unwrap().id();
                acknowledged.push((id, eight_distance(&cells)));
            }
            std::future::pending::<()>().await;
        };
        _ = tokio::time::timeout(Duration::from_millis(rng.random_range(1..120)), submit).await;
        daemon.restart();
    }
    assert!(acknowledged.len() > 8);
    for (id, optimum) in acknowledged {
        assert_eq!(join(&daemon, &id).await.finish().await.optimum(), optimum);
    }
}

#[tokio::test]
async fn a_crashed_search_resumes_with_its_bound_its_solution_and_its_spent_time() {
    let mut daemon = Daemon::start(&["--threads", "1", "--memory", "8MiB"]);
    let client = connect(&daemon).await;
    let id = client.submit(detached(order(square(shuffled(5, 0))))).await.unwrap().id();
    let first = client.until(&id, |now| now.lower_bound > 0).await;
    let before = client
        .until(&id, |now| now.lower_bound > first.lower_bound && now.best_length.is_some())
        .await;
    // Long enough for a checkpoint to follow.
    client.until(&id, |now| work_time(now) > work_time(&before) + Duration::from_secs(3)).await;

    daemon.restart();
    let after = connect(&daemon).await.progress(&id).await;
    assert!(after.lower_bound >= before.lower_bound && after.nodes > before.nodes);
    assert!(after.best_length.unwrap() <= before.best_length.unwrap());
    assert!(work_time(&after) > work_time(&before));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_proof_across_many_restarts_is_right_and_so_are_its_limits() {
    // Too little memory for good tables, so that the proof takes a while.
    let mut daemon = Daemon::start(&["--threads", "1", "--memory", "64KiB"]);
    let client = connect(&daemon).await;
    let proof = client.submit(detached(korf())).await.unwrap().id();
    let limited =
        pb::SolveNkRequest { limits: within(Duration::from_millis(400)), ..detached(endless(0)) };
    let limited = client.submit(limited).await.unwrap().id();

    let mut restarts = 0;
    for id in [&limited, &proof] {
        loop {
            // Each run is shorter than the time limit, or than the last iteration of the proof.
            // The latter is measured in nodes, so that a slow machine needs no more runs.
            let client = connect(&daemon).await;
            let start = client.progress(id).await;
            let is_enough = |now: &pb::Progress| {
                if *id == limited {
                    work_time(now) > work_time(&start) + Duration::from_millis(100)
                } else {
                    now.nodes > start.nodes + 300_000
                }
            };
            let has_ended = |now: &pb::Progress| now.state() == JobState::Finished;
            if has_ended(&client.until(id, |now| has_ended(now) || is_enough(now)).await) {
                break;
            }
            restarts += 1;
            assert!(restarts < 100, "the work starts again each time");
            assert!(daemon.terminate().success());
            daemon.restart();
        }
    }
    assert!(restarts > 1);
    assert_eq!(join(&daemon, &proof).await.finish().await.optimum(), KORF.1);
    assert_eq!(join(&daemon, &limited).await.finish().await.result.stopped_by(), StopCause::Time);
}

#[tokio::test]
async fn a_cancellation_and_a_request_id_survive_a_crash() {
    let mut daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let named =
        |seed| pb::SolveNkRequest { request_id: "nightly".into(), ..detached(endless(seed)) };
    let id = client.submit(named(0)).await.unwrap().id();
    client.until(&id, |now| now.best_length.is_some()).await;
    let result = client.cancel(&id).await;

    daemon.restart();
    let client = connect(&daemon).await;
    let again = client.solve(named(0)).await;
    assert_eq!((again.accepted.job_id, again.result), (id, result));
    refused(client.submit(named(1)).await, Code::AlreadyExists, "REQUEST_ID_REUSED");
}

#[tokio::test]
async fn jobs_watch_goes_on_after_a_crash() {
    let mut daemon = Daemon::start(&["--threads", "1"]);
    let id = connect(&daemon).await.submit(detached(endless(0))).await.unwrap().id();
    let mut watch = command(BINARY);
    watch.args(["jobs", "watch", &id, "--server", daemon.url()]).stdout(Stdio::piped());
    let watcher = watch.stderr(Stdio::piped()).spawn().unwrap();
    tokio::time::sleep(Duration::from_secs(1)).await;

    daemon.restart();
    let client = connect(&daemon).await;
    client.until(&id, |now| now.best_length.is_some()).await;
    let length = client.cancel(&id).await.length.unwrap();
    let output = watcher.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count() as u64, length);
}

#[tokio::test]
async fn damaged_tables_are_rebuilt() {
    let cache = TempDir::new().unwrap();
    let solve = async || {
        let daemon =
            Daemon::start(&["--cache-dir", cache.path().to_str().unwrap(), "--memory", "32MiB"]);
        assert_eq!(connect(&daemon).await.solve(korf()).await.optimum(), KORF.1);
        daemon
    };
    solve().await;
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes[5] ^= 1,
        |bytes| *bytes.last_mut().unwrap() ^= 0x40,
        |bytes| bytes.truncate(bytes.len() / 16 * 8),
        |bytes| bytes.clear(),
        // If it were trusted, this would overestimate, and so prove a wrong length.
        |bytes| bytes.iter_mut().step_by(3).for_each(|byte| *byte = 0x77),
    ];
    for damage in damages {
        let tables = table_files(cache.path());
        for (file, sound) in &tables {
            let mut bytes = sound.clone();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        let mut daemon = solve().await;
        daemon.kill();
        assert!(daemon.log().contains("will be rebuilt"));
        // Which tables a search needs depends on its speed.
        assert!(tables.iter().any(|(file, sound)| fs::read(file).unwrap() == *sound));
        tables.iter().for_each(|(file, sound)| fs::write(file, sound).unwrap());
    }
}

#[tokio::test]
async fn an_unwritable_cache_costs_only_a_warning() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let daemon =
        Daemon::start(&["--cache-dir", not_a_folder.path().to_str().unwrap(), "--memory", "32MiB"]);
    assert_eq!(connect(&daemon).await.solve(korf()).await.optimum(), KORF.1);
    eventually(async || daemon.log().contains("WARN").then_some(())).await;
}

fn table_files(cache: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files = fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path());
    let tables = files.filter(|file| file.extension().is_some_and(|ending| ending == "table"));
    tables.map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}
