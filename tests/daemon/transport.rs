//! HTTP/2 and the sockets below it: small frames, large requests, slow readers and silent peers.

use std::convert::Infallible;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures::future::join_all;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost::Message;
use tonic::body::Body;
use tonic::codec::CompressionEncoding;
use tonic::transport::Channel;
use tonic::{Code, Status};
use tonic_types::StatusExt;
use tower::ServiceExt;

use crate::client::*;
use crate::oracle::shuffled;
use crate::process::{BINARY, Daemon, PATIENCE, Setup, command};

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

/// HEADERS for `POST /slided.v1.SolverService/Hint`, which promise a body.
const HEADERS: &[u8] = b"\0\0\x21\x01\x04\0\0\0\x01\x83\x86\x04\x1d/slided.v1.SolverService/Hint";

/// Checks the memory rule.
#[track_caller]
pub fn assert_within(daemon: &Daemon, budget_mib: u64) {
    let (peak, bound) = (daemon.peak_bytes() >> 20, budget_mib * 115 / 100 + 64);
    println!("{peak} MiB were resident");
    assert!(peak <= bound, "{peak} MiB were resident, and the bound is {bound} MiB");
}

async fn assert_serves(client: &Client) {
    assert_eq!(client.solve(order(text("413726058"))).await.optimum(), 6);
}

async fn send(
    channel: &Channel,
    encoding: &str,
    body: impl Stream<Item = Bytes> + Send + 'static,
) -> Result<(), Status> {
    send_to(channel, "SolveNk", encoding, body).await
}

/// Calls a method with a body of any bytes, and returns how the call ends.
async fn send_to(
    channel: &Channel,
    method: &str,
    encoding: &str,
    body: impl Stream<Item = Bytes> + Send + 'static,
) -> Result<(), Status> {
    let body = StreamBody::new(body.map(|bytes| Ok::<_, Infallible>(Frame::data(bytes))));
    let request = http::Request::post(format!("/slided.v1.SolverService/{method}"))
        .header("content-type", "application/grpc")
        .header("grpc-encoding", encoding);
    let response = channel.clone().oneshot(request.body(Body::new(body)).unwrap()).await.unwrap();
    let status = match Status::from_header_map(response.headers()) {
        Some(status) => status,
        None => {
            let replies = response.into_body().collect().await.unwrap();
            Status::from_header_map(replies.trailers().unwrap()).unwrap()
        }
    };
    if status.code() == Code::Ok { Ok(()) } else { Err(status) }
}

pub fn framed(is_compressed: bool, message: &[u8]) -> Bytes {
    [&[u8::from(is_compressed)][..], &(message.len() as u32).to_be_bytes(), message].concat().into()
}

/// A valid request, with an unknown field that brings it to nearly `size` bytes.
fn padded(size: usize) -> Vec<u8> {
    let mut request = order(text("413726058")).encode_to_vec();
    prost::encoding::bytes::encode(1000, &vec![0; size - 100], &mut request);
    request
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Sends `count` copies of a request at once. Each must be answered, or told to try again.
async fn answered_at_once(daemon: &Daemon, encoding: &str, request: Bytes, count: usize) -> usize {
    let call = async |_| {
        let result = send(&channel(daemon).await, encoding, stream::iter([request.clone()])).await;
        let Err(status) = result else { return 1 };
        assert!(status.get_details_retry_info().is_some(), "{status}");
        refused(Err::<(), _>(status), Code::ResourceExhausted, "OUT_OF_MEMORY");
        0
    };
    let client = connect(daemon).await;
    let (answered, ()) = tokio::join!(join_all((0..count).map(call)), assert_serves(&client));
    answered.into_iter().sum()
}

fn item(id: usize, puzzle: &str, moves: &str) -> pb::VerifyRequest {
    let moves_form = Some(pb::verify_request::MovesForm::MovesText(moves.into()));
    pb::VerifyRequest { id: id.to_string(), puzzle: text(puzzle), moves_form, ..Default::default() }
}

/// Hands each item to HTTP/2 by itself, as most clients do.
fn one_frame_each<T>(items: impl Iterator<Item = T>) -> impl Stream<Item = T> {
    stream::iter(items).then(async |item| {
        tokio::task::yield_now().await;
        item
    })
}

#[tokio::test]
async fn thousands_of_small_items_wait_behind_a_slow_one() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let puzzle = square(shuffled(9, 1));
    let watch = client.submit(order(puzzle.clone())).await.unwrap();
    client.until(&watch.id(), |now| now.best_length.is_some()).await;
    client.cancel(&watch.id()).await;
    let solved = watch.finish().await;
    let moves = pb::MoveChunk { moves: solved.moves };
    let moves_form = Some(pb::verify_request::MovesForm::Moves(moves));
    let limits = within(Duration::from_secs(2));
    let slow = pb::VerifyRequest { puzzle, moves_form, limits, ..item(0, "", "") };
    let small =
        (1..=4000).map(|id| pb::VerifyRequest { replay_only: true, ..item(id, "1 2/0 3", "L") });
    let verdicts = client.clone().verify(one_frame_each([slow].into_iter().chain(small))).await;
    let verdicts: Vec<_> = verdicts.unwrap().into_inner().try_collect().await.unwrap();
    assert_eq!(verdicts.len(), 4001);
    for (id, verdict) in verdicts.iter().enumerate() {
        assert_eq!((verdict.id.parse(), verdict.verdict()), (Ok(id), pb::Verdict::Solved));
    }
}

