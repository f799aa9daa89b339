//! The bytes of a request as they arrive, and the memory of the messages that are made from them.

use std::sync::Arc;

use bytes::Bytes;
use http_body_util::BodyExt;
use tokio::time::timeout;
use tonic::Status;
use tonic::body::Body;

use super::call_memory::CallMemory;
use super::connections::Charge;
use super::limits::{
    FRAME_BYTES, HEADER_BYTES, MAX_PUBLIC_REQUEST_BYTES, REQUEST_WINDOW, STALL_TIMEOUT,
};
use crate::server::grpc::codec;
use crate::server::grpc::error::Error;

pub(crate) struct RequestBody {
    body: Body,
    /// The number of frames so far, and their total length.
    frames: u64,
    frame_bytes: u64,
    /// The protobuf type of the messages, if the method is one of `SolverService`.
    message_type: Option<&'static str>,
    is_stream: bool,
    pub(super) memory: Arc<CallMemory>,
}

impl RequestBody {
    pub(super) fn new(path: &str, body: Body, memory: Arc<CallMemory>) -> Self {
        let method = codec::method(path);
        let is_stream = match method {
            Some(method) => method.client_streaming(),
            None => path.ends_with("/ServerReflectionInfo"),
        };
        let message_type = method.map(|method| method.input_type());
        Self { body, frames: 0, frame_bytes: 0, message_type, is_stream, memory }
    }

    /// Whether the client may send any number of messages, with pauses of any length between them.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// The next bytes, which are never empty, or nothing at the end of the request.
    pub async fn next(&mut self, may_pause: bool) -> Result<Option<Bytes>, Status> {
        loop {
            let frame = if may_pause {
                self.body.frame().await
            } else {
                timeout(STALL_TIMEOUT, self.body.frame()).await.or(Err(Error::RequestStalled))?
            };
            let Some(frame) = frame.transpose()? else { return Ok(None) };
            let bytes = frame.into_data().unwrap_or_default();
            if !bytes.is_empty() {
                self.frames += 1;
                self.frame_bytes += bytes.len() as u64;
                return Ok(Some(bytes));
            }
        }
    }

    /// Refuses a message that is longer than `limit`, or than the method or the daemon can take.
    pub fn check_length(&self, length: usize, limit: usize) -> Result<(), Status> {
        let limit = if self.message_type.is_none() { MAX_PUBLIC_REQUEST_BYTES } else { limit };
        if length > limit {
            let text = format!("the request is over the limit of {limit} bytes");
            return Err(Status::out_of_range(text));
        }
        if 2 * length as u64 > self.memory.connection.max_charge() {
            return Err(Error::RequestTooLarge.into());
        }
        Ok(())
    }

    /// Charges a message twice, and `item_bytes` once. At most two copies exist at a time: first
    /// this one and tonic's, and then tonic's and the decoded one.
    pub(super) fn reserve(&self, length: usize, item_bytes: u64) -> Result<(), Error> {
        self.memory.try_grow_to(2 * length as u64 + item_bytes)
    }

    /// Charges a whole gRPC message that is about to go to tonic. The result must be kept until
    /// tonic asks for the next one.
    pub fn admit(&self, message: &[u8]) -> Result<Charge, Status> {
        let payload = &message[HEADER_BYTES..];
        let items = self.message_type.map_or(0, |name| codec::item_bytes(name, payload));
        self.reserve(message.len(), items)?;
        let mut backlog = self.memory.connection.empty_charge();
        if self.is_stream && !backlog.try_grow_to(self.backlog_bytes()) {
            return Err(Error::Overloaded.into());
        }
        self.memory.connection.record_request();
        Ok(backlog)
    }

    /// What h2 may buffer until the handler asks for the next message: a window full of frames of
    /// the mean length. The shortest would mislead, since flow control cuts frames at any byte.
    fn backlog_bytes(&self) -> u64 {
        let window = u64::from(REQUEST_WINDOW);
        let mean = self.frame_bytes.checked_div(self.frames).unwrap_or(window);
        window + window / mean * FRAME_BYTES as u64
    }
}
