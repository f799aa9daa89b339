//! Decides what the next lines of a batch are: a puzzle, a part of one, a header or a title.

use std::collections::HashSet;
use std::io::{self, BufRead};

use itertools::Itertools;

use super::array::Array;
use super::header::{self, Header};
use super::item::{Item, ItemReader};
use super::lines::{Line, Lines};
use super::preamble::Preamble;
use super::{fields, grids, positional};
use crate::notation::label::{self, BoardRole, Field};
use crate::notation::limits::{MAX_LINE_BYTES, MAX_NOTES};
use crate::notation::options::GoalInput;
use crate::notation::reader::{OVERRIDDEN, unclear_goal};
use crate::notation::record::Record;
use crate::notation::source::{Source, is_gap, quote, values};
use crate::notation::{drawing, is_drawn_word, title};
use crate::puzzle::Content;

pub(crate) struct Items<'a, R> {
    reader: ItemReader<'a>,
    lines: Lines<R>,
    header: Option<Header>,
    /// The first puzzle decides it.
    form: Option<Form>,
    /// Whether a puzzle has come with its own goal.
    has_goals: bool,
    has_skipped_prose: bool,
    preamble: Option<Preamble>,
    array: Option<Array>,
    notes: Vec<String>,
    /// The notes made lately, without their lines and columns.
    recent_notes: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// One puzzle on each line, which is answered without waiting for the next.
    Lines,
    Grids,
}

impl<R: BufRead> Iterator for Items<'_, R> {
    type Item = io::Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut item = loop {
            if let Some(item) = self.array.as_mut().and_then(|array| array.next_item(&self.reader))
            {
                break item;
            }
            self.array = None;
            let Some(length) = self.lines.record_length(0) else {
                return self.lines.error.take().map(Err).or_else(|| self.end_preamble().map(Ok));
            };
            let line = self.lines.joined(length);
            if let Some(preamble) = self.preamble_in(&line) {
                self.lines.skip(1);
                self.note(&line, "read this line as the count or the size of the boards");
                // A count may be followed by boards that each have a line with their size.
                self.preamble.take_if(|earlier| earlier.boards == 0);
                let fault = self.end_preamble();
                self.preamble = Some(preamble);
                if fault.is_some() {
                    return fault.map(Ok);
                }
            } else if let Some(item) = self.step(line, length) {
                break item;
            }
        };
        if let Some(preamble) = &mut self.preamble {
            preamble.count(&mut item.reading);
        }
        self.add_notes(std::mem::take(&mut item.notes));
        Some(Ok(Item { notes: self.take_notes(), ..item }))
    }
}

impl<'a, R: BufRead> Items<'a, R> {
    pub(super) fn new(reader: ItemReader<'a>, lines: Lines<R>) -> Self {
        Self {
            reader,
            lines,
            header: None,
            form: None,
            has_goals: false,
            has_skipped_prose: false,
            preamble: None,
            array: None,
            notes: Vec::new(),
            recent_notes: HashSet::new(),
        }
    }

    /// The notes on what follows the last item.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// Whether a title or a comment was skipped, which might have said something of the goal.
    pub fn has_skipped_prose(&self) -> bool {
        self.has_skipped_prose
    }

    /// Takes `line`, a record of `length` lines, and any further lines of the same puzzle.
    fn step(&mut self, line: Line, length: usize) -> Option<Item> {
        if line.text.len() > MAX_LINE_BYTES {
            self.lines.skip(length);
            let id = line.text.split_once('\t').map(|(id, _)| fields::value(id));
            return Some(self.reader.read(&line.source(), Record { id, ..Record::default() }));
        }
        if grids::is_void(&line.text) {
            self.lines.skip(length);
            return None;
        }
        if self.may_have_grids(&line) {
            if let Some(item) = self.drawing() {
                return Some(item);
            }
            let role = grids::role(&line.text);
            if role == Some(BoardRole::Goal) {
                return self.shared_goal();
            }
            if let Some(item) = self.grid(&line, role.is_some()) {
                return Some(item);
            }
        }
        self.lines.skip(length);
        if self.form.is_none() {
            self.array = Array::new(&line, &self.reader);
        }
        if self.array.is_some() || self.take_header(&line) {
            return None;
        }
        self.single_line(&line)
    }

    fn may_have_grids(&self, line: &Line) -> bool {
        self.header.is_none() && !self.reader.with_moves && line.text.len() <= MAX_LINE_BYTES
    }

