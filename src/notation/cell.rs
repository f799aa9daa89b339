//! The spellings of one cell.

use super::source::{Source, quote};
use crate::puzzle::{Content, Invalid};

const BLANKS: [&str; 9] = ["", "x", "_", "__", ".", "-", "null", "none", "nan"];

/// Reads a cell, or says why `text` is none.
pub(super) fn read(source: &Source, text: &str) -> Result<Content, Invalid> {
    parse(text).ok_or_else(|| {
        let fault = if is_digits(text) {
            format!("is over the limit of {} for a tile", u32::MAX)
        } else {
            "is not a cell: write a tile's number, 0 for a blank, @ for a fixed cell".to_owned()
        };
        source.error(text, format!("{} {fault}", quote(text)))
    })
}

pub(super) fn parse(text: &str) -> Option<Content> {
    match text {
        "@" => Some(Content::Fixed),
        "?" => Some(Content::Any),
        _ if BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text)) => Some(Content::Blank),
        _ => whole_number(text)?.try_into().ok().map(Content::from_number),
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    parse(text) == Some(Content::Blank)
}

/// One character of a packed row.
pub(super) fn parse_packed(c: char) -> Option<Content> {
    c.to_digit(16).map(Content::from_number).or_else(|| parse(c.encode_utf8(&mut [0; 4])))
}

/// Whether `text` could be several cells of one character each.
pub(super) fn is_packed(text: &str) -> bool {
    text.len() > 1 && text.chars().all(|c| parse_packed(c).is_some())
}

/// Reads `4`, and the `4.0` and `4.000e+00` that data frames and NumPy make of it. It saturates.
pub(super) fn whole_number(text: &str) -> Option<u64> {
    if is_digits(text) {
        return Some(text.parse().unwrap_or(u64::MAX));
    }
    // Without a point or a sign, `4e1` is three packed cells.
    let is_float = text.starts_with(|c: char| c.is_ascii_digit()) && text.contains(['.', '+']);
    let number = text.parse::<f64>().ok().filter(|number| is_float && number.fract() == 0.0);
    number.map(|number| number as u64)
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
