//! `slided status`

use std::io::{self, Write};
use std::time::Duration;

use bytesize::ByteSize;
use itertools::Itertools;
use serde_json::json;

use super::connect::{RemoteArgs, run_remotely};
use super::console;
use super::exit::Exit;
use super::progress::duration_of;
use crate::server::grpc::pb;

const EXAMPLES: &str = "\
It exits with 1 if the daemon cannot be reached, or if its store has a problem.

Example:
  slided status --server http://127.0.0.1:50051";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Print a JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    remote: RemoteArgs,
}

pub(super) fn run(Args { json, remote }: Args) -> anyhow::Result<Exit> {
    let status = run_remotely(&remote, async |mut client| {
        Ok(client.get_status(pb::GetStatusRequest {}).await?.into_inner())
    })?;
    let mut out = console::results();
    if json {
        console::write_json_line(&mut out, &to_json(&status))?;
    } else {
        write_text(&mut out, &status)?;
    }
    out.flush()?;
    Ok(if status.store_problem.is_empty() { Exit::Done } else { Exit::Failure })
}

fn write_text(out: &mut impl Write, status: &pb::GetStatusResponse) -> io::Result<()> {
    let pb::GetStatusResponse { version, threads, running_jobs, queued_jobs, max_jobs, .. } =
        status;
    let uptime = Duration::from_secs(duration_of(status.uptime).as_secs());
    let (used, limit) = (ByteSize(status.memory_used), ByteSize(status.memory_limit));
    writeln!(out, "daemon   version {version}, up {}", humantime::format_duration(uptime))?;
    writeln!(out, "threads  {threads}")?;
    writeln!(out, "queue    {running_jobs} running, {queued_jobs} queued, limit {max_jobs}")?;
    writeln!(out, "memory   {used} of {limit}")?;
    for tables in &status.tables {
        let (shape, bytes) = (tables.shape.iter().format("x"), ByteSize(tables.bytes));
        let building = if tables.building { ", building more" } else { "" };
        writeln!(out, "tables   {shape}: {bytes}{building}")?;
    }
    if status.tables.is_empty() {
        writeln!(out, "tables   none in memory")?;
    }
    writeln!(out, "boards   {} in memory", status.loaded_boards)?;
    match status.workers {
        Some(workers) => writeln!(out, "workers  {workers} at work")?,
        None => writeln!(out, "workers  none: the daemon has no broker")?,
    }
    match status.store_problem.as_str() {
        "" => writeln!(out, "store    healthy"),
        problem => writeln!(out, "store    {problem}"),
    }
}

fn to_json(status: &pb::GetStatusResponse) -> serde_json::Value {
    let tables = status.tables.iter().map(|tables| {
        json!({ "shape": tables.shape, "bytes": tables.bytes, "building": tables.building })
    });
    json!({
        "version": status.version,
        "uptime_seconds": duration_of(status.uptime).as_secs(),
        "threads": status.threads,
        "running_jobs": status.running_jobs,
        "queued_jobs": status.queued_jobs,
        "max_jobs": status.max_jobs,
        "memory_used": status.memory_used,
        "memory_limit": status.memory_limit,
        "tables": tables.collect_vec(),
        "loaded_boards": status.loaded_boards,
        "workers": status.workers,
        "store_problem": Some(&status.store_problem).filter(|problem| !problem.is_empty()),
    })
}
