//! Accepts connections while there is room for them, and drops those that never speak.

use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, Sleep, sleep};
use tracing::warn;

use super::connections::{Charge, Connection, Connections};
use super::limits::{ACCEPT_RETRY_DELAY, PREFACE_BYTES, PREFACE_TIMEOUT, SILENCE_TIMEOUT};

pub(crate) struct Listener {
    listener: TcpListener,
    connections: Arc<Connections>,
}

/// A TCP stream that fails when its connection is closed, or is silent before its first request.
pub(crate) struct Socket {
    stream: TcpStream,
    charge: Charge,
    is_for_metrics: bool,
    bytes_read: usize,
    silence: Pin<Box<Sleep>>,
}

impl Listener {
    pub fn new(listener: TcpListener, connections: Arc<Connections>) -> Self {
        Self { listener, connections }
    }

    pub(super) async fn next_socket(&self) -> (Socket, SocketAddr) {
        let (stream, address) = loop {
            match self.listener.accept().await {
                Ok(accepted) => break accepted,
                Err(error) => warn!(%error, "cannot accept a connection"),
            }
            sleep(ACCEPT_RETRY_DELAY).await;
        };
        // Later clients wait in the kernel's backlog meanwhile.
        let charge = loop {
            if let Some(charge) = self.connections.try_open() {
                break charge;
            }
            // The closed connection's task must run before its descriptor and memory are free.
            let has_closed = self.connections.make_room();
            sleep(if has_closed { ACCEPT_RETRY_DELAY / 50 } else { ACCEPT_RETRY_DELAY }).await;
        };
        _ = stream.set_nodelay(true);
        let silence = Box::pin(sleep(PREFACE_TIMEOUT));
        (Socket { stream, charge, is_for_metrics: false, bytes_read: 0, silence }, address)
    }
}

/// The connections for the metrics server.
impl axum::serve::Listener for Listener {
    type Io = Socket;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Socket, SocketAddr) {
        let (mut socket, address) = self.next_socket().await;
        socket.is_for_metrics = true;
        (socket, address)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl Socket {
    pub(super) fn connection(&self) -> &Arc<Connection> {
        self.charge.connection()
    }

    fn open_stream(&mut self, context: &Context) -> io::Result<Pin<&mut TcpStream>> {
        if self.charge.connection().poll_closed(context.waker()) {
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let read = self.open_stream(context)?.poll_read(context, buffer);
        let count = buffer.filled().len() - before;
        self.bytes_read = self.bytes_read.saturating_add(count);
        // axum's server buffers all that it reads until the request's headers are complete.
        if self.is_for_metrics {
            let bytes = self.charge.bytes() + count as u64;
            self.charge.grow_to(bytes);
        }
        if !self.charge.connection().has_requested() {
            if read.is_ready() {
                let has_preface = !self.is_for_metrics && self.bytes_read >= PREFACE_BYTES;
                let timeout = if has_preface { SILENCE_TIMEOUT } else { PREFACE_TIMEOUT };
                self.silence.as_mut().reset(Instant::now() + timeout);
            } else if self.silence.as_mut().poll(context).is_ready() {
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            }
        }
        read
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.open_stream(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.open_stream(context)?.poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.charge.connection().close();
    }
}
