//! Which work a free thread does next. This is the policy alone, without threads or clocks.
//!
//! **New work goes first** until it has had [`HEAD_START`] of thread time, so that short work ends
//! at once however much long work there is. New work queues by its [`WorkClass`], and the classes
//! take slices in rotation, so a burst of hard puzzles does not delay an easy one. Within a class,
//! work that has begun goes on before more begins, which bounds the memory that new work holds.
//!
//! **Older work** shares the threads by weighted fair queuing: a slice of length t adds
//! t * cost(priority) to the work's virtual time, and the least virtual time goes next.
//!
//! Each operation takes O(log n) for n pieces of work, plus a scan of the few classes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use crate::runtime::{SLICE, SliceStatus};
use crate::server::job_spec::Priority;
use crate::server::jobs::limits::{HEAD_START, IDLE_BACKOFF};

/// After this much time on head starts, older work gets a slice, so that it never starves.
const HEAD_STARTS_IN_A_ROW: Duration = SLICE.saturating_mul(4);

/// A class is overloaded when its oldest work has waited this long to begin. It then begins its
/// newest work first (adaptive LIFO), so that whoever comes after a burst need not wait for it.
const OVERLOAD_DELAY: Duration = HEAD_START;

/// One start in this many goes to the oldest work even under overload, so that it never starves.
const FIFO_PERIOD: u64 = 4;

/// Each thread that is already on a piece of work adds this much, times the cost, to its virtual
/// time. So threads spread over equal jobs, where they need not share a search.
const THREAD_PENALTY: Duration = SLICE.saturating_mul(4);

/// How far a virtual time may lag: work that could not use its share does not save it up.
const MAX_LAG: Duration = THREAD_PENALTY.saturating_mul(2 * cost(Priority::Low));

/// The unfinished pieces of work, each a `W`.
///
/// Work that can use one more thread is in exactly one of `new_work`, `old_work` and `idle`.
pub(super) struct FairScheduler<W> {
    work: BTreeMap<WorkId, ScheduledWork<W>>,
    /// The classes that have new work. The one in front gets the next slice.
    new_work: VecDeque<ClassQueue>,
    /// By virtual time.
    old_work: BTreeSet<(Duration, WorkId)>,
    /// By the time at which it is tried again.
    idle: BTreeSet<(Instant, WorkId)>,
    next_id: WorkId,
    /// The virtual time at which work joins `old_work`.
    virtual_now: Duration,
    /// Time spent on head starts since older work had a slice.
    head_start_time: Duration,
}

/// Ids rise in the order of arrival.
pub(super) type WorkId = u64;

/// New work waits only behind work of its own class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct WorkClass {
    pub priority: Priority,
    /// A coarse guess at how long the work is. It is 0 for work that is not a search.
    pub size: u32,
}

/// How many threads a piece of work can use at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parallelism {
    One,
    Any,
}

struct ScheduledWork<W> {
    work: W,
    class: WorkClass,
    parallelism: Parallelism,
    arrival: Instant,
    threads: u32,
    used: Duration,
    virtual_time: Duration,
    idle_until: Option<Instant>,
}

/// The new work of one class.
struct ClassQueue {
    class: WorkClass,
    begun: BTreeSet<WorkId>,
    not_begun: BTreeSet<WorkId>,
    starts: u64,
}

/// The virtual time that one unit of thread time costs.
pub(super) const fn cost(priority: Priority) -> u32 {
    match priority {
        Priority::High => 1,
        Priority::Normal => 8,
        Priority::Low => 64,
    }
}

impl<W: Clone> FairScheduler<W> {
    pub fn new() -> Self {
        Self {
            work: BTreeMap::new(),
            new_work: VecDeque::new(),
            old_work: BTreeSet::new(),
            idle: BTreeSet::new(),
            next_id: 0,
            virtual_now: Duration::ZERO,
            head_start_time: Duration::ZERO,
        }
    }

    pub fn add(
        &mut self,
        work: W,
        class: WorkClass,
        parallelism: Parallelism,
        now: Instant,
    ) -> WorkId {
        let id = self.next_id;
        self.next_id += 1;
        let entry = ScheduledWork {
            work,
            class,
            parallelism,
            arrival: now,
            threads: 0,
            used: Duration::ZERO,
            virtual_time: self.virtual_now,
            idle_until: None,
        };
        self.enqueue(id, entry);
        id
    }

    pub fn remove(&mut self, id: WorkId) -> Option<W> {
        Some(self.dequeue(id)?.work)
    }

    /// Gives the calling thread a slice, which it must [`report`](Self::report).
    pub fn take(&mut self, now: Instant) -> Option<(WorkId, W)> {
        while let Some(&(due, id)) = self.idle.first()
            && due <= now
        {
            let entry = self.dequeue(id)?;
            self.enqueue(id, ScheduledWork { idle_until: None, ..entry });
        }
        let old_is_due = self.new_work.is_empty() || self.head_start_time >= HEAD_STARTS_IN_A_ROW;
        let id = match self.old_work.first() {
            Some(&(_, id)) if old_is_due => {
                self.head_start_time = Duration::ZERO;
                self.virtual_now = self.virtual_now.max(self.work[&id].virtual_time);
                id
            }
            _ => self.next_new(now)?,
        };
        let mut entry = self.dequeue(id)?;
        entry.threads += 1;
        let work = entry.work.clone();
        self.enqueue(id, entry);
        Some((id, work))
    }

