//! Detached jobs and board definitions on disk.
//!
//! The store keeps its own versioned records, never the API's messages. A write returns once it
//! is durable. Reads never wait for a write.

mod file;
pub(crate) mod limits;
mod records;

use std::path::Path;
use std::time::{Duration, SystemTime};

use redb::{ReadTransaction, ReadableTable, TableDefinition, WriteTransaction};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::huarong::Grid;
use crate::server::job_spec::{JobOutcome, JobSpec};
pub(crate) use file::Error;
use file::StoreFile;
use records::{GridRecord, JobOutcomeRecord, SpecRecord};

/// Raised whenever a table or a record changes; `tests/fixtures` keeps a store of each version.
const FORMAT_VERSION: u64 = 1;

const META: TableDefinition<&str, u64> = TableDefinition::new("meta");
/// Every job's [`JobSpec`].
const SPECS: TableDefinition<u128, &[u8]> = TableDefinition::new("orders");
/// The job of each request id.
const REQUESTS: TableDefinition<&str, u128> = TableDefinition::new("requests");
/// One entry for each unfinished job: the engine's checkpoint, empty until there is one.
const CHECKPOINTS: TableDefinition<u128, &[u8]> = TableDefinition::new("checkpoints");
/// Each ended job's [`JobOutcome`].
const OUTCOMES: TableDefinition<u128, &[u8]> = TableDefinition::new("endings");
/// The packed moves of each job that ended with a solution.
const PATHS: TableDefinition<u128, &[u8]> = TableDefinition::new("paths");
/// Ended jobs, by the time of their end.
const END_TIMES: TableDefinition<(u64, u128), ()> = TableDefinition::new("end_times");
/// Every board's [`GridRecord`].
const BOARDS: TableDefinition<&str, &[u8]> = TableDefinition::new("boards");
/// When each board was last used.
const USE_TIMES: TableDefinition<&str, u64> = TableDefinition::new("use_times");

/// A handle on the store. Clones share it.
#[derive(Clone)]
pub(crate) struct Store {
    file: StoreFile,
    retention: Duration,
}

/// A job as the store has it.
pub(crate) struct StoredJob {
    pub id: Uuid,
    pub order: JobSpec,
    pub ending: Option<JobOutcome>,
}

impl Store {
    /// Opens the store in `folder`, or creates it, and keeps other processes out.
    pub fn open(folder: &Path, retention: Duration) -> anyhow::Result<Self> {
        Ok(Self { file: StoreFile::open(folder, prepare)?, retention })
    }

    /// How long ended jobs and unused boards stay.
    pub fn retention(&self) -> Duration {
        self.retention
    }

    pub async fn add_job(&self, id: Uuid, spec: &JobSpec) -> Result<(), Error> {
        let (key, request_id) = (id.as_u128(), spec.request_id.clone());
        let record = encode(&SpecRecord(spec.clone()));
        let add = move |txn: &WriteTransaction| {
            txn.open_table(SPECS)?.insert(key, &*record)?;
            txn.open_table(CHECKPOINTS)?.insert(key, &[][..])?;
            if let Some(request_id) = request_id {
                txn.open_table(REQUESTS)?.insert(&*request_id, key)?;
            }
            Ok(())
        };
        self.file.write(add).await
    }

    pub async fn checkpoint_job(&self, id: Uuid, checkpoint: Vec<u8>) -> Result<(), Error> {
        let save = move |txn: &WriteTransaction| {
            txn.open_table(CHECKPOINTS)?.insert(id.as_u128(), &*checkpoint)?;
            Ok(())
        };
        self.file.write(save).await
    }

