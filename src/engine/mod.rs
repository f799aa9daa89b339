//! The public library: solve, count, hint, verify and scramble, without a daemon.
//!
//! Start reading at [`Engine::solve`], which leads to [`SolveHandle`].

mod all_solutions;
mod answer;
mod checkpoint;
mod clock;
mod config;
mod decision;
mod handle;
mod hint;
pub(crate) mod limits;
mod pdb_cache;
mod recent_solutions;
mod scramble;
mod solver;
mod verify;
#[cfg(feature = "cluster")]
pub(crate) mod work_unit;

use std::sync::Arc;

use crate::pdb::{Cache, PdbRegistry};
use crate::puzzle::Puzzle;
use crate::runtime::{Limits, MemoryBudget};
use crate::search::{ComponentCache, Resources};
pub use all_solutions::{AllSolutions, SolutionCount};
pub use answer::{Answer, Outcome, Progress, StopCause};
pub(crate) use checkpoint::Checkpoint;
pub use config::Config;
pub use handle::SolveHandle;
pub use hint::Hint;
pub(crate) use hint::hint;
pub(crate) use recent_solutions::RecentSolutions;
pub(crate) use scramble::{RepeatFilter, scramble};
pub use scramble::{Scramble, Scrambled};
pub(crate) use solver::Solver;
pub(crate) use verify::verify;
pub use verify::{IllegalMove, Verdict};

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
    recent: Arc<RecentSolutions>,
}

impl Engine {
    /// An engine. It starts no thread and touches no file until a puzzle needs it.
    pub fn new(config: Config) -> Self {
        let (threads, memory) = (config.threads(), MemoryBudget::new(config.memory()));
        let recent = Arc::new(RecentSolutions::new(config.cache_dir.clone()));
        let cache =
            config.cache_dir.map(|folder| Cache::new(folder).with_limit(config.cache_limit));
        let pdbs = PdbRegistry::new(cache.clone(), &memory);
        let components = ComponentCache::new(&memory);
        Self { resources: Arc::new(Resources { threads, memory, pdbs, components }), cache, recent }
    }

    /// Searches on all threads until the answer is proven or a limit is reached.
    ///
    /// Without a limit that can take for ever: proofs are out of reach for most boards from 6x6 up.
    pub fn solve(&self, puzzle: &Puzzle, limits: Limits) -> Answer {
        self.start(puzzle, limits).run()
    }

    /// A solve that can be watched and cancelled. No work is done until it is run.
    pub fn start(&self, puzzle: &Puzzle, limits: Limits) -> SolveHandle {
        self.resume(puzzle, limits, Checkpoint::default())
    }

    /// Continues from a checkpoint of the same puzzle. What that had spent counts against `limits`.
    pub(crate) fn resume(&self, puzzle: &Puzzle, limits: Limits, from: Checkpoint) -> SolveHandle {
        SolveHandle::new(puzzle.clone(), limits, self, from)
    }

    /// This engine with its threads and tables, but with searches that reserve from `memory`.
    pub(crate) fn with_budget(&self, memory: MemoryBudget) -> Self {
        let resources = Resources { memory, ..Resources::clone(&self.resources) };
        Self { resources: Arc::new(resources), ..self.clone() }
    }

    pub(crate) fn recent_solutions(&self) -> &RecentSolutions {
        &self.recent
    }

    pub(crate) fn threads(&self) -> usize {
        self.resources.threads
    }

    pub(crate) fn memory(&self) -> &MemoryBudget {
        &self.resources.memory
    }
}
