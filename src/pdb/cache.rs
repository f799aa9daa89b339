//! Tables on disk.
//!
//! A file is the table's words and then a 128-bit checksum of the format version, the file's name
//! and those words. So a damaged, truncated, renamed or outdated file fails the same one check.
//! Tables are copied into memory as they are checked: what happens to a file later cannot matter.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3Default;

use super::huge_pages::HugePages;
use crate::runtime::{MemoryBudget, yield_now};

/// Changes with the meaning of any table's bytes.
const FORMAT: u32 = 1;
const EXTENSION: &str = "table";
const PARTIAL: &str = "partial";
const CHECKSUM_BYTES: usize = 16;

/// Small enough to be checked while it is still in the processor's cache.
const CHUNK_BYTES: usize = 256 << 10;

/// A folder of tables, which several processes may share.
#[derive(Clone, Debug)]
pub(crate) struct Cache {
    folder: PathBuf,
    has_warned: Arc<AtomicBool>,
}

/// A file in the cache.
#[derive(Clone, Debug)]
pub(crate) struct CachedTable {
    pub shape: String,
    /// The tiles in its pattern; 0 for a pruning automaton.
    pub tiles: usize,
    pub bytes: u64,
    pub path: PathBuf,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, has_warned: Arc::default() }
    }

    pub fn list(&self) -> io::Result<Vec<CachedTable>> {
        let mut tables: Vec<_> =
            self.files(EXTENSION)?.iter().filter_map(|path| describe(path)).collect();
        tables.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(tables)
    }

    /// Deletes the tables, and nothing else that the folder holds.
    pub fn clear(&self) -> io::Result<Vec<CachedTable>> {
        let tables = self.list()?;
        tables.iter().try_for_each(|table| fs::remove_file(&table.path))?;
        self.remove_abandoned_files();
        Ok(tables)
    }

    pub(super) fn find(&self, name: &str) -> Option<CachedTable> {
        describe(&self.path(name))
    }

    /// The table, if its file exists, is undamaged and has at most `max_words` words.
    pub(super) async fn load(
        &self,
        name: &str,
        max_words: usize,
        memory: &MemoryBudget,
    ) -> Option<HugePages> {
        let path = self.find(name)?.path;
        let damage = match read(&path, name, max_words, memory).await {
            Ok(pages) => return pages,
            Err(damage) => damage,
        };
        tracing::warn!(?path, %damage, "a cached table is unusable, and will be rebuilt");
        None
    }

    /// Saves the table. The first failure is logged as a warning.
    pub(super) async fn save(&self, name: &str, pages: &HugePages) {
        if let Err(error) = self.write(name, pages).await
            && !self.has_warned.swap(true, Relaxed)
        {
            tracing::warn!(folder = ?self.folder, %error, "tables cannot be cached, and stay in memory only");
        }
    }

    async fn write(&self, name: &str, pages: &HugePages) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        self.remove_abandoned_files();
        let suffix = format!(".{EXTENSION}-{PARTIAL}");
        let mut builder = tempfile::Builder::new();
        // Unlike other temporary files, it is as readable as the user's umask allows.
        let create = |path: &Path| File::create_new(path);
        let mut file = builder.suffix(&suffix).make_in(&self.folder, create)?;
        let mut checksum = checksum_for(name);
        for chunk in pages.bytes().chunks(CHUNK_BYTES) {
            checksum.update(chunk);
            file.write_all(chunk)?;
            yield_now().await;
        }
        file.write_all(&checksum.digest128().to_le_bytes())?;
        // No sync: a file torn by a power cut fails its checksum.
        file.persist(self.path(name))?;
        Ok(())
    }

    /// Removes what killed processes left half written.
    fn remove_abandoned_files(&self) {
        const ABANDONED_AFTER: Duration = Duration::from_secs(600);
        let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        for path in self.files(&format!("{EXTENSION}-{PARTIAL}")).unwrap_or_default() {
            if age(&path).is_some_and(|age| age > ABANDONED_AFTER) {
                let _ = fs::remove_file(path); // Another process may be sweeping too.
            }
        }
    }

    fn files(&self, extension: &str) -> io::Result<Vec<PathBuf>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|found| found == extension));
        Ok(paths)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.{EXTENSION}"))
    }
}

/// None if the table is too large for the memory that is left.
async fn read(
    path: &Path,
    name: &str,
    max_words: usize,
    memory: &MemoryBudget,
) -> io::Result<Option<HugePages>> {
    let mut file = File::open(path)?;
    let words = file.metadata()?.len().checked_sub(CHECKSUM_BYTES as u64);
    let words = words.filter(|&bytes| bytes > 0 && bytes % 8 == 0 && bytes / 8 <= max_words as u64);
    let words = words.ok_or_else(|| io::Error::other("its size is wrong"))? / 8;
    let Some(mut pages) = HugePages::zeroed(words as usize, memory) else { return Ok(None) };
    let mut checksum = checksum_for(name);
    for chunk in pages.bytes_mut().chunks_mut(CHUNK_BYTES) {
        file.read_exact(chunk)?;
        checksum.update(chunk);
        yield_now().await;
    }
    let mut expected = [0; CHECKSUM_BYTES];
    file.read_exact(&mut expected)?;
    if expected != checksum.digest128().to_le_bytes() {
        return Err(io::Error::other("its checksum is wrong"));
    }
    Ok(Some(pages))
}

fn checksum_for(name: &str) -> Xxh3Default {
    let mut checksum = Xxh3Default::new();
    // In native order, so that a machine of the other byte order rebuilds.
    checksum.update(&FORMAT.to_ne_bytes());
    checksum.update(name.as_bytes());
    checksum
}

/// Reads a name such as `4x4-7tiles-00fe-0`.
fn describe(path: &Path) -> Option<CachedTable> {
    let mut fields = path.file_stem()?.to_str()?.split('-');
    let shape = fields.next()?.parse::<crate::puzzle::Shape>().ok()?.to_string();
    let tiles = match fields.next()? {
        "pruning" => 0,
        tiles => tiles.strip_suffix("tiles")?.parse().ok()?,
    };
    let bytes = path.metadata().ok().filter(fs::Metadata::is_file)?.len();
    Some(CachedTable { shape, tiles, bytes, path: path.to_owned() })
}
