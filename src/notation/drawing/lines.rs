//! Tells the rows of a drawing from other text, and splits them into cells.

use itertools::Itertools;

use crate::notation::cell::whole_number;
use crate::notation::source::{is_closing, is_gap, is_opening, span, values};
use crate::puzzle::limits::MAX_BLOCK_CELLS;

/// Whether one field or argument is a whole drawing in letters, sound or not.
pub(crate) fn is_drawn_word(text: &str) -> bool {
    let has_size = match text.split('/').collect_vec()[..] {
        [one] => {
            one.len() == 36 && one.contains(char::is_uppercase)
                || one.len() == 20 && !one.contains(char::is_lowercase)
        }
        ref rows => rows.len() > 2 && rows.iter().map(|row| row.len()).all_equal(),
    };
    text.chars().all(|c| is_cell_character(c) || c == '/')
        && has_pair(text)
        && has_size
        && text.contains(['.', 'o', '?'])
}

/// Whether a line of a batch could be one row of a drawing, and not a whole one.
pub(crate) fn is_row(line: &str) -> bool {
    let count = cells_of_row(line).len();
    (2..=16).contains(&count) && !line.contains(['/', '[', '{', '\t', ':']) && !is_text(line)
}

/// Whether a line of a batch could be a further row of the drawing that begins with `first`.
pub(crate) fn may_follow(first: &str, line: &str) -> bool {
    is_row(line) || is_text(line) && leading_row(line, cells_of_row(first).len()).is_some()
}

/// Whether a line is a short row without gaps or numbers, such as `HAAI` or `P..Q`.
pub(crate) fn is_lettered_row(line: &str) -> bool {
    let row = line.trim_matches(is_gap);
    is_row(row) && row.chars().all(is_cell_character) && row.contains(|c| c != '0' && c != '#')
}

/// Tells `Level 3`, `Klotski` and `# my puzzle` from rows, which may be in lower case too.
pub(crate) fn is_text(line: &str) -> bool {
    let is_cell = |c: char| c.is_ascii_uppercase() || "ox".contains(c);
    let is_word = |word: &&str| {
        word.chars().filter(|c| c.is_alphabetic()).nth(1).is_some()
            && word.chars().any(|c| c.is_alphabetic() && !is_cell(c))
    };
    let words = || values(line);
    let is_capitalised = |word: &str| {
        word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase)
    };
    let is_foreign = |word: &str| word.chars().all(|c| !c.is_ascii());
    let has_phrase = !line.contains(['[', '/']) && !words().map(str::len).all_equal();
    words().filter(is_word).any(|word| has_phrase || is_capitalised(word) || is_foreign(word))
}

pub(super) fn rows_of_line(line: &str) -> Vec<&str> {
    let has_cells = |part: &&str| {
        // `+--+--+` is a frame.
        !part.contains("+-") && part.contains(|c| !is_gap(c) && c != '|')
    };
    let ends_row = |c| c == '/' || is_opening(c) || is_closing(c) || c == ';' && line.contains(' ');
    let parts = line.split(ends_row).filter(has_cells).take(MAX_BLOCK_CELLS + 1);
    let rows = parts.flat_map(|part| {
        let words = values(part).take(MAX_BLOCK_CELLS + 1).collect_vec();
        // As in `HAAI HAAI JBBK` and `["HAAI", "HAAI"]`.
        let are_rows = words.iter().all(|word| word.len() > 1 && !word.contains('|'))
            && words.iter().any(|word| whole_number(word).is_none());
        if are_rows { words } else { vec![part] }
    });
    rows.collect()
}

pub(super) fn cells_of_row(row: &str) -> Vec<&str> {
    match words_of_row(row).take(MAX_BLOCK_CELLS + 1).collect_vec()[..] {
        [packed] => packed.matches(|_| true).take(MAX_BLOCK_CELLS + 1).collect(),
        ref words => words.to_vec(),
    }
}

/// The row of `width` cells that a line of text may begin with, as in `PXXQ.O  <- exit`.
pub(super) fn leading_row(line: &str, width: usize) -> Option<&str> {
    let words = words_of_row(line).take(width).collect_vec();
    let is_cell = |word: &&str| word.len() == 1 || whole_number(word).is_some();
    match words[..] {
        [packed, ..] if packed.len() == width && packed.chars().all(is_cell_character) => {
            Some(packed)
        }
        [first, .., last] if words.len() == width && words.iter().all(is_cell) => {
            Some(span(line, first, last))
        }
        _ => None,
    }
}

/// Whether two neighbours have the same letter.
pub(super) fn has_pair(row: &str) -> bool {
    row.chars().tuple_windows().any(|(a, b)| a == b && a.is_ascii_alphabetic())
}

fn words_of_row(row: &str) -> impl Iterator<Item = &str> {
    row.split(|c| is_gap(c) || c == '|').filter(|word| !word.is_empty())
}

fn is_cell_character(c: char) -> bool {
    c.is_ascii_alphabetic() || "._#@?0".contains(c)
}
