//! Huarong Dao as text: the input format of the NOIP 2013 contest problem, and a board on its own.

use itertools::{Either, Itertools};

use super::source::{Source, end_of, is_gap, lines, quote, raw_lines, uncommented, values};
use super::{cell, title};
use crate::puzzle::Invalid;

/// Which cells of a Huarong Dao board are movable, in row-major order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct WallMap {
    pub rows: usize,
    pub columns: usize,
    pub movable: Vec<bool>,
}

/// A board and its queries.
#[derive(Debug)]
pub(crate) struct JudgeFile {
    pub walls: WallMap,
    pub queries: Vec<JudgeQuery>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct JudgeQuery {
    pub line: usize,
    /// Row and column of blank, piece and target, from 0. A coordinate that no board has is `u32::MAX`.
    pub positions: [[u32; 2]; 3],
}

/// Reads `n m q`, then n rows of m cells, then q queries, each on its line.
pub(crate) fn read_judge(text: &str) -> Result<JudgeFile, Invalid> {
    let source = Source::new(text);
    let mut records = Records::new(&source, text);
    let [rows, columns, count] = records.numbers("rows, columns and queries", count_of)?;
    let walls = records.walls(rows, columns)?;
    let mut queries = Vec::new();
    while queries.len() < count {
        if records.is_at_end() {
            let found = queries.len();
            return Err(
                records.at_end(&format!("{count} queries are announced, but {found} given"))
            );
        }
        let [a, b, c, d, e, f] = records.numbers("blank, piece and target", coordinate_of)?;
        queries.push(JudgeQuery { line: records.line, positions: [[a, b], [c, d], [e, f]] });
    }
    records.expect_end(&format!("the {count} queries announced"))?;
    Ok(JudgeFile { walls, queries, notes: source.take_notes() })
}

/// Reads rows of `1` and `0`, on lines or between slashes, perhaps under `n m` or `n m q`.
pub(crate) fn read_walls(text: &str) -> Result<WallMap, Invalid> {
    let source = Source::new(text);
    let mut records = Records::new(&source, text);
    let first = records.peek().ok_or_else(|| source.error(text, "there is no board"))?;
    let head = values(first).take(4).map(count_of).collect::<Option<Vec<_>>>().unwrap_or_default();
    match head[..] {
        [rows, columns, queries] if queries > 0 && rows.max(columns) > 1 => {
            Ok(read_judge(text)?.walls)
        }
        [rows, columns] | [rows, columns, 0] if rows.max(columns) > 1 => {
            records.next();
            let walls = records.walls(rows, columns)?;
            records.expect_end(&format!("the {rows} rows announced")).map(|()| walls)
        }
        _ => {
            let (mut movable, mut rows) = (Vec::new(), 0);
            let columns = read_row(&source, first, &mut Vec::new())?;
            while !records.is_at_end() {
                records.row(columns, "the first has", &mut movable)?;
                rows += 1;
            }
            Ok(WallMap { rows, columns, movable })
        }
    }
}

fn count_of(text: &str) -> Option<usize> {
    cell::whole_number(text).map(|count| count.try_into().unwrap_or(usize::MAX))
}

fn coordinate_of(text: &str) -> Option<u32> {
    let from_one = match text.strip_prefix('-') {
        Some(digits) => cell::whole_number(digits).map(|_| 0)?,
        None => text.parse().ok().or_else(|| cell::whole_number(text))?,
    };
    Some(from_one.wrapping_sub(1).try_into().unwrap_or(u32::MAX))
}

/// Appends the cells of a row, spaced or packed, and counts them.
fn read_row(source: &Source, row: &str, movable: &mut Vec<bool>) -> Result<usize, Invalid> {
    let before = movable.len();
    // Nearly every row is this plain, and a board may have millions of cells.
    if row.bytes().all(|byte| matches!(byte, b'0' | b'1' | b' ')) {
        movable.extend(row.bytes().filter(|&byte| byte != b' ').map(|byte| byte == b'1'));
        return Ok(movable.len() - before);
    }
    for value in values(row) {
        if value.bytes().all(|byte| matches!(byte, b'0' | b'1')) {
            movable.extend(value.bytes().map(|byte| byte == b'1'));
        } else if let Some(number @ 0..=1) = cell::whole_number(value) {
            movable.push(number == 1);
        } else {
            let problem = format!("{} is not 1 (movable) or 0 (fixed)", quote(value));
            return Err(source.error(value, problem));
        }
    }
    Ok(movable.len() - before)
}

/// The lines of a text that hold values, or the parts between the slashes of its only line.
struct Records<'r, 'a> {
    source: &'r Source<'a>,
    end: &'a str,
    rest: std::iter::Peekable<Box<dyn Iterator<Item = (usize, &'a str)> + 'a>>,
    /// The number of the line that was taken last.
    line: usize,
}

impl<'r, 'a> Records<'r, 'a> {
    fn new(source: &'r Source<'a>, text: &'a str) -> Self {
        let body = title::skip(source, text);
        let first_line = raw_lines(&text[..text.len() - body.len()]).count();
        let all = match lines(body).exactly_one() {
            Ok(line) => Either::Left(line.split('/').map(move |part| (first_line, part))),
            Err(_) => Either::Right((first_line..).zip(raw_lines(body).map(uncommented))),
        };
        let filled: Box<dyn Iterator<Item = _>> =
            Box::new(all.filter(|(_, record)| !record.chars().all(is_gap)));
        Self { source, end: end_of(text.trim_end()), rest: filled.peekable(), line: 0 }
    }

