//! Starting, observing and stopping.

use std::net::TcpStream;
use std::time::Duration;

use futures::StreamExt;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::client::*;
use crate::process::{BINARY, Daemon, Setup, command};

#[tokio::test]
async fn health_and_reflection_need_no_token() {
    let daemon = Setup::new(&[]).env("SLIDED_TOKEN", "secret").start();
    let channel = channel(&daemon).await;
    for service in ["", "slided.v1.SolverService"].map(String::from) {
        let health = HealthClient::new(channel.clone()).check(HealthCheckRequest { service }).await;
        assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    }
    let requests = ["slided.v1.SolverService", "google.rpc.ErrorInfo"].map(|symbol| {
        let message_request = Some(MessageRequest::FileContainingSymbol(symbol.into()));
        ServerReflectionRequest { message_request, ..Default::default() }
    });
    let mut reflection = ServerReflectionClient::new(channel);
    let replies = reflection.server_reflection_info(futures::stream::iter(requests)).await.unwrap();
    let found = replies.into_inner().map(|reply| {
        matches!(reply.unwrap().message_response, Some(MessageResponse::FileDescriptorResponse(_)))
    });
    assert_eq!(found.collect::<Vec<_>>().await, [true, true]);
}

#[tokio::test]
async fn metrics_and_json_logs_follow_calls_and_jobs() {
    let mut daemon =
        Daemon::start(&["--log-format", "json", "--log", "slided=debug", "--memory", "1GiB"]);
    let client = connect(&daemon).await;
    let id = client.solve(order(text("413726058"))).await.accepted.job_id;
    client.job("none").await.unwrap_err();
    assert_eq!(daemon.metric(r#"slided_jobs_ended_total{outcome="optimal"}"#), 1.0);
    assert_eq!(daemon.metric(r#"slided_calls_total{method="SolveNk",code="Ok"}"#), 1.0);
    assert_eq!(daemon.metric(r#"slided_calls_total{method="GetJob",code="NotFound"}"#), 1.0);
    assert_eq!(daemon.metric("slided_memory_limit_bytes"), f64::from(1 << 30));

    daemon.kill();
    let lines: Vec<serde_json::Value> =
        daemon.log().lines().map(|line| line.parse().unwrap()).collect();
    assert!(
        lines
            .iter()
            .any(|line| line["span"]["id"] == *id && line["fields"]["outcome"] == "optimal")
    );
    assert!(lines.iter().any(|line| line["span"]["method"] == "GetJob"));
}

#[test]
fn every_flag_is_also_a_variable() {
    let help =
        String::from_utf8(command(BINARY).args(["serve", "--help"]).output().unwrap().stdout)
            .unwrap();
    let flags = help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    let variables = flags.map(|flag| format!("SLIDED_{}", flag.to_uppercase().replace('-', "_")));
    let variables: Vec<_> = variables.collect();
    assert!(variables.len() > 10, "{help}");
    // The help shows `[env: NAME=value]`, or `[env: NAME]` where the value may be a secret.
    let words: Vec<_> = help.split([' ', '=', ']']).collect();
    for variable in variables {
        assert!(words.contains(&variable.as_str()), "{variable} is not in {help}");
    }
}

#[test]
fn a_second_daemon_is_told_what_is_taken() {
    let first = Daemon::start(&[]);
    let refusal = Setup::new(&["--data-dir", first.data_dir().to_str().unwrap()]).refusal();
    assert!(refusal.contains("another daemon is using the data folder"), "{refusal}");
    let refusal = Setup::new(&["--listen", first.address()]).refusal();
    assert!(refusal.contains(&format!("cannot listen on {}", first.address())), "{refusal}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn sigterm_ends_streams_and_checkpoints_whatever_clients_do() {
    let mut daemon = Daemon::start(&[]);
    let (client, _silent) = (connect(&daemon).await, TcpStream::connect(daemon.address()).unwrap());
    let attached = client.submit(endless(0)).await.unwrap();
    let durable = client.submit(detached(endless(1))).await.unwrap();
    let flood =
        pb::ScrambleRequest { shape: vec![30, 30], count: Some(u64::MAX), ..Default::default() };
    let _unread = connect(&daemon).await.scramble(flood).await.unwrap();
    let _unfinished = client.clone().verify(futures::stream::pending()).await.unwrap();
    let (attached_id, id) = (attached.id(), durable.id());
    let before = client.until(&id, |now| now.best_length.is_some() && now.nodes > 0).await;

    assert!(daemon.terminate().success());
    refused(attached.read().await, Code::Unavailable, "SHUTTING_DOWN");
    refused(durable.read().await, Code::Unavailable, "SHUTTING_DOWN");

    daemon.restart();
    let client = connect(&daemon).await;
    let after = client.cancel(&id).await;
    assert!(after.nodes >= before.nodes && after.length.unwrap() <= before.best_length.unwrap());
    refused(client.job(&attached_id).await, Code::NotFound, "JOB_NOT_FOUND");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_budget_fits_the_address_space_and_a_larger_one_is_lowered() {
    for (limit, flags) in [("-v 400000", &[][..]), ("-d 400000", &["--memory", "8GiB"])] {
        let daemon = Setup::new(flags).env("SLIDED_THREADS", "8").ulimit(limit).start();
        let budget = daemon.metric("slided_memory_limit_bytes");
        assert!((32e6..200e6).contains(&budget), "the budget is {budget}");
        let client = connect(&daemon).await;
        let solve = async |seed| {
            let limits = within(Duration::from_millis(200));
            client.solve(pb::SolveNkRequest { limits, ..endless(seed) }).await;
        };
        futures::future::join_all((0..16).map(solve)).await;
        assert_eq!(client.solve(order(text("413726058"))).await.optimum(), 6);
        assert_eq!(daemon.log().contains("--memory is lowered to"), !flags.is_empty());
    }
}

/// A* on this board fills any budget, and the process must not abort first.
#[cfg(target_os = "linux")]
#[test]
fn the_command_line_stays_within_its_address_space() {
    let board = "14 13 12 11 10/9 8 7 6 5/4 3 2 1 0/22 21 20 19 0/18 17 16 15 0";
    let output = command("sh")
        .args(["-c", r#"ulimit -v 200000 && exec "$@""#, "sh", BINARY, "solve", board])
        .args(["--threads", "8", "--memory", "8GiB", "--time-limit", "3s"])
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 4)), "{}: {said}", output.status);
    assert!(said.contains("--memory is lowered to"), "{said}");
}

/// On Windows the two folders are always the same. Here the environment can make them so.
#[cfg(target_os = "linux")]
#[test]
fn the_default_cache_folder_never_holds_the_store() {
    let home = tempfile::tempdir().unwrap();
    let mut build = command(BINARY);
    build.env("XDG_CACHE_HOME", home.path()).env("XDG_DATA_HOME", home.path());
    assert!(build.args(["tables", "build", "--shape", "3x4"]).output().unwrap().status.success());
    let names = |folder| {
        let entries = std::fs::read_dir(home.path().join(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>()
    };
    assert_eq!(names("slided"), ["cache"]);
    assert!(!names("slided/cache").is_empty());
}
