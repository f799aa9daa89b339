//! What the port speaks beside gRPC: JSON, gRPC-Web and the page.

mod access;
mod grpc_web;
mod json;
mod page;
mod private;

use serde_json::{Value, json};

use crate::http_client::{HttpClient, Protocol, Reply};
use crate::oracle::shuffled;
use crate::process::Daemon;

async fn open(daemon: &Daemon, protocol: Protocol) -> HttpClient {
    HttpClient::connect(daemon.address(), protocol).await
}

/// A request for a puzzle that takes six moves.
fn easy() -> Value {
    json!({ "puzzle": { "text": "413726058" } })
}

/// A request for a puzzle that is far too hard to be proven.
fn hard() -> Value {
    json!({ "puzzle": { "board": { "shape": [9, 9], "cells": shuffled(9, 1) } } })
}

/// Checks a Connect error, and returns its message.
async fn failure(reply: Reply, status: u16, code: &str) -> String {
    let error = reply.json_with(status).await;
    assert!(error["code"] == code && error["details"].is_array(), "{error}");
    error["message"].as_str().unwrap().to_owned()
}
