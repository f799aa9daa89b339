//! Reading and listing jobs.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use redb::{ReadTransaction, ReadableTable};

use super::chunk::RecordKind;
use super::records::{JobEntry, JobRecord};
use super::tables::{END_TIMES, FAILED_TAG, TAGS, label_tag, read_message};
use crate::server::job_spec::{JobFilter, JobSpec};

pub(super) fn entry(txn: &ReadTransaction, id: u128) -> anyhow::Result<Option<JobEntry>> {
    let job: Option<JobRecord> = read_message(&txn.open_table(RecordKind::Job.table())?, id)?;
    job.map(|job| job.entry(id)).transpose()
}

pub(super) fn spec(txn: &ReadTransaction, id: u128) -> anyhow::Result<Option<JobSpec>> {
    let job: Option<JobRecord> = read_message(&txn.open_table(RecordKind::Job.table())?, id)?;
    let puzzle = read_message(&txn.open_table(RecordKind::Puzzle.table())?, id)?;
    job.zip(puzzle).map(|(job, puzzle)| job.spec(&puzzle)).transpose()
}

/// The newest `count` ended jobs that match `filter` and have ids below `before`.
pub(super) fn ended_jobs(
    txn: &ReadTransaction,
    filter: &JobFilter,
    before: u128,
    count: usize,
) -> anyhow::Result<Vec<JobEntry>> {
    let mut entries = Vec::new();
    if filter.detached == Some(false) || !(filter.finished || filter.failed) {
        return Ok(entries);
    }
    let tag =
        if filter.finished { filter.label.as_deref().map(label_tag) } else { Some(FAILED_TAG) };
    let (jobs, tags) = (txn.open_table(RecordKind::Job.table())?, txn.open_table(TAGS)?);
    for range in id_ranges(filter, before) {
        let (low, high) = range.into_inner();
        let candidates: Box<dyn Iterator<Item = redb::Result<u128>>> = match tag {
            Some(tag) => {
                Box::new(tags.range((tag, low)..=(tag, high))?.rev().map(|e| Ok(e?.0.value().1)))
            }
            None => Box::new(jobs.range((low, 0)..=(high, 0))?.rev().map(|e| Ok(e?.0.value().0))),
        };
        for id in candidates {
            if entries.len() == count {
                return Ok(entries);
            }
            let id = id?;
            let Some(job) = read_message::<JobRecord>(&jobs, id)? else { continue };
            let entry = job.entry(id)?;
            // A record of several chunks is a candidate once for each.
            let is_repeat = entries.last().is_some_and(|last: &JobEntry| last.id == entry.id);
            if entry.outcome.is_some()
                && filter.matches(entry.id, &entry.label, true, entry.outcome.as_ref())
                && !is_repeat
            {
                entries.push(entry);
            }
        }
    }
    Ok(entries)
}

/// The ids of the first `count` jobs that ended before `cutoff`.
pub(super) fn ended_before(
    txn: &ReadTransaction,
    cutoff: u64,
    count: usize,
) -> anyhow::Result<Vec<u128>> {
    let end_times = txn.open_table(END_TIMES)?;
    end_times.range(..(cutoff, 0))?.take(count).map(|entry| Ok(entry?.0.value().1)).collect()
}

/// The filter's ids below `before`, as ranges that do not overlap, highest first.
fn id_ranges(filter: &JobFilter, mut before: u128) -> Vec<RangeInclusive<u128>> {
    let mut wanted: Vec<_> =
        filter.ids.iter().map(|range| (range.start().as_u128(), range.end().as_u128())).collect();
    if wanted.is_empty() {
        wanted.push((0, u128::MAX));
    }
    wanted.sort_by_key(|&(_, high)| Reverse(high));
    let mut ranges = Vec::new();
    for (low, high) in wanted {
        if low < before {
            ranges.push(low..=high.min(before - 1));
            before = low;
        }
    }
    ranges
}
