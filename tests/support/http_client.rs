//! A plain HTTP client with one connection, which it closes when it is dropped.

#![allow(dead_code, reason = "the benchmark uses its own part")]

use bytes::Bytes;
use http::{Request, Response, request};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::body::Body;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Http1,
    Http2,
}

pub struct HttpClient {
    scheme: &'static str,
    address: String,
    sender: Sender,
    _connection: AbortOnDropHandle<hyper::Result<()>>,
}

enum Sender {
    Http1(http1::SendRequest<Body>),
    Http2(http2::SendRequest<Body>),
}

/// A response, whose body is read on demand.
pub struct Reply {
    response: Response<Incoming>,
    unread: Vec<u8>,
}

/// A JSON call to a method of `SolverService`.
pub fn rpc(method: &str) -> request::Builder {
    rpc_as(method, "application/json")
}

pub fn rpc_as(method: &str, content_type: &str) -> request::Builder {
    Request::post(format!("/slided.v1.SolverService/{method}")).header("content-type", content_type)
}

impl HttpClient {
    pub async fn connect(address: &str, protocol: Protocol) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        Self::over(socket, "http", address, protocol).await
    }

    pub async fn over(
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        scheme: &'static str,
        address: &str,
        protocol: Protocol,
    ) -> Self {
        let stream = TokioIo::new(stream);
        let (sender, task) = match protocol {
            Protocol::Http1 => {
                let (sender, connection) = http1::handshake(stream).await.unwrap();
                (Sender::Http1(sender), tokio::spawn(connection))
            }
            Protocol::Http2 => {
                let mut builder = http2::Builder::new(TokioExecutor::new());
                // Unread replies then pile up in the daemon, and do not block the other streams.
                builder.initial_stream_window_size(8 << 10).initial_connection_window_size(1 << 30);
                let (sender, connection) = builder.handshake(stream).await.unwrap();
                (Sender::Http2(sender), tokio::spawn(connection))
            }
        };
        Self { scheme, address: address.into(), sender, _connection: AbortOnDropHandle::new(task) }
    }

    pub async fn send(&mut self, request: request::Builder, body: impl Into<Bytes>) -> Reply {
        self.send_body(request, Body::new(Full::new(body.into()))).await
    }

    /// The host is the daemon's address, unless the request has a `host` header.
    pub async fn send_body(&mut self, request: request::Builder, body: Body) -> Reply {
        let mut request = request.body(body).unwrap();
        let host = request.headers_mut().remove("host");
        let host = host.as_ref().map_or(&*self.address, |host| host.to_str().unwrap());
        let response = match &mut self.sender {
            Sender::Http1(sender) => {
                request.headers_mut().insert("host", host.parse().unwrap());
                sender.ready().await.unwrap();
                sender.send_request(request).await
            }
            Sender::Http2(sender) => {
                let url = format!("{}://{host}{}", self.scheme, request.uri());
                *request.uri_mut() = url.parse().unwrap();
                sender.send_request(request).await
            }
        };
        Reply { response: response.unwrap(), unread: Vec::new() }
    }

    pub async fn call(&mut self, method: &str, request: Value) -> Reply {
        self.send(rpc(method), request.to_string()).await
    }

    pub async fn get(&mut self, path: &str) -> Reply {
        self.send(Request::get(path), "").await
    }
}

impl Reply {
    pub fn status(&self) -> u16 {
        self.response.status().as_u16()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.response.headers().get(name).map(|value| value.to_str().unwrap())
    }

    pub async fn bytes(self) -> Vec<u8> {
        [&*self.unread, &self.response.into_body().collect().await.unwrap().to_bytes()].concat()
    }

    /// The reply of a unary call that has succeeded.
    pub async fn json(self) -> Value {
        self.json_with(200).await
    }

    pub async fn json_with(self, expected: u16) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"));
        let status = self.status();
        let body = serde_json::from_slice(&self.bytes().await).unwrap();
        assert_eq!(status, expected, "{body}");
        body
    }

    /// The next line of a stream, as soon as it has arrived.
    pub async fn event(&mut self) -> Option<Value> {
        assert_eq!(self.status(), 200);
        assert_eq!(self.header("content-type"), Some("application/x-ndjson"));
        loop {
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                return Some(serde_json::from_slice(self.unread.drain(..=end).as_slice()).unwrap());
            }
            let Some(frame) = self.response.body_mut().frame().await else {
                assert!(self.unread.is_empty(), "the last line has no end");
                return None;
            };
            self.unread.extend_from_slice(&frame.unwrap().into_data().unwrap());
        }
    }

    pub async fn events(mut self) -> Vec<Value> {
        let mut events = Vec::new();
        while let Some(event) = self.event().await {
            events.push(event);
        }
        events
    }
}
