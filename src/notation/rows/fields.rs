//! Lines cut into fields, as people and spreadsheets write them.

use itertools::Itertools;

use crate::notation::cell;
use crate::notation::source::{
    Source, end_of, is_closing, is_gap, is_opening, is_quote, is_space, values,
};
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::{Invalid, Shape};

/// Fields that a board may be spread over: its cells, a size, and empty margins.
const MAX_FIELDS: usize = 4 * MAX_CELLS;

pub(super) struct Row<'a> {
    pub text: &'a str,
    pub fields: Vec<&'a str>,
}

impl<'a> Row<'a> {
    pub fn filled(&self) -> impl Iterator<Item = &'a str> {
        self.fields.iter().copied().filter(|field| !field.is_empty())
    }

    pub fn is_used(&self) -> bool {
        self.filled().next().is_some()
    }

    fn ends_empty(&self) -> bool {
        self.fields.len() > 1 && self.fields.last().is_some_and(|field| field.is_empty())
    }
}

pub(super) fn too_many_cells(source: &Source, at: &str) -> Invalid {
    source.error(at, format!("the board is over the limit of {MAX_CELLS} cells"))
}

/// Cuts lines into fields. A single line is first cut into rows.
pub(super) fn split<'a>(source: &Source, lines: &[&'a str]) -> Result<Vec<Row<'a>>, Invalid> {
    let texts = match lines {
        [line] => rows_of_line(line),
        _ => lines.iter().map(|line| line.trim_end().strip_suffix('/').unwrap_or(line)).collect(),
    };
    let is_framed = |text: &&str| unframed(text).len() < text.len();
    let has_frame = texts.iter().all(is_framed);
    let separator = ['|', ';', ',', '\t'].into_iter().find(|&separator| {
        let divides = |row: &&str| row.trim_end_matches(is_gap).contains(separator);
        texts.iter().any(divides) && (separator != '\t' || texts.len() > 1)
    });
    let separators = |c| matches!(c, ',' | ';') || Some(c) == separator;

    let mut room = MAX_FIELDS;
    let mut rows = Vec::new();
    for &text in &texts {
        let inner = if has_frame { unframed(text) } else { unbracketed(text) };
        if separator == Some(';')
            && let Some(comma) = inner.matches(',').next()
        {
            return Err(source.error(comma, "a comma among semicolons; use one separator"));
        }
        let fields = match bracketed_parts(text) {
            Some(cells) => cells.into_iter().flat_map(values_or_empty).take(room + 1).collect(),
            None => inner.split(separators).flat_map(values_or_empty).take(room + 1).collect_vec(),
        };
        room = room.checked_sub(fields.len()).ok_or_else(|| too_many_cells(source, text))?;
        rows.push(Row { text, fields });
    }
    Ok(rows)
}

/// Slashes always end rows. Other signs do so between lists of cells, as in `1 2; 3 0`.
fn rows_of_line(line: &str) -> Vec<&str> {
    let is_list = |part: &str| values(part).nth(1).is_some();
    let quoted = line.split(is_quote).skip(1).step_by(2).take(MAX_FIELDS).collect_vec();
    let is_all_quoted = line.split(is_quote).step_by(2).all(|between| between.chars().all(is_gap));
    let groups = bracketed_parts(line).or(Some(quoted).filter(|it| is_all_quoted && it.len() > 1));
    if let Some(rows) = groups.filter(|rows| rows.iter().all(|row| is_list(row))) {
        return rows;
    }
    let ends_rows = |sign: char| line.contains(sign) && line.split(sign).any(is_list);
    let (semicolons, bars) = (ends_rows(';'), !line.contains('/') && ends_rows('|'));
    let parts = line.split(|c| c == '/' || (c == ';' && semicolons) || (c == '|' && bars));
    parts.filter(|part| !part.chars().all(is_space)).take(MAX_FIELDS + 1).collect()
}

