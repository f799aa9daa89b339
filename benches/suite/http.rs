//! What JSON costs beside gRPC: the same hints over both, one call at a time.

#[path = "../../tests/support/http_client.rs"]
mod http_client;

use std::time::{Duration, Instant};

use serde_json::json;

use crate::args::Args;
use crate::boards::BoardSet;
use crate::daemon::client::{connect, pb, text};
use crate::daemon::process::{Daemon, Setup};
use http_client::{HttpClient, Protocol};

/// The most that a call over JSON should take, as a multiple of the same call over gRPC.
const TARGET: f64 = 1.5;

const BOARDS: usize = 200;

/// These rounds are not timed. They load the tables, and let the daemon remember its solutions, so
/// that neither protocol profits from the other's search.
const WARM_UP_ROUNDS: usize = 2;
const TIMED_ROUNDS: usize = 5;

pub fn run(args: &Args) {
    let flags = ["--memory", "8GiB", "--cache-dir", args.cache_dir.to_str().unwrap()];
    let daemon = Setup::new(&flags).binary(&args.binary).start();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    println!("| Median 4x4 hint | gRPC | JSON | Ratio | Within {TARGET} |\n|---|--:|--:|--:|---|");
    for (name, set) in [
        ("Random boards", BoardSet::random(args, BOARDS, "4x4", "last")),
        // These take almost no search, so the protocol is a larger part of their time.
        ("Boards shuffled by 10 moves", BoardSet::shuffled(BOARDS, 10, "4x4", "last")),
    ] {
        for (version, protocol) in [("HTTP/1.1", Protocol::Http1), ("HTTP/2", Protocol::Http2)] {
            let [grpc, json] = runtime.block_on(medians(&daemon, &set, protocol));
            let ratio = json.div_duration_f64(grpc);
            let verdict = if ratio <= TARGET { "yes" } else { "no" };
            println!("| {name}, {version} | {grpc:.2?} | {json:.2?} | {ratio:.2} | {verdict} |");
        }
    }
}

/// The median times over gRPC and over JSON, whose answers must agree.
async fn medians(daemon: &Daemon, set: &BoardSet, protocol: Protocol) -> [Duration; 2] {
    let mut grpc = connect(daemon).await;
    let mut http = HttpClient::connect(daemon.address(), protocol).await;
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..WARM_UP_ROUNDS + TIMED_ROUNDS {
        for (index, board) in set.boards.iter().enumerate() {
            let board = itertools::join(&board.tiles, " ");
            let mut distances = [0; 2];
            // Each goes first for half of the boards, since the second call finds warm caches.
            for side in [index % 2, 1 - index % 2] {
                let started = Instant::now();
                distances[side] = if side == 0 {
                    let request = pb::HintRequest { puzzle: text(&board), limits: None };
                    grpc.hint(request).await.unwrap().into_inner().distance.unwrap()
                } else {
                    let reply = http.call("Hint", json!({ "puzzle": { "text": board } })).await;
                    reply.json().await["distance"].as_str().unwrap().parse().unwrap()
                };
                if round >= WARM_UP_ROUNDS {
                    times[side].push(started.elapsed());
                }
            }
            assert_eq!(distances[0], distances[1], "{board}");
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    })
}
