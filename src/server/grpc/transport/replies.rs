//! Sends a call's replies no faster than its client reads them.
//!
//! h2 alone would queue 400 KiB for each stream. Here one frame waits in h2, and one more is ready.

use std::sync::Arc;

use bytes::Bytes;
use http::Response;
use http_body::{Body as _, Frame};
use http_body_util::{BodyExt, Full, StreamBody};
use tokio::sync::Semaphore;
use tonic::Status;
use tonic::body::Body;

use super::call_memory::CallMemory;
use super::connections::{Connection, OpenCall};
use super::limits::{CALL_BYTES, FRAME_BYTES, GUARANTEED_BYTES, UNSENT_BYTES};
use crate::server::grpc::error::Error;

/// In a response's extensions, says that the call has had an effect that lasts. Its replies are
/// then never refused, since a refusal tells the client that nothing has happened.
#[derive(Clone)]
pub(crate) struct Committed;

/// A frame that keeps a permit or a charge until hyper has written it and drops it.
struct Unsent<T> {
    data: Bytes,
    _kept: T,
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
            yield Ok(enqueue(&queue, data).await);
        }
    };
    Response::from_parts(parts, Body::new(StreamBody::new(frames)))
}

/// Takes the frames of `body` no faster than the client reads them.
pub(crate) fn pace(mut body: Body) -> Body {
    if body.is_end_stream() {
        return body;
    }
    let frames = async_stream::stream! {
        let queue = Arc::new(Semaphore::new(UNSENT_BYTES));
        while let Some(frame) = body.frame().await {
            yield match frame.map(Frame::into_data) {
                Ok(Ok(data)) => Ok(enqueue(&queue, data).await),
                Ok(Err(trailers)) => Ok(trailers),
                Err(status) => Err(status),
            };
        }
    };
    Body::new(StreamBody::new(frames))
}

/// Sends a response that is complete, and charges it to its connection until it is written.
pub(crate) fn send_whole(
    connection: &Arc<Connection>,
    response: Response<Bytes>,
) -> Response<Body> {
    connection.record_request();
    let mut charge = connection.empty_charge();
    let headers: usize = response.headers().values().map(|value| value.len()).sum();
    charge.grow_to(CALL_BYTES + (headers + response.body().len()) as u64);
    let kept = (charge, connection.open_call(false));
    response.map(|data| Body::new(Full::new(Bytes::from_owner(Unsent { data, _kept: kept }))))
}

/// Waits until the earlier frames have left room in the queue.
async fn enqueue(queue: &Arc<Semaphore>, data: Bytes) -> Frame<Bytes> {
    let permits = (data.len() + FRAME_BYTES).min(UNSENT_BYTES) as u32;
    let permit = queue.clone().acquire_many_owned(permits).await.expect("it stays open");
    Frame::data(Bytes::from_owner(Unsent { data, _kept: permit }))
}

impl<T> AsRef<[u8]> for Unsent<T> {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

#[cfg(test)]
mod tests {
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
