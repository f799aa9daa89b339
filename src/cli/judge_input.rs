//! Reads a judge file of any size in bounded memory.
//!
//! No query is answered until the whole file is known to be valid. Meanwhile the queries wait in a
//! temporary file, since standard input cannot be read twice.

use std::io::{BufReader, Read, Seek, Write};

use anyhow::Context;
use tempfile::SpooledTempFile;

use super::input::Input;
use super::limits::MAX_INPUT_BYTES;
use crate::notation::noip::{JudgeFile, JudgeQuery, JudgeReader, SizeCheck};
use crate::puzzle::Invalid;

/// The text that is read at once.
const PIECE_BYTES: u64 = 64 << 10;

/// Queries stay in memory up to this size, which is about 500,000 of them.
const MAX_UNSPOOLED_BYTES: usize = 4 << 20;

const SPOOL_FAILED: &str = "cannot keep the queries in a temporary file (TMPDIR says where)";

/// The queries of a file, in order.
pub(super) struct SpooledQueries {
    file: BufReader<SpooledTempFile>,
    remaining: usize,
}

pub(super) fn read(
    input: Input,
    check_size: SizeCheck,
) -> anyhow::Result<(JudgeFile, SpooledQueries)> {
    let name = input.name().map(str::to_owned);
    let in_file = |error| name.iter().fold(error, Invalid::within);
    let (mut text, mut reader) = (input.into_utf8(), JudgeReader::new(check_size));
    let mut spool = SpooledQueries::new();
    let (mut bytes, mut total) = (Vec::new(), 0);
    loop {
        let read = text.by_ref().take(PIECE_BYTES).read_to_end(&mut bytes);
        match read.with_context(|| format!("cannot read {}", name.as_deref().unwrap_or("stdin")))? {
            0 => break,
            count => total += count as u64,
        }
        if total > MAX_INPUT_BYTES {
            let problem = format!("the input is over the limit of {MAX_INPUT_BYTES} bytes");
            return Err(in_file(Invalid::new(problem)).into());
        }
        // A character that the piece cuts in two waits for the next piece.
        let piece = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        // UTF-16 without a byte-order mark arrives with a NUL beside each digit.
        reader.feed(&piece.replace('\0', "")).map_err(in_file)?;
        bytes.drain(..piece.len());
        spool.append(&reader.take_queries()).context(SPOOL_FAILED)?;
    }
    let mut file = reader.finish().map_err(in_file)?;
    spool.append(&std::mem::take(&mut file.queries)).context(SPOOL_FAILED)?;
    spool.file.rewind().context(SPOOL_FAILED)?;
    Ok((file, spool))
}

impl SpooledQueries {
    fn new() -> Self {
        Self { file: BufReader::new(SpooledTempFile::new(MAX_UNSPOOLED_BYTES)), remaining: 0 }
    }

    fn append(&mut self, queries: &[JudgeQuery]) -> anyhow::Result<()> {
        let bytes =
            queries.iter().try_fold(Vec::new(), |bytes, it| postcard::to_extend(it, bytes))?;
        self.remaining += queries.len();
        Ok(self.file.get_mut().write_all(&bytes)?)
    }

    /// The next `count` queries, or all that remain.
    pub fn take(&mut self, count: usize) -> anyhow::Result<Vec<JudgeQuery>> {
        let count = count.min(self.remaining);
        self.remaining -= count;
        let mut next = || Ok(postcard::from_io((&mut self.file, &mut []))?.0);
        (0..count).map(|_| next()).collect::<postcard::Result<_>>().context(SPOOL_FAILED)
    }
}
