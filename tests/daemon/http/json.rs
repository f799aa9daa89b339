//! Calls in JSON: their replies, errors, deadlines and limits.

use std::convert::Infallible;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use bytes::Bytes;
use futures::future::join_all;
use futures::{Stream, StreamExt, stream};
use http::Request;
use http_body::Frame;
use http_body_util::StreamBody;
use prost::Message;
use serde_json::{Value, json};
use tonic::body::Body;

use super::{easy, failure, hard, open};
use crate::client::*;
use crate::http_client::Protocol::{Http1, Http2};
use crate::http_client::{HttpClient, Reply, rpc, rpc_as};
use crate::oracle::{Floor, shuffled};
use crate::process::{Daemon, PATIENCE};
use crate::transport::{assert_within, framed, until_quiet};

fn item(id: usize) -> Value {
    let puzzle = json!({ "text": "1 2/0 3" });
    json!({ "id": id.to_string(), "puzzle": puzzle, "movesText": "L", "replayOnly": true })
}

/// A body without a length.
fn chunked(chunks: impl Stream<Item = String> + Send + 'static) -> Body {
    let frame = |chunk| Ok::<_, Infallible>(Frame::data(Bytes::from(chunk)));
    Body::new(StreamBody::new(chunks.map(frame)))
}

async fn assert_serves(client: &mut HttpClient) {
    assert_eq!(client.call("Hint", easy()).await.json().await["distance"], "6");
}

#[tokio::test]
async fn json_calls_and_streams_work_over_both_versions_and_are_counted() {
    let daemon = Daemon::start(&[]);
    for protocol in [Http1, Http2] {
        let mut client = open(&daemon, protocol).await;
        let hint = client.call("Hint", easy()).await.json().await;
        assert_eq!(
            (&hint["outcome"], &hint["lowerBound"]),
            (&json!("OUTCOME_OPTIMAL"), &json!("6"))
        );
        assert_eq!(hint["moves"][0]["source"], json!([1, 0]));

        let events = client.call("SolveNk", easy()).await.events().await;
        assert_eq!(events[0]["accepted"]["start"]["shape"], json!([3, 3]));
        let moves = events.iter().filter_map(|event| event["moves"]["moves"].as_array());
        assert_eq!(moves.flatten().count(), 6);
        assert_eq!(events.last().unwrap()["result"]["length"], "6");

        let with_charset = rpc_as("GetStatus", "Application/JSON; charset=utf-8");
        assert_eq!(client.send(with_charset, "").await.json().await["threads"], 2);
        let health = Request::post("/grpc.health.v1.Health/Check");
        let health = client.send(health.header("content-type", "application/json"), "{}").await;
        assert_eq!(health.json().await, json!({ "status": "SERVING" }));
    }
    let calls = r#"slided_calls_total{method="Hint",code="Ok"}"#;
    eventually(async || (daemon.metric(calls) == 2.0).then_some(())).await;
}

#[tokio::test]
async fn large_json_messages_give_the_answers_of_grpc() {
    let daemon = Daemon::start(&[]);
    let (grpc, floor) = (connect(&daemon).await, Floor::random(10, 1));
    let id = grpc.load(&floor).await.unwrap();
    let queries = floor.queries(10_000, 2);
    let expected = grpc.lengths(&id, queries.iter().map(|&it| route_query(10, it)).collect()).await;

    let at = |cell: usize| json!({ "row": cell / 10, "column": cell % 10 });
    let query = |cells: &[usize; 3]| {
        let [blank, piece, target] = cells.map(at);
        json!({ "blank": blank, "piece": piece, "target": target })
    };
    let request =
        json!({ "board_id": id, "queries": queries.iter().map(query).collect::<Value>() });
    let reply = open(&daemon, Http1).await.call("Query", request).await.json().await;
    let length = |answer: &Value| answer["length"].as_str().map(|it| it.parse().unwrap());
    let lengths: Vec<Option<u64>> =
        reply["answers"].as_array().unwrap().iter().map(length).collect();
    assert_eq!(lengths, expected.unwrap());
}

