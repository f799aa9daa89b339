//! Tables on disk.
//!
//! A file is the table's words and then a 128-bit checksum of the format version, the file's name
//! and those words. So a damaged, truncated, renamed or outdated file fails the same one check.
//! Tables are copied into memory as they are checked: what happens to a file later cannot matter.
//!
//! A file's modification time is the time of its last use, so processes that share the folder need
//! no lock and no index to agree on which tables go first when it is full.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use bytesize::ByteSize;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::load_speed::LoadSpeed;
use crate::runtime::HugePages;
use crate::runtime::{MemoryBudget, yield_now};

/// Part of every checksum. A table whose bytes change their meaning gets a new name instead, so that
/// versions which share a folder do not overwrite each other's files.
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
    /// The most bytes that the tables in the folder may take.
    limit: u64,
    /// The file size of each table that this process has loaded or tried to save.
    wanted: Arc<Mutex<FxHashMap<String, u64>>>,
    has_warned: Arc<AtomicBool>,
    pub(super) speed: Arc<LoadSpeed>,
}

/// A file in the cache.
#[derive(Clone, Debug)]
pub(crate) struct CachedTable {
    pub shape: String,
    /// The tiles in its pattern; 0 for a pruning automaton.
    pub tiles: usize,
    pub bytes: u64,
    pub path: PathBuf,
    last_used: SystemTime,
}

