//! Reads each request message whole before tonic sees it, and charges its memory on the way.
//!
//! tonic would allocate the length that a message announces, wait for it without a time limit, and
//! decompress it to any size up to the maximum. Here a message is charged as its bytes arrive, so
//! a client that only announces a large one takes nothing from the others.

use std::io::Write;
use std::sync::Arc;

use bytes::Bytes;
use flate2::write::GzDecoder;
use futures::TryStreamExt;
use http::request::Parts;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tokio::time::timeout;
use tonic::Status;
use tonic::body::Body;

use super::call_memory::CallMemory;
use super::limits::{
    FRAME_BYTES, GZIP_BYTES, MAX_PUBLIC_REQUEST_BYTES, REQUEST_WINDOW, STALL_TIMEOUT,
};
use crate::server::grpc::codec::{self, malformed};
use crate::server::grpc::error::Error;
use crate::server::limits::MAX_REQUEST_BYTES;

/// Before each gRPC message come a flag for compression, and the length as a big-endian `u32`.
const HEADER_BYTES: usize = 5;

pub(super) struct RequestReader {
    body: Body,
    /// What is left of the last HTTP/2 frame.
    unread: Bytes,
    /// The number of frames so far, and their total length.
    frames: u64,
    frame_bytes: u64,
    /// The protobuf type of the messages, if the method is one of `SolverService`.
    message_type: Option<&'static str>,
    is_stream: bool,
    is_gzip: bool,
    memory: Arc<CallMemory>,
}

impl RequestReader {
    /// Removes gzip from the headers, since tonic gets the messages decompressed.
    pub fn new(request: &mut Parts, body: Body, memory: Arc<CallMemory>) -> Self {
        let is_gzip = request.headers.get("grpc-encoding").is_some_and(|name| name == "gzip");
        if is_gzip {
            request.headers.remove("grpc-encoding");
        }
        let path = request.uri.path();
        let method = codec::method(path);
        let is_stream = match method {
            Some(method) => method.client_streaming(),
            None => path.ends_with("/ServerReflectionInfo"),
        };
        Self {
            body,
            unread: Bytes::new(),
            frames: 0,
            frame_bytes: 0,
            message_type: method.map(|method| method.input_type()),
            is_stream,
            is_gzip,
            memory,
        }
    }

    /// Whether the client may send any number of messages, with pauses of any length between them.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// A body in which each frame is one whole, uncompressed message.
    pub fn into_body(mut self) -> Body {
        let frames = async_stream::try_stream! {
            while let Some(message) = self.next_message().await? {
                let mut backlog = self.memory.connection.empty_charge();
                if self.is_stream && !backlog.try_grow_to(self.backlog_bytes()) {
                    Err(Error::Overloaded)?;
                }
                self.memory.connection.record_request();
                yield Frame::data(message);
            }
        };
        Body::new(StreamBody::new(frames.map_err(|error: Error| Status::from(error))))
    }

    /// What h2 may buffer until the handler asks for the next message: a window full of frames of
    /// the mean length. The shortest would mislead, since flow control cuts frames at any byte.
    fn backlog_bytes(&self) -> u64 {
        let (window, mean) = (u64::from(REQUEST_WINDOW), self.frame_bytes / self.frames);
        window + window / mean * FRAME_BYTES as u64
    }

    async fn next_message(&mut self) -> Result<Option<Bytes>, Error> {
        if !self.fill(self.is_stream).await? {
            return Ok(None);
        }
        let mut message = Vec::new();
        self.read_to(&mut message, HEADER_BYTES).await?;
        let length = u32::from_be_bytes([1, 2, 3, 4].map(|index| message[index])) as usize;
        self.check_length(length)?;
        if self.is_gzip && message[0] == 1 {
            message = self.decompress(length).await?;
        } else {
            self.read_to(&mut message, HEADER_BYTES + length).await?;
        }
        message.shrink_to_fit();
        let payload = &message[HEADER_BYTES..];
        let items = self.message_type.map_or(0, |name| codec::item_bytes(name, payload));
        self.reserve(message.len(), items)?;
        Ok(Some(message.into()))
    }

    /// Appends to `message` until it has `length` bytes.
    async fn read_to(&mut self, message: &mut Vec<u8>, length: usize) -> Result<(), Error> {
        while message.len() < length {
            let bytes = self.take(length - message.len()).await?;
            self.reserve(message.len() + bytes.len(), 0)?;
            message.extend_from_slice(&bytes);
        }
        Ok(())
    }

    /// Reads `length` bytes of gzip, and returns them as an uncompressed message with its header.
    async fn decompress(&mut self, mut length: usize) -> Result<Vec<u8>, Error> {
        let mut state = self.memory.connection.empty_charge();
        if !state.try_grow_to(GZIP_BYTES) {
            return Err(Error::Overloaded);
        }
        let mut decoder = Box::new(GzDecoder::new(vec![0; HEADER_BYTES]));
        while length > 0 {
            let mut bytes = &self.take(length).await?[..];
            length -= bytes.len();
            while !bytes.is_empty() {
                // One write yields at most 32 KiB, however well the data is compressed.
                match decoder.write(bytes).map_err(malformed)? {
                    0 => return Err(malformed("there are bytes after the gzip data").into()),
                    count => bytes = &bytes[count..],
                }
                self.check_length(decoder.get_ref().len() - HEADER_BYTES)?;
                self.reserve(decoder.get_ref().len(), 0)?;
                tokio::task::coop::consume_budget().await;
            }
        }
        let mut message = decoder.finish().map_err(malformed)?;
        let length = message.len() - HEADER_BYTES;
        self.check_length(length)?;
        message[1..HEADER_BYTES].copy_from_slice(&(length as u32).to_be_bytes());
        Ok(message)
    }

    fn check_length(&self, length: usize) -> Result<(), Error> {
        let is_public = self.message_type.is_none();
        let limit = if is_public { MAX_PUBLIC_REQUEST_BYTES } else { MAX_REQUEST_BYTES };
        if length > limit {
            let text = format!("the request is over the limit of {limit} bytes");
            return Err(Status::out_of_range(text).into());
        }
        if 2 * length as u64 > self.memory.connection.max_charge() {
            return Err(Error::RequestTooLarge);
        }
        Ok(())
    }

    /// Charges a message twice, and `item_bytes` once. At most two copies exist at a time: first
    /// this one and tonic's, and then tonic's and the decoded one.
    fn reserve(&self, length: usize, item_bytes: u64) -> Result<(), Error> {
        self.memory.try_grow_to(2 * length as u64 + item_bytes)
    }

    /// The next bytes of a message: at least one, and at most `limit`.
    async fn take(&mut self, limit: usize) -> Result<Bytes, Error> {
        if !self.fill(false).await? {
            return Err(Status::internal("the request ends in the middle of a message").into());
        }
        Ok(self.unread.split_to(limit.min(self.unread.len())))
    }

    /// Waits until there is something unread. Returns false at the end of the request.
    async fn fill(&mut self, may_pause: bool) -> Result<bool, Error> {
        while self.unread.is_empty() {
            // An empty slice would keep the connection's read buffer alive.
            self.unread = Bytes::new();
            let frame = if may_pause {
                self.body.frame().await
            } else {
                timeout(STALL_TIMEOUT, self.body.frame()).await.or(Err(Error::RequestStalled))?
            };
            let Some(frame) = frame.transpose()? else { return Ok(false) };
            self.unread = frame.into_data().unwrap_or_default();
            if !self.unread.is_empty() {
                self.frames += 1;
                self.frame_bytes += self.unread.len() as u64;
            }
        }
        Ok(true)
    }
}
