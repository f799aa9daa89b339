//! The RPCs that describe and manage many jobs: ListJobs, CancelJobs, DeleteJobs and GetStatus.

use std::time::{Duration, SystemTime};

use itertools::Itertools;
use uuid::Uuid;

use super::convert::{check_size, duration, known, sides};
use super::error::{Error, clipped};
use super::events::{progress, wire_result};
use super::pb::{self, JobState};
use crate::puzzle::Invalid;
use crate::server::job_spec::{JobFilter, JobOutcome};
use crate::server::jobs::limits::{
    DEFAULT_PAGE_SIZE, MAX_ID_PREFIXES, MAX_JOB_LABEL_BYTES, MAX_PAGE_SIZE,
};
use crate::server::jobs::{Activity, JobSelection, JobStatus, JobSummary, Jobs};

pub(super) async fn list_jobs(
    jobs: &Jobs,
    request: pb::ListJobsRequest,
) -> Result<pb::ListJobsResponse, Error> {
    let size = match request.page_size as usize {
        0 => DEFAULT_PAGE_SIZE,
        size => size.min(MAX_PAGE_SIZE),
    };
    let before = match request.page_token.as_str() {
        "" => Uuid::max(),
        token => {
            token.parse().map_err(|_| Invalid::new("page_token: not one that was given out"))?
        }
    };
    let selection = selection(request.filter.unwrap_or_default())?;
    let mut page = jobs.list(&selection, before, size + 1).await?;
    let next_page_token =
        if page.len() > size { page[size - 1].id.to_string() } else { String::new() };
    page.truncate(size);
    Ok(pb::ListJobsResponse { jobs: page.into_iter().map(Into::into).collect(), next_page_token })
}

pub(super) async fn cancel_jobs(
    jobs: &Jobs,
    request: pb::CancelJobsRequest,
) -> Result<pb::CancelJobsResponse, Error> {
    let cancelled = jobs.cancel_all(&required(request.filter)?).await?;
    Ok(pb::CancelJobsResponse { cancelled: cancelled as u64 })
}

pub(super) async fn delete_jobs(
    jobs: &Jobs,
    request: pb::DeleteJobsRequest,
) -> Result<pb::DeleteJobsResponse, Error> {
    let (deleted, unfinished) = jobs.delete_all(&required(request.filter)?).await?;
    Ok(pb::DeleteJobsResponse { deleted, unfinished })
}

pub(super) fn status(jobs: &Jobs, loaded_boards: usize, uptime: Duration) -> pb::GetStatusResponse {
    let (queue, engine) = (jobs.status(), jobs.engine());
    let tables = engine.loaded_tables().into_iter().map(|tables| pb::LoadedTables {
        shape: sides(&tables.shape),
        bytes: tables.bytes,
        building: tables.building,
    });
    pb::GetStatusResponse {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        uptime: Some(duration(uptime)),
        threads: jobs.pool().size() as u32,
        queued_jobs: queue.queued as u64,
        running_jobs: queue.running as u64,
        max_jobs: queue.capacity as u64,
        memory_used: engine.memory().used(),
        memory_limit: engine.memory().limit(),
        tables: tables.collect(),
        loaded_boards: loaded_boards as u64,
        workers: queue.workers.map(|workers| workers as u32),
        store_problem: queue.store_problem,
    }
}

fn required(filter: Option<pb::JobFilter>) -> Result<JobSelection, Invalid> {
    selection(filter.ok_or_else(|| Invalid::new("filter: missing; an empty one matches all jobs"))?)
}

fn selection(filter: pb::JobFilter) -> Result<JobSelection, Invalid> {
    read_filter(filter).map_err(|error| error.within("filter"))
}

fn read_filter(request: pb::JobFilter) -> Result<JobSelection, Invalid> {
    let pb::JobFilter { states, label, detached, id_prefixes } = request;
    check_size("label", label.as_deref().unwrap_or_default(), MAX_JOB_LABEL_BYTES)?;
    if id_prefixes.len() > MAX_ID_PREFIXES {
        return Err(Invalid::new(format!("id_prefixes: over the limit of {MAX_ID_PREFIXES}")));
    }
    // It would match every job, and is most likely a variable that a script forgot to set.
    if id_prefixes.iter().any(String::is_empty) {
        return Err(Invalid::new("id_prefixes: one is empty"));
    }
    let no_job = Uuid::nil()..=Uuid::nil();
    let ids =
        id_prefixes.iter().map(|prefix| JobFilter::id_range(prefix).unwrap_or(no_job.clone()));

    let any = states.is_empty();
    let mut filter = JobFilter {
        unfinished: any,
        finished: any,
        failed: any,
        label,
        detached,
        ids: ids.collect(),
    };
    let mut activities = Vec::new();
    for state in states.into_iter().unique() {
        match known("states", state)? {
            JobState::Unspecified => return Err(Invalid::new("states: one is unspecified")),
            JobState::Queued => activities.push(Activity::Queued),
            JobState::BuildingTables => activities.push(Activity::BuildingTables),
            JobState::Searching => activities.push(Activity::Searching),
            JobState::Finished => filter.finished = true,
            JobState::Failed => filter.failed = true,
        }
    }
    filter.unfinished |= !activities.is_empty();
    Ok(JobSelection { filter, activities })
}

impl From<JobSummary> for pb::Job {
    fn from(job: JobSummary) -> Self {
        let progress = Some(progress(&job.status));
        let (result, failure) = match job.status {
            JobStatus::Unfinished(_) => (None, String::new()),
            JobStatus::Ended(JobOutcome::Finished(answer)) => {
                (Some(wire_result(&answer)), String::new())
            }
            JobStatus::Ended(JobOutcome::Failed(failure)) => (None, clipped(failure)),
        };
        let submitted = job.id.get_timestamp().map(|time| time.to_unix());
        let submitted = submitted.map(|(seconds, nanos)| Duration::new(seconds, nanos));
        Self {
            job_id: job.id.to_string(),
            shape: job.shape.as_ref().map(sides).unwrap_or_default(),
            priority: pb::Priority::from(job.priority).into(),
            detached: job.detached,
            request_id: job.request_id.unwrap_or_default(),
            submit_time: submitted.map(|since| (SystemTime::UNIX_EPOCH + since).into()),
            progress,
            result,
            failure,
            label: job.label,
        }
    }
}
