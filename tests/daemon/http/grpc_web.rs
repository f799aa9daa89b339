//! The framing of gRPC-Web.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use prost::Message;

use super::open;
use crate::client::*;
use crate::http_client::Protocol::{Http1, Http2};
use crate::http_client::rpc_as;
use crate::process::Daemon;
use crate::transport::framed;

/// The messages of a gRPC-Web body, and its trailers.
fn unframed(mut body: &[u8]) -> (Vec<&[u8]>, &str) {
    let mut messages = Vec::new();
    loop {
        let length = u32::from_be_bytes(body[1..5].try_into().unwrap()) as usize;
        let (frame, rest) = body[5..].split_at(length);
        if body[0] == 0x80 {
            assert!(rest.is_empty());
            return (messages, str::from_utf8(frame).unwrap());
        }
        messages.push(frame);
        body = rest;
    }
}

#[tokio::test]
async fn grpc_web_is_framed_in_binary_and_in_text() {
    let daemon = Daemon::start(&[]);
    let request = framed(false, &order(text("413726058")).encode_to_vec());
    for protocol in [Http1, Http2] {
        let mut client = open(&daemon, protocol).await;
        let binary = rpc_as("SolveNk", "application/grpc-web+proto");
        let binary = client.send(binary, request.clone()).await;
        assert_eq!(binary.header("content-type"), Some("application/grpc-web+proto"));
        let binary = binary.bytes().await;

        let text = rpc_as("SolveNk", "application/grpc-web-text");
        let text = client.send(text, BASE64_STANDARD.encode(&request)).await;
        assert_eq!(text.header("content-type"), Some("application/grpc-web-text+proto"));
        // Each frame is padded by itself.
        let decode = |group| BASE64_STANDARD.decode(group).unwrap();
        let decoded: Vec<u8> = text.bytes().await.chunks(4).flat_map(decode).collect();

        for body in [binary, decoded] {
            let (messages, trailers) = unframed(&body);
            let last = pb::SolveNkResponse::decode(*messages.last().unwrap()).unwrap().kind;
            let Some(pb::solve_nk_response::Kind::Result(result)) = last else {
                panic!("{last:?}")
            };
            assert_eq!((result.length, trailers), (Some(6), "grpc-status:0\r\n"));
        }
        let invalid = client.send(rpc_as("Hint", "application/grpc-web"), framed(false, b"")).await;
        assert_eq!((invalid.status(), invalid.header("grpc-status")), (200, Some("3")));
        let huge = client.send(rpc_as("Hint", "application/grpc-web"), &b"\0\xff\0\0\0"[..]).await;
        assert_eq!(huge.header("grpc-status"), Some("11"));
    }
}