    fn take_header(&mut self, line: &Line) -> bool {
        if let Some(header) = &self.header {
            let is_repeated = header.line == line.text;
            if is_repeated {
                self.note(line, "skipped the repeated header");
            }
            return is_repeated;
        }
        if self.form.is_none() {
            // A header in a comment counts only where ignoring it could give the wrong goal.
            let counts = |header: &Header| !is_comment(&line.text) || header.has(Field::Goal);
            self.header = Header::read(&line.text).filter(counts);
        }
        self.header.is_some()
    }

    /// Reads a record that stands alone: a puzzle, a title or a comment.
    fn single_line(&mut self, line: &Line) -> Option<Item> {
        let (source, text, options) = (line.source(), &*line.text, &self.reader.options);
        let is_first = self.form.is_none() && self.header.is_none();
        // With the goal `first`, that line is the solved board, which many lists begin with.
        let is_told =
            options.format.is_some() || matches!(options.goal, Some(GoalInput::Text("first")));
        if is_first && !is_told && header::is_numbered(text) {
            self.form = Some(Form::Lines);
            let readings = [("a header", "put # before it"), ("a board", "give --format flat")];
            return Some(self.reader.refuse(&source, source.ambiguous(text, readings)));
        }
        let item = self.line_item(&source);
        let is_title = || match self.form {
            _ if grids::role(text).is_some() && !text.contains(|c: char| c.is_ascii_digit()) => {
                true
            }
            None => is_first && header::is_title(text),
            Some(Form::Grids) => title::is_title(text),
            Some(Form::Lines) => false,
        };
        // A drawing may begin with a wall, but no comment begins with a drawing.
        let is_drawn = match self.reader.options.pieces {
            Some(pieces) if pieces.are_rigid() && !drawing::is_text(text) => text.contains('/'),
            _ => values(text).take(3).any(is_drawn_word) && !text.starts_with("# "),
        };
        let kind = if is_comment(text) && !begins_with_wall(&item) && !is_drawn {
            "comment"
        } else if item.reading.is_err()
            && !is_drawn
            && !source.is_ambiguous()
            && !text.contains('{')
            && is_title()
        {
            "title"
        } else {
            self.form = self.form.or(item.reading.is_ok().then_some(Form::Lines));
            return Some(item);
        };
        self.has_skipped_prose = true;
        if label::describes_a_goal(text) {
            self.reader.unclear_goal = Some(unclear_goal(&source, text));
        }
        self.note(line, &format!("skipped the {kind} {}", quote(text.trim())));
        None
    }

    fn line_item(&mut self, source: &Source) -> Item {
        let (shape, with_moves) = (self.reader.options.shape.as_ref(), self.reader.with_moves);
        let record = self.reader.object(source).unwrap_or_else(|| match &self.header {
            Some(header) => header.record(source, shape, with_moves),
            None => positional::record(source, shape, with_moves, self.has_goals),
        });
        self.has_goals |= record.goal.is_some();
        self.reader.read(source, record)
    }

    /// Takes a labelled goal that no start came before. It holds for the starts below it.
    fn shared_goal(&mut self) -> Option<Item> {
        let end = self.lines.end_of_labelled_board(0, self.reader.options.shape.as_ref());
        let goal = self.lines.joined(end);
        self.lines.skip(end);
        if self.form.is_some() && self.reader.shared_goal.is_none() {
            let readings = [
                ("the goal of the board above", "write `Start:` before that"),
                ("the goal of those below", "give it with --goal"),
            ];
            let source = goal.source();
            return Some(self.reader.refuse(&source, source.ambiguous(&goal.text, readings)));
        }
        match self.reader.options.goal {
            Some(_) => self.note(&goal, OVERRIDDEN),
            None => self.note(&goal, "read this as the goal of the boards below it"),
        }
        self.reader.shared_goal = Some(goal.text);
        None
    }

    /// Reads the puzzle that begins with `line`, if it has a labelled goal or takes several lines.
    fn grid(&mut self, line: &Line, is_labelled: bool) -> Option<Item> {
        if !is_labelled && !self.may_be_row(line) {
            return None;
        }
        let shape = self.reader.options.shape.as_ref();
        let mut end = match is_labelled {
            true => self.lines.end_of_labelled_board(0, shape),
            false => self.lines.end_of_board(0, shape),
        };
        let goal = self.lines.goal_label(end).filter(|_| self.reader.shared_goal.is_none());
        if let Some(goal) = goal {
            end = self.lines.end_of_labelled_board(goal, shape);
        }
        let joined = self.lines.joined(end);
        let source = joined.source();
        let mut item = self.reader.read_whole(&source);
        let rows = joined.text.lines().filter(|row| !grids::is_void(row)).collect_vec();
        let is_one_puzzle = match rows[..] {
            _ if goal.is_some() => true,
            _ if is_labelled && self.has_goals && self.reader.options.goal.is_none() => {
                item.reading =
                    Err(source.error(&joined.text, "this start has no goal, unlike those above"));
                true
            }
            [_] => false,
            [first, ..] if is_comment(first) => {
                begins_with_wall(&item) && !rows.iter().all(|it| is_comment(it))
            }
            [_, _] => item.reading.is_ok() && !is_labelled,
            // A faulty line must not swallow the sound ones after it.
            _ => item.reading.is_ok() || rows[1..].iter().all(|&row| !self.is_line_puzzle(row)),
        };
        if !is_one_puzzle {
            return None;
        }
        self.has_goals |= goal.is_some();
        self.lines.skip(end);
        self.form.get_or_insert(Form::Grids);
        Some(item)
    }

