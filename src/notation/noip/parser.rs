//! The judge's format: a header `rows columns queries`, the rows of the board, and the queries.
//!
//! Each of those is a record, and normally has a line of its own. The header says how many values
//! follow, so the text can also be read when line ends are missing, provided that the count is exact.
//!
//! A line may hold several records, but one that ends within a record is a typing error. The
//! exception is a text whose first line goes on after the header: it has been joined and perhaps
//! wrapped again, so its line ends mean nothing.

use serde::{Deserialize, Serialize};

use super::lexer::{TextPosition, ValueLexer, ValueSink};
use crate::notation::cell::whole_number;
use crate::notation::source::quote;
use crate::puzzle::Invalid;

/// Which cells of a Huarong Dao board are movable, in row-major order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WallMap {
    pub rows: usize,
    pub columns: usize,
    pub movable: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct JudgeQuery {
    pub line: u64,
    /// Row and column of blank, piece and target, from 0. A coordinate that no board has is `u32::MAX`.
    pub positions: [[u32; 2]; 3],
}

/// A text that has been read to its end and found valid.
#[derive(Debug)]
pub(crate) struct JudgeFile {
    pub walls: WallMap,
    /// Those that [`JudgeReader::take_queries`] has not taken.
    pub queries: Vec<JudgeQuery>,
    pub lacks_line_ends: bool,
    pub notes: Vec<String>,
}

/// Refuses a number of rows and columns before any memory is spent on them.
pub(crate) type SizeCheck = fn(usize, usize) -> Result<(), Invalid>;

pub(crate) struct JudgeReader {
    lexer: ValueLexer,
    parser: RecordParser,
}

impl JudgeReader {
    pub fn new(check_size: SizeCheck) -> Self {
        Self::with_header_of(3, check_size)
    }

    /// A header of two numbers announces no queries.
    pub(super) fn with_header_of(header_len: usize, check_size: SizeCheck) -> Self {
        let parser =
            RecordParser { header_len, check_size: Some(check_size), ..Default::default() };
        Self { lexer: ValueLexer::new(), parser }
    }

    /// Reads the next piece of the text, which may end anywhere.
    pub fn feed(&mut self, piece: &str) -> Result<(), Invalid> {
        self.lexer.feed(piece, &mut self.parser)
    }

    /// The queries read since the last call. None of them may be answered before [`Self::finish`]
    /// has succeeded, since only the total count confirms how the text was read.
    pub fn take_queries(&mut self) -> Vec<JudgeQuery> {
        std::mem::take(&mut self.parser.queries)
    }