/// The contents of `[1] [2] [ ]` or `(1 2), (3 0)`: two or more lists side by side.
fn bracketed_parts(text: &str) -> Option<Vec<&str>> {
    let lists = text.trim_end_matches(is_gap).strip_suffix(is_closing)?.split(is_closing);
    let inner = lists.take(MAX_FIELDS + 1).map(|list| {
        let inner = list.trim_start_matches(is_gap).strip_prefix(is_opening)?;
        Some(inner).filter(|inner| !inner.contains(is_opening))
    });
    inner.collect::<Option<Vec<_>>>().filter(|parts| parts.len() > 1)
}

/// The rows cut at `sign`, if it stands between every two cells of each, as in `1-_-2`.
pub(super) fn split_at_sign<'a>(rows: &[Row<'a>], sign: char) -> Option<Vec<Row<'a>>> {
    let split = |row: &Row<'a>| {
        // The sign may also be the blank, as in `1---2`, which leaves two empty parts.
        let merge =
            |a: &'a str, b: &'a str| if a.is_empty() && b.is_empty() { Ok(a) } else { Err((a, b)) };
        let parts = row.text.trim_matches(is_gap).split(sign).coalesce(merge).take(MAX_FIELDS);
        let fields: Vec<_> =
            parts.map(|part| values_or_empty(part).exactly_one().ok()).collect::<Option<_>>()?;
        (fields.len() > 1).then_some(Row { text: row.text, fields })
    };
    rows.iter().map(split).collect()
}

/// What stands between the outer bars of a drawn row.
fn unframed(row: &str) -> &str {
    let inner = row.trim_matches(is_space).strip_prefix('|');
    inner.and_then(|inner| inner.strip_suffix('|')).unwrap_or(row)
}

fn values_or_empty(part: &str) -> impl Iterator<Item = &str> {
    values(part).pad_using(1, |_| end_of(part))
}

/// What stands between the brackets of a row that has them.
fn unbracketed(row: &str) -> &str {
    let inner = row.trim_matches(is_gap).strip_prefix(is_opening);
    inner.and_then(|inner| inner.strip_suffix(is_closing)).unwrap_or(row)
}

/// Drops the empty fields that are not blanks, unless `shape` has room for them.
pub(super) fn drop_margins(source: &Source, rows: &mut Vec<Row>, shape: Option<&Shape>) {
    let fits = |rows: &[Row]| {
        let fields = rows.iter().map(|row| row.fields.len()).sum::<usize>();
        shape.is_some_and(|shape| shape.cell_count() == fields)
    };
    if rows.iter().all(Row::ends_empty) && !fits(rows) {
        for row in rows.iter_mut() {
            row.fields.pop();
        }
    }
    let widths = |rows: &[Row]| {
        rows.iter().filter(|row| row.is_used()).map(|row| row.fields.len()).collect_vec()
    };
    let Some(width) = widths(rows).into_iter().min() else { return };
    for row in rows.iter_mut() {
        while row.fields.len() > width && row.ends_empty() {
            row.fields.pop();
        }
    }
    if !fits(rows) && widths(rows).iter().all_equal() {
        drop_empty_rows_and_columns(source, rows, width);
    }
}

/// They are the margins of a spreadsheet, unless the board has no other blank.
fn drop_empty_rows_and_columns(source: &Source, rows: &mut Vec<Row>, width: usize) {
    let (used, unused): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.is_used());
    // In a single row, every blank would pass for an empty column.
    let is_kept = |at: usize| used.len() == 1 || used.iter().any(|row| !row.fields[at].is_empty());
    let kept = (0..width).map(is_kept).collect_vec();

    let empty_column = kept.iter().position(|kept| !kept).map(|at| used[0].fields[at]);
    let Some(margin) = empty_column.or(unused.first().map(|row| row.text)) else { return };
    let mut fields = used.iter().flat_map(|row| row.fields.iter().zip(&kept));
    if fields.any(|(field, &kept)| kept && cell::is_blank(field)) {
        source.note(margin, "skipped empty rows or columns; write 0 or give --shape to keep them");
        rows.retain(Row::is_used);
        for row in rows {
            let mut kept = kept.iter();
            row.fields.retain(|_| kept.next() == Some(&true));
        }
    }
}
