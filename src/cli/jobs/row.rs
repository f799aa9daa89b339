//! A job as one line of output.

use std::io::{self, IsTerminal, Write};
use std::time::SystemTime;

use itertools::Itertools;
use serde::Serialize;

use crate::cli::console::{self, or_dash};
use crate::cli::progress::{duration_of, state_name};
use crate::cli::text::tsv_cell;
use crate::server::grpc::pb;

#[derive(clap::Args)]
pub(super) struct RowArgs {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,

    /// Add each job's label as a last column [default: on a terminal]
    #[arg(long)]
    labels: bool,
}

#[derive(Serialize)]
struct JobRow<'a> {
    id: &'a str,
    state: &'static str,
    outcome: Option<String>,
    length: Option<u64>,
    lower_bound: Option<u64>,
    shape: &'a [u32],
    nodes: u64,
    seconds: f64,
    reason: Option<&'a str>,
    detached: bool,
    submitted: Option<String>,
    label: Option<&'a str>,
}

pub(super) fn write_job(out: &mut impl Write, job: &pb::Job, args: &RowArgs) -> io::Result<()> {
    let (progress, result) = (job.progress.unwrap_or_default(), job.result.as_ref());
    let submitted = job.submit_time.and_then(|time| SystemTime::try_from(time).ok());
    let reason = result.map_or(&job.failure, |result| &result.reason);
    let row = JobRow {
        id: &job.job_id,
        state: state_name(progress.state()),
        outcome: result.and_then(|result| result.outcome().settled()).map(|it| it.to_string()),
        length: result.map_or(progress.best_length, |result| result.length),
        lower_bound: result.map_or(Some(progress.lower_bound), |result| result.lower_bound),
        shape: &job.shape,
        nodes: progress.nodes,
        seconds: duration_of(progress.work_time).as_secs_f64(),
        reason: Some(reason.as_str()).filter(|reason| !reason.is_empty()),
        detached: job.detached,
        submitted: submitted.map(|time| humantime::format_rfc3339_seconds(time).to_string()),
        label: Some(job.label.as_str()).filter(|label| !label.is_empty()),
    };
    if args.json {
        return console::write_json_line(out, &row);
    }
    let JobRow { id, state, outcome, length, lower_bound, shape, submitted, label, .. } = row;
    let (state, shape) = (outcome.as_deref().unwrap_or(state), shape.iter().format("x"));
    let (length, bound, submitted) = (or_dash(length), or_dash(lower_bound), or_dash(submitted));
    write!(out, "{id}\t{state}\t{length}\t{bound}\t{shape}\t{submitted}")?;
    // Scripts count on six columns, so they get the seventh only by asking.
    if args.labels || io::stdout().is_terminal() {
        write!(out, "\t{}", or_dash(label.map(tsv_cell)))?;
    }
    writeln!(out)
}
