//! The arguments that choose jobs: ids, beginnings of ids, and filters.

use crate::cli::text::in_message;
use crate::puzzle::Invalid;
use crate::server::grpc::{Client, pb};

#[derive(clap::Args)]
pub(super) struct FilterArgs {
    /// Only jobs in one of these states
    #[arg(long, value_enum, value_delimiter = ',')]
    state: Vec<StateName>,

    /// Only jobs with this label
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,

    /// Only jobs that were submitted with --detach
    #[arg(long, conflicts_with = "attached")]
    detached: bool,

    /// Only jobs that were submitted without it
    #[arg(long)]
    attached: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StateName {
    Queued,
    BuildingTables,
    Searching,
    /// Building tables or searching
    Running,
    /// Queued or running
    Unfinished,
    Finished,
    Failed,
}

impl FilterArgs {
    pub fn to_message(&self) -> pb::JobFilter {
        use pb::JobState::{BuildingTables, Failed, Finished, Queued, Searching};

        let states = self.state.iter().flat_map(|name| match name {
            StateName::Queued => &[Queued][..],
            StateName::BuildingTables => &[BuildingTables],
            StateName::Searching => &[Searching],
            StateName::Running => &[BuildingTables, Searching],
            StateName::Unfinished => &[Queued, BuildingTables, Searching],
            StateName::Finished => &[Finished],
            StateName::Failed => &[Failed],
        });
        pb::JobFilter {
            states: states.map(|&state| state.into()).collect(),
            label: self.label.clone(),
            detached: (self.detached || self.attached).then_some(self.detached),
            id_prefixes: Vec::new(),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct SelectArgs {
    /// The jobs, by id
    #[arg(value_name = "ID", conflicts_with_all = ["all", "state", "label", "detached", "attached"])]
    ids: Vec<String>,

    #[command(flatten)]
    filter: FilterArgs,

    /// Every job
    #[arg(long)]
    all: bool,
}

impl SelectArgs {
    pub fn is_by_id(&self) -> bool {
        !self.ids.is_empty()
    }

    /// The filter for these jobs, with whole ids.
    pub async fn resolve(&self, client: &mut Client) -> anyhow::Result<pb::JobFilter> {
        if self.is_by_id() {
            let mut id_prefixes = Vec::new();
            for id in &self.ids {
                id_prefixes.push(whole_id(client, id).await?);
            }
            return Ok(pb::JobFilter { id_prefixes, ..Default::default() });
        }
        let filter = self.filter.to_message();
        if filter == pb::JobFilter::default() && !self.all {
            let problem = "say which jobs: give their ids, a filter such as --label, or --all";
            return Err(Invalid::new(problem).into());
        }
        Ok(filter)
    }
}

/// The id of the one job whose id begins with `prefix`.
pub(super) async fn whole_id(client: &mut Client, prefix: &str) -> anyhow::Result<String> {
    let prefix = prefix.to_lowercase();
    if !prefix.is_empty() && prefix.parse::<uuid::Uuid>().is_err() {
        let filter = pb::JobFilter { id_prefixes: vec![prefix.clone()], ..Default::default() };
        let request =
            pb::ListJobsRequest { page_size: 2, filter: Some(filter), ..Default::default() };
        let mut jobs = client.list_jobs(request).await?.into_inner().jobs;
        // An older daemon ignores the filter.
        jobs.retain(|job| job.job_id.starts_with(&prefix));
        if let [first, second] = &jobs[..] {
            let (prefix, first, second) = (in_message(&prefix), &first.job_id, &second.job_id);
            let problem = format!("several ids begin with {prefix}, such as {first} and {second}");
            return Err(Invalid::new(problem).into());
        }
        if let Some(job) = jobs.pop() {
            return Ok(job.job_id);
        }
    }
    // This also words the error for a job that does not exist.
    let reply = client.get_job(pb::GetJobRequest { job_id: prefix }).await?.into_inner();
    Ok(reply.job.unwrap_or_default().job_id)
}
