//! The library: solve, verify, hint and scramble, without a daemon.

mod answer;
pub(crate) mod around;
mod checkpoint;
mod clock;
mod config;
mod stock;
mod task;
#[cfg(feature = "cluster")]
pub(crate) mod unit;

use std::sync::Arc;
use std::time::Duration;

use crate::budget::{Limits, Memory, StopFlag};
use crate::puzzle::Puzzle;
use crate::search::{Resources, Turn};
use crate::tables::{Cache, Library};
pub(crate) use answer::Progress;
pub use answer::{Answer, Outcome, StopCause};
pub(crate) use checkpoint::Checkpoint;
pub use config::Config;
pub(crate) use task::Task;

const SLICE: Duration = Duration::from_millis(2);

/// How long a thread without work waits before it asks again.
const NAP: Duration = Duration::from_micros(200);

/// Solves puzzles. It keeps the tables that it builds, so make one and share it; clones are cheap.
///
/// ```
/// use slided::{Board, Config, Content, Engine, Goal, Limits, Outcome, Puzzle};
///
/// let start = Board::new("2x3".parse()?, [4, 1, 2, 5, 0, 3].map(Content::from_number))?;
/// let engine = Engine::new(Config::default().without_cache());
/// let answer = engine.solve(&Puzzle::new(start, Goal::Last)?, Limits::default());
/// assert_eq!((answer.outcome, answer.length()), (Outcome::Optimal, Some(5)));
/// # Ok::<(), slided::Invalid>(())
/// ```
#[derive(Clone)]
pub struct Engine {
    resources: Arc<Resources>,
    cache: Option<Cache>,
}

impl Engine {
    /// An engine. It starts no thread and touches no file until a puzzle needs it.
    pub fn new(config: Config) -> Self {
        let (threads, memory) = (config.threads(), Memory::new(config.memory()));
        let cache = config.cache_dir.map(Cache::new);
        let library = Library::new(cache.clone(), &memory);
        Self { resources: Arc::new(Resources { threads, memory, library }), cache }
    }

    /// Searches on all threads until the answer is proven or a limit is reached.
    ///
    /// Without a limit that can take for ever: proofs are out of reach for most boards from 6x6 up.
    pub fn solve(&self, puzzle: &Puzzle, limits: Limits) -> Answer {
        let task = self.start(puzzle.clone(), limits);
        self.on_all_threads(|| task.work(SLICE), || ());
        task.answer()
    }

    /// A solve for a scheduler to run. No work is done yet.
    pub(crate) fn start(&self, puzzle: Puzzle, limits: Limits) -> Task {
        self.resume(puzzle, limits, Checkpoint::default())
    }

    /// Goes on from a checkpoint of the same puzzle. What it had spent counts against `limits`.
    pub(crate) fn resume(&self, puzzle: Puzzle, limits: Limits, from: Checkpoint) -> Task {
        Task::new(puzzle, limits, self.resources.clone(), from)
    }

    pub(crate) fn threads(&self) -> usize {
        self.resources.threads
    }

    pub(crate) fn memory(&self) -> &Memory {
        &self.resources.memory
    }

    /// Calls `work` until it is finished, and `report` on this thread in between. Other threads
    /// start only if one slice was not enough.
    fn on_all_threads(&self, work: impl Fn() -> Turn + Sync, mut report: impl FnMut()) {
        let has_panicked = StopFlag::default();
        let drive = |report: &mut dyn FnMut()| {
            // The others would wait for ever for what a panicking thread had in hand.
            let _guard = RaiseOnPanic(&has_panicked);
            while !has_panicked.is_raised() {
                match work() {
                    Turn::Worked => {}
                    Turn::Idle => std::thread::sleep(NAP),
                    Turn::Finished => break,
                }
                report();
            }
        };
        if work() != Turn::Finished {
            std::thread::scope(|scope| {
                for _ in 1..self.threads() {
                    // If the system has no thread to give, the work is merely slower.
                    let _ = std::thread::Builder::new().spawn_scoped(scope, || drive(&mut || ()));
                }
                drive(&mut report);
            });
        }
    }
}

struct RaiseOnPanic<'f>(&'f StopFlag);

impl Drop for RaiseOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.raise();
        }
    }
}
