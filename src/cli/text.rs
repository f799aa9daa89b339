//! Users' text, such as ids and labels, made harmless for a table or a message. JSON keeps it exact.

use std::fmt::Write;

use super::limits::MAX_ID_CHARS_IN_MESSAGE;

/// `text` as one cell of tab-separated output, which a spreadsheet shows and does not run.
pub(super) fn tsv_cell(text: &str) -> String {
    // A spreadsheet drops leading spaces and quotes before it looks for a formula.
    let first = text.chars().find(|&c| !c.is_whitespace() && c != '"');
    let is_formula = first.is_some_and(|c| "=+-@＝＋－＠".contains(c));
    let is_number = text.chars().skip(1).all(|c| c.is_ascii_digit() || c == '.');
    // An opening quote would also join this cell with the following ones.
    let needs_apostrophe = text.starts_with('"') || is_formula && !(is_number && is_signed(text));
    format!("{}{}", if needs_apostrophe { "'" } else { "" }, escaped(text.chars()))
}

/// The beginning of `text`, for a message on stderr.
pub(super) fn in_message(text: &str) -> String {
    let mut chars = text.chars();
    let shown = escaped(chars.by_ref().take(MAX_ID_CHARS_IN_MESSAGE));
    if chars.next().is_some() { shown + "..." } else { shown }
}

fn is_signed(text: &str) -> bool {
    text.starts_with(['+', '-'])
}

/// Spells out the characters that would end a line or a cell, drive a terminal, or change the
/// direction of the text after them.
fn escaped(chars: impl Iterator<Item = char>) -> String {
    let mut text = String::new();
    for c in chars {
        let is_separator = matches!(c, '\u{2028}' | '\u{2029}');
        let is_bidi_control = matches!(
            c,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        if c.is_control() || is_separator || is_bidi_control {
            let _ = write!(text, "{}", c.escape_default());
        } else {
            text.push(c);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_harmful_cells_change() {
        for plain in ["a-1", "-3", "+2.5", "-", "Zoë 李", "it's", "x=1", "a\\b"] {
            assert_eq!(tsv_cell(plain), plain);
        }
        for formula in ["=1", "-2+3", "+A1", "@SUM(A1)", " =1", "\"=1\"", "\"open", "＝1"] {
            assert_eq!(tsv_cell(formula), format!("'{formula}"));
        }
        assert_eq!(tsv_cell("a\tb\n\u{202e}\u{2028}\u{1b}"), r"a\tb\n\u{202e}\u{2028}\u{1b}");
    }

    #[test]
    fn long_ids_are_cut() {
        let longest = "é".repeat(MAX_ID_CHARS_IN_MESSAGE);
        assert_eq!(in_message(&longest), longest);
        assert_eq!(in_message(&format!("{longest}x")), longest + "...");
    }
}
