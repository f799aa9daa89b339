//! The daemon that serves only the process that started it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{easy, failure, hard};
use crate::client::*;
use crate::http_client::Protocol::Http1;
use crate::http_client::{HttpClient, rpc};
use crate::process::{BINARY, command};

#[tokio::test]
async fn a_private_daemon_serves_only_its_parent_and_ends_with_it() {
    let folder = tempfile::tempdir().unwrap();
    // If the test fails, dropping the child closes its stdin, which ends it.
    let mut child = command(BINARY)
        .args(["serve", "--private", "--threads", "1", "--memory", "64MiB"])
        .env("SLIDED_CACHE_DIR", crate::support::shared_cache())
        .env("SLIDED_DATA_DIR", folder.path())
        .envs([("SLIDED_TOKEN", "shared"), ("SLIDED_LISTEN", "x"), ("SLIDED_ALLOW_ORIGIN", "*")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let greeting: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
    let [address, token] = ["address", "token"].map(|key| greeting[key].as_str().unwrap());
    assert!(address.starts_with("127.0.0.1:") && token.len() == 64);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();

    let mut client = HttpClient::connect(address, Http1).await;
    let with = |token, method| rpc(method).header("authorization", format!("Bearer {token}"));
    failure(client.send(with("shared", "GetStatus"), "{}").await, 401, "unauthenticated").await;
    let foreign = with(token, "GetStatus").header("origin", "https://example.com");
    failure(client.send(foreign, "{}").await, 403, "permission_denied").await;
    let status = client.send(with(token, "GetStatus"), "{}").await.json().await;
    assert!(status["threads"] == 1 && status["memoryLimit"] == "67108864", "{status}");
    let mut detached = easy();
    detached["detach"] = true.into();
    let reply = client.send(with(token, "SolveNk"), detached.to_string()).await;
    failure(reply, 400, "failed_precondition").await;
    let mut running = client.send(with(token, "SolveNk"), hard().to_string()).await;
    assert!(running.event().await.unwrap()["accepted"].is_object());
    assert!(running.event().await.unwrap()["progress"].is_object());

    let closed = Instant::now();
    drop(child.stdin.take());
    eventually(async || child.try_wait().unwrap()).await;
    assert!(closed.elapsed() < Duration::from_secs(3));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(lines.next().is_none() && fs::read_dir(folder.path()).unwrap().next().is_none());
}
