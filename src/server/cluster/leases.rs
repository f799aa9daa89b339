//! What one job has lent out, and when to want it back.

use std::collections::HashMap;
use std::time::Instant;

use super::protocol::{Advice, News};
use crate::engine::SolveHandle;
use crate::engine::work_unit::{Lease, WorkUnit, WorkUnitReport};
use crate::server::cluster::limits::{PAUSE, REVIEW_INTERVAL, STARVED_SILENCE, UNIT_SILENCE};

/// The units that are out. Dropping it recalls them all.
pub(super) struct Loans<'t> {
    task: &'t SolveHandle,
    out: HashMap<Lease, Loan>,
    /// How many of them no worker has claimed.
    unclaimed: usize,
    /// The daemon's own threads have nothing left of the iteration.
    is_starved: bool,
    /// A unit was wanted for the queue, which is empty, and there was none to lend.
    has_run_out: bool,
    /// When units had to be taken back unclaimed. Lending again at once would only repeat that.
    spurned: Option<Instant>,
}

struct Loan {
    is_claimed: bool,
    heard: Instant,
}

impl<'t> Loans<'t> {
    pub fn new(task: &'t SolveHandle) -> Self {
        Self {
            task,
            out: HashMap::new(),
            unclaimed: 0,
            is_starved: false,
            has_run_out: false,
            spurned: None,
        }
    }

    /// The next unit to publish. A few are kept waiting, so that no worker has to.
    pub fn lend(&mut self) -> Option<(Lease, WorkUnit)> {
        let is_wanted = self.unclaimed < 2 + self.out.len() / 8;
        if !is_wanted || self.spurned.is_some_and(|spurned| spurned.elapsed() < PAUSE) {
            return None;
        }
        let lent = self.task.lend();
        self.has_run_out = lent.is_none() && self.unclaimed == 0;
        let (lease, unit) = lent?;
        self.out.insert(lease, Loan { is_claimed: false, heard: Instant::now() });
        self.unclaimed += 1;
        Some((lease, unit))
    }

    pub fn hear(&mut self, news: News) -> Advice {
        self.spurned = None;
        let (News::Holding(lease) | News::Done(lease, _) | News::Failed(lease)) = news;
        // The task's own threads hold leases too, which no report may end.
        let Some(loan) = self.out.get_mut(&lease) else { return Advice::Forget };
        let was_claimed =
            std::mem::replace(loan, Loan { is_claimed: true, heard: Instant::now() }).is_claimed;
        self.unclaimed -= usize::from(!was_claimed);
        match news {
            News::Holding(_) if !self.task.awaits(lease) => Advice::Forget,
            // Someone may be idle for want of work, here or elsewhere.
            News::Holding(_) if was_claimed && (self.is_starved || self.has_run_out) => {
                Advice::HandBack
            }
            News::Holding(_) => Advice::GoOn,
            News::Done(_, report) => self.close(lease, Some(report)),
            News::Failed(_) => self.close(lease, None),
        }
    }

    fn close(&mut self, lease: Lease, report: Option<WorkUnitReport>) -> Advice {
        self.out.remove(&lease);
        if report.is_some_and(|report| self.task.settle(lease, report)) {
            return Advice::Booked;
        }
        self.task.recall(lease);
        Advice::Forget
    }

    /// Recalls the units that are lost, and the unclaimed ones if the daemon needs work itself.
    pub fn review(&mut self) {
        let silence = if self.is_starved { STARVED_SILENCE } else { UNIT_SILENCE };
        self.recall_if(|task, lease, loan| !task.awaits(lease) || loan.heard.elapsed() > silence);
        self.is_starved = self.task.waits_only_for(self.out.len());
        // A unit has had one review's time to be claimed, if any worker is free.
        let is_unwanted = |loan: &Loan| !loan.is_claimed && loan.heard.elapsed() > REVIEW_INTERVAL;
        if self.is_starved && self.out.values().any(is_unwanted) {
            self.recall_if(|_, _, loan| is_unwanted(loan));
            self.spurned = Some(Instant::now());
        }
    }

    fn recall_if(&mut self, is_due: impl Fn(&SolveHandle, Lease, &Loan) -> bool) {
        let task = self.task;
        for (lease, loan) in self.out.extract_if(|&lease, loan| is_due(task, lease, loan)) {
            task.recall(lease);
            self.unclaimed -= usize::from(!loan.is_claimed);
        }
    }
}

impl Drop for Loans<'_> {
    fn drop(&mut self) {
        self.out.keys().for_each(|&lease| self.task.recall(lease));
    }
}
