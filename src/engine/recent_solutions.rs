//! The solutions that an engine found last, from which hints start.
//!
//! Without a proof, a new search may find a longer solution than the rest of the last one, and its
//! hints may then lead in circles. A hint that starts from that rest is at least a move nearer.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path as FilePath, PathBuf};
use std::sync::{Arc, Once};

use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::limits::MAX_SEED_MOVES;
use crate::puzzle::{Board, Content, Path, Puzzle, Solution};

/// It bounds the time of a look-up as well, to a few milliseconds.
const MAX_BYTES: usize = 256 << 10;

const FILE_NAME: &str = "recent-solutions";

pub(crate) struct RecentSolutions {
    /// The latest first.
    entries: Mutex<VecDeque<Arc<Entry>>>,
    /// The cache folder, through which one process's hints help the next.
    folder: Option<PathBuf>,
    loaded: Once,
}

/// Nothing in it is trusted: a solution counts only when it has been replayed.
#[derive(Serialize, Deserialize)]
struct Entry {
    goal_hash: u64,
    /// The number on each cell, or 0.
    start: Vec<u32>,
    path: Vec<u8>,
}

impl RecentSolutions {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { entries: Mutex::default(), folder, loaded: Once::new() }
    }

    pub fn remember(&self, puzzle: &Puzzle, solution: &Solution) {
        let path = solution.path().as_bytes();
        if solution.path().len() <= MAX_SEED_MOVES {
            let (goal_hash, start) = (goal_hash(puzzle), numbers(puzzle.start()));
            let mut entries = self.entries.lock();
            // Following hints would otherwise fill the list with the endings of one solution.
            let last_of_goal = entries.iter().position(|entry| entry.goal_hash == goal_hash);
            if let Some(index) = last_of_goal.filter(|&index| entries[index].leads_to(puzzle, path))
            {
                return entries.make_contiguous()[..=index].rotate_right(1);
            }
            entries.push_front(Arc::new(Entry { goal_hash, start, path: path.to_vec() }));
            trim(&mut entries);
        }
    }

    /// The shortest rest of a solution that passes through the puzzle's start.
    pub fn rest_from(&self, puzzle: &Puzzle) -> Option<Solution> {
        self.loaded.call_once(|| self.load());
        let (goal_hash, entries) = (goal_hash(puzzle), self.entries.lock().clone());
        let rests = entries
            .iter()
            .filter(|it| it.goal_hash == goal_hash)
            .filter_map(|it| it.rest_from(puzzle));
        Solution::replay(puzzle, Arc::new(rests.min_by_key(|rest| puzzle.grouping().length(rest))?))
    }

    /// Writes the file. A failure costs only a later hint's head start, so it is not reported.
    pub fn save(&self) {
        let write = |folder: &FilePath| -> Result<(), Box<dyn std::error::Error>> {
            let entries = self.entries.lock().clone();
            let entries: Vec<&Entry> = entries.iter().map(Arc::as_ref).collect();
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&postcard::to_stdvec(&entries)?)?;
            file.persist(folder.join(FILE_NAME))?;
            Ok(())
        };
        let _ = self.folder.as_deref().map(write);
    }

    fn load(&self) {
        let Some(file) = self.folder.as_ref().map(|folder| folder.join(FILE_NAME)) else { return };
        if file.metadata().is_ok_and(|it| it.is_file() && it.len() <= 2 * MAX_BYTES as u64)
            && let Ok(bytes) = std::fs::read(file)
            && let Ok(saved) = postcard::from_bytes::<Vec<Entry>>(&bytes)
        {
            let mut entries = self.entries.lock();
            entries.extend(saved.into_iter().map(Arc::new));
            trim(&mut entries);
        }
    }
}

impl Entry {
    /// What is left of the path after it passes the puzzle's start for the last time.
    fn rest_from(&self, puzzle: &Puzzle) -> Option<Path> {
        let (wanted, mut cells) = (numbers(puzzle.start()), self.start.clone());
        let path = Path::from_bytes(puzzle.shape(), self.path.clone())
            .filter(|_| cells.len() == wanted.len())?;
        let mut differences = cells.iter().zip(&wanted).filter(|(a, b)| a != b).count();
        let mut passed = (differences == 0).then_some(0);
        for (step, made) in path.steps().zip(1..) {
            let differing = |cells: &[u32]| {
                [step.source, step.target].into_iter().filter(|&at| cells[at] != wanted[at]).count()
            };
            differences -= differing(&cells);
            cells.swap(step.source, step.target);
            differences += differing(&cells);
            passed = if differences == 0 { Some(made) } else { passed };
        }
        Some(Path::of_steps(puzzle.shape(), path.steps().skip(passed?)))
    }

    /// Whether `path` is the rest of this entry from the puzzle's start.
    fn leads_to(&self, puzzle: &Puzzle, path: &[u8]) -> bool {
        // A path's first two bytes name its blank.
        self.path.ends_with(path.get(2..).unwrap_or_default())
            && self.rest_from(puzzle).is_some_and(|rest| rest.as_bytes() == path)
    }

    fn bytes(&self) -> usize {
        /// Keeps the number of entries low, however small they are.
        const OVERHEAD: usize = 256;
        OVERHEAD + size_of_val(&self.start[..]) + self.path.len()
    }
}

/// Drops the oldest entries that do not fit.
fn trim(entries: &mut VecDeque<Arc<Entry>>) {
    let mut total = 0;
    let fitting = entries.iter().take_while(|entry| {
        total += entry.bytes();
        total <= MAX_BYTES
    });
    entries.truncate(fitting.count());
}

fn goal_hash(puzzle: &Puzzle) -> u64 {
    FxBuildHasher.hash_one(puzzle.goal())
}

fn numbers(board: &Board) -> Vec<u32> {
    let number = |content: &Content| if let Content::Tile(tile) = content { tile.get() } else { 0 };
    board.cells().iter().map(number).collect()
}
