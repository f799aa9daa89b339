//! Turns a call's gRPC replies into lines of JSON.

use std::fmt::Display;
use std::sync::Arc;

use bytes::Bytes;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost_reflect::{DynamicMessage, Kind, MessageDescriptor};
use tonic::Status;
use tonic::body::Body;

use super::translate;
use crate::server::grpc::next_field;
use crate::server::grpc::transport::{Connection, HEADER_BYTES};
use crate::server::jobs::Jobs;
use crate::server::web::limits::{
    INLINE_MESSAGE_BYTES, LIST_BYTES, MESSAGE_BYTES, TEXT_COPIES, VALUE_BYTES,
};

pub(super) struct ReplyWriter {
    pub message_type: MessageDescriptor,
    /// Whether the call has had an effect that lasts, so that no reply may be refused.
    pub is_committed: bool,
    pub jobs: Arc<Jobs>,
    pub connection: Arc<Connection>,
}

impl ReplyWriter {
    /// The same frames and trailers as `replies`, with a line in place of each message.
    pub fn into_body(self, mut replies: Body) -> Body {
        let frames = async_stream::stream! {
            while let Some(frame) = replies.frame().await {
                yield match frame.map(Frame::into_data) {
                    Ok(Ok(messages)) => self.lines(messages).await.map(Frame::data),
                    Ok(Err(trailers)) => Ok(trailers),
                    Err(status) => Err(status),
                };
            }
        };
        Body::new(StreamBody::new(frames))
    }

    /// tonic puts only whole messages in a frame.
    async fn lines(&self, mut messages: Bytes) -> Result<Bytes, Status> {
        let mut lines = Vec::new();
        while !messages.is_empty() {
            let message = split_message(&mut messages).ok_or_else(|| fault("it is cut short"))?;
            // A small message is gone before this thread does anything else, and needs no charge.
            let mut charge = self.connection.empty_charge();
            if message.len() as u64 * MESSAGE_BYTES > INLINE_MESSAGE_BYTES {
                match memory(&self.message_type, &message) {
                    ..=INLINE_MESSAGE_BYTES => {}
                    bytes if self.is_committed => charge.grow_to(bytes),
                    bytes => charge.reserve(bytes)?,
                }
            }
            let message_type = self.message_type.clone();
            let append = move || {
                let message = DynamicMessage::decode(message_type, message).map_err(fault)?;
                serde_json::to_writer(&mut lines, &message).map_err(fault)?;
                lines.push(b'\n');
                Ok(lines)
            };
            lines = translate(&self.jobs, charge, append).await?;
        }
        Ok(lines.into_boxed_slice().into())
    }
}

fn split_message(messages: &mut Bytes) -> Option<Bytes> {
    let [_, length @ ..] = *messages.first_chunk::<HEADER_BYTES>()?;
    let end = HEADER_BYTES + u32::from_be_bytes(length) as usize;
    (end <= messages.len()).then(|| messages.split_to(end).slice(HEADER_BYTES..))
}

/// An upper estimate of the memory that it takes to translate an encoded message.
fn memory(message_type: &MessageDescriptor, mut bytes: &[u8]) -> u64 {
    let mut total = MESSAGE_BYTES;
    while let Ok((number, body)) = next_field(&mut bytes) {
        let Some((field, body)) = message_type.get_field(number).zip(body) else { continue };
        total += match field.kind() {
            Kind::Message(inner) => VALUE_BYTES + memory(&inner, body),
            Kind::String | Kind::Bytes => VALUE_BYTES + TEXT_COPIES * body.len() as u64,
            // Each packed varint has exactly one byte below 0x80: its last.
            _ => LIST_BYTES + VALUE_BYTES * body.iter().filter(|&&it| it < 0x80).count() as u64,
        };
    }
    total
}

fn fault(cause: impl Display) -> Status {
    Status::internal(format!("cannot write a reply as JSON: {cause}"))
}