#[tokio::test]
async fn a_frame_of_one_byte_does_not_end_a_stream_of_items() {
    let daemon = Daemon::start(&["--memory", "8MiB"]);
    let item = framed(false, &item(0, "1 2/0 3", "L").encode_to_vec());
    let frames = [item.clone(), item.slice(..1), item.slice(1..), item];
    let body = one_frame_each(frames.into_iter());
    send_to(&channel(&daemon).await, "Verify", "identity", body).await.unwrap();
}

#[tokio::test]
async fn the_command_line_waits_for_a_slow_reader_of_small_replies() {
    const COUNT: usize = 60_000;
    let daemon = Daemon::start(&[]);
    let mut scramble = command(BINARY)
        .args(["scramble", "--shape", "2x3", "--seed", "1", "--count", &COUNT.to_string()])
        .args(["--server", daemon.url()])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(scramble.stdout.take().unwrap()).lines();
    lines.next().unwrap().unwrap();
    until_quiet(&daemon).await;
    assert_eq!(1 + lines.count(), COUNT);
    assert!(scramble.wait().unwrap().success());
}

/// Waits until the daemon has done all that it can for clients that do not read.
pub async fn until_quiet(daemon: &Daemon) {
    let is_quiet = async || {
        let before = daemon.cpu_time();
        tokio::time::sleep(Duration::from_millis(500)).await;
        (daemon.cpu_time() == before).then_some(())
    };
    eventually(is_quiet).await;
}

#[tokio::test]
async fn an_item_over_a_limit_is_invalid_and_its_stream_goes_on() {
    let daemon = Daemon::start(&[]);
    let step = pb::Move { source: vec![1, 1], target: vec![1, 0], ..Default::default() };
    let moves = pb::MoveChunk { moves: vec![step; 100_001] };
    let moves_form = Some(pb::verify_request::MovesForm::Moves(moves));
    let items = [
        pb::VerifyRequest { moves_form, ..item(0, "1 2/0 3", "") },
        pb::VerifyRequest { puzzle: square(vec![0; 4_000_000]), ..item(1, "", "") },
        item(2, "1 2/0 3", "L"),
    ];
    let verdicts = connect(&daemon).await.verify(stream::iter(items)).await.unwrap();
    let verdicts: Vec<_> = verdicts.into_inner().try_collect().await.unwrap();
    let kinds: Vec<_> = verdicts.iter().map(|it| (it.id.as_str(), it.verdict())).collect();
    use pb::Verdict::{Invalid, Solved};
    assert_eq!(kinds, [("0", Invalid), ("1", Invalid), ("2", Solved)]);
    assert!(verdicts[0].reason.contains("moves: over the limit of 100000"), "{verdicts:?}");
}

#[tokio::test]
async fn many_large_requests_at_once_stay_within_the_memory_rule() {
    let daemon = Daemon::start(&["--memory", "512MiB"]);
    let request = framed(false, &padded(64 << 20));
    assert!(answered_at_once(&daemon, "identity", request, 24).await > 0);
    assert_within(&daemon, 512);
}

#[tokio::test]
async fn small_requests_that_decode_to_much_stay_within_the_memory_rule() {
    let daemon = Daemon::start(&["--memory", "64MiB"]);
    let request = framed(false, &order(square(vec![0; 1400 * 1400])).encode_to_vec());
    let call = async |_| {
        let result =
            send(&channel(&daemon).await, "identity", stream::iter([request.clone()])).await;
        result.unwrap_err().code()
    };
    let codes = join_all((0..24).map(call)).await;
    assert!(codes.contains(&Code::InvalidArgument), "{codes:?}");
    let is_refusal = |code: &Code| matches!(code, Code::InvalidArgument | Code::ResourceExhausted);
    assert!(codes.iter().all(is_refusal), "{codes:?}");
    assert_within(&daemon, 64);
}

