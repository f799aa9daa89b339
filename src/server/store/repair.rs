//! Rebuilding a store from the intact chunks of a damaged file.
//!
//! The file is scanned byte by byte, so nothing depends on its header or its b-trees. The newest
//! copy of each chunk is kept. The manifest then tells whether every job has been found.

use std::collections::BTreeSet;
use std::io::Read;

use anyhow::bail;
use prost::Message;
use redb::ReadableTable;

use super::chunk::{self, Chunk, ChunkHeader, RecordKind};
use super::health::Damage;
use super::records::{FORMAT_VERSION, IdSetDigest, JobRecord, Manifest};
use super::tables::{StoreTables, read_message};

/// Fills empty `tables` from `damaged`, and says in words what was lost.
///
/// `known` is the manifest of the last acknowledged commit, if the daemon has been running.
pub(super) fn rebuild(
    damaged: impl Read,
    known: Option<&Manifest>,
    accept_loss: bool,
    tables: &mut StoreTables,
) -> anyhow::Result<String> {
    let manifest = collect_chunks(damaged, known, tables)?;
    if let Some(later) = manifest.as_ref().filter(|it| it.format_version > FORMAT_VERSION) {
        bail!(unknown_version(later.format_version));
    }
    let ids = remove_deleted_jobs(manifest.as_ref(), tables)?;

    let (mut jobs, mut unfinished) = (IdSetDigest::default(), IdSetDigest::default());
    for &id in &ids {
        jobs.insert(id);
        if !has_ended(id, tables)? {
            unfinished.insert(id);
        }
    }
    let may_resume = manifest.as_ref().is_some_and(|it| it.unfinished_jobs == unfinished);
    let doubt = match &manifest {
        None => Some("it is unknown how many jobs it held".to_owned()),
        Some(manifest) if manifest.jobs.count > jobs.count => {
            let (held, lost) = (manifest.jobs.count, manifest.jobs.count - jobs.count);
            Some(format!("at least {lost} of its {held} jobs are lost without trace"))
        }
        Some(manifest) if manifest.jobs != jobs || !may_resume => {
            Some("some jobs or results may be lost without trace".to_owned())
        }
        Some(_) => None,
    };
    if let Some(doubt) = doubt.as_ref().filter(|_| !accept_loss) {
        bail!(Damage(format!(
            "{doubt}; restore it from a backup, or start the daemon once with --recover-store, \
             which keeps the jobs that were found ({}) and sets the damaged file aside",
            jobs.count
        )));
    }

    let mut damaged_jobs = 0;
    for id in ids {
        damaged_jobs += u64::from(!restore_job(id, may_resume, tables)?);
    }
    let losses = format!(
        "jobs now listed as failed: {damaged_jobs} of {}; boards lost: {}",
        jobs.count,
        restore_boards(tables)?
    );
    Ok(doubt.map_or(losses.clone(), |doubt| format!("{doubt}; {losses}")))
}

pub(super) fn unknown_version(version: u64) -> String {
    format!(
        "it has format version {version}, and this release reads versions 1 to {FORMAT_VERSION}; \
         run a later release, or choose another --data-dir"
    )
}

/// Copies the newest version of every chunk into `tables`, and gives the newest manifest.
fn collect_chunks(
    damaged: impl Read,
    known: Option<&Manifest>,
    tables: &mut StoreTables,
) -> anyhow::Result<Option<Manifest>> {
    let mut newest = known.cloned();
    chunk::scan(damaged, |chunk| {
        let ChunkHeader { kind, id, index, sequence, .. } = chunk.header;
        tables.manifest.sequence = tables.manifest.sequence.max(sequence);
        if known.is_some_and(|known| sequence > known.sequence) {
            return Ok(());
        }
        if kind == RecordKind::Manifest {
            if newest.as_ref().is_none_or(|newest| newest.sequence < sequence) {
                newest = Some(Manifest::decode(chunk.data)?);
            }
            return Ok(());
        }
        let table = tables.table(kind);
        let kept = table.get((id, index))?.and_then(|kept| sequence_of(kept.value()));
        if kept < Some(sequence) {
            table.insert((id, index), chunk.encoded)?;
        }
        Ok(())
    })?;
    Ok(newest)
}

