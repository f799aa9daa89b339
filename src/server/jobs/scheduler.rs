//! Whose turn it is: the scheduling policy, without threads or clocks.
//!
//! New work has a head start, so that what is short ends at once, however much else there is.
//! After that, work shares the threads by priority: each turn is charged to a virtual clock that
//! runs faster at lower priority, and the work whose clock is furthest behind goes next.

use std::time::{Duration, Instant};

use super::Priority;
use crate::runtime::SLICE;
use crate::runtime::SliceStatus;
use crate::server::jobs::limits::{HEAD_START, IDLE_REST};

/// After this much time on head starts, older work gets a turn, so that it never starves.
const HEAD_STARTS_IN_A_ROW: Duration = SLICE.saturating_mul(4);

/// Work that has a thread looks this far ahead to the next, so that threads spread over equals.
const CROWDING: Duration = SLICE.saturating_mul(4);

/// How far a virtual clock may lag: work that could not use its share does not save it up.
const MAX_LAG: Duration = CROWDING.saturating_mul(2 * cost(Priority::Low));

/// The unfinished pieces of work, each a `W`.
pub(super) struct FairScheduler<W> {
    /// In order of arrival, and so of ticket.
    entries: Vec<Entry<W>>,
    next_ticket: Ticket,
    /// The virtual time at which newcomers join.
    now: Duration,
    /// Time spent on head starts since older work had a turn.
    favoured: Duration,
}

pub(super) type Ticket = u64;

/// How many threads a piece of work can use at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parallelism {
    One,
    Any,
}

struct Entry<W> {
    ticket: Ticket,
    work: W,
    width: Parallelism,
    cost: u32,
    threads: u32,
    used: Duration,
    clock: Duration,
    rests_until: Option<Instant>,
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
        Self { entries: Vec::new(), next_ticket: 0, now: Duration::ZERO, favoured: Duration::ZERO }
    }

    pub fn add(&mut self, work: W, priority: Priority, width: Parallelism) -> Ticket {
        let ticket = self.next_ticket;
        self.next_ticket += 1;
        self.entries.push(Entry {
            ticket,
            work,
            width,
            cost: cost(priority),
            threads: 0,
            used: Duration::ZERO,
            clock: self.now,
            rests_until: None,
        });
        ticket
    }

    pub fn remove(&mut self, ticket: Ticket) -> Option<W> {
        Some(self.entries.remove(self.place_of(ticket)?).work)
    }

    /// Gives the calling thread a turn, which it must [`FairScheduler::report`].
    pub fn take(&mut self, now: Instant) -> Option<(Ticket, W)> {
        let ready = || self.entries.iter().enumerate().filter(|(_, entry)| entry.is_ready(now));
        let young = || {
            let young = ready().filter(|(_, entry)| entry.has_head_start());
            young.min_by_key(|(_, entry)| (entry.used, entry.cost))
        };
        let old = || {
            let old = ready().filter(|(_, entry)| !entry.has_head_start());
            old.min_by_key(|(_, entry)| entry.clock + CROWDING * entry.cost * entry.threads)
        };
        let (place, _) = if self.favoured < HEAD_STARTS_IN_A_ROW {
            young().or_else(old)
        } else {
            old().or_else(young)
        }?;

        let entry = &mut self.entries[place];
        if !entry.has_head_start() {
            self.favoured = Duration::ZERO;
            self.now = self.now.max(entry.clock);
        }
        entry.threads += 1;
        Some((entry.ticket, entry.work.clone()))
    }

    /// Ends a turn that took `spent`, and gives the work back if it is finished.
    pub fn report(
        &mut self,
        ticket: Ticket,
        turn: SliceStatus,
        spent: Duration,
        now: Instant,
    ) -> Option<W> {
        let Some(place) = self.place_of(ticket) else {
            // Withdrawn during the turn, as short work is whose caller is quick to take the result.
            self.favoured += spent;
            return None;
        };
        let entry = &mut self.entries[place];
        entry.threads -= 1;
        if entry.used < HEAD_START {
            self.favoured += spent;
            entry.clock = self.now;
        }
        // Asking in vain counts as a turn, or many waiting jobs would crowd out what they wait for.
        let charge = if turn == SliceStatus::Idle { SLICE } else { spent };
        entry.used += charge;
        entry.clock = entry.clock.max(self.now.saturating_sub(MAX_LAG)) + charge * entry.cost;
        entry.rests_until = (turn == SliceStatus::Idle).then(|| now + IDLE_REST);
        (turn == SliceStatus::Finished).then(|| self.entries.remove(place).work)
    }

    /// Whether one more thread would get a turn.
    pub fn has_ready(&self, now: Instant) -> bool {
        self.entries.iter().any(|entry| entry.is_ready(now))
    }

    /// When work that is resting is next due.
    pub fn next_due(&self, now: Instant) -> Option<Instant> {
        self.entries.iter().filter_map(|entry| entry.rests_until).filter(|&due| due > now).min()
    }

    fn place_of(&self, ticket: Ticket) -> Option<usize> {
        self.entries.binary_search_by_key(&ticket, |entry| entry.ticket).ok()
    }
}

