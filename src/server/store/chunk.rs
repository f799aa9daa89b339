//! Records, split into chunks that can be found and checked without the database's b-trees.
//!
//! A chunk is `MAGIC | length: u32 | checksum: u64 | ChunkHeader | data`. The length and the XXH3
//! checksum are little-endian, and cover what follows them.

use std::io::{self, Read};
use std::ops::RangeInclusive;

use anyhow::Context;
use redb::{ReadableTable, Table, TableDefinition};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::limits::CHUNK_BYTES;

/// 0xFF occurs in no UTF-8 text, so a label cannot pass for a chunk.
const MAGIC: [u8; 4] = *b"\xFFsl2";

/// More than any chunk takes with its headers.
const MAX_ENCODED_BYTES: usize = CHUNK_BYTES + 128;

/// A record's id, and the chunk's index in the record.
pub(super) type ChunkKey = (u128, u32);
pub(super) type ChunkTable<'txn> = Table<'txn, ChunkKey, &'static [u8]>;

pub(super) trait ReadableChunks: ReadableTable<ChunkKey, &'static [u8]> {}
impl<T: ReadableTable<ChunkKey, &'static [u8]>> ReadableChunks for T {}

/// What a record holds. Stored by position, so a new kind goes last.
///
/// Each kind has its own table, and so its own pages. Every job has records of at least two
/// kinds, so no one damaged page can erase all trace of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum RecordKind {
    /// The one `Manifest`, with id 0.
    Manifest,
    /// A `JobRecord`.
    Job,
    /// A job's `PuzzleRecord`.
    Puzzle,
    /// The engine's checkpoint. Every unfinished job has one, which may be empty.
    Checkpoint,
    /// The packed moves. Every ended job has this record, which may be empty.
    Moves,
    /// Empty. It tells a repair to ignore the copies of a deleted job that remain in free pages.
    Tombstone,
    /// A `GridRecord`.
    Board,
    /// When a board was last used, in milliseconds since 1970.
    BoardUse,
}

impl RecordKind {
    pub const ALL: [Self; 8] = [
        Self::Manifest,
        Self::Job,
        Self::Puzzle,
        Self::Checkpoint,
        Self::Moves,
        Self::Tombstone,
        Self::Board,
        Self::BoardUse,
    ];

    pub const OF_JOBS: [Self; 4] = [Self::Job, Self::Puzzle, Self::Checkpoint, Self::Moves];

    pub fn table(self) -> TableDefinition<'static, ChunkKey, &'static [u8]> {
        TableDefinition::new(match self {
            Self::Manifest => "manifest",
            Self::Job => "jobs",
            Self::Puzzle => "puzzles",
            Self::Checkpoint => "checkpoints",
            Self::Moves => "moves",
            Self::Tombstone => "tombstones",
            Self::Board => "boards",
            Self::BoardUse => "board_uses",
        })
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct ChunkHeader {
    pub kind: RecordKind,
    pub id: u128,
    pub index: u32,
    /// The size of the whole record.
    pub record_bytes: u64,
    /// Grows with every record that is written. Of two copies, the higher one is the newer.
    pub sequence: u64,
}

pub(super) struct Chunk<'a> {
    pub header: ChunkHeader,
    pub data: &'a [u8],
    /// The whole chunk, as it is stored.
    pub encoded: &'a [u8],
}

impl<'a> Chunk<'a> {
    /// The chunk at the start of `bytes`, if an intact one is there.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (length, rest) = bytes.strip_prefix(&MAGIC)?.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let (body, after) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        if xxh3_64(body) != u64::from_le_bytes(*checksum) {
            return None;
        }
        let (header, data) = postcard::take_from_bytes(body).ok()?;
        Some(Self { header, data, encoded: &bytes[..bytes.len() - after.len()] })
    }
}

/// The encoded chunks of a record. An empty record has one chunk.
pub(super) fn split(
    kind: RecordKind,
    id: u128,
    sequence: u64,
    record: &[u8],
) -> impl Iterator<Item = Vec<u8>> {
    let pieces = record.chunks(CHUNK_BYTES).chain(record.is_empty().then_some(record));
    pieces.zip(0..).map(move |(data, index)| {
        let header = ChunkHeader { kind, id, index, record_bytes: record.len() as u64, sequence };
        let mut body = postcard::to_stdvec(&header).expect("a header has a known length");
        body.extend_from_slice(data);
        let (length, checksum) = (body.len() as u32, xxh3_64(&body));
        [&MAGIC[..], &length.to_le_bytes(), &checksum.to_le_bytes(), &body].concat()
    })
}

/// The keys of all the chunks of a record.
pub(super) fn keys(id: u128) -> RangeInclusive<ChunkKey> {
    (id, 0)..=(id, u32::MAX)
}

/// The ids of a table's records, in ascending order.
pub(super) fn ids(table: &impl ReadableChunks) -> redb::Result<Vec<u128>> {
    let mut ids = Vec::new();
    for entry in table.iter()? {
        let (id, _) = entry?.0.value();
        if ids.last() != Some(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

/// A record, in one allocation of its exact size.
pub(super) fn read(table: &impl ReadableChunks, id: u128) -> anyhow::Result<Option<Vec<u8>>> {
    let mut record = None;
    let size = visit(table, id, |chunk| {
        let allocate = || Vec::with_capacity(chunk.header.record_bytes as usize);
        record.get_or_insert_with(allocate).extend_from_slice(chunk.data);
    })?;
    anyhow::ensure!(record.is_some() == size.is_some(), "a record is incomplete");
    Ok(record)
}

/// The size of a record, if all the chunks of one version of it are there.
pub(super) fn whole_size(table: &impl ReadableChunks, id: u128) -> anyhow::Result<Option<u64>> {
    visit(table, id, |_| ())
}

fn visit(
    table: &impl ReadableChunks,
    id: u128,
    mut visitor: impl FnMut(&Chunk),
) -> anyhow::Result<Option<u64>> {
    let (mut sequence, mut size) = (None, 0);
    for index in 0.. {
        let Some(value) = table.get((id, index))? else { break };
        let chunk = Chunk::parse(value.value()).context("a record fails its checksum")?;
        if chunk.header.sequence != *sequence.get_or_insert(chunk.header.sequence) {
            break;
        }
        visitor(&chunk);
        size += chunk.data.len() as u64;
        if size == chunk.header.record_bytes {
            return Ok(Some(size));
        }
    }
    Ok(None)
}

/// Visits every intact chunk anywhere in `file`, old copies in free pages included.
pub(super) fn scan(
    mut file: impl Read,
    mut visitor: impl FnMut(Chunk) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut window = Vec::new();
    loop {
        let is_last = io::copy(&mut file.by_ref().take(1 << 20), &mut window)? == 0;
        // A chunk that starts after `end` may not have been read in full.
        let end = window.len().saturating_sub(if is_last { 0 } else { MAX_ENCODED_BYTES });
        let (bytes, mut start) = (&window[..], 0);
        while start < end {
            if bytes[start] == MAGIC[0]
                && let Some(chunk) = Chunk::parse(&bytes[start..])
            {
                start += chunk.encoded.len();
                visitor(chunk)?;
            } else {
                start += 1;
            }
        }
        if is_last {
            return Ok(());
        }
        window.drain(..start);
    }
}