    pub fn finish(mut self) -> Result<JudgeFile, Invalid> {
        let notes = self.lexer.finish(&mut self.parser)?;
        self.parser.finish(notes)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum InputPart {
    #[default]
    Header,
    Row,
    Query,
    /// All that the header announced has been read.
    None,
}

#[derive(Default)]
struct RecordParser {
    header_len: usize,
    check_size: Option<SizeCheck>,
    header: [usize; 3],
    walls: WallMap,
    coordinates: [u32; 6],
    queries: Vec<JudgeQuery>,
    query_count: usize,
    /// The record that the next value belongs to, and how many values or cells it has so far.
    kind: InputPart,
    filled: usize,
    line: Option<CurrentLine>,
    /// Just after the last value.
    end: Option<TextPosition>,
    /// The first value that should have begun a line, but does not.
    first_join: Option<TextPosition>,
    ignores_line_ends: bool,
    /// The lines that hold exactly one row.
    row_lines: usize,
    /// The lines, and the runs of digits, that have as many cells as the board has rows.
    transposed_lines: usize,
    transposed_runs: usize,
}

struct CurrentLine {
    start: TextPosition,
    first_kind: InputPart,
    /// Numbers and cells, and cells alone.
    items: usize,
    cells: usize,
}

impl ValueSink for RecordParser {
    fn value(&mut self, text: &str, at: TextPosition) -> Result<(), Invalid> {
        self.end = Some(TextPosition { column: at.column + text.len() as u64, ..at });
        if self.kind == InputPart::Row {
            return self.read_cells(text, at);
        }
        self.count_item(at);
        let not_a_number = || format!("{} is not a whole number", quote(text));
        match self.kind {
            InputPart::Header => {
                self.header[self.filled] =
                    count_of(text).ok_or_else(|| at.error(not_a_number()))?;
            }
            InputPart::Query => {
                let coordinate = coordinate_of(text).ok_or_else(|| at.error(not_a_number()))?;
                self.coordinates[self.filled] = coordinate;
            }
            _ => return Err(self.count_error(at, format!("more follows {}", self.announced()))),
        }
        self.advance(at)
    }

    fn line_end(&mut self) -> Result<(), Invalid> {
        let Some(line) = self.line.take() else { return Ok(()) };
        if line.cells == line.items {
            self.row_lines += usize::from(line.cells == self.walls.columns);
            self.transposed_lines += usize::from(line.cells == self.walls.rows);
        }
        if self.filled == 0 || self.ignores_line_ends {
            return Ok(());
        }
        let (found, columns) = (line.items, self.walls.columns);
        Err(line.start.error(match line.first_kind {
            InputPart::Header => {
                format!("expected 3 numbers (rows, columns and queries), found {found}")
            }
            InputPart::Row => format!("this row has {found} cells, but the size says {columns}"),
            _ => format!("expected 6 numbers (blank, piece and target), found {found}"),
        }))
    }
}

impl RecordParser {
    fn read_cells(&mut self, text: &str, at: TextPosition) -> Result<(), Invalid> {
        let cells = cell_digits(text).map_err(|problem| self.count_error(at, problem))?;
        self.transposed_runs += usize::from(cells.len() > 1 && cells.len() == self.walls.rows);
        for &digit in cells {
            if self.kind != InputPart::Row {
                let WallMap { rows, columns, .. } = self.walls;
                let problem = format!("{} goes on past the {rows} rows of {columns}", quote(text));
                return Err(self.count_error(at, problem));
            }
            self.count_item(at);
            self.walls.movable.push(digit == b'1');
            self.advance(at)?;
        }
        Ok(())
    }

    /// Counts a number or a cell towards its line.
    fn count_item(&mut self, at: TextPosition) {
        let new = CurrentLine { start: at, first_kind: self.kind, items: 0, cells: 0 };
        let line = self.line.get_or_insert(new);
        if self.filled == 0 && line.items > 0 && self.kind != InputPart::None {
            self.first_join.get_or_insert(at);
            self.ignores_line_ends |= line.first_kind == InputPart::Header;
        }
        line.items += 1;
        line.cells += usize::from(self.kind == InputPart::Row);
    }

    /// Counts a number or a cell towards its record, and goes on to the next if that is complete.
    fn advance(&mut self, at: TextPosition) -> Result<(), Invalid> {
        self.filled += 1;
        let [rows, columns, queries] = self.header;
        match self.kind {
            InputPart::Header if self.filled == self.header_len => {
                self.check_size.map_or(Ok(()), |check| check(rows, columns))?;
                self.walls = WallMap { rows, columns, movable: Vec::new() };
            }
            InputPart::Row if self.filled == columns => {}
            InputPart::Query if self.filled == self.coordinates.len() => {
                let [a, b, c, d, e, f] = self.coordinates;
                self.queries
                    .push(JudgeQuery { line: at.line, positions: [[a, b], [c, d], [e, f]] });
                self.query_count += 1;
            }
            _ => return Ok(()),
        }
        self.filled = 0;
        self.kind = if self.walls.movable.len() < rows * columns {
            InputPart::Row
        } else if self.query_count < queries {
            InputPart::Query
        } else {
            InputPart::None
        };
        Ok(())
    }

    fn finish(self, mut notes: Vec<String>) -> Result<JudgeFile, Invalid> {
        let ([rows, columns, queries], end) =
            (self.header, self.end.unwrap_or(TextPosition::START));
        let shortage = match self.kind {
            InputPart::Header => {
                "expected 3 numbers (rows, columns and queries), found 0".to_owned()
            }
            InputPart::Row => {
                format!(
                    "{rows} rows are announced, but {} given",
                    self.walls.movable.len() / columns
                )
            }
            InputPart::Query => {
                format!("{queries} queries are announced, but {} given", self.query_count)
            }
            InputPart::None => String::new(),
        };
        if self.kind != InputPart::None {
            return Err(self.count_error(end, shortage));
        }
        if let Some(at) = self.first_join {
            let looks_transposed =
                self.transposed_lines == columns || self.transposed_runs == columns;
            if looks_transposed && rows != columns && self.row_lines != rows {
                return Err(at.ambiguous([
                    (&format!("a {rows}x{columns} board"), "put each row on a line of its own"),
                    (&format!("a {columns}x{rows} board"), "write the number of rows first"),
                ]));
            }
            let reading = format!("read as a {rows}x{columns} board and {}", self.announced());
            notes.push(at.describe(format!("line ends are missing; {reading}")));
        }
        let lacks_line_ends = self.first_join.is_some();
        Ok(JudgeFile { walls: self.walls, queries: self.queries, lacks_line_ends, notes })
    }

    fn announced(&self) -> String {
        match self.header {
            [rows, ..] if self.header_len == 2 => format!("the {rows} rows announced"),
            [.., queries] => format!("the {queries} queries announced"),
        }
    }

    /// Without line ends, a missing or extra value shows only later, so the message says so.
    fn count_error(&self, at: TextPosition, problem: String) -> Invalid {
        let Some(TextPosition { line, column }) = self.first_join else { return at.error(problem) };
        at.error(format!(
            "{problem}. From line {line}, column {column} on, a line is too long or line ends are \
             missing, so the cause may be an earlier value that is extra, missing or run together \
             with the next"
        ))
    }
}

/// The cells of one value, as the digits `0` and `1`.
pub(super) fn cell_digits(text: &str) -> Result<&[u8], String> {
    if text.bytes().all(|byte| matches!(byte, b'0' | b'1')) {
        return Ok(text.as_bytes());
    }
    match whole_number(text) {
        Some(0) => Ok(b"0"),
        Some(1) => Ok(b"1"),
        _ => Err(format!("{} is not 1 (movable) or 0 (fixed)", quote(text))),
    }
}

pub(super) fn count_of(text: &str) -> Option<usize> {
    whole_number(text).map(|count| count.try_into().unwrap_or(usize::MAX))
}

fn coordinate_of(text: &str) -> Option<u32> {
    let from_one = match text.strip_prefix('-') {
        Some(digits) => whole_number(digits).map(|_| 0)?,
        None => text.parse().ok().or_else(|| whole_number(text))?,
    };
    Some(from_one.wrapping_sub(1).try_into().unwrap_or(u32::MAX))
}
