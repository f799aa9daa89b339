//! Which work a free thread does next. This is the policy alone, without threads or clocks.
//!
//! New work has a head start, so that what is short ends at once, however much else there is.
//! After that, work shares the threads by weighted fair queuing: a slice of length t adds
//! t * cost(priority) to the work's virtual time, and the least virtual time goes next.

use std::time::{Duration, Instant};

use super::limits::{HEAD_START, IDLE_BACKOFF};
use crate::runtime::{SLICE, SliceStatus};
use crate::server::job_spec::Priority;

/// After this much time on head starts, older work gets a slice, so that it never starves.
const HEAD_STARTS_IN_A_ROW: Duration = SLICE.saturating_mul(4);

/// Each thread that is already on a piece of work adds this much, times the cost, to its virtual
/// time. So threads spread over equal jobs, where they need not share a search.
const THREAD_PENALTY: Duration = SLICE.saturating_mul(4);

/// How far a virtual time may lag: work that could not use its share does not save it up.
const MAX_LAG: Duration = THREAD_PENALTY.saturating_mul(2 * cost(Priority::Low));

/// The unfinished pieces of work, each a `W`.
pub(super) struct FairScheduler<W> {
    /// In order of arrival, and so of id.
    entries: Vec<ScheduledWork<W>>,
    next_id: WorkId,
    /// The virtual time at which newcomers join.
    virtual_now: Duration,
    /// Time spent on head starts since older work had a slice.
    head_start_time: Duration,
}

pub(super) type WorkId = u64;

/// How many threads a piece of work can use at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parallelism {
    One,
    Any,
}

struct ScheduledWork<W> {
    id: WorkId,
    work: W,
    parallelism: Parallelism,
    cost: u32,
    threads: u32,
    used: Duration,
    virtual_time: Duration,
    idle_until: Option<Instant>,
}

/// The virtual time that one unit of thread time costs.
const fn cost(priority: Priority) -> u32 {
    match priority {
        Priority::High => 1,
        Priority::Normal => 8,
        Priority::Low => 64,
    }
}

impl<W: Clone> FairScheduler<W> {
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            next_id: 0,
            virtual_now: Duration::ZERO,
            head_start_time: Duration::ZERO,
        }
    }

    pub fn add(&mut self, work: W, priority: Priority, parallelism: Parallelism) -> WorkId {
        let id = self.next_id;
        self.next_id += 1;
        self.entries.push(ScheduledWork {
            id,
            work,
            parallelism,
            cost: cost(priority),
            threads: 0,
            used: Duration::ZERO,
            virtual_time: self.virtual_now,
            idle_until: None,
        });
        id
    }

    pub fn remove(&mut self, id: WorkId) -> Option<W> {
        Some(self.entries.remove(self.index_of(id)?).work)
    }

    /// Gives the calling thread a slice, which it must [`FairScheduler::report`].
    pub fn take(&mut self, now: Instant) -> Option<(WorkId, W)> {
        let ready = || self.entries.iter().enumerate().filter(|(_, entry)| entry.is_ready(now));
        let young = || {
            let young = ready().filter(|(_, entry)| entry.has_head_start());
            young.min_by_key(|(_, entry)| (entry.used, entry.cost))
        };
        let old = || {
            let old = ready().filter(|(_, entry)| !entry.has_head_start());
            old.min_by_key(|(_, entry)| {
                entry.virtual_time + THREAD_PENALTY * entry.cost * entry.threads
            })
        };
        let (index, _) = if self.head_start_time < HEAD_STARTS_IN_A_ROW {
            young().or_else(old)
        } else {
            old().or_else(young)
        }?;

        let entry = &mut self.entries[index];
        if !entry.has_head_start() {
            self.head_start_time = Duration::ZERO;
            self.virtual_now = self.virtual_now.max(entry.virtual_time);
        }
        entry.threads += 1;
        Some((entry.id, entry.work.clone()))
    }

    /// Ends a slice that took `spent`, and gives the work back if it is finished.
    pub fn report(
        &mut self,
        id: WorkId,
        status: SliceStatus,
        spent: Duration,
        now: Instant,
    ) -> Option<W> {
        let Some(index) = self.index_of(id) else {
            // Removed during the slice, as short work is whose caller is quick to take the result.
            self.head_start_time += spent;
            return None;
        };
        let entry = &mut self.entries[index];
        entry.threads -= 1;
        if entry.used < HEAD_START {
            self.head_start_time += spent;
            entry.virtual_time = self.virtual_now;
        }
        // An idle slice is charged in full, or many waiting jobs would crowd out what they wait for.
        let charge = if status == SliceStatus::Idle { SLICE } else { spent };
        entry.used += charge;
        entry.virtual_time =
            entry.virtual_time.max(self.virtual_now.saturating_sub(MAX_LAG)) + charge * entry.cost;
        entry.idle_until = (status == SliceStatus::Idle).then(|| now + IDLE_BACKOFF);
        (status == SliceStatus::Finished).then(|| self.entries.remove(index).work)
    }

    /// Whether one more thread would get a slice.
    pub fn has_ready(&self, now: Instant) -> bool {
        self.entries.iter().any(|entry| entry.is_ready(now))
    }

    /// When work that was idle is next due.
    pub fn next_due(&self, now: Instant) -> Option<Instant> {
        self.entries.iter().filter_map(|entry| entry.idle_until).filter(|&due| due > now).min()
    }

    fn index_of(&self, id: WorkId) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok()
    }
}

