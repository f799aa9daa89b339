//! Lines of prose above the data.

use std::iter::from_fn;

use itertools::Itertools;

use super::cell;
use super::source::{Source, is_gap, lines, offset, quote, ungrouped_values};

/// What follows the titles of `text`. The last line is never a title, so its faults are reported.
pub(super) fn skip<'a>(source: &Source, text: &'a str) -> &'a str {
    skip_where(source, text, is_title)
}

pub(super) fn skip_where<'a>(
    source: &Source,
    text: &'a str,
    is_title: impl Fn(&str) -> bool,
) -> &'a str {
    // A spreadsheet may have empty rows among its titles.
    let mut filled = lines(text).filter(|line| !line.chars().all(is_gap)).tuple_windows();
    let mut titles = from_fn(|| filled.next().filter(|(line, _)| is_title(line)));
    let Some((first, next)) = titles.next() else { return text };
    source.note(first, format!("skipped the title {}", quote(first.trim())));
    let (last, _) = titles.last().unwrap_or((first, next));
    let rest = &text[offset(text, last)..];
    &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..]
}

/// Tells `Puzzle 3` and `A,B,C` from a row with a typing error, such as `4 l 3` or `four 1 3`.
pub(super) fn is_title(line: &str) -> bool {
    if is_date(line.trim_matches(is_gap)) {
        return true;
    }
    let values = || ungrouped_values(line).flat_map(|it| it.split('|')).filter(|it| !it.is_empty());
    let is_cell = |value: &&str| cell::parse(value).is_some() || is_packed_row(value);
    if values().any(is_word) {
        // In `3 x 3 puzzle` and `Level 1 - 2`, the sign is no blank.
        let cells = values()
            .filter(is_cell)
            .filter(|&value| !matches!(value, "x" | "-") && !is_date(value));
        2 * cells.count() <= values().count()
    } else {
        // Column letters or a rule, but not `41z` or `413/726/058`.
        let is_plain = |value: &str| !is_cell(&value) && !value.contains(char::is_numeric);
        values().next().is_some() && values().all(is_plain)
    }
}

/// `2024-05-01`, which would otherwise pass for ten packed cells.
fn is_date(text: &str) -> bool {
    let parts = text.split('-').map(|part| (part.len(), cell::whole_number(part)));
    matches!(
        parts.collect_tuple(),
        Some(((4, Some(1900..2100)), (2, Some(1..=12)), (2, Some(1..=31))))
    )
}

/// `9abc` is a packed row, but `Face` and `-----` are not.
fn is_packed_row(value: &str) -> bool {
    let capitalised = value.starts_with(char::is_uppercase) && value.ends_with(char::is_lowercase);
    cell::is_packed(value) && !capitalised && !value.contains("---")
}

pub(super) fn is_word(value: &str) -> bool {
    let has_letters = value.chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
    has_letters && cell::parse(value).is_none() && !is_packed_row(value)
}
