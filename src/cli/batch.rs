//! Batches: many items at work at once, and their answers in the order of the input.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use futures::StreamExt;
use futures::executor::block_on;
use futures::stream::FuturesUnordered;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::console::{self, ProgressLine, say, say_notes};
use super::exit::{Exit, InvalidInput};
use super::input::Input;
use super::text;
use crate::cli::limits::{
    MAX_HELD_BYTES, MAX_READ_AHEAD_BYTES, QUICK_ITEM, QUICK_ITEMS_PER_SLOW_ITEM,
};
use crate::notation::{BatchReader, Expected, Item, ParsedPuzzle};
use crate::puzzle::Invalid;

/// What a command does with each item of a batch.
pub(super) trait BatchCommand {
    type Answer;

    /// An invalid item is an error that [`InvalidInput`] knows. Any other error ends the batch.
    async fn answer_item(
        &self,
        id: &str,
        parsed: ParsedPuzzle,
        moves: String,
    ) -> anyhow::Result<Self::Answer>;

    /// About how many bytes an answer holds on the heap.
    fn heap_bytes(answer: &Self::Answer) -> usize;

    /// Writes an item's line, and says on stderr whatever needs explaining.
    fn write(
        &self,
        out: &mut impl Write,
        label: &ItemHeader,
        answer: Self::Answer,
    ) -> io::Result<Exit>;

    fn write_invalid(&self, out: &mut impl Write, id: &str, reason: &str) -> io::Result<()>;
}

/// What names an item, and what its answer is checked against. It prints as the id in a message.
pub(super) struct ItemHeader {
    pub id: String,
    expected: Option<Expected>,
}

impl fmt::Display for ItemHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::in_message(&self.id))
    }
}

impl ItemHeader {
    /// Compares the expected length with what is proven: the shortest length lies within these
    /// bounds. No lower bound means that the puzzle is unsolvable.
    pub fn check(&self, at_least: Option<u64>, at_most: Option<u64>) -> Exit {
        let truth = match (self.expected, at_least, at_most) {
            (Some(Expected::Length(_)), None, _) => "the puzzle is unsolvable".to_owned(),
            (Some(Expected::Length(length)), Some(bound), _) if length < bound => {
                format!("it takes at least {bound}")
            }
            (Some(Expected::Length(length)), _, Some(found)) if length > found => {
                format!("{found} will do")
            }
            (Some(Expected::Unsolvable), _, Some(found)) => format!("{found} will do"),
            _ => return Exit::Done,
        };
        let expected = match self.expected {
            Some(Expected::Length(length)) => console::counted(length, "move"),
            _ => "no number of moves".to_owned(),
        };
        say!("{self}: expected {expected}, but {truth}");
        Exit::FailedCheck
    }
}

/// Answers every item of `input`, with `concurrency` of them at work even when they are slow.
pub(super) async fn run<C: BatchCommand>(
    command: &C,
    input: Input,
    reader: BatchReader<'static>,
    concurrency: usize,
    interrupted: &CancellationToken,
) -> anyhow::Result<Exit> {
    let mut items = read_ahead(input, reader);
    let (mut admission, mut running) = (Admission::new(concurrency), FuturesUnordered::new());
    let (mut held, mut held_bytes) = (BTreeMap::new(), 0);
    let (mut admitted, mut printed, mut is_open) = (0_u64, 0, true);
    let (mut out, mut exit, progress) = (console::results(), Exit::Done, ProgressLine);

    while is_open || !running.is_empty() {
        tokio::select! {
            biased;
            () = interrupted.cancelled(), if is_open => {
                is_open = false;
                if !(items.is_closed() && items.is_empty()) {
                    say!("interrupted: the rest of the batch has no answers");
                    exit = Exit::Interrupted;
                }
            }
            item = items.recv(), if is_open && admission.has_room() && held_bytes < MAX_HELD_BYTES => {
                match item.transpose().context("cannot read the batch")? {
                    Some((item, _room)) => running.push(answer(command, admitted, item)),
                    None => { is_open = false; continue }
                }
                admission.start(admitted);
                admitted += 1;
            }
            Some(answered) = running.next() => {
                let answered: Answered<C> = answered?;
                admission.end(answered.index);
                held_bytes += answered.heap_bytes();
                held.insert(answered.index, answered);
                while let Some(answered) = held.remove(&printed) {
                    held_bytes -= answered.heap_bytes();
                    exit = exit.max(answered.write(command, &mut out)?);
                    printed += 1;
                }
                let done = printed + held.len() as u64;
                let total = items.is_closed().then(|| admitted + items.len() as u64);
                show_progress(&progress, done, total);
            }
            // This branch comes last, so the output is flushed only when no answer is ready.
            () = tokio::task::yield_now(), if !out.buffer().is_empty() => out.flush()?,
        }
    }
    out.flush()?;
    if admitted == 0 && exit == Exit::Done {
        return Err(Invalid::new("the batch has no puzzle").into());
    }
    Ok(exit)
}

