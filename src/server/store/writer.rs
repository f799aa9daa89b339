//! Transactions for async callers, and the one thread that writes and that handles failures.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use anyhow::Context;
use parking_lot::RwLock;
use redb::ReadTransaction;
use tokio::sync::{oneshot, watch};
use tracing::{info, warn};

use super::database::StoreFile;
use super::folder::{DataFolder, LastCommit};
use super::health::{Damage, Error, Health};
use super::limits::PROBE_INTERVAL;
use super::tables::StoreTables;

/// Runs transactions on the store. Clones share it.
///
/// Writes happen in the order of their calls. Those that are queued together share one commit
/// (group commit), and so one wait for the disk.
#[derive(Clone)]
pub(super) struct Transactions {
    file: SharedFile,
    writer: mpsc::Sender<WriterCommand>,
    pub health: watch::Receiver<Health>,
}

/// The open file, or why there is none. Only the writer thread replaces it.
type SharedFile = Arc<RwLock<Result<StoreFile, Error>>>;

enum WriterCommand {
    Write(Change),
    /// A read has failed. The sender is dropped once the file has been opened again.
    Reopen(oneshot::Sender<()>),
    /// The sender is dropped once the file is closed and the folder is unlocked.
    Close(oneshot::Sender<()>),
}

/// Changes the tables, and returns the callback that gets the commit's result.
type Change =
    Box<dyn FnOnce(Result<&mut StoreTables, Error>) -> (Result<(), Error>, CommitCallback) + Send>;
type CommitCallback = Box<dyn FnOnce(Result<(), Error>)>;

impl Transactions {
    /// Opens the store in `folder`, and starts the writer thread.
    pub fn start(folder: DataFolder) -> anyhow::Result<Self> {
        let (file, manifest) = folder.open(None, false)?;
        let last = LastCommit { header: file.backend.synced_header(), manifest };
        let file = Arc::new(RwLock::new(Ok(file)));
        let (health_sender, health) = watch::channel(Health::Good);
        let writer = StoreWriter {
            folder,
            file: file.clone(),
            last,
            is_beyond_repair: false,
            next_attempt: Instant::now(),
            health: health_sender,
        };
        writer.report(None);
        let (sender, commands) = mpsc::channel();
        thread::Builder::new().name("store".into()).spawn(move || writer.run(&commands))?;
        Ok(Self { file, writer: sender, health })
    }

    /// If `read` meets damage or a failed write, it runs again on the reopened file.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl Fn(&ReadTransaction) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let Self { file, writer, .. } = self.clone();
        let read_with_retries = move || {
            let mut retries = 0..3;
            loop {
                let guard = file.read();
                let file = guard.as_ref().map_err(Error::clone)?;
                match file.read(&read) {
                    Err(_) if file.backend.has_failed() && retries.next().is_some() => drop(guard),
                    result => return Ok(result?),
                }
                let (sender, reopened) = oneshot::channel();
                _ = writer.send(WriterCommand::Reopen(sender));
                _ = reopened.blocking_recv();
            }
        };
        tokio::task::spawn_blocking(read_with_retries).await.map_err(|_| closed())?
    }

    /// Queues `write` at once. It happens whether or not the future is awaited.
    pub fn write<T: Send + 'static, W>(
        &self,
        write: W,
    ) -> impl Future<Output = Result<T, Error>> + use<T, W>
    where
        W: FnOnce(&mut StoreTables) -> anyhow::Result<T> + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        let change: Change = Box::new(move |tables| {
            let value = tables.and_then(|tables| Ok(write(tables)?));
            let applied = value.as_ref().map(drop).map_err(Error::clone);
            (applied, Box::new(move |committed| drop(sender.send(committed.and(value)))))
        });
        _ = self.writer.send(WriterCommand::Write(change));
        async { receiver.await.unwrap_or_else(|_| Err(closed())) }
    }

    pub async fn close(&self) {
        let (sender, closed) = oneshot::channel();
        _ = self.writer.send(WriterCommand::Close(sender));
        _ = closed.await;
    }
}

struct StoreWriter {
    folder: DataFolder,
    file: SharedFile,
    last: LastCommit,
    /// The operator must act, and may be restoring a backup, so the file is left alone.
    is_beyond_repair: bool,
    /// No commit starts before this.
    next_attempt: Instant,
    health: watch::Sender<Health>,
}

