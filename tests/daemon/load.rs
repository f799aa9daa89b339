//! Bursts of jobs, and more work than the memory holds. The benchmark has these at full scale.

use futures::future::try_join_all;
use tonic::Code;
use tonic_types::StatusExt;

use crate::client::pb::{self, JobFilter, JobState, Outcome};
use crate::client::*;
use crate::oracle::{eight_distance, shuffled};
use crate::process::Daemon;

const MIB: u64 = 1 << 20;

async fn submit_many(client: &Client, side: usize, count: u64) -> Vec<Watch> {
    let submit = |seed| client.submit(order(square(shuffled(side, seed))));
    try_join_all((0..count).map(submit)).await.unwrap()
}

#[track_caller]
fn assert_memory_rule(daemon: &Daemon, memory: u64) {
    let peak = daemon.peak_bytes();
    assert!(peak <= memory * 115 / 100 + 64 * MIB, "{} MiB were resident", peak / MIB);
}

#[tokio::test]
async fn an_easy_puzzle_overtakes_a_burst_of_hard_ones() {
    const BURST: u64 = 3000;
    let daemon = Daemon::start(&["--threads", "1", "--memory", "128MiB"]);
    let (flooder, client) = (connect(&daemon).await, connect(&daemon).await);
    // Served in order of arrival, it would end only after every earlier job had begun.
    let overtake = async || {
        let mut cells: Vec<i64> = (1..36).chain([0]).collect();
        cells.swap(34, 35);
        let before = client.status().await.running_jobs;
        let easy = pb::SolveNkRequest { fresh: true, ..order(square(cells)) };
        assert_eq!(client.solve(easy).await.optimum(), 1);
        let begun = client.status().await.running_jobs - before;
        assert!(begun < BURST / 8, "{begun} hard jobs began meanwhile");
    };
    let during = async {
        eventually(async || (client.status().await.queued_jobs > BURST / 4).then_some(())).await;
        overtake().await;
    };
    let (_burst, ()) = tokio::join!(submit_many(&flooder, 6, BURST), during);
    overtake().await;
    assert!(client.status().await.queued_jobs > BURST / 4);
    assert_memory_rule(&daemon, 128 * MIB);
}

#[tokio::test]
async fn endless_jobs_take_turns_with_too_little_memory_and_keep_their_solutions() {
    let daemon = Daemon::start(&["--memory", "4MiB"]);
    let client = connect(&daemon).await;
    let jobs = submit_many(&client, 5, 7).await;
    assert!(client.status().await.queued_jobs > 0, "they must not all fit");
    let mut best = Vec::new();
    for job in &jobs {
        best.push(client.until(&job.id(), has_solution).await.best_length);
    }
    assert_eq!(client.cancel_all(JobFilter::default()).await, 7);
    let finish = async |(job, best): (Watch, _)| {
        let result = job.finish().await.result;
        assert!(result.outcome() == Outcome::Bounded && result.length <= best, "{result:?}");
    };
    futures::future::join_all(jobs.into_iter().zip(best).map(finish)).await;
    assert_memory_rule(&daemon, 4 * MIB);
}

#[tokio::test]
async fn small_work_has_room_however_many_large_jobs_there_are() {
    let daemon = Daemon::start(&["--memory", "32MiB"]);
    let (flooder, client) = (connect(&daemon).await, connect(&daemon).await);
    let two_blanks = || pb::SolveNkRequest { fresh: true, ..order(text("0 7 6/5 4 3/2 1 0")) };
    let optimum = client.solve(two_blanks()).await.optimum();

    let mut large = Vec::new();
    let refusal = loop {
        match flooder.submit(order(square(shuffled(100, large.len() as u64)))).await {
            Ok(job) => large.push(job),
            Err(status) => break status,
        }
    };
    assert!(refusal.get_details_retry_info().is_some(), "{refusal}");
    refused::<()>(Err(refusal), Code::ResourceExhausted, "OUT_OF_MEMORY");
    for _ in 0..3 {
        assert_eq!(client.solve(two_blanks()).await.optimum(), optimum);
    }
    assert_eq!(client.progress(&large.last().unwrap().id()).await.state(), JobState::Queued);
    assert_memory_rule(&daemon, 32 * MIB);
}

#[tokio::test]
async fn jobs_that_only_looked_small_give_the_headroom_back() {
    let daemon = Daemon::start(&["--memory", "64MiB"]);
    let (flooder, client) = (connect(&daemon).await, connect(&daemon).await);
    let _jobs = submit_many(&flooder, 5, 150).await;
    for seed in 0..5 {
        let cells = shuffled(3, seed);
        assert_eq!(
            client.solve(order(square(cells.clone()))).await.optimum(),
            eight_distance(&cells)
        );
    }
    // Had the easy puzzles waited for memory, they would have followed a whole turn of every job.
    let jobs = client.list(JobFilter::default()).await.unwrap();
    let had_a_turn = |job: &&pb::Job| job.progress.unwrap().work_time.unwrap().seconds > 0;
    assert!(jobs.iter().filter(had_a_turn).count() < 50);
    assert_memory_rule(&daemon, 64 * MIB);
}

#[tokio::test]
async fn readers_of_a_stored_solution_share_one_copy() {
    let mut daemon = Daemon::start(&["--memory", "128MiB"]);
    let client = connect(&daemon).await;
    let id = client.submit(detached(order(square(shuffled(100, 0))))).await.unwrap().id();
    client.until(&id, has_solution).await;
    let length = client.cancel(&id).await.length.unwrap();
    assert!(length > MIB, "a shorter solution is not counted against the budget");

    daemon.restart();
    let mut stalled = Vec::new();
    for _ in 0..10 {
        let mut reader = join(&daemon, &id).await;
        while !matches!(reader.next().await, pb::solve_nk_response::Kind::Moves(_)) {}
        stalled.push(reader);
    }
    let client = connect(&daemon).await;
    let used = client.status().await.memory_used;
    assert!((length..2 * length).contains(&used), "{used} bytes for {length} moves");
    drop(stalled);
    eventually(async || (client.status().await.memory_used == 0).then_some(())).await;
}
