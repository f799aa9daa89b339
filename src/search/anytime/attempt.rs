//! One try at a solution, from start to finish.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use super::beam::Beam;
use super::construct::Builder;
use super::guide::Guide;
use super::problem::Problem;
use super::throttle::Throttle;
use super::transcript::Transcript;
use crate::runtime::{MemoryBudget, Reservation, TimeSlice};
use crate::search::Bounds;

/// Runs a beam until it is stuck, lets the builder fill one slab, runs a beam on the smaller box,
/// and so on. It cannot fail, and on small boards the first beam goes all the way.
pub(super) struct Attempt {
    problem: Arc<Problem>,
    pub plan: Plan,
    builder: Builder,
    phase: Phase,
    /// The width for now, which a deadline may hold below the plan's.
    width: usize,
    throttle: Option<Throttle>,
    expanded: u64,
    exhaustive: bool,
    held: Reservation,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    /// With 0, the builder does everything.
    pub width: usize,
    /// From the goal to the start.
    pub backwards: bool,
    /// Sets it apart from other attempts that are otherwise the same. 0 is best.
    pub variant: u64,
    /// The shortest route so far.
    pub expected: usize,
    /// The job's time that was left at the start, if it has a limit.
    pub time: Option<Duration>,
}

enum Phase {
    Build,
    Search(Box<Beam>),
    /// This many moves of the route are written down.
    Transcribe(Box<Transcript>, usize),
}

pub(super) struct Report {
    /// A wider attempt would find nothing better.
    pub exhaustive: bool,
    /// The working blank's moves, free ones included.
    pub route: usize,
    pub expanded: u64,
}

impl Attempt {
    pub fn new(problem: &Arc<Problem>, plan: Plan, memory: &MemoryBudget) -> Self {
        let start = if plan.backwards { problem.start.reversed() } else { problem.start.clone() };
        Self {
            problem: problem.clone(),
            plan,
            builder: Builder::new(problem.clone(), start),
            phase: Phase::Build,
            width: plan.width,
            throttle: plan.time.map(|left| Throttle::new(plan.expected, left)),
            expanded: 0,
            exhaustive: false,
            held: memory.empty_reservation(),
        }
    }

    /// Narrows or widens the beam to suit the time that is `left`.
    pub fn keep_pace(&mut self, left: Duration) {
        if let (Some(throttle), Phase::Search(beam)) = (&mut self.throttle, &mut self.phase)
            && let Some(width) =
                throttle.width(left, self.expanded, self.builder.route().len() + beam.depth())
        {
            self.width = width;
            beam.set_width(width);
        }
    }

    /// Works for a slice, and offers the path when it is done. Ends on none if memory runs out.
    pub fn advance(&mut self, slice: &TimeSlice, bounds: &Bounds) -> Poll<Option<Report>> {
        loop {
            let before = self.expanded;
            let done = self.step();
            bounds.add_nodes(self.expanded - before);
            if !self.held.resize(self.bytes() as u64) {
                return Poll::Ready(None);
            } else if done {
                return Poll::Ready(self.offer(bounds));
            } else if slice.is_over() {
                return Poll::Pending;
            }
        }
    }

    /// Does a little work, and says whether the path is complete.
    fn step(&mut self) -> bool {
        const BOARDS: u64 = 256;
        const MOVES: usize = 4096;
        match &mut self.phase {
            Phase::Build => self.build(),
            Phase::Search(beam) => {
                let mut steps = 0..BOARDS / self.width.min(self.plan.width).min(64) as u64;
                let Some(ending) = steps.find_map(|_| beam.advance(&mut self.expanded)) else {
                    return false;
                };
                self.exhaustive = ending.exhaustive && self.builder.route().is_empty();
                self.builder.follow(&ending.route);
                let more = !ending.solved && self.builder.advance();
                self.phase = if more { Phase::Build } else { self.transcription() };
            }
            Phase::Transcribe(transcript, written) => {
                let route = self.builder.route();
                let part = *written..route.len().min(*written + MOVES);
                *written = part.end;
                let direction = |index: usize| match self.plan.backwards {
                    true => route[route.len() - 1 - index] ^ 1,
                    false => route[index],
                };
                transcript.extend(&self.problem, part.map(direction));
                return transcript.is_complete() || *written == route.len();
            }
        }
        false
    }

    fn build(&mut self) {
        if self.plan.width > 0
            && let Some(stage) = self.builder.stage()
        {
            let guide = Guide::new(&stage, self.plan.variant);
            let mut beam = Beam::new(stage, guide, self.plan.width);
            beam.set_width(self.width);
            self.phase = Phase::Search(Box::new(beam));
        } else if !self.builder.advance() {
            self.phase = self.transcription();
        }
    }

    fn transcription(&self) -> Phase {
        Phase::Transcribe(Box::new(Transcript::new(&self.problem)), 0)
    }

    fn bytes(&self) -> usize {
        self.builder.route().len()
            + match &self.phase {
                Phase::Build => 0,
                Phase::Search(beam) => beam.bytes(),
                Phase::Transcribe(transcript, _) => transcript.bytes(),
            }
    }

    fn offer(&mut self, bounds: &Bounds) -> Option<Report> {
        let Phase::Transcribe(transcript, _) = std::mem::replace(&mut self.phase, Phase::Build)
        else {
            return None;
        };
        bounds.update_incumbent(transcript.into_path()?);
        let (route, expanded) = (self.builder.route().len(), self.expanded);
        Some(Report { exhaustive: self.exhaustive, route, expanded })
    }
}
