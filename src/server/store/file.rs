//! The database file, and the one thread that writes to it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Context, bail};
use parking_lot::{RwLock, RwLockReadGuard};
use redb::{Database, ReadTransaction, ReadableDatabase, WriteTransaction};
use tokio::sync::oneshot;

use crate::server::store::limits::STORE_CACHE_BYTES;

/// The store could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the store failed: {0}")]
pub(crate) struct Error(String);

/// Transactions on the database, for async callers.
///
/// Writes happen in the order of their calls. Those that are queued together share one commit
/// (group commit), and so one wait for the disk.
#[derive(Clone)]
pub(super) struct StoreFile {
    shared: Arc<SharedDatabase>,
    writer: mpsc::Sender<WriterCommand>,
}

enum WriterCommand {
    Write(Change),
    Close(oneshot::Sender<()>),
}

/// Changes the tables, and returns the callback that gets the commit's result.
type Change =
    Box<dyn FnOnce(Result<&WriteTransaction, Error>) -> (Result<(), Error>, Reply) + Send>;
type Reply = Box<dyn FnOnce(Result<(), Error>)>;

struct SharedDatabase {
    path: PathBuf,
    /// After an I/O error, such as a full disk, redb refuses all work until it is opened again.
    database: RwLock<Option<Database>>,
    /// Keeps other daemons out, even while the database is closed.
    _lock: File,
}

impl StoreFile {
    /// Opens the database and commits `prepare`, or leaves it as it was.
    pub fn open(
        folder: &Path,
        prepare: fn(&WriteTransaction) -> anyhow::Result<()>,
    ) -> anyhow::Result<Self> {
        let (path, _lock) = (folder.join("store.redb"), lock(folder)?);
        let shared = Arc::new(SharedDatabase { path, database: RwLock::default(), _lock });
        let first = shared.with_database(|database| {
            let change = database.begin_write()?;
            prepare(&change)?;
            Ok(change.commit()?)
        });
        first.with_context(|| format!("cannot open the store {}", shared.path.display()))?;

        let (writer, commands) = mpsc::channel();
        let owned = shared.clone();
        thread::Builder::new().name("store".into()).spawn(move || owned.writer_loop(&commands))?;
        Ok(Self { shared, writer })
    }

    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&ReadTransaction) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let shared = self.shared.clone();
        let read = move || shared.with_database(|database| read(&database.begin_read()?));
        tokio::task::spawn_blocking(read).await.map_err(error)?.map_err(error)
    }

    /// Queues `write` at once. It happens whether or not the future is awaited.
    pub fn write<T: Send + 'static, W>(
        &self,
        write: W,
    ) -> impl Future<Output = Result<T, Error>> + use<T, W>
    where
        W: FnOnce(&WriteTransaction) -> anyhow::Result<T> + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        let change: Change = Box::new(move |change| {
            let value = change.and_then(|change| write(change).map_err(error));
            let applied = value.as_ref().map(drop).map_err(Error::clone);
            (applied, Box::new(move |committed| drop(sender.send(committed.and(value)))))
        });
        _ = self.writer.send(WriterCommand::Write(change));
        async { receiver.await.unwrap_or_else(|_| Err(error("it is closed"))) }
    }

    pub async fn close(&self) {
        let (sender, closed) = oneshot::channel();
        _ = self.writer.send(WriterCommand::Close(sender));
        _ = closed.await;
    }
}

impl SharedDatabase {
    fn writer_loop(&self, commands: &mpsc::Receiver<WriterCommand>) {
        while let Ok(first) = commands.recv() {
            let (mut changes, mut closing) = (Vec::new(), None);
            for command in std::iter::once(first).chain(commands.try_iter()) {
                match command {
                    WriterCommand::Write(change) => changes.push(change),
                    WriterCommand::Close(closed) => closing = Some(closed),
                }
            }
            self.commit(changes);
            if let Some(closed) = closing {
                self.database.write().take();
                _ = closed.send(());
                return;
            }
        }
    }

    /// Commits all of `changes` or none, and sends each caller the result.
    fn commit(&self, changes: Vec<Change>) {
        let (mut changes, mut replies) = (changes.into_iter(), Vec::new());
        let committed = self.with_database(|database| {
            let transaction = database.begin_write()?;
            for change in &mut changes {
                let (applied, reply) = change(Ok(&transaction));
                replies.push(reply);
                applied.map_err(|Error(cause)| anyhow::Error::msg(cause))?;
            }
            Ok(transaction.commit()?)
        });
        let committed = committed.map_err(error);
        if let Err(error) = &committed {
            tracing::warn!(%error, "cannot write");
            self.database.write().take();
            replies.extend(changes.map(|change| change(Err(error.clone())).1));
        }
        for reply in replies {
            reply(committed.clone());
        }
    }

    fn with_database<T>(
        &self,
        work: impl FnOnce(&Database) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        loop {
            if let Ok(database) = RwLockReadGuard::try_map(self.database.read(), Option::as_ref) {
                return work(&database);
            }
            if let closed @ None = &mut *self.database.write() {
                let mut builder = Database::builder();
                *closed = Some(builder.set_cache_size(STORE_CACHE_BYTES).create(&self.path)?);
            }
        }
    }
}

fn lock(folder: &Path) -> anyhow::Result<File> {
    let cannot = || format!("cannot use the data folder {}", folder.display());
    fs::create_dir_all(folder).with_context(cannot)?;
    let lock = File::create(folder.join("lock")).with_context(cannot)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => bail!(
            "another daemon is using the data folder {}; stop it, or choose another --data-dir",
            folder.display()
        ),
        Err(TryLockError::Error(error)) => Err(error).with_context(cannot),
    }
}

fn error(cause: impl ToString) -> Error {
    Error(cause.to_string())
}
