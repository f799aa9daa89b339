//! Sends a call's replies no faster than its client reads them.
//!
//! h2 alone would queue 400 KiB for each stream. Here one frame waits in h2, and one more is ready.

use std::sync::Arc;

use bytes::Bytes;
use http::Response;
use http_body::{Body as _, Frame};
use http_body_util::{BodyExt, StreamBody};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;
use tonic::body::Body;

use super::call_memory::CallMemory;
use super::connections::OpenCall;
use super::limits::{FRAME_BYTES, GUARANTEED_BYTES, UNSENT_BYTES};
use crate::server::grpc::error::Error;

/// In a response's extensions, says that the call has had an effect that lasts. Its replies are
/// then never refused, since a refusal tells the client that nothing has happened.
#[derive(Clone)]
pub(crate) struct Committed;

/// A frame that returns its permit when h2 has written it and drops it.
struct Unsent {
    data: Bytes,
    _permit: OwnedSemaphorePermit,
}

/// Charges the replies to `memory`, and keeps `call` open until the last one is sent.
pub(super) fn limit_replies(
    response: Response<Body>,
    memory: Arc<CallMemory>,
    is_request_stream: bool,
    call: OpenCall,
) -> Response<Body> {
    // An error that is sent in the headers must not get a body.
    if response.body().is_end_stream() {
        return response;
    }
    let is_committed = response.extensions().get::<Committed>().is_some();
    let (parts, mut body) = response.into_parts();
    let frames = async_stream::stream! {
        let (_call, queue) = (call, Arc::new(Semaphore::new(UNSENT_BYTES)));
        let mut is_first = true;
        while let Some(frame) = body.frame().await {
            let data = match frame.map(Frame::into_data) {
                Ok(Ok(data)) => data,
                Ok(Err(trailers)) => return yield Ok(trailers),
                Err(status) => return yield Err(status),
            };
            // One frame in h2, one that is ready, and the handler's own copy.
            let bytes = 3 * data.len() as u64;
            // A call can be refused at its first reply, but is not broken off after that.
            if !is_first || is_committed || data.len() <= UNSENT_BYTES {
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
    Response::from_parts(parts, Body::new(StreamBody::new(frames)))
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

#[cfg(test)]
mod tests {
    use http_body_util::Full;

    use super::*;
    use crate::runtime::MemoryBudget;
    use crate::server::grpc::transport::Connections;

    #[tokio::test]
    async fn a_first_reply_without_room_is_refused_unless_the_call_is_committed() {
        let mut open = Connections::new(MemoryBudget::new(0)).try_open().unwrap();
        open.grow_to(12 << 20);
        let is_sent = async |committed: Option<Committed>| {
            let memory = CallMemory::admit(open.connection().clone(), &Default::default()).unwrap();
            let mut response = Response::new(Body::new(Full::new(Bytes::from(vec![0; 40_000]))));
            if let Some(committed) = committed {
                response.extensions_mut().insert(committed);
            }
            let call = open.connection().open_call(false);
            let mut replies = limit_replies(response, memory, false, call).into_body();
            replies.frame().await.unwrap().unwrap().is_data()
        };
        assert!(!is_sent(None).await);
        assert!(is_sent(Some(Committed)).await);
    }
}
