//! Requests that are wrong, too large, or noise.

use bytes::{Buf, BufMut};
use prost::Message;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::Channel;
use tonic::{Code, Request, Status};

use crate::client::*;
use crate::oracle::Floor;
use crate::process::Daemon;

/// Every method of the service, by the proto itself.
pub fn methods() -> Vec<String> {
    let descriptors: &[u8] = tonic::include_file_descriptor_set!("descriptors");
    let files = prost_types::FileDescriptorSet::decode(descriptors).unwrap().file;
    let methods =
        files.into_iter().flat_map(|file| file.service).flat_map(|service| service.method);
    methods.map(|method| method.name.unwrap()).collect()
}

/// Sends any bytes as a request, and waits for the first reply.
pub async fn call(
    channel: &Channel,
    method: &str,
    request: Request<Vec<u8>>,
) -> Result<(), Status> {
    let mut grpc = tonic::client::Grpc::new(channel.clone());
    grpc.ready().await.unwrap();
    let path = format!("/slided.v1.SolverService/{method}").parse().unwrap();
    grpc.server_streaming(request, path, Verbatim).await?.into_inner().message().await.map(drop)
}

#[track_caller]
fn invalid<T>(result: Result<T, Status>, expected: &str) {
    let message = refused(result, Code::InvalidArgument, "INVALID_INPUT");
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

#[tokio::test]
async fn errors_say_where_and_why() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let board = |shape: &[u32], cells: &[i64]| {
        let board = pb::Board { shape: shape.into(), cells: cells.into() };
        order(Some(pb::Puzzle {
            start_form: Some(pb::puzzle::StartForm::Board(board)),
            ..Default::default()
        }))
    };
    let good = || order(text("413726058"));
    let backwards = Some(prost_types::Duration { seconds: -1, nanos: 0 });
    let limits = Some(pb::Limits { time_limit: backwards, node_limit: None });
    for (request, expected) in [
        (order(None), "puzzle: give its `text`"),
        (order(text("1 2 3\n4 4 6\n7 8 0")), "line 2, column 3"),
        (order(text(&"[".repeat(1_000_000))), "16"),
        (order(text("[[1,99999999999999999999999],[2,0]]")), "line 1, column 5"),
        (order(text(&"1 ".repeat(20_000_000))), "limit"),
        (board(&[2, 2], &[1, 2, 0]), "puzzle: board: cells: 3 are given"),
        (board(&[2], &[0, -3]), "cells[1]"),
        (board(&[2], &[0, 1 << 32]), "cells[1]"),
        (board(&[u32::MAX; 4], &[0]), "10000 cells"),
        (board(&[1; 17], &[0]), "16 axes"),
        (board(&[2, 0], &[]), "shape"),
        (pb::SolveNkRequest { limits, ..good() }, "time_limit"),
        (pb::SolveNkRequest { priority: 9, ..good() }, "priority"),
        (pb::SolveNkRequest { request_id: "x".repeat(129), ..good() }, "128 bytes"),
    ] {
        invalid(client.submit(request).await, expected);
    }
    invalid(client.load(&Floor { side: u32::MAX as usize, movable: vec![true] }).await, "limit");

    let for_ever = Some(prost_types::Duration { seconds: i64::MAX, nanos: 999_999_999 });
    let limits = Some(pb::Limits { time_limit: for_ever, node_limit: Some(u64::MAX) });
    assert_eq!(client.solve(pb::SolveNkRequest { limits, ..good() }).await.optimum(), 6);
}

#[tokio::test]
async fn the_largest_batch_is_answered_and_larger_ones_are_not_even_decoded() {
    let daemon = Daemon::start(&[]);
    let (client, channel) = (connect(&daemon).await, channel(&daemon).await);
    let id = client.load(&Floor { side: 2, movable: vec![true; 4] }).await.unwrap();
    let batch = |count| vec![route_query(2, [0, 1, 0]); count];
    assert_eq!(client.lengths(&id, batch(100_000)).await.unwrap(), vec![Some(1); 100_000]);
    invalid(client.lengths(&id, batch(100_001)).await, "queries: over the limit of 100000");

    // Decoded, these 30 million empty queries would take a gigabyte.
    let empty_queries = [0x12, 0].repeat(30_000_000);
    invalid(call(&channel, "Query", Request::new(empty_queries)).await, "100000");
    invalid(client.submit(order(square(vec![0; 9_000_000]))).await, "cells: over the limit");
    let oversized = call(&channel, "SolveNk", Request::new(vec![0; (64 << 20) + 1])).await;
    assert_eq!(oversized.unwrap_err().code(), Code::OutOfRange);
    assert!(daemon.resident_bytes() < 400 << 20);
}

#[tokio::test]
async fn noise_never_causes_a_fault() {
    let daemon = Daemon::start(&[]);
    let (client, channel) = (connect(&daemon).await, channel(&daemon).await);
    let board_id = client.load(&Floor::random(4, 0)).await.unwrap();
    let limits = Some(pb::Limits { time_limit: None, node_limit: Some(100) });
    let (puzzle, query) = (square(vec![1, 2, 0, 3]), route_query(4, [1, 2, 3]));
    let moves_form = Some(pb::verify_request::MovesForm::MovesText("D2LU".into()));
    let form = Some(pb::submit_board_request::Form::Text("110\n111".into()));
    let valid = [
        (
            "SolveNk",
            pb::SolveNkRequest { limits, ..order(text("[[4,1,3],[7,2,6],[0,5,8]]")) }
                .encode_to_vec(),
        ),
        ("Hint", pb::HintRequest { puzzle: puzzle.clone(), limits }.encode_to_vec()),
        ("Verify", pb::VerifyRequest { puzzle, moves_form, ..Default::default() }.encode_to_vec()),
        (
            "Scramble",
            pb::ScrambleRequest { shape: vec![2, 3], ..Default::default() }.encode_to_vec(),
        ),
        ("SubmitBoard", pb::SubmitBoardRequest { form }.encode_to_vec()),
        ("QueryMoves", pb::QueryMovesRequest { board_id, query: Some(query) }.encode_to_vec()),
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut requests = Vec::new();
    for (method, bytes) in valid.iter().cycle().take(1200) {
        let mut bytes = bytes.clone();
        let place = rng.random_range(0..bytes.len());
        bytes[place] = rng.random();
        requests.push((method.to_string(), bytes));
    }
    for (method, size) in itertools::iproduct!(methods(), (0..30).chain([200_000; 3])) {
        requests.push((method, (0..size).map(|_| rng.random()).collect()));
    }
    for (method, bytes) in requests {
        let code = call(&channel, &method, Request::new(bytes.clone()))
            .await
            .map_err(|status| status.code());
        assert!(
            matches!(code, Ok(()) | Err(Code::InvalidArgument | Code::NotFound)),
            "{method} {bytes:?}: {code:?}"
        );
    }
    assert!(!daemon.log().contains("ERROR"));
}

struct Verbatim;

impl Codec for Verbatim {
    type Encode = Vec<u8>;
    type Decode = ();
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Verbatim {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, bytes: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&bytes);
        Ok(())
    }
}

impl Decoder for Verbatim {
    type Item = ();
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<()>, Status> {
        buffer.advance(buffer.remaining());
        Ok(Some(()))
    }
}
