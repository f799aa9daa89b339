//! `slided jobs`

use std::io::{self, Write};
use std::time::SystemTime;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use serde::Serialize;
use tonic::{Code, Status};

use super::connect::{RemoteArgs, run_remotely};
use super::console::{self, ProgressLine, or_dash, say};
use super::exit::Exit;
use super::follow::{Follower, ReceivedAnswer, duration_of, state_name};
use super::report::OutputArgs;
use crate::cli::limits::RECONNECT_DELAY;
use crate::notation::Show;
use crate::server::grpc::{self, Client, Event, pb};

const EXAMPLES: &str = "\
Examples:
  export SLIDED_SERVER=http://127.0.0.1:50051
  job=$(slided solve --detach board.txt)
  slided jobs list
  slided jobs best $job
  slided jobs watch $job";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = |arg| arg.global(true))]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    remote: RemoteArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List jobs, newest first: id, state or outcome, length, lower bound, shape, time submitted
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Wait for a job, through restarts of the daemon, and print its answer as `solve` does
    Watch(Printed),
    /// Print a job's best solution so far, and leave it running
    Best(Printed),
    /// Stop a job; it keeps its best solution
    Cancel {
        /// The job
        id: String,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
struct Printed {
    /// The job
    id: String,

    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(Args { action, remote }: Args) -> anyhow::Result<Exit> {
    ensure!(remote.server.is_some(), "`jobs` needs a daemon: give --server or SLIDED_SERVER");
    run_remotely(&remote, async |mut client| match action {
        Action::List { json } => list(client, json).await,
        Action::Watch(job) => job.print(&watch(client, &job.id).await?),
        Action::Best(job) => job.print(&follow(&mut client, &job.id, true, &mut None).await?),
        Action::Cancel { id, json } => {
            let reply = client.cancel_job(pb::CancelJobRequest { job_id: id }).await?;
            write_job(&mut io::stdout(), &reply.into_inner().job.unwrap_or_default(), json)?;
            Ok(Exit::Done)
        }
    })
}

impl Printed {
    fn print(&self, finished: &ReceivedAnswer) -> anyhow::Result<Exit> {
        self.output.move_style.check(finished.puzzle.start())?;
        self.output.print(&self.id, finished, Show::default())
    }
}

async fn list(mut client: Client, json: bool) -> anyhow::Result<Exit> {
    let (mut out, mut page_token) = (console::results(), String::new());
    loop {
        let request = pb::ListJobsRequest { page_size: u32::MAX, page_token, ..Default::default() };
        let page = client.list_jobs(request).await?.into_inner();
        page.jobs.iter().try_for_each(|job| write_job(&mut out, job, json))?;
        page_token = page.next_page_token;
        if page_token.is_empty() {
            out.flush()?;
            return Ok(Exit::Done);
        }
    }
}

/// Follows a job to its end, and reconnects whenever the connection to the daemon breaks.
async fn watch(mut client: Client, id: &str) -> anyhow::Result<ReceivedAnswer> {
    let (mut follower, mut has_told) = (None, false);
    loop {
        match follow(&mut client, id, false, &mut follower).await {
            Err(error) if follower.is_some() && error.downcast_ref().is_some_and(is_outage) => {
                if !std::mem::replace(&mut has_told, true) {
                    say!("note: the daemon is gone; waiting for it to come back");
                }
                tokio::time::sleep(RECONNECT_DELAY).await;
            }
            result => return result,
        }
    }
}

/// A broken connection shows as any of several codes, but never with a reason from the daemon.
fn is_outage(status: &Status) -> bool {
    let is_broken = matches!(status.code(), Code::Unknown | Code::Internal | Code::Cancelled)
        && grpc::error_reason(status) == pb::ErrorReason::Unspecified;
    status.code() == Code::Unavailable || is_broken
}

/// Reads one stream of a job, from where `follower` has got to.
async fn follow(
    client: &mut Client,
    id: &str,
    snapshot: bool,
    follower: &mut Option<Follower>,
) -> anyhow::Result<ReceivedAnswer> {
    let first_move_index = follower.as_ref().map_or(0, Follower::moves_taken);
    let request = pb::WatchJobRequest {
        job_id: id.to_owned(),
        first_move_index,
        snapshot,
        ..Default::default()
    };
    let mut events = client.watch_job(request).await?.into_inner();
    let mut next_event = async || {
        let event = events.message().await?;
        anyhow::Ok(event.and_then(|event| event.kind).map(Event::from))
    };
    let Event::Accepted(accepted) = next_event().await?.context("the job's stream is empty")?
    else {
        bail!("the job's stream does not begin with the job");
    };
    let follower = match follower {
        Some(follower) => follower,
        None => follower.insert(Follower::new(accepted, (!snapshot).then(|| ProgressLine))?),
    };
    loop {
        if let Some(finished) = follower.take(next_event().await?)? {
            return Ok(finished);
        }
    }
}

#[derive(Serialize)]
struct Row<'a> {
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
}

fn write_job(out: &mut impl Write, job: &pb::Job, json: bool) -> io::Result<()> {
    let (progress, result) = (job.progress.unwrap_or_default(), job.result.as_ref());
    let submitted = job.submit_time.and_then(|time| SystemTime::try_from(time).ok());
    let reason = result.map_or(&job.failure, |result| &result.reason);
    let row = Row {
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
    };
    if json {
        return console::write_json_line(out, &row);
    }
    let Row { id, state, outcome, length, lower_bound, shape, submitted, .. } = row;
    let (state, shape) = (outcome.as_deref().unwrap_or(state), shape.iter().format("x"));
    let (length, bound, submitted) = (or_dash(length), or_dash(lower_bound), or_dash(submitted));
    writeln!(out, "{id}\t{state}\t{length}\t{bound}\t{shape}\t{submitted}")
}
