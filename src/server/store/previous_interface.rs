//! The methods that the job queue still calls, in terms of those that replace them.

use uuid::Uuid;

use super::records::EndRecord;
use super::tables::now;
use super::{Error, Store};
use crate::server::job_spec::{JobFilter, JobOutcome, JobSpec};

pub(crate) struct StoredJob {
    pub id: Uuid,
    pub order: JobSpec,
    pub ending: Option<JobOutcome>,
}

impl Store {
    pub async fn job(&self, id: Uuid) -> Result<Option<StoredJob>, Error> {
        let found = self.entry(id).await?.zip(self.spec(id).await?);
        Ok(found.map(|(entry, order)| StoredJob { id, order, ending: entry.outcome }))
    }

    pub async fn path(&self, id: Uuid) -> Result<Vec<u8>, Error> {
        Ok(self.moves(id).await?.unwrap_or_default())
    }

    pub async fn end_job(&self, id: Uuid, outcome: &JobOutcome, path: &[u8]) -> Result<(), Error> {
        let (end, path) = (EndRecord::new(outcome, path.len(), now()), path.to_vec());
        self.transactions.write(move |tables| tables.finish_job(id.as_u128(), end, &path)).await
    }

    pub async fn jobs_before<T>(
        &self,
        before: Uuid,
        count: usize,
        summarise: fn(StoredJob) -> T,
    ) -> Result<Vec<T>, Error> {
        let mut summaries = Vec::new();
        for entry in self.ended_jobs(&JobFilter::default(), before, count).await? {
            summaries.extend(self.job(entry.id).await?.map(summarise));
        }
        Ok(summaries)
    }

    pub async fn unfinished_jobs(&self) -> Result<Vec<(StoredJob, Vec<u8>)>, Error> {
        let mut jobs = Vec::new();
        for id in self.unfinished_ids().await? {
            jobs.extend(self.job(id).await?.zip(Some(self.checkpoint(id).await?)));
        }
        Ok(jobs)
    }
}
