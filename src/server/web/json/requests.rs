//! Reads a request's JSON objects, charges their memory, and makes gRPC messages of them.

use std::sync::{Arc, OnceLock};

use bytes::{Buf, Bytes};
use http_body::Frame;
use http_body_util::StreamBody;
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor};
use tonic::Status;
use tonic::body::Body;

use super::scanner::Scanner;
use super::translate;
use crate::server::grpc::invalid_request;
use crate::server::grpc::transport::{Charge, Connection, HEADER_BYTES, RequestBody};
use crate::server::jobs::Jobs;
use crate::server::web::limits::MAX_JSON_BYTES;

/// Why a stream of requests ended early. It is reported after the replies to the earlier items,
/// which the service would drop if it saw the error.
pub(super) type LateError = Arc<OnceLock<Status>>;

pub(super) struct JsonReader {
    body: RequestBody,
    /// The length that the client has announced, until reading starts.
    length: Option<usize>,
    /// Bytes that have arrived and are not scanned yet, and their memory if they were read ahead.
    unread: Bytes,
    read_ahead: Charge,
    has_ended: bool,
    count: usize,
    message_type: MessageDescriptor,
    jobs: Arc<Jobs>,
    connection: Arc<Connection>,
}

impl JsonReader {
    pub fn new(
        body: RequestBody,
        length: Option<usize>,
        message_type: MessageDescriptor,
        jobs: Arc<Jobs>,
        connection: Arc<Connection>,
    ) -> Self {
        Self {
            body,
            length,
            unread: Bytes::new(),
            read_ahead: connection.empty_charge(),
            has_ended: false,
            count: 0,
            message_type,
            jobs,
            connection,
        }
    }

    /// A body of gRPC messages. Nothing is read until the service asks, so the token comes first.
    pub fn into_body(mut self) -> (Body, LateError) {
        let late_error = LateError::default();
        let reported = late_error.clone();
        let frames = async_stream::stream! {
            while let Some(next) = self.next_message().await.transpose() {
                match next {
                    Ok((message, _backlog)) => yield Ok(Frame::data(message)),
                    Err(status) if self.body.is_stream() => {
                        _ = late_error.set(status);
                        return;
                    }
                    Err(status) => return yield Err(status),
                }
            }
        };
        (Body::new(StreamBody::new(frames)), reported)
    }

    async fn next_message(&mut self) -> Result<Option<(Bytes, Charge)>, Status> {
        let is_stream = self.body.is_stream();
        match self.length.take() {
            Some(length) if !is_stream => self.body.check_length(length, MAX_JSON_BYTES)?,
            Some(..=MAX_JSON_BYTES) => self.read_all().await?,
            _ => {}
        }
        if !is_stream && self.count > 0 {
            return Ok(None);
        }
        let (mut text, charge) = self.next_text().await?;
        if text.trim_ascii().is_empty() {
            if is_stream {
                return Ok(None);
            }
            text = b"{}".into();
        }
        self.count += 1;
        let (message_type, item) = (self.message_type.clone(), is_stream.then_some(self.count));
        let message = translate(&self.jobs, charge, move || encode(message_type, &text, item));
        let message = message.await?;
        let backlog = self.body.admit(&message)?;
        Ok(Some((message, backlog)))
    }

    /// Most HTTP clients read no reply until they have sent everything. If their items were read
    /// only as fast as replies are taken, both ends would wait for ever.
    async fn read_all(&mut self) -> Result<(), Status> {
        let mut all = Vec::new();
        while let Some(bytes) = self.body.next(false).await? {
            self.read_ahead.reserve(2 * (all.len() + bytes.len()) as u64)?;
            all.extend_from_slice(&bytes);
        }
        (self.unread, self.has_ended) = (all.into(), true);
        Ok(())
    }

    /// The next object of a stream, or the whole of any other request, with the memory to parse it.
    async fn next_text(&mut self) -> Result<(Vec<u8>, Charge), Status> {
        let is_stream = self.body.is_stream();
        let (mut text, mut scanner) = (Vec::new(), Scanner::default());
        let mut charge = self.connection.empty_charge();
        while self.fill(is_stream && text.is_empty()).await? {
            if is_stream && text.is_empty() {
                self.unread.advance(self.unread.len() - self.unread.trim_ascii_start().len());
            }
            let end = scanner.scan(&self.unread);
            let bytes = self.unread.split_to(end.unwrap_or(self.unread.len()));
            self.body.check_length(text.len() + bytes.len(), MAX_JSON_BYTES)?;
            // Until the text is complete, a client that stalls holds no more than it has sent.
            charge.reserve(2 * (text.len() + bytes.len()) as u64)?;
            text.extend_from_slice(&bytes);
            tokio::task::coop::consume_budget().await;
            if is_stream && end.is_some() {
                break;
            }
        }
        charge.reserve(scanner.memory())?;
        Ok((text, charge))
    }

    /// Waits until there is something unread. Returns false at the end of the request.
    async fn fill(&mut self, may_pause: bool) -> Result<bool, Status> {
        if self.unread.is_empty() {
            // An empty slice would keep its buffer alive.
            self.unread = Bytes::new();
            self.read_ahead.shrink_to(0);
            if !self.has_ended {
                self.unread = self.body.next(may_pause).await?.unwrap_or_default();
                self.has_ended = self.unread.is_empty();
            }
        }
        Ok(!self.unread.is_empty())
    }
}

/// The gRPC message, with its header, for a JSON text. `item` is its number in a stream.
fn encode(
    message_type: MessageDescriptor,
    text: &[u8],
    item: Option<usize>,
) -> Result<Bytes, Status> {
    let mut json = serde_json::Deserializer::from_slice(text);
    let parsed = DynamicMessage::deserialize(message_type.clone(), &mut json);
    let message = parsed.and_then(|message| json.end().map(|()| message)).map_err(|error| {
        let subject = item.map_or("the request".into(), |number| format!("item {number}"));
        invalid_request(format!("{subject} is not a {} in JSON: {error}", message_type.name()))
    })?;
    let length = message.encoded_len();
    let mut bytes = Vec::with_capacity(HEADER_BYTES + length);
    bytes.push(0);
    bytes.extend((length as u32).to_be_bytes());
    message.encode(&mut bytes).expect("a vector grows");
    Ok(bytes.into())
}
