//! Speaks TLS, HTTP/1 and HTTP/2 on the connections of a listener.
//!
//! tonic's own server offers only HTTP/2 in a TLS handshake, and cannot bound HTTP/1's buffers.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;

use http::{Request, Response};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::body::Body;
use tracing::debug;

use super::connections::Connection;
use super::drain::DrainOnDrop;
use super::headers::is_plain_grpc;
use super::limits::{HTTP1_BUFFER_BYTES, HTTP1_IDLE_TIMEOUT, MAX_WINDOW, REQUEST_WINDOW};
use super::listener::{Listener, Socket};
use super::tls::Tls;
use crate::server::limits::{KEEPALIVE, MAX_STREAMS_PER_CONNECTION};

/// What answers the requests.
pub(crate) trait Handler: Send + Sync + 'static {
    fn respond(
        self: Arc<Self>,
        connection: Arc<Connection>,
        request: Request<Body>,
    ) -> impl Future<Output = Response<Body>> + Send + 'static;
}

struct Server<H> {
    protocols: Builder<TokioExecutor>,
    tls: Option<Tls>,
    handler: Arc<H>,
    closing: CancellationToken,
}

/// Accepts connections until `shutdown`, and then waits for their open calls to end.
pub(crate) async fn serve(
    listener: Listener,
    tls: Option<Tls>,
    handler: impl Handler,
    shutdown: impl Future<Output = ()>,
) {
    let (handler, closing) = (Arc::new(handler), CancellationToken::new());
    let server = Arc::new(Server { protocols: protocols(), tls, handler, closing });
    let tasks = TaskTracker::new();
    let accept = async {
        loop {
            tasks.spawn(server.clone().serve_socket(listener.next_socket().await.0));
        }
    };
    tokio::select! {
        () = shutdown => {}
        () = accept => {}
    }
    // New clients are refused from now on, and do not wait in the backlog.
    drop(listener);
    server.closing.cancel();
    tasks.close();
    tasks.wait().await;
}

fn protocols() -> Builder<TokioExecutor> {
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(HTTP1_IDLE_TIMEOUT)
        .max_buf_size(HTTP1_BUFFER_BYTES);
    builder
        .http2()
        .timer(TokioTimer::new())
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
        // The defaults would disconnect a client that cancels many calls.
        .max_pending_accept_reset_streams(MAX_STREAMS_PER_CONNECTION as usize)
        .max_local_error_reset_streams(None)
        .initial_stream_window_size(REQUEST_WINDOW)
        .initial_connection_window_size(MAX_WINDOW)
        .keep_alive_interval(KEEPALIVE)
        .keep_alive_timeout(KEEPALIVE);
    builder
}

impl<H: Handler> Server<H> {
    async fn serve_socket(self: Arc<Self>, socket: Socket) {
        let connection = socket.connection().clone();
        let Some(tls) = &self.tls else { return self.serve_http(socket, connection).await };
        match self.closing.run_until_cancelled(tls.accept(socket)).await {
            Some(Ok(stream)) => self.serve_http(stream, connection).await,
            Some(Err(error)) => debug!(%error, "a TLS handshake has failed"),
            None => {}
        }
    }

    async fn serve_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        connection: Arc<Connection>,
    ) {
        let handler = self.handler.clone();
        let service = service_fn(move |request: Request<Incoming>| {
            let request = match is_plain_grpc(&request) {
                true => request.map(Body::new),
                false => request.map(|body| Body::new(DrainOnDrop::new(body))),
            };
            let response = handler.clone().respond(connection.clone(), request);
            futures::FutureExt::map(response, Ok::<_, Infallible>)
        });
        let mut serving = pin!(self.protocols.serve_connection(TokioIo::new(stream), service));
        let ended = tokio::select! {
            ended = &mut serving => ended,
            () = self.closing.cancelled() => {
                serving.as_mut().graceful_shutdown();
                serving.await
            }
        };
        if let Err(error) = ended {
            debug!(%error, "a connection has failed");
        }
    }
}
