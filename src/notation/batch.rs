//! Batches: one puzzle a line, as `board`, `id, board` or `id, expected length, board`.

use std::io::{self, BufRead};

use itertools::Itertools;

use super::encoding::Lines;
use super::options::ReadOptions;
use super::parsed::ParsedPuzzle;
use super::reader::read_one;
use super::source::{
    Source, is_closing, is_gap, is_opening, is_quote, is_space, offset, quote, raw_lines,
    ungrouped_values, values,
};
use super::{cell, title};
use crate::notation::limits::MAX_LINE_BYTES;
use crate::puzzle::Invalid;
use crate::puzzle::limits::MAX_CELLS;

/// Names of columns that mark a first line as a header.
const HEADINGS: [&str; 9] =
    ["id", "name", "length", "board", "puzzle", "tiles", "state", "start", "moves"];

/// Reads a batch line by line, so that it may be endless.
#[derive(Default)]
pub(crate) struct BatchReader<'a> {
    options: ReadOptions<'a>,
    with_moves: bool,
    line_number: u64,
    has_begun: bool,
    notes: Vec<String>,
    last_notes: Vec<String>,
}

/// One line of a batch. A bad line is an item too, so that it gets its answer.
#[derive(Debug)]
pub(crate) struct Item {
    pub id: String,
    pub expected: Option<Expected>,
    pub reading: Result<ParsedPuzzle, Invalid>,
    /// The last field, in a batch of move lists.
    pub moves: String,
    /// What was skipped or assumed since the item before.
    pub notes: Vec<String>,
}

/// What a batch says that the answer will be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    Length(u64),
    Unsolvable,
}

impl<'a> BatchReader<'a> {
    pub fn new(options: ReadOptions<'a>) -> Self {
        Self { options, ..Self::default() }
    }

    /// Each line ends with one more field, a move list.
    pub fn with_moves(self) -> Self {
        Self { with_moves: true, ..self }
    }

    /// The items of a stream, each as soon as it has arrived.
    pub fn items(mut self, input: impl BufRead) -> impl Iterator<Item = io::Result<Item>> {
        Lines::new(input).filter_map(move |line| {
            let item = line.map(|line| self.read(&line)).transpose()?;
            Some(item.map(|item| Item { notes: self.take_notes(), ..item }))
        })
    }

    /// Reads the next line. Comments, empty lines and a header are no items.
    pub fn read(&mut self, line: &str) -> Option<Item> {
        self.line_number += 1;
        if line.trim_start_matches(is_gap).chars().next().is_none_or(|first| first == '#') {
            return None;
        }
        let source = Source::new(line).starting_on_line(self.line_number);
        if !self.has_begun && is_header(line) {
            source.note(line, format!("skipped the title {}", quote(line.trim())));
            self.notes = source.take_notes();
            return None;
        }
        self.has_begun = true;

        let mut item = self.item(&source, line);
        // An empty last field is no moves, unless it only follows a closing separator.
        if self.with_moves && item.moves.chars().all(is_gap) && item.reading.is_err() {
            let trimmed = self.item(&source, line.trim_end_matches(is_gap));
            if trimmed.reading.is_ok() {
                item = trimmed;
            }
        }
        // A note on the goal comes with every item, and is worth making once.
        if let Ok(ParsedPuzzle { notes, .. }) = &item.reading
            && *notes != self.last_notes
        {
            self.last_notes.clone_from(notes);
            self.notes.clone_from(notes);
        }
        Some(item)
    }

