//! The lines of a stream as they arrive, with a bounded look ahead.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use super::fields::{self, Quote};
use crate::notation::encoding::decode_line;
use crate::notation::limits::{MAX_LINE_BYTES, MAX_LINES};
use crate::notation::source::{Source, is_closing, is_opening, is_space, open_brackets, raw_lines};

/// A line, or several that belong together. One that is too long is cut just past the limit.
#[derive(Clone)]
pub(super) struct Line {
    pub number: u64,
    pub text: String,
}

impl Line {
    pub fn source(&self) -> Source<'_> {
        Source::new(&self.text).starting_on_line(self.number)
    }
}

pub(super) struct Lines<R> {
    reader: R,
    /// The text up to the next line feed, which may hold lines that end in a carriage return.
    chunk: String,
    used: usize,
    count: u64,
    ahead: VecDeque<Line>,
    bytes_ahead: usize,
    /// It ends the stream, and is reported after the lines before it.
    pub error: Option<io::Error>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        let (chunk, ahead) = Default::default();
        Self { reader, chunk, used: 0, count: 0, ahead, bytes_ahead: 0, error: None }
    }

    /// The line `index` places ahead, unless the stream ends or a limit comes first.
    pub fn peek(&mut self, index: usize) -> Option<&str> {
        while self.ahead.len() <= index {
            if index > MAX_LINES || self.bytes_ahead > MAX_LINE_BYTES || self.error.is_some() {
                return None;
            }
            let line = self.read().map_err(|error| self.error = Some(error)).ok()??;
            self.bytes_ahead += line.text.len();
            self.ahead.push_back(line);
        }
        Some(&self.ahead[index].text)
    }

    /// The next `count` lines as one. They have been peeked at, and there is at least one.
    pub fn joined(&self, count: usize) -> Line {
        let texts: Vec<&str> = self.ahead.iter().take(count).map(|line| &*line.text).collect();
        Line { number: self.ahead[0].number, text: texts.join("\n") }
    }

    pub fn skip(&mut self, count: usize) {
        self.bytes_ahead -= self.ahead.drain(..count).map(|line| line.text.len()).sum::<usize>();
    }

    /// How many lines from `start` on make one record: more than one if a quoted field or a list
    /// runs over them. A quote or a bracket that is never closed spoils only its own line.
    pub fn record_length(&mut self, start: usize) -> Option<usize> {
        let line = self.peek(start)?;
        let length =
            if line.len() > MAX_LINE_BYTES || line.trim_start_matches(is_space).starts_with('#') {
                None
            } else if fields::ends_in_quotes(line) {
                self.quoted_length(start)
            } else if open_brackets(line) > 0 {
                self.list_length(start)
            } else {
                None
            };
        Some(length.unwrap_or(1))
    }

    fn quoted_length(&mut self, start: usize) -> Option<usize> {
        for length in 2.. {
            match fields::closing_quote(self.peek(start + length - 1)?) {
                Quote::Open => {}
                Quote::Stray => break,
                Quote::Closed(rest) if fields::ends_in_quotes(rest) => {}
                Quote::Closed(_) => return Some(length),
            }
        }
        None
    }

    /// Programs that print a list over several lines indent it, or give its bracket a line.
    fn list_length(&mut self, start: usize) -> Option<usize> {
        let first = self.peek(start)?.trim_matches(is_space);
        let (mut open, is_alone) = (open_brackets(first), first.chars().all(is_opening));
        if first.contains('\t') || !first.ends_with(|c| c == ',' || is_opening(c) || is_closing(c))
        {
            return None;
        }
        let mut length = 1;
        while open > 0 {
            let line = self.peek(start + length)?;
            if !is_alone && line.starts_with(|c| !is_space(c) && !is_closing(c)) {
                return None;
            }
            open += open_brackets(line);
            length += 1;
        }
        Some(length)
    }

    fn read(&mut self) -> io::Result<Option<Line>> {
        if self.used >= self.chunk.len() {
            let mut bytes = Vec::new();
            self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 2).read_until(b'\n', &mut bytes)?;
            if bytes.len() > MAX_LINE_BYTES + 1 && !bytes.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
            }
            (self.chunk, self.used) = (decode_line(&bytes).replace('\0', ""), 0);
        }
        let rest = &self.chunk[self.used..];
        let Some(line) = rest.split_inclusive('\r').next() else { return Ok(None) };
        self.used += line.len() + usize::from(&rest[line.len()..] == "\n");
        self.count += 1;
        Ok(raw_lines(line).next().map(|text| Line { number: self.count, text: text.to_owned() }))
    }
}
