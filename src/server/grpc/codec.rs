//! A protobuf codec that limits the decoded size of a request.
//!
//! Two bytes on the wire can decode to a message of dozens of bytes, so a limit on the encoded size
//! is not enough. The items of a large request's repeated fields are counted before it is decoded.

use std::marker::PhantomData;
use std::sync::LazyLock;

use bytes::Buf;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost::{Message, Name};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FileDescriptorSet};
use tonic::Status;
use tonic::codec::{BufferSettings, Codec, DecodeBuf, Decoder};
use tonic_prost::ProstEncoder;

use super::error::Error;
use super::pb;
use crate::huarong::limits::MAX_BOARD_CELLS;
use crate::puzzle::Invalid;
use crate::server::limits::{MAX_QUERIES, UNCOUNTED_REQUEST_BYTES};

/// Encodes replies of type `E`, and decodes requests of type `D`.
#[derive(Default)]
pub(super) struct LimitedCodec<E, D>(PhantomData<(E, D)>);

pub(super) struct LimitedDecoder<D>(PhantomData<D>);

impl<E: Message + 'static, D: Name + Default + 'static> Codec for LimitedCodec<E, D> {
    type Encode = E;
    type Decode = D;
    type Encoder = ProstEncoder<E>;
    type Decoder = LimitedDecoder<D>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(BufferSettings::default())
    }

    fn decoder(&mut self) -> Self::Decoder {
        LimitedDecoder(PhantomData)
    }
}

impl<D: Name + Default> Decoder for LimitedDecoder<D> {
    type Item = D;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<D>, Status> {
        let bytes = buffer.copy_to_bytes(buffer.remaining());
        Ok(Some(decode(&bytes).map_err(Error::from)?))
    }
}

fn decode<D: Name + Default>(bytes: &[u8]) -> Result<D, Invalid> {
    if bytes.len() > UNCOUNTED_REQUEST_BYTES {
        ItemCounter::default().count(D::NAME, bytes)?;
    }
    D::decode(bytes).map_err(malformed)
}

/// Counts the items in all the repeated fields of one request.
#[derive(Default)]
struct ItemCounter {
    messages: usize,
    numbers: usize,
}

impl ItemCounter {
    /// No message of the API contains itself, so the recursion is shallow.
    fn count(&mut self, type_name: &str, mut bytes: &[u8]) -> Result<(), Invalid> {
        let Some(message) = descriptor(type_name) else { return Ok(()) };
        while !bytes.is_empty() {
            let (number, body) = next_field(&mut bytes)?;
            let Some(field) = message.field.iter().find(|field| field.number() as u32 == number)
            else {
                continue;
            };
            let is_message = field.r#type() == Type::Message;
            if field.label() == Label::Repeated {
                // Each packed varint has exactly one byte below 0x80: its last.
                let packed = |body: &[u8]| body.iter().filter(|&&byte| byte < 0x80).count();
                let (total, more, limit) = if is_message {
                    (&mut self.messages, 1, MAX_QUERIES)
                } else {
                    (&mut self.numbers, body.map_or(1, packed), 2 * MAX_BOARD_CELLS)
                };
                *total += more;
                if *total > limit {
                    return Err(over_limit(limit).within(field.name()));
                }
            }
            if is_message && let Some(body) = body {
                self.count(field.type_name().trim_start_matches(".slided.v1."), body)?;
            }
        }
        Ok(())
    }
}

pub(super) fn over_limit(limit: usize) -> Invalid {
    Invalid::new(format!("over the limit of {limit} items in one request"))
}

/// Reads one field. Returns its number, and its bytes if it is length-delimited.
fn next_field<'a>(bytes: &mut &'a [u8]) -> Result<(u32, Option<&'a [u8]>), Invalid> {
    let (number, wire_type) = decode_key(bytes).map_err(malformed)?;
    if wire_type != WireType::LengthDelimited {
        skip_field(wire_type, number, bytes, DecodeContext::default()).map_err(malformed)?;
        return Ok((number, None));
    }
    let length = usize::try_from(decode_varint(bytes).map_err(malformed)?).unwrap_or(usize::MAX);
    let body = bytes.split_off(..length).ok_or_else(|| malformed("a field is cut short"))?;
    Ok((number, Some(body)))
}

fn descriptor(name: &str) -> Option<&'static DescriptorProto> {
    static MESSAGES: LazyLock<Vec<DescriptorProto>> = LazyLock::new(|| {
        let files = FileDescriptorSet::decode(pb::DESCRIPTORS).expect("the build wrote it").file;
        let ours = files.into_iter().filter(|file| file.package() == pb::Board::PACKAGE);
        ours.flat_map(|file| file.message_type).collect()
    });
    MESSAGES.iter().find(|message| message.name() == name)
}

fn malformed(cause: impl std::fmt::Display) -> Invalid {
    Invalid::new(format!("the request is malformed: {cause}"))
}
