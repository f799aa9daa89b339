//! Bytes to text. A byte-order mark selects UTF-16.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// For boards and moves, whose cells are ASCII in every encoding. Bytes that are not UTF-8 become
/// U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// [`decode`] for a stream.
pub(crate) fn decode_stream<R: Read>(bytes: R) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).bom_override(true).build(bytes)
}

/// Turns UTF-16 into UTF-8, and leaves other bytes for [`decode_line`].
pub(super) fn decode_utf16<R: Read>(bytes: R) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// For a line of a batch, whose id must keep its letters in Windows-1252 too.
pub(super) fn decode_line(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // The hint of a Western domain makes Windows-1252 the default among the legacy encodings.
    detector.guess(Some(b"de"), Utf8Detection::Allow).decode_without_bom_handling(bytes).0
}