    fn item<'t>(&self, source: &Source<'t>, line: &'t str) -> Item {
        let (puzzle, moves) = match self.with_moves.then(|| split_moves(line)).flatten() {
            Some((puzzle, moves)) => (puzzle, Some(moves)),
            None => (line, None),
        };
        let (labels, board) = self.split_labels(puzzle);
        let id = labels.first().map(|id| bare(id)).filter(|id| !id.is_empty());
        let expected = labels.get(1).map_or(Ok(None), |text| expected(source, bare(text)));
        let reading = match &expected {
            _ if source.len() > MAX_LINE_BYTES => {
                let problem = format!("the line is over the limit of {MAX_LINE_BYTES} bytes");
                Err(source.error(line, problem))
            }
            _ if self.with_moves && moves.is_none() => {
                Err(source.error(line, "expected a board, a tab, and the moves"))
            }
            Err(error) => Err(error.clone()),
            Ok(_) => read_one(source, board, &self.options),
        };
        Item {
            id: id.map_or_else(|| self.line_number.to_string(), printable),
            expected: expected.unwrap_or_default(),
            reading,
            moves: moves.unwrap_or_default().to_owned(),
            notes: Vec::new(),
        }
    }

    /// What was skipped since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// The id and the expected length, as far as the line has them, and the board.
    fn split_labels<'t>(&self, line: &'t str) -> (Vec<&'t str>, &'t str) {
        let line = line.trim_end_matches(is_space);
        let separator = separator(line);
        let mut fields = fields(line, separator).take(MAX_CELLS + 3).collect_vec();
        while fields.pop_if(|field| bare(field).is_empty()).is_some() {}
        let Some(&last) = fields.last() else { return (fields, line) };

        let is_board = |field: &str| {
            ungrouped_values(field).nth(1).is_some() || (bare(field).len() > 3 && !is_word(field))
        };
        let has_cells = |field: &str| values(field).filter_map(cell::parse).nth(1).is_some();
        let labelled = separator == '\t' || (is_board(last) && !has_cells(fields[0]));
        if fields.len() <= 3 && labelled {
            fields.pop();
            return (fields, last);
        }
        // One cell a field: only the count can tell labels from cells.
        let fits = |cells: usize| match &self.options.shape {
            Some(shape) => cells == shape.cell_count(),
            None => cells >= 4 && cells.isqrt().pow(2) == cells,
        };
        let may_be_label = separator == '\t' || cell::parse(bare(fields[0])).is_none();
        let labels = (0..fields.len().min(3)).find(|labels| fits(fields.len() - labels));
        let labels = labels.filter(|_| may_be_label).unwrap_or(0);
        let board = &line[offset(line, fields[labels])..];
        fields.truncate(labels);
        (fields, board)
    }
}

/// Whether the text begins with two lines that are each a puzzle, or is one such line.
pub(super) fn is_batch(text: &str, options: &ReadOptions) -> bool {
    let mut reader = BatchReader::new(options.clone());
    let items = raw_lines(text).take(100).filter_map(|line| reader.read(line));
    let are_puzzles: Vec<bool> = items.take(2).map(|item| item.reading.is_ok()).collect();
    matches!(are_puzzles[..], [true] | [true, true])
}

fn is_word(field: &str) -> bool {
    title::is_word(bare(field))
}

fn is_header(line: &str) -> bool {
    let filled = || fields(line, separator(line)).map(bare).filter(|field| !field.is_empty());
    let is_heading = |field: &str| {
        let mut words = field.split(|c: char| !c.is_alphabetic());
        words.any(|word| HEADINGS.iter().any(|heading| heading.eq_ignore_ascii_case(word)))
    };
    let ends_in_prose = filled().last().is_some_and(title::is_title);
    let is_alone = filled().nth(1).is_none();
    ends_in_prose && !line.contains('[') && (is_alone || filled().any(is_heading))
}

/// Spreadsheets save with commas or semicolons in place of tabs.
fn separator(line: &str) -> char {
    ['\t', ';'].into_iter().find(|&separator| line.contains(separator)).unwrap_or(',')
}

/// Cuts at each separator that is outside quotes and brackets. A tab always cuts.
fn fields(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut depth, mut quoted) = (0_usize, false);
    line.split(move |c| {
        match c {
            '"' => quoted = !quoted,
            _ if is_opening(c) => depth += 1,
            _ if is_closing(c) => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == separator && (c == '\t' || (depth == 0 && !quoted))
    })
}

fn split_moves(line: &str) -> Option<(&str, &str)> {
    let moves = fields(line, separator(line)).skip(1).last()?;
    Some((&line[..offset(line, moves) - 1], moves))
}

fn bare(field: &str) -> &str {
    let field = field.trim_matches(is_space);
    let inner = field.strip_prefix(is_quote).and_then(|inner| inner.strip_suffix(is_quote));
    inner.map_or(field, |inner| inner.trim_matches(is_space))
}

/// An id is printed again, in a table or on a terminal, where it must stay text.
fn printable(id: &str) -> String {
    id.replace(char::is_control, "\u{fffd}")
}

fn expected(source: &Source, text: &str) -> Result<Option<Expected>, Invalid> {
    match (text, cell::whole_number(text)) {
        (_, Some(length)) => Ok(Some(Expected::Length(length))),
        ("" | "-" | "?", _) => Ok(None),
        _ if text == "-1" || text.eq_ignore_ascii_case("unsolvable") => {
            Ok(Some(Expected::Unsolvable))
        }
        _ => Err(source.error(text, format!("{} is not a length or `unsolvable`", quote(text)))),
    }
}
