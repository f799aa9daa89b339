//! A board without queries, as `SubmitBoard` takes it.

use super::lexer::{TextPosition, ValueLexer, ValueSink};
use super::parser::{JudgeFile, JudgeReader, SizeCheck, WallMap, cell_digits, count_of};
use crate::notation::source::is_gap;
use crate::puzzle::Invalid;
use crate::runtime::yield_now;

/// The text that is read between two pauses.
const PIECE_BYTES: usize = 4096;

/// Reads rows of `1` and `0`, on lines or between slashes. They may follow `rows columns`, or be
/// part of a whole judge file.
pub(crate) async fn read_walls(text: &str, check_size: SizeCheck) -> Result<JudgeFile, Invalid> {
    let (mut lexer, mut first) = (ValueLexer::new(), FirstLine::default());
    for piece in pieces(text) {
        lexer.feed(piece, &mut first)?;
        if first.is_complete {
            break;
        }
        yield_now().await;
    }
    if !first.is_complete {
        lexer.finish(&mut first)?;
    }
    match first.numbers[..] {
        [Some(rows), Some(columns)] if rows.max(columns) > 1 => {
            under_header(2, text, check_size).await
        }
        [Some(rows), Some(columns), Some(_)] if rows.max(columns) > 1 => {
            under_header(3, text, check_size).await
        }
        // Line ends are missing. At most one of the two headers gives the right number of values.
        [Some(_), Some(_), _, _] if first.starts_with_a_size => {
            match under_header(2, text, check_size).await {
                Ok(file) => Ok(file),
                Err(_) => under_header(3, text, check_size).await,
            }
        }
        _ => without_header(text, check_size).await,
    }
}

async fn under_header(
    numbers: usize,
    text: &str,
    check_size: SizeCheck,
) -> Result<JudgeFile, Invalid> {
    let mut reader = JudgeReader::with_header_of(numbers, check_size);
    for piece in pieces(text) {
        reader.feed(piece)?;
        reader.take_queries();
        yield_now().await;
    }
    reader.finish()
}

async fn without_header(text: &str, check_size: SizeCheck) -> Result<JudgeFile, Invalid> {
    let (mut lexer, mut rows) = (ValueLexer::new(), BareRows::default());
    for piece in pieces(text) {
        lexer.feed(piece, &mut rows)?;
        let WallMap { rows, columns, movable } = &rows.walls;
        if !movable.is_empty() {
            check_size((*rows).max(1), (*columns).max(movable.len() - rows * columns))?;
        }
        yield_now().await;
    }
    let notes = lexer.finish(&mut rows)?;
    let walls = rows.finish()?;
    check_size(walls.rows, walls.columns)?;
    Ok(JudgeFile { walls, queries: Vec::new(), lacks_line_ends: false, notes })
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(PIECE_BYTES));
        (!piece.is_empty()).then_some(piece)
    })
}

/// The first values of the first line, which tell whether it is a header.
#[derive(Default)]
struct FirstLine {
    numbers: Vec<Option<usize>>,
    /// One of the first two values cannot be cells.
    starts_with_a_size: bool,
    is_complete: bool,
}

impl ValueSink for FirstLine {
    fn value(&mut self, text: &str, _: TextPosition) -> Result<(), Invalid> {
        if !self.is_complete {
            self.numbers.push(count_of(text));
            self.starts_with_a_size |= self.numbers.len() <= 2 && cell_digits(text).is_err();
            self.is_complete = self.numbers.len() == 4;
        }
        Ok(())
    }

    fn line_end(&mut self) -> Result<(), Invalid> {
        self.is_complete = !self.numbers.is_empty();
        Ok(())
    }
}

/// Rows without a header. No count confirms them, so anything that could hide a row is refused.
#[derive(Default)]
struct BareRows {
    walls: WallMap,
    row_start: Option<TextPosition>,
    values: usize,
    /// The first value of several digits.
    first_run: Option<TextPosition>,
    /// The comments that are made of `#`, `0` and `1` alone: the first of each length in cells.
    wall_like_comments: std::collections::BTreeMap<usize, TextPosition>,
}

impl ValueSink for BareRows {
    fn value(&mut self, text: &str, at: TextPosition) -> Result<(), Invalid> {
        let cells = cell_digits(text).map_err(|problem| at.error(problem))?;
        self.walls.movable.extend(cells.iter().map(|&digit| digit == b'1'));
        self.row_start.get_or_insert(at);
        self.values += 1;
        if cells.len() > 1 {
            self.first_run.get_or_insert(at);
        }
        Ok(())
    }

    fn line_end(&mut self) -> Result<(), Invalid> {
        let Some(start) = self.row_start.take() else { return Ok(()) };
        let WallMap { rows, columns, movable } = &mut self.walls;
        let found = movable.len() - *rows * *columns;
        if *rows > 0 && found != *columns {
            return Err(
                start.error(format!("this row has {found} cells, but the first has {columns}"))
            );
        }
        (*rows, *columns) = (*rows + 1, found);
        Ok(())
    }

    fn comment(&mut self, text: &str, at: TextPosition) -> Result<(), Invalid> {
        let cells = text.chars().filter(|&c| !is_gap(c));
        if cells.clone().all(|c| matches!(c, '#' | '0' | '1')) {
            if self.row_start.is_some() {
                return Err(comment_or_wall(at));
            }
            self.wall_like_comments.entry(cells.count()).or_insert(at);
        }
        Ok(())
    }
}

impl BareRows {
    fn finish(self) -> Result<WallMap, Invalid> {
        if let Some(&at) = self.wall_like_comments.get(&self.walls.columns) {
            return Err(comment_or_wall(at));
        }
        match self.first_run {
            _ if self.walls.rows == 0 => Err(TextPosition::START.error("there is no board")),
            Some(at) if self.walls.rows == 1 && self.values > 1 => Err(at.ambiguous([
                (&format!("one row of {} cells", self.walls.columns), "write it without spaces"),
                ("several lines that were joined", "put a line end or a slash after each"),
            ])),
            _ => Ok(self.walls),
        }
    }
}

fn comment_or_wall(at: TextPosition) -> Invalid {
    at.ambiguous([("a comment", "remove it"), ("a fixed cell", "write it as 0")])
}
