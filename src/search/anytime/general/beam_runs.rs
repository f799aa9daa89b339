//! Ever wider [trip beams](super::trip_beam), which any number of threads may run side by side.

use std::sync::Arc;

use parking_lot::Mutex;

use super::super::solve_once;
use super::Publisher;
use super::home_costs::Radii;
use super::scoring::Scorer;
use super::subgoals::SubgoalSearch;
use super::trip_beam::{BeamEnd, MIN_WIDTH, TripBeam};
use super::tuning::{Tuning, is_warehouse};
use crate::puzzle::{Content, Path, Puzzle, Replay};
use crate::search::astar::context::SearchContext;
use crate::search::astar::heuristic::NODES_WITHOUT_PDBS;
use crate::search::astar::piece_space::PieceSpace;

pub(super) struct BeamRuns {
    puzzle: Puzzle,
    space: Arc<PieceSpace>,
    radii: Radii,
    publisher: Arc<Publisher>,
    schedule: Mutex<Schedule>,
}

impl BeamRuns {
    /// None if the board has too many tracked tiles.
    pub async fn new(
        puzzle: &Puzzle,
        space: &Arc<PieceSpace>,
        publisher: &Arc<Publisher>,
        context: &mut SearchContext,
    ) -> Option<Self> {
        Some(Self {
            radii: Radii::new(space, context).await?,
            puzzle: puzzle.clone(),
            space: space.clone(),
            publisher: publisher.clone(),
            schedule: Mutex::new(Schedule {
                started: 0,
                step: 0,
                max_step: Some(Schedule::LAST_STEP),
            }),
        })
    }

    /// Runs one beam, and publishes its solution if that is the best. False if beams can do no more.
    pub async fn run_next(&self, context: &mut SearchContext) -> bool {
        let Some((run, step)) = self.schedule.lock().next() else { return false };
        let width = Schedule::width(step);
        let scorer = Scorer::new(&self.space, &self.radii, Tuning::of_run(run, &self.space));
        let shorter_than = context.bounds.upper().unwrap_or(u64::MAX);
        let mut beam = TripBeam::new(&self.space, scorer, width);
        let end = beam.run(shorter_than, context).await;
        self.schedule.lock().record(step, &end, beam.narrowed);
        drop(beam);
        let path = match end {
            BeamEnd::Solved(path) => Some(path),
            // In a warehouse, the next beam is the quicker way to a solution, and to a far better one.
            BeamEnd::Stuck(_) if is_warehouse(&self.space) => None,
            BeamEnd::Stuck(path) => self.finish(path, width, context).await,
            BeamEnd::TooLong | BeamEnd::TooWide | BeamEnd::NoRoom => None,
        };
        if let Some(path) = path {
            self.publisher.publish(path, context).await;
        }
        true
    }

    /// Completes the path of a beam that got stuck, by a method that fills one home after another.
    async fn finish(
        &self,
        mut path: Path,
        width: usize,
        context: &mut SearchContext,
    ) -> Option<Path> {
        let mut replay = Replay::new(self.puzzle.start());
        for step in path.steps() {
            replay.slide(step);
            context.counter.step().await;
        }
        let rest = self.puzzle.restarted_from(replay.board());
        let ending = if rest.start().cells().contains(&Content::Fixed) {
            let mut search = SubgoalSearch::new(&rest, &self.space);
            search.advance(NODES_WITHOUT_PDBS * (4 + width as u64 / 16), context).await.ok()?
        } else {
            solve_once(&rest, width, context).await?
        };
        ending.steps().for_each(|step| path.push(step));
        Some(path)
    }
}

/// The widths of successive beams, as steps on a scale.
struct Schedule {
    started: u64,
    step: u32,
    /// None once beams can do no more.
    max_step: Option<u32>,
}

impl Schedule {
    /// A width of about 16 million.
    const LAST_STEP: u32 = 31;

    /// Widths grow fast while runs are short, and then slowly, so that more tunings get a turn.
    fn width(step: u32) -> usize {
        const FAST_STEPS: u32 = 3;
        let doublings =
            f64::from(2 * step.min(FAST_STEPS)) + 0.6 * f64::from(step.saturating_sub(FAST_STEPS));
        (MIN_WIDTH as f64 * doublings.exp2()) as usize
    }

    /// The number and the step of the next run.
    fn next(&mut self) -> Option<(u64, u32)> {
        let next = (self.started, self.step.min(self.max_step?));
        (self.started, self.step) = (next.0 + 1, next.1 + 1);
        Some(next)
    }

    fn record(&mut self, step: u32, end: &BeamEnd, has_narrowed: bool) {
        match end {
            // The widths grow again from there, in case the shortage passes.
            BeamEnd::NoRoom if step > 0 => self.step = step.saturating_sub(3),
            BeamEnd::NoRoom | BeamEnd::TooWide => {
                self.max_step = self.max_step.min(step.checked_sub(1))
            }
            // It had room for every board, so no wider beam can do better.
            _ if !has_narrowed => self.max_step = None,
            _ => {}
        }
    }
}
