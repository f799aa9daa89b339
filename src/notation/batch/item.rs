//! One puzzle of a batch.

use crate::notation::json;
use crate::notation::limits::MAX_LINE_BYTES;
use crate::notation::options::{GoalInput, ReadOptions};
use crate::notation::parsed::ParsedPuzzle;
use crate::notation::reader::read_record;
use crate::notation::record::{Expected, Record, Value};
use crate::notation::source::Source;
use crate::puzzle::{Goal, Invalid};

/// A faulty puzzle is an item too, so that it gets its answer.
#[derive(Debug)]
pub(crate) struct Item {
    /// Exactly as written; by default, the number of the line.
    pub id: String,
    pub expected: Option<Expected>,
    pub reading: Result<ParsedPuzzle, Invalid>,
    /// In a batch of move lists, the text of this one.
    pub moves: String,
    /// What was skipped or assumed since the item before, without repeating earlier notes.
    pub notes: Vec<String>,
}

/// Makes items of records, once it is known where each begins and ends.
pub(super) struct ItemReader<'a> {
    pub options: ReadOptions<'a>,
    pub with_moves: bool,
    /// The text of a goal that stands above the starts, and holds until the next such goal.
    pub shared_goal: Option<String>,
    /// The error for puzzles without a goal, once a title or a comment has described one.
    pub unclear_goal: Option<Invalid>,
}

impl ItemReader<'_> {
    pub fn read(&self, source: &Source, record: Record) -> Item {
        let line = source.text();
        let mut options = self.options.clone();
        if record.goal.is_none() && options.goal.is_none() {
            options.goal = self.shared_goal.as_deref().map(GoalInput::Text);
        }
        let expected = record.expected.as_ref().map_or(Ok(None), |it| Expected::read(source, it));
        let reading = if line.len() > MAX_LINE_BYTES {
            Err(source.error(line, format!("the line is over the limit of {MAX_LINE_BYTES} bytes")))
        } else if self.with_moves && record.moves.is_none() && record.fault.is_none() {
            Err(source.error(line, "expected a board, a tab, and the moves"))
        } else {
            expected.clone().and_then(|_| read_record(source, &record, &options))
        };
        let is_default = |it: &ParsedPuzzle| {
            Goal::Last.board_for(it.puzzle.start()).as_ref() == Ok(it.puzzle.goal())
        };
        let unclear =
            self.unclear_goal.as_ref().filter(|_| record.goal.is_none() && options.goal.is_none());
        let reading = match (reading, unclear) {
            (Ok(puzzle), Some(error)) if is_default(&puzzle) => Err(error.clone()),
            (reading, _) => reading,
        };
        let id = record.id.filter(|id| !id.text.is_empty());
        if let Some(id) = id.as_ref().filter(|id| id.text.contains(char::REPLACEMENT_CHARACTER)) {
            source.note(id.span, "an id has bytes that are not UTF-8; save the file as UTF-8");
        }
        Item {
            id: id.map_or_else(|| source.line_and_column(line).0.to_string(), |id| id.text.into()),
            expected: expected.unwrap_or_default(),
            reading,
            moves: record.moves.map(|moves| moves.text.into()).unwrap_or_default(),
            notes: source.take_notes(),
        }
    }

    /// Reads all of `source` as one puzzle, with no id or other fields.
    pub fn read_whole(&self, source: &Source) -> Item {
        self.read(source, Record { start: Some(Value::plain(source.text())), ..Record::default() })
    }

    pub fn is_puzzle(&self, text: &str) -> bool {
        self.read_whole(&Source::new(text)).reading.is_ok()
    }

    pub fn refuse(&self, source: &Source, fault: Invalid) -> Item {
        self.read(source, Record { fault: Some(fault), ..Record::default() })
    }

    /// The fields of a JSON object, if the text is one.
    pub fn object<'t>(&self, source: &Source<'t>) -> Option<Record<'t>> {
        Some(match json::members(source, source.text()) {
            Ok(members) => Record::of_members(source, &members?, self.with_moves),
            Err(error) => Record { fault: Some(error), ..Record::default() },
        })
    }
}
