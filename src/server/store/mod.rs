//! Detached jobs and board definitions on disk. `docs/store.md` gives the promises and the format.
//!
//! A write that returns `Ok` is durable, and one that returns an error is not stored. A read gives
//! what was written or nothing, never damaged data.
//!
//! A call goes from [`Store`] to `writer`, which runs it as a transaction of `tables` or `queries`
//! on the `database`. Each value there is a `chunk` of one of the `records`. `folder` decides
//! whether a file is opened as it is, migrated (`v1`) or rebuilt (`repair`).

mod backend;
mod chunk;
mod database;
mod folder;
mod health;
pub(crate) mod limits;
mod queries;
mod records;
mod repair;
mod tables;
#[cfg(test)]
mod tests;
mod v1;
mod writer;

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use redb::{ReadTransaction, ReadableTable};
use tokio::sync::watch;
use uuid::Uuid;

use crate::huarong::Grid;
use crate::puzzle::Solution;
use crate::server::job_spec::{JobFilter, JobOutcome, JobSpec};
use chunk::RecordKind;
use folder::DataFolder;
pub(crate) use health::{Error, Health};
use limits::DELETE_BATCH;
pub(crate) use records::JobEntry;
use records::{EndRecord, GridRecord, board_id, board_name};
use tables::{REQUESTS, now, read_message};
use writer::Transactions;

/// A handle on the store. Clones share it.
#[derive(Clone)]
pub(crate) struct Store {
    transactions: Transactions,
    retention: Duration,
}

impl Store {
    /// Opens the store in `folder`, or creates it, and keeps other processes out.
    pub fn open(folder: &Path, retention: Duration) -> anyhow::Result<Self> {
        Ok(Self { transactions: Transactions::start(DataFolder::lock(folder)?)?, retention })
    }

    /// Repairs a damaged store even if jobs are lost without trace, which `open` refuses to do.
    pub fn recover(folder: &Path) -> anyhow::Result<()> {
        DataFolder::lock(folder)?.open(None, true).map(drop)
    }

    pub fn health(&self) -> watch::Receiver<Health> {
        self.transactions.health.clone()
    }

    /// How long ended jobs and unused boards stay.
    pub fn retention(&self) -> Duration {
        self.retention
    }

    pub async fn add_job(&self, id: Uuid, spec: &JobSpec) -> Result<(), Error> {
        // The boards are encoded by the writer, so that queued writes hold no copy of them.
        let spec = spec.clone();
        self.transactions.write(move |tables| Ok(tables.add_job(id.as_u128(), &spec)?)).await
    }

    /// Does nothing unless the job is unfinished.
    pub async fn checkpoint_job(&self, id: Uuid, checkpoint: Vec<u8>) -> Result<(), Error> {
        self.transactions
            .write(move |tables| Ok(tables.checkpoint_job(id.as_u128(), &checkpoint)?))
            .await
    }

    /// Does nothing if the job has a result already. If its records were damaged while it ran,
    /// they are written anew from `spec`.
    pub async fn finish_job(
        &self,
        id: Uuid,
        spec: &JobSpec,
        outcome: &JobOutcome,
        solution: Option<Solution>,
    ) -> Result<(), Error> {
        let (id, spec, outcome) = (id.as_u128(), spec.clone(), outcome.clone());
        self.transactions
            .write(move |tables| {
                let moves = solution.as_ref().map_or(&[][..], |it| it.path().as_bytes());
                tables.restore_if_damaged(id, &spec)?;
                tables.finish_job(id, EndRecord::new(&outcome, moves.len(), now()), moves)
            })
            .await
    }

    pub async fn entry(&self, id: Uuid) -> Result<Option<JobEntry>, Error> {
        self.transactions.read(move |txn| queries::entry(txn, id.as_u128())).await
    }

    /// `None` if the job is unknown or damaged.
    pub async fn spec(&self, id: Uuid) -> Result<Option<JobSpec>, Error> {
        self.transactions.read(move |txn| queries::spec(txn, id.as_u128())).await
    }

    /// The packed moves that a job ended with. `None` if it is unknown, unfinished or damaged.
    pub async fn moves(&self, id: Uuid) -> Result<Option<Vec<u8>>, Error> {
        let read = move |txn: &ReadTransaction| {
            if queries::entry(txn, id.as_u128())?.is_none_or(|entry| entry.damaged) {
                return Ok(None);
            }
            chunk::read(&txn.open_table(RecordKind::Moves.table())?, id.as_u128())
        };
        self.transactions.read(read).await
    }

