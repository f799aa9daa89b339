//! A blank that is drawn as a gap in aligned columns.

use itertools::Itertools;

use super::fields::Row;
use crate::notation::cell;
use crate::notation::source::{Source, end_of, is_space, offset};
use crate::puzzle::Invalid;

/// Puts an empty field into the one short row of a board that lacks only its blank.
pub(super) fn fill(source: &Source, rows: &mut [Row]) -> Result<(), Invalid> {
    let width = rows.iter().map(|row| row.fields.len()).max().unwrap_or_default();
    let Ok(short) = rows.iter().positions(|row| row.fields.len() != width).exactly_one() else {
        return Ok(());
    };
    let words = rows.iter().flat_map(|row| &row.fields).copied().chain([""]).collect_vec();
    if words.len() != rows.len() * width || !cell::is_ordinary(&words) {
        return Ok(());
    }
    let (row, full) = (&rows[short], &rows[usize::from(short == 0)]);
    let extents = |row: &Row| {
        let (origin, text) = (source.column(row.text) as usize, row.text);
        let start = |field| origin + offset(text, field);
        row.fields.iter().map(|field| (start(field), start(field) + field.len())).collect_vec()
    };
    let (columns, fields) = (extents(full), extents(row));
    let is_under = |a: &(usize, usize), b: &(usize, usize)| a.0 == b.0 || a.1 == b.1;
    let gap = fields.iter().zip(&columns).take_while(|(a, b)| is_under(a, b)).count();
    if !fields[gap..].iter().zip(&columns[gap + 1..]).all(|(a, b)| is_under(a, b)) {
        return Ok(());
    }
    // Web pages drop runs of spaces, and copying drops those before the first row. Either would
    // move any gap to the end of its row.
    let shows_spaces = |row: &Row| row.text.contains("  ") || row.text.ends_with('|');
    let is_visible = row.text.ends_with(|c| is_space(c) || c == '|')
        || (short > 0 && rows.iter().any(shows_spaces));
    let at = row.fields.get(gap).map_or(end_of(row.text), |field| &field[..0]);
    if gap == fields.len() && !is_visible {
        let readings = [
            ("a blank at the end of the row", "write 0 there"),
            ("a row that has lost its spaces", "write 0 for its blank"),
        ];
        return Err(source.ambiguous(at, readings));
    }
    source.note(at, format!("read the gap in column {} of this row as the blank", gap + 1));
    rows[short].fields.insert(gap, at);
    Ok(())
}
