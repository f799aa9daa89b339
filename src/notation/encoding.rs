//! Bytes to text, whichever way they were saved.

use std::borrow::Cow;
use std::io::{self, BufRead};

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::notation::limits::MAX_LINE_BYTES;

/// Decodes UTF-8 and UTF-16, with or without a byte-order mark, and else Windows-1252.
///
/// Cells are ASCII, so a wrong guess among the legacy encodings can only garble a title.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match sniff(bytes).decode(bytes) {
        (_, encoding, true) if encoding == UTF_8 => WINDOWS_1252.decode(bytes).0,
        (text, ..) => text,
    }
}

/// Turns a stream into UTF-8. A byte-order mark selects UTF-16, and bad bytes become U+FFFD.
pub(crate) fn decode_stream<R: io::Read>(bytes: R) -> impl io::Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(Some(UTF_8))
        .bom_override(true)
        .build(bytes)
}

fn sniff(start: &[u8]) -> &'static Encoding {
    match start {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => UTF_16LE,
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// The lines of a stream as they arrive, decoded as by [`decode`].
///
/// A line is cut off just past its limit, for its reader to refuse.
pub(crate) struct Lines<R> {
    reader: R,
    /// Unset until the first bytes arrive; then set for UTF-16 alone.
    decoder: Option<Option<Decoder>>,
    /// Bytes that have arrived, no longer in UTF-16, and how many of them are used up.
    pending: Vec<u8>,
    used: usize,
    after_carriage_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, decoder: None, pending: Vec::new(), used: 0, after_carriage_return: false }
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        loop {
            if self.used == self.pending.len() && !self.refill()? {
                return Ok((!line.is_empty()).then(|| decode(&line).into_owned()));
            }
            let rest = &self.pending[self.used..];
            let Some(&first) = rest.first() else { continue };
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                self.used += 1;
                continue;
            }
            let end = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let part = &rest[..end.unwrap_or(rest.len())];
            line.extend(part.iter().take(MAX_LINE_BYTES + 1 - line.len()));
            self.used += part.len();
            if let Some(end) = end {
                self.after_carriage_return = rest[end] == b'\r';
                self.used += 1;
                return Ok(Some(decode(&line).into_owned()));
            }
        }
    }

    /// Replaces the pending bytes, unless the stream has ended.
    fn refill(&mut self) -> io::Result<bool> {
        let bytes = self.reader.fill_buf()?;
        let decoder = self.decoder.get_or_insert_with(|| {
            Some(sniff(bytes)).filter(|&encoding| encoding != UTF_8).map(Encoding::new_decoder)
        });
        self.used = 0;
        self.pending = match decoder {
            Some(decoder) => {
                let room = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
                let mut text = String::with_capacity(room);
                let _ = decoder.decode_to_string(bytes, &mut text, false);
                text.into_bytes()
            }
            None => bytes.to_vec(),
        };
        let count = bytes.len();
        self.reader.consume(count);
        Ok(count > 0)
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_line().transpose()
    }
}
