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
use prost_types::{DescriptorProto, FileDescriptorProto, FileDescriptorSet, MethodDescriptorProto};
use rustc_hash::FxHashMap;
use tonic::Status;
use tonic::codec::{BufferSettings, Codec, DecodeBuf, Decoder};
use tonic_prost::ProstEncoder;

use super::error::Error;
use super::pb;
use crate::huarong::limits::MAX_BOARD_CELLS;
use crate::puzzle::Invalid;
use crate::server::limits::{MAX_ITEM_ID_BYTES, MAX_QUERIES, UNCOUNTED_REQUEST_BYTES};

/// tonic's default buffers of 8 KiB would be most of the memory of an open call.
const BUFFER_BYTES: usize = 256;

/// Replies that are ready are gathered into one HTTP/2 frame, up to about this size.
const REPLY_BATCH_BYTES: usize = 8 << 10;

/// The most that an item of a repeated message or string field takes once it is decoded. The
/// largest is a `Move`, with its two vectors.
const ITEM_BYTES: u64 = 160;

/// A value of `notation` that marks a Verify item as the placeholder for one that was over a limit.
/// See [`refusal`].
const REFUSED: i32 = i32::MIN;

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
        ProstEncoder::new(BufferSettings::new(BUFFER_BYTES, REPLY_BATCH_BYTES))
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

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(BUFFER_BYTES, REPLY_BATCH_BYTES)
    }
}

fn decode<D: Name + Default>(bytes: &[u8]) -> Result<D, Invalid> {
    if bytes.len() > UNCOUNTED_REQUEST_BYTES
        && let Err(invalid) = ItemCounter::default().count(&D::full_name(), bytes)
    {
        // An error from here would end the whole stream, and not only this item.
        if D::NAME == pb::VerifyRequest::NAME {
            let stand_in = refused_item(bytes, &invalid)?.encode_to_vec();
            return D::decode(&*stand_in).map_err(malformed);
        }
        return Err(invalid);
    }
    D::decode(bytes).map_err(malformed)
}

/// A Verify item with only the `id` of the one in `bytes`, and the reason why that was refused.
fn refused_item(mut bytes: &[u8], reason: &Invalid) -> Result<pb::VerifyRequest, Invalid> {
    let mut item = pb::VerifyRequest { notation: REFUSED, ..Default::default() };
    item.moves_form = Some(pb::verify_request::MovesForm::MovesText(reason.to_string()));
    while !bytes.is_empty() {
        if let (1, Some(id)) = next_field(&mut bytes)? {
            let id = str::from_utf8(id).map_err(malformed)?;
            item.id = id[..id.floor_char_boundary(MAX_ITEM_ID_BYTES)].to_owned();
        }
    }
    Ok(item)
}

/// Why a Verify item was not decoded, if it was not. Only its `id` is then as the client sent it.
pub(super) fn refusal(item: &pb::VerifyRequest) -> Option<Invalid> {
    match &item.moves_form {
        Some(pb::verify_request::MovesForm::MovesText(reason)) if item.notation == REFUSED => {
            Some(Invalid::new(reason.clone()))
        }
        _ => None,
    }
}

/// The memory that the repeated fields of a request will take once it is decoded.
pub(super) fn item_bytes(type_name: &str, bytes: &[u8]) -> u64 {
    let mut counter = ItemCounter::default();
    let is_refused = counter.count(type_name, bytes).is_err();
    if is_refused && bytes.len() > UNCOUNTED_REQUEST_BYTES { 0 } else { counter.bytes }
}

/// Counts the items in all the repeated fields of one request.
#[derive(Default)]
struct ItemCounter {
    /// Messages and strings.
    items: usize,
    numbers: usize,
    bytes: u64,
}

