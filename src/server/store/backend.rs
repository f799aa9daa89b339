//! The file under redb, with three things that redb lacks.
//!
//! - redb verifies its checksums only when it opens a file. A page that is damaged later can make
//!   it panic, miss keys, or copy the damage into a new page with a valid checksum. So this
//!   backend remembers a checksum of each page that redb has read or written, and fails any later
//!   read that differs.
//! - redb needs to write in order to open a file that was not closed. All that it writes is the
//!   header, which stays in memory here until [`CheckedFile::allow_writes`].
//! - A commit whose sync failed may still be in the file. A commit never overwrites pages of the
//!   commit before it, so [`CheckedFile::roll_back`] undoes it by restoring the header.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};
use xxhash_rust::xxh3::xxh3_64;

const PAGE_BYTES: usize = 4096;

/// redb keeps the first page for its header, which takes 320 bytes. The first disk sector is left
/// to that, and the store uses the rest of the page as a spare area.
const HEADER_BYTES: usize = 512;

pub(super) type FileHeader = [u8; HEADER_BYTES];

/// A redb storage backend. Clones share it.
#[derive(Clone, Debug)]
pub(super) struct CheckedFile(Arc<SharedBackend>);

#[derive(Debug)]
struct SharedBackend {
    path: PathBuf,
    reader: FileBackend,
    state: Mutex<FileState>,
    has_failed: AtomicBool,
    had_os_error: AtomicBool,
}

#[derive(Debug)]
struct FileState {
    /// `None` while writes are not allowed.
    writer: Option<Arc<FileBackend>>,
    len: u64,
    /// The header as redb last wrote it.
    header: FileHeader,
    /// The header at the last sync that succeeded.
    synced_header: FileHeader,
    /// By page number; 0 for a page that redb has not seen yet.
    checksums: Vec<u32>,
}

impl CheckedFile {
    /// Opens an existing file for reading. A `header` takes the place of the file's own.
    pub fn open(path: &Path, header: Option<FileHeader>) -> io::Result<Self> {
        let reader = FileBackend::new(File::open(path)?);
        let len = reader.len()?;
        let mut stored_header = [0; HEADER_BYTES];
        if len >= HEADER_BYTES as u64 {
            reader.read(0, &mut stored_header)?;
        }
        let header = header.unwrap_or(stored_header);
        let state =
            FileState { writer: None, len, header, synced_header: header, checksums: Vec::new() };
        Ok(Self(Arc::new(SharedBackend {
            path: path.into(),
            reader,
            state: Mutex::new(state),
            has_failed: AtomicBool::new(false),
            had_os_error: AtomicBool::new(false),
        })))
    }

    /// Brings the file's header up to date, and lets redb write. After an error, reads still work.
    pub fn allow_writes(&self) -> io::Result<()> {
        let header = match &*self.0.state.lock() {
            FileState { writer: Some(_), .. } => return Ok(()),
            FileState { len: 0, .. } => None,
            FileState { header, .. } => Some(*header),
        };
        let writer = FileBackend::new(File::options().write(true).open(&self.0.path)?);
        if let Some(header) = header {
            writer.write(0, &header)?;
            writer.sync_data()?;
            self.0.state.lock().synced_header = header;
        }
        self.0.state.lock().writer = Some(Arc::new(writer));
        Ok(())
    }

    pub fn synced_header(&self) -> FileHeader {
        self.0.state.lock().synced_header
    }

    /// Ends all writing, and puts the synced header back in the file, if the disk takes it.
    pub fn roll_back(&self) {
        let mut state = self.0.state.lock();
        if let Some(writer) = state.writer.take()
            && state.header != state.synced_header
        {
            _ = writer.write(0, &state.synced_header).and_then(|()| writer.sync_data());
        }
    }

    /// Whether redb has been given an error, after which it refuses all work.
    pub fn has_failed(&self) -> bool {
        self.0.has_failed.load(Ordering::Relaxed)
    }

