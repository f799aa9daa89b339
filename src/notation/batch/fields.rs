//! A line of a table cut into fields.
//!
//! This is CSV, except that a list in brackets needs no quotes around its commas, and that each
//! field is a slice of its line, so that a message can point into it.

use std::borrow::Cow;
use std::iter::from_fn;

use crate::notation::limits::MAX_COLUMNS;
use crate::notation::normalize::fold;
use crate::notation::record::Value;
use crate::notation::source::{is_closing, is_opening, is_quote, is_space};

const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];

/// What the rest of a quoted field shows.
pub(super) enum Quote<'a> {
    Open,
    /// The field ends, and this follows it.
    Closed(&'a str),
    /// A quote that is neither doubled nor at the end of a field.
    Stray,
}

pub(super) fn closing_quote(mut text: &str) -> Quote<'_> {
    while let Some((_, after)) = text.split_once('"') {
        let rest = after.trim_start_matches(' ');
        match after.strip_prefix('"') {
            Some(after_pair) => text = after_pair,
            None if rest.is_empty() || rest.starts_with(SEPARATORS) => return Quote::Closed(rest),
            None => return Quote::Stray,
        }
    }
    Quote::Open
}

/// Whether a field of the line opens a quote that the line does not close.
pub(super) fn ends_in_quotes(mut line: &str) -> bool {
    while let Some((before, quoted)) = line.split_once('"') {
        let before = before.trim_end_matches(' ');
        match closing_quote(quoted) {
            _ if !before.is_empty() && !before.ends_with(SEPARATORS) => return false,
            Quote::Open => return true,
            Quote::Closed(rest) => line = rest,
            Quote::Stray => return false,
        }
    }
    false
}

/// The first of tab, semicolon and comma that parts the line, or the bar of a Markdown table.
pub(super) fn separator(line: &str) -> char {
    if line.trim_start_matches(is_space).starts_with('|') {
        return '|';
    }
    // A quote that opens no field, as in `5" tile`, hides nothing.
    let before_quote = line.split('"').next().unwrap_or_default().trim_end_matches(' ');
    let has_quoted = before_quote.is_empty() || before_quote.ends_with(SEPARATORS);
    let unquoted = || line.split('"').step_by(if has_quoted { 2 } else { 1 }).flat_map(str::chars);
    ['\t', ';'].into_iter().find(|&it| unquoted().any(|c| fold(c) == it)).unwrap_or(',')
}

/// Cuts at each separator that is outside quotes and brackets. A tab also cuts inside brackets.
pub(super) fn split(line: &str, separator: char) -> Vec<&str> {
    let mut rest = Some(match separator {
        '|' => line.trim_matches(is_space).trim_start_matches('|').trim_end_matches('|'),
        _ => line,
    });
    let next = || {
        let text = rest?;
        let quoted = text.trim_start_matches(' ').strip_prefix('"').map(closing_quote);
        let start = match quoted {
            Some(Quote::Closed(after)) => text.len() - after.len(),
            _ => 0,
        };
        let mut depth = 0_usize;
        let cut = text[start..].split_once(|c| {
            depth = (depth + usize::from(is_opening(c))).saturating_sub(is_closing(c).into());
            fold(c) == separator && (c == '\t' || depth == 0)
        });
        rest = cut.map(|(_, after)| after);
        Some(cut.map_or(text, |(field, _)| &text[..start + field.len()]))
    };
    from_fn(next).take(MAX_COLUMNS).collect()
}

/// A field without the spaces and quotes around it.
pub(super) fn value(field: &str) -> Value<'_> {
    let field = field.trim_matches(|c| is_space(c) && c != char::REPLACEMENT_CHARACTER);
    let inner = field.strip_prefix(is_quote).and_then(|inner| inner.strip_suffix(is_quote));
    match inner.map(|inner| inner.trim_matches(char::is_whitespace)) {
        Some(inner) if inner.contains("\"\"") => {
            Value { span: inner, text: Cow::Owned(inner.replace("\"\"", "\"")) }
        }
        Some(inner) if !inner.contains('"') => Value::plain(inner),
        _ => Value::plain(field),
    }
}
