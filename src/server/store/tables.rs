//! Changes to the tables. They keep the indexes and the manifest in step with the records.

use std::time::SystemTime;

use anyhow::Context;
use itertools::Itertools;
use prost::Message;
use redb::{ReadableTable, Table, TableDefinition, WriteTransaction};
use xxhash_rust::xxh3::xxh3_64;

use super::chunk::{self, ChunkTable, ReadableChunks, RecordKind};
use super::records::{EndRecord, GridRecord, JobRecord, Manifest, PuzzleRecord};
use crate::server::job_spec::JobSpec;

/// Every format version keeps its number here, under [`VERSION_KEY`].
pub(super) const META: TableDefinition<&str, u64> = TableDefinition::new("meta");
pub(super) const VERSION_KEY: &str = "format_version";

// The indexes follow from the job records, so a repair makes them anew.

/// The job of each request id.
pub(super) const REQUESTS: TableDefinition<&str, u128> = TableDefinition::new("requests");
/// Ended jobs, by the time of their end.
pub(super) const END_TIMES: TableDefinition<(u64, u128), ()> = TableDefinition::new("end_times");
/// Ended jobs, by [`label_tag`], and failed ones by [`FAILED_TAG`] too. Tags may collide.
pub(super) const TAGS: TableDefinition<(u64, u128), ()> = TableDefinition::new("tags");

pub(super) const FAILED_TAG: u64 = 0;

pub(super) fn label_tag(label: &str) -> u64 {
    xxh3_64(label.as_bytes())
}

/// All the tables, open in one write transaction.
pub(super) struct StoreTables<'txn> {
    /// By [`RecordKind`].
    records: Vec<ChunkTable<'txn>>,
    requests: Table<'txn, &'static str, u128>,
    end_times: Table<'txn, (u64, u128), ()>,
    tags: Table<'txn, (u64, u128), ()>,
    pub manifest: &'txn mut Manifest,
}

impl<'txn> StoreTables<'txn> {
    pub fn open(txn: &'txn WriteTransaction, manifest: &'txn mut Manifest) -> anyhow::Result<Self> {
        // A commit that failed may have left chunks in free pages. Starting from the clock keeps
        // their sequence numbers from being used again, even after a restart.
        manifest.sequence = (manifest.sequence + 1).max(now() * 1000);
        let records = RecordKind::ALL.iter().map(|kind| txn.open_table(kind.table()));
        Ok(Self {
            records: records.try_collect()?,
            requests: txn.open_table(REQUESTS)?,
            end_times: txn.open_table(END_TIMES)?,
            tags: txn.open_table(TAGS)?,
            manifest,
        })
    }

    /// Writes the manifest, which comes last in every commit.
    pub fn close(mut self) -> anyhow::Result<()> {
        let lowest = self.table(RecordKind::Job).first()?.map_or(u128::MAX, |job| job.0.value().0);
        self.table(RecordKind::Tombstone).retain_in(..(lowest, 0), |_, _| false)?;
        self.manifest.lowest_id = lowest.to_be_bytes().into();
        let chunk = manifest_chunk(self.manifest);
        self.table(RecordKind::Manifest).insert((0, 0), &*chunk)?;
        Ok(())
    }

