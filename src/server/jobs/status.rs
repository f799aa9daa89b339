//! Descriptions of jobs, and choosing jobs by them.

use uuid::Uuid;

use crate::engine::Progress;
use crate::puzzle::Shape;
use crate::server::job_spec::{JobFilter, JobOutcome, Priority};

/// A job, without its boards and moves.
pub(crate) struct JobSummary {
    pub id: Uuid,
    /// Absent only if damage to the store has destroyed it.
    pub shape: Option<Shape>,
    pub priority: Priority,
    pub detached: bool,
    pub request_id: Option<String>,
    pub label: String,
    pub status: JobStatus,
}

pub(crate) enum JobStatus {
    Unfinished(Progress),
    Ended(JobOutcome),
}

/// What an unfinished job is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    Queued,
    BuildingTables,
    Searching,
}

/// A filter that can also tell unfinished jobs apart, which the store cannot.
#[derive(Default)]
pub(crate) struct JobSelection {
    pub filter: JobFilter,
    /// An unfinished job must be doing one of these, unless there are none.
    pub activities: Vec<Activity>,
}

impl Activity {
    pub fn of(progress: &Progress) -> Self {
        if progress.building_tables {
            Self::BuildingTables
        } else if progress.time.is_zero() {
            Self::Queued
        } else {
            Self::Searching
        }
    }
}

impl JobSelection {
    pub(super) fn matches(&self, job: &JobSummary) -> bool {
        let outcome = match &job.status {
            JobStatus::Ended(outcome) => Some(outcome),
            JobStatus::Unfinished(progress) => {
                if !self.activities.is_empty() && !self.activities.contains(&Activity::of(progress))
                {
                    return false;
                }
                None
            }
        };
        self.filter.matches(job.id, &job.label, job.detached, outcome)
    }
}
