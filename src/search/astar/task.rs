//! Runs a search coroutine, and the helpers that it invites, on whichever threads come by.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::context::{Invitation, SearchContext};
use crate::runtime::coroutine::Coroutine;
use crate::runtime::{Reservation, SliceStatus, TimeSlice};

/// A helper's buffers: a few vectors over the cells, and a list of moves.
const HELPER_BYTES_PER_CELL: u64 = 64;

pub(crate) struct SearchTask {
    /// The coroutines that no thread is running. They take turns, since each may hold some work.
    parked: Mutex<VecDeque<Participant>>,
    /// How many coroutines have not ended.
    unfinished: AtomicUsize,
    invitation: Arc<Mutex<Option<Invitation>>>,
    helper_context: SearchContext,
    /// The search's output: the reservation for the path that it found, which outlives it.
    _path_memory: Arc<OnceLock<Reservation>>,
}

/// The search itself, or a helper.
struct Participant {
    coroutine: Coroutine<()>,
    is_paused: Arc<AtomicBool>,
    _reservation: Option<Reservation>,
}

impl SearchTask {
    pub fn new<F>(context: SearchContext, search: impl FnOnce(SearchContext) -> F) -> Self
    where
        F: Future<Output = Reservation> + Send + 'static,
    {
        let (invitation, is_paused) = (context.invitation.clone(), context.is_paused.clone());
        let (helper_context, path_memory) = (context.fork(), Arc::new(OnceLock::new()));
        let (search, output) = (search(context), path_memory.clone());
        let coroutine = Coroutine::new(async move { drop(output.set(search.await)) });
        Self {
            parked: Mutex::new([Participant { coroutine, is_paused, _reservation: None }].into()),
            unfinished: AtomicUsize::new(1),
            invitation,
            helper_context,
            _path_memory: path_memory,
        }
    }

    /// Works until the slice is over. It is `Idle` if every coroutine is paused or taken by another
    /// thread, and `Finished` if all had ended before the call.
    pub fn advance(&self, slice: &TimeSlice) -> SliceStatus {
        for _ in 0..self.unfinished.load(SeqCst) {
            let parked = self.parked.lock().pop_front();
            let Some(participant) = parked.or_else(|| self.new_helper()) else { break };
            if self.run(participant, slice) {
                return SliceStatus::Worked;
            }
        }
        if self.unfinished.load(SeqCst) == 0 { SliceStatus::Finished } else { SliceStatus::Idle }
    }

    /// Runs a coroutine until it pauses or ends, or the slice is over. False if it paused at once.
    fn run(&self, mut participant: Participant, slice: &TimeSlice) -> bool {
        let mut has_worked = false;
        while participant.coroutine.resume().is_pending() {
            let is_paused = participant.is_paused.load(Relaxed);
            has_worked |= !is_paused;
            if is_paused || slice.is_over() {
                self.parked.lock().push_back(participant);
                return has_worked;
            }
        }
        drop(participant);
        self.unfinished.fetch_sub(1, SeqCst);
        true
    }

    fn new_helper(&self) -> Option<Participant> {
        let (invitation, context) = (self.invitation.lock(), self.helper_context.fork());
        let start = invitation.as_ref()?;
        let bytes = HELPER_BYTES_PER_CELL * context.grid.cells().len() as u64;
        let (reservation, is_paused) = (context.try_reserve(bytes)?, context.is_paused.clone());
        self.unfinished.fetch_add(1, SeqCst);
        Some(Participant { coroutine: start(context), is_paused, _reservation: Some(reservation) })
    }
}