    /// Whether an error came from the operating system, rather than from the file's content.
    pub fn had_os_error(&self) -> bool {
        self.0.had_os_error.load(Ordering::Relaxed)
    }

    pub fn read_spare_area(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; PAGE_BYTES - HEADER_BYTES];
        self.0.reader.read(HEADER_BYTES as u64, &mut bytes)?;
        Ok(bytes)
    }

    /// Does not wait for the disk.
    pub fn write_spare_area(&self, bytes: &[u8]) -> io::Result<()> {
        assert!(HEADER_BYTES + bytes.len() <= PAGE_BYTES);
        Ok(self.writer()?.write(HEADER_BYTES as u64, bytes)?)
    }

    fn writer(&self) -> io::Result<Arc<FileBackend>> {
        self.0.state.lock().writer.clone().ok_or_else(|| io::Error::other("the file is read-only"))
    }

    /// A commit can be made from cached pages alone, and would not notice a shorter file.
    fn check_len(&self) -> io::Result<()> {
        if self.0.reader.len()? < self.len()? {
            return Err(io::Error::other("the file is cut short"));
        }
        Ok(())
    }

    fn noting_failure(&self, work: impl FnOnce() -> io::Result<()>) -> Result<(), BackendError> {
        Ok(work().inspect_err(|error| {
            self.0.has_failed.store(true, Ordering::Relaxed);
            self.0.had_os_error.fetch_or(error.raw_os_error().is_some(), Ordering::Relaxed);
        })?)
    }
}

impl FileState {
    fn checksum_mut(&mut self, page: usize) -> &mut u32 {
        if self.checksums.len() <= page {
            self.checksums.resize(page + 1, 0);
        }
        &mut self.checksums[page]
    }
}

/// Apart from the header, redb reads and writes whole pages.
impl StorageBackend for CheckedFile {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.state.lock().len)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.noting_failure(|| {
            if offset.saturating_add(out.len() as u64) > self.len()? {
                return Err(io::Error::other("the file is cut short"));
            }
            if offset == 0 {
                out.copy_from_slice(&self.0.state.lock().header[..out.len()]);
                return Ok(());
            }
            self.0.reader.read(offset, out)?;
            for (page, checksum) in page_checksums(offset, out) {
                let mut state = self.0.state.lock();
                match state.checksum_mut(page) {
                    // This is the read with which redb verifies the page, as it opens the file.
                    unknown @ 0 => *unknown = checksum,
                    known if *known == checksum => {}
                    _ => return Err(io::Error::other(format!("page {page} is damaged"))),
                }
            }
            Ok(())
        })
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.noting_failure(|| {
            if offset == 0 {
                let mut state = self.0.state.lock();
                state.header[..data.len()].copy_from_slice(data);
                if state.writer.is_none() {
                    return Ok(());
                }
            } else {
                for (page, checksum) in page_checksums(offset, data) {
                    *self.0.state.lock().checksum_mut(page) = checksum;
                }
            }
            Ok(self.writer()?.write(offset, data)?)
        })
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.noting_failure(|| {
            self.check_len()?;
            self.writer()?.set_len(len)?;
            self.0.state.lock().len = len;
            Ok(())
        })
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        let Ok(writer) = self.writer() else { return Ok(()) };
        self.noting_failure(|| {
            self.check_len()?;
            writer.sync_data()?;
            let mut state = self.0.state.lock();
            state.synced_header = state.header;
            Ok(())
        })
    }
}

/// The number and the checksum, which is never 0, of each page in `data`.
fn page_checksums(offset: u64, data: &[u8]) -> impl Iterator<Item = (usize, u32)> {
    let first_page = (offset / PAGE_BYTES as u64) as usize;
    (first_page..).zip(data.chunks(PAGE_BYTES).map(|page| (xxh3_64(page) as u32).max(1)))
}
