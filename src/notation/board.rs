//! One board: which notation it is in, and which shape it has.

use super::format::Format;
use super::source::{Scanner, Source, is_closing, is_gap, is_opening, is_quote, lines};
use super::spanned::{SpannedBoard, square_side};
use super::{nested, rows, title};
use crate::puzzle::{Invalid, Shape};

/// Reads a text that holds one board and nothing else, but for titles and comments.
pub(super) fn read<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
    format: Option<Format>,
) -> Result<SpannedBoard<'a>, Invalid> {
    let text = without_assignment(title::skip(source, text));
    let mut scanner = Scanner { rest: text };
    scanner.take_if(is_quote);
    match scanner.peek() {
        None => return Err(source.error(text, "there is no board")),
        Some(first) if is_opening(first) && !is_row_a_line(text) => {}
        Some(_) if format == Some(Format::Nested) => return Err(scanner.unexpected(source, "`[`")),
        Some(_) => return rows::read(source, text, shape, format),
    }
    if let Some(format) = format.filter(|format| !matches!(format, Format::Nested | Format::Flat)) {
        return Err(source.error(text, format!("brackets contradict --format {format}")));
    }
    let (sides, cells) = nested::read(source, &mut scanner)?;
    while scanner.take_if(is_gap).is_some() {}
    if scanner.peek().is_some() {
        return Err(scanner.unexpected(source, "the end of the board"));
    }
    let is_flat = sides.len() == 1 && (shape.is_some() || format != Some(Format::Nested));
    if is_flat && (shape.is_some() || format.is_some() || square_side(cells.len()).is_some()) {
        SpannedBoard::flat(source, cells, shape)
    } else {
        SpannedBoard::shaped(source, &sides, cells, shape)
    }
}

/// Drops the `board =` of a line that was copied from a program.
fn without_assignment(text: &str) -> &str {
    let mut scanner = Scanner { rest: text };
    scanner.peek();
    let name = scanner.take_while(|c| c.is_alphabetic() || c == '_');
    let assigns = !name.is_empty() && scanner.take_if(|c| c == '=').is_some();
    if assigns { scanner.rest } else { text }
}

/// Whether the first of several lines is a whole list, as when a program prints row by row.
fn is_row_a_line(text: &str) -> bool {
    let mut lines = lines(text);
    let is_list =
        |line: &str| line.matches(is_opening).count() == 1 && line.matches(is_closing).count() == 1;
    lines.next().is_some_and(is_list) && lines.next().is_some_and(is_list)
}
