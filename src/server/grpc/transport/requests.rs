//! Reads each request message whole before tonic sees it, and charges its memory on the way.
//!
//! tonic would allocate the length that a message announces, wait for it without a time limit, and
//! decompress it to any size up to the maximum. Here a message is charged as its bytes arrive, so
//! a client that only announces a large one takes nothing from the others.

use std::io::Write;

use bytes::Bytes;
use flate2::write::GzDecoder;
use futures::TryStreamExt;
use http::request::Parts;
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::Status;
use tonic::body::Body;

use super::limits::{GZIP_BYTES, HEADER_BYTES};
use super::request_body::RequestBody;
use crate::server::grpc::codec::malformed;
use crate::server::grpc::error::Error;
use crate::server::limits::MAX_REQUEST_BYTES;

pub(super) struct RequestReader {
    body: RequestBody,
    /// What is left of the last HTTP/2 frame.
    unread: Bytes,
    is_gzip: bool,
}

impl RequestReader {
    /// Removes gzip from the headers, since tonic gets the messages decompressed.
    pub fn new(request: &mut Parts, body: RequestBody) -> Self {
        let is_gzip = request.headers.get("grpc-encoding").is_some_and(|name| name == "gzip");
        if is_gzip {
            request.headers.remove("grpc-encoding");
        }
        Self { body, unread: Bytes::new(), is_gzip }
    }

    /// A body in which each frame is one whole, uncompressed message.
    pub fn into_body(mut self) -> Body {
        let frames = async_stream::try_stream! {
            while let Some(message) = self.next_message().await? {
                let _backlog = self.body.admit(&message)?;
                yield Frame::data(message);
            }
        };
        Body::new(StreamBody::new(frames.map_err(|error: Error| Status::from(error))))
    }

    async fn next_message(&mut self) -> Result<Option<Bytes>, Error> {
        if !self.fill(self.body.is_stream()).await? {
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
        Ok(Some(message.into()))
    }

    /// Appends to `message` until it has `length` bytes.
    async fn read_to(&mut self, message: &mut Vec<u8>, length: usize) -> Result<(), Error> {
        while message.len() < length {
            let bytes = self.take(length - message.len()).await?;
            self.body.reserve(message.len() + bytes.len(), 0)?;
            message.extend_from_slice(&bytes);
        }
        Ok(())
    }

    /// Reads `length` bytes of gzip, and returns them as an uncompressed message with its header.
    async fn decompress(&mut self, mut length: usize) -> Result<Vec<u8>, Error> {
        let mut state = self.body.memory.connection.empty_charge();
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
                self.body.reserve(decoder.get_ref().len(), 0)?;
                tokio::task::coop::consume_budget().await;
            }
        }
        let mut message = decoder.finish().map_err(malformed)?;
        let length = message.len() - HEADER_BYTES;
        self.check_length(length)?;
        message[1..HEADER_BYTES].copy_from_slice(&(length as u32).to_be_bytes());
        Ok(message)
    }

    fn check_length(&self, length: usize) -> Result<(), Status> {
        self.body.check_length(length, MAX_REQUEST_BYTES)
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
        if self.unread.is_empty() {
            // An empty slice would keep the connection's read buffer alive.
            self.unread = Bytes::new();
            self.unread = self.body.next(may_pause).await?.unwrap_or_default();
        }
        Ok(!self.unread.is_empty())
    }
}
