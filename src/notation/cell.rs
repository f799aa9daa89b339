//! The spellings of one cell, and what makes a set of cells an ordinary puzzle.

use itertools::Itertools;

use crate::puzzle::Content;

const BLANKS: [&str; 11] = ["", "x", "_", "__", "___", ".", "-", "--", "null", "none", "nan"];

/// Stands for a `#` that is a cell, since every reader takes `#` itself for a comment.
pub(super) const HASH: &str = "＃";

/// The spellings that mean the same on every board.
pub(super) fn parse(word: &str) -> Option<Content> {
    match (word, whole_number(word)) {
        (_, Some(number)) => number.try_into().ok().map(Content::from_number),
        ("@" | HASH, _) => Some(Content::Fixed),
        ("?", _) => Some(Content::Any),
        _ => BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(word)).then_some(Content::Blank),
    }
}

pub(super) fn is_blank(word: &str) -> bool {
    parse(word) == Some(Content::Blank)
}

/// Whether `word` could be several cells of one character each.
pub(super) fn is_packed(word: &str) -> bool {
    let is_cell = |c: &str| parse(c).is_some() || digit(c).is_some_and(|digit| digit < 16);
    characters(word).nth(1).is_some() && characters(word).all(is_cell)
}

pub(super) fn characters(word: &str) -> impl Iterator<Item = &str> + Clone {
    word.matches(|_| true)
}

/// The value of a word of one character, in base 36.
pub(super) fn digit(word: &str) -> Option<u64> {
    word.chars().exactly_one().ok()?.to_digit(36).map(u64::from)
}

pub(super) fn is_letter(word: &str) -> bool {
    digit(word).is_some_and(|digit| digit >= 10)
}

/// If all the cells but one hold the tiles `first`, `first + 1`, ... once each, that one cell.
///
/// Fixed cells do not count, and letters are digits in base 36 unless some number is over 9.
pub(super) fn odd_cell(words: &[&str], first: u64) -> Option<usize> {
    let hash_is_fixed = words.contains(&HASH) && words.iter().any(|word| is_blank(word));
    let is_fixed = |word: &str| word == "@" || (word == HASH && hash_is_fixed);
    let movable = || words.iter().enumerate().filter(|(_, word)| !is_fixed(word));
    let mut is_missing = vec![true; movable().count().checked_sub(1).filter(|&tiles| tiles >= 3)?];
    let has_digit_tiles = words.iter().all(|word| word.len() == 1 || whole_number(word) < Some(10));
    let mut odd = None;
    for (cell, word) in movable() {
        let tile = whole_number(word)
            .or(digit(word).filter(|_| has_digit_tiles))
            .and_then(|it| it.checked_sub(first));
        match tile.and_then(|tile| is_missing.get_mut(usize::try_from(tile).ok()?)) {
            Some(missing @ true) => *missing = false,
            None if odd.is_none() => odd = Some(cell),
            _ => return None,
        }
    }
    odd
}

/// Whether these are the cells of an ordinary puzzle: one blank, and tiles that count up from 1,
/// 0 or A. So few texts pass this test by chance that it is evidence for a reading.
pub(super) fn is_ordinary(words: &[&str]) -> bool {
    let is_blank_from = |first| {
        odd_cell(words, first).is_some_and(|cell| match whole_number(words[cell]) {
            Some(number) => number == 0 || (first == 1 && number == words.len() as u64),
            None => true,
        })
    };
    [1, 0, 10].into_iter().any(is_blank_from)
}

/// Whether `goal` could be the goal of `start`: the same words in any order, or some left open.
pub(super) fn could_be_goal(start: &[&str], goal: &[&str]) -> bool {
    let is_open = |words: &[&str]| words.contains(&"?");
    start.len() == goal.len()
        && (is_open(start) != is_open(goal)
            || start.iter().sorted().eq(goal.iter().sorted())
            || (is_ordinary(start) && is_ordinary(goal)))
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

/// The sides in `2x5`.
pub(super) fn sides(word: &str) -> Option<Vec<usize>> {
    let side = |text| whole_number(text).map(|side| side.try_into().unwrap_or(usize::MAX));
    word.split(['x', 'X', '×']).map(side).collect::<Option<Vec<_>>>().filter(|it| it.len() > 1)
}
