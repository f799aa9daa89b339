//! Folds the many ways to type a sign into the one that the readers know.

use std::borrow::Cow;

/// Arrows, Markdown's bold type, and the row ends of LaTeX and of string literals.
const SEQUENCES: [(&str, &str); 8] = [
    ("-->", "   "),
    ("==>", "   "),
    ("->", "  "),
    ("<-", "  "),
    ("=>", "  "),
    ("**", "  "),
    ("\\\\", " /"),
    ("\\n", " /"),
];

/// Every visible character keeps its line and column, so messages still point to the right place.
pub(super) fn normalize(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| matches!(byte, 0 | b'<' | b'>' | b'*' | b'\\' | 0x80..)) {
        return Cow::Borrowed(text);
    }
    let folded: String = text.chars().filter(|&c| c != '\0').map(fold).collect();
    Cow::Owned(SEQUENCES.iter().fold(folded, |text, (from, to)| text.replace(from, to)))
}

pub(super) fn fold(c: char) -> char {
    match c {
        // The full-width forms, in the order of ASCII.
        '！'..='～' => char::from((c as u32 - '！' as u32) as u8 + b'!'),
        '、' | '،' => ',',
        '。' => '.',
        '【' | '〔' => '[',
        '】' | '〕' => ']',
        '「' | '」' | '«' | '»' => '"',
        '‐'..='―' | '−' => '-',
        '→' | '←' | '↓' | '⇒' | '⟶' | '➔' => ' ',
        '│' | '┃' | '║' | '¦' | '∣' => '|',
        '─' | '━' | '═' => '-',
        // The corners and crossings of box drawings.
        '\u{2500}'..='\u{257f}' => '+',
        _ => c,
    }
}