    /// Reads blocks or cars that have a line for each row, and a labelled goal below them.
    fn drawing(&mut self) -> Option<Item> {
        let options = &self.reader.options;
        let may_be_drawn = match options.pieces {
            _ if self.form == Some(Form::Lines) => false,
            Some(pieces) => pieces.are_rigid(),
            None => {
                options.shape.is_none() && self.lines.peek(0).is_some_and(drawing::is_lettered_row)
            }
        };
        if !may_be_drawn {
            return None;
        }
        let mut end = Some(self.lines.end_of_drawing(0)).filter(|&rows| rows > 1)?;
        if options.pieces.is_none() && !drawing::resembles_drawing(&self.lines.joined(end).text) {
            return None;
        }
        if let Some(label) = self.lines.goal_label(end) {
            let line = self.lines.peek(label).unwrap_or_default();
            let has_value =
                line.split_once([':', '=']).is_some_and(|(_, it)| values(it).next().is_some());
            end = if has_value { label + 1 } else { self.lines.end_of_drawing(label + 1) };
        }
        let joined = self.lines.joined(end);
        self.lines.skip(end);
        self.form = Some(Form::Grids);
        Some(self.reader.read_whole(&joined.source()))
    }

    /// Whether it is worth waiting for the next line.
    fn may_be_row(&self, line: &Line) -> bool {
        let is_row = self.form != Some(Form::Lines) && grids::row(&line.text).is_some();
        is_row && (self.form == Some(Form::Grids) || !self.is_line_puzzle(&line.text))
    }

    /// Whether a line is a puzzle and no row. `1 2 3 0` may also begin a 15-puzzle.
    fn is_line_puzzle(&self, line: &str) -> bool {
        let (source, shape) = (Source::new(line), self.reader.options.shape.as_ref());
        let is_short = shape.is_none() && grids::row(line).is_some_and(|row| row.len() <= 4);
        let record = positional::record(&source, shape, false, false);
        (!is_short || record.id.is_some()) && self.reader.read(&source, record).reading.is_ok()
    }

    fn preamble_in(&mut self, line: &Line) -> Option<Preamble> {
        if self.form == Some(Form::Lines) || !self.may_have_grids(line) {
            return None;
        }
        let is_puzzle = || self.reader.is_puzzle(&line.text) || self.is_line_puzzle(&line.text);
        let preamble = Preamble::new(line).filter(|_| line.text.trim() == "0" || !is_puzzle())?;
        let is_preamble = match self.lines.next_filled(1) {
            Some(next) => !preamble.is_row_above(self.lines.peek(next)?),
            // Judges end their input with 0.
            None => self.form.is_some(),
        };
        is_preamble.then_some(preamble)
    }

    /// An item for the latest preamble, if it was wrong.
    fn end_preamble(&mut self) -> Option<Item> {
        let preamble = self.preamble.take()?;
        Some(self.reader.refuse(&preamble.line.source(), preamble.check().err()?))
    }

    fn note(&mut self, line: &Line, remark: &str) {
        let source = line.source();
        source.note(&line.text, remark);
        self.add_notes(source.take_notes());
    }

    fn add_notes(&mut self, notes: Vec<String>) {
        if self.recent_notes.len() > 10 * MAX_NOTES {
            self.recent_notes.clear();
        }
        for note in notes {
            let remark = note.split_once(": ").map_or(&*note, |(_, remark)| remark);
            if self.notes.len() < MAX_NOTES && self.recent_notes.insert(remark.to_owned()) {
                self.notes.push(note);
            }
        }
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start_matches(is_gap).starts_with('#')
}

/// Whether a leading `#` was read as the first cell, and the item has no id such as `#1`.
fn begins_with_wall(item: &Item) -> bool {
    let first_cell = item.reading.as_ref().map(|parsed| parsed.puzzle.start().cells()[0]);
    let is_hash = item.notes.iter().any(|note| note.contains("read `#`"));
    matches!(first_cell, Ok(Content::Fixed | Content::Blank))
        && is_hash
        && !item.id.starts_with('#')
}