/// Removes what free pages held of deleted jobs, and gives the ids of the other jobs.
fn remove_deleted_jobs(
    manifest: Option<&Manifest>,
    tables: &mut StoreTables,
) -> anyhow::Result<Vec<u128>> {
    let mut found = BTreeSet::new();
    for kind in RecordKind::OF_JOBS {
        found.extend(chunk::ids(tables.table(kind))?);
    }
    let mut kept = Vec::new();
    for id in found {
        let mut last_written = None;
        for kind in RecordKind::OF_JOBS {
            if let Some(first_chunk) = tables.table(kind).range(chunk::keys(id))?.next() {
                last_written = last_written.max(sequence_of(first_chunk?.1.value()));
            }
        }
        // The manifest may be an old copy, which says nothing about jobs that came after it.
        let is_below_all = manifest.is_some_and(|manifest| {
            id.to_be_bytes()[..] < *manifest.lowest_id && last_written <= Some(manifest.sequence)
        });
        if is_below_all || tables.contains(RecordKind::Tombstone, id)? {
            tables.remove_job_records(id)?;
        } else {
            kept.push(id);
        }
    }
    Ok(kept)
}

/// The job record that was found may be an old copy, from before the job ended.
fn has_ended(id: u128, tables: &mut StoreTables) -> anyhow::Result<bool> {
    Ok(job_record(id, tables)?.is_some_and(|job| job.end.is_some())
        || tables.contains(RecordKind::Moves, id)?)
}

/// Enters a job in the indexes, as it was or as damaged, and says whether it is as it was.
fn restore_job(id: u128, may_resume: bool, tables: &mut StoreTables) -> anyhow::Result<bool> {
    let Some(job) = job_record(id, tables)? else {
        tables.add_damaged_job(id, JobRecord::default(), "this job's record is lost")?;
        return Ok(false);
    };
    let mut size = |kind| chunk::whole_size(tables.table(kind), id);
    let (puzzle, moves) = (size(RecordKind::Puzzle)?, size(RecordKind::Moves)?);
    let checkpoint = size(RecordKind::Checkpoint)?;
    let loss = match &job.end {
        Some(end) if end.damaged => None,
        _ if puzzle.is_none() => Some("this job's puzzle is lost"),
        Some(end) if end.moves_bytes == 0 || moves == Some(end.moves_bytes) => None,
        Some(_) => Some("this job's moves are lost"),
        None if has_ended(id, tables)? => Some("this job's result is lost"),
        // A second search could give a different answer from the one that a client has seen.
        None if !may_resume => Some("this job's result, if it had one, is lost"),
        None => None,
    };
    if let Some(loss) = loss {
        tables.add_damaged_job(id, job, loss)?;
        return Ok(false);
    }
    match &job.end {
        Some(end) => {
            tables.remove(RecordKind::Checkpoint, id)?;
            if end.damaged {
                tables.remove(RecordKind::Puzzle, id)?;
            }
            if end.moves_bytes == 0 {
                tables.put(RecordKind::Moves, id, &[])?;
            }
        }
        None if checkpoint.is_none() => tables.put(RecordKind::Checkpoint, id, &[])?,
        None => {}
    }
    tables.index_job(id, &job)?;
    Ok(true)
}

/// Restarts the retention time of boards that lost it, and counts the boards that are lost.
fn restore_boards(tables: &mut StoreTables) -> anyhow::Result<u64> {
    let mut ids = BTreeSet::from_iter(chunk::ids(tables.table(RecordKind::Board))?);
    ids.extend(chunk::ids(tables.table(RecordKind::BoardUse))?);
    let mut lost = 0;
    for id in ids {
        if chunk::whole_size(tables.table(RecordKind::Board), id)?.is_none() {
            tables.remove_board(id)?;
            lost += 1;
        } else if !tables.contains(RecordKind::BoardUse, id)? {
            tables.touch_board(id)?;
        }
    }
    Ok(lost)
}

fn job_record(id: u128, tables: &mut StoreTables) -> anyhow::Result<Option<JobRecord>> {
    let jobs = tables.table(RecordKind::Job);
    if chunk::whole_size(jobs, id)?.is_none() {
        return Ok(None);
    }
    read_message(jobs, id)
}

fn sequence_of(chunk: &[u8]) -> Option<u64> {
    Chunk::parse(chunk).map(|chunk| chunk.header.sequence)
}
