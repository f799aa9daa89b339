//! The data folder: its lock, and creating, migrating or repairing the store in it.
//!
//! Each of the three writes a complete new file and then renames it over the old one. A crash at
//! any moment thus leaves either the old store or the new one.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tracing::{error, info};

use super::backend::FileHeader;
use super::database::StoreFile;
use super::health::{Damage, Health};
use super::records::{FORMAT_VERSION, Manifest, RepairRecord};
use super::tables::{StoreTables, now};
use super::{repair, v1};

const STORE_FILE: &str = "store.redb";
const NEW_FILE: &str = "store.redb.new";

/// A data folder that no other daemon uses.
pub(super) struct DataFolder {
    path: PathBuf,
    _lock: File,
}

/// What a running daemon knows about its store, whatever has happened to the file.
pub(super) struct LastCommit {
    pub header: FileHeader,
    pub manifest: Manifest,
}

impl DataFolder {
    /// Creates the folder if need be, and locks it.
    pub fn lock(path: &Path) -> anyhow::Result<Self> {
        let cannot = || format!("cannot use the data folder {}", path.display());
        create_folder(&std::path::absolute(path).with_context(cannot)?).with_context(cannot)?;
        // On a read-only disk, the lock file can still be opened for reading.
        let lock_path = path.join("lock");
        let lock = File::create(&lock_path).or_else(|error| File::open(&lock_path).or(Err(error)));
        let lock = lock.with_context(cannot)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!(
                "another daemon is using the data folder {}; stop it, or choose another --data-dir",
                path.display()
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(cannot),
        }
    }

    /// Opens the store, after creating, migrating or repairing it if need be.
    ///
    /// The error is [`Damage`] if a repair would lose jobs without trace, unless `accept_loss`.
    pub fn open(
        &self,
        last: Option<&LastCommit>,
        accept_loss: bool,
    ) -> anyhow::Result<(StoreFile, Manifest)> {
        let open = || {
            if last.is_none() && !self.store_path().try_exists()? {
                self.replace_store(|_| Ok(()))?;
            }
            match self.open_or_migrate(last) {
                Err(damage) if damage.is::<Damage>() => {
                    error!(%damage, "the store is damaged; collecting its intact records");
                    self.repair(last.map(|last| &last.manifest), accept_loss)
                        .context("it is damaged")?;
                    self.open_or_migrate(None)
                }
                opened => opened,
            }
        };
        open().with_context(|| format!("cannot open the store {}", self.store_path().display()))
    }

    /// The health of a store that takes writes.
    pub fn health(&self, manifest: &Manifest) -> Health {
        match &manifest.last_repair {
            Some(RepairRecord { damaged_file, losses })
                if self.path.join(damaged_file).exists() =>
            {
                Health::Repaired(format!(
                    "the store was damaged and has been repaired ({losses}); to clear this notice, \
                     remove the damaged file {damaged_file} from the data folder"
                ))
            }
            _ => Health::Good,
        }
    }

    fn open_or_migrate(&self, last: Option<&LastCommit>) -> anyhow::Result<(StoreFile, Manifest)> {
        let mut file = StoreFile::open(&self.store_path(), last.map(|last| last.header))?;
        match file.format_version()? {
            FORMAT_VERSION => {}
            1 => {
                info!("migrating the store from format version 1 to {FORMAT_VERSION}");
                self.replace_store(move |tables| file.read(|old| v1::migrate(old, tables)))
                    .context("cannot migrate it")?;
                file = StoreFile::open(&self.store_path(), None)?;
            }
            version => bail!(repair::unknown_version(version)),
        }
        let manifest = file.manifest()?;
        if last.is_some_and(|last| last.manifest.sequence > manifest.sequence) {
            bail!(Damage("its last commit cannot be read".into()));
        }
        Ok((file, manifest))
    }

    fn repair(&self, known: Option<&Manifest>, accept_loss: bool) -> anyhow::Result<()> {
        self.replace_store(|tables| {
            let store = self.store_path();
            let losses = repair::rebuild(File::open(&store)?, known, accept_loss, tables)?;
            let damaged_file = format!("store.redb.damaged-{}", now());
            let kept = self.path.join(&damaged_file);
            // Some file systems have no hard links.
            if fs::hard_link(&store, &kept).is_err() {
                fs::copy(&store, &kept)?;
            }
            tables.manifest.last_repair = Some(RepairRecord { damaged_file, losses });
            Ok(())
        })
    }

    fn replace_store(
        &self,
        fill: impl FnOnce(&mut StoreTables) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let (new, store) = (self.path.join(NEW_FILE), self.store_path());
        let replace = || {
            File::create(&new)?;
            if let Ok(old) = store.metadata() {
                fs::set_permissions(&new, old.permissions())?;
            }
            StoreFile::create(&new, fill)?;
            fs::rename(&new, &store)?;
            Ok(sync_folder(&self.path)?)
        };
        replace().inspect_err(|_| drop(fs::remove_file(&new)))
    }

    fn store_path(&self) -> PathBuf {
        self.path.join(STORE_FILE)
    }
}

/// Like `fs::create_dir_all`, but each new folder survives a power failure.
fn create_folder(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(parent) if !path.exists() => {
            create_folder(parent)?;
            fs::create_dir_all(path)?;
            sync_folder(parent)
        }
        _ => Ok(()),
    }
}

/// Makes the names in a folder durable. Only Unix has a way to do that.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