impl Cache {
    /// A cache without a size limit.
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            limit: u64::MAX,
            wanted: Arc::default(),
            has_warned: Arc::default(),
            speed: Arc::default(),
        }
    }

    /// Each save then deletes the least recently used tables until the rest fit in `limit` bytes.
    pub fn with_limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The least limit that would hold all the tables that this process has loaded or built.
    pub fn wanted_bytes(&self) -> u64 {
        self.wanted.lock().values().sum()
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
        let CachedTable { path, bytes, .. } = self.find(name)?;
        self.wanted.lock().insert(name.to_owned(), bytes);
        // This fails in a read-only cache, where nothing is evicted either.
        let _ = File::options().write(true).open(&path).and_then(|file| mark_used(&file));
        let damage = match read(&path, name, max_words, memory, &self.speed).await {
            // Another process has just evicted it.
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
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
        let bytes = (pages.bytes().len() + CHECKSUM_BYTES) as u64;
        self.wanted.lock().insert(name.to_owned(), bytes);
        let Some(room_for_others) = self.limit.checked_sub(bytes) else {
            let (bytes, limit) = (ByteSize(bytes), ByteSize(self.limit));
            return Err(io::Error::other(format!(
                "a table of {bytes} exceeds the limit of {limit}"
            )));
        };
        fs::create_dir_all(&self.folder)?;
        self.remove_abandoned_files();
        let suffix = format!(".{EXTENSION}-{PARTIAL}");
        let mut builder = tempfile::Builder::new();
        // Unlike other temporary files, it is as readable as the user's umask allows.
        let create = |path: &Path| File::create_new(path);
        let mut file = builder.suffix(&suffix).make_in(&self.folder, create)?;
        let path = self.path(name);
        self.evict_others(&path, room_for_others).await?;
        let mut checksum = checksum_for(name);
        for chunk in pages.bytes().chunks(CHUNK_BYTES) {
            checksum.update(chunk);
            file.write_all(chunk)?;
            yield_now().await;
        }
        file.write_all(&checksum.digest128().to_le_bytes())?;
        // No sync: a file torn by a power cut fails its checksum.
        // The file system's own clock may be coarser than the one that `load` uses.
        let _ = mark_used(&file.persist(&path)?);
        // Other writers may have counted on the same room.
        self.evict_others(&path, room_for_others).await
    }

    /// Deletes the least recently used tables until all but `kept` take at most `bytes`.
    async fn evict_others(&self, kept: &Path, bytes: u64) -> io::Result<()> {
        let mut tables = self.list()?;
        tables.retain(|table| table.path != kept);
        tables.sort_by_key(|table| table.last_used);
        let mut total: u64 = tables.iter().map(|table| table.bytes).sum();
        for table in tables {
            if total <= bytes {
                break;
            }
            match fs::remove_file(&table.path) {
                // It may belong to another user.
                Err(error) if error.kind() != io::ErrorKind::NotFound => {}
                _ => total -= table.bytes,
            }
            yield_now().await;
        }
        if total > bytes {
            return Err(io::Error::other("the cache is full of tables that cannot be deleted"));
        }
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
    speed: &LoadSpeed,
) -> io::Result<Option<HugePages>> {
    let mut file = File::open(path)?;
    let words = file.metadata()?.len().checked_sub(CHECKSUM_BYTES as u64);
    let words = words.filter(|&bytes| bytes > 0 && bytes % 8 == 0 && bytes / 8 <= max_words as u64);
    let words = words.ok_or_else(|| io::Error::other("its size is wrong"))? / 8;
    let Some(mut pages) = HugePages::zeroed(words as usize, memory) else { return Ok(None) };
    let mut checksum = checksum_for(name);
    for chunk in pages.bytes_mut().chunks_mut(CHUNK_BYTES) {
        let started = Instant::now();
        file.read_exact(chunk)?;
        checksum.update(chunk);
        speed.record(chunk.len(), started.elapsed());
        yield_now().await;
    }
    let mut expected = [0; CHECKSUM_BYTES];
    file.read_exact(&mut expected)?;
    if expected != checksum.digest128().to_le_bytes() {
        return Err(io::Error::other("its checksum is wrong"));
    }
    Ok(Some(pages))
}

fn mark_used(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::now())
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
    let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
    let last_used = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    Some(CachedTable { shape, tiles, bytes: metadata.len(), path: path.to_owned(), last_used })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::coroutine::{Coroutine, run_to_completion};

    const WORDS: usize = 8;
    const FILE_BYTES: u64 = (8 * WORDS + CHECKSUM_BYTES) as u64;

    fn cache_for(tables: u64, folder: &Path) -> Cache {
        Cache::new(folder.to_owned()).with_limit(tables * FILE_BYTES)
    }

    fn name(number: u32) -> String {
        format!("4x4-3tiles-{number}-0")
    }

    async fn save(cache: Cache, number: u32, words: usize) {
        let pages = HugePages::zeroed(words, &MemoryBudget::new(u64::MAX)).unwrap();
        cache.save(&name(number), &pages).await;
    }

    fn save_all(cache: &Cache, numbers: &[u32]) {
        numbers.iter().for_each(|&number| run_to_completion(save(cache.clone(), number, WORDS)));
    }

    fn loads(cache: &Cache, number: u32) -> bool {
        run_to_completion(cache.load(&name(number), WORDS, &MemoryBudget::new(u64::MAX))).is_some()
    }

    fn kept(cache: &Cache) -> Vec<u32> {
        (0..10).filter(|&number| cache.find(&name(number)).is_some()).collect()
    }

    #[test]
    fn the_table_that_no_process_has_used_for_longest_goes_first() {
        let folder = tempfile::tempdir().unwrap();
        let [ours, theirs] = [3, 3].map(|tables| cache_for(tables, folder.path()));
        save_all(&ours, &[3, 2, 1]);
        assert!(loads(&theirs, 3));
        save_all(&ours, &[4]);
        assert_eq!(kept(&ours), [1, 3, 4]);
        save_all(&ours, &[4]);
        assert_eq!(kept(&ours), [1, 3, 4], "a table that is replaced needs no more room");
        save_all(&cache_for(2, folder.path()), &[5]);
        assert_eq!(kept(&ours), [4, 5]);
        assert_eq!([ours.wanted_bytes(), theirs.wanted_bytes()], [4 * FILE_BYTES, FILE_BYTES]);
    }

    #[test]
    fn a_table_over_the_limit_evicts_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_for(2, folder.path());
        save_all(&cache, &[1, 2]);
        run_to_completion(save(cache.clone(), 3, 3 * WORDS));
        assert_eq!(kept(&cache), [1, 2]);
        assert!(loads(&cache_for(0, folder.path()), 1));
    }

    #[test]
    fn other_files_are_neither_counted_nor_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let others = ["dinner.table", "4x4-3tiles-0-0.txt"].map(|name| folder.path().join(name));
        others.iter().for_each(|path| fs::write(path, [0; 1000]).unwrap());
        let cache = cache_for(2, folder.path());
        save_all(&cache, &[1, 2, 3]);
        assert_eq!(kept(&cache), [2, 3]);
        assert!(others.iter().all(|path| path.exists()));
    }

    #[test]
    fn writers_that_overlap_end_within_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let start = |number| Coroutine::new(save(cache_for(2, folder.path()), number, WORDS));
        let mut writers = Vec::from([1, 2, 3, 4].map(start));
        while !writers.is_empty() {
            writers.retain_mut(|writer| writer.resume().is_pending());
        }
        assert_eq!(kept(&cache_for(2, folder.path())), [3, 4]);
    }
}