impl ItemCounter {
    /// No message of the API contains itself, so the recursion is shallow.
    fn count(&mut self, type_name: &str, mut bytes: &[u8]) -> Result<(), Invalid> {
        let Some(message) = MESSAGES.get(type_name.trim_start_matches('.')) else { return Ok(()) };
        while !bytes.is_empty() {
            let (number, body) = next_field(&mut bytes)?;
            let Some(field) = message.field.iter().find(|field| field.number() as u32 == number)
            else {
                continue;
            };
            if field.label() == Label::Repeated {
                self.add(field.r#type(), body).map_err(|error| error.within(field.name()))?;
            }
            if let (Type::Message, Some(body)) = (field.r#type(), body) {
                self.count(field.type_name(), body)?;
            }
        }
        Ok(())
    }

    /// Counts one occurrence of a repeated field. That is one item, or any number of packed ones.
    fn add(&mut self, kind: Type, body: Option<&[u8]>) -> Result<(), Invalid> {
        if matches!(kind, Type::Message | Type::String | Type::Bytes) {
            self.items += 1;
            self.bytes += ITEM_BYTES;
        } else {
            // Each packed varint has exactly one byte below 0x80: its last.
            let count = body.map_or(1, |body| body.iter().filter(|&&byte| byte < 0x80).count());
            self.numbers += count;
            self.bytes += count as u64 * if kind == Type::Bool { 1 } else { 8 };
        }
        for (total, limit) in [(self.items, MAX_QUERIES), (self.numbers, 2 * MAX_BOARD_CELLS)] {
            if total > limit {
                return Err(over_limit(limit));
            }
        }
        Ok(())
    }
}

pub(super) fn over_limit(limit: usize) -> Invalid {
    Invalid::new(format!("over the limit of {limit} items in one request"))
}

/// Reads one field. Returns its number, and its bytes if it is length-delimited.
pub(crate) fn next_field<'a>(bytes: &mut &'a [u8]) -> Result<(u32, Option<&'a [u8]>), Invalid> {
    let (number, wire_type) = decode_key(bytes).map_err(malformed)?;
    if wire_type != WireType::LengthDelimited {
        skip_field(wire_type, number, bytes, DecodeContext::default()).map_err(malformed)?;
        return Ok((number, None));
    }
    let length = usize::try_from(decode_varint(bytes).map_err(malformed)?).unwrap_or(usize::MAX);
    let body = bytes.split_off(..length).ok_or_else(|| malformed("a field is cut short"))?;
    Ok((number, Some(body)))
}

/// The method of `SolverService` that an HTTP path names.
pub(super) fn method(path: &str) -> Option<&'static MethodDescriptorProto> {
    let (service, name) = path.strip_prefix('/')?.split_once('/')?;
    let method = PROTO.service[0].method.iter().find(|method| method.name() == name);
    method.filter(|_| service == pb::solver_service_server::SERVICE_NAME)
}

static PROTO: LazyLock<FileDescriptorProto> = LazyLock::new(|| {
    let files = FileDescriptorSet::decode(pb::DESCRIPTORS).expect("the build wrote it").file;
    files.into_iter().find(|file| file.package() == pb::Board::PACKAGE).expect("it has our proto")
});

/// The messages that have something to count, by their full names.
static MESSAGES: LazyLock<FxHashMap<String, &DescriptorProto>> = LazyLock::new(|| {
    let counted = PROTO.message_type.iter().filter(|message| has_repeated_field(message));
    counted.map(|message| (full_name(message), message)).collect()
});

fn full_name(message: &DescriptorProto) -> String {
    format!("{}.{}", PROTO.package(), message.name())
}

/// Whether `message`, or any message within it, has a repeated field.
fn has_repeated_field(message: &DescriptorProto) -> bool {
    message.field.iter().any(|field| {
        let name = field.type_name().rsplit('.').next();
        let inner = PROTO.message_type.iter().find(|inner| Some(inner.name()) == name);
        field.label() == Label::Repeated || inner.is_some_and(has_repeated_field)
    })
}

pub(super) fn malformed(cause: impl std::fmt::Display) -> Invalid {
    Invalid::new(format!("the request is malformed: {cause}"))
}

/// The status for a request that cannot be read, with the reason `INVALID_INPUT`.
pub(crate) fn invalid_request(reason: impl Into<String>) -> Status {
    Error::from(Invalid::new(reason.into())).into()
}