    fn peek(&mut self) -> Option<&'a str> {
        self.rest.peek().map(|&(_, record)| record)
    }

    fn is_at_end(&mut self) -> bool {
        self.peek().is_none()
    }

    fn next(&mut self) -> Option<&'a str> {
        let (line, record) = self.rest.next()?;
        self.line = line;
        Some(record)
    }

    fn at_end(&self, problem: &str) -> Invalid {
        self.source.error(self.end, problem)
    }

    fn expect_end(&mut self, after: &str) -> Result<(), Invalid> {
        let excess = self.next();
        excess.map_or(Ok(()), |at| Err(self.source.error(at, format!("more follows {after}"))))
    }

    fn numbers<T: Copy + Default, const N: usize>(
        &mut self,
        meaning: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<[T; N], Invalid> {
        let record = self.next().unwrap_or(self.end);
        let (mut numbers, mut found) = ([T::default(); N], 0);
        for value in values(record) {
            let number = parse(value).ok_or_else(|| {
                self.source.error(value, format!("{} is not a whole number", quote(value)))
            })?;
            if let Some(slot) = numbers.get_mut(found) {
                *slot = number;
            }
            found += 1;
        }
        if found != N {
            let problem = format!("expected {N} numbers ({meaning}), found {found}");
            return Err(self.source.error(record, problem));
        }
        Ok(numbers)
    }

    /// The cells are collected as they come, so a huge size alone allocates nothing.
    fn walls(&mut self, rows: usize, columns: usize) -> Result<WallMap, Invalid> {
        let mut movable = Vec::new();
        for row in 0..rows {
            if self.is_at_end() {
                return Err(self.at_end(&format!("{rows} rows are announced, but {row} given")));
            }
            self.row(columns, "the size says", &mut movable)?;
        }
        Ok(WallMap { rows, columns, movable })
    }

    fn row(&mut self, columns: usize, why: &str, movable: &mut Vec<bool>) -> Result<(), Invalid> {
        let row = self.next().unwrap_or(self.end);
        match read_row(self.source, row, movable)? {
            found if found == columns => Ok(()),
            found => {
                let problem = format!("this row has {found} cells, but {why} {columns}");
                Err(self.source.error(row, problem))
            }
        }
    }
}
