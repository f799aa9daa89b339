//! `slided jobs`

mod row;
mod select;
mod watch;

use std::io::{self, Write};
use std::num::NonZeroU32;

use super::connect::{RemoteArgs, run_remotely};
use super::console::{self, counted, say};
use super::exit::Exit;
use crate::server::grpc::{Client, pb};
use row::{RowArgs, write_job};
use select::{FilterArgs, SelectArgs};
use watch::WatchArgs;

const EXAMPLES: &str = "\
Wherever a job's id is wanted, any beginning of it will do that no other job shares.

Examples:
  export SLIDED_SERVER=http://127.0.0.1:50051
  job=$(slided solve --detach --label monday board.txt)
  slided jobs list --state running --limit 10
  slided jobs watch --live $job
  slided jobs cancel --label monday
  slided jobs delete --state finished";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = |arg| arg.global(true))]
pub(super) struct Args {
    #[command(subcommand)]
    action: JobsCommand,

    #[command(flatten)]
    remote: RemoteArgs,
}

#[derive(clap::Subcommand)]
enum JobsCommand {
    /// List jobs, newest first: id, state or outcome, length, lower bound, shape, time submitted
    List {
        #[command(flatten)]
        filter: FilterArgs,
        /// List only the newest N of them
        #[arg(long, value_name = "N")]
        limit: Option<NonZeroU32>,
        #[command(flatten)]
        row: RowArgs,
    },
    /// Wait for a job, through restarts of the daemon, and print its answer as `solve` does
    Watch(WatchArgs),
    /// Print a job's best solution so far, and leave it running
    Best(WatchArgs),
    /// Stop jobs; each keeps its best solution
    Cancel {
        #[command(flatten)]
        jobs: SelectArgs,
        #[command(flatten)]
        row: RowArgs,
    },
    /// Forget jobs that have ended, with their results
    Delete {
        #[command(flatten)]
        jobs: SelectArgs,
        /// Print the counts as a JSON object
        #[arg(long)]
        json: bool,
    },
}

pub(super) fn run(Args { action, remote }: Args) -> anyhow::Result<Exit> {
    anyhow::ensure!(
        remote.server.is_some(),
        "`jobs` needs a daemon: give --server or SLIDED_SERVER"
    );
    run_remotely(&remote, async |client| match action {
        JobsCommand::List { filter, limit, row } => list(client, &filter, limit, &row).await,
        JobsCommand::Watch(job) => job.watch(client).await,
        JobsCommand::Best(job) => job.print_best(client).await,
        JobsCommand::Cancel { jobs, row } => cancel(client, &jobs, &row).await,
        JobsCommand::Delete { jobs, json } => delete(client, &jobs, json).await,
    })
}

async fn list(
    mut client: Client,
    filter: &FilterArgs,
    limit: Option<NonZeroU32>,
    row: &RowArgs,
) -> anyhow::Result<Exit> {
    let filter = filter.to_message();
    if filter != pb::JobFilter::default() {
        // A daemon that is too old for this call would ignore the filter, and list every job.
        client.get_status(pb::GetStatusRequest {}).await?;
    }
    let (mut out, mut page_token) = (console::results(), String::new());
    let mut left = limit.map_or(u32::MAX, u32::from);
    loop {
        let filter = Some(filter.clone());
        let request = pb::ListJobsRequest { page_size: left, page_token, filter };
        let page = client.list_jobs(request).await?.into_inner();
        page.jobs.iter().try_for_each(|job| write_job(&mut out, job, row))?;
        left = left.saturating_sub(page.jobs.len() as u32);
        page_token = page.next_page_token;
        if page_token.is_empty() || left == 0 {
            out.flush()?;
            return Ok(Exit::Done);
        }
    }
}

/// Jobs that are named by id are printed; those that a filter chooses are counted.
async fn cancel(mut client: Client, jobs: &SelectArgs, row: &RowArgs) -> anyhow::Result<Exit> {
    let filter = jobs.resolve(&mut client).await?;
    if jobs.is_by_id() {
        for job_id in filter.id_prefixes {
            let reply = client.cancel_job(pb::CancelJobRequest { job_id }).await?.into_inner();
            write_job(&mut io::stdout(), &reply.job.unwrap_or_default(), row)?;
        }
        return Ok(Exit::Done);
    }
    let request = pb::CancelJobsRequest { filter: Some(filter) };
    let pb::CancelJobsResponse { cancelled } = client.cancel_jobs(request).await?.into_inner();
    if row.json {
        let counts = serde_json::json!({ "cancelled": cancelled });
        console::write_json_line(&mut io::stdout(), &counts)?;
    } else {
        writeln!(io::stdout(), "cancelled {}", counted(cancelled, "job"))?;
    }
    Ok(Exit::Done)
}

async fn delete(mut client: Client, jobs: &SelectArgs, json: bool) -> anyhow::Result<Exit> {
    let request = pb::DeleteJobsRequest { filter: Some(jobs.resolve(&mut client).await?) };
    let pb::DeleteJobsResponse { deleted, unfinished } =
        client.delete_jobs(request).await?.into_inner();
    if json {
        let counts = serde_json::json!({ "deleted": deleted, "unfinished": unfinished });
        console::write_json_line(&mut io::stdout(), &counts)?;
    } else {
        writeln!(io::stdout(), "deleted {}", counted(deleted, "job"))?;
    }
    if unfinished > 0 {
        say!("note: kept {}; cancel before you delete", counted(unfinished, "unfinished job"));
    }
    Ok(if unfinished > 0 && jobs.is_by_id() { Exit::Failure } else { Exit::Done })
}
