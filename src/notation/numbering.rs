//! Which word of a board is the blank, and which number each tile gets.
//!
//! A spelling outside [`cell::parse`] counts only on evidence: it must complete an ordinary
//! puzzle, or `--blank` must name it.

use itertools::Itertools;

use super::cell::{self, HASH, digit, is_letter, odd_cell, whole_number};
use super::source::{Source, quote};
use super::written::{Spelling, WrittenBoard};
use crate::puzzle::{Board, Content, Invalid};

/// What is known besides the board itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence<'a> {
    /// The value of `--blank`.
    pub blank: Option<&'a str>,
    /// The puzzle's other board has several blanks, so this one may have too.
    pub has_several_blanks: bool,
    /// The user gave a shape or a goal, which this board then has to fit.
    pub is_constrained: bool,
    /// For a goal: how its start was numbered.
    pub start: Option<Tiles>,
}

/// How a board writes its tiles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tiles {
    FromOne,
    /// Each tile gets its number plus one, since 0 is the blank everywhere else.
    FromZero,
    /// Digits, and then letters from A = 10.
    Base36,
    /// A = 1, B = 2, ...
    Letters,
}

pub(super) fn number(
    source: &Source,
    written: &WrittenBoard,
    evidence: Evidence,
) -> Result<(Board, Tiles), Invalid> {
    let (shape, words) = (written.shape.clone(), &*written.words);
    if let Spelling::Known(contents) = &written.spelling {
        return Ok((Board::new(shape, contents.iter().copied())?, Tiles::FromOne));
    }
    let is_start = evidence.start.is_none();
    let blank = match evidence.blank {
        Some(given) if words.iter().any(|word| is_same(word, given)) => Some(given),
        Some(given) if is_start => {
            let problem = format!("--blank is {}, but no cell is", quote(given));
            return Err(source.error(words[0], problem));
        }
        _ => inferred_blank(source, written, evidence),
    };
    let is_blank = |word: &str| match blank {
        Some(blank) => is_same(word, blank),
        None => cell::is_blank(word),
    };
    let others = words.iter().copied().filter(|word| !is_blank(word)).collect_vec();
    let tiles = kind_of_tiles(written, &others, evidence.start);
    if tiles == Tiles::FromZero && is_start {
        source.note(words[0], "the tiles count from 0, so each gets its number plus 1");
    }
    if blank.is_none() && is_start && !evidence.is_constrained {
        refuse_mixed_blanks(source, words)?;
    }
    let content = |&word: &&str| match is_blank(word) {
        true => Ok(Content::Blank),
        false => tiles.content(word).ok_or_else(|| not_a_cell(source, word, words)),
    };
    let board = Board::new(shape, words.iter().map(content).collect::<Result<Vec<_>, _>>()?)?;
    if tiles == Tiles::Letters && is_start {
        refuse_unclear_letters(source, &board, words)?;
        source.note(words[0], "the letters are the tiles A = 1, B = 2, ...");
    }
    if let Some(hash) = others.iter().find(|&&word| word == HASH) {
        source.note(hash, "read `#` as a fixed cell");
    }
    Ok((board, tiles))
}

/// Whether the words show two or more blanks, all written alike.
pub(super) fn has_several_blanks(words: &[&str]) -> bool {
    let blanks = || words.iter().filter(|word| cell::is_blank(word));
    blanks().nth(1).is_some() && blanks().tuple_windows().all(|(a, b)| is_same(a, b))
}

fn is_same(word: &str, other: &str) -> bool {
    match (whole_number(word), whole_number(other)) {
        (Some(number), Some(other)) => number == other,
        _ => word.eq_ignore_ascii_case(other) || (word == HASH && other == "#"),
    }
}

/// The one spelling of the blank, where the usual spellings would not give an ordinary puzzle.
fn inferred_blank<'a>(
    source: &Source,
    written: &WrittenBoard<'a>,
    evidence: Evidence,
) -> Option<&'a str> {
    let words = &*written.words;
    let blanks = words.iter().copied().filter(|word| cell::is_blank(word)).collect_vec();
    let is_x = |word: &str| word.eq_ignore_ascii_case("x");
    let has_letter_tiles = words.iter().filter(|word| is_letter(word) && !is_x(word)).count() > 1
        && !words.iter().any(|word| whole_number(word).is_some_and(|number| number > 0));
    let odd_word = |first| odd_cell(words, first).map(|cell| words[cell]);

    let blank = if has_letter_tiles {
        // Among letters, X is a letter too, unless nothing else could be the blank.
        let is_sign = |word: &&str| !is_letter(word) && !matches!(*word, "@" | "?" | HASH);
        let sign = words.iter().copied().filter(is_sign).unique().exactly_one().ok()?;
        return Some(sign).filter(|sign| sign.chars().count() <= 1 || cell::is_blank(sign));
    } else if evidence.start == Some(Tiles::FromZero) && words.contains(&"?") {
        return Some(blanks.into_iter().find(|word| whole_number(word).is_none()).unwrap_or(""));
    } else if blanks.is_empty() {
        let is_plausible = |word: &&str| match whole_number(word) {
            Some(number) => number == words.len() as u64,
            None => *word != "?",
        };
        odd_word(1).filter(is_plausible)?
    } else if evidence.has_several_blanks || blanks.len() > 2 {
        return None;
    } else {
        // A letter would not do here: it may be a slip for the highest tile, as B for 8.
        let is_mark = |word: &&str| cell::is_blank(word) || matches!(*word, "-1" | "*");
        odd_word(0).filter(is_mark)?
    };
    let spelling = if blank.is_empty() { "the empty cell".to_owned() } else { quote(blank) };
    source.note(blank, format!("read {spelling} as the blank"));
    Some(blank)
}