    pub async fn end_job(&self, id: Uuid, outcome: &JobOutcome, path: &[u8]) -> Result<(), Error> {
        let (key, record, path) =
            (id.as_u128(), encode(&JobOutcomeRecord(outcome.clone())), path.to_vec());
        let end = move |txn: &WriteTransaction| {
            txn.open_table(CHECKPOINTS)?.remove(key)?;
            txn.open_table(OUTCOMES)?.insert(key, &*record)?;
            txn.open_table(PATHS)?.insert(key, &*path)?;
            txn.open_table(END_TIMES)?.insert((now(), key), ())?;
            Ok(())
        };
        self.file.write(end).await
    }

    pub async fn job(&self, id: Uuid) -> Result<Option<StoredJob>, Error> {
        self.file.read(move |txn: &ReadTransaction| read_job(txn, id.as_u128())).await
    }

    /// The packed moves that a job ended with.
    pub async fn path(&self, id: Uuid) -> Result<Vec<u8>, Error> {
        let find = move |txn: &ReadTransaction| {
            let path = txn.open_table(PATHS)?.get(id.as_u128())?.map(|path| path.value().to_vec());
            Ok(path.unwrap_or_default())
        };
        self.file.read(find).await
    }

    pub async fn job_of_request(&self, request_id: String) -> Result<Option<Uuid>, Error> {
        let find = move |txn: &ReadTransaction| {
            let key = txn.open_table(REQUESTS)?.get(&*request_id)?.map(|key| key.value());
            Ok(key.map(Uuid::from_u128))
        };
        self.file.read(find).await
    }

    /// Summaries of the newest `count` jobs older than `before`.
    pub async fn jobs_before<T: Send + 'static>(
        &self,
        before: Uuid,
        count: usize,
        summarise: fn(StoredJob) -> T,
    ) -> Result<Vec<T>, Error> {
        let list = move |txn: &ReadTransaction| {
            let mut summaries = Vec::new();
            for entry in txn.open_table(SPECS)?.range(..before.as_u128())?.rev() {
                if summaries.len() == count {
                    break;
                }
                summaries.extend(read_job_or_warn(txn, entry?.0.value()).map(summarise));
            }
            Ok(summaries)
        };
        self.file.read(list).await
    }

    /// The jobs to resume, oldest first, each with its checkpoint.
    pub async fn unfinished_jobs(&self) -> Result<Vec<(StoredJob, Vec<u8>)>, Error> {
        let list = |txn: &ReadTransaction| {
            let mut jobs = Vec::new();
            for entry in txn.open_table(CHECKPOINTS)?.iter()? {
                let (key, checkpoint) = entry?;
                let job = read_job_or_warn(txn, key.value());
                jobs.extend(job.map(|job| (job, checkpoint.value().to_vec())));
            }
            Ok(jobs)
        };
        self.file.read(list).await
    }

    /// Removes the jobs that ended longer ago than the retention time.
    pub async fn expire_jobs(&self) -> Result<(), Error> {
        let cutoff = self.cutoff();
        let expire = move |txn: &WriteTransaction| {
            for entry in txn.open_table(END_TIMES)?.extract_if(..(cutoff, 0), |_, ()| true)? {
                let (_, key) = entry?.0.value();
                let mut specs = txn.open_table(SPECS)?;
                let spec = specs.remove(key)?.and_then(|spec| decode(spec.value()).ok());
                if let Some(SpecRecord(JobSpec { request_id: Some(request_id), .. })) = spec {
                    txn.open_table(REQUESTS)?.remove(&*request_id)?;
                }
                txn.open_table(OUTCOMES)?.remove(key)?;
                txn.open_table(PATHS)?.remove(key)?;
            }
            Ok(())
        };
        self.file.write(expire).await
    }

    pub async fn add_board(&self, id: String, grid: Grid) -> Result<(), Error> {
        let add = move |txn: &WriteTransaction| {
            txn.open_table(BOARDS)?.insert(&*id, &*encode(&GridRecord::of(&grid)))?;
            txn.open_table(USE_TIMES)?.insert(&*id, now())?;
            Ok(())
        };
        self.file.write(add).await
    }

    pub async fn board(&self, id: String) -> Result<Option<Grid>, Error> {
        let find = move |txn: &ReadTransaction| {
            let boards = txn.open_table(BOARDS)?;
            let Some(record) = boards.get(&*id)? else { return Ok(None) };
            Ok(Some(decode::<GridRecord>(record.value())?.grid()?))
        };
        self.file.read(find).await
    }

    /// Restarts the board's retention time, without waiting for the disk.
    pub fn touch_board(&self, id: String) {
        drop(self.file.write(move |txn| {
            let mut use_times = txn.open_table(USE_TIMES)?;
            if use_times.get(&*id)?.is_some() {
                use_times.insert(&*id, now())?;
            }
            Ok(())
        }));
    }

    /// Says whether the board was there.
    pub async fn remove_board(&self, id: String) -> Result<bool, Error> {
        let remove = move |txn: &WriteTransaction| {
            txn.open_table(USE_TIMES)?.remove(&*id)?;
            Ok(txn.open_table(BOARDS)?.remove(&*id)?.is_some())
        };
        self.file.write(remove).await
    }

    /// Removes the boards that were last used longer ago than the retention time, and names them.
    pub async fn expire_boards(&self) -> Result<Vec<String>, Error> {
        let cutoff = self.cutoff();
        let expire = move |txn: &WriteTransaction| {
            let mut expired = Vec::new();
            for entry in txn.open_table(USE_TIMES)?.extract_if(.., |_, used| used < cutoff)? {
                let id = entry?.0.value().to_owned();
                txn.open_table(BOARDS)?.remove(&*id)?;
                expired.push(id);
            }
            Ok(expired)
        };
        self.file.write(expire).await
    }

    /// Finishes the writes asked for so far, and closes the file, so that it opens without repair.
    pub async fn close(&self) {
        self.file.close().await;
    }

    fn cutoff(&self) -> u64 {
        now().saturating_sub(self.retention.as_millis().try_into().unwrap_or(u64::MAX))
    }
}

