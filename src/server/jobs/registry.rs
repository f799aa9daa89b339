//! The jobs in memory: all unfinished ones, and the attached ones that ended last.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use uuid::Uuid;

use super::job::Job;
use super::limits::RECENT_JOBS;
use crate::runtime::Reclaim;

#[derive(Default)]
pub(super) struct JobRegistry(Mutex<JobIndex>);

#[derive(Default)]
struct JobIndex {
    by_id: BTreeMap<Uuid, Arc<Job>>,
    by_request_id: HashMap<String, Uuid>,
    /// In order of their end, each with whether it holds memory of the budget.
    ended: VecDeque<(Uuid, bool)>,
}

impl JobRegistry {
    pub fn add(&self, job: Arc<Job>) {
        let mut index = self.0.lock();
        if let Some(request_id) = &job.spec.request_id {
            index.by_request_id.insert(request_id.clone(), job.id);
        }
        index.by_id.insert(job.id, job);
    }

    pub fn get(&self, id: Uuid) -> Option<Arc<Job>> {
        self.0.lock().by_id.get(&id).cloned()
    }

    pub fn find_by_request_id(&self, request_id: &str) -> Option<Arc<Job>> {
        let index = self.0.lock();
        index.by_id.get(index.by_request_id.get(request_id)?).cloned()
    }

    /// The jobs older than `before`, newest first.
    pub fn before(&self, before: Uuid) -> Vec<Arc<Job>> {
        self.0.lock().by_id.range(..before).rev().map(|(_, job)| job.clone()).collect()
    }

    /// Keeps a job that has ended, until newer ones or other uses of memory evict it.
    pub fn keep(&self, id: Uuid, is_large: bool) {
        let mut index = self.0.lock();
        index.ended.push_back((id, is_large));
        if index.ended.len() > RECENT_JOBS {
            index.evict_at(0);
        }
    }

    /// Returns whether the job was there.
    pub fn remove(&self, id: Uuid) -> bool {
        self.0.lock().remove(id)
    }
}

impl Reclaim for JobRegistry {
    fn evict_one(&self) -> bool {
        let mut index = self.0.lock();
        let oldest = index.ended.iter().position(|&(_, is_large)| is_large);
        oldest.inspect(|&position| index.evict_at(position)).is_some()
    }
}

impl JobIndex {
    fn evict_at(&mut self, position: usize) {
        if let Some((id, _)) = self.ended.remove(position) {
            self.remove(id);
        }
    }

    fn remove(&mut self, id: Uuid) -> bool {
        let Some(job) = self.by_id.remove(&id) else { return false };
        // After a restart of the request, its id belongs to the newer job.
        if let Some(request_id) = &job.spec.request_id
            && self.by_request_id.get(request_id) == Some(&id)
        {
            self.by_request_id.remove(request_id);
        }
        true
    }
}
