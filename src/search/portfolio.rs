//! The searches that suit one puzzle, and the choice among them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::best_first::{BestFirst, Greedy};
use super::ida::Ida;
use super::improve::Improver;
use super::prover::Prover;
use super::shares::{Aim, Dealer, Outlook};
use super::{Bounds, Turn};
use crate::budget::limits::FAR_PROOF;
use crate::budget::{Limits, Memory, Slice};
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Classic, Content, Path, Puzzle};
use crate::tables::Library;

/// The longest that one search runs before the choice is made again.
const TURN: Duration = Duration::from_millis(1);

/// Without tables, IDA* finds a solution within this time or hardly ever.
const PATIENCE: Duration = Duration::from_secs(60);

/// What searches draw on.
pub(crate) struct Resources {
    pub threads: usize,
    pub memory: Memory,
    pub library: Arc<Library>,
}

/// All the searches of one puzzle. Any number of threads may work on it at once.
pub(crate) struct Portfolio {
    puzzle: Puzzle,
    limits: Limits,
    threads: usize,
    memory: Memory,
    exact: Exact,
    /// Made when first needed, which for an easy puzzle is never.
    inexact: OnceLock<Inexact>,
    improving_ended: AtomicBool,
    dealer: Mutex<Dealer>,
}

enum Exact {
    /// The puzzle was settled on sight.
    Needless,
    Classic(Box<Prover>),
    /// One thread at a time.
    General(Mutex<BestFirst>),
}

enum Inexact {
    /// A line is solved exactly at any size.
    Needless,
    OpenBox(Box<Improver>),
    /// One thread at a time.
    AmongFixedCells(Mutex<Greedy>),
}

impl Portfolio {
    pub fn new(puzzle: Puzzle, limits: Limits, resources: &Resources, bounds: &Bounds) -> Self {
        if puzzle.goal().is_met_by(puzzle.start().cells()) {
            bounds.offer(Path::new(puzzle.shape()));
        } else if let Solvability::Unsolvable(reason) = solvability::decide(&puzzle) {
            bounds.refute(reason);
        }
        let exact = Exact::new(&puzzle, resources, bounds);
        let (threads, memory) = (resources.threads, resources.memory.clone());
        Self {
            puzzle,
            limits,
            threads,
            memory,
            exact,
            inexact: OnceLock::new(),
            improving_ended: AtomicBool::new(false),
            dealer: Mutex::default(),
        }
    }

    /// Gives one short turn to the search that has most to gain, or else to the other.
    /// Finished means that no more can be had within the memory budget.
    pub fn work(&self, slice: &Slice, elapsed: Duration, bounds: &Bounds) -> Turn {
        if elapsed > PATIENCE && self.lacks_memory(bounds) {
            return Turn::Finished;
        }
        let share = self.outlook(elapsed, bounds).improving_share();
        let aims = match self.dealer.lock().next(share) {
            Aim::Prove => [Aim::Prove, Aim::Improve],
            Aim::Improve => [Aim::Improve, Aim::Prove],
        };
        let mut outcome = Turn::Finished;
        for aim in aims {
            let (turn, started) = (slice.at_most(TURN), Instant::now());
            let result = match aim {
                Aim::Prove => self.prove(&turn, bounds),
                Aim::Improve if share == 0.0 && outcome == Turn::Idle => Turn::Idle,
                Aim::Improve => self.improve(&turn, elapsed, bounds),
            };
            match result {
                Turn::Worked => {
                    self.dealer.lock().record(aim, share, started.elapsed());
                    return Turn::Worked;
                }
                Turn::Idle => outcome = Turn::Idle,
                Turn::Finished if aim == Aim::Improve => self.improving_ended.store(true, Relaxed),
                Turn::Finished => {}
            }
        }
        outcome
    }

    /// Whether it is for want of memory that a board too large for tables has no solution yet.
    pub fn lacks_memory(&self, bounds: &Bounds) -> bool {
        let lacks_tables = matches!(&self.exact, Exact::Classic(prover) if !prover.has_tables());
        lacks_tables && self.improving_ended.load(Relaxed) && bounds.upper().is_none()
    }

    pub fn is_building_tables(&self) -> bool {
        matches!(&self.exact, Exact::Classic(prover) if prover.is_building())
    }

    /// Whether the proof looks more than an hour away.
    pub fn proof_is_far(&self, elapsed: Duration, bounds: &Bounds) -> bool {
        /// Before this, the first solution is too long and the tables too weak to tell.
        const TOO_EARLY: Duration = Duration::from_secs(2);
        let is_far = |seconds| seconds > FAR_PROOF.as_secs_f64();
        elapsed > TOO_EARLY && self.seconds_to_prove(bounds).is_some_and(is_far)
    }

    fn prove(&self, slice: &Slice, bounds: &Bounds) -> Turn {
        match &self.exact {
            Exact::Needless => Turn::Finished,
            Exact::Classic(prover) => prover.work(slice, bounds),
            Exact::General(search) => {
                search.try_lock().map_or(Turn::Idle, |mut search| search.advance(slice, bounds))
            }
        }
    }

    fn improve(&self, slice: &Slice, elapsed: Duration, bounds: &Bounds) -> Turn {
        let time_left = self.limits.time.map(|limit| limit.saturating_sub(elapsed));
        match self.inexact.get_or_init(|| Inexact::new(&self.puzzle, &self.memory)) {
            Inexact::Needless => Turn::Finished,
            Inexact::OpenBox(search) => search.work_within(slice, bounds, time_left),
            Inexact::AmongFixedCells(search) => {
                search.try_lock().map_or(Turn::Idle, |mut search| search.advance(slice, bounds))
            }
        }
    }

    fn outlook(&self, elapsed: Duration, bounds: &Bounds) -> Outlook {
        Outlook {
            elapsed,
            time_limit: self.limits.time,
            nodes_run_low: self.limits.nodes.is_some_and(|limit| bounds.nodes() >= limit / 4),
            has_solution: bounds.upper().is_some(),
            has_tables: matches!(&self.exact, Exact::Classic(prover) if prover.has_tables()),
            seconds_to_prove: self.seconds_to_prove(bounds),
        }
    }

    fn seconds_to_prove(&self, bounds: &Bounds) -> Option<f64> {
        Some(self.ida()?.seconds_to_prove(bounds.upper()?) / self.threads as f64)
    }

    /// The exact search, if it is one that works by iterations.
    pub fn ida(&self) -> Option<&Ida> {
        match &self.exact {
            Exact::Classic(prover) => Some(&prover.ida),
            _ => None,
        }
    }
}

impl Exact {
    fn new(puzzle: &Puzzle, resources: &Resources, bounds: &Bounds) -> Self {
        if bounds.is_settled() {
            return Self::Needless;
        }
        match Classic::of(puzzle).filter(|classic| classic.shape.axes() > 1) {
            Some(classic) => {
                Self::Classic(Box::new(Prover::new(classic, &resources.library, bounds)))
            }
            None => Self::General(Mutex::new(BestFirst::new(puzzle, &resources.memory))),
        }
    }
}

impl Inexact {
    fn new(puzzle: &Puzzle, memory: &Memory) -> Self {
        if puzzle.shape().squeezed().axes() == 1 {
            Self::Needless
        } else if puzzle.start().cells().contains(&Content::Fixed) {
            Self::AmongFixedCells(Mutex::new(Greedy::new(puzzle, memory)))
        } else {
            Self::OpenBox(Box::new(Improver::new(puzzle, memory)))
        }
    }
}