impl<W> ScheduledWork<W> {
    fn is_ready(&self, now: Instant) -> bool {
        // Most work ends within its first slice, sooner than a second thread could wake.
        let has_room =
            self.threads == 0 || (self.parallelism == Parallelism::Any && !self.used.is_zero());
        has_room && self.idle_until.is_none_or(|due| due <= now)
    }

    fn has_head_start(&self) -> bool {
        self.used < HEAD_START && self.threads == 0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// Two threads that take full slices on endless work, which is known by its number.
    struct Simulation {
        scheduler: FairScheduler<usize>,
        running: VecDeque<(WorkId, usize)>,
    }

    impl Simulation {
        /// Begins after the head starts.
        fn of(priorities: &[Priority]) -> Self {
            let mut scheduler = FairScheduler::new();
            for (work, &priority) in priorities.iter().enumerate() {
                scheduler.add(work, priority, Parallelism::Any);
            }
            let mut simulation = Self { scheduler, running: VecDeque::new() };
            simulation.slices::<8>(200);
            simulation
        }

        fn step(&mut self) -> Option<usize> {
            let now = Instant::now();
            let taken = self.scheduler.take(now);
            self.running.extend(taken);
            if self.running.len() == 2 || taken.is_none() {
                let (id, _) = self.running.pop_front().unwrap();
                self.scheduler.report(id, SliceStatus::Worked, SLICE, now);
            }
            taken.map(|(_, work)| work)
        }

        fn slices<const N: usize>(&mut self, steps: usize) -> [usize; N] {
            let mut slices = [0; N];
            (0..steps).filter_map(|_| self.step()).for_each(|work| slices[work] += 1);
            slices
        }
    }

    #[test]
    fn threads_gather_on_lone_work_and_spread_over_equals() {
        assert_eq!(Simulation::of(&[Priority::Normal]).slices(100), [100]);
        for count in 2..=4 {
            let mut simulation = Simulation::of(&vec![Priority::Normal; count]);
            let slices: Vec<_> = (0..120).map(|_| simulation.step().unwrap()).collect();
            assert!(slices.windows(2).all(|pair| pair[0] != pair[1]), "{slices:?}");
            let firsts = slices.iter().filter(|&&work| work == 0).count();
            assert!(firsts.abs_diff(120 / count) <= 1, "{slices:?}");
        }
    }

    #[test]
    fn each_priority_gets_eight_times_the_share_of_the_one_below() {
        let mut simulation = Simulation::of(&[Priority::Low, Priority::Normal, Priority::High]);
        let slices: [usize; 3] = simulation.slices(73_000);
        for (slices, share) in slices.into_iter().zip([1000, 8000, 64_000]) {
            assert!(slices.abs_diff(share) < share / 20, "{slices} for {share}");
        }
    }

    #[test]
    fn new_work_goes_first_but_cannot_starve_the_old() {
        let mut simulation = Simulation::of(&[Priority::High; 4]);
        simulation.scheduler.add(4, Priority::Low, Parallelism::One);
        assert_eq!(simulation.step(), Some(4));
        for _ in 0..1000 {
            simulation.scheduler.add(4, Priority::High, Parallelism::One);
        }
        let [old @ .., new]: [usize; 5] = simulation.slices(1000);
        assert!(new > 750 && old.iter().all(|&slices| slices > 25), "{old:?} and {new}");
    }

    #[test]
    fn idle_work_backs_off() {
        let (mut scheduler, now) = (FairScheduler::new(), Instant::now());
        let id = scheduler.add((), Priority::Normal, Parallelism::Any);
        scheduler.take(now).unwrap();
        scheduler.report(id, SliceStatus::Idle, Duration::ZERO, now);
        assert!(scheduler.take(now).is_none());
        assert!(scheduler.take(scheduler.next_due(now).unwrap()).is_some());
    }
}
