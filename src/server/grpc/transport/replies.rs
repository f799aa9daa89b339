//! Sends a call's replies no faster than its client reads them.
//!
//! h2 alone would queue 400 KiB for each stream. Here one frame waits in h2, and one more is ready.

use std::sync::Arc;

use bytes::Bytes;
use http_body::{Body as _, Frame};
use http_body_util::{BodyExt, StreamBody};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;
use tonic::body::Body;

use super::call_memory::CallMemory;
use super::connections::OpenCall;
use super::limits::{FRAME_BYTES, GUARANTEED_BYTES, UNSENT_BYTES};
use crate::server::grpc::error::Error;

/// A frame that returns its permit when h2 has written it and drops it.
struct Unsent {
    data: Bytes,
    _permit: OwnedSemaphorePermit,
}

/// Charges the replies to `memory`, and keeps `call` open until the last one is sent.
pub(super) fn limit_replies(
    mut body: Body,
    memory: Arc<CallMemory>,
    is_request_stream: bool,
    call: OpenCall,
) -> Body {
    // An error that is sent in the headers must not get a body.
    if body.is_end_stream() {
        return body;
    }
    let frames = async_stream::stream! {
        let (_call, queue) = (call, Arc::new(Semaphore::new(UNSENT_BYTES)));
        let mut is_first = true;
        while let Some(frame) = body.frame().await {
            let data = match frame.map(Frame::into_data) {
                Ok(Ok(data)) => data,
                Ok(Err(trailers)) => return yield Ok(trailers),
                Err(status) => return yield Err(status),
            };
            // Two frames, and as much again as one for what the handler makes them from.
            let bytes = 3 * data.len() as u64;
            // A call can be refused at its first reply, but is not broken off after that.
            if !is_first || data.len() <= UNSENT_BYTES {
                memory.grow_to(bytes);
            } else if memory.try_grow_to(bytes).is_err() {
                let (refusal, ()) = Status::from(Error::Overloaded).into_http().into_parts();
                return yield Ok(Frame::trailers(refusal.headers));
            }
            // The first reply shows that the handler is done with its one request.
            if std::mem::take(&mut is_first) && !is_request_stream {
                memory.shrink_to(bytes.max(GUARANTEED_BYTES));
            }
            let permits = (data.len() + FRAME_BYTES).min(UNSENT_BYTES) as u32;
            let permit = queue.clone().acquire_many_owned(permits).await.expect("it stays open");
            yield Ok(Frame::data(Bytes::from_owner(Unsent { data, _permit: permit })));
        }
    };
    Body::new(StreamBody::new(frames))
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}