impl StoreWriter {
    fn run(mut self, commands: &mpsc::Receiver<WriterCommand>) {
        let mut closing = None;
        while closing.is_none() {
            let first = match commands.recv_timeout(PROBE_INTERVAL) {
                Ok(command) => Some(command),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            let (mut changes, mut readers) = (Vec::new(), Vec::new());
            for command in first.into_iter().chain(commands.try_iter()) {
                match command {
                    WriterCommand::Write(change) => changes.push(change),
                    WriterCommand::Reopen(reader) => readers.push(reader),
                    WriterCommand::Close(closed) => closing = Some(closed),
                }
            }
            if self.needs_reopening() {
                self.reopen();
            }
            drop(readers);
            // An empty commit finds out whether the disk works again.
            if !changes.is_empty() || !self.health.borrow().is_serving() {
                self.commit(changes);
            } else {
                self.report(None);
            }
        }
        *self.file.write() = Err(closed());
        drop(self);
    }

    /// Commits all of `changes` or none, and sends each caller the result.
    fn commit(&mut self, changes: Vec<Change>) {
        thread::sleep(self.next_attempt.saturating_duration_since(Instant::now()));
        let (mut changes, mut replies) = (changes.into_iter(), Vec::new());
        let apply = |tables: &mut StoreTables| {
            for change in &mut changes {
                let (applied, reply) = change(Ok(tables));
                replies.push(reply);
                applied.map_err(|Error(cause)| anyhow::Error::msg(cause))?;
            }
            Ok(())
        };
        let committed = self.commit_or_roll_back(apply);
        self.report(committed.as_ref().err());
        if let Err(error) = &committed {
            replies.extend(changes.map(|change| change(Err(error.clone())).1));
        }
        for reply in replies {
            reply(committed.clone());
        }
    }

    fn commit_or_roll_back(
        &mut self,
        apply: impl FnOnce(&mut StoreTables) -> anyhow::Result<()>,
    ) -> Result<(), Error> {
        let mut manifest = self.last.manifest.clone();
        let committed = {
            let guard = self.file.read();
            let file = guard.as_ref().map_err(Error::clone)?;
            file.backend.allow_writes().context("cannot write")?;
            file.commit(&mut manifest, apply).context("cannot write")
        };
        if let Err(error) = committed {
            let before = self.last.manifest.sequence;
            self.reopen();
            self.file.read().as_ref().map_err(Error::clone)?;
            // If the error came after the sync, the commit is durable and still there.
            let is_stored = manifest.sequence != before && self.last.manifest == manifest;
            return if is_stored { Ok(()) } else { Err(error.into()) };
        }
        self.last.manifest = manifest;
        Ok(())
    }

    fn needs_reopening(&self) -> bool {
        match &*self.file.read() {
            Ok(file) => file.backend.has_failed(),
            Err(_) => !self.is_beyond_repair && Instant::now() >= self.next_attempt,
        }
    }

    /// Goes back to the last commit that was synced, verifies the file, and repairs any damage.
    fn reopen(&mut self) {
        let began = Instant::now();
        let mut shared = self.file.write();
        if let Ok(failed) = std::mem::replace(&mut *shared, Err(closed())) {
            failed.backend.roll_back();
            self.last.header = failed.backend.synced_header();
        }
        *shared = match self.folder.open(Some(&self.last), false) {
            Ok((file, manifest)) => {
                self.last.manifest = manifest;
                Ok(file)
            }
            Err(error) => {
                self.is_beyond_repair = error.is::<Damage>();
                Err(error.into())
            }
        };
        if let Err(error) = &*shared {
            self.report(Some(error));
        } else if self.health.borrow().is_serving() {
            self.report(None);
        }
        // Reads wait while the file is verified. If every commit fails, this pause leaves them
        // half of the time.
        self.next_attempt = Instant::now() + began.elapsed();
    }

    /// Publishes the health, and logs each change of it.
    fn report(&self, failure: Option<&Error>) {
        let health = match failure {
            Some(error) => Health::Failing(error.to_string()),
            None => self.folder.health(&self.last.manifest),
        };
        if *self.health.borrow() == health {
            return;
        }
        match health.problem() {
            "" => info!("the store is healthy again"),
            problem => warn!("{problem}"),
        }
        self.health.send_replace(health);
    }
}

fn closed() -> Error {
    Error("it is closed".into())
}
