//! Lines of prose above the data.

use super::cell;
use super::source::{Source, end_of, lines, offset, quote, ungrouped_values};

/// What follows the titles of `text`. The last line is never a title, so its faults are reported.
pub(super) fn skip<'a>(source: &Source, text: &'a str) -> &'a str {
    skip_where(source, text, is_title)
}

pub(super) fn skip_where<'a>(
    source: &Source,
    text: &'a str,
    is_title: impl Fn(&str) -> bool,
) -> &'a str {
    let mut lines = lines(text).peekable();
    let Some(&first) = lines.peek() else { return end_of(text) };
    let mut body = first;
    while lines.next().is_some_and(&is_title)
        && let Some(&next) = lines.peek()
    {
        body = next;
    }
    if offset(first, body) > 0 {
        source.note(first, format!("skipped the title {}", quote(first.trim())));
    }
    &text[offset(text, body)..]
}

/// Tells `Puzzle 3` and `A,B,C` from a row with a typing error, such as `4 l 3`.
pub(super) fn is_title(line: &str) -> bool {
    let (mut cells, mut others, mut words) = (0, 0, 0);
    for value in ungrouped_values(line) {
        if cell::parse(value).is_some() || is_packed_row(value) {
            cells += 1;
        } else if is_word(value) {
            words += 1;
        } else {
            others += 1;
        }
    }
    // Figures of a size, as in `Puzzle 3 x 3`, may outnumber the words that lead them.
    let leads = ungrouped_values(line).next().is_some_and(is_word) && cells <= 3;
    let mistyped_row = words == 0 && others == 1 && line.contains(|c: char| c.is_ascii_digit());
    leads || (words > 0 && cells <= words + others) || (cells == 0 && others > 0 && !mistyped_row)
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