#[tokio::test]
async fn closing_the_connection_cancels_a_call() {
    let daemon = Daemon::start(&["--threads", "1"]);
    for protocol in [Http1, Http2] {
        let mut client = open(&daemon, protocol).await;
        let mut stream = client.call("SolveNk", hard()).await;
        assert!(stream.event().await.unwrap()["accepted"].is_object());
        assert!(stream.event().await.unwrap()["progress"].is_object());
        assert_eq!(daemon.metric("slided_jobs_unfinished"), 1.0);
        drop((client, stream));
        idle(&daemon).await;

        let (mut client, mut request) = (open(&daemon, protocol).await, hard());
        request["limits"] = json!({ "timeLimit": "3600s" });
        let hint = tokio::time::timeout(Duration::from_millis(500), client.call("Hint", request));
        assert!(hint.await.is_err());
        drop(client);
        idle(&daemon).await;
    }
    assert_eq!(daemon.metric(r#"slided_calls_total{method="Hint",code="Cancelled"}"#), 2.0);
}

#[tokio::test]
async fn errors_follow_the_connect_protocol() {
    let daemon = Daemon::start(&[]);
    for protocol in [Http1, Http2] {
        let mut client = open(&daemon, protocol).await;
        for method in ["GetJob", "WatchJob"] {
            let error = client.call(method, json!({ "jobId": "x" })).await.json_with(404).await;
            let detail = &error["details"][0];
            assert!(error["code"] == "not_found" && detail["type"] == "google.rpc.ErrorInfo");
            let bytes = BASE64_STANDARD_NO_PAD.decode(detail["value"].as_str().unwrap()).unwrap();
            let info = tonic_types::pb::ErrorInfo::decode(&*bytes).unwrap();
            assert!(info.reason == "JOB_NOT_FOUND" && detail["debug"]["reason"] == info.reason);
        }
        let deep = "[".repeat(100_000).into_bytes();
        let long_name = format!(r#"{{"{}": 1}}"#, "é".repeat(100_000)).into_bytes();
        let wrong: [&[u8]; 9] =
            [b"{", b"}", b"[]", b"null", b"{} {}", b"\xff", br#"{"puzzle": 1}"#, &deep, &long_name];
        for text in wrong {
            let reply = client.send(rpc("Hint"), text.to_vec()).await;
            let message = failure(reply, 400, "invalid_argument").await;
            assert!(message.contains("not a HintRequest") && message.len() < 1100, "{message}");
        }
        let form = client.send(rpc_as("Hint", "application/x-www-form-urlencoded"), "{}").await;
        let message = failure(form, 415, "invalid_argument").await;
        assert!(message.contains("-H 'content-type: application/json'"));
        failure(client.call("Guess", easy()).await, 404, "unimplemented").await;
        failure(client.get("/slided.v1.SolverService/Hint").await, 405, "unimplemented").await;
        let gzip = client.send(rpc("Hint").header("content-encoding", "gzip"), "{}").await;
        failure(gzip, 501, "unimplemented").await;
        assert_serves(&mut client).await;
    }
}

#[tokio::test]
async fn a_connect_timeout_is_the_deadline() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let mut client = open(&daemon, Http1).await;
    let within = |method, millis: &str| rpc(method).header("connect-timeout-ms", millis);
    let events = client.send(within("SolveNk", "1500"), hard().to_string()).await.events().await;
    let last = events.last().unwrap();
    // The search stops in time to send its best solution, unless the machine is too busy.
    assert!(
        last["result"]["stoppedBy"] == "STOP_CAUSE_TIME"
            || last["error"]["code"] == "deadline_exceeded"
    );
    for method in ["Verify", "Hint"] {
        let mut silent = open(&daemon, Http1).await;
        let late = silent.send_body(within(method, "100"), chunked(stream::pending())).await;
        failure(late, 504, "deadline_exceeded").await;
    }
    let mut silent = open(&daemon, Http2).await;
    let hint = rpc_as("Hint", "application/grpc").header("grpc-timeout", "100m");
    let late = silent.send_body(hint, chunked(stream::pending())).await;
    assert_eq!(late.header("grpc-status"), Some("4"));
    assert_eq!(client.send(within("GetStatus", "9999999999"), "{}").await.status(), 200);
    for wrong in ["soon", "-1", "99999999999"] {
        failure(client.send(within("GetStatus", wrong), "{}").await, 400, "invalid_argument").await;
    }
}

#[tokio::test]
async fn an_error_after_the_first_event_is_the_last_line() {
    let mut daemon = Daemon::start(&["--threads", "1"]);
    let mut client = open(&daemon, Http1).await;
    let mut stream = client.call("SolveNk", hard()).await;
    stream.event().await.unwrap();
    assert!(daemon.terminate().success());
    let error = &stream.events().await.pop().unwrap()["error"];
    assert_eq!(error["code"], "unavailable");
    assert_eq!(error["details"][0]["debug"]["reason"], "SHUTTING_DOWN");
}

#[tokio::test]
async fn verify_takes_one_request_or_one_a_line() {
    let daemon = Daemon::start(&[]);
    for protocol in [Http1, Http2] {
        let mut client = open(&daemon, protocol).await;
        let one = client.send(rpc("Verify"), format!("{:#}", item(0))).await.events().await;
        assert!(one.len() == 1 && one[0]["verdict"] == "VERDICT_SOLVED");
        assert!(client.send(rpc("Verify"), "\n").await.events().await.is_empty());

        let lines = format!("{}\r\n\n{}\n{{\"id\": 2}}\n{}", item(0), item(1), item(3));
        let events = client.send(rpc_as("Verify", "application/x-ndjson"), lines).await;
        let [first, second, last] = &events.events().await[..] else { panic!("not three lines") };
        assert!(first["id"] == "0" && second["id"] == "1");
        assert!(last["error"]["message"].as_str().unwrap().starts_with("item 3 is not"));

        let (items, receiver) = futures::channel::mpsc::unbounded();
        items.unbounded_send(item(0).to_string()).unwrap();
        let mut verdicts = client.send_body(rpc("Verify"), chunked(receiver)).await;
        assert_eq!(verdicts.event().await.unwrap()["id"], "0");
        items.unbounded_send(format!("\n{}\n", item(1))).unwrap();
        assert_eq!(verdicts.event().await.unwrap()["id"], "1");
        drop(items);
        assert_eq!(verdicts.event().await, None);
    }
}

/// Sends a whole request before it reads anything, as most HTTP/1 clients do.
fn send_then_read(daemon: &Daemon, method: &str, body: &str) -> String {
    let mut socket = TcpStream::connect(daemon.address()).unwrap();
    socket.set_write_timeout(Some(PATIENCE)).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let head = format!(
        "POST /slided.v1.SolverService/{method} HTTP/1.1\r\nhost: localhost\r\n\
         connection: close\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    socket.write_all((head + body).as_bytes()).unwrap();
    std::io::read_to_string(socket).unwrap()
}

#[test]
fn a_client_that_reads_only_after_sending_gets_its_answer() {
    let daemon = Daemon::start(&[]);
    // Both the request and the reply are larger than the sockets' buffers.
    let mut long = item(0);
    long["id"] = "x".repeat(1000).into();
    let reply = send_then_read(&daemon, "Verify", &format!("{long}\n").repeat(14_000));
    assert_eq!(reply.matches("VERDICT_SOLVED").count(), 14_000);

    let reply = send_then_read(&daemon, "Hint", &" ".repeat(20 << 20));
    assert!(reply.starts_with("HTTP/1.1 400") && reply.contains("over the limit of 16777216"));
}

#[tokio::test]
async fn json_that_decodes_to_much_stays_within_the_memory_rule() {
    let daemon = Daemon::start(&["--memory", "64MiB"]);
    let queries = |count| {
        let query = r#"{"blank":{"row":1},"piece":{"row":1},"target":{"row":1}}"#;
        Bytes::from(format!(r#"{{"queries":[{}]}}"#, vec![query; count].join(",")))
    };
    let send =
        async |text: Bytes| open(&daemon, Http1).await.send(rpc("Query"), text).await.status();
    let statuses = join_all(vec![queries(8000); 24].into_iter().map(send)).await;
    assert!(statuses.contains(&404) && statuses.iter().all(|it| [404, 429].contains(it)));

    let mut client = open(&daemon, Http2).await;
    let message =
        failure(client.send(rpc("Query"), queries(100_000)).await, 429, "resource_exhausted");
    assert!(message.await.contains("too large for this daemon's memory"));
    let endless = chunked(stream::repeat("[".repeat(1 << 16)));
    failure(client.send_body(rpc("Verify"), endless).await, 400, "out_of_range").await;
    assert_serves(&mut client).await;
    assert_within(&daemon, 64);
}

#[tokio::test]
async fn unread_streams_stay_within_the_memory_rule() {
    let daemon = Daemon::start(&["--memory", "32MiB"]);
    let grpc = connect(&daemon).await;
    let job_id = grpc.submit(detached(order(square(shuffled(31, 0))))).await.unwrap().id();
    grpc.until(&job_id, has_solution).await;
    grpc.cancel(&job_id).await;

    let json = json!({ "jobId": job_id });
    let binary = pb::WatchJobRequest { job_id, ..Default::default() };
    let text = BASE64_STANDARD.encode(framed(false, &binary.encode_to_vec()));
    let (mut clients, mut unread) = (Vec::new(), Vec::new());
    // Each connection has few calls, so that it is not closed for memory while they are opened.
    for _ in 0..40 {
        let mut client = open(&daemon, Http2).await;
        for _ in 0..4 {
            unread.push(client.call("WatchJob", json.clone()).await);
            let web = rpc_as("WatchJob", "application/grpc-web-text");
            unread.push(client.send(web, text.clone()).await);
        }
        clients.push(client);
    }
    let is_open = |reply: &&Reply| reply.status() == 200 && reply.header("grpc-status").is_none();
    assert!(unread.iter().filter(is_open).count() >= 100);
    until_quiet(&daemon).await;
    assert_serves(&mut open(&daemon, Http1).await).await;
    assert_within(&daemon, 32);
}

#[test]
fn long_headers_are_refused() {
    let daemon = Daemon::start(&[]);
    let mut socket = TcpStream::connect(daemon.address()).unwrap();
    let start = "GET / HTTP/1.1\r\ncookie: ";
    socket
        .write_all(format!("{start}{}", "x".repeat((32 << 10) - start.len())).as_bytes())
        .unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 431");
}
