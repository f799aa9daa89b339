//! Bytes to text: UTF-8, or UTF-16 after a byte-order mark. Other bytes become U+FFFD.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

pub(crate) fn decode_stream<R: Read>(bytes: R) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).bom_override(true).build(bytes)
}
