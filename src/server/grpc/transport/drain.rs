//! Discards the rest of a request that was answered before its end.
//!
//! Otherwise hyper resets the connection, or in HTTP/2 the stream. A client that sends its whole
//! request before it reads would see that reset instead of the error. Plain gRPC needs no such
//! care, since its clients read while they send.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::runtime::Handle;
use tokio::time::timeout;

use super::limits::STALL_TIMEOUT;

/// Holds the body until it has ended.
pub(super) struct DrainOnDrop(Option<Incoming>);

impl DrainOnDrop {
    pub fn new(body: Incoming) -> Self {
        Self(Some(body))
    }
}

impl Body for DrainOnDrop {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Some(body) = &mut self.0 else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(body).poll_frame(context));
        if !matches!(frame, Some(Ok(_))) {
            self.0 = None;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.0.as_ref().is_none_or(Body::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.0.as_ref().map_or(SizeHint::with_exact(0), Body::size_hint)
    }
}

impl Drop for DrainOnDrop {
    fn drop(&mut self) {
        if let Some(mut body) = self.0.take().filter(|body| !body.is_end_stream())
            && let Ok(runtime) = Handle::try_current()
        {
            let drain = async move { while let Some(Ok(_)) = body.frame().await {} };
            runtime.spawn(async { timeout(STALL_TIMEOUT, drain).await });
        }
    }
}