impl<W> Entry<W> {
    fn is_ready(&self, now: Instant) -> bool {
        // Most work ends within its first turn, sooner than a second thread could wake.
        let has_room =
            self.threads == 0 || (self.width == Parallelism::Any && !self.used.is_zero());
        has_room && self.rests_until.is_none_or(|due| due <= now)
    }

    fn has_head_start(&self) -> bool {
        self.used < HEAD_START && self.threads == 0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// Two threads that take full turns on endless work, which is known by its number.
    struct Simulation {
        rota: FairScheduler<usize>,
        running: VecDeque<(Ticket, usize)>,
    }

    impl Simulation {
        /// Begins after the head starts.
        fn of(priorities: &[Priority]) -> Self {
            let mut rota = FairScheduler::new();
            for (work, &priority) in priorities.iter().enumerate() {
                rota.add(work, priority, Parallelism::Any);
            }
            let mut simulation = Self { rota, running: VecDeque::new() };
            simulation.turns::<8>(200);
            simulation
        }

        fn step(&mut self) -> Option<usize> {
            let now = Instant::now();
            let taken = self.rota.take(now);
            self.running.extend(taken);
            if self.running.len() == 2 || taken.is_none() {
                let (ticket, _) = self.running.pop_front().unwrap();
                self.rota.report(ticket, SliceStatus::Worked, SLICE, now);
            }
            taken.map(|(_, work)| work)
        }

        fn turns<const N: usize>(&mut self, steps: usize) -> [usize; N] {
            let mut turns = [0; N];
            (0..steps).filter_map(|_| self.step()).for_each(|work| turns[work] += 1);
            turns
        }
    }

    #[test]
    fn threads_gather_on_lone_work_and_spread_over_equals() {
        assert_eq!(Simulation::of(&[Priority::Normal]).turns(100), [100]);
        for count in 2..=4 {
            let mut simulation = Simulation::of(&vec![Priority::Normal; count]);
            let turns: Vec<_> = (0..120).map(|_| simulation.step().unwrap()).collect();
            assert!(turns.windows(2).all(|pair| pair[0] != pair[1]), "{turns:?}");
            let firsts = turns.iter().filter(|&&work| work == 0).count();
            assert!(firsts.abs_diff(120 / count) <= 1, "{turns:?}");
        }
    }

    #[test]
    fn each_priority_gets_eight_times_the_share_of_the_one_below() {
        let mut simulation = Simulation::of(&[Priority::Low, Priority::Normal, Priority::High]);
        let turns: [usize; 3] = simulation.turns(73_000);
        for (turns, share) in turns.into_iter().zip([1000, 8000, 64_000]) {
            assert!(turns.abs_diff(share) < share / 20, "{turns} for {share}");
        }
    }

    #[test]
    fn new_work_goes_first_but_cannot_starve_the_old() {
        let mut simulation = Simulation::of(&[Priority::High; 4]);
        simulation.rota.add(4, Priority::Low, Parallelism::One);
        assert_eq!(simulation.step(), Some(4));
        for _ in 0..1000 {
            simulation.rota.add(4, Priority::High, Parallelism::One);
        }
        let [old @ .., new]: [usize; 5] = simulation.turns(1000);
        assert!(new > 750 && old.iter().all(|&turns| turns > 25), "{old:?} and {new}");
    }

    #[test]
    fn idle_work_rests() {
        let (mut rota, now) = (FairScheduler::new(), Instant::now());
        let ticket = rota.add((), Priority::Normal, Parallelism::Any);
        rota.take(now).unwrap();
        rota.report(ticket, SliceStatus::Idle, Duration::ZERO, now);
        assert!(rota.take(now).is_none());
        assert!(rota.take(rota.next_due(now).unwrap()).is_some());
    }
}