/// The total is known only once the input has ended.
fn show_progress(line: &ProgressLine, done: u64, total: Option<u64>) {
    line.show(total.map(|total| done as f64 / total as f64), || match total {
        Some(total) => format!("{done} of {total} answered"),
        None => format!("{done} answered"),
    });
}

/// Reads on a thread of its own, since a pipe may keep its next line for any time. Each item
/// comes with its share of [`MAX_READ_AHEAD_BYTES`].
fn read_ahead(
    input: Input,
    reader: BatchReader<'static>,
) -> mpsc::UnboundedReceiver<io::Result<(Item, OwnedSemaphorePermit)>> {
    let (sender, receiver) = mpsc::unbounded_channel();
    let room = Arc::new(Semaphore::new(MAX_READ_AHEAD_BYTES as usize));
    let with_room = move |item: Item| {
        let bytes = bytes_of(&item).min(MAX_READ_AHEAD_BYTES as usize) as u32;
        (item, block_on(room.clone().acquire_many_owned(bytes)).expect("it is never closed"))
    };
    std::thread::spawn(move || {
        let mut items = reader.items(input.reader);
        items.try_for_each(|item| sender.send(item.map(&with_room)).ok());
        say_notes(&items.take_notes());
    });
    receiver
}

fn bytes_of(item: &Item) -> usize {
    let start = item.reading.as_ref().map_or(0, |it| size_of_val(it.puzzle.start().cells()));
    size_of::<Item>() + item.id.len() + item.moves.len() + 2 * start
}

struct Answered<C: BatchCommand> {
    index: u64,
    label: ItemHeader,
    answer: Result<C::Answer, InvalidInput>,
}

async fn answer<C: BatchCommand>(
    command: &C,
    index: u64,
    item: Item,
) -> anyhow::Result<Answered<C>> {
    let Item { id, expected, reading, moves, notes } = item;
    say_notes(&notes);
    let answer = async { command.answer_item(&id, reading?, moves).await };
    let answer = match answer.await {
        Ok(answer) => Ok(answer),
        Err(error) => Err(InvalidInput::of(&error).ok_or(error)?),
    };
    Ok(Answered { index, label: ItemHeader { id, expected }, answer })
}

impl<C: BatchCommand> Answered<C> {
    fn heap_bytes(&self) -> usize {
        let answer = self.answer.as_ref().map_or_else(|refusal| refusal.0.len(), C::heap_bytes);
        size_of::<Self>() + self.label.id.len() + answer
    }

    fn write(self, command: &C, out: &mut impl Write) -> io::Result<Exit> {
        match self.answer {
            Ok(answer) => command.write(out, &self.label, answer),
            Err(InvalidInput(reason)) => {
                say!("{}: invalid: {reason}", self.label);
                command.write_invalid(out, &self.label.id, &reason).map(|()| Exit::Invalid)
            }
        }
    }
}

/// Decides how many items run at once.
///
/// Quick items go many at a time, or the search threads would wait for this thread. Slow items go no more
/// than `concurrency` at a time, so that the early ones end first and their answers can be printed.
struct Admission {
    concurrency: usize,
    /// The limit while no item is slow. It grows by one with each quick item, and a slow one resets it.
    window: usize,
    started: BTreeMap<u64, Instant>,
}

impl Admission {
    fn new(concurrency: usize) -> Self {
        Self { concurrency, window: concurrency, started: BTreeMap::new() }
    }

    fn has_room(&self) -> bool {
        let any_slow = self.started.values().next().is_some_and(|at| at.elapsed() > QUICK_ITEM);
        self.started.len() < if any_slow { self.concurrency } else { self.window }
    }

    fn start(&mut self, index: u64) {
        self.started.insert(index, Instant::now());
    }

    fn end(&mut self, index: u64) {
        let was_quick = self.started.remove(&index).is_some_and(|at| at.elapsed() <= QUICK_ITEM);
        let wider = (self.window + 1).min(QUICK_ITEMS_PER_SLOW_ITEM * self.concurrency);
        self.window = if was_quick { wider } else { self.concurrency };
    }
}
