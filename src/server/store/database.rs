//! One database file: verifying it, committing to it, and creating it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{anyhow, bail};
use redb::{Database, ReadTransaction, ReadableDatabase, ReadableTable, StorageBackend};

use super::backend::{CheckedFile, FileHeader};
use super::chunk::{Chunk, RecordKind};
use super::health::Damage;
use super::limits::STORE_CACHE_BYTES;
use super::records::{FORMAT_VERSION, Manifest};
use super::tables::{META, StoreTables, VERSION_KEY, manifest_chunk, read_message};

/// A database whose every page in use has been verified.
pub(super) struct StoreFile {
    database: Database,
    pub backend: CheckedFile,
}

impl StoreFile {
    /// Opens a file without changing it. The error is [`Damage`] unless the disk failed.
    pub fn open(path: &Path, header: Option<FileHeader>) -> anyhow::Result<Self> {
        let backend = CheckedFile::open(path, header)?;
        // redb would take it for a new database.
        if backend.len()? == 0 {
            bail!(Damage("the file is empty".into()));
        }
        match without_panic(|| Self::verify(&backend)) {
            Err(error) if !backend.had_os_error() => bail!(Damage(format!("redb says: {error}"))),
            opened => opened,
        }
    }

    /// Makes the empty file at `path` a store of the current version, with what `fill` writes.
    pub fn create(
        path: &Path,
        fill: impl FnOnce(&mut StoreTables) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let backend = CheckedFile::open(path, None)?;
        backend.allow_writes()?;
        let file = Self::verify(&backend)?;
        let txn = file.database.begin_write()?;
        txn.open_table(META)?.insert(VERSION_KEY, FORMAT_VERSION)?;
        txn.commit()?;
        file.commit(&mut Manifest { format_version: FORMAT_VERSION, ..Manifest::default() }, fill)?;
        Ok(file.database.close()?)
    }

    pub fn format_version(&self) -> anyhow::Result<u64> {
        let version = match self.database.begin_read()?.open_table(META) {
            Err(redb::TableError::TableDoesNotExist(_)) => None,
            meta => meta?.get(VERSION_KEY)?.map(|version| version.value()),
        };
        version.ok_or_else(|| Damage("it has no format version".into()).into())
    }

    /// The manifest of the commit that redb has opened.
    ///
    /// If the last commit is damaged, or one bit of the header is, redb silently opens the commit
    /// before it. The copy of the manifest in the spare area shows that. The copy is written
    /// after the commit is durable, so it can be older than the commit, but never newer.
    pub fn manifest(&self) -> anyhow::Result<Manifest> {
        let manifest: Manifest = self
            .read(|txn| match txn.open_table(RecordKind::Manifest.table()) {
                Err(redb::TableError::TableDoesNotExist(_)) => Ok(None),
                table => read_message(&table?, 0),
            })?
            .ok_or_else(|| Damage("it has no manifest".into()))?;
        if let Some(copy) = Chunk::parse(&self.backend.read_spare_area()?)
            && copy.header.sequence > manifest.sequence
        {
            bail!(Damage("its last commit cannot be read".into()));
        }
        Ok(manifest)
    }

    pub fn read<T>(
        &self,
        read: impl FnOnce(&ReadTransaction) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        without_panic(|| read(&self.database.begin_read()?))
    }

    /// Commits what `change` does, and makes `manifest` that of the commit, even if it fails.
    pub fn commit(
        &self,
        manifest: &mut Manifest,
        change: impl FnOnce(&mut StoreTables) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        without_panic(|| {
            let txn = self.database.begin_write()?;
            let mut tables = StoreTables::open(&txn, manifest)?;
            change(&mut tables)?;
            tables.close()?;
            Ok(txn.commit()?)
        })?;
        // The commit is durable whether or not this works.
        _ = self.backend.write_spare_area(&manifest_chunk(manifest));
        Ok(())
    }

    fn verify(backend: &CheckedFile) -> anyhow::Result<Self> {
        let database = Database::builder()
            .set_cache_size(STORE_CACHE_BYTES)
            .set_check_integrity_on_open(true)
            .create_with_backend(backend.clone())?;
        Ok(Self { database, backend: backend.clone() })
    }
}

/// A panic in redb must not end the writer thread, or keep a damaged file from being repaired.
fn without_panic<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("the database panicked")))
}