    /// Empty if the job has none.
    pub async fn checkpoint(&self, id: Uuid) -> Result<Vec<u8>, Error> {
        let read = move |txn: &ReadTransaction| {
            chunk::read(&txn.open_table(RecordKind::Checkpoint.table())?, id.as_u128())
        };
        Ok(self.transactions.read(read).await?.unwrap_or_default())
    }

    pub async fn job_of_request(&self, request_id: String) -> Result<Option<Uuid>, Error> {
        let read = move |txn: &ReadTransaction| {
            Ok(txn.open_table(REQUESTS)?.get(&*request_id)?.map(|id| Uuid::from_u128(id.value())))
        };
        self.transactions.read(read).await
    }

    /// The jobs to resume, oldest first.
    pub async fn unfinished_ids(&self) -> Result<Vec<Uuid>, Error> {
        let read = |txn: &ReadTransaction| {
            let ids = chunk::ids(&txn.open_table(RecordKind::Checkpoint.table())?)?;
            Ok(ids.into_iter().map(Uuid::from_u128).collect())
        };
        self.transactions.read(read).await
    }

    /// The newest `count` ended jobs that match `filter` and are older than `before`.
    pub async fn ended_jobs(
        &self,
        filter: &JobFilter,
        before: Uuid,
        count: usize,
    ) -> Result<Vec<JobEntry>, Error> {
        let (filter, before) = (filter.clone(), before.as_u128());
        self.transactions.read(move |txn| queries::ended_jobs(txn, &filter, before, count)).await
    }

    /// Deletes the ended jobs that match `filter`, and counts them.
    pub async fn delete_jobs(&self, filter: &JobFilter) -> Result<u64, Error> {
        let (mut deleted, mut before) = (0, Uuid::max());
        loop {
            let batch = self.ended_jobs(filter, before, DELETE_BATCH).await?;
            let Some(oldest) = batch.last() else { return Ok(deleted) };
            before = oldest.id;
            deleted += self.delete(batch.iter().map(|entry| entry.id.as_u128()).collect()).await?;
        }
    }

    /// Deletes the jobs that ended longer ago than the retention time.
    pub async fn expire_jobs(&self) -> Result<(), Error> {
        let cutoff = self.cutoff();
        let expired = move |txn: &ReadTransaction| queries::ended_before(txn, cutoff, DELETE_BATCH);
        while self.delete(self.transactions.read(expired).await?).await? == DELETE_BATCH as u64 {}
        Ok(())
    }

    /// `id` is 32 lower-case hexadecimal digits.
    pub async fn add_board(&self, id: String, grid: Grid) -> Result<(), Error> {
        let id = board_id(&id).context("a board has a malformed id")?;
        self.transactions
            .write(move |tables| Ok(tables.add_board(id, &GridRecord::new(&grid), now())?))
            .await
    }

    pub async fn board(&self, id: String) -> Result<Option<Grid>, Error> {
        let Some(id) = board_id(&id) else { return Ok(None) };
        let read = move |txn: &ReadTransaction| {
            let record = read_message(&txn.open_table(RecordKind::Board.table())?, id)?;
            Ok(record.as_ref().map(GridRecord::grid).transpose()?)
        };
        self.transactions.read(read).await
    }

    /// Restarts the board's retention time, without waiting for the disk.
    pub fn touch_board(&self, id: String) {
        if let Some(id) = board_id(&id) {
            drop(self.transactions.write(move |tables| Ok(tables.touch_board(id)?)));
        }
    }

    /// Says whether the board was there.
    pub async fn remove_board(&self, id: String) -> Result<bool, Error> {
        let Some(id) = board_id(&id) else { return Ok(false) };
        self.transactions.write(move |tables| Ok(tables.remove_board(id)?)).await
    }

    /// Removes the boards that were last used longer ago than the retention time, and names them.
    pub async fn expire_boards(&self) -> Result<Vec<String>, Error> {
        let cutoff = self.cutoff();
        let expired = self.transactions.write(move |tables| tables.expire_boards(cutoff)).await?;
        Ok(expired.into_iter().map(board_name).collect())
    }

    /// Finishes the writes asked for so far, closes the file and unlocks the folder.
    pub async fn close(&self) {
        self.transactions.close().await;
    }

    async fn delete(&self, ids: Vec<u128>) -> Result<u64, Error> {
        self.transactions
            .write(move |tables| ids.iter().map(|&id| tables.delete_job(id).map(u64::from)).sum())
            .await
    }

    fn cutoff(&self) -> u64 {
        now().saturating_sub(self.retention.as_millis().try_into().unwrap_or(u64::MAX))
    }
}