/// Checks the format version, and creates the tables of a new store.
fn prepare(txn: &WriteTransaction) -> anyhow::Result<()> {
    let mut meta = txn.open_table(META)?;
    let version = meta.insert("format_version", FORMAT_VERSION)?.map(|version| version.value());
    if let Some(version) = version.filter(|&version| version != FORMAT_VERSION) {
        anyhow::bail!("it has format version {version}; this release reads {FORMAT_VERSION}");
    }
    for table in [SPECS, CHECKPOINTS, OUTCOMES, PATHS] {
        txn.open_table(table)?;
    }
    txn.open_table(REQUESTS)?;
    txn.open_table(END_TIMES)?;
    txn.open_table(BOARDS)?;
    txn.open_table(USE_TIMES)?;
    Ok(())
}

fn read_job(txn: &ReadTransaction, key: u128) -> anyhow::Result<Option<StoredJob>> {
    let (specs, outcomes) = (txn.open_table(SPECS)?, txn.open_table(OUTCOMES)?);
    let Some(spec) = specs.get(key)? else { return Ok(None) };
    let outcome = outcomes.get(key)?.map(|outcome| decode(outcome.value())).transpose()?;
    let (SpecRecord(order), ending) =
        (decode(spec.value())?, outcome.map(|JobOutcomeRecord(it)| it));
    Ok(Some(StoredJob { id: Uuid::from_u128(key), order, ending }))
}

/// One damaged record does not hide the others.
fn read_job_or_warn(txn: &ReadTransaction, key: u128) -> Option<StoredJob> {
    read_job(txn, key).unwrap_or_else(|error| {
        tracing::warn!(job = %Uuid::from_u128(key), %error, "skipping an unreadable job");
        None
    })
}

fn encode(record: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(record).expect("records have known lengths")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> anyhow::Result<T> {
    Ok(postcard::from_bytes(bytes)?)
}

/// Milliseconds since 1970.
fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