/// `others` are the words that are not blanks.
fn kind_of_tiles(written: &WrittenBoard, others: &[&str], start: Option<Tiles>) -> Tiles {
    let has_numbers = others.iter().any(|word| whole_number(word).is_some());
    let letters = || others.iter().filter(|word| is_letter(word));
    let is_hex = written.spelling == Spelling::Packed && letters().all(|it| digit(it) < Some(16));
    if others.iter().any(|word| whole_number(word) == Some(0)) {
        Tiles::FromZero
    } else if letters().next().is_none() {
        let is_partial = others.contains(&"?") && start == Some(Tiles::FromZero);
        if is_partial { Tiles::FromZero } else { Tiles::FromOne }
    } else if let Some(tiles @ (Tiles::Base36 | Tiles::Letters)) = start {
        tiles
    } else if is_hex || (has_numbers && odd_cell(&written.words, 1).is_some()) {
        Tiles::Base36
    } else if has_numbers {
        Tiles::FromOne
    } else {
        Tiles::Letters
    }
}

impl Tiles {
    fn content(self, word: &str) -> Option<Content> {
        let number = match (self, whole_number(word)) {
            _ if matches!(word, "@" | "?" | HASH) => return cell::parse(word),
            (Self::FromZero, number) => {
                number.or_else(|| digit(word).filter(|&digit| digit < 16))?.saturating_add(1)
            }
            (Self::Letters, None) => digit(word)? - 9,
            (Self::Letters, Some(_)) => return None,
            (Self::Base36, None) => digit(word)?,
            (_, number) => number?,
        };
        number.try_into().ok().map(Content::from_number)
    }
}

fn not_a_cell(source: &Source, word: &str, words: &[&str]) -> Invalid {
    let shown = quote(word);
    if whole_number(word).is_some_and(|number| number >= u32::MAX.into()) {
        source.error(word, format!("{shown} is over the limit of {} for a tile", u32::MAX))
    } else if odd_cell(words, 0).is_some_and(|cell| words[cell] == word) {
        let (blank, slip) = ("the blank, with tiles from 0", format!("a slip at {shown}"));
        source.ambiguous(word, [(blank, &format!("give --blank {shown}")), (&slip, "correct it")])
    } else {
        let advice = "write a tile's number, 0 for a blank, @ for a fixed cell";
        source.error(word, format!("{shown} is not a cell: {advice}"))
    }
}

/// Refuses a board with a 0 if `remark` calls its highest number the blank, as with tiles from 0.
pub(super) fn refuse_other_blank(
    source: &Source,
    remark: &str,
    words: &[&str],
) -> Result<(), Invalid> {
    let highest = (words.len() - 1).to_string();
    let numbers = remark.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
    // If 0 is in the last cell, the number is most likely the position of the blank.
    if numbers.eq([&*highest])
        && words[..words.len() - 1].contains(&"0")
        && cell::is_ordinary(words)
    {
        let other =
            (&*format!("one whose blank is {highest}"), &*format!("give --blank {highest}"));
        return Err(
            source.ambiguous(remark, [("a board whose blank is 0", "give --blank 0"), other])
        );
    }
    Ok(())
}

/// Someone who writes `0` here and `x` there most likely means two different things.
fn refuse_mixed_blanks(source: &Source, words: &[&str]) -> Result<(), Invalid> {
    let blanks = words.iter().filter(|word| cell::is_blank(word));
    let is_zero = |word: &str| whole_number(word).is_some();
    match blanks.tuple_windows().find(|(a, b)| is_zero(a) != is_zero(b)) {
        None => Ok(()),
        Some((_, other)) => Err(source.ambiguous(
            other,
            [
                ("one of several blanks", "write them alike, or give --shape"),
                ("a fixed cell, a tile or a separator", "write @, or give --blank"),
            ],
        )),
    }
}

/// Refuses letters that differ only in case, and letters that may draw pieces of several cells.
fn refuse_unclear_letters(source: &Source, board: &Board, words: &[&str]) -> Result<(), Invalid> {
    let letters = words.iter().filter(|word| is_letter(word));
    if let Some(word) = letters.unique().duplicates_by(|word| digit(word)).next() {
        let readings = [("an equal tile", "use one case"), ("another tile", "write numbers")];
        return Err(source.ambiguous(word, readings));
    }
    let (cells, counts) = (board.cells(), board.cells().iter().counts());
    let is_repeated = |&cell: &usize| is_letter(words[cell]) && counts[&cells[cell]] > 1;
    let is_joined =
        |&cell: &usize| board.shape().neighbours(cell).any(|it| cells[it] == cells[cell]);
    match (0..cells.len()).filter(is_repeated).collect_vec()[..] {
        ref repeated @ [first, ..] if repeated.iter().all(is_joined) => Err(source.ambiguous(
            words[first],
            [
                ("equal tiles", "write numbers"),
                ("a piece of several cells", "give --pieces blocks or cars"),
            ],
        )),
        _ => Ok(()),
    }
}
