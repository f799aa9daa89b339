//! What a job is asked to do, how it ends, and how jobs are selected.
//!
//! The job queue and the store both use these types.

use std::ops::RangeInclusive;
use std::time::Duration;

use uuid::Uuid;

use crate::engine::{Answer, Outcome, StopCause};
use crate::puzzle::Puzzle;
use crate::runtime::Limits;

/// What a client asked of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JobSpec {
    pub puzzle: Puzzle,
    pub limits: Limits,
    pub priority: Priority,
    /// The job is stored, and goes on when its client leaves.
    pub detached: bool,
    /// Search even if the result cache has a proven answer.
    pub fresh: bool,
    pub request_id: Option<String>,
    /// Any text by which to find the job later; empty if there is none.
    pub label: String,
    /// Appended to the answer's reason if the puzzle is unsolvable.
    pub unsolvable_note: Option<String>,
}

/// A job's weight in the sharing of compute threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Priority {
    Low,
    Normal,
    High,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum JobOutcome {
    Finished(AnswerSummary),
    /// The text says what went wrong.
    Failed(String),
}

/// An answer without its moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AnswerSummary {
    pub outcome: Outcome,
    pub length: Option<u64>,
    pub lower_bound: u64,
    pub reason: Option<String>,
    pub stopped_by: StopCause,
    pub nodes: u64,
    pub time: Duration,
    /// The answer came from the result cache.
    pub remembered: bool,
}

impl AnswerSummary {
    pub fn of(answer: &Answer) -> Self {
        Self {
            outcome: answer.outcome,
            length: answer.length(),
            lower_bound: answer.lower_bound,
            reason: answer.reason.clone(),
            stopped_by: answer.stopped_by,
            nodes: answer.nodes,
            time: answer.time,
            remembered: false,
        }
    }
}

/// Selects the jobs that meet all of its conditions. The default selects every job.
#[derive(Clone, Debug)]
pub(crate) struct JobFilter {
    /// Whether to include jobs that have not ended.
    pub unfinished: bool,
    /// Whether to include jobs that ended with an answer.
    pub finished: bool,
    /// Whether to include jobs that ended without one.
    pub failed: bool,
    pub label: Option<String>,
    pub detached: Option<bool>,
    /// The job's id is in one of these ranges, unless there are none.
    pub ids: Vec<RangeInclusive<Uuid>>,
}

impl Default for JobFilter {
    fn default() -> Self {
        let (unfinished, finished, failed) = (true, true, true);
        Self { unfinished, finished, failed, label: None, detached: None, ids: Vec::new() }
    }
}

impl JobFilter {
    /// The ids whose text begins with `prefix`, or `None` if no id's text can.
    pub fn id_range(prefix: &str) -> Option<RangeInclusive<Uuid>> {
        let completed_from = |id: Uuid| {
            Uuid::try_parse(&format!("{prefix}{}", id.to_string().get(prefix.len()..)?)).ok()
        };
        Some(completed_from(Uuid::nil())?..=completed_from(Uuid::max())?)
    }

    /// `outcome` is `None` for a job that has not ended.
    pub fn matches(
        &self,
        id: Uuid,
        label: &str,
        detached: bool,
        outcome: Option<&JobOutcome>,
    ) -> bool {
        let state_matches = match outcome {
            None => self.unfinished,
            Some(JobOutcome::Finished(_)) => self.finished,
            Some(JobOutcome::Failed(_)) => self.failed,
        };
        state_matches
            && self.label.as_ref().is_none_or(|wanted| wanted == label)
            && self.detached.is_none_or(|wanted| wanted == detached)
            && (self.ids.is_empty() || self.ids.iter().any(|range| range.contains(&id)))
    }
}