    /// Ends a slice that took `spent`, and gives the work back if it is finished.
    pub fn report(
        &mut self,
        id: WorkId,
        status: SliceStatus,
        spent: Duration,
        now: Instant,
    ) -> Option<W> {
        let Some(mut entry) = self.dequeue(id) else {
            // The work was removed during the slice, because its caller has taken the result.
            self.head_start_time += spent;
            return None;
        };
        entry.threads -= 1;
        if entry.used < HEAD_START {
            self.head_start_time += spent;
            entry.virtual_time = self.virtual_now;
        }
        if status == SliceStatus::Finished {
            return Some(entry.work);
        }
        // An idle slice is charged in full, or many waiting jobs would crowd out what they wait for.
        let charge = if status == SliceStatus::Idle { SLICE } else { spent };
        // A slice that the system has interrupted must not use up the head start.
        entry.used += charge.min(SLICE);
        entry.virtual_time = entry.virtual_time.max(self.virtual_now.saturating_sub(MAX_LAG))
            + charge * cost(entry.class.priority);
        entry.idle_until = (status == SliceStatus::Idle).then(|| now + IDLE_BACKOFF);
        self.enqueue(id, entry);
        None
    }

    /// Whether one more thread would get a slice.
    pub fn has_ready(&self) -> bool {
        !self.new_work.is_empty() || !self.old_work.is_empty()
    }

    /// When work that was idle is next due.
    pub fn next_due(&self) -> Option<Instant> {
        self.idle.first().map(|&(due, _)| due)
    }

    fn next_new(&mut self, now: Instant) -> Option<WorkId> {
        let queue = self.new_work.pop_front()?;
        self.new_work.push_back(queue);
        let queue = self.new_work.back_mut()?;
        if let Some(&id) = queue.begun.first() {
            return Some(id);
        }
        let (&oldest, &newest) = (queue.not_begun.first()?, queue.not_begun.last()?);
        queue.starts += 1;
        let is_overloaded = now > self.work[&oldest].arrival + OVERLOAD_DELAY;
        if is_overloaded && !queue.starts.is_multiple_of(FIFO_PERIOD) {
            return Some(newest);
        }
        Some(oldest)
    }

    /// Puts work into the queue that its state calls for.
    fn enqueue(&mut self, id: WorkId, entry: ScheduledWork<W>) {
        if let Some(due) = entry.idle_until {
            self.idle.insert((due, id));
        } else if entry.is_new() {
            let index = self.class_index(entry.class).unwrap_or_else(|| {
                let (begun, not_begun) = Default::default();
                self.new_work.push_back(ClassQueue {
                    class: entry.class,
                    begun,
                    not_begun,
                    starts: 0,
                });
                self.new_work.len() - 1
            });
            let queue = &mut self.new_work[index];
            if entry.used.is_zero() {
                queue.not_begun.insert(id)
            } else {
                queue.begun.insert(id)
            };
        } else if entry.can_use_another_thread() {
            self.old_work.insert((entry.rank(), id));
        }
        self.work.insert(id, entry);
    }

    /// The inverse of [`enqueue`](Self::enqueue).
    fn dequeue(&mut self, id: WorkId) -> Option<ScheduledWork<W>> {
        let entry = self.work.remove(&id)?;
        if let Some(due) = entry.idle_until {
            self.idle.remove(&(due, id));
        } else if entry.is_new() {
            let index = self.class_index(entry.class).expect("new work is in its class's queue");
            let queue = &mut self.new_work[index];
            queue.begun.remove(&id);
            queue.not_begun.remove(&id);
            if queue.begun.is_empty() && queue.not_begun.is_empty() {
                self.new_work.remove(index);
            }
        } else {
            self.old_work.remove(&(entry.rank(), id));
        }
        Some(entry)
    }

    fn class_index(&self, class: WorkClass) -> Option<usize> {
        self.new_work.iter().position(|queue| queue.class == class)
    }
}

impl<W> ScheduledWork<W> {
    /// Only the first thread of new work gets the head start. Others compete in `old_work`.
    fn is_new(&self) -> bool {
        self.used < HEAD_START && self.threads == 0
    }

    fn can_use_another_thread(&self) -> bool {
        // Most work ends within its first slice, sooner than a second thread could wake.
        self.threads == 0 || (self.parallelism == Parallelism::Any && !self.used.is_zero())
    }

    fn rank(&self) -> Duration {
        self.virtual_time + THREAD_PENALTY * cost(self.class.priority) * self.threads
    }
}

#[cfg(test)]
mod tests;