#[tokio::test]
async fn gzip_is_accepted_and_counted_at_its_full_size() {
    let daemon = Daemon::start(&["--memory", "64MiB"]);
    let client = connect(&daemon).await.send_compressed(CompressionEncoding::Gzip);
    assert_serves(&client).await;
    let items = stream::iter([0, 1].map(|id| item(id, "1 2/0 3", "L")));
    let verdicts = client.clone().verify(items).await.unwrap().into_inner();
    let verdicts: Vec<_> = verdicts.map_ok(|it| it.verdict()).try_collect().await.unwrap();
    assert_eq!(verdicts, [pb::Verdict::Solved; 2]);

    let request = framed(true, &gzip(&padded(16 << 20)));
    assert!(answered_at_once(&daemon, "gzip", request, 24).await > 0);

    let call = async |bytes: &[u8]| {
        send(&channel(&daemon).await, "gzip", stream::iter([framed(true, bytes)])).await
    };
    let status = call(&gzip(&padded(40 << 20))).await.unwrap_err();
    assert!(status.get_details_retry_info().is_none(), "a retry cannot help");
    refused(Err::<(), _>(status), Code::ResourceExhausted, "OUT_OF_MEMORY");
    let whole = gzip(&padded(1000));
    for damaged in [&whole[..whole.len() - 1], &whole[1..], &[&whole, &b"more"[..]].concat(), &[]] {
        refused(call(damaged).await, Code::InvalidArgument, "INVALID_INPUT");
    }
    assert_within(&daemon, 64);
}

#[tokio::test]
async fn clients_that_stall_in_a_large_request_lock_nobody_out() {
    let daemon = Daemon::start(&["--memory", "64MiB"]);
    let (request, channel) = (framed(false, &padded(16 << 20)), channel(&daemon).await);
    let stall = |_| {
        let (channel, body) = (channel.clone(), stream::iter([request.slice(..100_000)]));
        tokio::spawn(async move { send(&channel, "identity", body.chain(stream::pending())).await })
    };
    let stalled: Vec<_> = (0..50).map(stall).collect();
    until_quiet(&daemon).await;
    send(&channel, "identity", stream::iter([request.clone()])).await.unwrap();
    for call in stalled {
        refused(call.await.unwrap(), Code::DeadlineExceeded, "DEADLINE_PASSED");
    }
}

#[tokio::test]
async fn unread_replies_on_many_connections_stay_within_the_memory_rule() {
    let daemon = Daemon::start(&["--memory", "32MiB"]);
    let client = connect(&daemon).await;
    let watch = client.submit(detached(order(square(shuffled(31, 0))))).await.unwrap();
    client.until(&watch.id(), |now| now.best_length.is_some()).await;
    client.cancel(&watch.id()).await;

    let request = pb::WatchJobRequest { job_id: watch.id(), ..Default::default() };
    let mut unread = Vec::new();
    for _ in 0..4 {
        // Small windows, so that the replies pile up in the daemon and not in this process.
        let endpoint = Channel::from_shared(daemon.url().to_owned()).unwrap();
        let endpoint = endpoint.initial_stream_window_size(8 << 10);
        let endpoint = endpoint.initial_connection_window_size(1 << 30);
        let greedy = Client::new(endpoint.connect().await.unwrap());
        let open = async |_| greedy.clone().watch_job(request.clone()).await;
        unread.extend(join_all((0..400).map(open)).await);
    }
    assert!(unread.iter().filter(|call| call.is_ok()).count() >= 400);
    until_quiet(&daemon).await;
    assert_serves(&connect(&daemon).await).await;
    assert_within(&daemon, 32);
}

