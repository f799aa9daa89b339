//! Units of a proof, for other machines to work on.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use serde::{Deserialize, Deserializer, Serialize};

use super::Engine;
use super::handle::SolveHandle;
use super::limits::{MAX_REPORT_BYTES, MAX_SPREAD_CELLS};
use crate::pdb::Partition;
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Classic, Content, Goal, Grouping, Path, Puzzle, Shape, Solution};
use crate::runtime::{SliceStatus, TimeSlice};
pub(crate) use crate::search::LeaseId;
use crate::search::{Bounds, Frontier, Ida, RemoteLease, UnitSearch};

/// Some subtrees of one IDA* iteration, with the puzzle that they belong to. That is the reverse of
/// the job's puzzle if the job searches from the goal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkUnit {
    sides: Vec<usize>,
    homes: Vec<u16>,
    blank: usize,
    /// The time that the job has had, which tells a worker which pattern databases are worth
    /// building.
    job_time: Duration,
    frontier: Frontier,
    /// The partitions that the daemon searches with. They are only advice, and come last, so that
    /// daemons and workers of version 0.1.0, which lack them, still work with later ones.
    #[serde(deserialize_with = "empty_if_missing")]
    partitions: Vec<Partition>,
}

fn empty_if_missing<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Partition>, D::Error> {
    Ok(Vec::deserialize(source).unwrap_or_default())
}

/// A worker's result for a [`WorkUnit`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkUnitReport {
    /// The subtrees that it has not searched.
    left: Frontier,
    /// A packed path.
    solution: Option<Vec<u8>>,
    pub nodes: u64,
}

/// Why a worker will not search a unit.
#[derive(Debug, thiserror::Error)]
#[error("the unit is malformed, or was split under another version's pruning")]
pub(crate) struct UnitRefused;

impl SolveHandle {
    /// Whether other machines can work on this puzzle at all.
    pub(crate) fn can_spread(&self) -> bool {
        self.0.puzzle.shape().cell_count() <= MAX_SPREAD_CELLS
            && self.0.puzzle.grouping() == Grouping::Single
            && Classic::of(&self.0.puzzle).is_some()
    }

    /// A unit to be searched elsewhere, if this is an exact search that has one to spare. Asking
    /// makes the local threads split more off.
    pub(crate) fn lease_unit(&self) -> Option<(LeaseId, WorkUnit)> {
        let ida = self.ida().filter(|_| !self.0.bounds.stop_flag().is_raised())?;
        let RemoteLease { id, board, partitions, frontier } = ida.lease_remote()?;
        let Classic { shape, homes, blank } = board;
        let (sides, job_time) = (shape.sides().to_vec(), self.0.clock.elapsed());
        Some((id, WorkUnit { sides, homes, blank, job_time, frontier, partitions }))
    }

    /// Whether the proof still waits for this lease.
    pub(crate) fn holds_lease(&self, lease: LeaseId) -> bool {
        self.ida().is_some_and(|ida| ida.holds(lease))
    }

    /// Whether the threads here have nothing to do but wait for the `leased` units.
    pub(crate) fn waits_only_for(&self, leased: usize) -> bool {
        self.ida().is_some_and(|ida| ida.work_items() <= leased) && !self.progress().building_tables
    }

    /// Gives up on a lease: its subtrees are searched here, or leased again.
    pub(crate) fn revoke(&self, lease: LeaseId) {
        self.ida().inspect(|ida| ida.revoke(lease));
    }

    /// Takes in a report, and says whether it counted. It changes nothing if its lease has ended,
    /// or if its solution does not solve the puzzle.
    pub(crate) fn complete_lease(&self, lease: LeaseId, report: WorkUnitReport) -> bool {
        let Some(ida) = self.ida().filter(|ida| ida.holds(lease)) else { return false };
        if let Some(bytes) = report.solution {
            // Turning round ends all leases, so this one was made in the present direction.
            let forward = |path: Path| if ida.is_backward() { path.reversed() } else { path };
            let path = Path::from_bytes(self.0.puzzle.shape(), bytes).map(forward).map(Arc::new);
            let Some(solution) = path.and_then(|path| Solution::replay(&self.0.puzzle, path))
            else {
                return false;
            };
            self.0.bounds.update_incumbent(solution.path().clone());
        }
        let counted = ida.complete_lease(lease, report.left, &self.0.bounds);
        if counted {
            self.0.bounds.add_nodes(report.nodes);
            ida.add_remote_nodes(report.nodes);
        }
        counted
    }

    fn ida(&self) -> Option<&Ida> {
        self.0.portfolio.get()?.ida()
    }
}

/// A [`WorkUnit`] being searched, by any number of threads.
pub(crate) struct WorkUnitTask {
    search: UnitSearch,
    bounds: Bounds,
    /// Each slice holds this for reading, and [`Self::report`] for writing.
    running_slices: RwLock<()>,
}

impl Engine {
    pub(crate) fn start_work_unit(&self, unit: WorkUnit) -> Result<WorkUnitTask, UnitRefused> {
        let classic = unit
            .classic()
            .filter(|classic| unit.frontier.is_valid_for(classic))
            .ok_or(UnitRefused)?;
        let bounds = Bounds::new(None);
        let WorkUnit { frontier, partitions, job_time, .. } = unit;
        let pdbs = &self.resources.pdbs;
        let search = UnitSearch::new(classic, frontier, partitions, job_time, pdbs, &bounds);
        Ok(WorkUnitTask { search, bounds, running_slices: RwLock::new(()) })
    }
}

impl WorkUnitTask {
    /// Works for about `length`, on the pattern databases first. `Finished` once the subtrees are
    /// searched or a solution is found; the caller may report at any time before that.
    pub fn work(&self, length: Duration) -> SliceStatus {
        let _running = self.running_slices.read();
        if self.bounds.upper().is_some() || self.search.ida.is_exhausted() {
            return SliceStatus::Finished;
        }
        self.search.work(&TimeSlice::new(length, self.bounds.stop_flag()), &self.bounds)
    }

    /// Waits for running slices: until they end, the work queue may not know of their progress at
    /// all.
    pub fn report(&self) -> WorkUnitReport {
        let _alone = self.running_slices.write();
        let left = self.search.ida.frontier().coarsened(MAX_REPORT_BYTES);
        let solution = self.bounds.incumbent().map(|path| path.as_bytes().to_vec());
        WorkUnitReport { left, solution, nodes: self.bounds.nodes() }
    }
}

impl WorkUnit {
    /// The puzzle, if it is well formed and solvable.
    fn classic(&self) -> Option<Classic> {
        let (shape, blank_home) = (Shape::new(&self.sides).ok()?, *self.homes.get(self.blank)?);
        let tile = |home: u16| {
            Content::from_number(if home == blank_home { 0 } else { u32::from(home) + 1 })
        };
        let goal = Board::new(shape.clone(), (0..shape.cell_count() as u16).map(tile)).ok()?;
        let start = Board::new(shape, self.homes.iter().copied().map(tile)).ok()?;
        let puzzle = Puzzle::new(start, Goal::Board(goal)).ok()?;
        Classic::of(&puzzle)
            .filter(|_| matches!(solvability::decide(&puzzle), Solvability::Solvable))
    }
}