    pub fn table(&mut self, kind: RecordKind) -> &mut ChunkTable<'txn> {
        &mut self.records[kind as usize]
    }

    /// Whether any chunk of the record is there.
    pub fn contains(&mut self, kind: RecordKind, id: u128) -> redb::Result<bool> {
        Ok(self.table(kind).range(chunk::keys(id))?.next().transpose()?.is_some())
    }

    pub fn put(&mut self, kind: RecordKind, id: u128, record: &[u8]) -> redb::Result {
        self.remove(kind, id)?;
        self.manifest.sequence += 1;
        for (chunk, index) in chunk::split(kind, id, self.manifest.sequence, record).zip(0..) {
            self.table(kind).insert((id, index), &*chunk)?;
        }
        Ok(())
    }

    pub fn remove(&mut self, kind: RecordKind, id: u128) -> redb::Result {
        self.table(kind).retain_in(chunk::keys(id), |_, _| false)
    }

    pub fn add_job(&mut self, id: u128, spec: &JobSpec) -> redb::Result {
        self.put(RecordKind::Puzzle, id, &PuzzleRecord::new(&spec.puzzle).encode_to_vec())?;
        self.put(RecordKind::Checkpoint, id, &[])?;
        self.save_job(id, &JobRecord::new(spec))
    }

    /// Makes a damaged job an unfinished one again.
    pub fn restore_if_damaged(&mut self, id: u128, spec: &JobSpec) -> anyhow::Result<()> {
        if let Some(job @ JobRecord { end: Some(EndRecord { damaged: true, .. }), .. }) =
            read_message(self.table(RecordKind::Job), id)?
        {
            self.unindex_job(id, &job)?;
            self.add_job(id, spec)?;
        }
        Ok(())
    }

    /// Does nothing unless the job is unfinished.
    pub fn checkpoint_job(&mut self, id: u128, checkpoint: &[u8]) -> redb::Result {
        if !self.contains(RecordKind::Checkpoint, id)? {
            return Ok(());
        }
        self.put(RecordKind::Checkpoint, id, checkpoint)
    }

    /// Does nothing if the job has ended already, so that no result ever changes.
    pub fn finish_job(&mut self, id: u128, end: EndRecord, moves: &[u8]) -> anyhow::Result<()> {
        let job: Option<JobRecord> = read_message(self.table(RecordKind::Job), id)?;
        let Some(job) = job.filter(|job| job.end.is_none()) else { return Ok(()) };
        self.unindex_job(id, &job)?;
        Ok(self.save_ended_job(id, job, end, moves)?)
    }

    /// Stores a job that is not in the indexes as a failure, with whatever is known about it.
    pub fn add_damaged_job(&mut self, id: u128, job: JobRecord, loss: &str) -> redb::Result {
        let failure = format!("the store was damaged, and {loss}");
        tracing::error!(job = %uuid::Uuid::from_u128(id), "{failure}");
        self.remove(RecordKind::Puzzle, id)?;
        self.save_ended_job(id, job, EndRecord::of_damage(failure, now()), &[])
    }

    /// Deletes a job if it has ended, and says whether it did.
    pub fn delete_job(&mut self, id: u128) -> anyhow::Result<bool> {
        let job: Option<JobRecord> = read_message(self.table(RecordKind::Job), id)?;
        let Some(job) = job.filter(|job| job.end.is_some()) else { return Ok(false) };
        self.unindex_job(id, &job)?;
        self.remove_job_records(id)?;
        Ok(true)
    }

    pub fn remove_job_records(&mut self, id: u128) -> redb::Result {
        for kind in RecordKind::OF_JOBS {
            self.remove(kind, id)?;
        }
        self.put(RecordKind::Tombstone, id, &[])
    }

    pub fn index_job(&mut self, id: u128, job: &JobRecord) -> redb::Result {
        self.manifest.jobs.insert(id);
        if let Some(request_id) = &job.request_id {
            self.requests.insert(&**request_id, id)?;
        }
        let Some(end) = &job.end else {
            self.manifest.unfinished_jobs.insert(id);
            return Ok(());
        };
        self.end_times.insert((end.time, id), ())?;
        self.tags.insert((label_tag(&job.label), id), ())?;
        if end.is_failure() {
            self.tags.insert((FAILED_TAG, id), ())?;
        }
        Ok(())
    }

    pub fn add_board(&mut self, id: u128, grid: &GridRecord, used: u64) -> redb::Result {
        self.put(RecordKind::Board, id, &grid.encode_to_vec())?;
        self.put(RecordKind::BoardUse, id, &used.encode_to_vec())
    }

    /// Does nothing unless the board is there.
    pub fn touch_board(&mut self, id: u128) -> redb::Result {
        if !self.contains(RecordKind::Board, id)? {
            return Ok(());
        }
        self.put(RecordKind::BoardUse, id, &now().encode_to_vec())
    }

    /// Says whether the board was there.
    pub fn remove_board(&mut self, id: u128) -> redb::Result<bool> {
        let was_there = self.contains(RecordKind::Board, id)?;
        self.remove(RecordKind::Board, id)?;
        self.remove(RecordKind::BoardUse, id)?;
        Ok(was_there)
    }

    /// Removes the boards that were last used before `cutoff`, and gives their ids.
    pub fn expire_boards(&mut self, cutoff: u64) -> anyhow::Result<Vec<u128>> {
        let mut expired = Vec::new();
        for id in chunk::ids(self.table(RecordKind::BoardUse))? {
            let used: Option<u64> = read_message(self.table(RecordKind::BoardUse), id)?;
            if used < Some(cutoff) {
                self.remove_board(id)?;
                expired.push(id);
            }
        }
        Ok(expired)
    }

    fn save_ended_job(
        &mut self,
        id: u128,
        mut job: JobRecord,
        end: EndRecord,
        moves: &[u8],
    ) -> redb::Result {
        job.end = Some(end);
        self.remove(RecordKind::Checkpoint, id)?;
        self.put(RecordKind::Moves, id, moves)?;
        self.save_job(id, &job)
    }

    fn save_job(&mut self, id: u128, job: &JobRecord) -> redb::Result {
        self.put(RecordKind::Job, id, &job.encode_to_vec())?;
        self.index_job(id, job)
    }

    fn unindex_job(&mut self, id: u128, job: &JobRecord) -> redb::Result {
        self.manifest.jobs.remove(id);
        if let Some(request_id) = &job.request_id
            && self.requests.get(&**request_id)?.is_some_and(|owner| owner.value() == id)
        {
            self.requests.remove(&**request_id)?;
        }
        let Some(end) = &job.end else {
            self.manifest.unfinished_jobs.remove(id);
            return Ok(());
        };
        self.end_times.remove((end.time, id))?;
        self.tags.remove((label_tag(&job.label), id))?;
        self.tags.remove((FAILED_TAG, id))?;
        Ok(())
    }
}

pub(super) fn read_message<M: Message + Default>(
    table: &impl ReadableChunks,
    id: u128,
) -> anyhow::Result<Option<M>> {
    let Some(record) = chunk::read(table, id)? else { return Ok(None) };
    Ok(Some(M::decode(&*record).context("a record cannot be decoded")?))
}

/// A manifest is far smaller than a chunk.
pub(super) fn manifest_chunk(manifest: &Manifest) -> Vec<u8> {
    chunk::split(RecordKind::Manifest, 0, manifest.sequence, &manifest.encode_to_vec()).concat()
}

/// Milliseconds since 1970.
pub(super) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