#[tokio::test]
async fn open_calls_on_many_connections_stay_within_the_memory_rule() {
    let daemon = Daemon::start(&["--memory", "32MiB", "--max-jobs", "100000"]);
    let (mut open, mut refusals) = (Vec::new(), 0);
    for _ in 0..8 {
        let greedy = connect(&daemon).await;
        let call = async |_| greedy.clone().verify(stream::pending()).await;
        for call in join_all((0..2000).map(call)).await {
            if let Ok(call) = call {
                open.push(call);
            } else {
                refused(call, Code::ResourceExhausted, "OUT_OF_MEMORY");
                refusals += 1;
            }
        }
    }
    assert!(open.len() > 2000 && refusals > 0, "{} calls are open", open.len());
    assert_serves(&connect(&daemon).await).await;
    assert_within(&daemon, 32);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[tokio::test]
async fn the_memory_of_closed_calls_goes_back_to_the_system() {
    let daemon = Daemon::start(&["--memory", "128MiB", "--max-jobs", "100000"]);
    let mut open = Vec::new();
    for _ in 0..90 {
        let client = connect(&daemon).await;
        let call = async |_| {
            let (items, receiver) = futures::channel::mpsc::unbounded();
            (items, client.clone().verify(receiver).await.unwrap())
        };
        open.push(join_all((0..100).map(call)).await);
    }
    let before = daemon.resident_bytes();
    // Calls that stay open keep the heap from simply shrinking at its end.
    let _kept: Vec<_> = open.into_iter().rev().step_by(10).collect();
    eventually(async || (daemon.resident_bytes() < before - (20 << 20)).then_some(())).await;
    println!("{} MiB fell to {} MiB", before >> 20, daemon.resident_bytes() >> 20);
}

/// Opens 300 connections that send one of `greetings` each, and then nothing.
async fn silent(address: &str, greetings: &[&[u8]]) -> Vec<TcpStream> {
    let mut sockets = Vec::new();
    for greeting in greetings.iter().cycle().take(300) {
        let socket = tokio::net::TcpStream::connect(address).await.unwrap();
        let mut socket = socket.into_std().unwrap();
        socket.set_nonblocking(false).unwrap();
        socket.write_all(greeting).unwrap();
        sockets.push(socket);
    }
    sockets
}

/// Waits until the daemon has closed them all, while this process goes on answering pings.
async fn assert_dropped(sockets: Vec<TcpStream>) {
    let wait = move || {
        for mut socket in sockets {
            socket.set_read_timeout(Some(PATIENCE)).unwrap();
            if let Err(error) = socket.read_to_end(&mut Vec::new()) {
                assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
            }
        }
    };
    tokio::task::spawn_blocking(wait).await.unwrap();
}

#[tokio::test]
async fn silent_connections_are_dropped_and_quiet_clients_are_not() {
    let daemon = Setup::new(&[]).ulimit("-n 256").start();
    let (idle, streaming) = (connect(&daemon).await, connect(&daemon).await);
    assert_serves(&idle).await;
    let (items, receiver) = futures::channel::mpsc::unbounded();
    let mut verdicts = streaming.clone().verify(receiver).await.unwrap().into_inner();

    let half_a_request = [PREFACE, HEADERS].concat();
    let sockets = silent(daemon.address(), &[b"", b"PRI *", PREFACE, &half_a_request]).await;
    let newcomer = connect(&daemon).await;
    assert_eq!(newcomer.solve(detached(order(text("413726058")))).await.optimum(), 6);
    assert_dropped(sockets).await;

    let sockets = silent(daemon.metrics_address(), &[b"", b"GET /metrics HTTP/1.1\r\n"]).await;
    assert_serves(&connect(&daemon).await).await;
    assert_eq!(daemon.metric("slided_compute_threads"), 2.0);
    assert_dropped(sockets).await;

    assert_serves(&idle).await;
    items.unbounded_send(item(0, "1 2/0 3", "L")).unwrap();
    assert_eq!(verdicts.message().await.unwrap().unwrap().verdict(), pb::Verdict::Solved);
}

#[tokio::test]
async fn a_client_may_compute_between_connecting_and_its_first_call() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    // This blocks the client's only thread, until a later connection has been dropped as silent.
    let mut silent = TcpStream::connect(daemon.address()).unwrap();
    silent.set_read_timeout(Some(PATIENCE)).unwrap();
    silent.read_to_end(&mut Vec::new()).unwrap();
    std::thread::sleep(Duration::from_secs(1));
    assert_serves(&client).await;
}

#[tokio::test]
async fn half_a_tls_handshake_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let [cert, key] = ["cert", "key"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&cert, identity.cert.pem()).unwrap();
    std::fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
    let daemon = Setup::new(&["--tls-cert", &cert, "--tls-key", &key]).ulimit("-n 256").start();

    let sockets = silent(daemon.address(), &[b"", b"\x16\x03\x01\x02\x00\x01"]).await;
    let mut solve = command(BINARY);
    solve.args(["solve", "1 2/0 3", "--server", daemon.url(), "--tls-ca", &cert]);
    assert_eq!(solve.output().unwrap().stdout, b"MOVE 0: [1,1] -> [1,0]\n");
    assert_dropped(sockets).await;
}
