//! The jobs in memory: all unfinished ones, and the attached ones that ended last.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use uuid::Uuid;

use super::Job;
use crate::runtime::Reclaim;
use crate::server::jobs::limits::RECENT_JOBS;

#[derive(Default)]
pub(super) struct JobRegistry(Mutex<Lists>);

#[derive(Default)]
struct Lists {
    by_id: BTreeMap<Uuid, Arc<Job>>,
    by_request: HashMap<String, Uuid>,
    /// In order of their end, each with whether it holds memory of the budget.
    ended: VecDeque<(Uuid, bool)>,
}

impl JobRegistry {
    pub fn add(&self, job: Arc<Job>) {
        let mut lists = self.0.lock();
        if let Some(request_id) = &job.order.request_id {
            lists.by_request.insert(request_id.clone(), job.id);
        }
        lists.by_id.insert(job.id, job);
    }

    pub fn get(&self, id: Uuid) -> Option<Arc<Job>> {
        self.0.lock().by_id.get(&id).cloned()
    }

    pub fn of_request(&self, request_id: &str) -> Option<Arc<Job>> {
        let lists = self.0.lock();
        lists.by_id.get(lists.by_request.get(request_id)?).cloned()
    }

    /// The newest `count` jobs older than `before`.
    pub fn before(&self, before: Uuid, count: usize) -> Vec<Arc<Job>> {
        self.0.lock().by_id.range(..before).rev().take(count).map(|(_, job)| job.clone()).collect()
    }

    /// Keeps a job that has ended, until newer ones or other uses of memory displace it.
    pub fn keep(&self, id: Uuid, is_large: bool) {
        let mut lists = self.0.lock();
        lists.ended.push_back((id, is_large));
        if lists.ended.len() > RECENT_JOBS {
            lists.displace(0);
        }
    }

    pub fn remove(&self, id: Uuid) {
        self.0.lock().remove(id);
    }
}

impl Reclaim for JobRegistry {
    fn evict_one(&self) -> bool {
        let mut lists = self.0.lock();
        let oldest = lists.ended.iter().position(|&(_, is_large)| is_large);
        oldest.inspect(|&place| lists.displace(place)).is_some()
    }
}

impl Lists {
    fn displace(&mut self, place: usize) {
        if let Some((id, _)) = self.ended.remove(place) {
            self.remove(id);
        }
    }

    fn remove(&mut self, id: Uuid) {
        // After a restart of the request, its id belongs to the newer job.
        if let Some(job) = self.by_id.remove(&id)
            && let Some(request_id) = &job.order.request_id
            && self.by_request.get(request_id) == Some(&id)
        {
            self.by_request.remove(request_id);
        }
    }
}
